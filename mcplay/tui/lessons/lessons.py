"""The list of lessons."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from mcplay.lessons import course, reading
from mcplay.lessons.lesson import Lesson, paragraphs
from mcplay.tui import keys
from mcplay.tui.lessons.lesson import LessonScreen
from mcplay.tui.lessons.pages import glossary
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Inked
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.text import Menu, framed, lines, styled

_ROOM_FOR_RULES = 32  # rows of the terminal, for a line between the lessons
_INTRODUCTION = (
    "How can a program learn a game just by playing it? Each lesson takes about three minutes: "
    "you predict, watch it tried, and see why. They build on one another, and assume nothing."
)


def show(app: SharedApp, first: course.BuiltInLesson | None = None) -> None:
    """The list, and over it the lesson `first`."""
    app.push_screen(listed := Lessons(course.finished(app.warn_once)))
    if first:
        listed.take(app, first)


def show_own(app: SharedApp, lesson: Lesson) -> None:
    app.push_screen(LessonScreen(lesson))


class Lessons(Page):
    ABOUT = (
        "Take them in order if the subject is new to you. A ✓ marks each that you have finished."
    )
    AUTO_FOCUS = "Menu"
    BINDINGS: ClassVar[Bindings] = [
        keys.NUMBERS[n].unlisted(f"open({n})") for n in range(len(course.entries()))
    ]

    def __init__(self, done: set[str]) -> None:
        super().__init__()
        self.entries, self.done = course.entries(), done
        self.menu = Menu()
        self._offered = self.entries.index(course.next_entry(done) or self.entries[0])

    def body(self) -> ComposeResult:
        with Horizontal(id="desk"):
            with framed("Learning by playing", id="course"):
                yield Static(_INTRODUCTION, id="introduction")
                yield self.menu
            yield VerticalScroll(Static(), id="preview", classes="frame", can_focus=False)

    def heading(self) -> list[str]:
        return ["Lessons"]

    def status(self) -> list[Inked]:
        count = sum(entry.name in self.done for entry in self.entries)
        return [(f"{count} of {len(self.entries)} done", "muted")]

    def on_screen_resume(self) -> None:
        rule = [None] if self.app.size.height >= _ROOM_FOR_RULES else []
        self.menu.set_options([one for entry in self.entries for one in (self._row(entry), *rule)])
        self.menu.highlighted = self._offered
        self.redraw()

    def on_option_list_option_highlighted(self, lit: Menu.OptionHighlighted) -> None:
        entry = self.entries[lit.option_index]
        parts = [
            *(styled((paragraph, "")) for paragraph in paragraphs(entry.opening)),
            styled(("You will predict", "bold primary")),
            lines((question, "") for question in entry.questions),
            styled(("You will learn these words", "bold primary")),
            glossary(entry.words),
        ]
        self.query_one("#preview").border_title = styled((entry.title, ""))
        shown = parts if entry.words else parts[:-2]
        self.query_one("#preview Static", Static).update(Content("\n\n").join(shown))

    def on_option_list_option_selected(self, chosen: Menu.OptionSelected) -> None:
        self.action_open(chosen.option_index)

    def action_open(self, index: int) -> None:
        if self.is_active:
            self.take(self.app, self.entries[index])

    def take(self, app: SharedApp, entry: course.BuiltInLesson) -> None:
        self._offered = self.entries.index(entry)
        known = course.words_before(entry)
        screen = LessonScreen(reading.read(entry.path), known, partial(self._finished, entry))
        app.push_screen(screen)

    def _finished(self, entry: course.BuiltInLesson) -> None:
        self._offered = min(entry.number, len(self.entries) - 1)  # the one after it
        if entry.name not in self.done:
            self.done.add(entry.name)
            course.mark_finished(entry, self.app.warn_once)

    def _row(self, entry: course.BuiltInLesson) -> Content:
        title = styled(
            (f"{entry.number}  ", "bold accent"),
            (entry.title, "bold"),
            ("  ✓ done" if entry.name in self.done else "", "bold success"),
        )
        return title + "\n   " + styled((entry.summary, "muted"))
