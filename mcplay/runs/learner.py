"""What a run holds: something that knows action values, and may be able to learn more."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning.kernel_inputs import ActionValues, EpisodeBuffer
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.runs.environment_player import EnvironmentPlayer


class Playing(NamedTuple):
    """What a run lends to its learner to play with."""

    settings: Settings
    rng: np.ndarray
    episode: EpisodeBuffer
    totals: np.ndarray


class Learner:
    """By itself, all that a save or a copy keeps of a person's learner: its name and its table.

    `CompiledLearner` and `PlainLearner` are the two that can play.
    """

    compiled = False
    own: Any = None  # the person's object, while it is here

    def __init__(self, name: str, values: ActionValues) -> None:
        self.name, self.values = name, values
        self.last_length = 0  # of the episode that it played last

    def catch_up(self) -> None:
        """Bring `values` up to date, if learning does not keep them so."""

    def check_trainable(self) -> None:
        raise McplayError(
            f"This is the table that {self.name} learned, without {self.name} itself, "
            "so it cannot learn on. Train a new one."
        )

    def player(self, playing: Playing, stepper: EnvironmentPlayer) -> Callable[[], None]:
        """A function that plays one episode through `stepper`, learns from it and counts it."""
        raise NotImplementedError

    def change_game(self, game: Game) -> None:
        """Learn on in a game with the same observations and actions."""
        raise McplayError(f"{self.name} cannot be moved to another map in the middle of a run.")

    def take_back_episode(self) -> None:
        """Forget what was learned during an episode that was broken off."""

    def copy(self) -> "Learner":
        self.catch_up()
        return Learner(self.name, copy.deepcopy(self.values))
