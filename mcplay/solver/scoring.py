"""How good a policy is, and where it goes wrong. Policies here are (observations, actions)."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import Event
from mcplay.mdp.space import Value
from mcplay.solver import evaluation, rounding, time_limit
from mcplay.solver.optimum import Solution, solution_if_any
from mcplay.words import number


@dataclass(frozen=True)
class Score:
    """A policy's expected return at `gamma`, within the game's time limit if it has one."""

    value: float | None  # None for a policy that may never finish
    optimal_value: float | None
    interval: tuple[float, float] | None = None  # 95%, for a sampled score alone
    scored: bool = True  # False if the environment failed, so that nothing is known
    gamma: float = 1.0
    clock_regret: float = 0.0  # the part of the regret that provably no table can avoid
    undiscounted: "Score | None" = None  # the same policy's, beside a run's score at a γ below 1
    tie: float = field(default=rounding.TIE, repr=False, compare=False)  # as `Solution.tie`

    @property
    def exact(self) -> bool:
        return self.interval is None

    @property
    def finishes(self) -> bool:
        return self.value is not None

    @property
    def regret(self) -> float | None:
        if self.value is None or self.optimal_value is None:
            return None
        return max(rounding.beyond(self.optimal_value - self.value, self.tie), 0.0)

    @property
    def brief(self) -> str:
        """For a narrow column. A sampled value has ≈."""
        if self.value is None:
            return "endless" if self.scored else "–"
        return ("" if self.exact else "≈") + number(self.value)

    def as_dict(self) -> dict[str, object]:
        names = ("value", "optimal_value", "regret", "clock_regret", "finishes", "exact")
        interval = self.interval if self.finishes else None
        found = {name: getattr(self, name) for name in names} | {"interval": interval}
        return found if self.scored else found | {"finishes": None}

    def __str__(self) -> str:
        if not self.scored:
            return "not scored"
        if self.value is None:
            return "never finishes" if self.exact else "did not finish (sampled)"
        if self.interval is None:
            return number(self.value)
        if self.interval[0] == self.interval[1]:  # a sample with no spread supports no error bar
            return f"{number(self.value)} (sampled)"
        return f"{number(self.value)} ± {number(self.interval[1] - self.value)} (sampled)"


NOT_SCORED = Score(None, None, (-math.inf, math.inf), scored=False)


@dataclass(frozen=True)
class Mistake:
    """A wrong choice. A finishing policy's `cost`s sum to what it loses to the policy `optimal`."""

    observation: Any  # these three are as the environment has them
    action: Value
    better: Value
    gap: float  # lost each time that the choice is made; under a time limit, on average
    cost: float  # lost per episode: the gap times how often the policy is there

    def names(self, game: Game) -> tuple[str, str, str]:
        """The observation and the two actions, in words."""
        action, better = (
            game.action_name(game.actions.index(a)) for a in (self.action, self.better)
        )
        return game.describe(game.state(self.observation)), action, better

    def describe(self, game: Game) -> str:
        return "{}: {}, but {} is better".format(*self.names(game))


def exact_value(game: Game, policy: np.ndarray, gamma: float = 1.0) -> float | None:
    """The expected return from the start, or None if at γ = 1 the policy may never finish."""
    table = game.require_table("An exact value")
    steps = evaluation.horizon(table, game.time_limit)
    v = evaluation.state_values(table, _by_state(game, policy), gamma, steps)
    value = evaluation.start_value(table, v)
    return value if math.isfinite(value) else None


def _by_state(game: Game, policy: np.ndarray) -> np.ndarray:
    """(states, actions) the policy, which must keep to the legal actions wherever it goes."""
    table = game.require_table("An exact value")
    policy = policy[table.observed]
    illegal = (policy > 0) & ~table.legal
    if illegal.any():
        illegal &= evaluation.reachable(table, policy, table.start[:, None] * policy)[:, None]
        for state, action in np.argwhere(illegal)[:1].tolist():
            where, name = game.describe(table.observed[state]), game.action_name(action)
            raise McplayError(f"In {where} the policy takes {name}, which is not legal there.")
    return policy


def optimal_value(game: Game, gamma: float = 1.0) -> float | None:
    solution = solution_if_any(game, gamma)
    return solution.value if solution else None


def exact_score(game: Game, policy: np.ndarray, gamma: float = 1.0) -> Score:
    value, solution = exact_value(game, policy, gamma), solution_if_any(game, gamma)
    if solution is None:
        return Score(value, None, gamma=gamma)
    score = Score(value, solution.value, gamma=gamma, tie=solution.tie)
    if score.regret:
        return replace(score, clock_regret=min(solution.clock_regret, score.regret))
    return score


def expected_visits(game: Game, policy: np.ndarray) -> tuple[np.ndarray, float]:
    """Visits per episode to each (observation, action), and the chance of running out of time."""
    table = game.require_table("Counting visits")
    by_state, unfinished = evaluation.visits(table, policy[table.observed], game.time_limit)
    visits = np.zeros(game.shape)
    np.add.at(visits, table.observed, by_state)
    return visits, unfinished


def expected_outcomes(game: Game, policy: np.ndarray) -> np.ndarray:
    """(outcomes,) how often each comes about in an episode, on average."""
    table = game.require_table("Counting outcomes")
    return expected_visits(game, policy)[0].ravel()[table.observed_pair] * table.chance


def times_per_episode(game: Game, policy: np.ndarray, event: Event) -> float:
    """How often it happens in an episode, on average."""
    happens = game.require_table("Counting events").event & event > 0
    return float(expected_outcomes(game, policy)[happens].sum())


class Losses(NamedTuple):
    """What a policy's choices lose. Both are (observations, actions), and 0 for a right choice."""

    gaps: np.ndarray  # each time that the choice is made
    costs: np.ndarray  # in an episode; 0 where the policy never comes


def losses(solution: Solution, policy: np.ndarray) -> Losses:
    game, table = solution.game, solution.table
    by_state = _by_state(game, policy)
    if solution.limit is not None:
        return _losses_in_time(solution, solution.limit, policy)
    visits, gaps = np.zeros(game.shape), solution.gaps.copy()
    met, unfinished = evaluation.visits(table, by_state, None, gamma=solution.gamma)
    np.add.at(visits, table.observed, met)
    if unfinished and solution.gamma == 1:
        # Where steps are free, each step of a loop is as good as any, and yet it never ends.
        circling = np.zeros(game.shape, dtype=bool)
        circling[table.observed[evaluation.cannot_finish(table, by_state)]] = True
        circling &= visits > 0
        if not gaps[circling].any():
            gaps[circling & (solution.policy == 0)] = np.inf
    return Losses(gaps, np.where(visits > 0, gaps, 0) * visits)


def _losses_in_time(solution: Solution, limit: int, policy: np.ndarray) -> Losses:
    """Each choice is set against the best table's, with the time that is left when it is made."""
    game, table, best = solution.game, solution.table, solution.state_actions
    by_state = policy[table.observed]
    q, met = time_limit.timed_q(table, solution.gamma, limit, best, by_state)
    lost = np.take_along_axis(q, best[:, None], axis=1) - np.where(table.legal, q, 0)
    costs, visits = np.zeros((2, *game.shape))
    np.add.at(costs, table.observed, by_state * lost)
    np.add.at(visits, table.observed, by_state * met[:, None])
    costs = np.where(costs > solution.tie * np.minimum(visits, 1), costs, 0)
    # A choice can also gain on the best table's, at the times when this policy makes it. The
    # others share that gain, so that the costs still sum to what a table could have avoided.
    score = exact_score(game, policy, solution.gamma)
    if costs.any():
        costs *= max((score.regret or 0) - solution.shortfall, 0) / costs.sum()
    return Losses(np.divide(costs, visits, out=solution.gaps.copy(), where=visits > 0), costs)


def mistakes(game: Game, policy: np.ndarray, gamma: float = 1.0) -> list[Mistake]:
    """The policy's wrong choices in states that it reaches, costliest first."""
    solution = solution_if_any(game, gamma)
    if solution is None:
        return []
    gaps, costs = losses(solution, policy)
    observation, action = game.observations.native, game.actions.value
    found = [
        Mistake(
            observation(s),
            action(a),
            action(solution.actions[s]),
            gaps.item(s, a),
            costs.item(s, a),
        )
        for s, a in np.argwhere(costs > 0).tolist()
    ]
    return sorted(found, key=lambda mistake: -mistake.cost)
