"""A path in `ignoreChanges` is spelled in another case than the input, so it ignores nothing.

Paths are in camel case in every language, and nothing warns of one that matches no input. Python
translates an entry only where it is one whole top-level name.

```python
opts=pulumi.ResourceOptions(ignore_changes=["scaling_config.desired_size"])
```

**What to do.** Spell it in camel case: `scalingConfig.desiredSize`.

**Not reported.** The keys of a map such as `tags`, a Helm release's `values`, a custom resource's
fields, and a well-formed name that the program does not set.

**Sources.** [pulumi#7081](https://github.com/pulumi/pulumi/issues/7081), and the
[Python SDK](https://github.com/pulumi/pulumi/blob/master/sdk/python/lib/pulumi/runtime/resource.py)
"""

import re
from collections.abc import Iterator

from bot.model import Effect, Field, Fix, Problem, PulumiResource, Rule, Severity, Side, code
from bot.model.wording import camel_case
from bot.providers.facts import map_names

rule = Rule("ignore-path-unmatched", __doc__, Severity.WARNING, Effect.IGNORED)

_STEP = re.compile(r'\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]|\.?[^.\[]+')
_MISCASED = re.compile(r"[A-Z][a-z0-9]\w*|[a-z][a-z0-9]*(_[a-z0-9]+)+")
_FREE_FORM = ("tags", "labels", "annotations", "values")
_HAVE_OWN_KEYS = (":CustomResource", "pulumi:dynamic:Resource")


@rule.condition(PulumiResource)
def path_is_miscased(resource: PulumiResource, _: Side) -> Iterator[Problem]:
    if resource.is_component or resource.type.endswith(_HAVE_OWN_KEYS):
        return
    for entry in resource.options["ignoreChanges"].children():
        written = entry.possible_value
        if isinstance(written, str) and (meant := _respelled(written, resource)) != written:
            message = (
                f"{code(written)} in `ignoreChanges` matches no input of {code(resource.label)}, "
                "so "
                f"nothing is ignored. Paths are in camel case: write {code(meant)}."
            )
            at = resource.at(re.split(r"\[", meant)[0])
            yield Problem(
                at,
                message,
                written,
                Fix(f"Write {code(meant)}", entry.set(meant)),
                written_at=entry,
            )


def _respelled(path: str, resource: PulumiResource) -> str:
    maps, holder, steps = map_names(resource), resource.root, _STEP.findall(path)
    for index, step in enumerate(steps):
        name = step.removeprefix(".")
        if step.startswith('["'):
            break
        if _MISCASED.fullmatch(name):
            if not _is_input(holder, name, has_table=maps is not None):
                break
            key = holder[name].address[-1]
            name = (
                key
                if isinstance(key, str) and key != name and not _MISCASED.fullmatch(key)
                else camel_case(name)
            )
            steps[index] = step[: -len(step.removeprefix("."))] + name
        holder = holder[0 if step.startswith("[") else name]
        if name in _FREE_FORM or (
            name in (maps or ()) and not _has_inputs(holder, steps[index + 1 :])
        ):
            break
    return "".join(steps) if "".join(_STEP.findall(path)) == path else path


def _is_input(holder: Field, name: str, has_table: bool) -> bool:
    """As opposed to a key of the user's own."""
    is_spelled_otherwise = holder[name].is_written and holder[name].address[-1] != name
    return has_table or not holder.path or is_spelled_otherwise


def _has_inputs(holder: Field, rest: list[str]) -> bool:
    """Some names are a map in one type and a block in another. The program shows which."""
    name = rest[0].removeprefix(".") if rest else ""
    return isinstance(holder.raw, list) or _is_input(holder, name, has_table=False)
