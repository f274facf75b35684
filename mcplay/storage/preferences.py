"""What the app remembers from one run to the next."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from mcplay.storage.store import Store


@dataclass
class Preferences:
    dark: bool = True
    coach: bool = True
    game: str = "blackjack"  # the one chosen on Home
    maps: list[str] = field(default_factory=list)  # the files opened lately, the latest first
    # What Home offers to continue: a screen, then a save's path or a game and its options.
    last: list[str] = field(default_factory=list)


def preferences_store(warn: Callable[[str], None]) -> Store[Preferences]:
    return Store("preferences", _decode, asdict, warn)


def _decode(saved: dict[str, Any]) -> Preferences:
    preferences = Preferences(**saved)
    for name, usual in asdict(Preferences()).items():
        if type(getattr(preferences, name)) is not type(usual):
            raise TypeError(name)
    if not all(isinstance(word, str) for word in (*preferences.maps, *preferences.last)):
        raise TypeError("maps or last")
    return preferences
