"""The cliff, step by step."""

import random
from typing import NamedTuple

from mcplay.games import layout
from mcplay.games.game import Game
from mcplay.games.table import END
from mcplay.match.round import Round
from mcplay.words import plural


class Stride(NamedTuple):
    start: int  # squares, numbered as observations
    end: int
    fell_at: int | None
    slipped: bool


def stride(game: Game, start: int, action: int, following: int, reward: float) -> Stride:
    """What a step of the outcome table looks like on the board."""
    sideways = ((action + turn) % 4 for turn in (0, -1, 1))
    for square in (layout.aim(game, start, move) for move in sideways):
        tile = layout.tile(game, square)
        slipped = square != layout.aim(game, start, action)
        if tile == "C" and reward < -1:
            return Stride(start, following, square, slipped)
        if following == END and tile in "GH" and (tile == "H") == (reward == 0):
            return Stride(start, square, square if tile == "H" else None, slipped)
        if square == following and reward >= -1:
            return Stride(start, square, None, slipped)
    return Stride(start, start if following == END else following, None, True)


class Walk(Round):
    """Walks with the same `luck` slip the same way, left or right of their aim, at each step."""

    def __init__(self, game: Game, luck: int, start: int | None = None) -> None:
        table = game.require_table("A walk")
        super().__init__(game, int(table.start.argmax()) if start is None else table.entries[start])
        self.first_square = self.observation
        self.strides: list[Stride] = []
        self._luck = random.Random(luck)

    @property
    def falls(self) -> int:
        return sum(step.fell_at is not None for step in self.strides)

    def story(self) -> str:
        return plural(len(self.strides), "step") + f", {plural(self.falls, 'fall')}" * (
            self.falls > 0
        )

    def _move(self, action: int) -> tuple[int, float]:
        table = self.solution.table
        outcomes = table.outcomes(self.state, action)
        (outcome,) = self._luck.choices(outcomes, table.chance[outcomes].tolist())
        state, reward = int(table.next[outcome]), float(table.reward[outcome])
        following = END if state == END else int(table.observed[state])
        self.strides.append(stride(self.game, self.observation, action, following, reward))
        return state, reward
