"""Renders in the App's worker."""

from bot.tools.fetching.addresses import host_of
from tests.support.charts import NO_BUMPS, application, chart
from tests.support.git import GitRepo
from tests.support.reviews import edited


async def test_a_bots_chart_bump_is_blocked_on_its_line(hub, start_app, charts):
    await start_app(chart_hosts=charts.host, allow_unconfined_renders=True)
    source = {"repoURL": charts.url, "chart": "shop", "targetRevision": "1.0.0"}
    base = {"argo/shop.yaml": application(source=source)}
    hub.repository.commit("main", base)
    pull = await hub.open(edited(base, "1.0.0", "2.0.0"))

    assert hub.check(pull.head_sha)["conclusion"] == "failure"
    (comment,) = pull.inline
    assert "targetRevision" in base[comment["path"]].splitlines()[comment["line"] - 1]
    assert "--cascade=orphan" in pull.comments[0]["body"]


async def test_a_bump_is_a_suggestion_where_the_version_is_in_the_diff_and_else_a_patch(
    hub, start_app
):
    await start_app(allow_unconfined_renders=True)
    hub.repository.commit("main", chart())
    repair = edited(chart(), "main:1", "main:2")

    far = await hub.open(repair)
    assert (far.inline, "+version: 1.0.1" in far.comments[0]["body"]) == ([], True)
    near = await hub.open(repair | chart(more="appVersion: '2'\n") | repair)
    await hub.commit_suggestions(near)
    assert hub.check(near.head_sha)["conclusion"] == "success"


async def test_a_finding_is_not_marked_fixed_because_its_chart_stopped_rendering(hub, start_app):
    await start_app(allow_unconfined_renders=True)
    hub.repository.commit("main", chart() | NO_BUMPS)
    pull = await hub.open(edited(chart(), "tier: web", "tier: edge"))
    body = pull.inline[0]["body"]

    await hub.push(pull, {"chart/templates/api.yaml": "{{ end }}\n"})
    assert pull.inline[0]["body"] == body


async def test_another_repository_of_the_installation_is_read_only_once_it_is_in_use(
    hub, start_app, tmp_path
):
    for name in ("used", "unused"):
        hub.siblings[f"acme/{name}"] = sibling = GitRepo(tmp_path / name)
        sibling.commit("main", chart())
        sibling.commit("edge", chart(tier=f"only-in-{name}"), parent="main")
    await start_app(chart_hosts=host_of(hub.url), allow_unconfined_renders=True)
    source = {"repoURL": f"{hub.url}/acme/used.git", "path": "chart", "targetRevision": "main"}
    base = {"argo/shop.yaml": application(source=source)}
    hub.repository.commit("main", base)

    bump = await hub.open(edited(base, "main", "edge"))
    assert "only-in-used" in hub.check(bump.head_sha)["output"]["summary"]
    prying = await hub.open(edited(base, "main", "edge", "acme/used", "acme/unused"))
    summary = hub.check(prying.head_sha)["output"]["summary"]
    assert "only-in-unused" not in summary and "base branch already uses" in summary


async def test_a_chart_that_the_repository_publishes_comes_from_the_mirrors_history(hub, start_app):
    await start_app(allow_unconfined_renders=True)
    address = "https://acme.github.io/charts"
    needs = f"dependencies:\n- {{name: shop, version: 1.0.0, repository: '{address}'}}\n"
    base = {"all/Chart.yaml": f"apiVersion: v2\nname: all\nversion: 5.0.0\n{needs}"}
    signs = {"cr.yaml": "", "README.md": f"helm repo add acme {address}"}
    hub.repository.commit("main", base | signs | NO_BUMPS | chart())
    hub.repository.commit("main", chart(version="2.0.0", tier="edge"))
    hub.repository.commit("main", chart(version="3.0.0", tier="later"))
    pull = await hub.open(edited(base, "1.0.0", "2.0.0"))

    assert "from `web` to `edge`" in hub.check(pull.head_sha)["output"]["summary"]
