"""Each job at a usual size and at ten times that, through the command line."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gymnasium
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import mcplay
from benchmarks.report import in_turns, report, seconds
from benchmarks.terminal import Terminal

# The peak that wait4 reports would be this process's own, which a child inherits.
_MEASURED = """
import atexit, mcplay.cli
atexit.register(lambda: print(open("/proc/self/status").read()))
mcplay.cli.main()
"""


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _many_files(Path(scratch))
        _many_states(Path(scratch))


def run_commands() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _commands(Path(scratch))
        _many_episodes(Path(scratch))


def _command(*words: object) -> tuple[float, int]:
    """Seconds and peak kilobytes."""
    began = time.perf_counter()
    command = [sys.executable, "-c", _MEASURED, *map(str, words)]
    status = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - began, int(status.rpartition("VmHWM:")[2].split()[0])


def _tenfold(what: str, job: Callable[[int], float], usual: int) -> None:
    times = in_turns({"usual": partial(job, usual), "large": partial(job, 10 * usual)}, 3)
    detail = f"{times['large']:.3g} / {times['usual']:.3g} s"
    report(f"{what}, {10 * usual:,} / {usual:,}", detail, times["large"] / times["usual"], most=12)


def _commands(scratch: Path) -> None:
    mcplay.train("blackjack").save(save := scratch / "one.npz")
    for words in (
        ("--help",),
        ("solve", "blackjack"),
        ("show", save),
        ("score", save),
        ("export", save, scratch / "q.csv", "--force"),
        ("import", scratch / "q.csv", "--save", scratch / "in.npz", "--force"),
        ("train", "blackjack"),
        ("predict", "blackjack", "--policy", "stick-20"),
        ("figure", "5.3", "--out", scratch / "f.png", "--force"),
        ("figure", "agents", "--out", scratch / "f.png", "--force"),
    ):
        spent = in_turns({"": lambda words=words: _command(*words)[0]}, 3)[""]
        report(f"mcplay {' '.join(w for w in words[:2] if isinstance(w, str))}, s", "", spent)
    _tenfold("compare, seeds", lambda n: _command("compare", "cliff", "--seeds", n)[0], 20)


def _many_files(scratch: Path) -> None:
    agent = mcplay.train("blackjack")
    samples = [agent.save(scratch / "sample.npz"), mcplay.export(agent, scratch / "table.csv")]
    samples.append(mcplay.export(agent, scratch / "chart.csv", "policy"))

    def copies(sample: Path, count: int) -> Path:
        folder = scratch / f"{sample.stem}-{count}"
        if not folder.exists():
            folder.mkdir()
            for number in range(count):
                shutil.copy(sample, folder / f"{number}{sample.suffix}")
        return folder

    def in_the_app(count: int) -> float:
        with Terminal("-m", "mcplay", "--saves", str(copies(samples[0], count))) as app:
            app.sees("Monte")
            app.watch(1)
            return app.press("s").sees(f"{count:,} saves")

    _tenfold("list, saves", lambda n: _command("list", "--saves", copies(samples[0], n))[0], 100)
    _tenfold("Saves screen, saves", in_the_app, 100)
    _tenfold("score, Q-tables", lambda n: _command("score", copies(samples[1], n))[0], 100)
    _tenfold("score, charts", lambda n: _command("score", copies(samples[2], n))[0], 100)


def _many_states(scratch: Path) -> None:
    def lake(states: int) -> gymnasium.Env:
        board = generate_random_map(round(states**0.5), p=0.97, seed=states)
        return gymnasium.make("FrozenLake-v1", desc=board, max_episode_steps=500)

    def solving(states: int) -> float:
        return seconds(partial(mcplay.solve, lake(states)))

    def training(states: int) -> float:
        env, path = lake(states), scratch / f"{states}.npz"
        return seconds(
            lambda: mcplay.train(env, "exploring-starts", 10 * states).save(path, force=True)
        )

    _tenfold("solve a lake, states", solving, 1000)
    _tenfold("train and save a lake, states", training, 1000)
    _tenfold("show a lake, states", lambda n: _command("show", scratch / f"{n}.npz")[0], 1000)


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
