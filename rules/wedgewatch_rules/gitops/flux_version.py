"""What the repository shows of the Flux that applies an object."""

from posixpath import dirname

from bot.model import KubernetesObject, Side, parse_version

_STRICT_SINCE = (1, 9)
"""The kustomize-controller of Flux 2.9."""
_GATE = "StrictPostBuildSubstitutions"


def refuses_undefined_variables(obj: KubernetesObject, side: Side) -> bool | None:
    """None where the repository does not pin the controller, or its clusters differ."""
    deployments = obj.neighbours_among(side.at_hand("Deployment.apps"))
    answers = {_is_strict(one, side) for one in deployments if one.name == "kustomize-controller"}
    return answers.pop() if len(answers) == 1 else None


def _is_strict(controller: KubernetesObject, side: Side) -> bool | None:
    folder = dirname(controller.source.path)
    beside = (path for path in side.paths if dirname(path) == folder)
    # Where a patch sets the gate, it may or may not have been rendered.
    texts = [str(controller.body), *side.texts(beside).values()]
    for word, answer in (("false", False), ("true", True)):
        if any(f"{_GATE}={word}" in text for text in texts):
            return answer
    image = controller.at(("spec", "template", "spec", "containers", 0, "image")).text or ""
    version = parse_version(image.partition("@")[0].rpartition(":")[2])
    return (version.major, version.minor) >= _STRICT_SINCE if version else None
