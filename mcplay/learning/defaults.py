"""The settings that each kind of game gets unless told otherwise. docs/methods.md says why."""

from collections.abc import Iterable
from typing import Any

from mcplay.errors import McplayError
from mcplay.games.game import Game
from mcplay.learning.methods import METHODS, methods_with
from mcplay.learning.settings import OPTIONS, Settings, checked

# For each kind of game: what all methods get, then what each gets besides.
_TUNED: dict[str, dict[str, dict[str, Any]]] = {
    "short": {  # no episode comes back to a state, as in Blackjack
        "all": {},
        "on-policy": {"recency": 1},
        "exploring-starts": {"recency": 0.3},
        "off-policy": {"epsilon": 0.5},
        "focused": {"recency": 0.2, "even_share": 0.03},
        "sarsa": {"epsilon": 0.2, "alpha": 0.003},
        "q-learning": {"epsilon": 0.3, "alpha": 0.003},
    },
    "cliff": {
        "all": {"recency": 10, "cuts": "estimate"},
        "exploring-starts": {"max_steps": 200},
        "focused": {"max_steps": 200},
        "off-policy": {"epsilon": 0.3, "recency": 20, "initial_q": -1000},
        "sarsa": {"alpha": 0.05},
    },
    "cliff-slippery": {
        "all": {"recency": 8, "cuts": "estimate", "epsilon": 0.05, "alpha": 0.02},
        "exploring-starts": {"max_steps": 300},
        "focused": {"max_steps": 300},
        "off-policy": {"epsilon": 0.03, "recency": 5, "initial_q": -1000},
    },
    "other": {
        "all": {"gamma": 0.99, "recency": 10, "cuts": "estimate", "alpha": 0.05},
        # Closed with its own discounted estimate, a loop can look better than any way out of it.
        "on-policy": {"cuts": "end"},
        "exploring-starts": {"recency": 6},
        "focused": {"recency": 6},
    },
}
# From Q = 0, off-policy passes on a lake stop at once, and the first lucky action is kept for ever.
_TUNED["lake"] = _TUNED["other"] | {"off-policy": {"initial_q": 1, "recency": 30}}
# Where the book leaves a number open, --textbook takes the tuned one.
_OPEN_IN_THE_BOOK = ("epsilon", "max_steps", "even_share")


def _kind(game: Game) -> str:
    if game.name in ("cliff", "cliff-slippery"):
        return game.name
    if game.board and "C" not in "".join(game.board):
        return "lake"
    return "short" if game.table and not game.table.has_cycles else "other"


def default_episodes(game: Game) -> int:
    if game.table is None:
        return 20_000
    return {"short": 1_000_000, "cliff": 50_000}.get(_kind(game), 300_000)


def check_effect(names: Iterable[str], *methods: str) -> None:
    """Refuse a setting that none of these methods has."""
    for name in names:
        if not set(methods) & set(methods_with(name)):
            users = ", ".join(methods_with(name))
            raise McplayError(
                f"{name} has no effect on {' or '.join(methods)}. It is a setting of {users}."
            )


def settings_for(game: Game, **chosen: Any) -> Settings:
    """The defaults for this game and method, overridden by what is `chosen` and not None."""
    chosen = {name: checked(name, value) for name, value in chosen.items() if value is not None}
    method = chosen.get("method", Settings.method)
    check_effect(chosen, method)
    if chosen.get("epsilon_floor") and not chosen.get("epsilon_half_life"):
        raise McplayError("epsilon_floor has no effect on a constant ε. Set epsilon_half_life too.")
    if METHODS[method].chooses_starts:
        game.require_table(
            f"The method {method}", "Use on-policy, off-policy, sarsa or q-learning."
        )

    kind = _TUNED[_kind(game)]
    tuned = kind["all"] | kind.get(method, {})
    if chosen.get("textbook"):
        tuned = {name: value for name, value in tuned.items() if name in _OPEN_IN_THE_BOOK}
    if METHODS[method].weighs_returns:
        tuned["visits"] = "every"  # as in section 5.7
    longest = (game.table and game.table.longest) or 0
    if cap := game.time_limit or (longest > Settings.max_steps and longest):
        tuned["max_steps"] = min(cap, OPTIONS["max_steps"].high)
    tuned = {name: value for name, value in tuned.items() if METHODS[method].has(name)}
    return Settings(**tuned | chosen)


def command_options(game: Game, settings: Settings) -> list[str]:
    """The shortest command-line options that give these settings."""
    usual = settings_for(game, method=settings.method, textbook=settings.textbook)
    words = ["--method", settings.method] + ["--textbook"] * settings.textbook
    for name in OPTIONS:
        value = getattr(settings, name)
        if settings.how.has(name) and value != getattr(usual, name):
            words += ["--" + name.replace("_", "-"), str(value).removesuffix(".0")]
    return words
