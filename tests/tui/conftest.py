import asyncio
import contextlib
import gc
import importlib
import threading
import time
from pathlib import Path

import pytest
from textual import events
from textual._compositor import Compositor
from textual.css.stylesheet import Stylesheet
from textual.keys import key_to_character

import mcplay
from mcplay.catalog import get_game
from mcplay.learning.methods import METHODS
from mcplay.match.terms import Terms
from mcplay.runs.run import Run
from mcplay.storage.autosave import OpenRun
from mcplay.tui.app import McplayApp
from mcplay.tui.play import play

PATIENCE = 20  # seconds; only a failing test waits that long


class ListeningApp(McplayApp):
    """It keeps the text of the notices that it shows, and counts its frames."""

    notices = ()
    frames = 0

    def post_display_hook(self):
        self.frames += 1
        super().post_display_hook()

    def notify(self, message, **options):
        self.notices = (*self.notices, message)
        super().notify(message, **options)

    def clear_notifications(self):
        self.notices = ()
        super().clear_notifications()


class Seat:
    """A person at the app: what they see, and what they can do."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self._clock = 0
        self._lines, self._read_at = [], None

    @property
    def screen(self):
        return self.app.screen

    @property
    def lines(self):
        if self._read_at != (self.screen, self.app.frames):
            # Textual's only public view of a screen is an SVG. Asking for a style first has it work
            # out which screen lies behind a dialog, as it does before each real frame.
            self.screen.get_style_at(0, 0)
            self._lines = [strip.text for strip in self.screen._compositor.render_strips()]
            self._read_at = self.screen, self.app.frames
        return list(self._lines)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.lines)

    @property
    def prose(self):
        """The screen with wrapped lines joined, then a dialog's without what lies beside it."""
        lines = self.lines
        for dialog in self.screen.query("#dialog"):
            x, y, width, height = dialog.content_region
            lines += [line[x : x + width] for line in lines[y : y + height]]
        return " ".join(" ".join(lines).split())

    @property
    def notices(self):
        return " ".join(self.app.notices)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline and self.app.return_code != 1, self.text
            await asyncio.sleep(0.005)

    async def sees(self, *phrases):
        def all_there():
            prose = self.prose
            return all(phrase in prose for phrase in phrases)

        await self.until(all_there)
        await self.looks()

    async def looks(self):
        """Until looking changes nothing more, as drawing a grid fills in its legend."""
        await self.settled()
        while self.app.is_running and self._read_at != (self.screen, self.app.frames):
            assert self.lines
            await self.settled()

    async def says(self, words):
        """In a notice."""
        await self.until(lambda: words in self.notices)

    async def on(self, screen):
        await self.until(lambda: type(self.screen).__name__ == screen and self.screen.is_mounted)
        await self.answered()
        await self.looks()

    async def answered(self):
        """Until the screen in front is not waiting for a thread, and so would take another key."""
        await self.settled()
        while self.app.is_running and getattr(self.screen, "_busy", False):
            busy = self.screen
            await self.until(lambda busy=busy: not (busy._busy and busy.is_active))
            await self.settled()

    async def settled(self):
        """Until every message has been answered, and the screen shows what they changed.

        The pilot's own pause sends a message to every widget, and guesses when the app is idle.
        """
        loop = asyncio.get_running_loop()
        while True:
            await asyncio.sleep(0)
            if loop._ready:
                continue
            if self.app.screen_stack:
                self.screen._on_timer_update()  # the frame that is due, without waiting for it
            if not loop._ready:
                return

    async def press(self, *keys):
        """Unlike the pilot's own, this does not wait for the trainer to leave the CPU idle."""
        for key in keys:
            self.mash(key)
            await self.answered()

    def mash(self, *keys):
        """Keys that all arrive before the app has answered the first."""
        for key in keys:
            self.app.post_message(events.Key(key, key_to_character(key)))

    async def type(self, text):
        for character in text:
            self.app.post_message(events.Key(character, character))
        await self.settled()

    async def find(self, phrase):
        """Where its lowest instance begins."""
        await self.sees(phrase)
        y = max(y for y, line in enumerate(self.lines) if phrase in line)
        return self.lines[y].index(phrase), y

    async def click(self, phrase, dx=0):
        x, y = await self.find(phrase)
        await self.click_at(x + dx, y)

    async def click_at(self, x, y, again=False):
        """By the events' clock a click comes long after the last, unless it is `again`."""
        await self.looks()
        self._clock += 0.2 if again else 10
        for kind in (events.MouseDown, events.MouseUp):
            event = kind(None, x, y, 0, 0, 1, False, False, False, x, y)
            event.time = self._clock
            self.app.post_message(event)
        await self.answered()

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)

    async def finish(self):
        """Run flat out to the goal."""
        await self.until(lambda: self.screen.frame is not None)
        if self.screen.frame.state != "done":
            await self.press("f")
        await self.sees("✓ done")


def opening(screen, subject=None, *more):
    """What opens the screen of that name, on a game's name or on what the screen itself takes."""
    if callable(screen):
        return screen
    if isinstance(subject, str):
        subject = {"watch": Run.new, "match": Terms}.get(screen, get_game)(get_game(subject))
    if screen == "record":
        return lambda app: play.show_record(app, subject)
    (file,) = Path(mcplay.__file__).parent.glob(f"tui/*/{screen}.py")
    show = importlib.import_module(f"mcplay.tui.{file.parent.name}.{screen}").show
    return lambda app: show(app, *([] if subject is None else [subject]), *more)


def trainer_threads():
    return [thread for thread in threading.enumerate() if thread.name in ("trainer", "opponents")]


@pytest.fixture(scope="session", autouse=True)
def compiled():
    """Every kernel, so that no screen waits for a compiler."""
    for method in METHODS:
        mcplay.train("blackjack", method, episodes=1)
    mcplay.predict("blackjack", "dealer", episodes=1)


@pytest.fixture(scope="session", autouse=True)
def styles_parsed_once():
    """Each app would parse the same styles again."""
    parse, parsed = Stylesheet._parse_rules, {}

    def parse_once(sheet, css, **where):
        key = css, *where.items(), sheet._variables["background"]  # which tells the theme
        if key not in parsed:
            parsed[key] = parse(sheet, css, **where)
        return parsed[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Stylesheet, "_parse_rules", parse_once)
        yield


@pytest.fixture(scope="session", autouse=True)
def painted_when_looked_at():
    """With no terminal, Textual would paint each frame only to drop it. `Seat.lines` paints."""
    paint = Compositor.render_update

    def paint_if_asked(compositor, full=False, **options):
        if full:  # as for a screenshot
            return paint(compositor, full, **options)
        compositor._dirty_regions.clear()
        return None

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Compositor, "render_update", paint_if_asked)
        yield


@pytest.fixture
def costly(monkeypatch):
    """Every run counts as one that took a while, so that leaving it asks about saving."""
    monkeypatch.setattr(OpenRun, "COSTLY_SECONDS", 0)


@pytest.fixture
def app():
    """Open the app as the command line does, and check that it leaves no thread behind."""

    @contextlib.asynccontextmanager
    async def running(*start, size=(80, 24), animated=False):
        opened = ListeningApp(opening(*start) if start else None)
        opened.animation_level = "full" if animated else "none"
        async with opened.run_test(size=size) as pilot:
            seat = Seat(pilot)
            await seat.settled()
            yield seat
        assert not trainer_threads()

    gc.disable()  # an app is garbage only once it has closed, so looking sooner is in vain
    yield running
    gc.enable()
    gc.collect(0)
