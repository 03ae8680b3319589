"""A chart changes and its version does not, so nobody who installs it gets the change.

Chart repositories keep the package that they already have for a version, and Flux builds a chart
from Git again only when its version moves.

```diff
 # charts/api/Chart.yaml still says version: 1.4.2
-  path: /raedy
+  path: /ready
```

**What to do.** Raise `version` in Chart.yaml. A fix needs a patch bump, a new value a minor one,
and a removed value a major one, or a minor one before 1.0. A bump that is too small for a removed
value is a warning.

**Not reported.** New charts, changes to docs, tests or files in `.helmignore`, and charts that only
Argo CD, or Flux with `reconcileStrategy: Revision`, reads from Git. Where versions are raised at
release, the rollout note says what the next release needs, and nothing is flagged. That is inferred
from release-please, from a version of `0.0.0`, or from a history in which the chart's changes
seldom come with a bump. `chart-bump` in the settings overrides it.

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
    Fix,
    Outcome,
    Problem,
    Review,
    Rule,
    Severity,
    code,
    parse_version,
)
from rules.helm._needed_bump import needed_bump
from rules.helm._release_policy import bump_policy

rule = Rule("chart-not-bumped", __doc__, Severity.ERROR, Effect.UNRELEASED)


@rule.on_change(Chart)
def version_stays(change: Change[Chart], review: Review) -> Iterator[Outcome]:
    before, after = change.before, change.after
    if not (before and after and (needed := needed_bump(before, after))):
        return
    written, field = before.at("version").text or "", after.at("version")
    old, new = parse_version(written), parse_version(field.text)
    if old is None or new is None or not (policy := bump_policy(before, review)):
        return
    bump, reason = needed
    is_breaking = bump is Bump.MAJOR
    if is_breaking and old.major == 0:
        bump = Bump.MINOR
    least = old.next_version(bump)
    to = f"{'v' if written.startswith('v') else ''}{least}"
    done = new > old and new.finalize_version() >= least
    yield ChartBump(after.name, written, to, bump, policy, done, (reason,))

    if done or policy is BumpPolicy.AT_RELEASE:
        return
    fix, chart = Fix(f"Set `version` to {code(to)}", field.set(to)), code(after.name)
    if new <= old:
        message = (
            f"Nobody who installs {chart} will get this change, because its version is not raised "
            f"above {code(written)}. It needs {code(to)}, since {reason}."
        )
        yield Problem(field, message, written, fix)
    elif is_breaking:
        message = (
            f"Installs that follow compatible versions of {chart} will take {field.shown}, "
            f"although {reason}. It needs {code(to)}."
        )
        yield Problem(field, message, (written, "too small"), fix, Severity.WARNING, Effect.BREAKS)
