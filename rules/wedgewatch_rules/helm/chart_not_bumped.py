"""A chart changes and its version does not, so nobody who installs it gets the change.

Chart repositories keep the package that they already have for a version, and Flux builds a chart
from Git again only when its version moves.

```diff
 # charts/api/Chart.yaml still says version: 1.4.2
-  path: /raedy
+  path: /ready
```

**What to do.** Raise `version` in Chart.yaml. A fix needs a patch bump, a new value a minor one,
and a removed value or an upgrade that fails a major one, or a minor one before 1.0. A bump that is
too small for those is a warning. Versions count from the base branch's tip, so the second of two
pull requests that make the same bump is told to take the next.

The rollout note also names the bumps that only follow: those of the charts that package this one,
and that of a chart whose version picks the image that changed code goes into.

**Not reported.** New charts, the undoing of edits that no version shipped, changes to docs, tests
or files in `.helmignore`, and charts that only Argo CD, a helmfile, a kustomization, or Flux with
`reconcileStrategy: Revision`, reads from Git. Where versions are raised at release, the rollout
note says what the next release needs, counted from the last released tag too. That is inferred
from release-please, a version of `0.0.0`, automation that writes the version or publishes only for
a tag, or a history in which the chart's changes seldom come with a bump. Nothing is then flagged,
but for a warning where chart-releaser runs on each merge and would stop at the existing version.
`chart-bump` in the settings overrides it.

**Sources.** [fluent-operator#1621](https://github.com/fluent/fluent-operator/issues/1621)
"""

from collections.abc import Iterator

from bot.model import (
    Bump,
    BumpPolicy,
    Change,
    Chart,
    ChartBump,
    Effect,
    Field,
    Fix,
    Kubernetes,
    Outcome,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
    parse_version,
)
from bot.model.report import Patch
from bot.model.text import to_edits
from wedgewatch_rules.helm._needed_bump import needed_bump
from wedgewatch_rules.helm._release_policy import (
    bump_policy,
    has_release_please,
    publishing_fails_without_a_bump,
    returns_to_release,
)

rule = Rule("chart-not-bumped", __doc__, Severity.ERROR, Effect.UNRELEASED)


@rule.on_change(Chart)
def version_stays(change: Change[Chart], review: Review) -> Iterator[Outcome]:
    before, after = change.before, change.after
    if not (before and after):
        return
    needed = needed_bump(before, after, review.upgrade_failures.get(after.name, ()))
    if needed is None:
        if before.image_code != after.image_code and not has_release_please(review.base):
            reason = "its image follows its version, and the code in that image changes"
            yield from filter(None, [_advice(after, Bump.PATCH, reason, review)])
        return
    if returns_to_release(before, after, review):
        return
    if advice := _advice(after, *needed, review):
        yield advice
        yield from _problems(after.at("version"), advice, before, needed[0] is Bump.MAJOR)
        is_stuck = (
            advice.policy is BumpPolicy.AT_RELEASE
            and after.at("version").raw == before.at("version").raw
        )
        if is_stuck and publishing_fails_without_a_bump(review.base):
            message = (
                f"Publishing {code(after.name)} will fail after the merge, because chart-releaser "
                f"stops at a version that exists. It needs {code(advice.to_version)}."
            )
            fix = Fix(
                f"Set `version` to {code(advice.to_version)}",
                after.at("version").set(advice.to_version),
            )
            yield Problem(after.at("version"), message, advice.from_version, fix, Severity.WARNING)
        yield from _since_last_release(after, advice, review)
    yield from _parents(after, review)


def _since_last_release(chart: Chart, advice: ChartBump, review: Review) -> Iterator[Step]:
    """What is merged already may need more than this change does."""
    is_later = advice.policy is BumpPolicy.AT_RELEASE
    release = review.base.part(Kubernetes).last_release(chart.name) if is_later else None
    if not (release and (old := parse_version(release.version))):
        return
    failures = review.upgrade_failures.get(release.target, ())
    if needed := needed_bump(release.chart, chart, failures):
        bump = Bump.MINOR if needed[0] is Bump.MAJOR and old.major == 0 else needed[0]
        if (to := str(old.next_version(bump))) != advice.to_version.removeprefix("v"):
            text = (
                f"Release {code(chart.name)} as {code(to)}: with all that is merged since "
                f"{code(release.tag)} it needs a {bump} bump, because {needed[1]}."
            )
            yield Step(When.BEFORE_APPLY, text)


def _advice(chart: Chart, bump: Bump, reason: str, review: Review) -> ChartBump | None:
    """It counts from the base branch's tip, where the next version may be taken."""
    released = [
        version
        for side in (review.base, review.base_tip())
        if (version := side.part(Kubernetes).chart(chart.name))
    ]
    versions = {
        parsed: text
        for release in released
        if (parsed := parse_version(text := release.at("version").text or ""))
    }
    new = parse_version(chart.at("version").text)
    if not (versions and new and (policy := bump_policy(released[0], review))):
        return None
    old = max(versions)
    bump = Bump.MINOR if bump is Bump.MAJOR and old.major == 0 else bump
    least = old.next_version(bump)
    to = f"{'v' if versions[old].startswith('v') else ''}{least}"
    done = new > old and new.finalize_version() >= least
    is_due = not done and policy is BumpPolicy.EACH_PULL_REQUEST
    splices = chart.source.spell([chart.at("version").set(to)]) if is_due else None
    title = f"Bump {code(chart.name)} to {code(to)}, because {reason}"
    patch = Patch(title, to_edits(splices)) if splices else None
    return ChartBump(chart.name, versions[old], to, bump, policy, done, (reason,), patch)


def _problems(
    field: Field, advice: ChartBump, before: Chart, is_breaking: bool
) -> Iterator[Problem]:
    old, new = parse_version(advice.from_version), parse_version(field.text)
    if advice.done or advice.policy is BumpPolicy.AT_RELEASE or not (old and new):
        return
    chart, written, to, reason = (
        code(advice.chart),
        advice.from_version,
        advice.to_version,
        advice.reasons[0],
    )
    fix = Fix(f"Set `version` to {code(to)}", field.set(to))
    if new <= old:
        has_moved = written != before.at("version").text
        why = (
            "the base branch has since reached" if has_moved else "its version is not raised above"
        )
        message = (
            f"Nobody who installs {chart} will get this change, because {why} {code(written)}. "
            f"It needs {code(to)}, since {reason}."
        )
        yield Problem(field, message, written, fix)
    elif is_breaking:
        message = (
            f"Installs that follow compatible versions of {chart} will take {field.shown}, "
            f"although {reason}. It needs {code(to)}."
        )
        yield Problem(field, message, (written, "too small"), fix, Severity.WARNING, Effect.BREAKS)


def _parents(chart: Chart, review: Review) -> Iterator[ChartBump]:
    """Advice for the charts that package this one, and for those that package them."""
    seen = {
        edit.resource.name
        for edit in review.changes
        if isinstance(edit.resource, Chart) and edit.is_edit
    }
    queue = [chart]
    for inner in queue:
        for parent in (
            user
            for user in review.head.part(Kubernetes).charts_using(inner.name)
            if user.name not in seen
        ):
            seen.add(parent.name)
            queue.append(parent)
            lock = ", so its Chart.lock must follow too" if parent.locked else ""
            reason = f"it packages {code(inner.name)}{lock}"
            yield from filter(None, [_advice(parent, Bump.PATCH, reason, review)])
