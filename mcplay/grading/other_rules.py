"""Noticing that a table was made for other rules, such as a lake without slips."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np

from mcplay.catalog import get_game
from mcplay.errors import McplayError
from mcplay.games.registry import BUILT_IN
from mcplay.mdp.game import Game
from mcplay.solver.scoring import Score, exact_score


def notes_on(game: Game, policy: np.ndarray, score: Score) -> list[str]:
    """A note for each of the game's relatives on which the policy is optimal, if not here."""
    if score.optimal_value is None or score.regret == 0:
        return []
    return [
        f"it is perfect with {arguments}, so it may have been made for those rules"
        for arguments, other in _relatives(game)
        if exact_score(other, policy, score.gamma).regret == 0
    ]


@lru_cache(maxsize=16)
def _relatives(game: Game) -> list[tuple[str, Game]]:
    """How to ask for each like game in which the same moves lead elsewhere, and that game."""
    table = game.require_table("Comparing rules")
    return [
        (arguments, other)
        for arguments, other in _candidates(game)
        if other.table and other.spaces == game.spaces and np.array_equal(other.legal, game.legal)
        if not np.array_equal(other.table.next, table.next)
    ]


def _candidates(game: Game) -> Iterator[tuple[str, Game]]:
    """Built-in games of the same stem, or else the environment with one of its switches flipped."""
    if game.recipe is None:
        return
    source, options = game.recipe.source, dict(game.recipe.options)
    if source in BUILT_IN:
        stem = source.partition("-")[0]
        kin = (name for name in BUILT_IN if name != source and name.partition("-")[0] == stem)
        yield from ((f"--game {name}", get_game(name)) for name in kin)
        return
    for name, value in (_usual_options(source) | options).items():
        if isinstance(value, bool):
            with suppress(McplayError):
                flipped = get_game(source, **options | {name: not value})
                yield f"--game-option {name}={not value}", flipped


def _usual_options(env_id: str) -> dict[str, object]:
    import gymnasium

    from mcplay.gym import ids

    spec = gymnasium.registry.get(env_id)
    return ids.usual_options(spec) if spec and spec.entry_point else {}
