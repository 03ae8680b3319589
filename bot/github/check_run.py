"""The check run that gates the merge.

A run's subject is its `external_id`: what was reviewed. It comes back with the Re-run button.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.github.repository import Json, RepositoryApi
from bot.github.verdict import Verdict, cut
from bot.output.markdown import Links, render_manuals

CHECK_NAME = "wedgewatch"

_MAX_OUTPUT_BYTES = 65_000
_SUPERSEDED = {"title": "Superseded", "summary": "A newer run took over."}


@dataclass(frozen=True)
class CheckRun:
    api: RepositoryApi
    id: int
    url: str
    sha: str
    subject: str
    is_finished: bool

    @classmethod
    async def on_commit(cls, api: RepositoryApi, sha: str) -> list["CheckRun"]:
        """Oldest first. The newest decides the merge."""
        runs = [cls._of(api, it) for it in await api.own_check_runs(sha, CHECK_NAME)]
        return sorted(runs, key=lambda it: it.id)

    @classmethod
    async def start(cls, api: RepositoryApi, sha: str, subject: str) -> "CheckRun":
        """A finished run cannot be reopened, so each review gets its own."""
        new = {"name": CHECK_NAME, "head_sha": sha, "status": "in_progress", "external_id": subject}
        return cls._of(api, await api.add_check_run(new))

    @classmethod
    async def resume(cls, api: RepositoryApi, sha: str, subject: str) -> "CheckRun":
        """Take up the run that an interrupted attempt left, if it is still the newest."""
        runs = await cls.on_commit(api, sha)
        if runs and runs[-1].awaits(subject):
            return runs[-1]
        return await cls.start(api, sha, subject)

    def awaits(self, subject: str) -> bool:
        return self.subject == subject and not self.is_finished

    async def cancel(self) -> None:
        await self._finish("cancelled", _SUPERSEDED)

    async def conclude(self, verdicts: Mapping[str, Verdict], links: Links) -> None:
        """Several open pull requests can share a commit, and then the worst verdict stands."""
        ordered = sorted(
            verdicts.items(),
            key=lambda it: (it[1].conclusion.rank, not (it[1].report and it[1].report.findings)),
        )
        name, worst = ordered[0]
        room = _MAX_OUTPUT_BYTES // len(ordered) - 100
        parts = [
            (f"## {name}\n\n" if len(ordered) > 1 else "") + verdict.markdown(links, room)
            for name, verdict in ordered
        ]
        output = {
            "title": worst.title + (f" in {name}" if len(ordered) > 1 else ""),
            "summary": cut("\n".join(parts), _MAX_OUTPUT_BYTES),
        }
        reports = [it.report for _, it in ordered if it.report]
        if manuals := dict.fromkeys(it for report in reports for it in report.manuals):
            output["text"] = cut(render_manuals(manuals), _MAX_OUTPUT_BYTES)
        await self._finish(worst.conclusion, output)

    @classmethod
    def _of(cls, api: RepositoryApi, run: Json) -> "CheckRun":
        url, subject = run["html_url"] or "", run["external_id"] or ""
        return cls(api, run["id"], url, run["head_sha"], subject, run["status"] == "completed")

    async def _finish(self, conclusion: str, output: Mapping[str, str]) -> None:
        changes = {"status": "completed", "conclusion": conclusion, "output": output}
        await self.api.edit_check_run(self.id, changes)
