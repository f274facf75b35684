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
from mcplay.games.catalog import get_game
from mcplay.match.terms import Terms
from mcplay.tui.app import McplayApp, Opening
from mcplay.tui.screens import match, play, race, watch

IMAGES = Path(__file__).parent / "images"


@contextlib.asynccontextmanager
async def picture(
    name: str, first: Opening, size: tuple[int, int] = (80, 24)
) -> AsyncIterator[Pilot]:
    app = McplayApp(first)
    app.animation_level = "none"
    async with app.run_test(size=size) as pilot:
        await pilot.pause(0.5)
        yield pilot
        await pilot.pause(0.5)
        svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)
        svg = re.sub(r"<!--.*?-->", "", svg).replace(
            "Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,"
        )
        (IMAGES / f"{name}.svg").write_text(svg, encoding="utf-8")


async def until(pilot: Pilot, condition: Callable[[Any], object]) -> None:
    while not condition(pilot.app.screen):
        await pilot.pause(0.05)


async def finish(pilot: Pilot) -> None:
    await pilot.press("f")
    await until(pilot, lambda screen: screen.frame and screen.frame.state == "done")


async def main() -> None:
    run = mcplay.train("blackjack", "off-policy", 1).run
    async with picture("watch", lambda app: watch.show(app, run, 99_999), size=(120, 28)) as pilot:
        await finish(pilot)
        await pilot.press("w")

    async with picture("race", lambda app: race.show(app, get_game("cliff"))) as pilot:
        await finish(pilot)
        await pilot.press("g")

    while not (trace := run.copy().step()).stopped_at or len(trace.updates) < 3:
        run.play(1)
    async with picture("episode", lambda app: watch.show(app, run, paused=True)) as pilot:
        await pilot.press("e")
        await until(pilot, lambda screen: hasattr(screen, "trace"))
        await pilot.press("b", "b")

    terms = Terms(get_game("blackjack"), level="master", length=30, seed=1)
    async with picture("result", lambda app: match.show(app, terms, True)) as pilot:
        await until(pilot, lambda screen: hasattr(screen, "sitting"))
        contest = pilot.app.screen.sitting
        while not contest.over:  # as a person who copies the dealer
            hand = contest.person
            await pilot.press("space" if hand.done else "h" if hand.play.hand.dealer_draws else "s")
        await pilot.press("space")

    async with picture("play", lambda app: play.show(app, get_game("blackjack"), 8)) as pilot:
        await pilot.press("ctrl+t", "c", "s", "space", "s", "space", "s")


with tempfile.TemporaryDirectory() as scratch:
    os.environ.update(MCPLAY_HOME=scratch, MCPLAY_SAVES=scratch)
    asyncio.run(main())
