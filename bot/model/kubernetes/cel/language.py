"""CEL with Kubernetes' own functions, as far as they are rebuilt here."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import quote, urlsplit

from bot.model.kubernetes.quantity import Quantity

Functions = Mapping[str, Callable[..., Any]]
"""By signature, such as `BOOL isQuantity STRING`. A leading dot marks a method."""

_STATUS = re.compile(r"^[A-Z_]+: (ERROR: <input>:[-\d:]+ )?| \[[A-Z_]+\]$| \(in container ''\)")


class CelError(Exception):
    """Holds the evaluator's own words, which may quote a value."""

    @classmethod
    def of(cls, status: object) -> "CelError":
        return cls(_STATUS.sub("", str(status).partition("\n")[0]))


class NotInstalled(CelError):
    def __init__(self) -> None:
        super().__init__("cel-expr-python is not installed")


class DoesNotCompile(CelError):
    pass


class Language:
    def __init__(self, *variables: str, functions: Functions | None = None) -> None:
        self._variables, self._functions = variables, {**_FUNCTIONS, **(functions or {})}
        self._programs: dict[str, Any] = {}

    def parse(self, source: str) -> None:
        """Checks the syntax alone."""
        self._compile(source, disable_check=True)

    def program(self, source: str) -> Any:
        if source not in self._programs:
            self._programs[source] = self._compile(source)
        return self._programs[source]

    def evaluate(self, source: str, values: Mapping[str, Any]) -> Any:
        """The evaluator gives up after about 10,000 iterations."""
        try:
            result = self.program(source).eval(data=values)
        except RuntimeError as error:
            raise CelError.of(error) from None
        if result.type().name() == "ERROR":
            raise CelError.of(result.value())
        return result.value()

    def _compile(self, source: str, disable_check: bool = False) -> Any:
        try:
            return self._environment.compile(source, disable_check)
        except RuntimeError as error:
            raise DoesNotCompile.of(error) from None

    @cached_property
    def _environment(self) -> Any:
        try:
            from cel_expr_python import cel
            from cel_expr_python.ext import ext_bindings, ext_lists, ext_optional, ext_strings
        except ImportError:
            raise NotInstalled from None

        def declare(signature: str, function: Callable[..., Any]) -> Any:
            result, name, *parameters = signature.split()
            types = [getattr(cel.Type, parameter) for parameter in parameters]
            is_member, name = name.startswith("."), name.removeprefix(".")
            overload = cel.Overload(name, getattr(cel.Type, result), types, is_member, function)
            return cel.FunctionDecl(name, [overload])

        return cel.NewEnv(
            variables=dict.fromkeys(self._variables, cel.Type.DYN),
            extensions=[
                ext_bindings.ExtBindings(),
                ext_lists.ExtLists(),
                ext_optional.ExtOptional(),
                ext_strings.ExtStrings(),
            ],
            functions=[declare(*declarations) for declarations in self._functions.items()],
        )


def _quantity(text: str) -> float:
    quantity = Quantity.parse(text)
    if quantity is None:
        raise ValueError("not a quantity")
    return float(quantity.amount)


def _contains(whole: list[Any], part: list[Any]) -> bool:
    return all(element in whole for element in part)


def _parses(parse: Callable[[str], object], text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


def _url(text: str) -> str:
    """Go's `ParseRequestURI` takes an absolute address, or an absolute path."""
    parts = urlsplit(text)
    if not (parts.scheme or text.startswith("/")) or " " in parts.netloc:
        raise ValueError("not a URL")
    return text


def _network(text: str) -> object:
    return ip_network(text if "/" in text else "", strict=False)


# A quantity is its amount, and a URL is its text.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "DOUBLE quantity STRING": _quantity,
    "BOOL isQuantity STRING": lambda text: Quantity.parse(text) is not None,
    "INT .compareTo DOUBLE DOUBLE": lambda one, other: (one > other) - (one < other),
    "BOOL .isGreaterThan DOUBLE DOUBLE": lambda one, other: one > other,
    "BOOL .isLessThan DOUBLE DOUBLE": lambda one, other: one < other,
    "DOUBLE .add DOUBLE DYN": lambda one, other: one + other,
    "DOUBLE .sub DOUBLE DYN": lambda one, other: one - other,
    "DOUBLE .asApproximateFloat DOUBLE": float,
    "BOOL isIP STRING": partial(_parses, ip_address),
    "BOOL isCIDR STRING": partial(_parses, _network),
    "BOOL isURL STRING": partial(_parses, _url),
    "STRING url STRING": _url,
    "STRING .getScheme STRING": lambda url: urlsplit(url).scheme,
    "STRING .getHost STRING": lambda url: urlsplit(url).netloc.rpartition("@")[2],
    "STRING .getHostname STRING": lambda url: urlsplit(url).hostname or "",
    "STRING .getEscapedPath STRING": lambda url: quote(urlsplit(url).path, "/%!$&'()*+,;=:@"),
    "BOOL sets.contains LIST LIST": _contains,
    "BOOL sets.equivalent LIST LIST": lambda a, b: _contains(a, b) and _contains(b, a),
    "BOOL sets.intersects LIST LIST": lambda one, other: any(element in one for element in other),
}
