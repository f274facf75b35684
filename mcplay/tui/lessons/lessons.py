"""The list of lessons."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Container

from mcplay.lessons import course, reading
from mcplay.lessons.lesson import Lesson
from mcplay.tui.lessons.lesson import LessonScreen
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Box, Part, Sheet, clip
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.widgets.pane import Pane

_INTRODUCTION = (
    "How can a program learn a game just by playing it? Each lesson takes about three minutes: "
    "you predict, watch it tried, and see why. They build on one another, and assume nothing."
)


def show(app: SharedApp, first: course.Entry | None = None) -> None:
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
    DEFAULT_CSS = """
    Lessons #desk { height: 1fr; align: center middle; }
    Lessons #paper { width: 82; max-width: 100%; max-height: 28; }
    """
    BINDINGS: ClassVar[Bindings] = [
        key("enter,space", "open", "Begin", "Begin the lesson that is chosen.", "enter"),
        key("down,j", "point(1)", "Choose", "Move down the list.", "↑↓"),
        quiet_key("up,k", "point(-1)"),
        *(quiet_key(str(entry.number), f"open({entry.number - 1})") for entry in course.entries()),
    ]

    def __init__(self, done: set[str]) -> None:
        super().__init__()
        self.entries, self.done = course.entries(), done
        self.chosen = self.entries.index(course.next_entry(done) or self.entries[0])

    def body(self) -> ComposeResult:
        with Container(id="desk"):
            yield Container(Pane(self._paint, "list"), id="paper")

    def heading(self) -> list[str]:
        return ["Lessons"]

    def status(self) -> list[Part]:
        count = sum(entry.name in self.done for entry in self.entries)
        return [(f"{count} of {len(self.entries)} done", "muted")]

    def action_point(self, by: int) -> None:
        self.chosen = (self.chosen + by) % len(self.entries)
        self.redraw()

    def action_open(self, index: int | None = None) -> None:
        if self.is_active:
            self.take(self.app, self.entries[self.chosen if index is None else index])

    def take(self, app: SharedApp, entry: course.Entry) -> None:
        self.chosen = self.entries.index(entry)
        known = course.words_before(entry)
        screen = LessonScreen(reading.read(entry.path), known, partial(self._finished, entry))
        app.push_screen(screen)

    def on_screen_resume(self) -> None:
        self.redraw()

    def _finished(self, entry: course.Entry) -> None:
        self.chosen = min(entry.number, len(self.entries) - 1)  # the one after it
        if entry.name not in self.done:
            self.done.add(entry.name)
            course.mark_finished(entry, self.app.warn_once)

    def _paint(self, sheet: Sheet) -> None:
        width = sheet.width - 2
        sheet.put(1, 0, "Learning by playing", "bold primary")
        y = sheet.wrap(1, 2, width, _INTRODUCTION, "muted") + 1
        rows = 3 if sheet.height - y >= 3 * len(self.entries) - 1 else 2
        for index, entry in enumerate(self.entries):
            band, chosen = Box(1, y + rows * index, width, 2), index == self.chosen
            sheet.fill(band, "on panel" if chosen else "")
            parts = [(" ▶ " if chosen else "   ", "accent"), (f"{entry.number}  ", "bold accent")]
            x = sheet.line(band.x, band.y, parts)
            sheet.put(x, band.y, entry.title, "bold")
            sheet.put(x, band.y + 1, clip(entry.summary, width - x), "" if chosen else "muted")
            if entry.name in self.done:
                sheet.put(width - 6, band.y, "✓ done", "bold success")
            sheet.targets.append((band, f"open({index})"))
