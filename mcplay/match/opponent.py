"""The agent on the other side of a match."""

import math
import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcplay.errors import McplayError
from mcplay.match.levels import RUNGS
from mcplay.match.round import Round
from mcplay.mdp import policy
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, ways_to
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import solve
from mcplay.solver.scoring import Score, exact_score, expected_visits

_USUAL_EPSILON = 0.1
# An agent that could finish, but only by a fluke, gets this long.
_LEAST_PATIENCE = 500  # steps
_PATIENCE = 10  # times the steps that optimal play takes


@dataclass(frozen=True, eq=False)
class Opponent:
    game: Game
    name: str
    policy: np.ndarray  # (observations, actions)
    rung: str = ""  # if it is on the ladder

    @classmethod
    def optimal(cls, game: Game) -> "Opponent":
        return cls(game, "optimal play", solve(game).policy, RUNGS[-1])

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
        return ways_to(table, self.policy[table.observed].ravel()[table.pair] > 0, [END]) < 0
