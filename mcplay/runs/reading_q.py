"""A plain learner's `q` as an array. It is read often, and reading never changes it."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from mcplay.errors import reason
from mcplay.mdp.game import Game
from mcplay.runs.learner_code import LearnerError

_LARGEST = 1e100  # that a save takes


class QReader:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._observation, self._action = cache(game.observations.index), cache(game.actions.index)

    def read(self, q: Any) -> np.ndarray:
        """(observations, actions) from `q[observation][action]` or `q[observation, action]`.

        An action that is missing, NaN or -inf never beats one that is there.
        """
        table = np.full(self._game.shape, np.nan)
        try:
            if isinstance(q, Mapping):
                for place, value in self._entries(q):
                    table[place] = value
            else:
                table[self._game.live] = self._live_rows(np.asarray(q, np.float64))
        except (TypeError, ValueError, OverflowError) as error:
            raise LearnerError(f"Cannot read the learner's q: {reason(error)}.") from None
        known = (table > -np.inf) & self._game.legal
        runaway = (known & (np.abs(table) >= _LARGEST)).any(axis=1)
        if runaway.any():
            where = self._game.describe(int(runaway.argmax()))
            raise LearnerError(f"The learner's q has grown without bound in {where}.")
        lowest = np.where(known, table, np.inf).min(axis=1, keepdims=True)
        return np.where(known, table, np.where(lowest < np.inf, np.nextafter(lowest, -np.inf), 0))

    def _entries(self, q: Mapping) -> Iterator[tuple[Any, Any]]:
        """By `items`, since looking up a key would add it to a defaultdict."""
        n_actions = self._game.actions.size
        for key, row in q.items():
            if key is None:  # what `learn_step` is given for the end
                continue
            if isinstance(row, Mapping):
                for action, value in row.items():
                    yield (self._observation(key), self._action(action)), value
            elif np.ndim(row):
                if np.size(row) != n_actions:
                    raise ValueError(f"q[{key}] has {np.size(row)} values, for {n_actions} actions")
                yield self._observation(key), self._by_action(np.asarray(row))
            elif not isinstance(key, tuple) or len(key) != 2:
                raise ValueError(f"q[{key}] is one number, and not one for each action")
            elif key[0] is not None:
                yield (self._observation(key[0]), self._action(key[1])), row

    def _live_rows(self, q: np.ndarray) -> np.ndarray:
        """Any array that the observations index will do, however much spare room it has."""
        observations, actions = self._game.spaces
        parts = np.unravel_index(self._game.live, observations.shape)
        n = len(parts)
        if q.shape[n:] == actions.shape:
            places = tuple(map(np.add, parts, observations.starts))
            sizes = zip(places, q.shape, strict=False)
            if all(-size <= place.min() and place.max() < size for place, size in sizes):
                return self._by_action(q[places])
        if q.shape not in (self._game.shape, observations.shape + actions.shape):
            raise ValueError(f"its shape is {q.shape}, not {observations.shape + actions.shape}")
        return q.reshape(self._game.shape)[self._game.live]

    def _by_action(self, rows: np.ndarray) -> np.ndarray:
        """With actions of -1, 0 and 1, `row[-1]` is the first action's value."""
        actions = self._game.actions
        if not actions.is_tuple and -actions.size <= actions.starts[0] < 0:
            rows = np.roll(rows, -actions.starts[0], axis=-1)
        return rows.reshape(-1, actions.size)
