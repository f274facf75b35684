"""Reading an environment's `P`, but only where the environment really plays by it.

Any doubt costs only speed: the environment is then stepped, and its score is sampled. No trial can
prove that `P` is true. So there is a broad one when the table is read, and `as_played` makes
another for each policy whose exact value is about to be reported.
"""

import dataclasses
import itertools
import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mcplay.errors import McplayError, named, reason
from mcplay.gym.differences import Sample, SeenOutcome, plainest
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, OutcomeTable
from mcplay.mdp.space import NumberCache, Space

if TYPE_CHECKING:
    import gymnasium as gym

_RESETS = 1_000
_STEPS, _EPISODES = 5_000, 300  # for each way of playing, whichever comes first
_TOURS = 4
_PLANNING = 10_000_000  # outcomes looked at, to plan one way of playing
_DISAGREES = "it does not play as its P table says"

Listing = Callable[[int, int], list[tuple[float, int | None, float]]]
"""What P lists for an observation and an action: chance, next observation or None, and reward."""

Strategy = Callable[[int], int]
"""From one of the table's states to an action."""


class UntrustedError(Exception):
    """Why there is no table, as a phrase."""


def with_table(game: Game, env: "gym.Env", keep: bool) -> Game:
    """The stepped `game` with the table in `env`'s P, or else with the reason why not.

    `env` is played, and if `keep`, may be played again later.
    """
    try:
        return _trusted(game, env, keep)
    except UntrustedError as doubt:
        return dataclasses.replace(game, why_no_table=str(doubt))


def _trusted(game: Game, env: "gym.Env", keep: bool) -> Game:
    from mcplay.gym import wrappers  # every score comes through `as_played`, and needs no Gymnasium

    rules = next((layer for layer in wrappers.layers(env) if hasattr(layer, "P")), None)
    if rules is None:
        raise UntrustedError("it has no P table")
    if doubt := wrappers.tampering(env, rules):
        raise UntrustedError(doubt)

    stock = type(rules) in wrappers.GYMNASIUMS_OWN  # whose step does nothing but draw from P
    row = _reader(rules.P, *game.spaces)
    try:
        starts = _starts(list(wrappers.layers(rules)), game.observations)
        table = OutcomeTable.explore(starts, game.actions.size, row, int)
    except (LookupError, TypeError, ValueError) as error:
        if stock:  # stepping it would draw from the same faulty table
            raise McplayError(f"{game.name} cannot be played. {named(error)}.") from error
        raise UntrustedError(f"its P cannot be used. {reason(error)}") from error
    solvable = dataclasses.replace(game, table=table, make_env=None)
    if stock:
        return solvable

    assert game.make_env is not None
    trial = Trial(solvable, rules, row, game.make_env)
    trial.play_widely()
    return TriedGame.made_from(solvable, trial=trial if keep else None)


def _reader(listed: Any, observations: Space, actions: Space) -> Listing:
    states, moves, number = observations.values(), actions.values(), NumberCache(observations).of

    def row(observation: int, action: int) -> list[tuple[float, int | None, float]]:
        state, move = states[observation], moves[action]
        try:
            outcomes = [
                (chance, None if ended else number(following), reward)
                for chance, following, reward, ended in _entry(listed[state], move)
            ]
            total = sum(chance for chance, _, _ in outcomes)
        except (LookupError, TypeError, ValueError) as error:
            raise McplayError(
                f"P[{state}][{move}] is not a list of (chance, next observation, reward, "
                f"terminated): {reason(error)}."
            ) from error
        if outcomes and not abs(total - 1) <= 1e-6:
            raise McplayError(f"The chances in P[{state}][{move}] sum to {total:.8g}, not to 1.")
        return outcomes

    return row


def _entry(by_action: Any, move: Any) -> Any:
    """An action that a state leaves out is not legal there, and so has no outcomes."""
    try:
        return by_action[move]
    except LookupError:
        return []


def _starts(layers: list[Any], observations: Space) -> dict[int, float]:
    """`layers` begin with the one that has P."""
    rules = layers[0]
    for layer in layers:
        same_states = layer.observation_space == rules.observation_space
        if same_states and hasattr(layer, "initial_state_distrib"):
            return dict(enumerate(np.ravel(layer.initial_state_distrib).tolist()))
    rules.reset(seed=0)
    seen = {observations.index(rules.reset()[0]) for _ in range(_RESETS)}
    if len(seen) > 1:
        raise UntrustedError("it starts at random, and has no initial_state_distrib to say how")
    return {seen.pop(): 1.0}


class Trial:
    """Plays `env`, and raises UntrustedError at whatever `P` makes impossible or far-fetched."""

    def __init__(self, game: Game, env: Any, row: Listing, make_env: Callable[[], Any]) -> None:
        self.make_env = make_env  # for stepping the game instead, if it comes to that
        self._game, self._table = game, game.require_table("A trial")
        self._env, self._row = env, row
        self._numbers = NumberCache(game.observations)
        self._moves = game.actions.moves(env.action_space)
        self._lock = threading.Lock()
        # Long enough to cross the table, where that is further than a whole trial's steps.
        self._longest = min(game.time_limit or math.inf, max(_STEPS, 2 * self._table.n_states))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # the environment may not survive the trip to another process

    def play_widely(self) -> None:
        """Play for the best score, for the longest episodes, for untried moves, and at random."""
        table, luck = self._table, np.random.default_rng(0)
        seen: dict[tuple[int, int], Counter] = defaultdict(Counter)
        self._env.reset(seed=0)
        starts = Counter(self._reset() for _ in range(_RESETS))
        tried = ~table.legal

        def touring(plan: Strategy, state: int) -> int:
            action = plan(state) if tried[state].all() else int(tried[state].argmin())
            tried[state, action] = True
            return action

        for prize in (table.reward, table.next != END):
            self._play(self._plan(prize), seen, _STEPS)
        for _ in range(_TOURS):
            if not tried.all():
                self._play(partial(touring, self._plan(~tried.ravel()[table.pair])), seen, _STEPS)
        for _ in range(3):
            self._play(_drawing(table.legal, luck), seen, _STEPS)
        self._judge(seen, starts)

    def play_policy(self, policy: np.ndarray) -> None:
        """`policy` is (observations, actions)."""
        seen: dict[tuple[int, int], Counter] = defaultdict(Counter)
        choose = _drawing(policy[self._table.observed], np.random.default_rng(0))
        with self._lock:
            self._env.reset(seed=1)
            self._play(choose, seen, self._longest)
        self._judge(seen)

    def _plan(self, prize: np.ndarray) -> Strategy:
        """A rough way to collect the most of `prize`, which has a number for each outcome."""
        table = self._table
        at_once = np.bincount(table.pair, table.chance * prize, table.legal.size)
        at_once[~table.legal.ravel()] = -np.inf
        values = np.zeros(table.n_states + 1)  # END is the last
        for _ in range(max(1, min(_PLANNING // len(prize), 300 + table.n_states))):
            later = np.bincount(table.pair, table.chance * values[table.next], len(at_once))
            q = (at_once + 0.9999 * later).reshape(table.legal.shape)
            values[:-1] = np.maximum.reduce(list(q.T))
        return q.argmax(axis=1).tolist().__getitem__

    def _play(self, choose: Strategy, seen: dict[tuple[int, int], Counter], longest: float) -> None:
        steps = 0
        for _ in range(_EPISODES):
            for here, action, outcome in self._episode(choose, min(longest, self._longest)):
                seen[here, action][outcome] += 1
                steps += 1
            if steps >= _STEPS:
                return

    def _episode(self, choose: Strategy, longest: float) -> Iterator[tuple[int, int, tuple]]:
        entries, here = self._table.entries, self._reset()
        if here not in entries:
            raise UntrustedError(_DISAGREES)
        for time in itertools.count(1):
            action = choose(entries[here])
            there, reward, truncated = self._step(action)
            yield here, action, (there, reward)
            if there is None or time >= longest:
                return
            if there not in entries or self._is_an_end(entries[here], action):
                # The table ends here though P goes on, as it does where a state absorbs.
                if not truncated:
                    self._check_absorbs(there)
                return
            if truncated:
                raise UntrustedError("it cuts episodes short in a way that P does not show")
            here = there

    def _check_absorbs(self, observation: int) -> None:
        for action in range(len(self._moves)):
            if self._row(observation, action):
                there, reward, truncated = self._step(action)
                if reward != 0 or there not in (observation, None):
                    raise UntrustedError(_DISAGREES)
                if there is None or truncated:
                    return

    def _is_an_end(self, state: int, action: int) -> bool:
        return all(self._table.next[i] == END for i in self._table.outcomes(state, action))

    def _reset(self) -> int:
        return self._number(self._env.reset()[0])

    def _step(self, action: int) -> tuple[int | None, float, bool]:
        following, reward, terminated, truncated, _ = self._env.step(self._moves[action])
        return None if terminated else self._number(following), float(reward), truncated

    def _number(self, observation: Any) -> int:
        try:
            return self._numbers.of(observation)
        except McplayError as error:
            raise UntrustedError("it leaves its own observation space") from error

    def _judge(self, seen: dict[tuple[int, int], Counter], starts: Counter | None = None) -> None:
        values = self._game.observations.values()

        def by_parts(outcomes: Any) -> dict[SeenOutcome, Any]:
            totals: dict[SeenOutcome, Any] = defaultdict(int)
            for (observation, reward), amount in outcomes:
                following = None if observation is None else _parts(values[observation])
                if amount:
                    totals[following, float(reward)] += amount
            return totals

        samples = []
        for (observation, action), counts in seen.items():
            row = [
                ((there, paid), chance) for chance, there, paid in self._row(observation, action)
            ]
            state = _parts(values[observation])
            samples.append(Sample(state, action, by_parts(counts.items()), by_parts(row)))
        if starts:
            table = self._table
            listed = zip(table.observed.tolist(), table.start.tolist(), strict=True)
            came, chances = (
                by_parts(((start, 0), amount) for start, amount in pairs)
                for pairs in (starts.items(), listed)
            )
            samples.append(Sample(None, None, came, chances))
        if plainest(samples):
            raise UntrustedError(_DISAGREES)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class TriedGame(Game):
    """A game whose table came from someone's own `P`, with a copy of the environment to try."""

    trial: Trial | None = None


def as_played(game: Game, policy: np.ndarray) -> Game:
    """The game to report `policy` on: itself, or one with no table if play contradicts `P`."""
    if not isinstance(game, TriedGame) or game.trial is None:
        return game
    try:
        game.trial.play_policy(policy)
    except UntrustedError as doubt:
        return Game(
            game.name,
            *game.spaces,
            time_limit=game.time_limit,
            make_env=game.trial.make_env,
            why_no_table=str(doubt),
            recipe=game.recipe,
        )
    return game


def _drawing(weights: np.ndarray, luck: np.random.Generator) -> Strategy:
    bounds = weights.cumsum(axis=1)
    return lambda state: int(bounds[state].searchsorted(luck.random() * bounds[state, -1], "right"))


def _parts(value: Any) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else (value,)
