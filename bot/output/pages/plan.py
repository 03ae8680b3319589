"""The Plan as a page. Without its one script, only the filter is missing."""

from base64 import b64encode
from hashlib import sha256

from markupsafe import Markup

from bot.model.report import Report
from bot.output import plan_phrases
from bot.output.pages.templating import templates


def plan_page(report: Report, title: str) -> str:
    script = Markup(templates().get_template("filter.js").render())
    return (
        templates()
        .get_template("plan.html")
        .render(
            report=report,
            title=title,
            words=plan_phrases,
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )
