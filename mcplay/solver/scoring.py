"""How good a policy is, and where it goes wrong. Policies here are (observations, actions)."""

import math
from dataclasses import dataclass

import numpy as np

from mcplay.games.game import Game
from mcplay.solver import evaluation
from mcplay.solver.optimum import TIE, NoOptimumError, solve, start_value
from mcplay.words import number

NEAR_TIE = 0.02
"""Actions closer than this take some 10,000 returns of ±1 each to tell apart."""


@dataclass(frozen=True)
class Score:
    """A policy's expected undiscounted return, within the game's time limit if it has one."""

    value: float | None  # None for a policy that may never finish
    optimal_value: float | None
    interval: tuple[float, float] | None = None  # 95%, for a sampled score alone
    scored: bool = True  # False if the environment failed, so that nothing is known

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
        regret = round(self.optimal_value - self.value, 10)
        return regret if regret > TIE else 0.0

    @property
    def brief(self) -> str:
        """For a narrow column. A sampled value has ≈."""
        if self.value is None:
            return "loops" if self.scored else "–"
        return "≈" * (not self.exact) + number(self.value)

    def as_dict(self) -> dict[str, object]:
        names = ("value", "optimal_value", "regret", "finishes", "exact")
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
        return f"{number(self.value)} ± {number(self.interval[1] - self.value)} (sampled)"


NOT_SCORED = Score(None, None, (-math.inf, math.inf), scored=False)


@dataclass(frozen=True)
class Mistake:
    """A wrong choice. The `cost`s of all of a finishing policy's mistakes sum to its regret."""

    observation: int
    action: int
    better: int
    gap: float  # lost each time that the choice is made
    cost: float  # lost per episode: the gap times how often the policy is there

    def describe(self, game: Game) -> str:
        action, better = game.action_name(self.action), game.action_name(self.better)
        return f"{game.describe(self.observation)}: {action}, but {better} is better"


def exact_value(game: Game, policy: np.ndarray, gamma: float = 1.0) -> float | None:
    """The expected return from the start, or None if at γ = 1 the policy may never finish."""
    table = game.require_table("An exact value")
    steps = evaluation.horizon(table, game.time_limit)
    value = start_value(table, evaluation.state_values(table, policy[table.observed], gamma, steps))
    return value if math.isfinite(value) else None


def optimal_value(game: Game) -> float | None:
    try:
        return solve(game).value if game.table else None
    except NoOptimumError:
        return None


def exact_score(game: Game, policy: np.ndarray) -> Score:
    return Score(exact_value(game, policy), optimal_value(game))


def expected_visits(game: Game, policy: np.ndarray) -> tuple[np.ndarray, float]:
    """Visits per episode to each (observation, action), and the chance of running out of time."""
    table = game.require_table("Counting visits")
    by_state, unfinished = evaluation.visits(table, policy[table.observed], game.time_limit)
    visits = np.zeros(game.shape)
    np.add.at(visits, table.observed, by_state)
    return visits, unfinished


def wrong_cells(game: Game, actions: np.ndarray) -> np.ndarray:
    """(observations,) what taking `actions` costs there. 0 where they are optimal, or not known."""
    if optimal_value(game) is None:
        return np.zeros(len(actions))
    return np.take_along_axis(solve(game).gaps, actions[:, None], axis=1)[:, 0]


def mistakes(game: Game, policy: np.ndarray) -> list[Mistake]:
    """The policy's wrong choices in states that it reaches, costliest first."""
    if optimal_value(game) is None:
        return []
    solution = solve(game)
    visits, _ = expected_visits(game, policy)
    found = [
        Mistake(s, a, int(solution.actions[s]), gap, gap * float(visits[s, a]))
        for s, a in np.argwhere((visits > 0) & (solution.gaps > 0)).tolist()
        for gap in [float(solution.gaps[s, a])]
    ]
    return sorted(found, key=lambda mistake: -mistake.cost)
