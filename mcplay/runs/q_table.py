"""A Q-table at one moment, with the truth laid beside it. Showing, scoring and playing take one."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.mdp.policy import deterministic, is_policy
from mcplay.runs.environment_player import played_score
from mcplay.runs.history import Curve, History, MapChange, SinceChange
from mcplay.runs.rms_error import ErrorMeasure, optimal_q
from mcplay.solver import rounding
from mcplay.solver.optimum import Solution, solution_if_any
from mcplay.solver.scoring import Losses, Score, expected_visits, losses


@dataclass(frozen=True, eq=False)
class QTable:
    """It never changes, so any thread may read it. `Run.table` makes one, and so does `of`.

    Arrays are flat: (observations, actions), or (observations,). What takes work to find out is
    found when it is first asked for.
    """

    game: Game
    label: str  # "on-policy, 4-step returns", "Mine", "imported from chart.csv"
    q: np.ndarray  # -inf for an illegal action
    actions: np.ndarray  # the greedy ones, the lowest among equals
    visited: np.ndarray  # whether the table says anything there
    counts: np.ndarray
    standard_errors: np.ndarray  # NaN where there is none
    gamma: float = 1.0  # of the values in `q`
    score_gamma: float = 1.0  # of its value, its regret and its mistakes
    known_score: Score | None = None

    # How it was learned. A table from elsewhere has none of this.
    seed: int | None = None
    settings: Settings | None = None  # of one of mcplay's own methods
    chooses_starts: bool = False
    epsilon: float | None = None
    totals: np.ndarray = field(default_factory=lambda: np.zeros(inputs.TOTALS))
    usual_episodes: int = 0
    max_steps: int = 0
    history: History | None = None
    since_change: SinceChange | None = None
    epsilon_changes: tuple[tuple[int, float, float], ...] = ()  # episode, ε before, ε after
    map_changes: tuple[MapChange, ...] = ()
    v: np.ndarray | None = None  # of a learner that keeps a given policy's V

    @classmethod
    def of(cls, game: Game, q: np.ndarray, label: str, gamma: float = 1.0) -> "QTable":
        """A table that was not learned here. It is judged at its own `gamma`."""
        q = np.where(game.legal, np.asarray(q, float).reshape(game.shape), -np.inf)
        everywhere = np.ones(game.observations.size, dtype=bool)
        no_counts, no_errors = np.zeros(game.shape, np.int64), np.full(game.shape, np.nan)
        return cls(game, label, q, q.argmax(axis=1), everywhere, no_counts, no_errors, gamma, gamma)

    @classmethod
    def optimal(cls, solution: Solution) -> "QTable":
        q = np.nan_to_num(solution.flat_q)
        table = cls.of(solution.game, q, "the exact solution", solution.gamma)
        # Under a time limit the best table need not be greedy in the exact q.
        return replace(table, actions=solution.actions)

    @property
    def trained(self) -> bool:
        return self.history is not None

    @property
    def episodes(self) -> int:
        return int(self.totals[inputs.EPISODES])

    @property
    def steps(self) -> int:
        return int(self.totals[inputs.STEPS])

    @property
    def cut(self) -> int:
        """How many episodes reached the step cap or the time limit."""
        return int(self.totals[inputs.CUT])

    @property
    def changed_at(self) -> int:
        """The episode at which the map was last edited."""
        return self.map_changes[-1].episode if self.map_changes else 0

    @cached_property
    def policy(self) -> np.ndarray:
        return deterministic(self.actions, self.game.actions.size)

    @cached_property
    def has_values(self) -> bool:
        """An imported strategy chart has none: its table only marks each choice with a 1."""
        return self.trained or not is_policy(self.game, self.q)

    @property
    def values(self) -> np.ndarray:
        """(observations,) the greedy action's Q. NaN where the table says nothing."""
        return np.where(self.visited & self.has_values, self.q.max(axis=1), np.nan)

    @property
    def is_scored(self) -> bool:
        """False while it would take sampling to find the score."""
        return self.game.table is not None or self.known_score is not None

    @cached_property
    def score(self) -> Score:
        """The greedy policy's, at `score_gamma`: exact if the game has a table, else sampled."""
        if self.known_score:
            return self.known_score
        return reported_score(
            self.game, self.policy, (self.seed or 0) + self.steps, self.score_gamma
        )

    def curve(self, since_change: bool = False) -> Curve:
        """The learning curve: of the whole run, or of the part since its map was edited."""
        value = self.score.value if self.game.table else math.nan
        part = self.since_change if since_change else None
        before, history = part or (0, self.history)
        history = history or History(self.error_measure, self.score_gamma)
        return history.curve(
            self.totals - before, -math.inf if value is None else value, self.rms_error
        )

    def regrets(self, since_change: bool = False) -> np.ndarray:
        """At each point of the curve. NaN where it is not known, and inf where the policy loops."""
        noise = rounding.decimals(rounding.tie(self.game.table))
        return np.round(self.optima(since_change) - self.curve(since_change).value, noise)

    def optima(self, since_change: bool = False) -> np.ndarray:
        """At each point of the curve, the optimum of the map that it was scored on."""
        now = self.solution.value if self.solution else math.nan
        changes = () if since_change else self.map_changes
        values = np.array([*(change.optimum_before for change in changes), now])
        episodes = self.curve(since_change).episodes
        maps = np.searchsorted([change.episode for change in changes], episodes)
        maps[-1:] = len(changes)  # the last point is now
        return values[maps]

    @property
    def solution(self) -> Solution | None:
        """What it is judged against."""
        return solution_if_any(self.game, self.score_gamma)

    @property
    def true_q(self) -> np.ndarray:
        """What `q` would be if it were exact, and so at its own γ. NaN where that is not known."""
        return optimal_q(self.game, self.gamma, self.chooses_starts)

    @cached_property
    def rms_error(self) -> float:
        """From the true values, of what `error_measure.about` says. NaN if they are not known."""
        return self.error_measure.of((self.q if self.v is None else self.v)[self.game.live])

    @property
    def error_measure(self) -> ErrorMeasure:
        return self.history.measure if self.history else ErrorMeasure(self.game, self.gamma)

    @cached_property
    def met(self) -> np.ndarray:
        """(observations,) how often in an episode the greedy policy is there."""
        return expected_visits(self.game, self.policy)[0].sum(axis=1)

    @cached_property
    def lost(self) -> Losses:
        """What each choice of the greedy policy loses. Nothing, where there is no solution."""
        if self.solution is None:
            return Losses(*np.zeros((2, *self.game.shape)))
        return losses(self.solution, self.policy)

    @cached_property
    def gaps(self) -> np.ndarray:
        """(observations,) what the greedy action costs each time that it is taken there."""
        return np.take_along_axis(self.lost.gaps, self.actions[:, None], axis=1)[:, 0]

    @cached_property
    def costs(self) -> np.ndarray:
        """(observations,) what the greedy action there costs in an episode."""
        return self.lost.costs.sum(axis=1)

    def wrong_cells(self) -> list[int]:
        """Visited observations where the greedy action is not optimal, the costliest first."""
        wrong = np.flatnonzero((self.gaps > 0) & self.visited)
        return wrong[np.lexsort((-self.gaps[wrong], -self.costs[wrong]))].tolist()


def reported_score(game: Game, policy: np.ndarray, seed: int, gamma: float) -> Score:
    """A policy's score at `gamma`, with the undiscounted one beside it."""
    score = played_score(game, policy, seed, gamma)
    return replace(score, undiscounted=played_score(game, policy, seed)) if gamma < 1 else score
