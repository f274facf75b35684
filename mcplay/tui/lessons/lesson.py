"""Taking a lesson: read, predict, run the real screen, and be told what happened."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.message import Message
from textual.widgets import Static

from mcplay.lessons.lesson import Answering, Kind, Lesson, LessonSession
from mcplay.reports.run_report import Snapshot
from mcplay.runs.run import Run
from mcplay.runs.trainer import Trainer
from mcplay.tui import keys
from mcplay.tui.lessons import pages
from mcplay.tui.lessons.lesson_runs import watch_it
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Inked, Sheet
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.text import KeyButton, Labelled, Menu, styled


class LessonScreen(Page):
    ABOUT = (
        "Read, say what you expect, and then see it tried. The explanation is made from the "
        "numbers of your own run. A wrong prediction costs nothing."
    )
    FOOTER = ("next", "previous", "point", "again", "words")
    BINDINGS: ClassVar[Bindings] = [
        keys.NEXT.does("next", "Read on, or turn the page."),
        keys.GO_ON.unlisted("next"),
        keys.RIGHT.unlisted("next"),
        keys.LEFT._replace(shown_as="←").does("previous", "Go back a page.", label="Previous"),
        keys.DOWN.does("point(1)", "Choose an answer, or scroll the page.", footer=False),
        keys.UP.unlisted("point(-1)"),
        *(keys.NUMBERS[n].unlisted(f"choose({n})") for n in range(6)),
        keys.AGAIN.does("again(0)", "See the same run once more."),
        keys.NEW.does("again(1)", "Run it again with the next seed.", label="New luck"),
        keys.HINT.does("words", "List the words that have been introduced so far.", label="Words"),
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
        self.session, self._on_finish = LessonSession(lesson, known or {}), on_finish
        self.words_shown = False
        self._page = VerticalScroll(id="page", can_focus=False)
        self._finishing: tuple[Trainer[Any, Any], Answering] | None = None

    def body(self) -> ComposeResult:
        with Horizontal(id="desk"):
            with Vertical(id="paper", classes="frame"):
                yield Vertical(self._page, Canvas(self._paint_picture, "picture"), id="sheet")
                with Horizontal(id="buttons"):
                    yield KeyButton("enter", "Next", "next", "next")
                    yield KeyButton("a", "Run it again", "again(0)", "again")
                    yield KeyButton("n", "Try new luck", "again(1)", "new-luck")
            with Vertical(id="margin"):
                yield Vertical(Menu(id="outline"), id="pages", classes="frame")
                yield VerticalScroll(Static(), id="glossary", classes="frame", can_focus=False)

    async def on_mount(self) -> None:
        self.query_one("#pages").border_title = "Pages"
        self.query_one("#glossary").border_title = "Words"
        self.query_one("#outline").can_focus = False
        for changing in ("scroll_y", "virtual_size"):
            self.watch(self._page, changing, self._show_buttons_soon)
        await self._show_page()

    def on_resize(self) -> None:
        self._show_buttons_soon()

    def heading(self) -> list[str]:
        return ["Lesson", self.session.lesson.title]

    def status(self) -> list[Inked]:
        return [(f"page {self.session.at + 1} of {len(self.session.stages)}", "muted")]

    def why_not(self, action: str) -> str:
        kind, _, attempt = self.session.stage
        if action == "previous" and not self.session.at:
            return "This is the first page. esc leaves the lesson."
        if action == "again" and not (attempt and attempt.outcome):
            return "There is no finished run on this page to repeat."
        if action == "choose" and (kind != Kind.PREDICT or self.words_shown):
            return "This page has no question."
        if action == "choose" and attempt and attempt.outcome:
            return "You have seen the run, so your prediction stands."
        if action == "words" and not self.session.words:
            return "No words have been introduced yet."
        return ""

    @property
    def _more_below(self) -> bool:
        return self._page.scroll_y < self._page.max_scroll_y

    async def action_next(self) -> None:
        kind, _, attempt = self.session.stage
        if self._more_below:  # so that nothing is passed over unseen
            self._scroll(max(self._page.size.height - 2, 1))
        elif self.words_shown:
            await self.action_words()
        elif attempt and kind == Kind.PREDICT and attempt.chosen is None:
            self.app.refuse("Make a prediction first: press its number, or use ↑ and ↓.")
        elif attempt and kind != Kind.PREDICT and not attempt.outcome:
            if not self._finishing:
                self.action_again(0)
        elif self.session.at_end:
            self.action_back()
        else:
            await self.action_page(self.session.at + 1)

    async def action_previous(self) -> None:
        await self.action_page(self.session.at - 1)

    async def action_page(self, index: int) -> None:
        self.session.go_to(index)
        self.words_shown = False
        await self._show_page()

    def action_point(self, by: int) -> None:
        attempt = self.session.stage.attempt
        if attempt is None or self.why_not("choose") or (by > 0 and self._more_below):
            self._scroll(by)
        elif attempt.chosen is None:
            self.action_choose(0)
        elif attempt.chosen + by < 0:
            self._scroll(by)
        else:
            self.action_choose(min(attempt.chosen + by, len(attempt.question.choices) - 1))

    def action_choose(self, index: int) -> None:
        attempt = self.session.stage.attempt
        if attempt and index < len(attempt.question.choices):
            attempt.chosen = index
            for menu in self._page.query(Menu):
                menu.highlighted = index
                menu.scroll_visible(animate=False)
            self._show_buttons()
        else:
            self.app.refuse(f"There is no answer {index + 1}.")

    @on(Menu.OptionSelected, "#choices")
    def _choice_clicked(self, clicked: Menu.OptionSelected) -> None:
        attempt = self.session.stage.attempt
        if why := self.why_not("choose"):
            clicked.option_list.highlighted = attempt.chosen if attempt else None
            self.app.refuse(why)
        else:
            self.action_choose(clicked.option_index)

    @on(Menu.OptionSelected, "#outline")
    def _page_clicked(self, clicked: Menu.OptionSelected) -> None:
        if clicked.option_index <= self.session.furthest:
            self.perform(f"page({clicked.option_index})")
        else:
            clicked.option_list.highlighted = self.session.at
            self.app.refuse("You have not come that far yet. enter goes on.")

    async def action_words(self) -> None:
        self.words_shown = not self.words_shown
        await self._show_page()

    def action_back(self) -> None:
        if self.words_shown:
            self.perform("words")
        else:
            super().action_back()

    def action_again(self, seeds_on: int) -> None:
        async def run(attempt: Answering) -> None:
            experiment = attempt.experiment.with_seed(attempt.experiment.seed + seeds_on)
            played = await watch_it(self, attempt.question, experiment)
            if played is not None:
                attempt.experiment = experiment
                await self._finish(attempt, attempt.take_up(played))

        if attempt := self.session.stage.attempt:
            self.converse(partial(run, attempt))

    def leaving(self) -> None:
        if self._finishing:
            self._finishing[0].cancel()
        self._finishing = None

    async def _finish(self, attempt: Answering, simulations: list[Any]) -> None:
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
        stages = self.session.stages
        await self.action_page(max(n for n, stage in enumerate(stages) if stage.attempt is attempt))

    async def on_lesson_screen_advanced(self) -> None:
        if self._finishing is None or (frame := self._finishing[0].frame) is None:
            return
        if frame.state == "done":
            attempt = self._finishing[1]
            attempt.outcome, attempt.views = frame.views[0]
        elif frame.state == "failed":
            self.app.complain(f"The run stopped: {frame.error}.")
        if frame.state in ("done", "failed"):
            self.leaving()
            await self._show_page()
        else:
            self._show_buttons()

    def _scroll(self, by: int) -> None:
        self._page.scroll_relative(y=by, animate=False, immediate=True)

    async def _show_page(self) -> None:
        session = self.session
        if session.finished:
            self._on_finish()
        async with self._page.batch():
            stage = session.stage  # a key may have turned the page while this waited its turn
            widgets = [Labelled(session.words)] if self.words_shown else [*pages.widgets_of(stage)]
            for last in widgets[-1:]:
                last.add_class("-last")
            await self._page.remove_children()
            await self._page.mount_all(widgets)
            self._page.scroll_home(animate=False, immediate=True)
            heading = "Words" if self.words_shown else stage.heading
            self.query_one("#paper").border_title = styled((heading, "bold primary"))
            self.query_one("#outline", Menu).show(self._outline(), session.at)
            self.query_one("#glossary Static", Static).update(pages.glossary(session.words))
            self._show_buttons()
            self.redraw()
        self._show_buttons_soon()

    def _outline(self) -> list[list[Inked]]:
        rows = []
        for index, stage in enumerate(self.session.stages):
            indent = "  " if stage.kind in (Kind.LOOK, Kind.EXPLAIN) else ""
            rows.append(
                [(indent + stage.heading, "muted" if index > self.session.furthest else "")]
            )
        return rows

    def _show_buttons_soon(self) -> None:
        """Whether there is more to read is known only once the page is laid out."""
        self.call_after_refresh(self._show_buttons)

    def _show_buttons(self) -> None:
        self.query_one("#next", KeyButton).show(self._next_step())
        explaining = self.session.stage.kind == Kind.EXPLAIN and not self.words_shown
        for button in self.query("#again, #new-luck"):
            button.display = explaining and not self.why_not("again")

    def _next_step(self) -> str:
        kind, _, attempt = self.session.stage
        if self._more_below:
            return "Read on ↓"
        if self.words_shown:
            return "Back to the lesson"
        if attempt and kind != Kind.PREDICT and not attempt.outcome:
            frame = self._finishing[0].frame if self._finishing else None
            return f"Playing episode {frame.episodes:,}…" if frame else "Run it"
        if attempt and kind == Kind.PREDICT and not attempt.outcome:
            return "That is my prediction" if attempt.chosen is not None else "Choose one first"
        return "Finish" if self.session.at_end else "Next"

    def _paint_picture(self, sheet: Sheet) -> None:
        if not self.words_shown:
            pages.draw_picture(sheet, self.session.stage)
