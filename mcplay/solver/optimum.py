"""The optimal policy and its values, and the other policies that have names."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.policy import deterministic, uniform
from mcplay.mdp.space import Value, shaped
from mcplay.solver import control, evaluation, rounding, time_limit
from mcplay.solver.evaluation import start_value


class NoOptimumError(McplayError):
    """At γ = 1 with no time limit, the game has no finite best return."""


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A solved game.

    Under a time limit, values are those of a player who sees the clock, with all of the time still
    to run. A table cannot see it, so actions and gaps are those of the best table to be found.
    """

    game: Game
    table: OutcomeTable
    gamma: float
    state_q: np.ndarray  # (states, actions)
    greedy: np.ndarray  # (states,) an action with the highest of `state_q`

    def __repr__(self) -> str:
        return f"Solution({self.game.name!r}, gamma={self.gamma:g}, value={self.value})"

    @cached_property
    def value(self) -> float:
        """The expected return of optimal play from the start."""
        starts = np.flatnonzero(self.table.start)
        v = np.zeros(self.table.n_states)
        v[starts] = self.state_q[starts].max(axis=1)
        return start_value(self.table, v)

    @property
    def tie(self) -> float:
        """In this game, values closer than this differ by rounding alone."""
        return rounding.tie(self.table, self.value)

    @property
    def near_tie(self) -> float:
        """In this game, actions closer than this are hard to tell apart by sampling."""
        return rounding.near_tie(self.table)

    @property
    def limit(self) -> int | None:
        """The time limit, if an episode can outlast it."""
        return evaluation.binding_limit(self.table, self.game.time_limit)

    @cached_property
    def _best_table(self) -> time_limit.Candidate:
        if self.limit is None:
            return time_limit.Candidate(self.value, self.greedy)
        return time_limit.best_table(self.table, self.gamma, self.limit, self.greedy, self.value)

    @property
    def state_actions(self) -> np.ndarray:
        """(states,) the actions of the policy `optimal`."""
        return self._best_table.actions

    @property
    def shortfall(self) -> float:
        """How far the policy `optimal` falls short of `value`, under a time limit."""
        return max(rounding.beyond(self.value - self._best_table.value, self.tie), 0.0)

    @property
    def clock_regret(self) -> float:
        """The `shortfall` if it is proved that no table can avoid it, and otherwise 0."""
        return self.shortfall if self._best_table.proved else 0.0

    @cached_property
    def state_gaps(self) -> np.ndarray:
        """(states, actions) what each action costs, next to the one that `optimal` takes."""
        if self.limit is None:
            return self._gaps(
                self.state_q.max(axis=1, keepdims=True), self.state_q, self.table.legal
            )
        q = time_limit.usual_q(self.table, self.gamma, self.limit, self.state_actions)
        taken = np.take_along_axis(q, self.state_actions[:, None], axis=1)
        return self._gaps(taken, q, self.table.legal)

    @cached_property
    def actions(self) -> np.ndarray:
        """(observations,) the number of an optimal action."""
        actions = np.zeros(self.game.observations.size, dtype=np.int64)
        actions[self.table.observed] = self.state_actions
        return actions

    @cached_property
    def policy(self) -> np.ndarray:
        """(observations, actions) the optimal policy as chances."""
        return deterministic(self.actions, self.table.n_actions)

    @cached_property
    def flat_q(self) -> np.ndarray:
        """(observations, actions) Q*."""
        return self.observed_q(None)

    @cached_property
    def gaps(self) -> np.ndarray:
        """(observations, actions) what each action costs, next to the best one."""
        if self.limit is None:
            return self._gaps(self.flat_q.max(axis=1, keepdims=True), self.flat_q, self.game.legal)
        gaps = np.zeros(self.game.shape)
        gaps[self.table.observed] = self.state_gaps
        return gaps

    @property
    def q(self) -> np.ndarray:
        """Q*, indexed by Gymnasium's observation, then action. NaN where play never is."""
        return shaped(self.flat_q.copy(), self.game.observations, self.game.actions)

    @property
    def v(self) -> np.ndarray:
        """V*, indexed by Gymnasium's observation."""
        return shaped(self.flat_q.max(axis=1), self.game.observations)

    def act(self, observation: Any) -> Value:
        return self.game.actions.value(self.actions[self.game.state(observation)])

    def observed_q(self, first: np.ndarray | None) -> np.ndarray:
        """Q* by observation, with look-alike states weighed as episodes from `first` meet them."""
        table = self.table
        met = evaluation.look_alike_weights(table, self.policy[table.observed], first)
        weights = met.sum(axis=1, keepdims=True)
        q = evaluation.by_observation(table, self.game.observations.size, self.state_q, weights)
        return q.round(rounding.decimals(rounding.tie(table)) + 2)

    def _gaps(self, best: np.ndarray, q: np.ndarray, legal: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # where no action finishes, none is worse
            gaps = best - q
        tie = np.maximum(rounding.tie(self.table), rounding.ROUNDING * np.abs(best))
        return np.where(legal, np.where(gaps > tie, gaps, 0.0), np.inf)


def solve(game: Game, gamma: float = 1.0) -> Solution:
    return _solve(game, float(gamma))


@lru_cache(maxsize=32)
def _solve(game: Game, gamma: float) -> Solution:
    table = game.require_table("An exact solution")
    limit = evaluation.binding_limit(table, game.time_limit)
    q, actions = control.within(table, gamma, limit) if limit else control.to_the_end(table, gamma)
    solution = Solution(game, table, gamma, q, actions)
    if not np.isfinite(solution.value):
        cause = (
            "going round a loop pays more than ending"
            if solution.value > 0
            else "no way of playing is sure to reach an end"
        )
        raise NoOptimumError(
            f"{game.name} has no optimum at γ = 1, as {cause}. "
            "Give it a time limit, or use γ below 1."
        )
    return solution


def solution_if_any(game: Game, gamma: float = 1.0) -> Solution | None:
    """None for a game that has no outcome table, or no optimum."""
    try:
        return solve(game, gamma) if game.table else None
    except NoOptimumError:
        return None


def policy_names(game: Game) -> list[str]:
    return [*(["optimal"] if game.table else []), "random", *game.policy_names]


def built_in_policy(game: Game, name: str, gamma: float = 1.0) -> np.ndarray | None:
    """The policy of that name as (observations, actions), or None if there is none."""
    name = name.lower()
    if name == "optimal":
        return solve(game, gamma).policy
    if name == "random":
        return uniform(game)
    actions = game.named_actions(name)
    return None if actions is None else deterministic(actions, game.actions.size)
