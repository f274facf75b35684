"""A person's own learner in a run."""

import threading
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay import McplayError, textbook
from mcplay.errors import LearnerError
from mcplay.learning.methods import METHODS
from mcplay.own_code.loading import LearnerFile
from mcplay.own_code.plain_learner import learner_run
from mcplay.reports.run_report import Snapshot
from mcplay.runs.run import Run
from mcplay.runs.trainer import Trainer
from tests.environments import Doors, Treadmill, stepped
from tests.small_games import stairs

MINE = """\
class Mine:
    def __init__(self, env, rng):
        self.q, self.left = {}, 5

    def act(self, observation):
        return 0

    def learn(self, episode):
        self.q[13, 2, True] = [0, self.left / self.left]
        self.left -= 1
"""


class Fixed:
    """Always takes one action, and keeps what it is told."""

    def __init__(self, q=None, action=0):
        self.q, self.action, self.episodes = {} if q is None else q, action, []

    def act(self, observation):
        return self.action

    def learn(self, episode):
        self.episodes.append(episode)


@pytest.mark.parametrize(
    "learner",
    [
        textbook.ExploringStarts,
        textbook.OnPolicyControl,
        textbook.OffPolicyControl,
        textbook.Sarsa,
        textbook.QLearning,
    ],
)
def test_the_books_control_learns_and_keeps_to_legal_actions(learner):
    agent = mcplay.train(stairs(), learner=learner, episodes=400, max_steps=20)
    assert (agent.method, agent.act(0), mcplay.score(agent).value) == (learner.__name__, 2, -2)
    assert agent.curve.value[-1] == -2
    assert agent.counts.sum() == agent.steps
    assert not agent.counts[~stairs().legal].any()


@pytest.mark.parametrize(
    "learner",
    [textbook.FirstVisitPrediction, textbook.OffPolicyPrediction, textbook.ImportanceSampling],
)
def test_the_books_prediction_finds_the_value(learner):
    def pi(A, S):
        return 0.2 if A == 0 else 0.8

    agent = mcplay.train("one-state", learner=learner, episodes=6000, pi=pi, gamma=0.9)
    left = 0.1 / (1 - 0.9 * 0.9 * 0.2)  # random play gives 0.168
    assert agent.q[0] == pytest.approx([left, 0], abs=0.03)
    assert agent.settings.gamma == 0.9


def test_exploring_starts_reach_every_pair():
    agent = mcplay.train("cliff", learner=textbook.ExploringStarts, episodes=2000, max_steps=1)
    assert agent.counts[:37].all()
    with pytest.raises(McplayError, match=r"ExploringStarts\.start needs an outcome table"):
        mcplay.train(Doors(), learner=textbook.ExploringStarts)


def test_a_stepped_game_with_tuples_and_offsets():
    agent = mcplay.train(Doors(), learner=textbook.OnPolicyControl, episodes=400, epsilon=0.5)
    assert [agent.act((room, True)) for room in (5, 6, 7)] == [-1, 0, 1]


@pytest.mark.parametrize(("ending", "last"), [("terminated", None), ("truncated", 0)])
def test_what_a_learner_is_told(ending, last):
    learner, steps = Fixed(), []
    learner.learn_step = lambda *step: steps.append(step)
    agent = mcplay.train(Treadmill(ending), learner=learner, episodes=1)
    assert agent.learner is learner
    assert learner.episodes == [[(0, 0, 1)] * 3]
    assert steps == [(0, 0, 1, 0), (0, 0, 1, 0), (0, 0, 1, last)]
    assert agent.cut == (last is not None)


def test_the_seed_alone_decides():
    def train(episodes, seed):
        return mcplay.train("blackjack", episodes=episodes, learner=textbook.Sarsa, seed=seed)

    parts = train(100, 1)
    mcplay.score(parts)
    assert np.array_equal(parts.train(200).q, train(300, 1).q)
    assert not np.array_equal(parts.q, train(300, 2).q)


def test_exploring_by_sampling_the_action_space_follows_the_seed_too():
    class Sampler(Fixed):
        def __init__(self, env, rng):
            super().__init__()
            self.act = lambda observation: env.action_space.sample()

    first, second = (mcplay.train("blackjack", learner=Sampler, episodes=50) for _ in range(2))
    assert first.learner.episodes == second.learner.episodes


def test_an_error_that_spoils_q_keeps_the_last_sound_table():
    class Spoiler(Fixed):
        def learn(self, episode):
            super().learn(episode)
            self.q = {36: [0, 1, 0, 0]} if len(self.episodes) < 4 else "gone"
            assert self.q != "gone"

    with pytest.raises(LearnerError, match="AssertionError") as caught:
        mcplay.train("cliff", learner=Spoiler(), max_steps=1)
    assert mcplay.load(caught.value.agent.save("kept")).act(36) == 1


def holders():
    exact, roomy = np.zeros((32, 11, 2, 2), np.float32), np.zeros((22, 12, 2, 2))
    exact[13, 2, 1] = roomy[13, 2, 1] = -2, -1
    state = 13, 2, True
    yield from (exact, roomy, exact.reshape(-1, 2), exact.tolist())
    yield defaultdict(lambda: np.zeros(2), {state: np.array([-2, -1]), None: np.zeros(2)})
    yield defaultdict(lambda: defaultdict(float), {state: defaultdict(float, {0: -2, 1: -1})})
    yield defaultdict(float, {(state, 0): -2, (state, 1): -1})


@pytest.mark.parametrize("q", list(holders()))
def test_q_is_read_from_whatever_holds_it_and_gains_no_keys(q):
    before = repr(q)
    agent = mcplay.train("blackjack", learner=Fixed(q), episodes=1)
    assert agent.q[13, 2, True].tolist() == [-2, -1]
    assert np.count_nonzero(agent.q) == 2
    assert repr(q) == before


def test_a_missing_action_never_beats_one_that_is_there():
    q = {36: {2: -5.0}, 24: [np.nan, -3, np.nan, -4]}
    agent = mcplay.train("cliff", learner=Fixed(q), episodes=1)
    assert (agent.act(36), agent.act(24)) == (2, 1)


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        (Fixed(action=7), {}, r"Fixed\.act gave no action: 7 is outside"),
        (Fixed(action=None), {}, r"Fixed\.act gave no action: None"),
        (Fixed(action=0), {}, "chose down, which is not legal in state 0"),
        (Fixed(np.zeros((2, 2))), {}, r"its shape is \(2, 2\), not \(3, 3\)"),
        (Fixed({0: 1.5}), {}, "one number, and not one for each action"),
        (Fixed({9: [1, 2, 3]}), {}, "9 is outside"),
        (Fixed({0: [1, np.inf, 3]}), {}, "without bound in state 0"),
        (Fixed(), {"epsilon": 0.1}, "epsilon has no effect on a learner that is already made"),
        (Fixed(), {"method": "sarsa"}, "a method or a learner"),
        (textbook.Sarsa, {"recency": 1}, r"Cannot call Sarsa\(env, rng, recency=1\)"),
        (object(), {}, "object has no act"),
    ],
)
def test_a_learner_that_does_not_fit_is_told_why(learner, options, message):
    with pytest.raises(McplayError, match=message):
        mcplay.train(stairs(), learner=learner, episodes=1, **options)


def test_an_error_keeps_the_persons_traceback_and_the_work_so_far():
    Path("mine.py").write_text(MINE)
    with pytest.raises(LearnerError, match=r"Mine\.learn failed at line 9 of mine\.py") as caught:
        mcplay.train("blackjack", learner="mine.py:Mine")
    error = caught.value
    assert "self.left / self.left" in error.traceback
    assert error.traceback.count("File ") == 1
    assert isinstance(error.__cause__, ZeroDivisionError)

    path = error.agent.save("kept")
    assert "mine.py" not in str(np.load(path)["about"])
    Path("mine.py").unlink()
    kept = mcplay.load("kept")
    assert (kept.method, kept.episodes, kept.act((13, 2, True))) == ("Mine", 5, 1)
    assert np.array_equal(kept.curve.value, error.agent.curve.value)
    with pytest.raises(McplayError, match="cannot learn on"):
        kept.train(1)


def test_a_trainer_shows_it_beside_ours_and_passes_on_its_traceback():
    Path("mine.py").write_text(MINE)
    game, failed = mcplay.game("blackjack"), threading.Event()
    runs = [learner_run(game, "mine.py"), Run.new(game).play(1)]

    def published():
        if trainer.frame.state == "failed":
            failed.set()

    trainer = Trainer(runs, 100, Snapshot.of, published, speed=float("inf"))
    trainer.start()
    assert failed.wait(30)
    trainer.cancel()
    assert trainer.wait(30)
    assert "ZeroDivisionError" in trainer.frame.traceback
    assert trainer.frame.views[0].table.episodes == 5


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        (MINE, "other.py:Mine", "Cannot read other.py: No such file"),
        (MINE, "mine:Mine", "as in mine.py:Mine"),
        (MINE, "mine.py:mine", "Did you mean Mine"),
        (MINE + "x = 1", "mine.py:x", "x in mine.py is not a class"),
        (MINE + "class Next(Mine): pass", "mine.py", "has Mine, Next. Name one"),
        ("x = 1", "mine.py", "has no learner"),
        ("class Mine\n", "mine.py", r"SyntaxError.*mine\.py, line 1"),
        ("\nimport not_installed", "mine.py", "at line 2 of mine.py. ModuleNotFoundError"),
        ("raise SystemExit(3)", "mine.py", "SystemExit"),
    ],
)
def test_a_file_that_does_not_load_says_why(text, given, message):
    Path("mine.py").write_text(text)
    with pytest.raises(McplayError, match=message):
        LearnerFile.read(given).load()


def test_a_file_is_read_afresh_however_it_was_saved_and_finds_its_neighbours(monkeypatch):
    monkeypatch.syspath_prepend("")  # to have the path put back
    Path("my work").mkdir()
    Path("my work/my_neighbour.py").write_text("BASE = 10")
    for number in (1, 2):
        text = f"from my_neighbour import BASE\n{MINE}    ε = BASE + {number}\n"
        text += "if __name__ == '__main__': raise SystemExit\n"
        Path("my work/random.py").write_text(text, "utf-8-sig", newline="\r\n")
        assert LearnerFile.read("my work/random.py:Mine").load().ε == 10 + number


@pytest.mark.parametrize("name", textbook.__all__)
def test_each_of_the_books_files_works_as_a_copy(name):
    source = Path(textbook.__file__).with_name(getattr(textbook, name).__module__.split(".")[-1])
    text = source.with_suffix(".py").read_text("utf-8")
    assert "mcplay" not in text
    Path("mine.py").write_text(text, "utf-8")
    assert mcplay.train("blackjack", learner="mine.py", episodes=20).q.any()


@pytest.mark.parametrize("method", METHODS)
def test_a_log_has_each_episode_and_changes_nothing(method):
    logged = mcplay.train("cliff-slippery", method, 15, log=True, max_steps=40).train(15)
    twin = Run.new(mcplay.game("cliff-slippery"), method=method, max_steps=40)
    episodes = [twin.step().steps for _ in range(30)]
    assert logged.lengths.tolist() == list(map(len, episodes))
    assert logged.returns.tolist() == [sum(step.reward for step in steps) for steps in episodes]
    assert np.array_equal(logged.q, twin.q)


def test_a_log_of_stepped_and_plain_runs_and_its_limits():
    agent = mcplay.train(stepped("Blackjack-v1"), episodes=40, log=True)
    assert (len(agent.returns), agent.lengths.sum()) == (40, agent.steps)
    plain = mcplay.train("blackjack", learner=Fixed(), episodes=40, log=True)
    assert plain.returns.tolist() == [episode[0][2] for episode in plain.learner.episodes]
    with pytest.raises(McplayError, match="at most 50,000,000 episodes"):
        plain.train(1e9)
    with pytest.raises(McplayError, match="log=True"):
        _ = mcplay.train("blackjack", episodes=1).returns


def test_counts_and_log_are_of_whole_episodes_whatever_the_learner_does_with_them():
    class Spoiler:
        """It walks into the cliff's left wall, at -1 a step, and fails once on the way."""

        def __init__(self):
            self.q, self.moves = {}, 0

        def act(self, S):
            self.moves += 1
            if self.moves == 8:
                raise RuntimeError("in the second episode")
            return 3

        def learn(self, episode):
            episode.clear()

    agent = mcplay.train("cliff", learner=Spoiler(), episodes=1, max_steps=5, log=True)
    with pytest.raises(mcplay.LearnerError, match="second episode"):
        agent.train(1)
    agent.train(2)
    assert agent.counts[36, 3] == agent.counts.sum() == 15
    assert agent.run.logged["return"].tolist() == [-5, -5, -5]
