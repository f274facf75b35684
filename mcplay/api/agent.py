"""Training, saving and loading agents."""

from pathlib import Path
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.files import saves as save_files
from mcplay.files.places import PathLike, is_table_file, save_path
from mcplay.games.catalog import GameLike, get_game
from mcplay.games.space import Value, shaped
from mcplay.learning.defaults import default_episodes
from mcplay.learning.settings import Settings
from mcplay.training.history import Curve
from mcplay.training.run import Run


class Agent:
    """A Q-table, with all that is needed to go on training it."""

    def __init__(self, run: Run, origin: save_files.Origin | None = None) -> None:
        self.run = run
        self.origin = origin

    def __repr__(self) -> str:
        return f"Agent({self.game!r}, method={self.method!r}, episodes={self.episodes})"

    @property
    def game(self) -> str:
        return self.run.game.name

    @property
    def method(self) -> str:
        return self.run.method

    @property
    def settings(self) -> Settings:
        return self.run.settings

    @property
    def episodes(self) -> int:
        return self.run.episodes

    @property
    def steps(self) -> int:
        return self.run.steps

    @property
    def cut(self) -> int:
        """How many episodes reached the step cap or the time limit."""
        return self.run.cut

    @property
    def q(self) -> np.ndarray:
        """Action values, indexed by Gymnasium's observation, then action. Read-only."""
        return self._table(self.run.q)

    @property
    def counts(self) -> np.ndarray:
        """How many updates each entry of `q` has had."""
        return self._table(self.run.counts)

    @property
    def curve(self) -> Curve:
        """Training reward and the greedy policy's exact value, over the run."""
        return self.run.curve()

    def act(self, observation: Any) -> Value:
        """The greedy action. Ties go to the lowest."""
        game = self.run.game
        return game.actions.value(self.run.q[game.state(observation)].argmax())

    def train(self, episodes: int | float) -> "Agent":
        """Play that many more episodes, with the result of having played them all at once."""
        self.run.play(episodes)
        return self

    def save(self, save: PathLike, *, force: bool = False, saves: PathLike | None = None) -> Path:
        """Save under a name, or at a path that ends in .npz, and return where.

        Without `force`, the only file that can be replaced is this agent's own.
        """
        self.origin = save_files.save(self.run, save_path(save, saves), force, self.origin)
        return self.origin.path

    def _table(self, flat: np.ndarray) -> np.ndarray:
        view = flat.view()
        view.flags.writeable = False
        return shaped(view, self.run.game.observations, self.run.game.actions)


def train(
    game: GameLike,
    method: str = Settings.method,
    episodes: int | float | None = None,
    **settings: Any,
) -> Agent:
    """Train a new agent on a built-in game, a Gymnasium id or an environment.

    `settings` are those of `mcplay train --help`: seed, textbook, gamma, epsilon, visits, …
    """
    run = Run.new(get_game(game), method=method, **settings)
    return Agent(run).train(default_episodes(run.game) if episodes is None else episodes)


def load(save: PathLike, *, game: "GameLike | None" = None, saves: PathLike | None = None) -> Agent:
    """Open a save. `game` is needed only to train on with an environment that it cannot hold."""
    if is_table_file(save, saves):
        raise McplayError(
            f"{save} is not a save. If it is a table, import it first: mcplay import."
        )
    origin = save_files.Origin.of(save_path(save, saves))
    return Agent(save_files.load(origin.path, None if game is None else get_game(game)), origin)
