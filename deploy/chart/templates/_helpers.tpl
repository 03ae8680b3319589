{{- define "wedgewatch.name" -}}
{{- $name := contains "wedgewatch" .Release.Name | ternary .Release.Name (print .Release.Name "-wedgewatch") -}}
{{- $name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* A Deployment's selector is immutable, so nothing that changes with a version belongs here. */}}
{{- define "wedgewatch.selector" -}}
app.kubernetes.io/name: wedgewatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "wedgewatch.metadata" -}}
name: {{ include "wedgewatch.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "wedgewatch.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
