"""The ways to spell a resource's type."""

import re

CUSTOM_RESOURCE = re.compile(r"kubernetes:apiextensions[\w./]*:CustomResource")

_API_VERSION = re.compile(r"/v\d{8}\w*$")
# The other providers come from Terraform, and have a file's name in each type.
_SPELLED_SHORT = re.compile(r"(pulumi|kubernetes|\w+-native|awsx|eks|command|docker-build):")
# The SDKs leave out the domain of these API groups.
_KUBERNETES = re.compile(
    r"kubernetes:(?!(?:core|apps|autoscaling|batch|policy|extensions|meta|helm\.sh)/)(\w+)/(v\w+:\w+)"
)
_GROUPS = {
    "rbac": "rbac.authorization.k8s.io",
    "flowcontrol": "flowcontrol.apiserver.k8s.io",
    "helm": "helm.sh",
    "yaml": "yaml",
    "kustomize": "kustomize",
}


def short_token(token: str) -> str:
    """`aws:eks/addon:Addon` as `aws:eks:Addon`, and `random:RandomId` with its `index`."""
    provider, _, rest = token.partition(":")
    module, _, name = rest.rpartition(":")
    head, _, last = module.rpartition("/")
    if head and last.lower() == name.lower():
        module = head
    if (module or "index", name) == ("index", "Provider"):
        return f"pulumi:providers:{provider}"
    if provider == "azure-native":
        # Each API version of a type is an alias of the others.
        module = _API_VERSION.sub("", module)
    return _with_group(f"{provider}:{module or 'index'}:{name}") if rest else token


def registered_token(short: str, api_version: str | None, kind: str | None) -> str:
    """Some of the SDKs' classes register a resource of another type."""
    if CUSTOM_RESOURCE.fullmatch(short) and api_version and kind:
        return f"kubernetes:{api_version}:{kind}"
    return "aws:lambda:Function" if short == "aws:lambda:CallbackFunction" else short


def engine_token(short: str) -> str:
    """A provider's type as the engine has it, and as a transform sees it."""
    above, _, name = short.rpartition(":")
    return short if _SPELLED_SHORT.match(short) else f"{above}/{name[:1].lower()}{name[1:]}:{name}"


def _with_group(token: str) -> str:
    found = _KUBERNETES.fullmatch(token)
    return (
        f"kubernetes:{_GROUPS.get(found[1], f'{found[1]}.k8s.io')}/{found[2]}" if found else token
    )
