"""A Replay as a page, which needs no script."""

from collections.abc import Mapping, Sequence

from bot.model.replay import Excerpt, Replay
from bot.output.pages.templating import templates
from bot.output.pages.timeline import timeline_of


def replay_page(replay: Replay, title: str, excerpts: Mapping[str, Sequence[Excerpt]]) -> str:
    """`excerpts` holds one for each finding, by commit."""
    summaries = {it.rule: it.summary for past in replay.changes for it in past.report.manuals}
    return (
        templates()
        .get_template("replay.html")
        .render(
            replay=replay,
            title=title,
            excerpts=excerpts,
            timeline=timeline_of(replay.changes),
            summaries=summaries,
        )
    )
