"""Someone's finished table: it can be shown, scored and played against, but not trained."""

from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from mcplay.games import policy
from mcplay.games.game import Game
from mcplay.solver.scoring import Score
from mcplay.training.environment_player import played_score
from mcplay.training.history import Curve
from mcplay.training.map_changes import MapChange
from mcplay.training.run import Run


class FinishedTable:
    """It answers what a run does about its table. Arrays are (observations, actions)."""

    method = label = "imported"
    episodes = steps = cut = 0
    gamma = score_gamma = 1.0  # its own is not known, so it is judged without discount
    epsilon = None
    map_changes: tuple[MapChange, ...] = ()
    changed_at = 0
    epsilon_changes: tuple[tuple[int, float, float], ...] = ()
    chooses_starts = False

    def __init__(self, game: Game, q: np.ndarray, source: str) -> None:
        self.game, self.source = game, source
        self.q = np.where(game.legal, np.asarray(q, float).reshape(game.shape), -np.inf)
        self.known_score: Score | None = None

    @property
    def counts(self) -> np.ndarray:
        return np.zeros(self.game.shape, np.int64)

    @property
    def standard_errors(self) -> np.ndarray:
        return np.full(self.game.shape, np.nan)

    @property
    def visited(self) -> np.ndarray:
        return np.ones(self.game.observations.size, dtype=bool)

    @cached_property
    def actions(self) -> np.ndarray:
        """(observations,) the greedy action, the lowest among equals."""
        return self.q.argmax(axis=1)

    @property
    def policy(self) -> np.ndarray:
        return policy.deterministic(self.actions, self.game.actions.size)

    def score(self) -> Score:
        """The greedy policy's: exact if the game has a table, else sampled."""
        if self.known_score is None:
            self.known_score = played_score(self.game, self.policy, 0)
        return self.known_score

    def curve(self) -> Curve:
        return Curve(np.zeros(0, np.int64), *np.zeros((4, 0)))

    def copy(self) -> Self:
        return self  # it never changes


Learned: TypeAlias = Run | FinishedTable
"""What a save holds."""
