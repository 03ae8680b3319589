"""A remote chart moves to a new major version, and could not be fetched to see what that changes.

Major versions are where charts change selectors, rename values and drop CRDs.

```diff
 kind: HelmRelease
       chart: postgresql
-      version: 15.5.38
+      version: 16.0.1
```

**What to do.** Read the chart's upgrade notes. Once the chart can be fetched, both versions are
rendered and compared instead.

**Not reported.** A chart that was fetched, a minor or patch bump, and versions that are dates.

**Sources.** [Helm: charts and versioning](https://helm.sh/docs/topics/charts/#charts-and-versioning)
"""

import re
from collections.abc import Iterator

from bot.model import Change, Effect, Problem, Release, Review, Rule, Severity, code

rule = Rule("chart-major-jump", __doc__, Severity.WARNING, Effect.BREAKS)

# The lower end of a range. A first part of four digits is a year.
_MAJOR = re.compile(r"[\s^~>=v]*(\d{1,3})(?:\.|$)")


@rule.on_change(Release)
def unseen_breaking_change(change: Change[Release], _: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    for chart in after.at("unfetched").children() if before and after else ():
        old, new = before.at(chart.path)["version"] if before else chart, chart["version"]
        majors = [
            int(found[1]) for version in (old, new) if (found := _MAJOR.match(version.text or ""))
        ]
        if len(majors) == 2 and majors[1] > majors[0]:
            message = (
                f"The chart {code(chart.path[-1])} goes from {old.shown} to {new.shown}, a new "
                "major version. Read its upgrade notes. It was not rendered, because "
                f"{chart['reason'].text}."
            )
            yield Problem(new, message, new.text)
