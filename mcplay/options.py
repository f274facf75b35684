"""A value that a person may set: a learner's setting, a game's rule, or a command's option."""

import math
import numbers
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from mcplay.errors import McplayError, shown, unknown

_SWITCH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


@dataclass(frozen=True)
class Option:
    """What it may be. `check` takes a value, or its text, and returns it clean."""

    label: str = ""  # in the app
    help: str = ""
    kind: type = float  # or bool, int, or object for whatever an environment itself accepts
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    default: Any = None

    @classmethod
    def like(cls, default: Any) -> "Option":
        """For an option of which nothing is known but its default."""
        if isinstance(default, bool):
            return cls(kind=bool, default=default)
        return cls(kind=float if isinstance(default, int | float) else object, default=default)

    def check(self, name: str, value: Any) -> Any:
        if self.choices:
            choice = str(value).strip().lower().replace("_", "-")
            if choice not in self.choices:
                raise unknown(name, value, self.choices)
            return choice
        if self.kind is object:
            return value
        clean = _switch(value) if self.kind is bool else self._number(value)
        if clean is None:
            raise McplayError(f"{name} must be {self.range}, not {shown(value)}.")
        return clean

    @property
    def range(self) -> str:
        """What fits, as in "a whole number from 1 to 5"."""
        if self.kind is bool:
            return "true or false"
        bounds = (("from", self.low), ("to", self.high))
        limits = "".join(
            f" {word} {int(bound):,}" for word, bound in bounds if math.isfinite(bound)
        )
        return f"a {'whole ' if self.kind is int else ''}number{limits}"

    def _number(self, value: Any) -> Any:
        number = _exactly(value)
        if number is None or not self.low <= number <= self.high:
            return None
        whole = number == number.to_integral_value()
        return self.kind(number) if whole or self.kind is float else None


def _switch(value: Any) -> bool | None:
    """An environment would take the text "no" for true."""
    if isinstance(value, numbers.Real):
        return bool(value) if value in (0, 1) else None
    return _SWITCH.get(str(value).lower())


def _exactly(value: Any) -> Decimal | None:
    """A number, or text such as 1e6, 1_000_000, 1,000,000, 1M or 2/3. No seed is rounded."""
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real):
        return None
    if not isinstance(value, str):
        value = int(value) if isinstance(value, numbers.Integral) else float(value)
    elif re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", value.strip()):
        value = value.replace(",", "")
    elif short := re.fullmatch(r"([\d.]+)([kmbt])", value.strip().lower()):
        value = f"{short[1]}e{3 + 3 * 'kmbt'.index(short[2])}"
    elif ratio := re.fullmatch(r"(\d{1,9}) ?[:/] ?([1-9]\d{0,8})", value.strip()):
        value = int(ratio[1]) / int(ratio[2])
    try:
        number = Decimal(value)
    except ArithmeticError:
        return None
    return number if number.is_finite() and math.isfinite(number) else None
