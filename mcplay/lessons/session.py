"""One person's way through a lesson: where they are, what they predicted, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from mcplay.lessons.experiment import Experiment
from mcplay.lessons.lesson import Lesson, Outcome, Page, Question


class Kind(Enum):
    READ = "Read"
    PREDICT = "Predict"
    LOOK = "What to look for"
    EXPLAIN = "What happened"


@dataclass
class Attempt:
    question: Question
    experiment: Experiment  # the question's, with the seed that was last used
    chosen: int | None = None
    outcome: Outcome | None = None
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
    page: Page
    attempt: Attempt | None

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
                attempt = Attempt(page.question, page.question.experiment)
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
