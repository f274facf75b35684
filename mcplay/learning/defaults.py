"""The settings that a game gets unless told otherwise.

docs/reference/methods.md has what they achieve.

A game is of one of four kinds: its episodes are brief, its steps cost, its steps are free, or it is
stepped and its rules are unknown. That follows from its rules, never from its name or its solution.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning.methods import FOCUSED, METHODS, Method, Starts, methods_with
from mcplay.learning.settings import OPTIONS, Settings, checked
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, OutcomeTable
from mcplay.words import as_typed

# Where the book leaves a number open, --textbook takes ours.
_OPEN_IN_THE_BOOK = ("epsilon", "max_steps", "even_share")
OF_A_FALLING_EPSILON = ("epsilon_floor", "epsilon_decay")
_SOON = 30  # steps
_FARTHEST = 5_000  # the search for a game's width stops here
MOST_STEPS = 100_000_000  # in a run whose length nobody asked for: a few seconds
_LONGEST_WANDER = 20_000  # steps
_MANY_PAIRS = 2_000


def _usual(game: Game, method: Method) -> dict[str, Any]:
    """The rules. They may give settings that the method does not have."""
    table = game.table
    if table is not None and _is_brief(table):
        # Returns are short and noisy: forget little, and explore a lot where that costs nothing.
        recency = {Starts.OWN: 1, Starts.EXPLORING: 0.3, Starts.FOCUSED: 0.2}[method.starts]
        return {
            "recency": recency if method.on_policy else 0,
            "epsilon": 0.1 if method.on_policy else min(0.5, _roughly(5 / _width(table))),
            "even_share": 0.03,
            "max_steps": max(Settings.max_steps, table.longest or 0),
        }

    # Early targets come from bad policies, so forget them. A cut is no end, so estimate the rest.
    recency = 20 if method.one_step else 6 if method.chooses_starts else 10
    # An estimate is stale once the play after it improves, so focused starts must not trust it far.
    usual = {"recency": recency, "cuts": "estimate", "even_share": 0.8}
    if table is None:
        # This γ works whether steps cost or are free. If they cost, it lets a loop that is closed
        # with its own on-policy estimate look better than any way out of it.
        return usual | {"gamma": 0.99, "cuts": "end" if method.on_policy else "estimate"}

    # An episode that may begin anywhere need not have time to find its way across.
    cap = max(200, 2 * _width(table)) * (1 if method.chooses_starts else 5)
    usual["max_steps"] = cap
    if not step_cost(table):
        usual["gamma"] = 0.99  # only a discount makes progress better than dawdling
        if not method.chooses_starts:  # until its first reward, play is a random walk
            usual["max_steps"] = max(cap, min(_width(table) ** 2, _LONGEST_WANDER))
        if method.one_step and not _has_luck(table):
            # Hope draws play to where it has not been. With luck, it would lift noisy estimates.
            usual["initial_q"] = min(max(table.reward.max(), 0), OPTIONS["initial_q"].high)
        return usual
    if method.weighs_returns:
        # From Q = 0 an untried move beats any tried one, and every backward pass stops at once.
        usual["initial_q"] = max(_roughly(-cap * step_cost(table)), OPTIONS["initial_q"].low)
    return usual


def default_episodes(game: Game) -> int:
    """For a run that goes well. One with long episodes has fewer: see `Run.usual_episodes`."""
    return _episodes_for(game.table) if game.table else 20_000


@lru_cache(maxsize=16)
def _episodes_for(table: OutcomeTable) -> int:
    """Enough for each pair to have its turn, and more where luck has to be averaged out."""
    if _is_brief(table):
        wanted = 3_000_000 if table.has_cycles else 1_000_000
    else:
        # The more steps a penalty is worth, the more samples it takes to weigh against them.
        worst = -table.reward.min() / step_cost(table) if step_cost(table) else 0
        each_pair = min(max(100, 20 * worst), 2000)
        wanted = max(300_000 if _has_luck(table) else 50_000, each_pair * table.legal.sum())
    return int(_roughly(min(wanted, MOST_STEPS / _width(table), 5_000_000)))


def has_rare_states(game: Game) -> bool:
    """Brief episodes among many states: play from the game's own starts seldom meets most."""
    table = game.table
    if table is None or table.has_cycles:
        return False
    return _has_luck(table) and int(table.legal.sum()) > _MANY_PAIRS


def first_look(game: Game) -> tuple[dict[str, Any], int | None]:
    """Settings and episodes with which Watch can show the whole policy come out."""
    return ({"method": FOCUSED.name}, 10_000_000) if has_rare_states(game) else ({}, None)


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
    for name in () if chosen.get("epsilon_half_life") else OF_A_FALLING_EPSILON:
        if name in chosen and chosen[name] != getattr(Settings, name):
            raise McplayError(f"{name} has no effect on a constant ε. Set epsilon_half_life too.")
    if METHODS[method].chooses_starts:
        *others, last = (name for name, other in METHODS.items() if not other.chooses_starts)
        game.require_table(f"The method {method}", f"Use {', '.join(others)} or {last}.")

    usual = _usual(game, METHODS[method])
    cap = game.time_limit or usual.get("max_steps", Settings.max_steps)
    usual["max_steps"] = min(cap, OPTIONS["max_steps"].high)
    if chosen.get("textbook"):
        usual = {name: value for name, value in usual.items() if name in _OPEN_IN_THE_BOOK}
    elif chosen.get("alpha"):
        del usual["recency"]
    else:
        usual["alpha"] = 0
    if METHODS[method].weighs_returns:
        usual["visits"] = "every"  # as in section 5.7
    usual["score_gamma"] = score_gamma_of(chosen)
    usual = {name: value for name, value in usual.items() if METHODS[method].has(name)}
    return Settings(**usual | chosen)


def score_gamma_of(chosen: Mapping[str, Any]) -> float:
    """The γ of the reports. One that a person gives is the goal, where ours is only a means."""
    for name in ("score_gamma", "gamma"):
        if chosen.get(name) is not None:
            return checked(name, chosen[name])
    return 1.0


def command_options(game: Game, settings: Settings) -> list[str]:
    """The shortest command-line options that give these settings."""
    usual = settings_for(game, method=settings.method, textbook=settings.textbook)
    if settings.alpha:  # either kind of step size replaces the other
        usual = replace(usual, recency=0)
    elif settings.recency:
        usual = replace(usual, alpha=0)
    if settings.gamma != usual.gamma:
        usual = replace(usual, score_gamma=settings.gamma)
    words = ["--method", settings.method] + (["--textbook"] if settings.textbook else [])
    for name in OPTIONS:
        value = getattr(settings, name)
        if settings.how.has(name) and value != getattr(usual, name):
            words += ["--" + name.replace("_", "-"), as_typed(value)]
    return words


def _roughly(number: float) -> float:
    """To one significant figure."""
    return float(f"{number:.1g}")


def _has_luck(table: OutcomeTable) -> bool:
    """Whether the same policy can have different episodes."""
    return len(table.pair) > int(table.legal.sum()) or int(np.count_nonzero(table.start)) > 1


@lru_cache(maxsize=16)
def step_cost(table: OutcomeTable) -> float:
    """Of an ordinary step. It is 0 if steps are free, or if any pays."""
    rewards = table.reward[table.next != END]
    return -float(np.median(rewards)) if rewards.max() <= 0 else 0.0


@lru_cache(maxsize=16)
def _is_brief(table: OutcomeTable) -> bool:
    """Whether play cannot loop, or no way of playing has a 1% chance to outlast `_SOON` steps."""
    if not table.has_cycles:
        return True
    lasts = np.append(np.ones(table.n_states), 0)  # the last is for END
    for _ in range(_SOON):
        by_pair = np.bincount(table.pair, table.chance * lasts[table.next], table.legal.size)
        lasts[:-1] = by_pair.reshape(table.legal.shape).max(axis=1)
    return bool(lasts.max() < 0.01)


@lru_cache(maxsize=16)
def _width(table: OutcomeTable) -> int:
    """The steps from a start to the farthest state, by the shortest way."""
    first = table.first_outcome[:: table.n_actions]  # of each state's outcomes
    seen = np.append(table.start > 0, True)  # the last is for END
    newest, width = np.flatnonzero(table.start), 0
    while len(newest) and width < _FARTHEST:
        sizes = first[newest + 1] - first[newest]
        outcomes = np.arange(sizes.sum()) + np.repeat(first[newest] - sizes.cumsum() + sizes, sizes)
        following = table.next[outcomes]
        newest = np.unique(following[~seen[following]])
        seen[newest] = True
        width += 1
    return width
