"""Taking a lesson: read, predict, run the real screen, and be told what happened."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message

from mcplay.lessons.lesson import Lesson
from mcplay.lessons.progress import Attempt, Kind, Sitting
from mcplay.reports.run_report import Snapshot
from mcplay.runs.run import Run
from mcplay.runs.trainer import Trainer
from mcplay.tui.lessons import lesson_pages
from mcplay.tui.lessons.lesson_runs import watch_it
from mcplay.tui.lessons.lesson_text import Column
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.widgets.pane import Pane

_LONGEST_LINE = 76


class LessonScreen(Page):
    ABOUT = (
        "Read, say what you expect, and then see it tried. The explanation is made from the "
        "numbers of your own run. A wrong prediction costs nothing."
    )
    DEFAULT_CSS = """
    LessonScreen #desk { height: 1fr; align: center middle; }
    LessonScreen #paper { width: 82; max-width: 100%; max-height: 44; }
    LessonScreen #margin { display: none; width: 1fr; max-width: 50; max-height: 44; }
    LessonScreen.-wide #margin { display: block; }
    """
    FOOTER = ("next", "previous", "point", "again", "words")
    BINDINGS: ClassVar[Bindings] = [
        key("enter,space,right", "next", "Next", "Go on.", "enter"),
        key("left,backspace", "previous", "Previous", "Go back a page.", "←"),
        quiet_key("down,j", "point(1)", "Choose", "Choose an answer, or scroll the page.", "↑↓"),
        quiet_key("up,k", "point(-1)"),
        *(quiet_key(str(n + 1), f"choose({n})") for n in range(6)),
        key("r", "again(0)", "Run again", "See the same run once more."),
        key("n", "again(1)", "New luck", "Run it again with the next seed, which is new luck."),
        key("w", "words", "Words", "List the words that have been introduced so far."),
    ]

    class Advanced(Message):
        pass

    def __init__(
        self,
        lesson: Lesson,
        known: Mapping[str, str] | None = None,
        on_finish: Callable[[], None] = lambda: None,
    ) -> None:
        """`known` are the words of earlier lessons."""
        super().__init__()
        self.sitting, self._known, self._on_finish = Sitting(lesson), known or {}, on_finish
        self.words_shown = False
        self._top, self._most_top, self._rows = 0, 0, 1  # of the scrolling, as last drawn
        self._follow_choice = False
        self._finishing: tuple[Trainer[Any, Any], Attempt] | None = None

    def body(self) -> ComposeResult:
        with Horizontal(id="desk"):
            yield Vertical(Pane(self._paint_page, "page"), id="paper")
            with Vertical(id="margin"):
                outline = Pane(partial(lesson_pages.draw_outline, self.sitting), "outline", "Pages")
                outline.styles.height = min(len(self.sitting.stages), 14) + 2
                yield outline
                yield Pane(self._paint_words, "glossary", "Words")

    def heading(self) -> list[str]:
        return ["Lesson", self.sitting.lesson.title]

    def status(self) -> list[Part]:
        return [(f"page {self.sitting.at + 1} of {len(self.sitting.stages)}", "muted")]

    @property
    def words(self) -> dict[str, str]:
        """The latest first."""
        return dict(reversed({**self._known, **self.sitting.words}.items()))

    def why_not(self, action: str) -> str:
        kind, _, attempt = self.sitting.stage
        if action == "previous" and not self.sitting.at:
            return "This is the first page. esc leaves the lesson."
        if action == "again" and not (attempt and attempt.outcome):
            return "There is no finished run on this page to repeat."
        if action == "choose" and (kind != Kind.PREDICT or self.words_shown):
            return "This page has no question."
        if action == "choose" and attempt and attempt.outcome:
            return "You have seen the run, so your prediction stands."
        if action == "words" and not self.words:
            return "No words have been introduced yet."
        return ""

    def action_next(self) -> None:
        kind, _, attempt = self.sitting.stage
        if self._top < self._most_top:  # so that nothing is passed over unseen
            self._scroll(max(self._rows - 2, 1))
        elif self.words_shown:
            self.action_words()
        elif attempt and kind == Kind.PREDICT and attempt.chosen is None:
            self.app.say("Make a prediction first: press its number, or use ↑ and ↓.")
        elif attempt and kind != Kind.PREDICT and not attempt.outcome:
            if not self._finishing:
                self.action_again(0)
        elif self.sitting.at_end:
            self.action_back()
        else:
            self._turn_to(self.sitting.at + 1)

    def action_previous(self) -> None:
        self.action_page(self.sitting.at - 1)

    def action_page(self, index: int) -> None:
        if 0 <= index <= self.sitting.furthest:
            self._turn_to(index)

    def action_point(self, by: int) -> None:
        attempt = self.sitting.stage.attempt
        if attempt is None or self.why_not("choose") or (by > 0 and self._top < self._most_top):
            self._scroll(by)
        elif attempt.chosen is None:
            self.action_choose(0)
        elif attempt.chosen + by < 0:
            self._scroll(by)
        else:
            self.action_choose(min(attempt.chosen + by, len(attempt.question.choices) - 1))

    def action_choose(self, index: int) -> None:
        attempt = self.sitting.stage.attempt
        if attempt and index < len(attempt.question.choices):
            attempt.chosen, self._follow_choice = index, True
            self.redraw("page")
        else:
            self.app.say(f"There is no answer {index + 1}.")

    def action_words(self) -> None:
        self.words_shown, self._top, self._most_top = not self.words_shown, 0, 0
        self.redraw()

    def action_back(self) -> None:
        if self.words_shown:
            self.action_words()
        else:
            super().action_back()

    def action_again(self, seeds_on: int) -> None:
        async def run(attempt: Attempt) -> None:
            experiment = attempt.experiment.with_seed(attempt.experiment.seed + seeds_on)
            played = await watch_it(self, attempt.question, experiment)
            if played is not None:
                attempt.experiment = experiment
                self._finish(attempt, attempt.take_up(played))

        if attempt := self.sitting.stage.attempt:
            self.converse(partial(run, attempt))

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._scroll(2 if isinstance(event, events.MouseScrollDown) else -2)

    on_mouse_scroll_up = on_mouse_scroll_down

    def leaving(self) -> None:
        if self._finishing:
            self._finishing[0].cancel()
        self._finishing = None

    def _finish(self, attempt: Attempt, simulations: list[Any]) -> None:
        """Play whatever is left, and work out the numbers, away from the screen's thread."""

        def view(simulation: Any, at_goal: bool) -> Any:
            """The first one's view speaks for all."""
            if not at_goal or simulation is not simulations[0]:
                return None
            views = [Snapshot.of(one).table if isinstance(one, Run) else one for one in simulations]
            return attempt.question.outcome(simulations), views

        self.leaving()
        goal = attempt.experiment.episodes
        trainer = Trainer(
            simulations, goal, view, lambda: self.post_message(self.Advanced()), speed=math.inf
        )
        self._finishing = trainer, attempt
        self.app.enlist(trainer)
        stages = self.sitting.stages
        self._turn_to(max(n for n, stage in enumerate(stages) if stage.attempt is attempt))

    def on_lesson_screen_advanced(self) -> None:
        if self._finishing is None or (frame := self._finishing[0].frame) is None:
            return
        if frame.state == "done":
            attempt = self._finishing[1]
            attempt.outcome, attempt.views = frame.views[0]
        elif frame.state == "failed":
            self.app.complain(f"The run stopped: {frame.error}.")
        if frame.state in ("done", "failed"):
            self.leaving()
        self._show_stage()

    def _turn_to(self, index: int) -> None:
        self.sitting.go_to(index)
        self.words_shown, self._top, self._most_top = False, 0, 0
        self._show_stage()

    def _show_stage(self) -> None:
        attempt = self.sitting.stage.attempt
        if self.sitting.at_end and (attempt is None or attempt.outcome):
            self._on_finish()
        self.refresh_bindings()
        self.redraw()

    def _scroll(self, by: int) -> None:
        self._top = min(max(self._top + by, 0), self._most_top)
        self.redraw("page")

    def _paint_page(self, sheet: Sheet) -> None:
        stage, width = self.sitting.stage, min(sheet.width - 2, _LONGEST_LINE)
        x, self._rows = (sheet.width - width) // 2, max(sheet.height - 4, 1)
        sheet.put(x, 0, "Words" if self.words_shown else stage.heading, "bold primary")
        lesson_pages.draw_dots(self.sitting, sheet, x + width)

        column = Column(width)
        if self.words_shown:
            column.words(self.words)
        else:
            lesson_pages.lay_out(column, stage, self._rows)
        self._most_top = max(column.height - self._rows, 0)
        if self._follow_choice:
            first, last = column.chosen_rows
            self._top, self._follow_choice = min(max(self._top, last - self._rows), first), False
        self._top = min(self._top, self._most_top)
        window = Sheet(column.width, self._rows)
        column.draw(window, self._top)
        sheet.paste(window, x, 2)

        y = min(column.height + 3, sheet.height - 1)
        end = sheet.button(x, y, "enter", self._next_step(), "next")
        if stage.kind == Kind.EXPLAIN and not self.words_shown and not self.why_not("again"):
            end = sheet.button(end, y, "r", "Run it again", "again(0)")
            sheet.button(end, y, "n", "Try new luck", "again(1)")
        if self._top:
            sheet.link(x + width - 6, 1, [("↑ more", "muted")], "point(-1)")

    def _next_step(self) -> str:
        kind, _, attempt = self.sitting.stage
        if self._top < self._most_top:
            return "Read on ↓"
        if self.words_shown:
            return "Back to the lesson"
        if attempt and kind != Kind.PREDICT and not attempt.outcome:
            frame = self._finishing[0].frame if self._finishing else None
            return f"Playing episode {frame.episodes:,}…" if frame else "Run it"
        if attempt and kind == Kind.PREDICT and not attempt.outcome:
            return "That is my prediction" if attempt.chosen is not None else "Choose one first"
        return "Finish" if self.sitting.at_end else "Next"

    def _paint_words(self, sheet: Sheet) -> None:
        column = Column(sheet.width)
        for word, meaning in self.words.items():
            column.words({word: meaning}, indent=0)
            if column.height > sheet.height - 1:
                column.blocks.pop()
                sheet.link(
                    0, sheet.height - 1, [("w", "accent"), (" lists them all", "muted")], "words"
                )
                break
        column.draw(sheet)
