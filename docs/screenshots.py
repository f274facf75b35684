"""Make the README's pictures by driving the real app: python docs/screenshots.py"""

import asyncio
import contextlib
import os
import re
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

from textual.pilot import Pilot

import mcplay
from mcplay.catalog import get_game
from mcplay.runs.run import Run
from mcplay.tui.app import McplayApp, Opening
from mcplay.tui.editor import editor
from mcplay.tui.play import play
from mcplay.tui.watch import race, watch

IMAGES = Path(__file__).parent / "images"
FRAME_SECONDS = 0.6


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
    return svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")


@contextlib.asynccontextmanager
async def picture(name: str, first: Opening) -> AsyncIterator[Pilot]:
    async with opened(first) as pilot:
        yield pilot
        await pilot.pause(0.5)
        (IMAGES / f"{name}.svg").write_text(still(pilot), encoding="utf-8")


def film(frames: list[str], poster: int) -> str:
    """One SVG that shows the frames in turn, or the `poster` alone where nothing may move."""
    view_box = re.findall(r'viewBox="[^"]*"', frames[0])[0]
    seconds, share = len(frames) * FRAME_SECONDS, 100 / len(frames)
    groups = "".join(
        f'<g class="frame" style="animation-delay: {number * FRAME_SECONDS:.2f}s" '
        f'display="{"inline" if number == poster else "none"}">{frame}</g>'
        for number, frame in enumerate(frames)
    )
    return f"""<svg {view_box} xmlns="http://www.w3.org/2000/svg"><style>
@media (prefers-reduced-motion: no-preference) {{
.frame {{ display: inline; visibility: hidden; animation: turn {seconds:.2f}s step-end infinite }}
@keyframes turn {{ 0% {{ visibility: visible }} {share:.3f}% {{ visibility: hidden }} }}
}}</style>{groups}</svg>"""


async def watched(run: Run, stops: list[int]) -> list[str]:
    """A frame of Watch at each of these numbers of episodes."""
    frames = []
    async with opened(lambda app: watch.show(app, run, stops[-1], paused=True)) as pilot:
        screen: Any = pilot.app.screen
        for stop in stops:
            await screen.session.call(lambda stop=stop: run.play(stop - run.episodes))
            await until(pilot, lambda screen, stop=stop: screen.frame.episodes == stop)
            await pilot.pause(0.1)
            frames.append(still(pilot))
    return frames


async def tour() -> None:
    hands = Run.new(get_game("blackjack"), method="exploring-starts")
    frames = await watched(hands, [round(10 ** (1.5 + step / 2)) for step in range(10)])
    poster = len(frames) - 1
    frames.append(frames[-1])
    track = get_game("racetrack")
    async with opened(lambda app: play.show(app, track, 2)) as pilot:
        lap, best = pilot.app.screen.session.person, mcplay.solve(track).actions
        while not lap.done:
            await pilot.press(str(best[lap.observation] + 1))
            frames.append(still(pilot))
    (IMAGES / "tour.svg").write_text(film([*frames, frames[-1]], poster), encoding="utf-8")


async def until(pilot: Pilot, condition: Callable[[Any], object]) -> None:
    while not condition(pilot.app.screen):
        await pilot.pause(0.05)


async def finish(pilot: Pilot) -> None:
    await pilot.press("f")
    await until(pilot, lambda screen: screen.frame and screen.frame.state == "done")


async def main() -> None:
    await tour()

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

    rooms = editor.Start.of_game(get_game("four-rooms"))
    async with picture("edit", lambda app: watch.show_editor(app, rooms)) as pilot:
        await pilot.press("up", "up", "up", "right", "right", "up", "up", "space")


asyncio.run(main())
