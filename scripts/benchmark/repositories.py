"""The generated repositories. Each function gives base's files, and those that head changes."""

import subprocess
from pathlib import Path

Files = dict[str, str]

_DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
  labels:
    app: {name}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
    spec:
      containers:
        - name: main
          image: registry.example.com/{name}:1.0.0
          ports:
            - containerPort: 8080
          env:
            - name: MODE
              value: fast
"""
_SERVICE = """\
apiVersion: v1
kind: Service
metadata:
  name: {name}
spec:
  selector:
    app: {name}
  ports:
    - port: 80
      targetPort: 8080
"""
_USES = """\
          envFrom:
            - configMapRef: {{name: {name}}}
          volumeMounts: [{{name: data, mountPath: /data}}]
      serviceAccountName: {name}
      volumes: [{{name: data, persistentVolumeClaim: {{claimName: {name}}}}}]
"""
_RBAC = "rbac.authorization.k8s.io"
_COMPANIONS = {
    ("v1", "ConfigMap"): "data: {image: 'NAME:1.0.0'}",
    ("v1", "ServiceAccount"): "",
    ("v1", "PersistentVolumeClaim"): "spec: {accessModes: [ReadWriteMany], "
    "resources: {requests: {storage: 1Gi}}}",
    ("policy/v1", "PodDisruptionBudget"): "spec: {maxUnavailable: 1, "
    "selector: {matchLabels: {app: NAME}}}",
    ("autoscaling/v2", "HorizontalPodAutoscaler"): "spec: {minReplicas: 2, maxReplicas: 4, "
    "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: NAME}}",
    (f"{_RBAC}/v1", "Role"): "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]",
    (f"{_RBAC}/v1", "RoleBinding"): f"roleRef: {{apiGroup: {_RBAC}, kind: Role, name: NAME}}\n"
    "subjects: [{kind: ServiceAccount, name: NAME, namespace: shop}]",
    ("networking.k8s.io/v1", "Ingress"): "spec: {defaultBackend: "
    "{service: {name: NAME, port: {number: 80}}}}",
}
_APPLICATION = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  project: default
  destination: {name: in-cluster, namespace: shop}
  source: {repoURL: "https://git.test/shop", path: apps}
  syncPolicy: {automated: {prune: true}}
"""
_OVERLAY = "resources:\n  - ../../base\nnamespace: {name}\nnamePrefix: {name}-\n"
_KUSTOMIZATION = "resources:\n  - deployment.yaml\n  - service.yaml\n"


def _upgraded(text: str) -> str:
    return text.replace(":1.0.0", ":1.1.0")


def chart(helm: Path, scratch: Path) -> tuple[Files, Files]:
    """What `helm create` writes, and then another image and version."""
    subprocess.run([helm, "create", "shop"], cwd=scratch, check=True, capture_output=True)
    written = (it for it in (scratch / "shop").rglob("*") if it.is_file())
    base = {it.relative_to(scratch).as_posix(): it.read_text() for it in written}
    return base, {
        "shop/values.yaml": base["shop/values.yaml"].replace('tag: ""', 'tag: "1.27"'),
        "shop/Chart.yaml": base["shop/Chart.yaml"].replace("version: 0.1.0", "version: 0.1.1"),
    }


def mixed(count: int) -> Files:
    """Of each ten files, five are Kubernetes' and five are code and docs."""
    files: Files = {}
    for name in (f"app-{it}" for it in range(count // 10)):
        deployment, service = _DEPLOYMENT.format(name=name), _SERVICE.format(name=name)
        files |= {
            f"plain/{name}/deployment.yaml": deployment,
            f"plain/{name}/service.yaml": service,
            f"kustomized/{name}/deployment.yaml": deployment,
            f"kustomized/{name}/service.yaml": service,
            f"kustomized/{name}/kustomization.yaml": f"{_KUSTOMIZATION}namespace: {name}\n",
            f"services/{name}/README.md": f"# {name}\n",
        }
        files |= {f"services/{name}/{it}.go": f"package {it} // {name}\n" for it in "abcd"}
    return files


def one_manifest(count: int) -> tuple[Files, Files]:
    base, path = mixed(count), "plain/app-0/deployment.yaml"
    return base, {path: _upgraded(base[path])}


def docs_alone(count: int) -> tuple[Files, Files]:
    return mixed(count), {"services/app-0/README.md": "# Another title\n"}


def overlays(count: int) -> tuple[Files, Files]:
    base = {
        "base/kustomization.yaml": _KUSTOMIZATION,
        "base/deployment.yaml": _DEPLOYMENT.format(name="api"),
        "base/service.yaml": _SERVICE.format(name="api"),
    }
    base |= {
        f"overlays/site-{it}/kustomization.yaml": _OVERLAY.format(name=f"site-{it}")
        for it in range(count)
    }
    return base, {"base/deployment.yaml": _upgraded(base["base/deployment.yaml"])}


def manifests(count: int) -> tuple[Files, Files]:
    """Each gets another image, and one in ten a selector that is refused."""
    base = {f"apps/app-{it}/api.yaml": _DEPLOYMENT.format(name=f"app-{it}") for it in range(count)}
    head = {path: _upgraded(text) for path, text in base.items()}
    for path in list(head)[::10]:
        head[path] = head[path].replace("      app: app-", "      app: new-")
    return base, head


def one_target(count: int, what: str) -> tuple[Files, Files]:
    """Ten objects for each app, which name each other. All are `edited`, `added` or `removed`."""
    kept = {
        "cluster/shop.yaml": _APPLICATION,
        "apps/shop.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n",
    }
    apps = {f"apps/app-{it}.yaml": _app(f"app-{it}") for it in range(count // 10)}
    if what == "added":
        return kept, apps
    labelled = "\nmetadata:\n  annotations: {team: shop}\n"
    edited = {
        path: _upgraded(text).replace("\nmetadata:\n", labelled) for path, text in apps.items()
    }
    return kept | apps, edited if what == "edited" else dict.fromkeys(apps, "")


def _app(name: str) -> str:
    others = (
        f"apiVersion: {version}\nkind: {kind}\nmetadata:\n  name: NAME\n{rest}\n"
        for (version, kind), rest in _COMPANIONS.items()
    )
    own = [(_DEPLOYMENT + _USES).format(name=name), _SERVICE.format(name=name)]
    return "---\n".join([*own, *others]).replace("NAME", name)


def long_list(size: int) -> tuple[Files, Files]:
    start = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nitems: [" + "1," * (size // 2)
    return {"apps/a.yaml": f"{start}1]\n"}, {"apps/a.yaml": f"{start}2]\n"}
