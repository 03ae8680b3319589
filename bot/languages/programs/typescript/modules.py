"""Where Node and TypeScript look for a module: `tsconfig.json`, and a workspace's packages."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from bot.files.contents import Contents
from bot.files.paths import folder_of, folders_above, join
from bot.model import walk
from bot.model.values import as_list, dig, mapping

SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs")

# tsconfig.json may have comments and commas at the end.
_BEYOND_JSON = re.compile(r'("(?:[^"\\]|\\.)*")|//.*|/\*(?s:.*?)\*/')
_LAST_COMMA = re.compile(r",(?=\s*[\]}])")
_PACKAGE_NAME = re.compile(r"((?:@[^/]+/)?[^/]+)/?(.*)")
_BY_PATH = ("workspace:", "file:", "link:", "portal:")
_BUILT = re.compile(r"^(\./)?(dist|bin|build|lib|out)/")
_MAX_EXTENDS = 5


class Modules:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._json = cache(self._read_json)

    def find(self, name: str, importer: str) -> str | None:
        if name.startswith("."):
            return self.file_at(join(folder_of(importer), name))
        places = (*self._by_paths(name, importer), *self._in_workspace(name, importer))
        return next(filter(None, map(self.file_at, places)), None)

    def file_at(self, path: str) -> str | None:
        if path.endswith(".json"):
            return path if self._contents.has(path) else None
        # An import names the compiled file, where the repository has its source.
        stem = re.sub(r"(\.d)?\.[cm]?[jt]s$", "", path)
        paths = (f"{start}{suffix}" for start in (stem, join(path, "index")) for suffix in SUFFIXES)
        return next(filter(self._contents.has, paths), None)

    def _by_paths(self, name: str, importer: str) -> Iterator[str]:
        options = dict(
            reversed([*self._compiler_options(self._nearest("tsconfig.json", importer))])
        )
        base = join(*options["baseUrl"]) if isinstance(dig(options, ["baseUrl"]), list) else None
        home, paths = options.get("paths", ("", {}))
        for pattern in sorted(mapping(paths), key=len, reverse=True):
            start, star, end = pattern.partition("*")
            if name == pattern or (star and name.startswith(start) and name.endswith(end)):
                middle = name.removeprefix(start).removesuffix(end)
                for place in as_list(paths[pattern]):
                    yield join(base or home, str(place).replace("*", middle))
        yield from [join(base, name)] if base else []

    def _compiler_options(self, path: str | None) -> Iterator[tuple[str, list[Any]]]:
        """Each with the folder of the file that sets it, the strongest first."""
        for _ in range(_MAX_EXTENDS):
            if not path:
                return
            stated, home = self._json(path), folder_of(path)
            for key, value in mapping(stated.get("compilerOptions")).items():
                yield key, [home, str(value) if key == "baseUrl" else value]
            parent = stated.get("extends")
            path = (
                join(home, f"{parent.removesuffix('.json')}.json")
                if isinstance(parent, str)
                else None
            )

    def _in_workspace(self, name: str, importer: str) -> Iterator[str]:
        parts = _PACKAGE_NAME.fullmatch(name)
        folder = self._packages.get(parts[1]) if parts else None
        if not (parts and folder and self._is_linked(parts[1], importer)):
            return
        manifest, inner = self._json(join(folder, "package.json")), parts[2]
        exported = manifest.get("exports")
        own = mapping(exported).get(f"./{inner}".rstrip("/"), None if inner else exported)
        stated = [own, inner] if inner else [own, manifest.get("main"), manifest.get("types"), "."]
        for entry in (text for _, text in walk(stated) if isinstance(text, str)):
            yield from (join(folder, _BUILT.sub(source, entry)) for source in ("src/", ""))
            yield from (join(folder, entry), join(folder, f"src/{entry}"))

    def _is_linked(self, package: str, importer: str) -> bool:
        """A package of the repository may also be installed from a registry, at any version."""
        manifests = [self._json(join(up, "package.json")) for up in folders_above(importer)]
        sections = ("dependencies", "devDependencies")
        wanted = (dig(one, [section, package]) for one in manifests for section in sections)
        is_by_path = any(str(version).startswith(_BY_PATH) for version in wanted)
        return is_by_path or any("workspaces" in manifest for manifest in manifests)

    @cached_property
    def _packages(self) -> dict[str, str]:
        paths = [one for one in self._contents.named("package.json") if "node_modules/" not in one]
        self._contents.texts(paths)
        return {str(self._json(path).get("name")): folder_of(path) for path in paths}

    def _nearest(self, name: str, importer: str) -> str | None:
        paths = (join(folder, name) for folder in folders_above(importer))
        return next(filter(self._contents.has, paths), None)

    def _read_json(self, path: str) -> dict[str, Any]:
        file = self._contents.text(path)
        with suppress(ValueError, RecursionError):
            bare = _BEYOND_JSON.sub(lambda found: found[1] or "", file.text if file else "")
            return mapping(json.loads(_LAST_COMMA.sub("", bare)))
        return {}
