"""When a chart's version is raised: in each pull request, at release, or never."""

import re
from itertools import takewhile
from posixpath import normpath
from statistics import fmean

from bot.model import BumpPolicy, Chart, Field, Release, Review, Side, parse_version

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_OTHER_AUTOMATION = re.compile(
    r"\.gitlab-ci\.yml|\.circleci/config\.yml|Makefile|Jenkinsfile|[Jj]ustfile|Taskfile\.ya?ml"
    r"|\.releaserc.*|release\.config\.\w+|chartpress\.yaml|\.bumpversion\.\w+"
)
_RELEASE_PLEASE_FILE = re.compile(r"(.*/)?\.?release-please[\w.-]*\.(json|ya?ml)")
_UPLOADS_NEW_VERSIONS = re.compile(r"(?<![\w-])chart-releaser|\bcr upload\b")
_MAY_SKIP = re.compile(r"(?i)skip[-_]existing|continue-on-error|\n[ -]+if:")
_RELEASER_SETTINGS = re.compile(r"(.*/)?\.?cr\.ya?ml")
_PUBLISHES = re.compile(r"chart-releaser|helm[ -](push|package|cm-push|gh-pages|oci)")
_SETS_VERSION = re.compile(
    r"(?i:helm\)?) package\b(.|\\\n){0,300}--version|semantic-release-helm|chartpress"
    r"|\b(?i:yq|sed)\b.{0,200}\bversion ?[:=].{0,300}Chart\.yaml"
)
_RELEASE_TRIGGER = re.compile(r"^ {1,8}(tags|release):|^on:.*\brelease\b", re.MULTILINE)
_MERGE_TRIGGER = re.compile(r"^ {1,8}branches:", re.MULTILINE)
_INSTALLED = re.compile(r"(|.*?/)(templates/|crds/|files/|values\.yaml$)")
_LEAST_HISTORY, _AMPLE_HISTORY = 3, 10


def bump_policy(chart: Chart, review: Review) -> BumpPolicy | None:
    """None where the version does not matter. All evidence is base's, so a change cannot pick."""
    configured = review.base.settings.chart_bump
    if configured != "auto":
        return None if configured == "off" else BumpPolicy(configured)
    version = parse_version(chart.at("version").text)
    is_placeholder = version is None or not any(version.to_tuple()[:3])
    if is_placeholder or has_release_please(review.base):
        return BumpPolicy.AT_RELEASE
    publishers = list(filter(_PUBLISHES.search, _texts(review.base, _WORKFLOW)))
    if not publishers and _is_deployed_by_commit(chart, review):
        return None
    bumps = _past_bumps(chart, review)
    if _is_versioned_by_release(review.base, publishers):
        is_habit = len(bumps) >= _AMPLE_HISTORY and fmean(bumps) >= 0.8
    else:
        least_share = 0.5 if any(map(_UPLOADS_NEW_VERSIONS.search, publishers)) else 0.8
        is_habit = len(bumps) < _LEAST_HISTORY or fmean(bumps) >= least_share
    return BumpPolicy.EACH_PULL_REQUEST if is_habit else BumpPolicy.AT_RELEASE


def publishing_fails_without_a_bump(side: Side) -> bool:
    """On each merge, chart-releaser uploads every changed chart, and stops at one that exists."""
    publishers = list(filter(_UPLOADS_NEW_VERSIONS.search, _texts(side, _WORKFLOW)))
    is_lenient = any(map(_MAY_SKIP.search, [*publishers, *_texts(side, _RELEASER_SETTINGS)]))
    is_later = has_release_please(side) or _is_versioned_by_release(side, publishers)
    return bool(publishers) and not (is_lenient or is_later) and side.settings.chart_bump == "auto"


def _is_versioned_by_release(side: Side, publishers: list[str]) -> bool:
    """Whether automation writes the version, or publishes charts only for a tag."""
    automation = [*_texts(side, _WORKFLOW), *_texts(side, _OTHER_AUTOMATION)]
    waits_for_tag = [
        _RELEASE_TRIGGER.search(triggers) and not _MERGE_TRIGGER.search(triggers)
        for triggers in (workflow.partition("\njobs:")[0] for workflow in publishers)
    ]
    return any(map(_SETS_VERSION.search, automation)) or bool(publishers and all(waits_for_tag))


def returns_to_release(before: Chart, after: Chart, review: Review) -> bool:
    """Whether the change only takes back edits that were merged since the version was set."""
    old, new = ({**version.files, "values.yaml": version.values_id} for version in (before, after))
    edited = {
        normpath(f"{after.name}/{key}"): new.get(key)
        for key in old | new
        if old.get(key) != new.get(key)
    }
    if not edited or before.body != after.body:
        return False
    unreleased = takewhile(lambda paths: after.source.path not in paths, review.history())
    released = {path: ids[0] for commit in unreleased for path, ids in commit.items()}
    return edited.items() <= released.items()


def has_release_please(side: Side) -> bool:
    return any(map(_RELEASE_PLEASE_FILE.fullmatch, side.paths)) or any(
        "release-please" in workflow for workflow in _texts(side, _WORKFLOW)
    )


def _texts(side: Side, path: re.Pattern[str]) -> list[str]:
    return list(side.texts(filter(path.fullmatch, side.paths)).values())


def _past_bumps(chart: Chart, review: Review) -> list[bool]:
    """For each recent change to what a chart installs, whether it also touched Chart.yaml.

    A chart with little history of its own is taken to be released as the others are.
    """
    changes = [
        (normpath(folder), f"{folder}Chart.yaml" in commit)
        for commit in review.history()
        for folder in {match[1] for match in map(_INSTALLED.match, commit) if match}
        if f"{folder}Chart.yaml" in review.base.paths
    ]
    own = [is_bumped for folder, is_bumped in changes if folder == chart.name]
    return own if len(own) >= _AMPLE_HISTORY else [is_bumped for _, is_bumped in changes]


def _is_deployed_by_commit(chart: Chart, review: Review) -> bool:
    """Whether something reads the chart from Git, and nothing that does waits for a version."""
    side, rendered = review.head, (change.resource for change in review.changes)
    # A helmfile or a kustomization takes the folder as it is.
    follows_commits = [
        True
        for own in rendered
        if isinstance(own, Release) and own.name == chart.name
        if not (own.installation or own.target.alternative)
    ]
    for application in side.at_hand("Application.argoproj.io", "ApplicationSet.argoproj.io"):
        spec = application.at("spec.template.spec" if "Set" in application.kind else "spec")
        sources = [spec["source"], *spec["sources"].children()]
        follows_commits += [True for source in sources if _names(source["path"], chart)]
    for release in side.at_hand("HelmRelease.helm.toolkit.fluxcd.io"):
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
