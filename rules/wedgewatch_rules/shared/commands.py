"""Commands for the rollout note. Each word is quoted for the shell."""

import shlex

from bot.model import KubernetesObject, Step, When, code
from bot.model.wording import printable


def shell(*words: str) -> str:
    return shlex.join(map(printable, words))


def kubectl(beside: KubernetesObject, verb: str, *words: str) -> str:
    """A command that runs in the object's namespace."""
    namespace = [f"--namespace={beside.namespace}"] if beside.namespace else []
    return shell("kubectl", verb, *namespace, *words)


def pulumi(folder: str, stack: str, *words: str) -> str:
    """A command for one stack of the project in a folder."""
    return shell(
        "pulumi", *words, f"--stack={stack}", *([f"--cwd={folder}"] if folder != "." else [])
    )


def reference(obj: KubernetesObject) -> str:
    return f"{obj.type.lower()}/{obj.name}"


def recreation(obj: KubernetesObject, consequence: str = "", *options: str) -> Step:
    text = f"Delete {code(obj.label)}, so that the apply creates it anew. {consequence}"
    return Step(When.BEFORE_APPLY, text.strip(), kubectl(obj, "delete", reference(obj), *options))
