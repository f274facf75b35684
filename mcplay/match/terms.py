"""What a match is to be: the game, the opponent and the length."""

from dataclasses import dataclass

from mcplay.games.game import Game
from mcplay.learning.defaults import default_episodes
from mcplay.match import levels
from mcplay.match.dealing import check_playable
from mcplay.match.opponent import Opponent
from mcplay.training.finished_table import Learned
from mcplay.training.run import Run


@dataclass(frozen=True)
class Terms:
    game: Game
    kind: str = "greedy"
    level: str = "expert"
    length: int | None = None
    seed: int | None = None
    agent: tuple[str, Learned] | None = None  # a name and a run; else one is trained on the spot

    def __post_init__(self) -> None:
        check_playable(self.game)

    @property
    def rounds(self) -> int:
        return self.length or self.game.usual_rounds

    @property
    def episodes(self) -> int:
        return levels.training_episodes(default_episodes(self.game), self.level)

    def ready_opponent(self) -> Opponent | None:
        """The opponent, unless it has to be trained first."""
        if self.kind == "optimal":
            return Opponent.optimal(self.game)
        if self.agent:
            return Opponent.from_run(self.game, self.agent[1], self.kind, self.agent[0])
        return None

    def untrained(self) -> Run:
        """The run that becomes the opponent. Its seed is fixed, and so is its strength."""
        return Run.new(self.game, method=levels.METHOD[self.kind])

    def trained_opponent(self, run: Run) -> Opponent:
        return Opponent.from_run(self.game, run, self.kind, f"{self.kind} {self.level}")
