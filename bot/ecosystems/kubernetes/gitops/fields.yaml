# Every field of the Argo CD and Flux objects, below `spec`. A path passes through lists, and stands
# for all that is below it. A field that is set and not listed here is unknown, and so unchecked.
#
#   read      A reader or a rule takes it into account.
#   harmless  It cannot change what is rendered, or whether that applies.
#   render    It changes the objects, and is not modelled.
#   apply     It changes whether or how they are applied, and is not modelled.
#   like      The field has the fields of another entry.

Application:
  like: {source: ApplicationSource, sources: ApplicationSource, sourceHydrator.drySource: ApplicationSource}
  read: [destination.name, destination.namespace, destination.server, ignoreDifferences,
         syncPolicy.automated.enabled, syncPolicy.automated.prune, syncPolicy.syncOptions.Delete,
         syncPolicy.syncOptions.Prune, syncPolicy.syncOptions.Replace,
         syncPolicy.syncOptions.RespectIgnoreDifferences, syncPolicy.syncOptions.ServerSideApply]
  harmless: [info, project, revisionHistoryLimit, sourceHydrator.hydrateTo, sourceHydrator.syncSource,
             syncPolicy.automated.allowEmpty, syncPolicy.automated.selfHeal,
             syncPolicy.managedNamespaceMetadata, syncPolicy.retry,
             syncPolicy.syncOptions.ApplyOutOfSyncOnly, syncPolicy.syncOptions.ClientSideApplyMigration,
             syncPolicy.syncOptions.CreateNamespace, syncPolicy.syncOptions.FailOnSharedResource,
             syncPolicy.syncOptions.PruneLast, syncPolicy.syncOptions.PrunePropagationPolicy,
             syncPolicy.syncOptions.SkipDryRunOnMissingResource, syncPolicy.syncOptions.Validate,
             # An ApplicationSet's field, which the API server drops from its template.
             syncPolicy.preserveResourcesOnDeletion,
             # Only an object's own annotation, or a sync by hand, forces.
             syncPolicy.syncOptions.Force]

ApplicationSource:
  read: [chart, path, plugin, ref, repoURL, tagPrefix, targetRevision,
         directory.exclude, directory.include, directory.jsonnet, directory.recurse,
         helm.apiVersions, helm.fileParameters.name, helm.fileParameters.path,
         helm.ignoreMissingValueFiles, helm.kubeVersion, helm.namespace, helm.parameters.forceString,
         helm.parameters.name, helm.parameters.value, helm.releaseName, helm.skipCrds,
         helm.skipSchemaValidation, helm.valueFiles, helm.values, helm.valuesObject,
         kustomize.commonAnnotations, kustomize.commonAnnotationsEnvsubst, kustomize.commonLabels,
         kustomize.components, kustomize.ignoreMissingComponents, kustomize.images,
         kustomize.labelIncludeTemplates, kustomize.labelWithoutSelector, kustomize.namePrefix,
         kustomize.nameSuffix, kustomize.namespace, kustomize.patches, kustomize.replicas]
  harmless: [name, helm.passCredentials, helm.skipTests, helm.version,
             kustomize.forceCommonAnnotations, kustomize.forceCommonLabels]
  render: [directory.disableExtensionFilter, kustomize.apiVersions, kustomize.kubeVersion,
           kustomize.version]

ApplicationSet:
  like: {generators: Generator}
  # The template's fields are looked up for each Application that it gives.
  read: [goTemplate, goTemplateOptions, syncPolicy.applicationsSync,
         syncPolicy.preserveResourcesOnDeletion, template, templatePatch]
  harmless: [applyNestedSelectors, preservedFields, strategy]
  apply: [ignoreApplicationDifferences]

Generator:
  like: {matrix.generators: Generator, merge.generators: Generator}
  read: [clusterDecisionResource, clusters.flatList, clusters.selector, clusters.template,
         clusters.values, git.directories.exclude, git.directories.path, git.files.exclude,
         git.files.path, git.pathParamPrefix, git.repoURL, git.revision, git.template, git.values,
         list.elements, list.elementsYaml, list.template, matrix.template, merge.mergeKeys,
         merge.template, plugin, pullRequest, scmProvider, selector.matchExpressions,
         selector.matchLabels]
  harmless: [git.requeueAfterSeconds]

ResourceSet:
  read: [commonMetadata.annotations, commonMetadata.labels, inputStrategy.name, inputs, inputsFrom,
         resources, resourcesTemplate, steps.resources, steps.resourcesTemplate]
  harmless: [dependsOn, serviceAccountName, steps.name, steps.timeout, wait]
  render: [inputStrategy.includeEmptyProviders]

Kustomization:
  read: [commonMetadata.annotations, commonMetadata.labels, components, deletionPolicy, dependsOn,
         force, ignore.paths, ignore.target.group, ignore.target.kind, ignore.target.name,
         ignore.target.namespace, ignoreMissingComponents, images, kubeConfig, namePrefix, nameSuffix,
         patches, path, postBuild.substitute, postBuild.substituteFrom.kind,
         postBuild.substituteFrom.name, postBuild.substituteStrategy, prune, sourceRef, suspend,
         targetNamespace]
  harmless: [buildMetadata, decryption, healthCheckExprs, healthChecks, ignore.target.version, interval,
             postBuild.substituteFrom.optional, retryInterval, serviceAccountName, timeout, validation,
             wait]
  render: [patchesJson6902, patchesStrategicMerge]
  apply: [ignore.target.annotationSelector, ignore.target.labelSelector]

HelmRelease:
  like: {chart.spec: HelmChart, install: HelmAction, upgrade: HelmAction}
  read: [chartRef, commonMetadata.annotations, commonMetadata.labels, dependsOn, kubeConfig,
         postRenderers.kustomize.images, postRenderers.kustomize.patches, postRenderStrategy,
         releaseName, storageNamespace, suspend, targetNamespace, values, valuesFrom.kind,
         valuesFrom.literal, valuesFrom.name, valuesFrom.targetPath, valuesFrom.valuesKey]
  harmless: [chart.metadata, driftDetection, healthCheckExprs, interval, maxHistory, persistentClient,
             rollback, serviceAccountName, test, timeout, uninstall, valuesFrom.optional, waitStrategy]
  render: [postRenderers.kustomize.patchesJson6902, postRenderers.kustomize.patchesStrategicMerge]

HelmAction:
  read: [chartNameChangeStrategy, crds, disableHooks, disableSchemaValidation, disableTakeOwnership,
         force, preserveValues, serverSideApply, skipCRDs]
  harmless: [cleanupOnFail, createNamespace, disableOpenAPIValidation, disableWait, disableWaitForJobs,
             remediation, replace, strategy, timeout]

HelmChart:
  read: [chart, ignoreMissingValuesFiles, reconcileStrategy, sourceRef, valuesFiles, version]
  harmless: [accessFrom, interval, suspend, verify]
  render: [valuesFile]

HelmRepository:
  read: [url]
  harmless: [accessFrom, certSecretRef, insecure, interval, passCredentials, provider, secretRef,
             suspend, timeout, type]

GitRepository:
  read: [ignore, ref.branch, ref.commit, ref.name, ref.semver, ref.tag, url]
  harmless: [accessFrom, gitImplementation, interval, provider, proxySecretRef, recurseSubmodules,
             secretRef, serviceAccountName, suspend, timeout, verify]
  render: [include]
  apply: [sparseCheckout]

OCIRepository:
  read: [ignore, ref.digest, ref.semver, ref.semverFilter, ref.tag, url]
  harmless: [certSecretRef, insecure, interval, layerSelector, provider, proxySecretRef, secretRef,
             serviceAccountName, suspend, timeout, verify]

Bucket:
  read: [bucketName, endpoint, ignore, prefix]
  harmless: [accessFrom, certSecretRef, insecure, interval, provider, proxySecretRef, region, secretRef,
             serviceAccountName, sts, suspend, timeout]
