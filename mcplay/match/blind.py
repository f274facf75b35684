"""A blind match: a person and an untrained agent learn the same hidden map, walk by walk."""

import dataclasses
import datetime
import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcplay.games.grid import HEADINGS, GridMap, Rewards
from mcplay.games.maps.editing import generate
from mcplay.games.maps.map_files import game_of
from mcplay.jobs import Job
from mcplay.learning.methods import METHODS, ON_POLICY
from mcplay.match import levels
from mcplay.match.opponent_list import compile_for
from mcplay.match.terms import GoOn
from mcplay.mdp.episode import Playthrough
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.runs.run import Run
from mcplay.solver.optimum import solve
from mcplay.storage.record import MatchResult
from mcplay.words import number

RECORD_KEY = "blind matches"
LONGER = 1000  # the veteran has had this many times the episodes
_FAR = 0.6  # the goal is at least this share of the way to the farthest square


@dataclass(frozen=True)
class BlindTerms:
    method: str = ON_POLICY.name
    map: str = levels.MAP_KINDS[0]
    size: str = "medium"
    episodes: int | None = None
    seed: int | None = None

    @property
    def walks(self) -> int:
        return self.episodes or levels.BLIND_WALKS[self.size]


class Glimpse(NamedTuple):
    """All that either side is told of a step."""

    square: int
    action: int
    reward: float
    following: int  # a square, or END


class Rivals(NamedTuple):
    """The walks of the agent, and of the same agent once it is a veteran."""

    beginner: list[Playthrough]
    veteran: list[Playthrough]


class BlindMatch:
    """While it is played, a screen may show only what follows from `seen`, and the map's size."""

    def __init__(self, terms: BlindTerms) -> None:
        self.terms = terms
        self.seed = random.randrange(1_000_000) if terms.seed is None else terms.seed
        self.shape = levels.BLIND_SIZES[terms.size]
        self.limit = self.shape[0] * self.shape[1]  # steps in a walk: enough for any way there is
        grid = _hidden_map(terms.map, *self.shape, self.seed)
        self.game = dataclasses.replace(game_of("hidden map", grid), time_limit=self.limit)
        self.walks: list[Playthrough] = []
        self.next_walk()
        self.start = self.square

    @property
    def seen(self) -> list[list[Glimpse]]:
        """The person's steps, walk by walk."""
        return [[Glimpse(*move[:4]) for move in walk.moves] for walk in self.walks]

    @property
    def square(self) -> int:
        """Where the person is, or END."""
        return self.walks[-1].observation

    @property
    def walk_over(self) -> bool:
        return self.square == END or len(self.walks[-1].moves) == self.limit

    @property
    def over(self) -> bool:
        return self.walk_over and len(self.walks) == self.terms.walks

    def next_walk(self) -> None:
        self.walks.append(self.game.play(len(self.walks)))

    def act(self, action: int) -> None:
        assert not self.walk_over
        self.walks[-1].move(action)

    @property
    def best_walk(self) -> list[Glimpse]:
        """Of the person's walks that reached the goal, the one that scored most. Else empty."""
        arrived = [walk for walk in self.seen if walk and self.lesson(walk[-1]) == "goal"]
        return max(arrived, key=lambda walk: sum(step.reward for step in walk), default=[])

    def why_not_repeat(self) -> str:
        if not self.best_walk:
            return "Once a walk has reached the goal, you can repeat it."
        if self.over:
            return "You have had all your walks."
        if self.seen[-1] and not self.walk_over:
            return "Finish this walk first."
        return ""

    def repeat_best_walk(self) -> None:
        """As the next walk. Nothing slips on a hidden map, so it scores the same again."""
        steps = self.best_walk
        if self.walk_over:
            self.next_walk()
        for step in steps:
            self.act(step.action)

    def aimed_at(self, step: Glimpse) -> int | None:
        """The square that a step was meant for, which takes no map to know. None past the edge."""
        row, column = divmod(step.square, self.shape[1])
        down, across = HEADINGS[self.game.action_name(step.action)]
        inside = 0 <= row + down < self.shape[0] and 0 <= column + across < self.shape[1]
        return step.square + down * self.shape[1] + across if inside else None

    @staticmethod
    def lesson(step: Glimpse) -> str:
        """What a step says of the square that it was meant for."""
        if step.reward < Rewards().step:
            return "hurt"
        if step.following == END:
            return "goal"
        return "blocked" if step.following == step.square else "floor"

    def untrained(self) -> Run:
        return Run.new(self.game, method=self.terms.method, seed=self.seed)

    def rivals_job(self, changed: Callable[[], object]) -> Job[Rivals]:
        """It has yet to start."""

        def work(job: Job[Rivals]) -> Rivals:
            def go_on(share: float) -> bool:
                job.report(f"Training: {5 * int(20 * share)}%")
                return not job.cancelled

            compile_for(self.untrained(), job)
            return self.rivals(go_on)

        return Job("opponents", work, lambda _: changed())

    def rivals(self, progress: GoOn = lambda _: True) -> Rivals:
        run, count = self.untrained(), self.terms.walks
        beginner = [_next_walk(run) for _ in range(count)]
        run.play((LONGER - 1) * count, lambda: progress(run.episodes / (LONGER * count)))
        return Rivals(beginner, [_next_walk(run) for _ in range(count)])

    @property
    def best_score(self) -> float:
        return solve(self.game).value

    def verdict(self, rivals: Rivals) -> str:
        lead = total(self.walks) - total(rivals.beginner)
        if not lead:
            return "You draw with the untrained agent."
        return (
            f"You {'beat' if lead > 0 else 'lose to'} the untrained agent by {number(abs(lead))}."
        )

    def result(self, rivals: Rivals) -> MatchResult:
        today = datetime.date.today().isoformat()
        scores = total(self.walks), total(rivals.beginner)
        return MatchResult(today, f"untrained {self.terms.method}", len(self.walks), *scores)

    def moral(self, rivals: Rivals) -> str:
        """What the three curves say, in their own numbers."""
        late = len(self.walks) // 2
        mine, its, veterans = (
            statistics.fmean(walk.reward for walk in walks[-late:])
            for walks in (self.walks, *rivals)
        )
        over = "Your last walk scored" if late == 1 else f"Your last {late} walks averaged"
        text = (
            f"{over} {_tenths(mine)}, the agent's {_tenths(its)}, and the veteran's "
            f"{_tenths(veterans)}. The optimum is {number(self.best_score)}."
        )
        if mine > its:
            text += " You can reason about a map; it has only a table."
        method = METHODS[self.terms.method]
        if not method.one_step and all(map(_ends_in_a_hole, rivals.veteran)):
            text += " Even the veteran ends in a hole: it gave up."
        elif method.explores and veterans < self.best_score:
            text += " Even the veteran makes some random moves."
        return text


def total(walks: list[Playthrough]) -> float:
    return sum(walk.reward for walk in walks)


def _ends_in_a_hole(walk: Playthrough) -> bool:
    return walk.state == END and walk.moves[-1].reward < Rewards().step


def _tenths(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")


def _next_walk(run: Run) -> Playthrough:
    """Train for one episode, and return a walk from the start that shows how it did.

    That is the episode itself, unless the method begins its episodes anywhere. Their scores could
    not be set beside the person's, so it first walks from the start by its best moves.
    """
    if run.settings.how.chooses_starts:
        walk = _following(run.game, run.actions)
        run.play(1)
        return walk
    moves = run.step().steps
    walk = run.game.replay(moves, 0)
    for move in moves:
        walk.move(move.action)
    return walk


def _following(game: Game, actions: np.ndarray) -> Playthrough:
    walk = game.play(0)
    while walk.state != END and len(walk.moves) != game.time_limit:
        walk.move(int(actions[walk.observation]))
    return walk


def _hidden_map(kind: str, rows: int, columns: int, seed: int) -> GridMap:
    """A generated map, flipped and with its goal moved, so that no earlier one tells of it."""
    rng = random.Random(seed)
    tiles = np.array([list(row) for row in generate(kind, rows, columns, seed).rows])
    tiles = tiles[:: rng.choice((1, -1)), :: rng.choice((1, -1))]
    tiles[tiles == "G"] = "."
    distances = _distances(tiles)
    far = _FAR * max(distances.values())
    tiles[rng.choice([square for square, steps in distances.items() if steps >= far])] = "G"
    return GridMap(tuple("".join(row) for row in tiles))


def _distances(tiles: np.ndarray) -> dict[tuple[int, int], int]:
    """The steps from the start to each square that can be reached over floor."""
    floor = {(row, column) for row, column in np.argwhere(tiles == ".").tolist()}
    row, column = np.argwhere(tiles == "S")[0].tolist()
    distances, queue = {(row, column): 0}, [(row, column)]
    for row, column in queue:
        for down, across in HEADINGS.values():
            if (there := (row + down, column + across)) in floor and there not in distances:
                distances[there] = distances[row, column] + 1
                queue.append(there)
    return distances
