"""Which calls of code that is not read may make resources."""

import re

from bot.languages.programs.evaluator import CallTarget
from bot.languages.programs.library import Use
from bot.languages.programs.values import Handle, Struct, Symbol, possible

# Well-known packages that know nothing of Pulumi. The list is model-written.
_UTILITY = re.compile(
    # npm
    r"(lodash(-es|\.\w+)?|underscore|ramda|deepmerge|change-case|slugify|semver|uuid|nanoid|dayjs"
    r"|moment|luxon|date-fns|js-yaml|yaml|toml|ini|json5|dotenv|zod|joi|ajv|mime(-types)?|glob"
    r"|fast-glob|fs-extra|handlebars|mustache|ejs|axios|node-fetch|got|chalk|debug|winston|pino"
    r"|netmask|ip-address|ipaddr\.js|ip-num|aws-sdk|@aws-sdk|@pulumi/policy|@azure|@google-cloud|@octokit"
    r"|https?|net|dns|zlib|stream|buffer|events|querystring|readline|timers"
    # PyPI
    r"|ruamel|tomli|jinja2|requests|httpx|urllib3|boto3|botocore|azure|google|pydantic(_settings)?"
    r"|attrs?|typing_extensions|dateutil|pytz|arrow|pendulum|netaddr|packaging|click|rich|loguru"
    r"|pulumi_policy|structlog|cryptography|bcrypt"
    # Go
    r"|(golang\.org/x|google\.golang\.org|cloud\.google\.com|gopkg\.in|go\.uber\.org|k8s\.io"
    r"|github\.com/pulumi/pulumi/sdk/v3/go/(auto|common)"
    r"|sigs\.k8s\.io|github\.com/(aws|Azure|google|pkg|samber|sirupsen|spf13|stretchr))"
    r")(/.*)?"
)
_RAW_RESOURCE = re.compile(r"(Custom|Provider)Resource|Register(Remote\w+|Package)?Resource")
_ADDS_TO_A_RESOURCE = re.compile(r"(on|add|create)[A-Z_]\w+")
_PULUMIS_OWN = re.compile(r"(@|github\.com/)pulumi(verse)?/")
_LOOKUP = re.compile(r"([gG]et|Lookup)[A-Z_]")
_CONTEXT = re.compile(r"(?i).*(ctx|context)(\(\))?")


def is_utility(library: str) -> bool:
    return bool(_UTILITY.fullmatch(library))


def is_published_by_pulumi(package: str) -> bool:
    """A name on PyPI does not tell."""
    return bool(_PULUMIS_OWN.match(package))


def is_lookup(function: str) -> bool:
    return bool(_LOOKUP.match(function))


def function_name(called: CallTarget) -> str:
    if isinstance(called.callee, Symbol):
        return next(name for name in reversed(("", *called.callee.path)) if name != "new")
    return called.method or ""


def is_given_settings(use: Use) -> bool:
    """As what makes resources is: inputs, options, another resource, or Go's context."""
    given = use.arguments
    return (
        bool(given.named.slots)
        or _is_given_context(use)
        or any(isinstance(possible(value), Struct | Handle) for value in given.values)
    )


def _is_given_context(use: Use) -> bool:
    written = (item.value.span.text for item in use.call.arguments.items)
    return "pulumi.Context" in use.call.span.file.text and any(map(_CONTEXT.fullmatch, written))


def may_make_resources(library: str, called: CallTarget, use: Use) -> bool:
    name, file = function_name(called), use.call.span.file
    if _RAW_RESOURCE.fullmatch(name):
        return True
    if isinstance(called.receiver, Handle):
        return bool(_ADDS_TO_A_RESOURCE.fullmatch(name))
    if not library or is_utility(library):
        return False
    # In Go, nothing is made without Pulumi's context. A method's object may hold it.
    if file.path.endswith(".go") and isinstance(called.callee, Symbol):
        return _is_given_context(use)
    return True
