"""An object's id in Google Cloud does not have the form that its service demands.

The object applies, and stays in `UpdateFailed`. Without a `resourceID`, the id is its name.

```yaml
kind: IAMServiceAccount
metadata:
  name: nightly-invoice-exporter-europe-west  # at most 30 characters
```

**What to do.** Give it a `spec.resourceID` of the right form.

**Not reported.** A name that a kpt setter or another tool fills in.

**Sources.** [The provider's validation](https://github.com/hashicorp/terraform-provider-google-beta/blob/main/google-beta/verify/validation.go),
[bucket names](https://cloud.google.com/storage/docs/buckets#naming)
"""

import re
from collections.abc import Iterator

from bot.cluster.config_connector.kinds import ANY_KIND, cloud_id
from bot.cluster.values import is_open
from bot.model import Effect, KubernetesObject, Problem, Rule, Severity, Side, code, load_table

rule = Rule("kcc-invalid-id", __doc__, Severity.ERROR, Effect.LOOPS)


@rule.condition(KubernetesObject, ANY_KIND)
def cloud_refuses_it(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    row, name = load_table(__file__, "id_forms.yaml").get(obj.kind), cloud_id(obj)
    if (
        not (row and name)
        or is_open(name)
        or "/" in name
        or name.isupper()
        or _is_sample(obj, side)
    ):
        return
    least, most = row["length"]
    if not least <= len(name) <= most:
        limit = f"must have {least} to {most} characters, and has {len(name)}"
    elif not re.fullmatch(row["form"], name):
        limit = f"may hold only {row['holds']}"
    else:
        return
    given = obj.at("spec.resourceID")
    message = (
        f"Google Cloud will refuse {code(obj.label)}, because its id {code(name)} {limit}. "
        f"{'Change' if given.is_set else 'Give it a'} `spec.resourceID`."
    )
    field = given if given.is_set else obj.at("metadata.name")
    yield Problem(
        field, message, name, severity=Severity.WARNING if obj.target.alternative else None
    )


def _is_sample(obj: KubernetesObject, side: Side) -> bool:
    """A published package's setters, and those that were not applied, hold stand-ins."""
    text = side.texts([obj.source.path]).get(obj.source.path, "")
    is_final = obj.provenance.has_setters_applied and not obj.doubt
    return "# kpt-set" in text and not is_final
