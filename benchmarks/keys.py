"""How soon each screen answers a key, in a large terminal."""

import os
import random
import statistics
from pathlib import Path

import mcplay
from benchmarks.report import report
from benchmarks.terminal import DOWN, LEFT, POLICY_LEGEND, RIGHT, UP, Terminal
from mcplay.cli import main

SIZE = (200, 55)

# The command, keys that lead on from there to a still screen, and keys that each change it.
SCREENS = {
    "Home": ("", "", [DOWN, DOWN, DOWN, UP, UP, UP]),
    "a lesson": ("lesson 1", "", [RIGHT, LEFT]),
    "Play, Blackjack": ("play blackjack --seed 1", "", ["s", " "]),
    "Play, casino": ("play blackjack-casino --seed 1", "", ["c", "i"]),
    "Play, racetrack": ("play racetrack-wide", "", ["9", "9", "7"]),
    "Play, Taxi": ("play Taxi", "", [UP, DOWN, LEFT, RIGHT]),
    "a match": ("match four-rooms", "\r", [UP, DOWN]),
    "a blind match": ("blind --seed 1", "\r", [UP, DOWN]),
    "Watch, racetrack": ("watch --resume laps", " ", ["2", "3", ".", "1", ","]),
    "the step-through": ("watch --resume laps", "e", [RIGHT, LEFT]),
    "a race": ("watch cliff --race on-policy,sarsa,q-learning", " ", ["g"]),
    "Predict": ("watch blackjack --policy stick-20", " ", ["2", "3", "4", "1"]),
    "Saves": ("", "s", [DOWN, UP]),
}


def _report(name: str, delays: list[float]) -> None:
    slow = statistics.quantiles(delays, n=20)[-1]
    report(f"{name}, 95% within, ms", f"median {statistics.median(delays):.0f} ms", slow, most=50)


def _still_screen(command: str, lead_in: str, keys: list[str]) -> list[float]:
    """With nothing moving, the first thing written after a key is its answer."""
    delays = []
    with Terminal("-m", "mcplay", *command.split(), size=SIZE, TEXTUAL_ANIMATIONS="none") as app:
        app.sees("mcplay")
        app.watch(2.5)
        app.press(lead_in).watch(1.5)
        for key in (keys * 40)[:40]:
            delays.append(1000 * app.press(key).sees("\x1b"))
            app.watch(random.uniform(0.06, 0.1))
    return delays


def _own_learner() -> list[float]:
    file = Path(os.environ["MCPLAY_HOME"], "mine.py")
    try:
        main(["starter", str(file)])
    except SystemExit as stop:
        assert not stop.code
    delays = []
    command = ("watch", "blackjack", "--learner", f"{file}:Mine", "--episodes", "1e9")
    with Terminal("-m", "mcplay", *command, size=SIZE) as app:
        app.sees("▶ 1×")
        app.press("f").sees("▶ flat")
        for key, answer in [("3", "log scale"), ("1", POLICY_LEGEND)] * 20:
            app.watch(random.uniform(0.06, 0.1))
            delays.append(1000 * app.press(key).sees(answer))
    return delays


def run() -> None:
    mcplay.train("racetrack", "off-policy").save("laps", force=True)
    mcplay.train("blackjack").save("hands", force=True)
    for name, screen in SCREENS.items():
        _report(name, _still_screen(*screen))
    _report("Watch, your own learner flat out", _own_learner())
