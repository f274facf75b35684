"""What the app remembers from one run to the next."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from mcplay.files.store import Store


@dataclass
class Preferences:
    dark: bool = True
    coach: bool = False
    game: str = "blackjack"


def preferences_store(warn: Callable[[str], None]) -> Store[Preferences]:
    return Store("preferences", _decode, asdict, warn)


def _decode(saved: dict[str, Any]) -> Preferences:
    preferences = Preferences(**saved)
    for name, usual in asdict(Preferences()).items():
        if type(getattr(preferences, name)) is not type(usual):
            raise TypeError(name)
    return preferences
