# Inputs that drift. `when` holds tests on the same resource, as _conditions.py describes them.
- type: aws:eks:Addon
  input: serviceAccountRoleArn
  why: the provider is reported not to read the role back
  source: https://github.com/posit-dev/ptd/pull/341
- type: gcp:container:NodePool
  input: nodeCount
  when: {autoscaling: set, ignoreNodeCountChanges: unset}
  why: the autoscaler changes the count, and each update sets it back
  source: https://github.com/pulumi/pulumi-gcp/blob/master/sdk/python/pulumi_gcp/container/node_pool.py
- type: gcp:container:NodePool
  input: version
  when: {management.autoUpgrade: true}
  why: GKE upgrades the pool by itself, and each update asks for the old version
  source: https://github.com/pulumi/pulumi-gcp/blob/master/sdk/python/pulumi_gcp/container/node_pool.py
