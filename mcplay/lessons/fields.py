"""Taking values from a table of a lesson's file, so that a fault names its place."""

import contextlib
from collections.abc import Collection, Iterator
from typing import Any

from mcplay.errors import McplayError, unknown

LINE, PROSE = 200, 4000  # characters
_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    list: "a list in [ ]",
    dict: "a table of keys",
}


class _PlacedError(McplayError):
    """One that says where it is already."""


class Fields:
    def __init__(self, given: object, known: Collection[str] | None, place: str = "") -> None:
        """`known` are the keys that it may have, in any case of letters. None allows all."""
        self.place = place
        with self.at(""):
            if not isinstance(given, dict):
                raise McplayError(f"It must be {_KINDS[dict]}.")
            self.values: dict[str, Any] = {}
            for written, value in given.items():
                key = written if known is None else written.lower().replace("-", "_")
                if known is not None and key not in known:
                    raise unknown("key", written, known)
                if key in self.values:
                    raise McplayError(f"The key {key} is given twice.")
                self.values[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def place_of(self, key: str) -> str:
        return ", ".join(filter(None, (self.place, key)))

    @contextlib.contextmanager
    def at(self, key: str) -> Iterator[None]:
        try:
            yield
        except _PlacedError:
            raise
        except McplayError as error:
            place = self.place_of(key)
            raise _PlacedError(f"In {place}: {error}" if place else str(error)) from None

    def get(self, key: str, kind: type = object, default: Any = None) -> Any:
        """Without a default, it must be there."""
        if key not in self and default is None:
            with self.at(""):
                raise McplayError(f"The key {key} is missing.")
        value = self.values.get(key, default)
        with self.at(key):
            if not isinstance(value, kind):
                raise McplayError(f"It must be {_KINDS[kind]}.")
        return value

    def text(self, key: str, longest: int, default: str | None = None) -> str:
        text = self.get(key, str, default).strip()
        with self.at(key):
            if not text and default is None:
                raise McplayError("It is empty.")
            if len(text) > longest:
                raise McplayError(f"It has {len(text):,} characters, and the limit is {longest:,}.")
        return text

    def line(self, key: str, longest: int = LINE, default: str | None = None) -> str:
        return " ".join(self.text(key, longest, default).split())

    def items(self, key: str, least: int, most: int, kind: type = object) -> list[Any]:
        items = self.get(key, list, None if least else [])
        with self.at(key):
            if not least <= len(items) <= most:
                raise McplayError(f"There must be {least} to {most}, and there are {len(items):,}.")
            if not all(isinstance(item, kind) for item in items):
                raise McplayError(f"Each must be {_KINDS[kind]}.")
        return items

    def tables(self, key: str, known: Collection[str], least: int, most: int) -> list["Fields"]:
        if isinstance(self.values.get(key), dict):
            with self.at(key):
                raise McplayError("Head each with double brackets, [[ and ]].")
        numbered = enumerate(self.items(key, least, most), 1)
        return [Fields(item, known, self.place_of(f"{key} {n}")) for n, item in numbered]
