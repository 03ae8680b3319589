image:
  # Required. Build deploy/Dockerfile, and push it to a registry of yours.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret whose keys are variables: WEDGEWATCH_APP_ID, WEDGEWATCH_PRIVATE_KEY,
# WEDGEWATCH_WEBHOOK_SECRET and any others. Without one, the server offers its set-up page and
# keeps the credentials on the SQLite volume.
credentialsSecret: ""

# Other settings, such as WEDGEWATCH_CHART_HOSTS: ghcr.io. docs/server.md lists them.
env: {}

# sqlite, or postgresql, which needs credentialsSecret and allows several replicas.
database: sqlite
replicas: 1

sqlite:
  # The volume also holds mirrors and caches, so keep it above WEDGEWATCH_DISK_BUDGET_MB.
  size: 10Gi
  # The cluster's default if empty. It must be block storage, since SQLite's log fails on NFS.
  storageClass: ""
  existingClaim: ""

postgresql:
  # The Secret, and its key, that hold postgresql://USER:PASSWORD@HOST/DATABASE.
  urlSecret: ""
  urlKey: uri

service:
  type: ClusterIP
  port: 80
  annotations: {}

# It exposes /webhook and nothing else.
ingress:
  # There is no Ingress while this is empty.
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

# There is no memory limit, because at a container's limit Kubernetes kills the server along with
# the review. Each review has its own, WEDGEWATCH_REVIEW_MEMORY_MB.
resources:
  requests:
    cpu: 500m
    memory: 1Gi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  # Otherwise each start would open the stored key to the group.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
# For a private certificate authority, say.
extraVolumes: []
extraVolumeMounts: []
