"""The editor in a pseudo-terminal: from a stroke on a 30 × 60 map until its value is shown."""

import dataclasses
import random
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.report import report
from benchmarks.terminal import DOWN, LEFT, RIGHT, UP, Terminal
from mcplay.catalog import get_game
from mcplay.games.maps import editing
from mcplay.games.maps.editing import generate
from mcplay.games.maps.map_files import Map, to_text
from mcplay.reports.best_way import best_way
from mcplay.words import number

SIZES = ((80, 24), (200, 55))
STROKES = 40


class Timing(NamedTuple):
    delays: list[float]  # ms
    cpu: float  # ms for each stroke, which says more than the delays if the machine is busy


def run() -> None:
    for kind, slip in (("maze", 0), ("cliffs", 0), ("maze", 0.2), ("cliffs", 0.2)):
        world = dataclasses.replace(generate(kind, 30, 60, seed=1), slip=slip)
        for size in SIZES:
            timing = _strokes(world, size, wait_for_value=True)
            _report("{}, slip {}, at {}x{}".format(kind, slip, *size), timing)
    track = get_game("racetrack-wide").map
    _report("racetrack, the stroke", _strokes(track, SIZES[0], wait_for_value=False))


def _report(name: str, timing: Timing) -> None:
    delays = timing.delays
    detail = f"median {statistics.median(delays):.0f}, CPU {timing.cpu:.0f} ms"
    report(f"{name}, 95% within, ms", detail, statistics.quantiles(delays, n=20)[-1], most=50)


def _strokes(world: Map, size: tuple[int, int], wait_for_value: bool) -> Timing:
    """One square that changes the value is painted and undone, again and again."""
    before = number(best_way(world).value)
    start = editing.first_start(world)
    squares = [divmod(n, world.shape[1]) for n in range(world.shape[0] * world.shape[1])]
    for square in sorted(squares, key=lambda at: abs(at[0] - start[0]) + abs(at[1] - start[1])):
        letter = "#" if world.rows[square[0]][square[1]] == "." else "."
        after = number(best_way(editing.painted(world, [square], letter)).value)
        if after not in (before, number(None)):
            break
    down, across = square[0] - start[0], square[1] - start[1]
    walk = DOWN * down + UP * -down + RIGHT * across + LEFT * -across
    answers = (after, before) if wait_for_value else ("not saved", "Draw")
    delays = []
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "map.toml")).write_text(to_text(world))
        with Terminal("-m", "mcplay", "edit", str(path), size=size) as app:
            app.sees(before)
            app.press(walk).watch(5)  # the compiled loops load meanwhile
            spent = app.cpu_seconds()
            for key, answer in [
                *zip(("\r" if letter == "#" else "\x7f", "u"), answers, strict=True)
            ] * (STROKES // 2):
                app.watch(random.uniform(0.05, 0.15))
                delays.append(1000 * app.press(key).sees(answer))
            spent = app.cpu_seconds() - spent
    return Timing(delays, 1000 * spent / STROKES)
