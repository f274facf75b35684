"""A game from someone's own function: from this state and action, these outcomes."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.game import MAX_PAIRS, Game
from mcplay.mdp.outcomes import MAX_REWARD, OutcomeTable
from mcplay.mdp.space import Space
from mcplay.words import printable

Outcomes = Callable[[Any, Any], Iterable[tuple[float, Any, float]] | None]
"""Lists (chance, next state, reward), with None as the next state at the end of an episode."""

_FORM = "a list of (chance, next state, reward), with None as the next state at the end"


def from_rules(
    outcomes: Outcomes,
    /,
    start: Any = None,
    actions: Iterable[Any] | None = None,
    name: str = "",
    time_limit: int | None = None,
    **unknown: Any,
) -> Game:
    """`start` is a state, or maps states to chances. An action with no outcomes is not legal."""
    if unknown or start is None or actions is None:
        raise McplayError(
            "A game from a function takes start= and actions=, and may take name= and time_limit=."
        )
    if time_limit is not None and not (_is_whole(time_limit) and time_limit > 0):
        raise McplayError(f"time_limit must be a whole number of steps, not {time_limit!r}.")
    moves, action_space, action_names = _actions(actions)
    starts = _starts(start)
    known = _every_outcome(outcomes, list(starts), moves)
    observations = _space(list(known))
    if observations.size * action_space.size > MAX_PAIRS:
        raise McplayError(
            f"A table has a place for every number from the lowest to the highest, which makes "
            f"{observations.size:,} states and {action_space.size:,} actions. The limit is "
            f"{MAX_PAIRS:,} pairs, so number them more closely."
        )
    table = OutcomeTable.explore(
        starts, action_space.size, lambda s, a: known[s].get(a, ()), observations.index
    )
    name = printable(name or getattr(outcomes, "__name__", "rules").strip("<>"))
    limit = None if time_limit is None else int(time_limit)
    return Game(f"{name} (object)", observations, action_space, table, limit, action_names)


def _actions(given: Any) -> tuple[dict[int, Any], Space, tuple[str, ...]]:
    """The moves by their columns in a table, their space, and their names.

    Whole numbers keep their own values, so that a stake of 2 is never taken for the third stake.
    A number between them that is not given is never legal. Other moves are numbered from 0.
    """
    given = range(given) if isinstance(given, int) else given
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise McplayError('Give the actions as a list, such as ["hit", "stick"], or as a range.')
    moves = [move for move, _ in zip(given, range(MAX_PAIRS + 1), strict=False)]
    names = tuple(printable(move.name if isinstance(move, Enum) else str(move)) for move in moves)
    if not moves or len(set(names)) < len(names) or not all(names):
        raise McplayError("There must be at least one action, and each needs a name of its own.")
    if not all(map(_is_whole, moves)):
        return dict(enumerate(moves)), Space.of(len(moves)), names
    space = _space(moves)
    return {space.index(int(move)): move for move in moves}, space, ()


def _starts(start: Any) -> dict[Any, float]:
    if isinstance(start, list | range | set):
        raise McplayError(
            f"The start is {repr(start)[:60]}. Give a state in parts as a tuple, and several "
            "starts as a dict of their chances."
        )
    starts = dict(start) if isinstance(start, Mapping) else {_state(start, "The start"): 1.0}
    _check_chances(list(starts.values()), "The chances of the starts")
    return {_state(state, "A start"): chance for state, chance in starts.items() if chance}


def _every_outcome(outcomes: Outcomes, states: list[Any], moves: dict[int, Any]) -> dict[Any, dict]:
    """For each state that play can reach, each action's outcomes."""
    known: dict[Any, dict] = {state: {} for state in states}
    for state in states:  # which grows as new states turn up
        for column, move in moves.items():
            listed = _checked(outcomes(state, move), state, move)
            known[state][column] = listed
            for _, following, _ in listed:
                if following not in known and following is not None:
                    known[following] = {}
                    states.append(following)
        if not any(known[state].values()):
            raise McplayError(
                f"In state {state!r} no action has any outcome. If the game ends there, give None "
                "as the next state of the step that leads to it."
            )
        if len(states) * len(moves) > MAX_PAIRS:
            raise McplayError(
                f"Play reaches more than {MAX_PAIRS:,} state-action pairs, the limit, and "
                f"{states[-1]!r} is the latest state. Do the states go on for ever?"
            )
    return known


def _checked(given: Any, state: Any, move: Any) -> tuple[tuple[float, Any, float], ...]:
    rows = list(given) if isinstance(given, Iterable) else [] if given is None else [given]
    try:
        listed = [(float(chance), to, float(reward)) for chance, to, reward in rows]
    except (TypeError, ValueError):
        what = repr(rows)[:60]
        raise McplayError(f"{_in(state, move)} the function gave {what}. Give {_FORM}.") from None
    total = 0.0
    for chance, following, reward in listed:
        total += chance if chance >= 0 else np.nan
        if not abs(reward) <= MAX_REWARD:
            raise McplayError(f"{_in(state, move)} a reward is {reward}, which is beyond ±1e15.")
        if following is not None and type(following) is not int:
            _state(following, f"{_in(state, move)} a next state")
    if listed and not abs(total - 1) < 1e-6:
        _check_chances([chance for chance, _, _ in listed], f"{_in(state, move)} the chances")
    # The garbage collector would go through lists again and again, but leaves tuples alone.
    return tuple([outcome for outcome in listed if outcome[0]])


def _in(state: Any, move: Any) -> str:
    return f"For state {state!r} and action {move!r},"


def _check_chances(chances: list[Any], what: str) -> None:
    sound = all(isinstance(chance, numbers.Real) and float(chance) >= 0 for chance in chances)
    if not sound or not abs(sum(chances) - 1) < 1e-6:
        raise McplayError(f"{what} are {repr(chances)[:60]}. They must be from 0 up, and sum to 1.")


def _is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer | np.bool_) and abs(int(value)) < 2**61


def _state(value: Any, what: str) -> Any:
    if not all(map(_is_whole, value if isinstance(value, tuple) and value else [value])):
        raise McplayError(f"{what} is {value!r}. A state is a whole number, or a tuple of them.")
    return value


def _space(states: list[Any]) -> Space:
    """The smallest range that holds all of the states, or all of the actions."""
    kinds = {len(state) if isinstance(state, tuple) else 0: state for state in states}
    if len(kinds) > 1:
        one, other, *_ = kinds.values()
        raise McplayError(f"All states must have as many parts, and {one!r} and {other!r} do not.")
    parts = np.array(states, np.int64).reshape(len(states), -1)
    lowest, counts = parts.min(axis=0), np.ptp(parts, axis=0) + 1
    return Space(tuple(counts.tolist()), tuple(lowest.tolist()), 0 not in kinds)
