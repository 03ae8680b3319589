"""Secrets in the text of a file. Its keys, its lines and their indentation always stay."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from bot.model.secrets.known import KnownSecrets
from bot.model.secrets.names import (
    LABELS,
    Holder,
    Secrecy,
    gives_nothing_away,
    is_secret_flag,
    labels_a_secret,
    names_a_secret,
)
from bot.model.secrets.outline import Leaf, Node, outline_of
from bot.model.secrets.prose import Range, hide, named_ranges, shaped_ranges

_CODE = (".go", ".py", ".rs", ".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".cs", ".java")
_WITH_KEYS = (*_CODE, ".yaml", ".yml", ".json", ".tpl")
_WITHOUT_VALUES = re.compile(
    r"(^|/)(templates/.*|Chart\.(yaml|lock)|go\.mod|package\.json|wedgewatch\.yaml)$"
)
# Any of a chart's values, a stack's settings, Flux's variables or a patch may end up in a Secret.
_HOLDS_VALUES = re.compile(r"values(Object|Inline)?|parameters|substitute|literals|patch\w*")
_SECRET_KIND = re.compile(r"Secret(List)?$|\*|\{\{")
_MAKES_A_SECRET = re.compile(r"(New)?Secret(Args|Patch)?|secretGenerator")
_MARKS_A_SECRET = ("secret", "ToSecret")
_LOOKS_UP = re.compile(r"(?i)require\w*|get\w*|try\w*|env\w*|lookup\w*|include")


class Trust(Enum):
    """What the review knows of the lines to be shown."""

    TRACED = auto()
    """They lead to a field that is no secret."""
    UNTRACED = auto()
    """Nothing, so the values that could end up in a Secret are hidden too."""
    SECRET = auto()
    """They lead to a secret, so only their keys are shown."""


class Source:
    def __init__(self, path: str, text: str, known: KnownSecrets | None = None) -> None:
        self._path, self._text, self._known = path, text, known or KnownSecrets()
        self._outline = outline_of(text, path.endswith(_CODE))
        self._lines: dict[Trust, list[str]] = {}

    def lines(self, trust: Trust) -> list[str]:
        """As they may be shown, each with its carriage return if it has one."""
        if trust not in self._lines:
            ranges = [*self.secrets, *self._known.ranges(self._text), *self._doubts(trust)]
            self._lines[trust] = hide(self._text, ranges).split("\n")
        return self._lines[trust]

    @cached_property
    def secrets(self) -> list[Range]:
        """Those that the file itself shows to be."""
        secrecy, outline = self._secrecy, self._outline
        values = [leaf for leaf in outline.leaves if not leaf.is_comment]
        found = [
            leaf for leaf in (*values, *outline.inner_lines) if secrecy[leaf.node] > Secrecy.OPEN
        ]
        found += [
            leaf
            for flag, leaf in pairwise(values)
            if is_secret_flag(self._of(flag)) and not self._of(leaf).startswith("--")
            if not leaf.node.key and leaf.node.parent is flag.node.parent
        ]
        # A comment beside a secret may well hold the last one.
        filled = {leaf.node for leaf in found if not gives_nothing_away(self._of(leaf))}
        found += [
            leaf
            for leaf in outline.leaves
            if leaf.is_comment and (leaf.node in filled or secrecy[leaf.node] is Secrecy.SEALED)
        ]
        # Outside its strings, a program's `password=x` only names a variable.
        is_code = self._path.endswith(_CODE)
        parts = (
            [(leaf.start, leaf.end) for leaf in outline.leaves]
            if is_code
            else [(0, len(self._text))]
        )
        named = {secret for part in parts for secret in named_ranges(self._text, *part)}
        # Only the outline can tell that a key, such as an ExternalSecret's `secretKey`, points.
        named -= {
            (leaf.start, leaf.end)
            for leaf in values
            if secrecy[leaf.node] is Secrecy.OPEN and names_a_secret(leaf.node.key)
        }
        return [*self._telling(found), *named, *shaped_ranges(self._text)]

    @property
    def keys(self) -> set[str]:
        return {node.key for node in self._outline.nodes}

    @property
    def names(self) -> set[str]:
        """The values that name an object, which are shown anyway."""
        return {
            self._of(leaf)
            for leaf in self._outline.leaves
            if leaf.node.key in ("name", "namespace") and self._secrecy[leaf.node] is Secrecy.OPEN
        }

    def _doubts(self, trust: Trust) -> Iterator[Range]:
        leaves = self._outline.leaves
        if trust is Trust.SECRET:
            return ((leaf.start, leaf.end) for leaf in leaves if not _names_a_parameter(leaf.node))
        doubtful = [leaf for leaf in leaves if leaf.node in self._in_doubt]
        if trust is Trust.TRACED:
            return self._telling(leaf for leaf in doubtful if self._of(leaf) in self._known)
        if not (self._path.endswith(_WITH_KEYS) or _WITHOUT_VALUES.search(self._path)):
            return iter([(0, len(self._text))])
        inner = [leaf for leaf in self._outline.inner_lines if leaf.node in self._in_doubt]
        return self._telling([*doubtful, *inner])

    def _telling(self, leaves: Iterable[Leaf]) -> Iterator[Range]:
        return ((leaf.start, leaf.end) for leaf in leaves if not gives_nothing_away(self._of(leaf)))

    def _of(self, leaf: Leaf) -> str:
        return self._text[leaf.start : leaf.end]

    @cached_property
    def _secrecy(self) -> dict[Node, Secrecy]:
        labelled, in_secret = self._marked()
        secrecy: dict[Node, Secrecy] = {}
        keys = defaultdict[Node | None, set[str]](set)
        for node in self._outline.nodes:
            keys[node.parent].add(node.key)
        for node in self._outline.nodes:
            above = secrecy[node.parent] if node.parent else Secrecy.OPEN
            callee = node.callee or ""
            if node.parent in in_secret or _MAKES_A_SECRET.fullmatch(callee or node.key):
                in_secret.add(node)
            if node.key and (parent := node.parent):
                holder = Holder(keys[parent], parent.is_item, parent in labelled, node in in_secret)
                secrecy[node] = above.below(node.key, holder)
            elif callee in _MARKS_A_SECRET:
                secrecy[node] = max(above, Secrecy.NAMED)
            else:
                # `config.require("password")` and `Secret("db")` hold names.
                is_name = _LOOKS_UP.fullmatch(callee) or _MAKES_A_SECRET.match(callee)
                secrecy[node] = Secrecy.OPEN if is_name else above
        return secrecy

    def _marked(self) -> tuple[set[Node | None], set[Node | None]]:
        """The maps whose `name` is that of a secret, and those whose `kind` may be Secret."""
        labelled, secrets = set[Node | None](), set[Node | None]()
        for leaf in self._outline.leaves:
            # In Go, a value stands in a call such as `pulumi.String`.
            node = leaf.node.parent if leaf.node.callee and leaf.node.parent else leaf.node
            key, text = node.key.lower(), self._of(leaf)
            if key in LABELS and labels_a_secret(text):
                labelled.add(node.parent)
            elif (key == "kind" and _SECRET_KIND.match(text)) or (
                key == "type" and text.endswith(":Secret")
            ):
                secrets.add(node.parent)
        return labelled, secrets

    @cached_property
    def _in_doubt(self) -> set[Node]:
        is_plain = self._path.endswith(_CODE) or _WITHOUT_VALUES.search(self._path)
        manifests = {
            above
            for node in self._outline.nodes
            if node.key == "kind" and node.parent
            for above in (node.parent, None if node.parent.key else node.parent.parent)
        }
        doubtful: set[Node] = set()
        for node in self._outline.nodes:
            if node.parent is None:
                is_doubtful = not (is_plain or node in manifests)
            else:
                is_loose_data = node.key == "data" and node.parent not in manifests
                holds_values = is_loose_data or bool(_HOLDS_VALUES.fullmatch(node.key))
                is_doubtful = holds_values or node.parent in doubtful
            if is_doubtful:
                doubtful.add(node)
        return doubtful


def _names_a_parameter(node: Node) -> bool:
    """In an Application's `parameters`, a `name` is the key of the `value` beside it."""
    holder = node.parent
    while holder and not holder.key:
        holder = holder.parent
    return node.key == "name" and holder is not None and holder.key == "parameters"
