"""A chart's dependencies no longer agree with a local subchart's version, or with Chart.lock.

`helm dependency build` then fails, and the parent cannot be packaged or deployed.

```diff
 # charts/cache/Chart.yaml, which charts/shop pins at 1.2.0
-version: 1.2.0
+version: 1.3.0
```

**What to do.** Raise the pin, run `helm dependency update`, and bump the parent. A stale lock is a
warning, since a pipeline that runs `update` does not read it.

**Not reported.** A version in the parent's range where there is no lock, and a parent that has the
subchart's archive in its `charts/` folder.

**Sources.** [helm#9348](https://github.com/helm/helm/issues/9348)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Chart,
    Effect,
    Field,
    Fix,
    Kubernetes,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    Step,
    When,
    code,
    is_within,
    parse_version,
    same_value,
)
from wedgewatch_rules.shared.commands import shell

rule = Rule("subchart-pin-stale", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.on_change(Chart)
def dependency_build_fails(change: Change[Chart], review: Review) -> Iterator[Problem]:
    if not (chart := change.after):
        return
    edited = {
        edit.after.name: edit.after
        for edit in review.changes
        if isinstance(edit.after, Chart) and edit.is_edit
    }
    for parent in (
        chart,
        *(
            user
            for user in review.head.part(Kubernetes).charts_using(chart.name)
            if user.name not in edited
        ),
    ):
        earlier = review.base.part(Kubernetes).chart(parent.name) or _before_its_move(
            parent, review
        )
        known = (
            {pin.evidence for pin in _stale_pins(earlier, review.base, {})} if earlier else set()
        )
        yield from (
            pin for pin in _stale_pins(parent, review.head, edited) if pin.evidence not in known
        )
    before = change.before
    is_relisted = before and not same_value(
        before.at("dependencies").raw, chart.at("dependencies").raw
    )
    is_lock_kept = (
        before
        and chart.locked is not None
        and before.files.get("Chart.lock") == chart.files.get("Chart.lock")
    )
    if is_relisted and is_lock_kept and not any(_stale_pins(chart, review.head, edited)):
        message = (
            f"`helm dependency build` will fail for {code(chart.name)}, because its dependencies "
            "change and Chart.lock does not. Run `helm dependency update`."
        )
        at = next(
            difference.after
            for difference in change.differences
            if difference.after.path[0] == "dependencies"
        )
        yield Problem(at, message, "lock", severity=Severity.WARNING, steps=(_update(chart),))


def _before_its_move(chart: Chart, review: Review) -> Chart | None:
    """A chart is paired by its folder, so one that moves is removed and added."""
    removed = (
        edit.before for edit in review.changes if isinstance(edit.before, Chart) and not edit.after
    )
    return next((gone for gone in removed if gone.at("name").text == chart.at("name").text), None)


def _stale_pins(parent: Chart, side: Side, edited: dict[str, Chart]) -> Iterator[Problem]:
    for entry, folder in parent.local_dependencies:
        subchart, name, pin = (
            edited.get(folder) or side.part(Kubernetes).chart(folder),
            entry["name"].text,
            entry["version"],
        )
        is_vendored = any(
            path.startswith((f"charts/{name}-", f"charts/{name}/")) for path in parent.files
        )
        if subchart is None or is_vendored or not (version := subchart.at("version")).text:
            continue
        fails = (
            f"`helm dependency build` will fail for {code(parent.name)}, because {code(folder)} is "
            f"at {version.shown}"
        )
        locked, steps = (
            (parent.locked or {}).get(name or ""),
            (_update(parent),) if parent.locked else (),
        )
        if is_within(version.text, pin.text or "*") is False:
            message = f"{fails} and it asks for {pin.shown}. Raise the pin, and bump the parent."
            fix = (
                None
                if parent.locked
                else _raising(pin, version.text, parent, parent.name in edited)
            )
            yield Problem(pin, message, (name, "range"), fix, steps=steps, cause=version)
        elif locked and locked != version.text:
            message = (
                f"{fails} and its Chart.lock has {code(locked)}. Run `helm dependency update`."
            )
            yield Problem(
                pin, message, (name, "lock"), None, Severity.WARNING, steps=steps, cause=version
            )


def _raising(pin: Field, version: str, parent: Chart, is_edited: bool) -> Fix:
    own = parse_version(parent.at("version").text)
    bump = (
        [parent.at("version").set(str(own.next_version("patch")))] if own and not is_edited else []
    )
    return Fix(f"Ask for {code(version)}", pin.set(version), *bump)


def _update(chart: Chart) -> Step:
    command = shell("helm", "dependency", "update", f"./{chart.name}")
    return Step(
        When.BEFORE_MERGE, f"Update the Chart.lock of {code(chart.name)}, and commit it.", command
    )
