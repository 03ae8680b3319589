"""The result of a review together with the overrides that bear on it, and how that is told."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from bot.github.blockers import Blockers, blockers_of, cause_of, covered, listed
from bot.model import Settings, code
from bot.model.report import Conclusion, Report
from bot.model.secrets import redact
from bot.output.escaping import prose
from bot.output.markdown import Links, heading, render_markdown
from bot.output.phrases import headline


@dataclass(frozen=True)
class Override:
    user: str
    reason: str
    keys: frozenset[str]

    def describe(self, blockers: Blockers) -> str:
        lines = listed(blockers, self.keys)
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
        return cls(blockers_of(report, settings), report)

    @classmethod
    def unreviewed(cls, head: str, failure: str) -> Self:
        blockers = {f"unreviewed:{head}": f"the missing review of {head[:7]}"}
        return cls(blockers, failure=redact(failure)[:1000])

    def under(self, overrides: Iterable[Override]) -> Self:
        present = (replace(given, keys=covered(self.blockers, given.keys)) for given in overrides)
        return replace(self, overrides=tuple(override for override in present if override.keys))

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
        if not self.standing:
            return f"{title}, overridden by {self.overrides[-1].user}"
        passed = set(map(cause_of, self.blockers)) - set(map(cause_of, self.standing))
        return f"{title}, {len(passed)} overridden" if passed else title

    def markdown(
        self, links: Links, max_bytes: int, inline: Collection[str] = (), has_plan: bool = True
    ) -> str:
        notes = [override.describe(self.blockers) for override in self.overrides]
        if self.standing and self.overrides:
            notes.append(
                "\n".join(["**Not overridden:**\n", *listed(self.blockers, self.standing)])
            )
        if self.standing:
            notes.append(
                "To merge all the same, comment `/wedgewatch override REASON` on the pull request."
            )
        elif self.overrides:
            notes.append("To take that back, comment `/wedgewatch withdraw`.")
        ending = cut("".join(f"\n{note}\n" for note in notes), max_bytes // 4)
        is_let_through = self.overrides and not self.standing
        icon = "🔓" if is_let_through else "❌"
        top = heading(icon, prose(self.title)) if self.overrides or not self.report else None
        if self.report is None:
            return (
                f"{top}\n\nThe review could not finish: {prose(self.failure)}.\n\n"
                "Nothing was checked. To try again, press **Re-run**, or comment `/recheck`.\n"
            ) + ending
        room = max_bytes - len(ending.encode())
        return render_markdown(self.report, links, room, inline, top, has_plan) + ending


def cut(text: str, max_bytes: int) -> str:
    return text.encode()[:max_bytes].decode(errors="ignore")
