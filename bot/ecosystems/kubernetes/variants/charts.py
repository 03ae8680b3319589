"""One side's version of a chart, with what it says of its own values."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from bot.ecosystems.kubernetes.helm.language.evaluation import value_at
from bot.ecosystems.kubernetes.helm.language.flow import Program
from bot.ecosystems.kubernetes.helm.language.terms import EACH, ValuePath
from bot.ecosystems.kubernetes.helm.packages import Packer
from bot.ecosystems.kubernetes.helm.reading import Reading
from bot.ecosystems.kubernetes.sources.charts import VALUES_FILE, is_other_values
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.ecosystems.kubernetes.variants.comments import Comments
from bot.ecosystems.kubernetes.variants.field_schemas import schema_of_value
from bot.files.paths import within
from bot.languages.yaml.documents import mapping_at
from bot.model.values import as_list, mapping


class ChartVersion:
    def __init__(self, workspace: KubernetesWorkspace, folder: str) -> None:
        """It may raise NotRendered."""
        self.workspace, self.folder = workspace, folder
        self.package = Packer(workspace, lambda *_: True).pack(folder)
        self.reading = Reading(self.package)

    @property
    def program(self) -> Program:
        return self.reading.program

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return self.package.defaults

    @cached_property
    def schema(self) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            return mapping(json.loads(self.package.files.get("values.schema.json", b"{}")))
        return {}

    def offers(self, path: ValuePath) -> bool:
        """Whether its values.yaml has the key, with or without a value."""
        holder = value_at(self.defaults, path[:-1])
        return isinstance(holder, dict) and path[-1] in holder

    def mentions(self, key: str) -> bool:
        """Whether a comment in its values.yaml shows a key."""
        return bool(
            re.search(
                rb"#.*\b%s\b" % re.escape(key).encode(), self.package.files.get(VALUES_FILE, b"")
            )
        )

    def shown(self, path: ValuePath) -> Iterator[Any]:
        """Each value that the chart itself gives for a path. Any may be None."""
        yield value_at(self.defaults, path)
        keys = path[: (*path, EACH).index(EACH)]
        yield value_at(self._comments.example(keys), path[len(keys) :])
        yield from as_list(schema_of_value(self.schema, path).get("examples"))
        yield from (value_at(values, path) for values in self._other_values)

    @cached_property
    def _comments(self) -> Comments:
        return Comments(self.package.files.get(VALUES_FILE, b"").decode("utf-8-sig", "replace"))

    @cached_property
    def _other_values(self) -> list[Any]:
        contents = self.workspace.contents
        paths = (
            path
            for path in contents.under(self.folder)
            if is_other_values(within(path, self.folder))
        )
        return [found.data for path in sorted(paths) if (found := mapping_at(contents, path))]
