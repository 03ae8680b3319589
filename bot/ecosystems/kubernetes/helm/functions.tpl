{{- /* The functions that Argo CD and Flux Operator have, and helm lacks. */ -}}

{{- define "normalize" -}}
{{- regexReplaceAll "^[-.]+|[-.]+$" (regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253) "" -}}
{{- end -}}

{{- /* Takes the most characters, whether to keep words whole, and the text. */ -}}
{{- define "slug" -}}
{{- $most := int (index . 0) -}}
{{- $text := regexReplaceAll "[\"']" (index . 2 | lower | replace "&" "and" | replace "@" "at") "" -}}
{{- $text = regexReplaceAll "[^a-z0-9_]+" $text "-" | trimAll "-_" -}}
{{- if and (gt $most 0) (gt (len $text) $most) -}}
{{- $words := regexFind "^.+-" (trunc (int (add1 $most)) $text) | trimSuffix "-" -}}
{{- $text = and (index . 1) $words | default (trunc $most $text) -}}
{{- end -}}
{{- $text -}}
{{- end -}}

{{- define "flux-slugify" }}{{ include "slug" (list 63 true .) }}{{ end -}}

{{- define "flux-toYaml" }}{{ toYaml . }}{{ "\n" }}{{ end -}}
