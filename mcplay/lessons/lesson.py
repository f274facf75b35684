"""A lesson: pages to read, of which some ask a question and run an experiment to answer it."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mcplay.games.maps.map_files import map_of
from mcplay.lessons.experiment import Experiment
from mcplay.lessons.passages import Condition, Fact, Numbers, Passage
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
class Choice:
    text: str
    when: Condition


@dataclass(frozen=True)
class Outcome:
    """What one run says of a question."""

    numbers: Numbers
    answer: int | None  # the first choice that came true
    table: list[list[str]]  # its first row names the columns, or is blank
    paragraphs: list[str]


@dataclass(frozen=True)
class Question:
    text: str
    choices: tuple[Choice, ...]
    experiment: Experiment
    look: str  # what to look for, read before the run
    hint: str  # the same in a line, shown during it
    chart: str  # how the screen opens: as usual, with its chart alone, or with one of reward
    tabled: tuple[Fact, ...]
    passages: tuple[Passage, ...]

    @property
    def facts(self) -> list[Fact]:
        """All the numbers that it cites."""
        facts = [fact for choice in self.choices for fact in choice.when.facts]
        facts += [fact for passage in self.passages for fact in passage.facts]
        return [*facts, *self.tabled]

    def outcome(self, simulations: Sequence[Any]) -> Outcome:
        """Of the experiment's simulations, once they have played its episodes."""
        numbers = self.experiment.numbers(self.facts, simulations)
        true = (n for n, choice in enumerate(self.choices) if choice.when.holds(numbers))
        told = "\n\n".join(passage.told(numbers) for passage in self.passages)
        return Outcome(numbers, next(true, None), self._table(numbers), paragraphs(told))

    def _table(self, numbers: Numbers) -> list[list[str]]:
        """A column for each run or estimator. A number that names none is in the first."""
        subjects = list(dict.fromkeys(fact.subject for fact in self.tabled if fact.subject)) or [""]
        rows: dict[str, list[str]] = {}
        for fact in self.tabled:
            cells = rows.setdefault(self.experiment.label(fact), [""] * len(subjects))
            cells[subjects.index(fact.subject) if fact.subject else 0] = number(numbers[fact])
        header = ["", *map(self.experiment.heading_of, subjects)]
        return [header, *([label, *cells] for label, cells in rows.items())]


@dataclass(frozen=True)
class Page:
    heading: str
    text: str
    words: Mapping[str, str]  # that it introduces, with their meanings
    board: Game | None  # to draw below the text
    question: Question | None


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    pages: tuple[Page, ...]

    @property
    def questions(self) -> list[Question]:
        return [page.question for page in self.pages if page.question]
