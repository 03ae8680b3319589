"""When a chart's version is raised: in each pull request, at release, or never."""

import re
from itertools import takewhile
from posixpath import normpath

from bot.model import BumpPolicy, Chart, Field, Review, Side, parse_version

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_RELEASE_PLEASE_FILE = re.compile(r"(.*/)?\.?release-please[\w.-]*\.(json|ya?ml)")
_PUBLISHES_EACH_MERGE = re.compile(r"chart-releaser|\bcr upload\b")
_PUBLISHES = re.compile(r"chart-releaser|helm[ -](push|package|cm-push|gh-pages|oci)")
_INSTALLED = re.compile(r"(|.*?/)(templates|crds)/")
_LEAST_HISTORY, _AMPLE_HISTORY = 3, 10


def bump_policy(chart: Chart, review: Review) -> BumpPolicy | None:
    """None where the version does not matter. All evidence is base's, so a change cannot pick."""
    configured = review.base.settings.chart_bump
    if configured != "auto":
        return None if configured == "off" else BumpPolicy(configured)
    workflows = _workflows(review.base)
    version = parse_version(chart.at("version").text)
    is_placeholder = version is None or not any(version.to_tuple()[:3])
    if is_placeholder or has_release_please(review.base):
        return BumpPolicy.AT_RELEASE
    if not _PUBLISHES.search(workflows) and _is_deployed_by_commit(chart, review.head):
        return None
    habit = _bumps_with_changes(chart, review)
    if habit is None:
        return BumpPolicy.EACH_PULL_REQUEST
    least_share = 0.5 if _PUBLISHES_EACH_MERGE.search(workflows) else 0.8
    return BumpPolicy.EACH_PULL_REQUEST if habit >= least_share else BumpPolicy.AT_RELEASE


def returns_to_release(before: Chart, after: Chart, review: Review) -> bool:
    """Whether the change only takes back edits that were merged since the version was set."""
    old, new = ({**it.files, "values.yaml": it.values_id} for it in (before, after))
    edited = {
        normpath(f"{after.name}/{it}"): new.get(it)
        for it in old | new
        if old.get(it) != new.get(it)
    }
    if not edited or before.body != after.body:
        return False
    unreleased = takewhile(lambda it: after.source.path not in it, review.history())
    released = {path: ids[0] for commit in unreleased for path, ids in commit.items()}
    return edited.items() <= released.items()


def has_release_please(side: Side) -> bool:
    return any(map(_RELEASE_PLEASE_FILE.fullmatch, side.paths)) or "release-please" in _workflows(
        side
    )


def _workflows(side: Side) -> str:
    return "\n".join(side.texts(filter(_WORKFLOW.fullmatch, side.paths)).values())


def _bumps_with_changes(chart: Chart, review: Review) -> float | None:
    """The share of recent changes to templates or CRDs that also touched their Chart.yaml.

    A chart with little history of its own is taken to be released as the others are.
    """
    changes = [
        (folder, f"{folder}Chart.yaml" in commit)
        for commit in review.history()
        for folder in {it[1] for it in map(_INSTALLED.match, commit) if it}
        if f"{folder}Chart.yaml" in review.base.paths
    ]
    own = [it for it in changes if normpath(it[0]) == chart.name]
    sample = own if len(own) >= _AMPLE_HISTORY else changes
    return sum(it for _, it in sample) / len(sample) if len(sample) >= _LEAST_HISTORY else None


def _is_deployed_by_commit(chart: Chart, side: Side) -> bool:
    """Whether Argo CD or Flux reads the chart from Git, and none of them waits for a version."""
    follows_commits = []
    for application in side.objects("Application.argoproj.io", "ApplicationSet.argoproj.io"):
        spec = application.at("spec.template.spec" if "Set" in application.kind else "spec")
        sources = [spec["source"], *spec["sources"].children()]
        follows_commits += [True for source in sources if _names(source["path"], chart)]
    for release in side.objects("HelmRelease.helm.toolkit.fluxcd.io"):
        spec = release.at("spec.chart.spec")
        if spec.at("sourceRef.kind").text == "GitRepository" and _names(spec["chart"], chart):
            follows_commits.append(spec["reconcileStrategy"].text == "Revision")
    return bool(follows_commits) and all(follows_commits)


def _names(path: Field, chart: Chart) -> bool:
    """An ApplicationSet's `{{ parameter }}` stands for any text."""
    if path.text is None:
        return False
    parts = re.split(r"\{\{.*?\}\}", normpath(path.text.lstrip("/")), maxsplit=3)
    return bool(re.fullmatch(".*".join(map(re.escape, parts)), chart.name))
