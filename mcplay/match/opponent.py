"""The agent on the other side of a match."""

import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcplay.errors import McplayError
from mcplay.games import policy
from mcplay.games.game import Game
from mcplay.games.table import END, ways_to
from mcplay.match.round import Round
from mcplay.solver.optimum import solve
from mcplay.solver.scoring import Score, exact_score
from mcplay.training.finished_table import Learned

_USUAL_EPSILON = 0.1
_PATIENCE = 500  # steps, for an agent that could finish but only by a fluke


@dataclass(frozen=True, eq=False)
class Opponent:
    game: Game
    name: str
    policy: np.ndarray  # (observations, actions)

    @classmethod
    def optimal(cls, game: Game) -> "Opponent":
        return cls(game, "optimal play", solve(game).policy)

    @classmethod
    def from_run(cls, game: Game, run: Learned, kind: str, name: str) -> "Opponent":
        if run.game.spaces != game.spaces:
            raise McplayError(
                f"{name} is an agent for {run.game.name} and cannot play {game.name}."
            )
        if kind != "epsilon-greedy":
            return cls(game, name, run.policy)
        epsilon = run.epsilon or _USUAL_EPSILON
        return cls(
            game, f"{name}, ε = {epsilon:.2g}", policy.soften(run.policy, epsilon, game.legal)
        )

    @cached_property
    def score(self) -> Score:
        """Exact, and as it will really play: random moves included."""
        return exact_score(self.game, self.policy)

    def move(self, played: Round, rng: random.Random) -> None:
        """Take one turn, and give up if it is plain that the round will not end."""
        chances = self.policy[played.observation].tolist()
        played.act(rng.choices(range(len(chances)), chances)[0])
        if not played.done:
            been_here = any(d.observation == played.observation for d in played.decisions)
            trapped = been_here and self._trapped[played.state]
            played.lost = bool(trapped) or len(played.decisions) >= _PATIENCE

    @cached_property
    def _trapped(self) -> np.ndarray:
        table = self.game.require_table("A match")
        return ways_to(table, self.policy[table.observed].ravel()[table.pair] > 0, [END]) < 0
