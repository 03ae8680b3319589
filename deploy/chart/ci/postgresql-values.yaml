image:
  repository: registry.example.com/wedgewatch
  pullSecrets: [registry]
credentialsSecret: wedgewatch-app
env:
  WEDGEWATCH_CHART_HOSTS: ghcr.io, *.github.io
  WEDGEWATCH_DISK_BUDGET_MB: 1000000
  WEDGEWATCH_ALLOW_UNCONFINED_RENDERS: false
  SSL_CERT_FILE: /etc/authority/ca.crt
database: postgresql
replicas: 3
postgresql:
  urlSecret: wedgewatch-database
ingress:
  host: wedgewatch.example.com
  className: public
  tlsSecret: wedgewatch-tls
  annotations: {example.com/body-size: 25m}
podAnnotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
podLabels: {team: platform}
nodeSelector: {kubernetes.io/os: linux}
tolerations:
  - {key: tools, operator: Exists}
extraVolumes:
  - {name: authority, configMap: {name: authority}}
extraVolumeMounts:
  - {name: authority, mountPath: /etc/authority, readOnly: true}
