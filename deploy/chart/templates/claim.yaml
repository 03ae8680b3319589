{{- if and (eq .Values.database "sqlite") (not .Values.sqlite.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "wedgewatch.metadata" . | nindent 2 }}
  annotations:
    # It may hold the only copy of the App's key.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.sqlite.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ quote .Values.sqlite.size }}
{{- end }}
