"""An object's `kind` or `apiVersion` is misspelt, or the two do not belong together.

The apply fails with "no matches for kind".

```yaml
apiVersion: v1  # apps/v1
kind: Deployment
```

**What to do.** Write what the finding suggests.

**Not reported.** A kind that resembles no known one, and a version that the catalog lacks, which
may be newer. The summary names those as having no schema.

**Sources.** [Kubernetes: API groups](https://kubernetes.io/docs/reference/using-api/#api-groups)
"""

import re
from collections.abc import Iterator

from bot.cluster.schemas.catalog import listed_types, listing_of
from bot.cluster.schemas.crds import versions
from bot.cluster.schemas.shapes import built_in_kinds
from bot.cluster.values import is_open
from bot.model import (
    Change,
    Effect,
    Field,
    Fix,
    KubernetesObject,
    Outcome,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    api_lives,
    code,
)
from bot.model.report import NoSchema
from bot.model.wording import nearest
from wedgewatch_rules.api_server._creates import create_of

rule = Rule("unknown-kind", __doc__, Severity.ERROR, Effect.REJECTED)

_CLOSE = 0.9
_VERSION = re.compile(r"v\d+((alpha|beta)\d+)?")


@rule.condition(KubernetesObject)
def nothing_serves_it(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    written = obj.at("apiVersion").text or ""
    is_known = f"{written} {obj.kind}" in api_lives() or is_open(written) or is_open(obj.kind)
    if is_known or obj.is_never_applied or obj.target.is_program:
        return
    if definition := side.definition_of(obj):
        yield from _unserved(obj, definition.crd) if definition.is_deployed else ()
    elif listing := listing_of(obj.type):
        if not _VERSION.fullmatch(obj.version):
            meant = nearest(obj.version, listing.versions, 0.5)
            yield _problem(obj.at("apiVersion"), meant and f"{obj.group}/{meant}", Severity.ERROR)
    else:
        yield from _misspelt_built_in(obj, written) or _misspelt_custom(obj)


@rule.on_change(KubernetesObject)
def fields_go_unvalidated(change: Change[KubernetesObject], review: Review) -> Iterator[Outcome]:
    obj = change.after
    if obj and "." in obj.group and not create_of(obj, review.head).has_schema:
        yield NoSchema(f"{obj.type}/{obj.version}" if listing_of(obj.type) else obj.type)


def _unserved(obj: KubernetesObject, crd: KubernetesObject) -> Iterator[Problem]:
    served = [
        name for name, version in versions(crd).items() if version["served"].value is not False
    ]
    if served and obj.version not in served:
        field = obj.at("apiVersion")
        message = (
            f"{code(obj.label)} cannot be applied, because {code(crd.source.path)} does not serve "
            f"{field.shown}. Use {code(served[-1])}."
        )
        yield Problem(field, message, field.text, severity=Severity.WARNING)


def _misspelt_built_in(obj: KubernetesObject, written: str) -> list[Problem]:
    """No CRD may have a group without a dot."""
    pairs = [name.partition(" ")[::2] for name in {*built_in_kinds(), *api_lives()}]
    if meant := nearest(obj.kind, (kind for version, kind in pairs if version == written), 0.85):
        return [_problem(obj.at("kind"), meant, Severity.ERROR)]
    stable = [
        version for version, kind in pairs if kind == obj.kind and re.search(r"v\d+$", version)
    ]
    groups = {version.rpartition("/")[0] for version, _ in pairs}
    if not stable or not (
        "." not in obj.group or obj.group in groups or nearest(written, stable, _CLOSE)
    ):
        return []
    meant = nearest(written, stable, 0)
    is_like = obj.group in groups or nearest(written, stable)
    return [_problem(obj.at("apiVersion"), meant, Severity.ERROR)] if is_like else []


def _misspelt_custom(obj: KubernetesObject) -> list[Problem]:
    known = [type_.partition(".")[::2] for type_ in listed_types()]
    if meant := nearest(obj.kind, (kind for kind, group in known if group == obj.group), 0.92):
        return [_problem(obj.at("kind"), meant, Severity.WARNING)]
    if meant := nearest(obj.group, (group for kind, group in known if kind == obj.kind), 0.92):
        return [_problem(obj.at("apiVersion"), f"{meant}/{obj.version}", Severity.WARNING)]
    return []


def _problem(field: Field, meant: str | None, severity: Severity) -> Problem:
    obj = field.resource
    message = (
        f"{code(obj.label)} cannot be applied, because no cluster has {obj.at('kind').shown} in "
        f"{obj.at('apiVersion').shown}."
    )
    if not meant:
        return Problem(field, message, field.text, severity=severity)
    fix = Fix(f"Write {code(meant)}", field.set(meant))
    return Problem(field, f"{message} Did you mean {code(meant)}?", field.text, fix, severity)
