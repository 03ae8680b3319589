# Where one object names another.
#
# from      The referrers. `pods` is the pod spec of any workload.
# harm      What a broken reference does. `{}` is the referrer.
# effect    `breaks`, unless stated.
# rule      Which one reports a referent that goes: `reference-removed`, unless stated.
# closed    Nobody makes such a referent by hand where Argo CD or Flux deploys everything.
# names     A path to a name, with `*` for each item and `a|b` for either key, and the types that it
#           may mean. `part` is a path from the name's map to a key or a port that must be there.
#
# Beside a field called `name`, `kind` picks the type and `namespace` says where it is. Without a
# `kind`, the first type is meant. `optional: true` beside a name lets the referent be absent.

- from: pods
  harm: New pods of {} will not start
  closed: true
  names:
    serviceAccountName: ServiceAccount
    priorityClassName: PriorityClass.scheduling.k8s.io
    runtimeClassName: RuntimeClass.node.k8s.io
    containers|initContainers.*.envFrom.*.configMapRef.name: ConfigMap
    containers|initContainers.*.envFrom.*.secretRef.name: Secret
    containers|initContainers.*.env.*.valueFrom.configMapKeyRef.name: {to: ConfigMap, part: key}
    containers|initContainers.*.env.*.valueFrom.secretKeyRef.name: {to: Secret, part: key}
    volumes.*.configMap.name: {to: ConfigMap, part: items.*.key}
    volumes.*.secret.secretName: {to: Secret, part: items.*.key}
    volumes.*.projected.sources.*.configMap.name: {to: ConfigMap, part: items.*.key}
    volumes.*.projected.sources.*.secret.name: {to: Secret, part: items.*.key}
    volumes.*.persistentVolumeClaim.claimName: PersistentVolumeClaim
- from: pods
  harm: New pods of {} will pull their images without credentials
  names:
    imagePullSecrets.*.name: Secret

- from: PersistentVolumeClaim
  harm: "{} will stay pending"
  effect: loops
  rule: none  # A claim that is bound needs its class no more.
  names:
    spec.storageClassName: StorageClass.storage.k8s.io
    spec.volumeName: PersistentVolume
- from: StatefulSet.apps
  harm: New claims of {} will stay pending
  effect: loops
  names:
    spec.volumeClaimTemplates.*.spec.storageClassName: StorageClass.storage.k8s.io

- from: Ingress.networking.k8s.io
  harm: &errors "{} will answer with errors"
  closed: true
  names:
    spec.defaultBackend.service.name: {to: Service, part: port.name|number}
    spec.rules.*.http.paths.*.backend.service.name: {to: Service, part: port.name|number}
- from: Ingress.networking.k8s.io
  harm: "{} will be served with the wrong certificate"
  names:
    spec.tls.*.secretName: Secret
- from: &routes >-
    HTTPRoute.gateway.networking.k8s.io GRPCRoute.gateway.networking.k8s.io
    TCPRoute.gateway.networking.k8s.io TLSRoute.gateway.networking.k8s.io
    UDPRoute.gateway.networking.k8s.io
  harm: *errors
  closed: true
  names:
    spec.rules.*.backendRefs.*.name: {to: Service, part: port}
- from: *routes
  harm: "{} will get no traffic"
  names:
    spec.parentRefs.*.name: {to: Gateway.gateway.networking.k8s.io, part: sectionName}
- from: Gateway.gateway.networking.k8s.io
  harm: A listener of {} will not start
  names:
    spec.listeners.*.tls.certificateRefs.*.name: Secret
- from: Route.route.openshift.io
  harm: *errors
  closed: true
  names:
    spec.to.name: Service
- from: IngressRoute.traefik.io
  harm: *errors
  closed: true
  names:
    spec.routes.*.services.*.name: {to: Service, part: port}
- from: >-
    ValidatingWebhookConfiguration.admissionregistration.k8s.io
    MutatingWebhookConfiguration.admissionregistration.k8s.io
  harm: Each call to {} will fail
  closed: true
  names:
    webhooks.*.clientConfig.service.name: {to: Service, part: port}

- from: HorizontalPodAutoscaler.autoscaling ScaledObject.keda.sh
  harm: &idle "{} will scale nothing"
  closed: true
  names:
    spec.scaleTargetRef.name: Deployment.apps StatefulSet.apps Rollout.argoproj.io
- from: VerticalPodAutoscaler.autoscaling.k8s.io
  harm: *idle
  names:
    spec.targetRef.name: Deployment.apps StatefulSet.apps DaemonSet.apps CronJob.batch
- from: ScaledObject.keda.sh
  harm: *idle
  names:
    spec.triggers.*.authenticationRef.name: >-
      TriggerAuthentication.keda.sh ClusterTriggerAuthentication.keda.sh
- from: TriggerAuthentication.keda.sh
  harm: What uses {} will not scale
  names:
    spec.secretTargetRef.*.name: {to: Secret, part: key}

- from: &bindings RoleBinding.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io
  harm: "{} will grant nothing"
  closed: true
  names:
    roleRef.name: Role.rbac.authorization.k8s.io ClusterRole.rbac.authorization.k8s.io
- from: *bindings
  harm: "{} will not grant what it is meant to"
  rule: none  # A binding for an account that is gone does no harm.
  names:
    subjects.*.name: ServiceAccount

- from: Certificate.cert-manager.io
  harm: "{} will not be issued"
  effect: loops
  names:
    spec.issuerRef.name: Issuer.cert-manager.io ClusterIssuer.cert-manager.io
- from: ExternalSecret.external-secrets.io
  harm: "{} will not sync"
  effect: loops
  names:
    spec.secretStoreRef.name: SecretStore.external-secrets.io ClusterSecretStore.external-secrets.io
- from: Application.argoproj.io
  harm: Argo CD will not sync {}
  effect: rejected
  names:
    spec.project: AppProject.argoproj.io

- from: Kustomization.kustomize.toolkit.fluxcd.io
  harm: &waits "{} will wait for ever"
  effect: loops
  rule: depends-on-never-ready
  names:
    spec.dependsOn.*.name: Kustomization.kustomize.toolkit.fluxcd.io
- from: HelmRelease.helm.toolkit.fluxcd.io
  harm: *waits
  effect: loops
  rule: depends-on-never-ready
  names:
    spec.dependsOn.*.name: HelmRelease.helm.toolkit.fluxcd.io
- from: Kustomization.kustomize.toolkit.fluxcd.io
  harm: &stuck Flux will not reconcile {}
  effect: loops
  names:
    spec.sourceRef.name: >-
      GitRepository.source.toolkit.fluxcd.io OCIRepository.source.toolkit.fluxcd.io
      Bucket.source.toolkit.fluxcd.io
    spec.postBuild.substituteFrom.*.name: ConfigMap Secret
    spec.decryption.secretRef.name: Secret
- from: HelmRelease.helm.toolkit.fluxcd.io
  harm: *stuck
  effect: loops
  names:
    spec.chart.spec.sourceRef.name: >-
      HelmRepository.source.toolkit.fluxcd.io GitRepository.source.toolkit.fluxcd.io
      Bucket.source.toolkit.fluxcd.io
    spec.chartRef.name: OCIRepository.source.toolkit.fluxcd.io HelmChart.source.toolkit.fluxcd.io
    spec.valuesFrom.*.name: {to: ConfigMap Secret, part: valuesKey}
- from: >-
    GitRepository.source.toolkit.fluxcd.io OCIRepository.source.toolkit.fluxcd.io
    HelmRepository.source.toolkit.fluxcd.io
  harm: *stuck
  effect: loops
  names:
    spec.secretRef.name: Secret
