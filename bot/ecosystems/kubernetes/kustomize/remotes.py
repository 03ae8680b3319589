"""How kustomize reads an address: as one file to download, or as a folder of a git repository."""

import re
from dataclasses import replace
from posixpath import normpath
from urllib.parse import parse_qs

from bot.ecosystems.kubernetes.sources.manifests import MANIFEST_SUFFIXES
from bot.ecosystems.kubernetes.sources.origins import Origin

_HOST = re.compile(r"(?:git::)?((?:\w+://)?(?:[^/@]+@)?[^/:]+(?::\d+(?=/))?[/:])(.*)")
# The first that fits ends the repository's name.
_ENDS = (r"(.*?_git/[^/]+)(.*)", r"(.*?)//(.*)", r"(.*?\.git)(/.*|$)")
_FIRST_TWO = re.compile(r"([^/]+/[^/]+)(.*)")
_FORGE = re.compile(r"(github|gitlab|bitbucket)\.(com|org)/$")
_DOWNLOAD = re.compile(r"/(releases|raw)/")


def repository_in(address: str) -> Origin | None:
    """Its one path is the folder. None for a file."""
    location, _, query = address.partition("?")
    if not (parts := _HOST.fullmatch(location)):
        return None
    host, rest = parts.groups()
    options = parse_qs(query)
    revision = [*options.get("ref", ()), *options.get("version", ()), ""][0]
    marked = next(filter(None, (re.fullmatch(end, rest) for end in _ENDS)), None)
    is_folder = revision or (_FORGE.search(host) and not _DOWNLOAD.search(rest))
    # Kustomize tries to download an address first, and clones only what gives it no objects.
    if host.startswith("http") and (rest.endswith(MANIFEST_SUFFIXES) or not (marked or is_folder)):
        return None
    if not (split := marked or _FIRST_TWO.fullmatch(rest)):
        return None
    url = f"{'' if '://' in host or host.endswith(':') else 'https://'}{host}{split[1]}"
    return replace(Origin.of_git(url, revision or "HEAD"), paths=(normpath(f"./{split[2]}"),))
