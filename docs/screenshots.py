"""Make the README's pictures by driving the real app: python docs/screenshots.py"""

import asyncio
import contextlib
import os
import re
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any, NamedTuple

from textual.pilot import Pilot

import mcplay
from mcplay.catalog import get_game
from mcplay.tui.app import McplayApp, Opening
from mcplay.tui.editor import editor
from mcplay.tui.play import play
from mcplay.tui.watch import race, watch
from mcplay.tui.watch.walker import STEP_SECONDS, Walker

IMAGES = Path(__file__).parent / "images"


@contextlib.asynccontextmanager
async def opened(first: Opening, size: tuple[int, int] = (80, 24)) -> AsyncIterator[Pilot]:
    """The app as a newcomer finds it, with nothing saved and nothing remembered."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(MCPLAY_HOME=scratch, MCPLAY_SAVES=scratch)
        app = McplayApp(first)
        app.animation_level = "none"
        async with app.run_test(size=size) as pilot:
            await pilot.pause(0.5)
            yield pilot


def still(pilot: Pilot) -> str:
    """The screen as SVG that needs no font from elsewhere."""
    svg = pilot.app.export_screenshot(simplify=True)
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    # Each line's clipping changes nothing that one sees, and is much of a film's size.
    svg = re.sub(r' clip-path="url\(#[\w-]+-line-\d+\)"', "", svg)
    svg = re.sub(r'<clipPath id="[\w-]+-line-\d+">.*?</clipPath>\s*', "", svg, flags=re.DOTALL)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ')
    return svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")


@contextlib.asynccontextmanager
async def picture(name: str, first: Opening) -> AsyncIterator[Pilot]:
    async with opened(first) as pilot:
        yield pilot
        await pilot.pause(0.5)
        (IMAGES / f"{name}.svg").write_text(still(pilot), encoding="utf-8")


class Frame(NamedTuple):
    svg: str
    seconds: float


def film(frames: list[Frame], poster: int) -> str:
    """One SVG that shows the frames in turn, or the `poster` alone where nothing may move."""
    view_box = re.findall(r'viewBox="[^"]*"', frames[0].svg)[0]
    total = sum(frame.seconds for frame in frames)
    groups, turns, start = "", "", 0.0
    for number, frame in enumerate(frames):
        end = start + frame.seconds
        groups += (
            f'<g class="frame" style="animation-name: turn{number}" '
            f'display="{"inline" if number == poster else "none"}">{frame.svg}</g>'
        )
        turns += (
            f"@keyframes turn{number} {{ {start / total:.2%} {{ visibility: visible }} "
            f"{end / total:.2%} {{ visibility: hidden }} }}\n"
        )
        start = end
    return f"""<svg {view_box} xmlns="http://www.w3.org/2000/svg"><style>
@media (prefers-reduced-motion: no-preference) {{
.frame {{ display: inline; visibility: hidden; animation: {total:.2f}s step-end infinite }}
{turns}}}</style>{groups}</svg>"""


async def wall() -> None:
    """A wall is dropped in a trained agent's way. It bumps, and then finds another."""
    run = mcplay.train("cliff", "exploring-starts", 5000).run
    async with opened(lambda app: watch.show(app, run, 2000, paused=True)) as pilot:
        screen: Any = pilot.app.screen
        frames = []

        async def hold(seconds: float) -> None:
            await pilot.pause(0.3)
            frames.append(Frame(still(pilot), seconds))

        await until(pilot, lambda screen: screen.views)
        await hold(2)
        await pilot.press("d")
        await until(pilot, lambda shown: shown is not screen)
        await hold(1.2)
        await pilot.press("enter")
        await hold(2)

        # Watch began without animation, so it has no clock, and its walk is stepped from here.
        pilot.app.animation_level = "full"
        await pilot.press("space")
        await until(pilot, lambda shown: shown is screen and screen.views[0].table.map_changes)
        while screen.walker.bumps < 2:
            screen.walk_on()
            await hold(2 if screen.walker.bumps == 2 else STEP_SECONDS)
        poster = len(frames) - 1

        await pilot.press("space")
        await finish(pilot)
        screen.walker = Walker()
        while not screen.walker.has_shown_its_way:
            screen.walk_on()
            screen.walk_on()
            await hold(3 if screen.walker.has_shown_its_way else 2 * STEP_SECONDS)
    (IMAGES / "wall.svg").write_text(film(frames, poster), encoding="utf-8")


async def until(pilot: Pilot, condition: Callable[[Any], object]) -> None:
    while not condition(pilot.app.screen):
        await pilot.pause(0.05)


async def finish(pilot: Pilot) -> None:
    await pilot.press("f")
    await until(pilot, lambda screen: screen.frame and screen.frame.state == "done")


async def main() -> None:
    await wall()

    async with picture("race", lambda app: race.show(app, get_game("cliff"))) as pilot:
        await finish(pilot)
        await pilot.press("g")

    run = mcplay.train("blackjack", "off-policy", 100_000).run
    while not (trace := run.copy().step()).stopped_at or len(trace.updates) < 3:
        run.play(1)
    async with picture("episode", lambda app: watch.show(app, run, paused=True)) as pilot:
        await pilot.press("e")
        await until(pilot, lambda screen: hasattr(screen, "trace"))
        await pilot.press("end", "end")

    casino = get_game("blackjack-casino")
    async with picture("play", lambda app: play.show(app, casino, 8)) as pilot:
        await pilot.press("ctrl+t", "s", "space", "s", "space", "s")

    rooms = editor.Draft.of_game(get_game("four-rooms"))
    async with picture("edit", lambda app: watch.show_editor(app, rooms)) as pilot:
        await pilot.press("up", "up", "up", "right", "right", "up", "up", "enter")


asyncio.run(main())
