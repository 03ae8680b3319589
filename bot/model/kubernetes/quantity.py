"""A Kubernetes quantity, such as `500m` or `10Gi`."""

import re
from dataclasses import dataclass, field
from decimal import ROUND_UP, Context, Decimal

_QUANTITY = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,2})?")
_POWERS_OF_TEN = dict(zip("num kMGTPE", range(-9, 19, 3), strict=True))
_EXACT = Context(prec=300)
_LONGEST_QUANTITY = 64


@dataclass(frozen=True, order=True)
class Quantity:
    amount: Decimal
    text: str = field(compare=False)

    @classmethod
    def parse(cls, written: object) -> "Quantity | None":
        text = str(written).strip()
        match = _QUANTITY.fullmatch(text) if len(text) <= _LONGEST_QUANTITY else None
        if not match:
            return None
        number, suffix = Decimal(match[1]), match[2] or " "
        if suffix.endswith("i"):
            return cls(_EXACT.multiply(number, 1024 ** ("KMGTPE".index(suffix[0]) + 1)), text)
        power = _POWERS_OF_TEN[suffix] if len(suffix) == 1 else int(suffix[1:])
        return cls(number.scaleb(power, _EXACT), text)

    @property
    def canonical(self) -> str:
        """As Go's type prints it: a whole number, with the largest suffix of the same sort."""
        amount = self.amount
        if re.search(r"[eE][+-]?\d", self.text) or not amount:
            return self.text if amount else "0"
        binary = [(1024**power, f"{'KMGTPE'[power - 1]}i") for power in range(6, 0, -1)]
        decimal = [(Decimal(10) ** _POWERS_OF_TEN[unit], unit.strip()) for unit in "EPTGMk mun"]
        is_binary = self.text.endswith("i") and abs(amount) >= 1024
        for size, suffix in [*binary, *decimal[6:]] if is_binary else decimal:
            count, rest = _EXACT.divmod(amount, Decimal(size))
            if not rest:
                return f"{int(count)}{suffix}"
        return self.text

    def rounded(self) -> "Quantity":
        """Up to a thousandth, as the server rounds requests, limits and capacities."""
        return Quantity(self.amount.quantize(Decimal("0.001"), ROUND_UP, _EXACT), self.text)
