import re

from markdown_it import MarkdownIt

from bot.output.markdown import render_markdown
from tests.support.samples import BARE_MEMBER, MEMBER, SETTINGS

HOSTILE = "x` @everyone <img src=x> [a](b) ``` #1"


def test_the_pull_requests_text_stays_text(report):
    def named(text):
        return text.replace("name: ledger", f"name: '{HOSTILE}'")

    path = f"{HOSTILE}.yaml"
    result = report({path: named(MEMBER)}, {path: named(BARE_MEMBER), f"b{path}": "["})
    blocks = MarkdownIt().parse(render_markdown(result))
    tokens = [token for block in blocks for token in block.children or [block]]

    holders = {it.type for it in tokens if "@everyone" in it.content}
    assert holders == {"code_inline", "fence", "html_block"}
    assert not {it.type for it in tokens} & {"html_inline", "link_open"}
    folds = "".join(it.content for it in tokens if it.type == "html_block")
    assert re.fullmatch(r"(</?details>|</?summary>|<code>[^<>]*</code>|[^<>@#`\[])*", folds)


def test_a_long_report_keeps_the_worst_and_the_rollout(report):
    steps = {SETTINGS: "rollout-steps: [{paths: ['*'], text: Tell the on-call.}]"}
    notices = {f"a/{it}.yaml": BARE_MEMBER.replace("ledger", f"n{it}") for it in range(100)}
    result = report(steps | {"z.yaml": MEMBER}, notices | {"z.yaml": BARE_MEMBER})
    text = render_markdown(result, max_bytes=6000)

    assert len(text.encode()) <= 6000
    assert text.index("z.yaml") < text.index("a/0.yaml") < text.index("more findings")
    assert "Tell the on-call." in text
