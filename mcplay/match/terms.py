"""What a match is to be: the game, the opponent and the length."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from mcplay.catalog import record_key
from mcplay.errors import McplayError
from mcplay.games.maps.editing import generate
from mcplay.games.maps.map_files import game_of
from mcplay.learning.defaults import default_episodes
from mcplay.match import levels
from mcplay.match.opponents import Opponent, ladder
from mcplay.match.round import check_playable
from mcplay.mdp.game import Game
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.words import plural

_NEW_MAP = (7, 11)  # rows and columns
_USUAL_MAPS = 3

GoOn = Callable[[float], bool]
"""Is told the share of a job that is done, and says whether to go on."""


@dataclass(frozen=True)
class Terms:
    game: Game
    kind: str = levels.LADDER
    level: str | None = None
    length: int | None = None
    seed: int | None = None
    agent: tuple[str, QTable] | None = None  # a name and a table, to play against as it is
    maps: str | None = None  # a kind of map: each round has a new one, in place of `game`

    def __post_init__(self) -> None:
        check_playable(self.game)
        if self.maps and self.agent:
            raise McplayError("A saved agent knows one map, so it cannot play on new ones.")
        if self.maps and self.rounds > levels.MOST_MAPS:
            raise McplayError(f"length must be at most {levels.MOST_MAPS} on new maps.")
        if self.trains and self.strength not in levels.TRAINING:
            raise McplayError(
                "No training is sure to end in optimal play. Choose a lower level, "
                "or the opponent optimal."
            )

    @property
    def trains(self) -> bool:
        """Whether the opponent has to learn the game first."""
        return self.kind in levels.METHOD and not self.agent

    @property
    def rung(self) -> str:
        """The opponent's place on the ladder, if it has one."""
        if self.kind == levels.OPTIMAL:
            return levels.RUNGS[-1]
        return "" if self.agent or self.trains else self.strength

    @property
    def title(self) -> str:
        """The opponent's, in a list."""
        return self.rung or (self.agent[0] if self.agent else self.kind.replace("epsilon", "ε"))

    @property
    def strength(self) -> str:
        return self.level or (levels.USUAL_TRAINING if self.trains else levels.RUNGS[0])

    @property
    def usual_rounds(self) -> int:
        return _USUAL_MAPS if self.maps else self.game.usual_rounds

    @property
    def rounds(self) -> int:
        return self.length or self.usual_rounds

    @property
    def record_key(self) -> str:
        return f"new maps: {self.maps}" if self.maps else record_key(self.game)

    @cached_property
    def games(self) -> list[Game]:
        """The one game, or each round's."""
        if not self.maps:
            return [self.game]
        rng = random.Random(self.seed)
        return [
            _new_map(self.record_key, self.maps, rng.getrandbits(32)) for _ in range(self.rounds)
        ]

    def episodes(self, game: Game) -> int:
        return levels.training_episodes(default_episodes(game), self.strength)

    def untrained(self, game: Game) -> Run:
        """The run that becomes the opponent. Its seed is fixed, and so is its strength."""
        return Run.new(game, method=levels.METHOD[self.kind])

    def opponents(self, progress: GoOn = lambda _: True) -> list[Opponent]:
        """One for each of `games`."""
        made: list[Opponent] = []
        for game in self.games:
            opponent = self._opponent(game, lambda s: progress((len(made) + s) / len(self.games)))
            made.append(opponent.prepared())
        return made

    def _opponent(self, game: Game, progress: GoOn) -> Opponent:
        if self.kind == levels.OPTIMAL:
            return Opponent.optimal(game)
        if self.agent:
            return Opponent.from_table(game, self.agent[1], self.kind, self.agent[0])
        return self._trained(game, progress) if self.trains else ladder(game)[self.strength]

    def _trained(self, game: Game, progress: GoOn) -> Opponent:
        """The best that it was at this level or a lower one, as a learner can also get worse."""
        run, goal, stages = self.untrained(game), self.episodes(game), []
        for level in levels.RUNGS[: levels.RUNGS.index(self.strength) + 1]:
            if (more := levels.training_episodes(run.usual_episodes, level) - run.episodes) > 0:
                run.play(more, lambda: progress(run.episodes / goal))
                name = self.title  # on new maps, each round's has had its own number of episodes
                if not self.maps:
                    name += f", {plural(run.episodes, 'episode')}"
                stages.append(Opponent.from_table(game, run.table(), self.kind, name))
        return max(reversed(stages), key=_worth)


@lru_cache(maxsize=levels.MOST_MAPS)  # so that all the opponents on offer share each solution
def _new_map(name: str, kind: str, seed: int) -> Game:
    return game_of(name, generate(kind, *_NEW_MAP, seed))


def _worth(opponent: Opponent) -> float:
    return -math.inf if opponent.score.value is None else opponent.score.value
