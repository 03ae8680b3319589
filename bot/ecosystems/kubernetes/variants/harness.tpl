{{- /* Runs some templates with one Variant's values, and prints their texts and the blocks that ran. */}}
{{- define "wedgewatch.variant" }}
{{- $top := first . }}{{ $job := last . | b64dec | fromJson }}
{{- $values := deepCopy $top.Values }}{{ $ran := dict }}{{ $texts := dict }}
{{- range $job.settings }}
  {{- $holder := $values }}
  {{- range initial .path }}
    {{- if not (kindIs "map" (get $holder .)) }}{{ $_ := set $holder . dict }}{{ end }}
    {{- $holder = get $holder . }}
  {{- end }}
  {{- if kindIs "invalid" .value }}{{ $_ := unset $holder (last .path) }}
  {{- else }}{{ $_ := set $holder (last .path) .value }}{{ end }}
{{- end }}
{{- range $job.roots }}
  {{- $chart := $top }}{{ $own := $values }}
  {{- range .above }}
    {{- $chart = index $chart.Subcharts . }}
    {{- $own = set (get $own .) "global" (mergeOverwrite (dig "global" dict (get $own .)) (default dict $values.global)) }}
  {{- end }}
  {{- $dot := dict "Values" $own "Template" (dict "Name" .name "BasePath" .base) }}
  {{- range list "Chart" "Files" "Release" "Capabilities" "Subcharts" }}{{ $_ := set $dot . (index $chart .) }}{{ end }}
  {{- $_ := set $texts .path (include .marked (list $ran $dot)) }}
{{- end }}
---
apiVersion: v1
kind: Outcome
metadata: {name: "{{ $job.number }}"}
result: {{ dict "ran" (keys $ran) "texts" $texts | toJson | b64enc | quote }}
{{- end }}
