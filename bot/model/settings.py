"""A repository's settings. The published JSON Schema is generated from these types."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bot.model.causes import CauseId
from bot.model.report import Severity, When
from bot.model.team_settings import ImmutableFields, PerpetualDiff, TeamRule

SETTINGS_PATH = ".github/wedgewatch.yaml"

_VERSION = r"^v?[0-9]{1,9}\.[0-9]{1,9}(\.[0-9]{1,9})?$"
_Text = Annotated[str, Meta(min_length=1)]


class _Section(Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True):
    pass


class TargetSettings(_Section, frozen=True, kw_only=True):
    """A folder that is deployed, and how."""

    path: Annotated[_Text, Meta(description="The folder. It is reviewed whatever it is called.")]
    applier: Annotated[
        Literal["kubectl", "helm", "argo-cd", "flux"] | None,
        Meta(description="What applies it."),
    ] = None
    server_side: Annotated[
        bool | None, Meta(description="Applied server-side. The default is the applier's own.")
    ] = None
    prune: Annotated[bool, Meta(description="Removed objects are deleted.")] = True
    force: Annotated[bool, Meta(description="An object is recreated if its update fails.")] = False
    replace: Annotated[bool, Meta(description="Objects are replaced whole, not patched.")] = False


class StepSettings(_Section, frozen=True, kw_only=True):
    """One of the team's own rollout steps."""

    paths: Annotated[
        tuple[_Text, ...],
        Meta(min_length=1, description="Gitignore patterns. A change to a match adds the step."),
    ]
    text: Annotated[_Text, Meta(description="What to do.")]
    when: When = When.AFTER_APPLY
    command: Annotated[str | None, Meta(description="A command to show. It is never run.")] = None


class OverrideSettings(_Section, frozen=True, kw_only=True):
    """Who may pass the check with `/wedgewatch override`."""

    role: Annotated[
        Literal["write", "maintain", "admin"],
        Meta(description="The least role in the repository."),
    ] = "write"
    allow_author: Annotated[
        bool, Meta(description="The pull request's own author may, given that role.")
    ] = True


class AcceptedGap(_Section, frozen=True, kw_only=True):
    """What may go unchecked under `fail-on-unchecked`. With both keys, both must fit."""

    cause: Annotated[CauseId | None, Meta(description="The cause, as the report names it.")] = None
    paths: Annotated[tuple[_Text, ...], Meta(description="Gitignore patterns.")] = ()

    def __post_init__(self) -> None:
        if not (self.cause or self.paths):
            raise ValueError("Expected `cause` or `paths`")


class Settings(_Section, frozen=True, kw_only=True):
    """Repository settings for wedgewatch."""

    fail_on: Annotated[
        Literal["error", "warning", "notice", "never"],
        Meta(description="The least severity that fails the check."),
    ] = "error"
    fail_on_unchecked: Annotated[
        bool, Meta(description="Fail the check when something could not be checked.")
    ] = False
    accept_unchecked: tuple[AcceptedGap, ...] = ()
    skip: Annotated[
        tuple[_Text, ...], Meta(description="Gitignore patterns for paths that are not reviewed.")
    ] = ()
    rules: Annotated[
        dict[str, Literal["error", "warning", "notice", "off"]],
        Meta(description="A severity for each finding of a rule, by rule id."),
    ] = {}
    kubernetes_version: Annotated[
        Annotated[str, Meta(pattern=_VERSION)] | None,
        Meta(description="The clusters' Kubernetes version."),
    ] = None
    config_connector_version: Annotated[
        Annotated[str, Meta(pattern=_VERSION)] | None,
        Meta(description="The installed Config Connector release."),
    ] = None
    targets: tuple[TargetSettings, ...] = ()
    chart_bump: Annotated[
        Literal["auto", "each-pull-request", "at-release", "off"],
        Meta(description="When a changed chart needs a new version."),
    ] = "auto"
    always_post_plan: Annotated[
        bool, Meta(description="Comment with the Plan on every change to what is deployed.")
    ] = False
    rollout_steps: tuple[StepSettings, ...] = ()
    allow_new_suppressions: Annotated[
        bool, Meta(description="Let a suppression that the change itself adds clear an error.")
    ] = False
    override: OverrideSettings = OverrideSettings()
    team_rules: tuple[TeamRule, ...] = ()
    immutable_fields: tuple[ImmutableFields, ...] = ()
    perpetual_diffs: tuple[PerpetualDiff, ...] = ()

    def is_on(self, rule_id: str) -> bool:
        return self.rules.get(rule_id) != "off"

    def fails_on(self, severity: Severity) -> bool:
        return self.fail_on != "never" and severity.rank <= Severity(self.fail_on).rank

    @property
    def kubernetes_minor(self) -> int | None:
        """34 for Kubernetes 1.34."""
        return int(self.kubernetes_version.split(".")[1]) if self.kubernetes_version else None
