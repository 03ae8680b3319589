"""The check run that gates the merge."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.github.repository import Json, RepositoryApi
from bot.model.report import Conclusion, Report
from bot.output.escaping import prose
from bot.output.markdown import Links, render_manuals, render_markdown
from bot.output.phrases import headline
from bot.output.redaction import redact

CHECK_NAME = "wedgewatch"

_MAX_OUTPUT_BYTES = 65_000
_SUPERSEDED = {"title": "Superseded", "summary": "A newer run took over."}


@dataclass(frozen=True)
class CheckRun:
    api: RepositoryApi
    id: int
    url: str

    @classmethod
    async def start(cls, api: RepositoryApi, sha: str, subject: str) -> "CheckRun":
        """A finished run cannot be reopened, so each review gets its own.

        `subject` comes back with the Re-run button's event. It also identifies the runs that an
        interrupted attempt left unfinished, of which the newest is taken up again.
        """
        runs = await api.own_check_runs(sha, CHECK_NAME)
        newest = max(runs, key=lambda run: run["id"], default=None)
        left = [it for it in runs if it["status"] != "completed" and it["external_id"] == subject]
        for run in left:
            if run is not newest:
                await cls._of(api, run)._finish("cancelled", _SUPERSEDED)
        if newest and newest in left:
            return cls._of(api, newest)
        new = {"name": CHECK_NAME, "head_sha": sha, "status": "in_progress", "external_id": subject}
        return cls._of(api, await api.add_check_run(new))

    @classmethod
    async def cancel_unfinished(cls, api: RepositoryApi, sha: str, subject: str) -> None:
        """For a commit that stopped being the head while its review waited for another try."""
        for run in await api.own_check_runs(sha, CHECK_NAME):
            if run["status"] != "completed" and run["external_id"] == subject:
                await cls._of(api, run)._finish("cancelled", _SUPERSEDED)

    async def conclude(self, reports: Mapping[str, Report], links: Links) -> None:
        """Several open pull requests can share a commit, and then the worst verdict stands."""
        ordered = sorted(
            reports.items(), key=lambda it: (it[1].conclusion.rank, not it[1].findings)
        )
        name, worst = ordered[0]
        room = _MAX_OUTPUT_BYTES // len(ordered) - 100
        parts = [
            (f"## {name}\n\n" if len(ordered) > 1 else "") + render_markdown(report, links, room)
            for name, report in ordered
        ]
        output = {
            "title": headline(worst) + (f" in {name}" if len(ordered) > 1 else ""),
            "summary": _cut("\n".join(parts)),
        }
        if manuals := dict.fromkeys(it for _, report in ordered for it in report.manuals):
            output["text"] = _cut(render_manuals(manuals))
        await self._finish(worst.conclusion, output)

    async def fail(self, reason: str) -> None:
        summary = (
            f"The review could not finish: {prose(redact(reason)[:1000])}.\n\n"
            "Nothing was checked. To try again, press **Re-run**, or comment `/recheck`."
        )
        await self._finish(Conclusion.FAILURE, {"title": "Could not review", "summary": summary})

    @classmethod
    def _of(cls, api: RepositoryApi, run: Json) -> "CheckRun":
        return cls(api, run["id"], run["html_url"] or "")

    async def _finish(self, conclusion: str, output: Mapping[str, str]) -> None:
        changes = {"status": "completed", "conclusion": conclusion, "output": output}
        await self.api.edit_check_run(self.id, changes)


def _cut(text: str) -> str:
    return text.encode()[:_MAX_OUTPUT_BYTES].decode(errors="ignore")
