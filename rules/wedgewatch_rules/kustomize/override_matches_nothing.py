"""A patch's `target` or an `images` entry matches nothing, and the build passes all the same.

The override is silently dropped, so production runs with the base's replicas or image.

```diff
 kind: Deployment
 metadata:
-  name: api  # an overlay's patch has target: {name: api}
+  name: api-server
```

**What to do.** Follow the rename in the overlay, or delete the entry.

**Not reported.** A pattern that still matches, an entry that matched nothing in base either, a new
entry that may be meant for others (in a component, in a Flux object, or without a name), and a
build that lacks a remote part. An entry whose object is removed for good is a notice.

**Sources.** [kustomize#4379](https://github.com/kubernetes-sigs/kustomize/issues/4379)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    Field,
    Fix,
    KubernetesObject,
    Overlay,
    Problem,
    Review,
    Rule,
    Severity,
    Unchecked,
    code,
    same_value,
)

rule = Rule("override-matches-nothing", __doc__, Severity.WARNING, Effect.IGNORED)


@rule.on_change(Overlay)
def entry_is_dropped(change: Change[Overlay], review: Review) -> Iterator[Problem | Unchecked]:
    before, after = change.before, change.after
    if not (before and after):
        return
    now = after.matches()
    unmatched = [address for address, found in (now or {}).items() if not found]
    was = before.matches() if unmatched else {}
    if now is None or was is None:
        # All the kustomizations of a Target share the build that failed.
        overlays = (other.after for other in review.changes if isinstance(other.before, Overlay))
        if next(one for one in overlays if one and one.target == after.target) is after:
            reason = "the build that shows whether its patches and images match anything failed"
            yield Unchecked(after.name, reason, is_new=False)
        return
    for address in unmatched:
        selector = _selector(after.at(address))
        earlier = [
            found
            for at, found in was.items()
            if same_value(_selector(before.at(at)).raw, selector.raw)
        ]
        is_image = selector.text is not None
        name = selector if is_image or selector["name"].is_absent else selector["name"]
        what = (
            f"The {'image override' if is_image else 'patch'} for {name.shown} in "
            f"{code(after.name)}"
        )
        # Such an entry is often meant for whatever may come, or for other users.
        is_general = (
            name.text is None or after.at("kind").text == "Component" or after.at("spec").is_set
        )
        if not (earlier or is_general):
            message = f"{what} matches nothing, so it has no effect. Correct the name."
            yield Problem(name, message, name.text)
        lost = next(filter(None, earlier[0]), None) if earlier else None
        if lost and (name.text or review.change_of(lost).after):
            yield _no_longer_matching(what, name, review.change_of(lost), review)


def _selector(entry: Field) -> Field:
    return entry["name" if entry.path[-2] == "images" else "target"]


def _no_longer_matching(
    what: str, name: Field, lost: Change[KubernetesObject], review: Review
) -> Problem:
    old = lost.resource
    message = f"{what} no longer matches {code(old.label)} or anything else, so it has no effect."
    if lost.after:
        edits = sorted(
            (difference.after for difference in lost.differences),
            key=lambda field: field.path[-1] != "image",
        )
        return Problem(
            name, f"{message} Follow the change there.", name.text, cause=next(iter(edits), None)
        )
    heirs = [
        added
        for added in review.added()
        if added.target == old.target
        and (added.source.path == old.source.path or added.type == old.type)
    ]
    if not heirs:
        return Problem(
            name,
            f"{message} Delete it.",
            name.text,
            severity=Severity.NOTICE,
            cause=old.at("metadata.name"),
        )
    is_plain = (
        len(heirs) == 1
        and heirs[0].type == old.type
        and name.text == old.name
        and "images" not in name.path
    )
    fix = Fix(f"Target {code(heirs[0].name)}", name.set(heirs[0].name)) if is_plain else None
    return Problem(
        name,
        f"{message} Follow the rename there.",
        name.text,
        fix,
        cause=heirs[0].at("metadata.name"),
    )
