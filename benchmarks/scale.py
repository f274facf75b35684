"""Each job at a usual size and at ten times that, through the command line and the API."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import mcplay
from benchmarks import checking, sized_games
from benchmarks.report import report
from benchmarks.terminal import Terminal
from mcplay.lazy_compiling import compile_from_now_on
from mcplay.match.opponents import ladder
from mcplay.mdp.game import Game
from mcplay.words import compact

T = TypeVar("T")

_CLASS = 30  # people
_QUICK = 0.6  # seconds; a job that takes less is timed three times

# The peak that wait4 reports would be this process's own, which a child inherits.
_MEASURED = """
import atexit, mcplay.cli
atexit.register(lambda: print(open("/proc/self/status").read()))
mcplay.cli.main()
"""


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _many_states(Path(scratch))
        _many_episodes(Path(scratch))


def run_commands() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _commands(Path(scratch))
        _many_files(Path(scratch))


def run_first_training() -> None:
    """With numba's cache empty, as it is after installing, and then with what that left."""
    ratios = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (
                _command("train", "blackjack", NUMBA_CACHE_DIR=cache)[0] for _ in range(3)
            )
        ratios.append((first / min(later), f"{first:.2f} / {min(later):.2f} s"))
    ratio, detail = sorted(ratios)[1]
    report("the first mcplay train / a later one", detail, ratio, most=3)


def run_racetrack() -> None:
    """Default training on ten times the squares, beside what its states and episodes require.

    That is the small track's time, with its setting up scaled by the states and its playing by
    the steps. So it allows nothing for a table that outgrows the processor's cache.
    """
    with tempfile.TemporaryDirectory() as scratch:
        track = partial(sized_games.racetrack, Path(scratch))
        compile_from_now_on()
        mcplay.train(track(300), episodes=1)  # loading the core is no part of either size
        rounds = [(_trained(track(200)), _trained(track(2000))) for _ in range(3)]
    few, many = (min(runs, key=lambda run: run["time"]) for runs in zip(*rounds, strict=True))
    grown = {part: many[part] / few[part] for part in few}
    for part in ("states", "episodes", "steps"):
        detail = f"{compact(many[part])} / {compact(few[part])}"
        report(f"racetrack, 2,000 / 200 squares, {part}", detail, grown[part])
    required = (few["time"] - few["playing"]) * grown["states"] + few["playing"] * grown["steps"]
    detail, most = f"{many['time']:.2f} / {few['time']:.2f} s", round(required / few["time"], 1)
    report("racetrack, 2,000 / 200 squares, time", detail, grown["time"], most=most)


def _trained(game: Game) -> dict[str, float]:
    began = time.perf_counter()
    run = mcplay.train(game).run
    return {
        "time": time.perf_counter() - began,
        "playing": run.seconds,
        "states": game.table.n_states,
        "episodes": run.episodes,
        "steps": run.steps,
    }


def _command(*words: object, **environment: str) -> tuple[float, int]:
    """Seconds and peak kilobytes."""
    began = time.perf_counter()
    command = [sys.executable, "-c", _MEASURED, *map(str, words)]
    status = subprocess.check_output(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    )
    return time.perf_counter() - began, int(status.rpartition("VmHWM:")[2].split()[0])


def _timed(*words: object) -> float:
    first = _command(*words)[0]
    if first > _QUICK:
        return first
    return statistics.median([first, _command(*words)[0], _command(*words)[0]])


def _compared(what: str, usual: float, large: float) -> None:
    """Ten times the job may take twelve times as long. Nobody waits for half a second."""
    most = 12 if large > 0.5 else None
    report(what, f"{large:.2f} / {usual:.2f} s", large / usual, most=most)


def _tenfold(what: str, job: Callable[[int], float], usual: int) -> None:
    _compared(f"{what}, {10 * usual:,} / {usual:,}", job(usual), job(10 * usual))


def _commands(scratch: Path) -> None:
    mcplay.train("blackjack").save(save := scratch / "one.npz")
    mcplay.predict("blackjack", "stick-20")  # so that no command has to compile
    for words in (
        ("--help",),
        ("solve", "blackjack"),
        ("solve", "blackjack-casino"),
        ("solve", "racetrack"),
        ("solve", "FrozenLake8x8-v1"),
        ("show", save),
        ("score", save),
        ("export", save, scratch / "q.csv", "--force"),
        ("import", scratch / "q.csv", "--save", scratch / "in.npz", "--force"),
        ("train", "blackjack"),
        ("train", "racetrack"),
        ("predict", "blackjack", "--policy", "stick-20"),
        ("lesson", "6", "--text"),
        ("figure", "5.3", "--out", scratch / "f.png", "--force"),
        ("figure", "agents", "--out", scratch / "f.png", "--force"),
    ):
        name = " ".join(word for word in words[:2] if isinstance(word, str))
        report(f"mcplay {name}, s", "", _timed(*words))
    _tenfold("compare, seeds", lambda n: _timed("compare", "cliff", "--seeds", n), 20)
    _command("starter", scratch / "mine.py")
    own = "train", "blackjack", "--learner", f"{scratch}/mine.py:Mine", "--episodes"
    _tenfold("train --learner, hands", partial(_timed, *own), 20_000)


def _many_files(scratch: Path) -> None:
    def copies(sample: Path, count: int) -> Path:
        folder = scratch / f"{sample.stem}-{count}"
        if not folder.exists():
            folder.mkdir()
            for number in range(count):
                shutil.copy(sample, folder / f"{number}{sample.suffix}")
        return folder

    def in_the_app(count: int) -> float:
        with Terminal("-m", "mcplay", "--saves", str(copies(save, count))) as app:
            app.sees("Monte")
            app.watch(1)
            return app.press("s").sees(f"{count:,} saves")

    def on_a_class(what: str, sample: Path, *words: object, usual: int = _CLASS) -> None:
        _tenfold(what, lambda count: _timed(*words, copies(sample, count)), usual)

    agent = mcplay.train("blackjack")
    save, table = agent.save(scratch / "save.npz"), mcplay.export(agent, scratch / "table.csv")
    chart = mcplay.export(agent, scratch / "chart.csv", "policy")
    casino = mcplay.export(mcplay.train("blackjack-casino"), scratch / "casino.csv", "policy")
    lap = mcplay.train(sized_games.racetrack(scratch, 300), episodes=1000).save(scratch / "lap.npz")
    env = mcplay.Recorder(mcplay.make("blackjack"))
    mcplay.check(env, checking.learn(env, 20_000)).save(hand_in := scratch / "hand-in.npz")

    on_a_class("list, saves", save, "list", "--saves", usual=100)
    on_a_class("list, saves of a racetrack", lap, "list", "--saves", usual=10)
    on_a_class("score, Q-tables", table, "score")
    on_a_class("score, charts", chart, "score")
    on_a_class("score, casino charts", casino, "score", "--game", "blackjack-casino")
    values_of = "score", "--values-of", "stick-20", "--episodes", 500_000
    on_a_class("score --values-of, Q-tables", table, *values_of)
    on_a_class("check, hand-ins of 20,000 hands", hand_in, "check")
    _tenfold("Saves screen, saves", in_the_app, 100)


def _many_states(scratch: Path) -> None:
    # Loading numba and matplotlib is no part of any size.
    _jobs(partial(sized_games.racetrack, scratch, 400), scratch / "first", everything=True)
    for what, make, usual, everything in (
        ("grid, squares", partial(sized_games.grid, scratch), 300, True),
        ("racetrack, squares", partial(sized_games.racetrack, scratch), 200, True),
        ("function, states", sized_games.shop, 1000, False),
        ("P with a time limit, states", sized_games.lake, 1000, False),
    ):
        print(f"  {what}, {10 * usual:,} / {usual:,}")
        few, many = (
            _jobs(partial(make, size), scratch / f"{what} {size}", everything)
            for size in (usual, 10 * usual)
        )
        for job in few:
            _compared(f"  {job}", few[job], many[job])


def _jobs(make: Callable[[], Game], folder: Path, everything: bool) -> dict[str, float]:
    """Seconds for each, once and in this order, as later ones use what earlier ones worked out."""
    folder.mkdir()
    spent, save = {}, folder / "run.npz"

    def timed(name: str, job: Callable[[], T]) -> T:
        began = time.perf_counter()
        result = job()
        spent[name] = time.perf_counter() - began
        return result

    game = timed("load", make)
    timed("solve", partial(mcplay.solve, game))
    agent = timed("train with defaults", partial(mcplay.train, game))
    timed("score", partial(mcplay.score, agent))
    timed("save", partial(agent.save, save))
    timed("mcplay show, a whole process", partial(_command, "show", save))
    timed("predict, with every state's error", lambda: mcplay.predict(game, "optimal").v)
    if everything:
        timed("export", partial(mcplay.export, agent, folder / "q.csv"))
        for name in ("policy", "values", "trajectories", "curve"):
            timed(f"figure {name}", partial(mcplay.figure, name, folder / f"{name}.png", of=agent))
        timed("ladder of opponents", partial(ladder, game))
        timed("make, with P", lambda: mcplay.make(game).P)
        timed("play 1,000 episodes", partial(mcplay.play, game, "optimal", 1000))
    return spent


def _many_episodes(scratch: Path) -> None:
    memory, sizes = [], []
    for episodes in (10**7, 10**9):
        path = scratch / f"{episodes}.npz"
        memory.append(_command("train", "blackjack", "--episodes", episodes, "--save", path)[1])
        sizes.append(path.stat().st_size)
        agent = mcplay.load(path)
        assert agent.episodes == episodes and agent.counts.sum() == agent.steps
    for what, (few, many), unit in (("memory", memory, "kB"), ("save", sizes, "bytes")):
        report(f"{what}, 1B / 10M episodes", f"{many:,} / {few:,} {unit}", many / few, most=1.1)
