"""Finds the keys that a change writes twice in one map of a file."""

from collections import Counter
from collections.abc import Iterable, Iterator

from bot.ecosystems.kubernetes.sources.charts import has_actions
from bot.ecosystems.kubernetes.sources.plain_files import KUBECTL
from bot.files.contents import Contents
from bot.files.failures import Unreadable
from bot.files.paths import folder_of
from bot.languages.yaml.documents import Document, load_documents
from bot.languages.yaml.source import YamlSource
from bot.model import Target
from bot.model.kubernetes.repeats import Repeat, RepeatingDocument


def newly_repeating(
    paths: Iterable[str], base: Contents, head: Contents
) -> Iterator[RepeatingDocument]:
    for path in paths:
        now = [document for document in _documents(head, path) if document.repeats]
        earlier = _documents(base, path) if now else []
        known = Counter(_keys(repeat) for document in earlier for repeat in document.repeats)
        for document in now:
            known.subtract(map(_keys, document.repeats))
            if new := tuple(repeat for repeat in document.repeats if known[_keys(repeat)] < 0):
                target, source = Target(folder_of(path), KUBECTL), YamlSource(document)
                yield RepeatingDocument("File", path, document.data, source, target, new)


def _keys(repeat: Repeat) -> tuple[str, ...]:
    return tuple(step for step in repeat.address if isinstance(step, str))


def _documents(contents: Contents, path: str) -> list[Document]:
    """A template's branches may each write a key, so only its output counts."""
    try:
        file = contents.text(path) if path.endswith((".yaml", ".yml")) else None
        if not file or (
            "/templates/" in f"/{path}" and has_actions(file.text.encode(errors="replace"))
        ):
            return []
        return [document for document in load_documents(file) if isinstance(document.data, dict)]
    except Unreadable:
        return []
