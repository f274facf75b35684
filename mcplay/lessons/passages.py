"""Text with a run's numbers in it, and the comparisons that choose it. Nothing here runs code."""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mcplay.errors import McplayError, shown
from mcplay.words import number

_FACT = re.compile(r"(?:([a-z-]+)\.)?([a-z_]+)(?:@([0-9]{1,12}))?")
_NUMBER = r"[-+]?(?:[0-9]{1,15}(?:\.[0-9]{0,15})?|\.[0-9]{1,15})"
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_SIGNS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}


class NumberName(NamedTuple):
    """The name of one of a run's numbers: `value`, or in full `sarsa.value@100`."""

    subject: str  # a method or an estimator; "" is the first
    measure: str
    episode: int | None

    @classmethod
    def named(cls, text: str) -> "NumberName":
        match = _FACT.fullmatch(text.strip().lower())
        if match is None:
            raise McplayError(
                f"{shown(text.strip())} does not name a number, as value and sarsa.value@100 do."
            )
        return cls(match[1] or "", match[2], int(match[3]) if match[3] else None)


RunNumbers = Mapping[NumberName, float | None]
"""None for one that the run does not have, such as the value of a policy that never finishes."""


class _Side(NamedTuple):
    factor: float
    fact: NumberName | None

    @classmethod
    def read(cls, text: str) -> "_Side":
        if re.fullmatch(_NUMBER, text):
            return cls(float(text), None)
        if scaled := re.fullmatch(rf"({_NUMBER}) ?\*(.*)", text):
            return cls(float(scaled[1]), NumberName.named(scaled[2]))
        return cls(1, NumberName.named(text))

    def value(self, numbers: RunNumbers) -> float | None:
        found = 1 if self.fact is None else numbers[self.fact]
        return None if found is None else float(f"{self.factor * found:.12g}")


@dataclass(frozen=True)
class Condition:
    """Comparisons that must all hold. With none, it always does."""

    comparisons: tuple[tuple[_Side, str, _Side], ...] = ()

    @classmethod
    def read(cls, text: str) -> "Condition":
        comparisons = []
        for clause in " ".join(text.lower().split()).split(" and "):
            parts = [part.strip() for part in re.split(f"({'|'.join(_SIGNS)})", clause)]
            if len(parts) != 3:
                raise McplayError(
                    f"{shown(clause)} is not a comparison such as regret < 0.01. Use one of "
                    f"{' '.join(_SIGNS)}, and join comparisons with and."
                )
            comparisons.append((_Side.read(parts[0]), parts[1], _Side.read(parts[2])))
        return cls(tuple(comparisons))

    @property
    def facts(self) -> list[NumberName]:
        sides = [side for left, _, right in self.comparisons for side in (left, right)]
        return [side.fact for side in sides if side.fact]

    def holds(self, numbers: RunNumbers) -> bool | None:
        """None if that hangs on a number which the run does not have."""
        answer: bool | None = True
        for left, sign, right in self.comparisons:
            one, other = left.value(numbers), right.value(numbers)
            if one is None or other is None:
                answer = None
            elif not _SIGNS[sign](one, other):
                return False
        return answer


@dataclass(frozen=True)
class Template:
    """Text in which {value} stands for that number, and {{ and }} for braces."""

    pieces: tuple[str | NumberName, ...] = ()

    @classmethod
    def read(cls, text: str) -> "Template":
        pieces: list[str | NumberName] = []
        end = 0
        for match in _BRACES.finditer(text):
            if len(match[0]) == 1:
                raise McplayError(f"A {match[0]} has no partner. For the sign itself, double it.")
            inside = match[0][0] if match[1] is None else NumberName.named(match[1])
            pieces += [text[end : match.start()], inside]
            end = match.end()
        return cls((*pieces, text[end:]))

    @property
    def facts(self) -> list[NumberName]:
        return [piece for piece in self.pieces if isinstance(piece, NumberName)]

    def filled(self, numbers: RunNumbers) -> str:
        """Nothing, if it cites a number that the run does not have."""
        if any(numbers[fact] is None for fact in self.facts):
            return ""
        return "".join(p if isinstance(p, str) else number(numbers[p]) for p in self.pieces)


@dataclass(frozen=True)
class Passage:
    when: Condition
    text: Template
    otherwise: Template

    @property
    def facts(self) -> list[NumberName]:
        return [*self.when.facts, *self.text.facts, *self.otherwise.facts]

    def told(self, numbers: RunNumbers) -> str:
        holds = self.when.holds(numbers)
        if holds is None:
            return ""
        return (self.text if holds else self.otherwise).filled(numbers)
