"""A game's ladder: opponents from hopeless to perfect, whose exact values rise.

Training cannot promise that. On the cliff a learner goes from looping for ever to nearly perfect
with little between. So a rung is optimal play that sometimes goes wrong, and its value is checked.
"""

from functools import lru_cache

import numpy as np

from mcplay.match.levels import RUNGS
from mcplay.match.opponent import Opponent
from mcplay.mdp.game import Game
from mcplay.solver.optimum import solve

_SLOPPINESS = (0.7, 0.45, 0.25, 0.12, 0.04)  # at most, for each rung below the top
_LEFT = 0.7  # the most that a rung may keep of the regret of the one below
_LEAST_SLOPPY = 1e-9


@lru_cache(maxsize=8)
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


def rung_values(game: Game) -> dict[str, str]:
    return {name: rung.score.brief for name, rung in ladder(game).items()}


def _rarity(game: Game) -> np.ndarray:
    """(observations, actions) from 0.5 for the game's cheapest mistake to 2 for its costliest.

    Costs count only by their order, so the size of a game's rewards makes no difference. An action
    that is illegal, or after which there is no way to finish, is infinitely rare.
    """
    gaps = solve(game).gaps
    costs = gaps[game.live]
    costs = np.sort(costs[np.isfinite(costs) & (costs > 0)].round(6))
    cheaper = np.searchsorted(costs, gaps.round(6)) / max(len(costs), 1)
    return np.where(np.isfinite(gaps) & game.legal, 0.5 + 1.5 * cheaper, np.inf)


def _sloppy(game: Game, rarity: np.ndarray, sloppiness: float) -> np.ndarray:
    """A policy that is perfect at a sloppiness of 0, and nears random play towards 1."""
    astray = sloppiness**rarity / game.legal.sum(axis=1, keepdims=True)
    return astray + solve(game).policy * (1 - astray.sum(axis=1, keepdims=True))
