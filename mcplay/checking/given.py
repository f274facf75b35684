"""What a person passes to `check`, in all its forms, turned into plain numbers."""

import contextlib
import numbers
from collections.abc import Iterator, MutableMapping
from typing import Any, NamedTuple

import numpy as np

from mcplay.checking.episodes import Episodes
from mcplay.checking.layouts import Layout, likely_layouts
from mcplay.checking.recorder import Tape, tape_of
from mcplay.checking.work import Work
from mcplay.errors import McplayError
from mcplay.mdp import policy
from mcplay.mdp.game import Game
from mcplay.storage.policies import find_policy
from mcplay.storage.tables.reading import read_numbers


class Stated(NamedTuple):
    """The arguments of `mcplay.check` that say how the table was made."""

    gamma: Any
    alpha: Any
    target: Any
    behavior: Any
    epsilon: Any
    n0: Any
    initial: Any
    method: Any
    n: Any
    lam: Any


def readings(env: Any, table: Any, stated: Stated) -> Iterator[Work]:
    """One for each way in which the table may be indexed, the likeliest first."""
    tape, array = tape_of(env), _as_array(table)
    played, gamma = tape.episodes(), min(abs(_number("gamma", stated.gamma)), 1)
    layouts = [] if array is None else likely_layouts(array, tape.game, played, gamma)
    for layout in layouts:
        yield _work(tape, played, table, layout, stated)
    if not layouts:
        yield _work(tape, played, table, None, stated)


def _work(tape: Tape, played: Episodes, table: Any, layout: Layout | None, stated: Stated) -> Work:
    gamma, alpha, target, behavior, epsilon, n0, initial, method, n, lam = stated
    if not isinstance(method, str | None):
        raise McplayError(f'method must be a name such as "first-visit", not {method!r}.')
    if not isinstance(n, numbers.Integral | None):
        raise McplayError(f"n must be a whole number, not {n!r}.")
    most_visits = int(np.bincount(played.states).max())
    game, legal, gamma = tape.game, tape.legal(played), float(gamma)
    values = _values(table, game, layout)

    if isinstance(behavior, numbers.Real):
        behavior, epsilon = None, behavior
    epsilon = _schedule("epsilon", epsilon, len(played))
    greedy = isinstance(target, str) and target == "greedy"
    with _no_new_keys(table):
        target = None if greedy else _chances("target", target, game, played, gamma, legal)
        behavior = _chances("behavior", behavior, game, played, gamma, legal)
    if target is not None and behavior is None and epsilon is not None and len(epsilon) == 1:
        behavior = policy.soften(target, epsilon[0], legal)
    # A function that reads the person's table can only tell us how it would play now.
    seen = np.unique(played.states)
    if target is not None and _exploration(target[seen], values[seen], legal[seen]) == 0:
        greedy = True
    if behavior is not None and epsilon is None and n0 is None:
        rate = _exploration(behavior[seen], values[seen], legal[seen])
        epsilon = np.array([rate]) if rate is not None and 0 < rate < 1 - 1e-9 else None

    return Work(
        game,
        played,
        values,
        legal,
        gamma,
        method=method,
        n=None if n is None else int(n),
        lam=None if lam is None else _number("lam", lam),
        alpha=_schedule("alpha", alpha, len(played), most_visits),
        target=target,
        greedy_target=greedy,
        behavior=behavior,
        epsilon=epsilon,
        n0=None if n0 is None else _number("n0", n0),
        initial=_initial(initial, values, game, layout),
        unseen_starts=tape.unseen_starts,
        same_seeds=int(tape.same_seeds),
        illegal_moves=tape.illegal_moves,
        notes=(layout.note(game),) if layout and not layout.is_plain else (),
    )


def _number(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real):
        raise McplayError(f"{name} must be a number, not {type(value).__name__}.")
    return float(value)


def _as_array(table: Any) -> np.ndarray | None:
    if isinstance(table, np.ndarray | list):
        with contextlib.suppress(TypeError, ValueError):
            return np.array(table, np.float64)
    return None


def _values(table: Any, game: Game, layout: Layout | None) -> np.ndarray:
    array = _as_array(table)
    if layout is not None and array is not None and array.ndim == len(layout.order):
        return layout.table(array, game)
    return np.array(read_numbers(table, game).values).reshape(game.observations.size, -1)


def _initial(given: Any, values: np.ndarray, game: Game, layout: Layout | None) -> Any:
    if given is None:
        return None
    if isinstance(given, numbers.Real):
        return np.full(values.shape, float(given))
    initial = _values(given, game, layout)
    if initial.shape != values.shape:
        raise McplayError("initial must be a number, or a table of the same kind as yours.")
    return initial


def _schedule(name: str, given: Any, episodes: int, visits: int = 0) -> np.ndarray | None:
    """The values for 1, 2, 3..., as far as the last episode or the most `visits` to a state."""
    if given is None:
        return None
    values = given
    if callable(given):
        values = [given(episode) for episode in range(1, episodes + 1)]
        with contextlib.suppress(LookupError):  # it may look each episode up in a list
            for count in range(episodes + 1, visits + 1):
                values.append(given(count))
    try:
        values = np.array(values, np.float64).ravel()[: max(episodes, visits)]
    except (TypeError, ValueError):
        raise McplayError(
            f"{name} is a number, a list of one for each episode, or a function of the "
            "episode's number."
        ) from None
    # A function that falls in a straight line passes 0 in the episodes that follow training.
    return np.maximum(values, 0) if callable(given) else values


@contextlib.contextmanager
def _no_new_keys(table: Any) -> Iterator[None]:
    """A policy that reads a `defaultdict` adds to it."""
    before = set(table) if isinstance(table, MutableMapping) else None
    try:
        yield
    finally:
        for key in () if before is None else set(table) - before:
            del table[key]


def _chances(
    name: str, given: Any, game: Game, played: Episodes, gamma: float, legal: np.ndarray
) -> np.ndarray | None:
    """A function is asked only about states that were visited: it may know no others."""
    if given is None:
        return None
    if isinstance(given, str) and given == "random":  # among the choices that the code had
        return policy.soften(np.zeros(game.shape), 1, legal)
    visited, anything = set(np.unique(played.states).tolist()), policy.uniform(game)

    def where_visited(observation: Any) -> Any:
        state = game.observations.index(observation)
        return given(observation) if state in visited else anything[state]

    try:
        return find_policy(game, where_visited if callable(given) else given, gamma=gamma)
    except McplayError as error:
        raise McplayError(f"Cannot use the {name}. {error}") from None


def _exploration(chances: np.ndarray, q: np.ndarray, legal: np.ndarray) -> float | None:
    """The ε for which a policy is ε-greedy in `q`, if there is one."""
    if q.shape != chances.shape:
        return None
    q = np.where(legal, np.nan_to_num(q), -np.inf)
    best = q == q.max(axis=1, keepdims=True)
    rates = (chances * legal.sum(axis=1, keepdims=True))[legal & ~best]
    return float(rates[0]) if len(rates) and np.ptp(rates) < 1e-9 else None
