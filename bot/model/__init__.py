"""The terms of a review. The names exported here are the API for rule packs."""

from bot.model.change import Change, Difference
from bot.model.chart import Chart
from bot.model.context import Review, Side
from bot.model.field import Field, FieldEdit, State
from bot.model.kubernetes import CRD, KubernetesObject
from bot.model.paths import FieldPath, Named, format_path, item_steps
from bot.model.pulumi import PulumiResource
from bot.model.report import Bump, BumpPolicy, ChartBump, Effect, Severity, Step, Unchecked, When
from bot.model.resource import Resource
from bot.model.rule import Fix, Outcome, Problem, Rule
from bot.model.settings import Settings
from bot.model.tables import load_table
from bot.model.target import Applier, Target
from bot.model.values import Maybe, Unknown, same_value
from bot.model.versions import parse_version
from bot.model.wording import code, code_list

__all__ = [
    "CRD",
    "Applier",
    "Bump",
    "BumpPolicy",
    "Change",
    "Chart",
    "ChartBump",
    "Difference",
    "Effect",
    "Field",
    "FieldEdit",
    "FieldPath",
    "Fix",
    "KubernetesObject",
    "Maybe",
    "Named",
    "Outcome",
    "Problem",
    "PulumiResource",
    "Resource",
    "Review",
    "Rule",
    "Settings",
    "Severity",
    "Side",
    "State",
    "Step",
    "Target",
    "Unchecked",
    "Unknown",
    "When",
    "code",
    "code_list",
    "format_path",
    "item_steps",
    "load_table",
    "parse_version",
    "same_value",
]
