"""A lesson, and one person's way through it.

It has pages to read, of which some ask a question and run an experiment to answer it.
"""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from mcplay.games.maps.map_files import map_of
from mcplay.lessons.experiment import Experiment
from mcplay.lessons.passages import Condition, NumberName, Passage, RunNumbers
from mcplay.mdp.game import Game
from mcplay.words import number

LARGEST_BOARD = (40, 70)  # rows and columns that a page has room for


def too_large_to_draw(game: Game) -> bool:
    world = map_of(game)
    return world is not None and any(map(operator.gt, world.shape, LARGEST_BOARD))


def paragraphs(text: str) -> list[str]:
    """A blank line parts them, and other line breaks count as spaces."""
    lines = "\n".join(line.strip() for line in text.splitlines())
    return [" ".join(words) for part in lines.split("\n\n") if (words := part.split())]


@dataclass(frozen=True)
class LessonChoice:
    text: str
    when: Condition


@dataclass(frozen=True)
class Findings:
    """What one run says of a question."""

    numbers: RunNumbers
    answer: int | None  # the first choice that came true
    table: list[list[str]]  # its first row names the columns, or is blank
    paragraphs: list[str]


@dataclass(frozen=True)
class LessonQuestion:
    text: str
    choices: tuple[LessonChoice, ...]
    experiment: Experiment
    look: str  # what to look for, read before the run
    hint: str  # the same in a line, shown during it
    chart: str  # how the screen opens: as usual, with its chart alone, or with one of reward
    tabled: tuple[NumberName, ...]
    passages: tuple[Passage, ...]

    @property
    def facts(self) -> list[NumberName]:
        """All the numbers that it cites."""
        facts = [fact for choice in self.choices for fact in choice.when.facts]
        facts += [fact for passage in self.passages for fact in passage.facts]
        return [*facts, *self.tabled]

    def outcome(self, simulations: Sequence[Any]) -> Findings:
        """Of the experiment's simulations, once they have played its episodes."""
        numbers = self.experiment.numbers(self.facts, simulations)
        true = (n for n, choice in enumerate(self.choices) if choice.when.holds(numbers))
        told = "\n\n".join(passage.told(numbers) for passage in self.passages)
        return Findings(numbers, next(true, None), self._table(numbers), paragraphs(told))

    def _table(self, numbers: RunNumbers) -> list[list[str]]:
        """A column for each run or estimator. A number that names none is in the first."""
        subjects = list(dict.fromkeys(fact.subject for fact in self.tabled if fact.subject)) or [""]
        rows: dict[str, list[str]] = {}
        for fact in self.tabled:
            cells = rows.setdefault(self.experiment.label(fact), [""] * len(subjects))
            cells[subjects.index(fact.subject) if fact.subject else 0] = number(numbers[fact])
        header = ["", *map(self.experiment.heading_of, subjects)]
        return [header, *([label, *cells] for label, cells in rows.items())]


@dataclass(frozen=True)
class LessonPage:
    heading: str
    text: str
    words: Mapping[str, str]  # that it introduces, with their meanings
    board: Game | None  # to draw below the text
    question: LessonQuestion | None


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    pages: tuple[LessonPage, ...]

    @property
    def questions(self) -> list[LessonQuestion]:
        return [page.question for page in self.pages if page.question]


class Kind(Enum):
    READ = "Read"
    PREDICT = "Predict"
    LOOK = "What to look for"
    EXPLAIN = "What happened"


@dataclass
class Answering:
    question: LessonQuestion
    experiment: Experiment  # the question's, with the seed that was last used
    chosen: int | None = None
    outcome: Findings | None = None
    views: Sequence[Any] = ()  # of the run that the outcome is of, for a picture
    note: str = ""  # how the run that is explained differs from what was seen

    def take_up(self, played: Sequence[Any]) -> list[Any]:
        """The simulations to explain, given those on the screen. They may yet need finishing.

        The question was about the lesson's own settings and episodes, so the answer must be too.
        """
        self.outcome, self.views, self.note = None, (), ""
        if not self.experiment.is_played_by(played):
            if played:
                self.note = "You changed the settings, so the lesson played its own run for this."
            return self.experiment.begin()
        self.experiment = self.experiment.with_seed(self.experiment.seed_of(played[0]))
        counts, goal = [one.episodes for one in played], self.experiment.episodes
        if max(counts) > goal:
            self.note = f"You went on further. This is the same run as it was at episode {goal:,}."
            return self.experiment.begin()
        if (left := min(counts)) < goal:
            self.note = f"You left at episode {left:,}, so the lesson played that run to its end."
        return [one.copy() for one in played]

    def said(self, choice: int | None) -> str:
        return "None of the answers." if choice is None else self.question.choices[choice].text

    @property
    def right(self) -> bool:
        return self.outcome is not None and self.outcome.answer == self.chosen is not None


class Stage(NamedTuple):
    kind: Kind
    page: LessonPage
    attempt: Answering | None

    @property
    def heading(self) -> str:
        return self.page.heading if self.kind in (Kind.READ, Kind.PREDICT) else self.kind.value


@dataclass
class LessonSession:
    lesson: Lesson
    known: Mapping[str, str] = field(default_factory=dict)  # the words of earlier lessons
    at: int = 0
    furthest: int = 0
    stages: list[Stage] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        for page in self.lesson.pages:
            if page.question is None:
                self.stages.append(Stage(Kind.READ, page, None))
            else:
                attempt = Answering(page.question, page.question.experiment)
                kinds = Kind.PREDICT, Kind.LOOK, Kind.EXPLAIN
                self.stages += [Stage(kind, page, attempt) for kind in kinds]

    @property
    def stage(self) -> Stage:
        return self.stages[self.at]

    @property
    def at_end(self) -> bool:
        return self.at == len(self.stages) - 1

    @property
    def finished(self) -> bool:
        attempt = self.stage.attempt
        return self.at_end and (attempt is None or attempt.outcome is not None)

    @property
    def words(self) -> dict[str, str]:
        """Those that have been introduced so far, the latest first."""
        pages = [stage.page for stage in self.stages[: self.furthest + 1]]
        own = {word: meaning for page in pages for word, meaning in page.words.items()}
        return dict(reversed({**self.known, **own}.items()))

    def go_to(self, index: int) -> None:
        self.at, self.furthest = index, max(self.furthest, index)
