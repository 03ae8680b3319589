"""A new reference names something that is not there.

It applies, and then the pod does not start, the route answers with errors, or Flux waits for ever.

```diff
 envFrom:
+  - configMapRef: {name: api-setings}  # the ConfigMap is api-settings
```

People make things by hand, so a missing name is reported only on
[evidence](references.md#evidence): a near miss, a namesake in another namespace or cluster, or an
Environment in which Argo CD or Flux deploys everything. A key or a port is reported where the
object is there and lacks it.

**What to do.** Correct the name, or add the object. If it is made by hand, say so with a
suppression.

**Not reported.** `optional: true`, a name that base used already, one that an operator, a Job or a
chart which was not rendered may make, and a Secret for which there is no other evidence.

**Sources.** [Kubernetes: ConfigMap restrictions](https://kubernetes.io/docs/tasks/configure-pod-container/configure-pod-configmap/#restrictions)
"""

from collections.abc import Iterator

from bot.cluster.makers import comes_with_the_cluster
from bot.model import Change, Effect, Fix, KubernetesObject, Problem, Review, Rule, Severity, code
from bot.model.wording import nearest
from wedgewatch_rules.references._evidence import evidence_against
from wedgewatch_rules.references._losses import harm_of
from wedgewatch_rules.references._referents import deployed, part_word, pool_at_hand, pool_beside
from wedgewatch_rules.shared.references import Reference, references_of

rule = Rule("reference-unresolved", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.on_change(KubernetesObject)
def names_nothing(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj = change.after
    if not obj or obj.is_never_applied or obj.target.applier.tool == "operator":
        return
    earlier = [one for old in review.predecessors(change) for one in references_of(old)]
    told = {one.key for one in earlier}
    known_parts = {(one.key, str(part.raw)) for one in earlier for part in one.parts}
    for reference in references_of(obj):
        if reference.is_optional or comes_with_the_cluster(reference.type, reference.wanted):
            continue
        new = (one for one in reference.parts if (reference.key, str(one.raw)) not in known_parts)
        yield from _lacking_parts(reference._replace(parts=tuple(new)), review)
        if reference.key not in told:
            told.add(reference.key)
            yield from _lacking(reference, earlier, review)


def _lacking(reference: Reference, earlier: list[Reference], review: Review) -> Iterator[Problem]:
    if not (evidence := evidence_against(reference, earlier, review)):
        return
    # What stands under such a key in a release's values may be the secret itself.
    wanted = reference.name.shown if reference.name.is_secret else code(reference.wanted)
    message = (
        f"{harm_of(reference)}, because nothing here deploys the {reference.kind} {wanted}"
        f"{f' to {code(reference.namespace)}' if reference.namespace else ''}. {evidence.sentence}"
    )
    fix = None
    if evidence.meant and reference.name.text:
        meant = reference.name.text.removesuffix(reference.wanted) + evidence.meant
        fix = Fix(f"Name {code(evidence.meant)}", reference.name.set(meant))
    yield Problem(reference.name, message, reference.wanted, fix, effect=reference.bond.effect)


def _lacking_parts(reference: Reference, review: Review) -> Iterator[Problem]:
    if not reference.parts:
        return
    head = review.head
    beside = pool_beside(reference, head).answering(reference)
    written = beside or pool_at_hand(reference, head).answering(reference)
    for part in (part for part in reference.parts if any(one.lacks(part) for one in written)):
        found = deployed(reference, head)
        names = {one.unhashed for one in found}
        had = (one for one in pool_beside(reference, review.base).all if one.unhashed in names)
        is_removed = any(one.parts and not one.lacks(part) for one in had)
        if is_removed or not found or not all(one.lacks(part) for one in found):
            continue
        meant = nearest(part.text or "", found[0].parts or ())
        message = (
            f"{harm_of(reference)}, because {code(found[0].object.label)} has no "
            f"{part_word(reference.type)} {part.shown}. "
            + (f"Did you mean {code(meant)}?" if meant else "Add it, or name another.")
        )
        is_certain = beside and found[0].object.type == "ConfigMap" and found[0].parts
        yield Problem(
            part,
            message,
            (reference.wanted, part.raw),
            Fix(f"Name {code(meant)}", part.set(meant)) if meant else None,
            Severity.ERROR if is_certain else None,
            reference.bond.effect,
        )
