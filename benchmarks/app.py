"""The real app in a pseudo-terminal."""

import random
import statistics
import tempfile
import time
from functools import partial

import mcplay
from benchmarks.report import in_turns, report, seconds
from benchmarks.terminal import POLICY_LEGEND, Terminal
from mcplay.words import compact

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("ready")
Empty().run()
"""
WATCH = ("-m", "mcplay", "watch", "blackjack", "--episodes", "1e11")
SIZES = ((80, 24), (200, 60))
# Keys, each with words that only its answer puts on the screen.
ANSWERS = (("g", "Regret"), ("3", "log scale"), (" ", "paused"), (" ", "▶ flat"), ("g", "Reward"), ("1", POLICY_LEGEND))  # fmt: skip  # noqa: E501


def run() -> None:
    mcplay.train("blackjack", episodes=1).save("one", force=True)
    _first_frames()
    for size in SIZES:
        rates = in_turns({"app": partial(_flat_out, size), "headless": _headless}, 3)
        detail = f"{compact(rates['app'])} / {compact(rates['headless'])} hands/s"
        report(
            "flat out at {}x{} / headless".format(*size),
            detail,
            rates["app"] / rates["headless"],
            0.8,
        )
    for size in SIZES:
        _keys(size)
    _idle()


def _first_frames() -> None:
    def until(text: str, *arguments: str) -> float:
        with Terminal(*arguments) as terminal:
            return terminal.sees(text)

    play = ("-m", "mcplay", "play", "blackjack")
    starts = {
        "empty": partial(until, "ready", "-c", EMPTY_APP),
        "mcplay": partial(until, "Monte Carlo", "-m", "mcplay"),
        "mcplay play": partial(until, "Dealer", *play),
        "first hand": partial(until, "Hit or stick", *play),
    }
    times = in_turns(starts, 11)
    for name, most in (("mcplay", 1.5), ("mcplay play", 1.5), ("first hand", None)):
        detail = f"{times[name] * 1000:.0f} / {times['empty'] * 1000:.0f} ms"
        report(f"first frame, {name} / empty app", detail, times[name] / times["empty"], most=most)


def _headless() -> float:
    return 6e7 / seconds(lambda: mcplay.train("blackjack", episodes=6e7))


def _flat_out(size: tuple[int, int]) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        Terminal(*WATCH, size=size, MCPLAY_SAVES=folder) as app,
    ):
        app.sees("▶ 1×")
        app.press("f").watch(3)
        spent = time.perf_counter() - app.since
        app.press(" ").sees("paused")
        app.press("\x11").sees("saved in")
        return mcplay.load("blackjack-on-policy", saves=folder).episodes / spent


def _keys(size: tuple[int, int]) -> None:
    delays = []
    with Terminal(*WATCH, size=size) as app:
        app.sees("▶ 1×")
        app.press("f").sees("▶ flat")
        for key, answer in ANSWERS * 25:
            app.watch(random.uniform(0.05, 0.15))
            delays.append(1000 * app.press(key).sees(answer))
    detail = f"median {statistics.median(delays):.0f} ms"
    slow = statistics.quantiles(delays, n=20)[-1]
    report("key to repaint at {}x{}, 95% within, ms".format(*size), detail, slow, most=50)


def _idle() -> None:
    def share(text: str, keys: str, *arguments: str) -> float:
        with Terminal(*arguments) as app:
            app.sees(text)
            app.press(keys).watch(1.5)
            before = app.cpu_seconds()
            app.watch(3)
            return 100 * (app.cpu_seconds() - before) / 3

    report("idle, empty app, % of a core", "", share("ready", "", "-c", EMPTY_APP))
    report("idle, Watch paused, % of a core", "", share("▶ 1×", " ", *WATCH), most=1)
    for name, keys in (("home", ""), ("Play", "p"), ("Saves", "s"), ("a form", "r")):
        report(f"idle, {name}, % of a core", "", share("Monte", keys, "-m", "mcplay"), most=1)
