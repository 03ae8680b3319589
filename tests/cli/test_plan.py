import pytest

from tests.support.browser import browser_page
from tests.support.samples import DEPLOYMENT

CONFIG = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata: {a: '<img src=x>'}\n"
REMOTE = {"remote/kustomization.yaml": "resources: ['https://git.test/shop//app']\n"}
CHANGE = "--base=main", "--head=change"


@pytest.fixture
def folder(checkout):
    head = {"prod/api.yaml": DEPLOYMENT.replace("web", "edge"), "prod/notes.yaml": CONFIG}
    return checkout({"prod/api.yaml": DEPLOYMENT}, head | REMOTE).folder


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_it_shows_the_diffs_and_what_they_do_not_tell(invoke, folder, output):
    run = invoke("plan", *CHANGE, f"--format={output}", cwd=folder)

    assert run.exit_code == 0
    assert "+ spec.selector.matchLabels.tier: edge" in run.stdout
    assert "Plan: 1 updated, 1 created" in run.stdout
    assert "Not checked" in run.stdout
    assert "1 error, 1 unchecked: see `wedgewatch review`." in run.stdout


@pytest.mark.parametrize("width", [360, 1280])
async def test_the_page_in_a_browser(invoke, folder, width):
    invoke("plan", *CHANGE, "--html", cwd=folder)
    file, requests = folder / "wedgewatch-plan.html", []

    async with browser_page() as page:
        page.on("request", lambda it: requests.append(it.url))
        await page.set_viewport_size({"width": width, "height": 700})
        await page.goto(file.as_uri())
        assert await page.locator(".entry:visible").count() == 2
        assert await page.evaluate("document.documentElement.scrollWidth") == width

        await page.get_by_label("Filter").fill("create PROD")
        assert "a: <img src=x>" in await page.locator(".entry:visible").inner_text()
        assert await page.locator("output").inner_text() == "1 of 2 shown"
    assert requests == [file.as_uri()]
