import errno
import os
import shlex
import signal
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay.runs.run import Run
from tests.environments import Doors


@pytest.fixture
def after_first_chunk(monkeypatch):
    """Arrange for something to happen while a run is under way."""

    def arrange(event):
        advance = Run.advance

        def once(run, until):
            monkeypatch.setattr(Run, "advance", advance)
            advance(run, min(until, run.episodes + 500))
            event()

        monkeypatch.setattr(Run, "advance", once)

    return arrange


def test_json(cli, saves):
    result = cli(
        "train", "cliff", "--method", "off-policy", "--seed", 1000, "--save", "a", "--json"
    )
    expected = {"game": "cliff", "method": "off-policy", "seed": 1000, "episodes": 300_000}
    expected |= {"value": -13, "optimal_value": -13, "regret": 0, "finishes": True}
    assert result.json.items() >= (expected | {"path": str(saves / "a.npz")}).items()
    assert result.json["steps"] >= 13 * 300_000
    assert result.json["seconds"] > 0
    assert result.err == ""


def test_a_policy_that_never_finishes_and_cut_episodes_are_reported(cli, saves):
    arguments = "train", "cliff", "--episodes", 3, "--max-steps", 2
    report = cli(*arguments, "--json").json
    assert [report[key] for key in ("value", "regret", "finishes", "path")] == [
        None,
        None,
        False,
        None,
    ]
    assert "3 cut" in cli(*arguments).out
    assert "may never finish" in cli(*arguments).out
    assert not saves.exists()


def test_resuming_is_one_run(cli):
    cli("train", "blackjack", "--episodes", "1e5", "--save", "half")
    assert cli("train", "--resume", "half", "--episodes", "100_000", "--save", "all").status == 0
    assert mcplay.load("half").episodes == 100_000
    cli("train", "--resume", "half", "--episodes", "100k")
    whole = mcplay.train("blackjack", episodes=200_000)
    assert np.array_equal(mcplay.load("all").q, whole.q)
    assert np.array_equal(mcplay.load("half").q, whole.q)


def test_repeating_the_options_on_resuming_changes_nothing(cli):
    line = shlex.split("train blackjack --epsilon 1 --epsilon-half-life 50 --episodes 100")
    cli(*line, "--save", "a")
    assert cli(*line, "--resume", "a").status == 0
    whole = mcplay.train("blackjack", episodes=200, epsilon=1, epsilon_half_life=50)
    assert np.array_equal(mcplay.load("a").q, whole.q)
    cli("train", "--resume", "a", "--epsilon", 0.3, "--episodes", 1)
    assert "0.2 to 0.3 at episode 200" in cli("show", "a").out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "Name a game"),
        ("chess", "Unknown game"),
        ("Blackjack-v0", "Use Blackjack-v1"),
        ("CartPole-v1", "continuous"),
        ("cliff --episodes 0", "--episodes must be a whole number from 1"),
        ("cliff --epsilon nan", "--epsilon must be a number from 0 to 1"),
        ("cliff --gamma 1.5", "--gamma must be"),
        ("cliff --seed -1", "--seed must be"),
        ("cliff --method td", "Choose from on-policy"),
        ("cliff --episode 5", "--episodes"),
        ("cliff --save a/b", "no slash"),
        ("cliff --save taken --episodes 1e12", "--force"),
        ("cliff --save shelf/taken.npz/a.npz --episodes 1e12", "Cannot write"),
        ("--resume missing", "no such save"),
        ("cliff --resume taken", "is a run of blackjack"),
        ("--resume taken --gamma 0.5", "only epsilon can change"),
        ("--resume taken --episodes 1e12", "at most"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(cli, line, words):
    path = mcplay.train("blackjack", episodes=1).save("taken")
    before = path.read_bytes()
    assert words in cli("train", *line.split()).refusal
    assert path.read_bytes() == before


def test_force(cli):
    mcplay.train("blackjack", episodes=1).save("taken")
    cli("train", "cliff", "--episodes", 1, "--save", "taken", "--force")
    assert mcplay.load("taken").game == "cliff"


def test_a_save_holds_a_gymnasium_ids_proper_name(cli):
    cli("train", "frozenlake-V1", "--episodes", 10, "--save", "lake")
    report = cli("train", "FrozenLake", "--resume", "lake", "--episodes", 10, "--json").json
    assert (report["game"], report["episodes"], report["exact"]) == ("FrozenLake-v1", 20, True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("options", [(), ("--save", "my run")])
def test_a_signal_keeps_the_work_and_says_how_to_finish(
    cli, saves, after_first_chunk, name, options
):
    number = getattr(signal, name)
    inherited = signal.signal(number, signal.default_int_handler)  # as under nohup, it may be off
    try:
        after_first_chunk(lambda: signal.raise_signal(number))
        stopped = cli("train", "blackjack", "--episodes", 2000, *options)
    finally:
        signal.signal(number, inherited)
    (path,) = saves.iterdir()
    assert (stopped.status, mcplay.load(path).episodes) == (128 + number, 500)
    assert cli(*shlex.split(stopped.err.partition("To finish: mcplay")[2])).status == 0
    assert np.array_equal(mcplay.load(path).q, mcplay.train("blackjack", episodes=2000).q)


def test_a_name_taken_during_the_run_loses_neither(cli, after_first_chunk):
    after_first_chunk(lambda: mcplay.train("cliff", episodes=1).save("same"))
    assert "same-2.npz" in cli("train", "blackjack", "--episodes", 900, "--save", "same").refusal
    assert (mcplay.load("same").game, mcplay.load("same-2").episodes) == ("cliff", 900)


def test_a_disk_that_fills_during_the_run(cli, saves, tmp_path, monkeypatch):
    mcplay.train("blackjack", episodes=1).save("mine")
    savez = np.savez

    def full_in_the_saves_folder(file, **arrays):
        savez(file, **arrays)
        if file.name.startswith(str(saves)):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(np, "savez", full_in_the_saves_folder)
    refusal = cli("train", "--resume", "mine", "--episodes", 9).refusal
    elsewhere = tmp_path / "home/saves/mine.npz"
    assert os.strerror(errno.ENOSPC) in refusal
    assert str(elsewhere) in refusal
    assert (mcplay.load("mine").episodes, mcplay.load(elsewhere).episodes) == (1, 10)


def register(monkeypatch, env):
    monkeypatch.setitem(gym.registry, "Mine-v0", gym.envs.registration.EnvSpec("Mine-v0", env))


def test_a_stepped_game_is_labelled_sampled_and_resumes(cli, monkeypatch):
    register(monkeypatch, Doors)
    report = cli("train", "Mine-v0", "--episodes", 20, "--save", "a").out
    assert "stepped: it has no P table" in report
    assert "(sampled), 95% interval" in report
    resumed = cli("train", "--resume", "a", "--episodes", 20, "--json").json
    assert (resumed["episodes"], resumed["exact"], len(resumed["interval"])) == (40, False, 2)
    assert "(sampled)" in cli("list").out
    assert "state 7,1" in cli("show", "a").out


def test_an_environment_that_breaks_does_not_take_the_run_with_it(cli, monkeypatch, saves):
    class Brittle(Doors):
        left = 30

        def step(self, action):
            self.left -= 1
            if self.left < 0:
                raise RuntimeError("the hinge broke")
            return super().step(action)

    register(monkeypatch, Brittle)
    assert "the hinge broke" in cli("train", "Mine-v0").refusal
    assert [mcplay.load(path).episodes for path in saves.iterdir()] == [30]


@pytest.fixture
def own_game(monkeypatch):
    """The id of a talkative game, whose module is in the current folder."""
    Path("homework.py").write_text(
        "import gymnasium\n"
        "from tests.environments import Doors\n"
        "gymnasium.register('Own-v0', lambda: print('hello') or Doors())\n"
    )
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder not in ("", ".")])
    yield "homework:Own-v0"
    sys.modules.pop("homework", None)
    gym.registry.pop("Own-v0", None)


def test_a_games_prints_stay_out_of_the_json(cli, own_game):
    done = cli("train", own_game, "--episodes", 10, "--json")
    assert (done.json["episodes"], done.err.split()[0]) == (10, "hello")


def test_a_stepped_run_is_finished_by_the_command_given(cli, own_game, after_first_chunk):
    inherited = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        after_first_chunk(lambda: signal.raise_signal(signal.SIGTERM))
        stopped = cli("train", own_game, "--episodes", 600, "--save", "a")
    finally:
        signal.signal(signal.SIGTERM, inherited)
    assert cli(*shlex.split(stopped.err.partition("To finish: mcplay")[2])).status == 0
    assert mcplay.load("a").episodes == 600


def test_a_run_whose_game_fails_is_not_scored(cli, own_game, after_first_chunk, monkeypatch):
    after_first_chunk(lambda: monkeypatch.setattr(Doors, "step", lambda *_: {}["oops"]))
    assert "failed: KeyError" in cli("train", own_game, "--episodes", 600, "--save", "a").err
    assert "not scored" in cli("list").out
    assert cli("show", "a", "--json").json["finishes"] is None
