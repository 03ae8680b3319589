"""Checks the App as GitHub has it: its key, its permissions, its installations and its webhook."""

from collections.abc import AsyncIterator, Mapping
from http import HTTPStatus
from typing import Any

from gidgethub import BadRequest, GitHubException

from bot.github.client import Client, CredentialsRefused, TryLater, open_session
from bot.server.config import PREFIX, Config
from bot.server.doctor.diagnosis import Diagnosis, Status, failed, ok, warning
from bot.server.doctor.fetching import check_fetch
from bot.server.setup.manifest import read_manifest

_LEVELS = (None, "read", "write", "admin")
_RECENT_DELIVERIES = 20


async def check_github(config: Config, has_git: bool) -> list[Diagnosis]:
    found: list[Diagnosis] = []
    try:
        session = open_session()
    except OSError as error:
        remedy = "Point SSL_CERT_FILE or GIT_SSL_CAINFO at a file of PEM certificates."
        return [failed("github", f"It was not asked, since {error}.", remedy)]
    async with session:
        client = Client(
            session,
            base_url=config.api_url,
            app_id=str(config.app_id),
            private_key=config.pem,
        )
        try:
            async for diagnosis in _check_app(client, config, has_git):
                found.append(diagnosis)
        except CredentialsRefused:
            found.append(_refused(config))
        except (TryLater, GitHubException, LookupError, TypeError, ValueError) as error:
            found.append(_unanswered(config, error))
    return found


def _refused(config: Config) -> Diagnosis:
    return failed(
        "credentials",
        f"{config.api_url} refuses the key of App {config.app_id}.",
        f"Check {PREFIX}APP_ID, that the App's settings still list this key, and that this "
        "machine's clock is right.",
    )


def _unanswered(config: Config, error: Exception) -> Diagnosis:
    if isinstance(error, TryLater):
        return failed(
            "github",
            f"{config.api_url}: {error}.",
            f"Check {PREFIX}GITHUB_URL and the network, or try again later. Name a proxy in "
            "HTTPS_PROXY, and a private certificate authority in SSL_CERT_FILE.",
        )
    answer = f"{error.status_code.value}" if isinstance(error, BadRequest) else "unlike GitHub"
    return failed(
        "github",
        f"{config.api_url} answers {answer} for App {config.app_id}.",
        f"Check {PREFIX}GITHUB_URL and {PREFIX}APP_ID, and that the App still exists.",
    )


async def _check_app(client: Client, config: Config, has_git: bool) -> AsyncIterator[Diagnosis]:
    app = await client.getitem("/app")
    page = _settings_page(config, app)
    yield ok("credentials", f"{config.web_url} knows them as {app['name']}, App {app['id']}.")
    if lacking := _lacking(app):
        yield failed("permissions", f"The App lacks {lacking}.", f"Add that at {page}/permissions")
    else:
        yield ok("permissions", "The App has every permission and event that it needs.")
    installations = [it async for it in client.getiter("/app/installations?per_page=100")]
    if not installations:
        remedy = f"Install it at {app['html_url']}/installations/new"
        yield failed("installation", "The App is installed nowhere.", remedy)
    served = [it for it in installations if _is_served(_account_of(it), app, config)]
    sound = []
    for installation in installations:
        if installation in served:
            yield (diagnosis := _check_installation(installation, app_is_complete=not lacking))
            if diagnosis.status is Status.OK and "contents" in installation["permissions"]:
                sound.append(installation["id"])
        else:
            # Anyone can install a public App, which is no fault while a wanted account has it too.
            yield (warning if served else failed)(
                "installation",
                f"On {_account_of(installation)} it reviews nothing.",
                f"To serve that account, add it to {PREFIX}ALLOWED_ACCOUNTS.",
            )
    yield await _check_webhook(client, page)
    if sound and has_git:
        yield await check_fetch(client, config, sound)


def _settings_page(config: Config, app: Mapping[str, Any]) -> str:
    owner = app["owner"]
    if "login" not in owner:
        account = f"/enterprises/{owner['slug']}"
    else:
        account = f"/organizations/{owner['login']}" if owner["type"] == "Organization" else ""
    return f"{config.web_url}{account}/settings/apps/{app['slug']}"


def _lacking(holder: Mapping[str, Any]) -> str:
    """What app.yaml asks for, and an App or an installation does not have."""
    manifest = read_manifest()
    permissions = [
        f"the permission {name}: {level}"
        for name, level in manifest["default_permissions"].items()
        if _LEVELS.index(holder["permissions"].get(name)) < _LEVELS.index(level)
    ]
    events = [f"the event {it}" for it in manifest["default_events"] if it not in holder["events"]]
    return ", ".join(permissions + events)


def _account_of(installation: Mapping[str, Any]) -> str:
    return str(installation["account"].get("login") or installation["account"]["slug"])


def _is_served(account: str, app: Mapping[str, Any], config: Config) -> bool:
    if (is_listed := config.allows(account)) is not None:
        return is_listed
    return app["owner"].get("login") in (account, None)


def _check_installation(installation: Mapping[str, Any], app_is_complete: bool) -> Diagnosis:
    account, page = _account_of(installation), installation["html_url"]
    if installation["suspended_at"]:
        return failed("installation", f"On {account} it is suspended.", f"Unsuspend it at {page}")
    if app_is_complete and (lacking := _lacking(installation)):
        remedy = f"An owner of {account} must accept the request at {page}"
        return failed("installation", f"On {account} it lacks {lacking}.", remedy)
    return ok("installation", f"On {account}, {installation['repository_selection']} repositories.")


async def _check_webhook(client: Client, page: str) -> Diagnosis:
    try:
        url = (await client.getitem("/app/hook/config")).get("url")
    except BadRequest as error:
        if error.status_code != HTTPStatus.NOT_FOUND:
            raise
        url = None
    if not url:
        remedy = f"At {page} make it active, with this server's address followed by /webhook."
        return failed("webhook", "The App has none.", remedy)
    deliveries = [
        it
        for it in await client.getitem(f"/app/hook/deliveries?per_page={_RECENT_DELIVERIES}")
        # GitHub pings as it creates the App, which is before set-up has the secret.
        if (it["event"], it["status_code"]) != ("ping", HTTPStatus.SERVICE_UNAVAILABLE)
    ]
    if not deliveries:
        remedy = "Open a pull request where the App is installed, and run this again."
        return warning("webhook", f"Nothing was delivered to {url} lately.", remedy)
    last = max(deliveries, key=lambda it: (it["delivered_at"], it["id"]))
    if HTTPStatus.OK <= last["status_code"] < HTTPStatus.MULTIPLE_CHOICES:
        return ok("webhook", f"The last delivery to {url} arrived, at {last['delivered_at']}.")
    if last["status_code"] == HTTPStatus.UNAUTHORIZED:
        remedy = f"Give {PREFIX}WEBHOOK_SECRET and the secret at {page} the same value."
    else:
        remedy = "Check that the server runs, and that this address leads to its /webhook."
    return failed(
        "webhook",
        f"The last delivery to {url} failed at {last['delivered_at']}: {last['status']}.",
        f"{remedy} To test that, redeliver it at {page}/advanced",
    )
