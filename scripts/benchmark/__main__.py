"""Times reviews side by side with what they are measured against, and prints a table."""

import asyncio
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import click

from bot.tools import programs
from scripts.benchmark import repositories, server
from scripts.benchmark.repositories import Files
from scripts.benchmark.timing import Work, medians
from tests.support.reviews import Change
from tests.support.server import WEDGEWATCH

OVERLAYS = 200
MAX_MEGABYTES = 500
PUBLIC_COMMITS = (
    ("prometheus-community/helm-charts", "33197a7", 10),
    ("prometheus-community/helm-charts", "a754ab1ca", 300),
    ("redhat-appstudio/infra-deployments", "1ea584f01", 300),
    ("mitodl/ol-infrastructure", "2bf5bca37", 300),
)
"""Each with its target, in renders of a small chart."""


class Row(NamedTuple):
    work: str
    own: float
    against: str
    other: float
    target: float | None
    unit: str = "ms"

    def __str__(self) -> str:
        scale, ratio = 1000 if self.unit == "ms" else 1, self.own / self.other
        own, other = (f"{it * scale:,.0f} {self.unit}" for it in (self.own, self.other))
        verdict = (
            f"{self.target:.3g}, {'met' if ratio <= self.target else 'missed'}"
            if self.target
            else ""
        )
        return f"| {self.work} | {own} | {self.against} | {other} | {ratio:.2f} | {verdict} |"


class Bench:
    def __init__(self, scratch: Path, rounds: int) -> None:
        self._scratch, self._rounds = scratch, rounds
        self._imports = Work(scratch, [[sys.executable, "-c", "import yaml, deepdiff"]])

    def chart(self) -> Iterator[Row]:
        helm = _tool("helm")
        base, head = repositories.chart(helm, self._scratch)
        sides = self._written("chart", base, head)
        bare = Work(self._scratch, [[helm, "template", it / "shop"] for it in sides])
        own, renders = medians(
            [self._review("chart", base, head, is_cold=True), bare], self._rounds
        )
        yield Row("One chart, cold cache", own.seconds, "two `helm template`", renders.seconds, 4)
        if checkov := shutil.which("checkov"):
            # Told to ask no host for anything.
            flags = ["--framework=helm", "--skip-download", "--quiet", "--directory"]
            scan = Work(
                self._scratch,
                [
                    [
                        "env",
                        f"PATH={helm.parent}",
                        "CKV_SKIP_PACKAGE_UPDATE_CHECK=true",
                        checkov,
                        *flags,
                        sides[1] / "shop",
                    ]
                ],
            )
            yield Row("The same", own.seconds, "checkov", medians([scan], 3)[0].seconds, 1 / 7)
        warm, bare_again = asyncio.run(
            server.webhook_to_check(self._scratch, base, head, bare, self._rounds)
        )
        yield Row("The same on a warm server", warm, "two `helm template`", bare_again, 4)

    def docs(self) -> Iterator[Row]:
        own, imports = medians(
            [self._review("docs", *repositories.docs_alone(2_000)), self._imports], self._rounds
        )
        yield Row(
            "Docs alone, among 2,000 files",
            own.seconds,
            "`import yaml, deepdiff`",
            imports.seconds,
            2,
        )

    def size(self) -> Iterator[Row]:
        works = [
            self._review(f"size-{it}", *repositories.one_manifest(it)) for it in (20_000, 2_000)
        ]
        large, small = medians(works, self._rounds)
        yield Row(
            "One file among 20,000, warm cache", large.seconds, "among 2,000", small.seconds, 1.5
        )

    def overlays(self) -> Iterator[Row]:
        base, head = repositories.overlays(OVERLAYS)
        folders = [
            it for side in self._written("overlays", base, head) for it in side.glob("overlays/*")
        ]
        bare = Work(self._scratch, [[_tool("kustomize"), "build", it] for it in folders])
        own, builds = medians([self._review("overlays", base, head, is_cold=True), bare], self._few)
        yield Row(
            f"A base under {OVERLAYS} overlays, cold cache",
            own.seconds,
            f"{len(folders)} `kustomize build`",
            builds.seconds,
            0.8,
        )
        yield Row("The same, memory", own.megabytes, "the limit", MAX_MEGABYTES, 1, "MB")

    def manifests(self) -> Iterator[Row]:
        works = [
            self._review(f"many-{it}", *repositories.manifests(it), is_cold=True)
            for it in (3_000, 300)
        ]
        many, few = medians(works, self._few)
        yield Row("3,000 changed manifests", many.seconds, "300", few.seconds, 11)
        yield Row("The same, memory", many.megabytes, "300", few.megabytes, 11, "MB")

    def objects(self) -> Iterator[Row]:
        for what in ("edited", "added", "removed"):
            works = [
                self._review(f"{what}-{it}", *repositories.one_target(it, what), is_cold=True)
                for it in (2_000, 200)
            ]
            many, few = medians(works, self._few)
            yield Row(f"2,000 objects {what} in one Target", many.seconds, "200", few.seconds, 12)

    def long_list(self) -> Iterator[Row]:
        cost = self._review("list", *repositories.long_list(9 * 2**20), is_cold=True).cost()
        yield Row("A list of 9 MB, memory", cost.megabytes, "the limit", 1_000, 1, "MB")

    def public(self, clones: Path) -> Iterator[Row]:
        """Each runs once, since some take a minute."""
        helm, folder = _tool("helm"), self._scratch / "small"
        folder.mkdir()
        repositories.chart(helm, folder)
        (small,) = medians([Work(folder, [[helm, "template", "shop"]])], self._rounds)
        for name, commit, target in PUBLIC_COMMITS:
            cost = self._commit(clones / name.replace("/", "+"), commit).cost()
            yield Row(f"{name} `{commit}`", cost.seconds, "a small render", small.seconds, target)
            yield Row("The same, memory", cost.megabytes, "the limit", 1_000, 1, "MB")

    def checkout(self, folder: Path, commit: str) -> Iterator[Row]:
        given = self._commit(folder, commit)
        small = self._review("one-file", *repositories.one_manifest(10), is_cold=True)
        own, one_file = medians([given, small], self._rounds)
        yield Row(
            f"{folder.resolve().name} `{commit}`, cold cache",
            own.seconds,
            "a one-file review",
            one_file.seconds,
            None,
        )

    @property
    def _few(self) -> int:
        return min(self._rounds, 3)

    def _commit(self, folder: Path, commit: str) -> Work:
        command = [WEDGEWATCH, "review", f"--base={commit}^", f"--head={commit}"]
        return Work(folder, [command], self._scratch / "checkout-cache", is_cold=True)

    def _review(self, name: str, base: Files, head: Files, is_cold: bool = False) -> Work:
        Change(self._scratch / name / "repository", base, head)
        command = [WEDGEWATCH, "review", "--base=main", "--head=change"]
        return Work(
            self._scratch / name / "repository", [command], self._scratch / name / "cache", is_cold
        )

    def _written(self, name: str, base: Files, head: Files) -> list[Path]:
        sides = [self._scratch / name / it for it in ("base", "head")]
        for side, files in zip(sides, (base, base | head), strict=True):
            for path, text in files.items():
                (side / path).parent.mkdir(parents=True, exist_ok=True)
                (side / path).write_text(text)
        return sides


def _tool(name: str) -> Path:
    if found := programs.find(name):
        return found
    raise click.ClickException(f"{name} is not installed. Run `wedgewatch tools install`")


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    it.__name__: it
    for it in (
        Bench.chart,
        Bench.docs,
        Bench.size,
        Bench.overlays,
        Bench.manifests,
        Bench.objects,
        Bench.long_list,
    )
}


@click.command(help=__doc__)
@click.option(
    "--only",
    type=click.Choice([*PARTS, "checkout", "public"]),
    multiple=True,
    help="Run just these parts.",
)
@click.option("--rounds", type=click.IntRange(1), default=11, show_default=True)
@click.option(
    "--checkout",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A repository to time too.",
)
@click.option("--commit", default="HEAD", show_default=True, help="Its commit to review.")
@click.option(
    "--clones",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Holds the public repositories to time too, each as OWNER+NAME.",
)
@click.option(
    "--keep",
    type=click.Path(path_type=Path),
    help="A new folder in which to leave the repositories.",
)
def main(
    only: tuple[str, ...],
    rounds: int,
    checkout: Path | None,
    commit: str,
    clones: Path | None,
    keep: Path | None,
) -> None:
    click.echo("| Work | Cost | Against | Cost | Ratio | Target |\n|" + " --- |" * 6)
    with tempfile.TemporaryDirectory() as temporary:
        (scratch := (keep or Path(temporary)).resolve()).mkdir(exist_ok=not keep)
        bench = Bench(scratch, rounds)
        parts = [part(bench) for name, part in PARTS.items() if not only or name in only]
        parts += [bench.public(clones)] if clones else []
        parts += [bench.checkout(checkout, commit)] if checkout else []
        for row in chain.from_iterable(parts):
            click.echo(row)


if __name__ == "__main__":
    main()
