"""Files that many tests start from."""

API_VERSION_LINE = "    apiVersion: iam.cnrm.cloud.google.com/v1beta1\n"

MEMBER = f"""\
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
metadata:
  name: ledger
  namespace: shop
spec:
  member: serviceAccount:acme.svc.id.goog[shop/ledger]
  role: roles/iam.workloadIdentityUser
  resourceRef:
{API_VERSION_LINE}\
    kind: IAMServiceAccount
    name: ledger
"""
"""Clean. Changing it to BARE_MEMBER is an error with a fix, and adding that is a notice."""

BARE_MEMBER = MEMBER.replace(API_VERSION_LINE, "")

POOL = """\
apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: workers
spec:
  location: europe-west4
  autoscaling:
    minNodeCount: 1
    maxNodeCount: 40
  clusterRef:
    name: batch
"""
"""Changing it to FIXED_POOL is a warning with a fix."""

FIXED_POOL = POOL.replace("  autoscaling:\n    minNodeCount: 1\n    maxNodeCount: 40\n", "")

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  selector:
    matchLabels: {tier: web}
  template:
    metadata:
      labels: {tier: web}
    spec:
      containers: [{name: main, image: "shop/main:1"}]
"""
"""Changing `web` is an error."""

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: notes\ndata:\n  owner: shop\n"

SECRET_VALUE = "hunter2-do-not-show"
SECRET = (
    f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  key: {SECRET_VALUE}\n"
)

SETTINGS = ".github/wedgewatch.yaml"
