"""What a person passes to `check`, in all its forms, turned into plain numbers."""

import contextlib
import numbers
from collections.abc import Hashable, Iterator, Mapping, MutableMapping
from typing import Any, NamedTuple

import numpy as np

from mcplay.checking import own_tables
from mcplay.checking.episodes import UNKNOWN, may_be_joined
from mcplay.checking.own_tables import Reading
from mcplay.checking.own_words import Parts, parts_of, text_of
from mcplay.checking.recorder import tape_of
from mcplay.checking.student_work import StudentWork
from mcplay.checking.tape import Tape
from mcplay.errors import McplayError
from mcplay.mdp import policy
from mcplay.storage.policies import find_policy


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


def readings(env: Any, table: Any, stated: Stated) -> Iterator[StudentWork]:
    """One for each way in which the table may be indexed, the likeliest first."""
    tape, gamma = tape_of(env), min(abs(_number("gamma", stated.gamma)), 1)
    for reading in own_tables.readings(tape, table, gamma, stated.alpha):
        yield _work(tape, reading, table, stated)


def _work(tape: Tape, reading: Reading, table: Any, stated: Stated) -> StudentWork:
    gamma, alpha, target, behavior, epsilon, n0, initial, method, n, lam = stated
    if not isinstance(method, str | None):
        raise McplayError(f'method must be a name such as "first-visit", not {method!r}.')
    if not isinstance(n, numbers.Integral | None):
        raise McplayError(f"n must be a whole number, not {n!r}.")
    game, played, gamma = reading.game, reading.played, float(gamma)
    values, legal = reading.values(table), _legal(tape, reading)
    most_visits = int(np.bincount(played.states).max())

    if isinstance(behavior, numbers.Real):
        behavior, epsilon = None, behavior
    epsilon = _schedule("epsilon", epsilon, len(played))
    greedy = isinstance(target, str) and target == "greedy"
    with _no_new_keys(table):
        target = None if greedy else _chances("target", target, tape, reading, gamma, legal)
        behavior = _chances("behavior", behavior, tape, reading, gamma, legal)
    if target is not None and behavior is None and epsilon is not None and len(epsilon) == 1:
        behavior = policy.soften(target, epsilon[0], legal)
    # A function that reads the person's table can only tell us how it would play now.
    seen = np.unique(played.states)
    if target is not None and _exploration(target[seen], values[seen], legal[seen]) == 0:
        greedy = True
    if behavior is not None and epsilon is None and n0 is None:
        rate = _exploration(behavior[seen], values[seen], legal[seen])
        epsilon = np.array([rate]) if rate is not None and 0 < rate < 1 - 1e-9 else None

    return StudentWork(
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
        initial=_initial(initial, values, reading),
        unseen_starts=tape.unseen_starts,
        may_be_joined=not tape.was_reset and may_be_joined(played),
        same_seeds=int(tape.same_seeds),
        illegal_moves=tape.illegal_moves,
        notes=tuple(note for note in reading.notes if note),
        words=reading.words,
    )


def _number(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real):
        raise McplayError(f"{name} must be a number, not {type(value).__name__}.")
    return float(value)


def _legal(tape: Tape, reading: Reading) -> np.ndarray:
    """(observations, actions) the choices that the code had: the masks, if it kept to them."""
    legal, played = reading.game.legal.copy(), reading.played
    for seen, mask in tape.masks.items():
        state = reading.states[seen]
        if state != UNKNOWN and mask.shape == legal[state].shape and mask.any():
            legal[state] = mask
    return legal if legal[played.states, played.actions].all() else np.ones_like(legal)


def _initial(given: Any, values: np.ndarray, reading: Reading) -> Any:
    if given is None:
        return None
    if isinstance(given, numbers.Real):
        return np.full(values.shape, float(given))
    initial = reading.values(given)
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
    name: str, given: Any, tape: Tape, reading: Reading, gamma: float, legal: np.ndarray
) -> np.ndarray | None:
    """A function is asked only about states that were visited: it may know no others."""
    if given is None:
        return None
    game = reading.game
    if isinstance(given, str) and given == "random":  # among the choices that the code had
        return policy.soften(np.zeros(game.shape), 1, legal)
    visited, anything = set(np.unique(reading.played.states).tolist()), policy.uniform(game)
    # Of two that share a number, one ends an episode. The other is asked about.
    examples = {
        int(reading.states[seen]): tape.states.examples[seen]
        for seen in ([] if reading.actions is None else np.unique(tape.episodes().states))
    }

    def where_visited(observation: Any) -> Any:
        state = game.observations.index(observation)
        if state not in visited:
            return anything[state]
        if reading.actions is None:
            return given(observation)
        return _own_choice(given, examples[state], reading.actions)

    try:
        by_state = callable(given) or not (reading.actions is None or isinstance(given, str))
        return find_policy(game, where_visited if by_state else given, gamma=gamma)
    except McplayError as error:
        raise McplayError(f"Cannot use the {name}. {error}") from None


def _own_choice(given: Any, state: Any, actions: list[Parts]) -> Any:
    """What a function or a table does in `state`: an action's number, or each action's chance."""
    try:
        if callable(given):
            choice = given(state)
        elif isinstance(given, Mapping):
            choice = given[state if isinstance(state, Hashable) else parts_of(state)]
        else:
            choice = np.asarray(given)[parts_of(state)]
    except LookupError:
        raise McplayError(f"It has nothing for the state {text_of(parts_of(state))}.") from None
    if isinstance(choice, Mapping):
        chances = {parts_of(action): chance for action, chance in choice.items()}
        return [chances.get(action, 0) for action in actions]
    return actions.index(parts_of(choice)) if parts_of(choice) in actions else choice


def _exploration(chances: np.ndarray, q: np.ndarray, legal: np.ndarray) -> float | None:
    """The ε for which a policy is ε-greedy in `q`, if there is one."""
    if q.shape != chances.shape:
        return None
    q = np.where(legal, np.nan_to_num(q), -np.inf)
    best = q == q.max(axis=1, keepdims=True)
    rates = (chances * legal.sum(axis=1, keepdims=True))[legal & ~best]
    return float(rates[0]) if len(rates) and np.ptp(rates) < 1e-9 else None
