"""The result of a review together with the overrides that bear on it, and how that is told."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from bot.model import Settings, code
from bot.model.report import Conclusion, Report
from bot.model.secrets import redact
from bot.output.escaping import prose
from bot.output.markdown import Links, render_markdown
from bot.output.phrases import counted, headline

Blockers = Mapping[str, str]
"""What fails a check: a line of Markdown for each thing, by a key that outlasts a push."""

_MAX_LISTED_BLOCKERS = 20


@dataclass(frozen=True)
class Override:
    user: str
    reason: str
    keys: frozenset[str]

    def describe(self, blockers: Blockers) -> str:
        lines = [f"- {line}" for key, line in blockers.items() if key in self.keys]
        if left_out := lines[_MAX_LISTED_BLOCKERS:]:
            lines[_MAX_LISTED_BLOCKERS:] = [f"- and {counted(len(left_out), 'other')}"]
        return "\n".join([f"**Overridden** by {code(self.user)}: {prose(self.reason)}\n", *lines])


@dataclass(frozen=True)
class Verdict:
    blockers: Blockers
    report: Report | None = None
    failure: str = ""
    """Why there is no report."""
    overrides: tuple[Override, ...] = ()

    @classmethod
    def of(cls, report: Report, settings: Settings) -> Self:
        blockers = {
            it.fingerprint: f"{code(it.rule)} in {code(it.path)}"
            + (f", on {code(it.resource)}" if it.resource else "")
            for it in report.findings
            if settings.fails_on(it.severity)
        }
        if settings.fail_on_unchecked:
            for it in report.unchecked:
                blockers[f"unchecked:{it.path}"] = f"{code(it.path)}, which is not checked"
        return cls(blockers, report)

    @classmethod
    def unreviewed(cls, head: str, failure: str) -> Self:
        blockers = {f"unreviewed:{head}": f"the missing review of {head[:7]}"}
        return cls(blockers, failure=redact(failure)[:1000])

    def under(self, overrides: Iterable[Override]) -> Self:
        return replace(
            self, overrides=tuple(it for it in overrides if it.keys & self.blockers.keys())
        )

    @property
    def standing(self) -> frozenset[str]:
        """The keys of the blockers that nobody has overridden."""
        return frozenset(self.blockers).difference(*(it.keys for it in self.overrides))

    @property
    def conclusion(self) -> Conclusion:
        if self.standing or not self.overrides:
            return self.report.conclusion if self.report else Conclusion.FAILURE
        is_whole = self.report and not self.report.unchecked
        return Conclusion.SUCCESS if is_whole else Conclusion.NEUTRAL

    @property
    def title(self) -> str:
        title = headline(self.report) if self.report else "Could not review"
        if not self.overrides:
            return title
        if self.standing:
            return f"{title}, {len(self.blockers) - len(self.standing)} overridden"
        return f"{title}, overridden by {self.overrides[-1].user}"

    def markdown(self, links: Links, max_bytes: int, inline: Collection[str] = ()) -> str:
        notes = [it.describe(self.blockers) for it in self.overrides]
        if self.standing:
            notes.append(
                "To merge all the same, comment `/wedgewatch override REASON` on the pull request."
            )
        ending = cut("".join(f"\n{it}\n" for it in notes), max_bytes // 4)
        if self.report is None:
            return (
                f"The review could not finish: {prose(self.failure)}.\n\n"
                "Nothing was checked. To try again, press **Re-run**, or comment `/recheck`.\n"
            ) + ending
        report = replace(self.report, conclusion=self.conclusion)
        return render_markdown(report, links, max_bytes - len(ending.encode()), inline) + ending


def cut(text: str, max_bytes: int) -> str:
    return text.encode()[:max_bytes].decode(errors="ignore")
