"""The built-in lessons, and which of them are done. Home asks, so nothing heavy is imported."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from mcplay.errors import unknown
from mcplay.paths import toml_keys
from mcplay.storage.store import Store

Warn = Callable[[str], None]


@dataclass(frozen=True)
class BuiltInLesson:
    number: int
    name: str
    path: Path

    @property
    def title(self) -> str:
        return self._keys["title"]

    @property
    def summary(self) -> str:
        return self._keys["summary"]

    @property
    def words(self) -> dict[str, str]:
        return {w: m for page in self._keys["page"] for w, m in page.get("words", {}).items()}

    @property
    def opening(self) -> str:
        return self._keys["page"][0]["text"]

    @property
    def questions(self) -> list[str]:
        return [page["question"] for page in self._keys["page"] if "question" in page]

    @cached_property
    def _keys(self) -> dict[str, Any]:
        return toml_keys(self.path.read_text("utf-8"))


@cache
def entries() -> tuple[BuiltInLesson, ...]:
    """In order. A file is called NUMBER-NAME.toml, and progress is kept under the name."""
    paths = sorted((Path(__file__).parent / "built_in").glob("*.toml"))
    return tuple(
        BuiltInLesson(n, path.stem.partition("-")[2], path) for n, path in enumerate(paths, 1)
    )


def find(given: str) -> BuiltInLesson:
    """The lesson of that number or name."""
    for entry in entries():
        if given.strip().lower() in (str(entry.number), entry.name):
            return entry
    more = f", a number from 1 to {len(entries())}, or a path that ends in .toml"
    raise unknown("lesson", given, (entry.name for entry in entries()), more)


def words_before(entry: BuiltInLesson) -> dict[str, str]:
    """What the earlier lessons introduce."""
    return {w: m for earlier in entries()[: entry.number - 1] for w, m in earlier.words.items()}


def finished(warn: Warn) -> set[str]:
    return _store(warn).read()


def mark_finished(entry: BuiltInLesson, warn: Warn) -> None:
    _store(warn).update(lambda names: names.add(entry.name))


def next_entry(done: set[str]) -> BuiltInLesson | None:
    return next((entry for entry in entries() if entry.name not in done), None)


def offer(warn: Warn) -> str:
    """A line for a menu."""
    done, count = finished(warn), len(entries())
    entry = next_entry(done)
    if entry is None:
        return f"All {count} are done. Take any of them again."
    if not done:
        return f"New here? {count} lessons of three minutes each."
    return f"Next: {entry.title} ({entry.number} of {count})."


def _store(warn: Warn) -> Store[set[str]]:
    return Store("lessons", _decode, lambda names: {"finished": sorted(names)}, warn)


def _decode(saved: dict[str, Any]) -> set[str]:
    from mcplay.schemas import convert

    return convert(saved.get("finished", []), set[str])
