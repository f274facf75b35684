"""Agents: training, saving and loading them, and their tables in and out."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from mcplay.api import progress
from mcplay.catalog import GameLike, get_game
from mcplay.errors import LearnerError, McplayError
from mcplay.learning.settings import Settings
from mcplay.mdp.equivalence import why_changed
from mcplay.mdp.game import Game
from mcplay.mdp.space import shaped
from mcplay.own_code.named import split_methods
from mcplay.own_code.plain_learner import learner_run
from mcplay.paths import PathLike, expanded
from mcplay.runs.history import Curve, EpisodeLog
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.solver.optimum import Solution
from mcplay.storage import saves as save_files
from mcplay.storage.export import export as export_table
from mcplay.storage.places import is_table_file, save_path
from mcplay.storage.policies import find_policy
from mcplay.storage.tables.meaning import ImportedTable
from mcplay.storage.tables.reading import open_file, read_object


class Agent:
    """A Q-table, with all that is needed to go on training it."""

    def __init__(
        self,
        run: Run,
        origin: save_files.Origin | None = None,
        refusal: str = "",
        notes: tuple[str, ...] = (),
    ) -> None:
        """`refusal` says why it cannot be trained on, if it cannot.

        `notes` say what was filled in, skipped or interpreted, if its table was imported.
        """
        self.run = run
        self.origin = origin
        self.notes = notes
        self._refusal = refusal

    def __repr__(self) -> str:
        return f"Agent({self.game!r}, method={self.run.label!r}, episodes={self.episodes})"

    @property
    def game(self) -> str:
        return self.run.game.name

    @property
    def method(self) -> str:
        return self.run.method

    @property
    def settings(self) -> Settings | None:
        """None for an imported table."""
        return self.run.settings if self.run.imported_from is None else None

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
        """Training reward, the greedy policy's exact value and the RMS error, over the run."""
        return self.run.curve()

    @property
    def returns(self) -> np.ndarray:
        """Each training episode's total reward, if it was trained with `log=True`."""
        return self._trained("log of episodes").logged["return"].copy()

    @property
    def discounted_returns(self) -> np.ndarray:
        """Each training episode's return at the agent's γ, if it was trained with `log=True`."""
        return self._trained("log of episodes").logged["discounted"].copy()

    @property
    def lengths(self) -> np.ndarray:
        """Each training episode's number of steps, if it was trained with `log=True`."""
        return self._trained("log of episodes").logged["length"].copy()

    @property
    def learner(self) -> Any:
        """The person's own object, if it was trained with `learner=`."""
        return self._trained("learner").learner.own

    def act(self, observation: Any) -> Any:
        """The greedy action. Ties go to the lowest."""
        game = self.run.game
        return game.actions.native(int(self.run.q[game.state(observation)].argmax()))

    def train(self, episodes: int | float | None = None) -> "Agent":
        """Play that many more episodes, with the result of having played them all at once."""
        try:
            progress.play(self.trainable_run(), episodes, self.run.label)
        except LearnerError as error:
            error.agent = self
            raise
        return self

    def trainable_run(self) -> Run:
        self.run.check_trainable()
        if self._refusal:
            raise McplayError(self._refusal)
        return self.run

    def save(self, save: PathLike, *, force: bool = False, saves: PathLike | None = None) -> Path:
        """Save under a name, or at a path that ends in .npz, and return where.

        Without `force`, the only file that can be replaced is this agent's own.
        """
        self.origin = save_files.save(self.run, save_path(save, saves), force, self.origin)
        return self.origin.path

    def _trained(self, wanted: str) -> Run:
        if self.run.imported_from is not None:
            raise McplayError(f"An imported table has no {wanted}. Train a new one.")
        return self.run

    def _table(self, flat: np.ndarray) -> np.ndarray:
        view = flat.view()
        view.flags.writeable = False
        return shaped(view, self.run.game.observations, self.run.game.actions)


def train(
    game: GameLike,
    method: str = Settings.method,
    episodes: int | float | None = None,
    *,
    learner: Any = None,
    log: bool = False,
    **settings: Any,
) -> Agent:
    """Train a new agent on a built-in game, a Gymnasium id or an environment.

    `settings` are those of `mcplay train --help`: seed, textbook, gamma, epsilon, visits, …
    `learner` is a class, an object, "mine.py:Mine" or a name such as "td0", in a method's place.
    """
    if learner is None and method is not None and split_methods([method])[1]:
        method, learner = Settings.method, method  # it has no compiled form
    if learner is None:
        run = Run.new(get_game(game), method=method, **settings)
    elif method == Settings.method:
        run = learner_run(get_game(game), learner, **settings)
    else:
        raise McplayError(f"Give a method or a learner, not both {method!r} and a learner.")
    run.log = EpisodeLog() if log else None
    return Agent(run).train(episodes)


def load(save: PathLike, *, game: "GameLike | None" = None, saves: PathLike | None = None) -> Agent:
    """Open a save. `game` gives it an environment that it cannot hold, or another to be scored on.

    It trains on only in the game that it was saved with.
    """
    if is_table_file(save, saves):
        raise McplayError(
            f"{save} is not a save. If it is a table, import it first: mcplay import."
        )
    origin = save_files.Origin.of(save_path(save, saves))
    saved = save_files.load(origin.path)
    if game is None:
        return Agent(saved, origin)
    given = get_game(game)
    refusal = why_changed(saved.game, given)
    if saved.game.table and not refusal:  # its own table numbers the states as the run knows them
        return Agent(saved, origin)
    run = save_files.load(origin.path, given)
    return Agent(run, None if refusal else origin, refusal)  # the file is another game's to keep


def import_table(file: Any, game: "GameLike | None" = None) -> Agent:
    """Read a Q-table, a policy or a strategy chart from a .npy, .npz, JSON or CSV file.

    `file` may also be the dict or array itself. `game` can be left out for Blackjack, and for
    JSON that names its game.
    """
    played = None if game is None else get_game(game)
    if isinstance(file, str | os.PathLike):
        path = expanded(file)
        table, source = open_file(path, played), path.name
    else:
        table, source = read_object(file, played), f"a Python {type(file).__name__.strip('_')}"
    if not isinstance(table, ImportedTable):
        raise McplayError(f"{path} is a save already. Give its path wherever a save is asked for.")
    return Agent(Run.imported(table.game, table.q, source), notes=table.notes)


def export(
    agent: Agent | Solution | PathLike,
    file: PathLike,
    what: str = "q",
    *,
    force: bool = False,
    saves: PathLike | None = None,
) -> Path:
    """Write "q" (.csv, .json, .npy), "policy" or "curve" (.csv) of an agent, save or solution."""
    if isinstance(agent, Solution):
        table = QTable.optimal(agent)
    else:
        table = (agent if isinstance(agent, Agent) else load(agent, saves=saves)).run.table()
    path = expanded(file).absolute()
    export_table(table, path, what, force)
    return path


def policy_for(
    game: Game, given: Any, epsilon: float = 0.0, gamma: float = 1.0, saves: PathLike | None = None
) -> np.ndarray:
    """As `find_policy`, which knows nothing of agents and solutions."""
    if isinstance(given, Agent):
        given = given.run.table()
    elif isinstance(given, Solution):
        given = given.policy
    return find_policy(game, given, epsilon, gamma, saves)
