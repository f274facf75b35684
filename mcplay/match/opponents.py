"""The agent on the other side of a match, and a game's ladder of them.

The ladder's exact values rise from hopeless to perfect. Training cannot promise that: on the cliff
a learner goes from looping for ever to nearly perfect with little between. So a rung is optimal
play that sometimes goes wrong, and its value is checked.
"""

import math
import random
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mcplay.errors import McplayError
from mcplay.match.levels import MOST_MAPS, RUNGS
from mcplay.match.round import Round
from mcplay.mdp import policy
from mcplay.mdp.game import Game
from mcplay.runs.q_table import QTable
from mcplay.solver import evaluation, rounding
from mcplay.solver.optimum import solve
from mcplay.solver.scoring import Score, exact_score, expected_visits

OPTIMAL_PLAY = "optimal play"  # the name that the top rung plays under

_USUAL_EPSILON = 0.1
# An agent that could finish, but only by a fluke, gets this long.
_LEAST_PATIENCE = 500  # steps
_PATIENCE = 10  # times the steps that optimal play takes

_SLOPPINESS = (0.7, 0.45, 0.25, 0.12, 0.04)  # at most, for each rung below the top
_LEFT = 0.7  # the most that a rung may keep of the regret of the one below
_LEAST_SLOPPY = 1e-9


@dataclass(frozen=True, eq=False)
class Opponent:
    game: Game
    name: str
    policy: np.ndarray  # (observations, actions)
    rung: str = ""  # if it is on the ladder

    @classmethod
    def optimal(cls, game: Game) -> "Opponent":
        return cls(game, OPTIMAL_PLAY, solve(game).policy, RUNGS[-1])

    @classmethod
    def from_table(cls, game: Game, table: QTable, kind: str, name: str) -> "Opponent":
        if table.game.spaces != game.spaces:
            raise McplayError(
                f"{name} is an agent for {table.game.name} and cannot play {game.name}."
            )
        # It may have learned a move, such as surrender, that these rules do not allow.
        allowed = (table.policy * game.legal).any(axis=1, keepdims=True)
        best = np.where(allowed, table.policy, policy.greedy(table.q, game.legal))
        if kind != "epsilon-greedy":
            return cls(game, name, best)
        epsilon = table.epsilon or _USUAL_EPSILON
        return cls(game, f"{name}, ε = {epsilon:.2g}", policy.soften(best, epsilon, game.legal))

    @cached_property
    def score(self) -> Score:
        """Exact, and as it will really play: random moves included."""
        return exact_score(self.game, self.policy)

    def move(self, played: Round, rng: random.Random) -> None:
        """Take one turn, and give up if it is plain that the round will not end."""
        chances = self.policy[played.observation].tolist()
        played.act(rng.choices(range(len(chances)), chances)[0])
        ended_by_the_clock = (self.game.time_limit or math.inf) <= self._patience
        if not played.done and not ended_by_the_clock:
            circling = self._trapped[played.state] and any(
                decision.observation == played.observation for decision in played.decisions
            )
            played.lost = bool(circling) or len(played.decisions) >= self._patience

    def prepared(self) -> "Opponent":
        """Itself, having worked out now what would otherwise delay its first move."""
        _ = self.score, self._patience, self._trapped, solve(self.game).state_gaps
        return self

    @cached_property
    def _patience(self) -> float:
        visits, _ = expected_visits(self.game, solve(self.game).policy)
        return max(_LEAST_PATIENCE, _PATIENCE * float(visits.sum()))

    @cached_property
    def _trapped(self) -> np.ndarray:
        table = self.game.require_table("A match")
        return evaluation.cannot_finish(table, self.policy[table.observed])


@lru_cache(maxsize=MOST_MAPS + 1)
def ladder(game: Game) -> dict[str, Opponent]:
    """By name, from the bottom. Where no choice matters, all are of course equally good."""
    rarity, rungs = _rarity(game), {}
    sloppiness, allowed = 1.0, np.inf
    for name, most in zip(RUNGS, _SLOPPINESS, strict=False):
        sloppiness = min(sloppiness, most)
        while True:
            rungs[name] = Opponent(game, name, _sloppy(game, rarity, sloppiness), name)
            regret = rungs[name].score.regret
            # What no policy can avoid, for want of a clock, is not held against it.
            avoidable = np.inf if regret is None else regret - solve(game).shortfall
            if (avoidable <= allowed and regret is not None) or sloppiness < _LEAST_SLOPPY:
                break
            sloppiness *= 0.6
        allowed = _LEFT * avoidable
    return rungs | {RUNGS[-1]: Opponent.optimal(game)}


def _rarity(game: Game) -> np.ndarray:
    """(observations, actions) from 0.5 for the game's cheapest mistake to 2 for its costliest.

    Costs count only by their order, so the size of a game's rewards makes no difference. An action
    that is illegal, or after which there is no way to finish, is infinitely rare.
    """
    gaps = solve(game).gaps.round(rounding.decimals(solve(game).tie))  # equal costs rank alike
    costs = gaps[game.live]
    costs = np.sort(costs[np.isfinite(costs) & (costs > 0)])
    cheaper = np.searchsorted(costs, gaps) / max(len(costs), 1)
    return np.where(np.isfinite(gaps) & game.legal, 0.5 + 1.5 * cheaper, np.inf)


def _sloppy(game: Game, rarity: np.ndarray, sloppiness: float) -> np.ndarray:
    """A policy that is perfect at a sloppiness of 0, and nears random play towards 1."""
    astray = sloppiness**rarity / game.legal.sum(axis=1, keepdims=True)
    return astray + solve(game).policy * (1 - astray.sum(axis=1, keepdims=True))
