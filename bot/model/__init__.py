"""The terms of a review. The names exported here are the API for rule packs."""

from bot.model.answer import Answer
from bot.model.change import Change, Difference
from bot.model.environment import Depth, Environment, Found
from bot.model.field_value import State
from bot.model.kubernetes.api_versions import api_lives
from bot.model.kubernetes.chart import Chart
from bot.model.kubernetes.deployments import Kubernetes
from bot.model.kubernetes.objects import (
    APPLICATION,
    APPLICATION_SET,
    CRD,
    DEPLOYERS,
    FLUX_KUSTOMIZATION,
    HELM_RELEASE,
    RESOURCE_SET,
    KubernetesObject,
)
from bot.model.kubernetes.overlay import Overlay
from bot.model.kubernetes.release import Release
from bot.model.kubernetes.setters import UndefinedSetter, UnusedSetter
from bot.model.kubernetes.stray_file import StrayFile
from bot.model.kubernetes.versions import is_within, parse_version
from bot.model.paths import FieldPath, Named, format_path, item_steps
from bot.model.plan import Plan, Planned
from bot.model.pulumi.computed_text import Built, Gap
from bot.model.pulumi.resources import (
    ConfigKey,
    ProviderPackage,
    PulumiProject,
    PulumiResource,
    PulumiStack,
    Reach,
)
from bot.model.pulumi.urns import Urn
from bot.model.report import (
    Bump,
    BumpPolicy,
    ChartBump,
    Effect,
    PlanAction,
    Severity,
    Step,
    Unchecked,
    When,
)
from bot.model.resource import Field, FieldEdit, Resource
from bot.model.review import Review
from bot.model.rule import Fix, Outcome, Problem, Rule
from bot.model.settings import Settings
from bot.model.side import Side
from bot.model.tables import load_table
from bot.model.target import Applier, Target
from bot.model.values import Maybe, OpenMap, Random, Unknown, same_value, walk
from bot.model.wording import code, code_list

__all__ = [
    "APPLICATION",
    "APPLICATION_SET",
    "CRD",
    "DEPLOYERS",
    "FLUX_KUSTOMIZATION",
    "HELM_RELEASE",
    "RESOURCE_SET",
    "Answer",
    "Applier",
    "Built",
    "Bump",
    "BumpPolicy",
    "Change",
    "Chart",
    "ChartBump",
    "ConfigKey",
    "Depth",
    "Difference",
    "Effect",
    "Environment",
    "Field",
    "FieldEdit",
    "FieldPath",
    "Fix",
    "Found",
    "Gap",
    "Kubernetes",
    "KubernetesObject",
    "Maybe",
    "Named",
    "OpenMap",
    "Outcome",
    "Overlay",
    "Plan",
    "PlanAction",
    "Planned",
    "Problem",
    "ProviderPackage",
    "PulumiProject",
    "PulumiResource",
    "PulumiStack",
    "Random",
    "Reach",
    "Release",
    "Resource",
    "Review",
    "Rule",
    "Settings",
    "Severity",
    "Side",
    "State",
    "Step",
    "StrayFile",
    "Target",
    "Unchecked",
    "UndefinedSetter",
    "Unknown",
    "UnusedSetter",
    "Urn",
    "When",
    "api_lives",
    "code",
    "code_list",
    "format_path",
    "is_within",
    "item_steps",
    "load_table",
    "parse_version",
    "same_value",
    "walk",
]
