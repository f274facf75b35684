import csv
import json
import math
import multiprocessing
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from mcplay.experiments.comparison import Comparison, ComparisonError
from mcplay.experiments.plan import make_plan
from mcplay.experiments.results import MeasuredRun
from mcplay.runs.history import Curve
from mcplay.solver.statistics import Mean
from mcplay.textbook import OnPolicyControl

SMALL = {"methods": "on-policy,off-policy", "seeds": 3, "episodes": 1000}
POINTS = 50  # 1 to 9, twenty in each of two tenfolds, and 1,000


class Faltering(Executor):
    """Runs each job on the spot, until the one at which it raises."""

    def __init__(self, jobs, error):
        self.jobs, self.error = jobs, error

    def submit(self, function, *arguments):
        future = Future()
        self.jobs -= 1
        if self.jobs >= 0:
            future.set_result(function(*arguments))
        elif isinstance(self.error, KeyboardInterrupt):
            raise self.error
        else:
            future.set_exception(self.error)
        return future


def read_csv(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_interval_is_students():
    # t(0.975, 4 degrees of freedom) = 2.776445, and the standard error of 1..5 is √0.5.
    margin = 2.776445 * math.sqrt(0.5)
    assert Mean.of(np.arange(1.0, 6)) == pytest.approx((3, 3 - margin, 3 + margin))
    assert Mean.of(np.arange(1.0, 6), least=2, most=4) == (3, 2, 4)
    assert Mean.of(np.array([7.0])) == (7, None, None)
    assert Mean.of(np.array([])) == (None, None, None)


def test_runs_that_never_finish_are_counted():
    values = [-13, -17, -math.inf, -math.inf, -15]
    curves = [Curve(*np.array([[1], [-20 - s], [0], [v], [0], [0]])) for s, v in enumerate(values)]
    runs = [MeasuredRun(seed, curve, curve.value, "Q", False) for seed, curve in enumerate(curves)]
    comparison = Comparison(make_plan("cliff", "sarsa", 5, 1), [runs])
    [row] = comparison.summary
    expected = {"seeds": 5, "never_finish": 0.4, "optimal": 0.2, "value": -15, "regret": 2}
    assert row.items() >= (expected | {"value_median": -17, "reward": -22}).items()
    assert (row["value_high"], row["regret_low"]) == (-13, 0)
    assert [run["finishes"] for run in comparison.runs] == [True, True, False, False, True]
    assert [run["regret"] for run in comparison.runs] == [0, 4, None, None, 2]


def test_the_books_off_policy_control_never_learns_the_cliff():
    [row] = mcplay.compare("cliff", "off-policy", textbook=True, seeds=4, episodes=200).final
    assert (row["never_finish"], row["seeds"]) == (1, 4)
    assert row["value"] is row["regret"] is row["value_median"] is None


def test_q_learning_finds_the_cliffs_optimum_on_every_seed():
    [row] = mcplay.compare("cliff", "q-learning", seeds=5, episodes=2000).final
    assert (row["value"], row["regret"], row["optimal"], row["never_finish"]) == (-13, 0, 1, 0)


def test_training_reward_is_that_of_random_play_at_epsilon_1():
    [row] = mcplay.compare("blackjack", "on-policy", epsilon=1, seeds=10, episodes=200_000).final
    assert row["reward"] == pytest.approx(-0.39417456, abs=0.003)  # 3.3 standard errors
    assert row["value"] + row["regret"] == pytest.approx(-0.04311311)


@pytest.mark.parametrize("episodes", [47, 1234])
def test_every_row_is_on_the_curve_that_training_alone_gives(episodes):
    rows = mcplay.compare("blackjack", "off-policy", seeds=1, seed=5, episodes=episodes).runs
    for row in rows:
        agent = mcplay.train("blackjack", "off-policy", row["episodes"], seed=5, log=True)
        assert row.items() >= [*agent.curve][-1].items()
        assert row["value"] == mcplay.score(agent).value
    since = {47: 16, 1234: 800}[episodes]  # the last checkpoint that leaves a third, and 30
    assert rows[-1]["reward"] == pytest.approx(agent.run.logged["return"][since:].mean())


def test_a_given_discount_is_the_goal():
    # Going right takes 3 steps, so at γ = 0.5 the goal's 1 is worth 0.25.
    Path("hall.toml").write_text('map = "S..G"\nrewards = { step = 0, goal = 1 }')
    given = {"epsilon": 1, "seeds": 2, "episodes": 100}
    result = mcplay.compare("hall.toml", "q-learning", gamma=0.5, **given)
    expected = {"score_gamma": 0.5, "value": 0.25, "regret": 0, "undiscounted": 1}
    assert result.optimal_value == 0.25 and result.final[0].items() >= expected.items()
    assert "Regret of the greedy policy at γ = 0.5" in " ".join(
        result.figure.axes[0].get_title("left").split()
    )
    each = mcplay.compare("hall.toml", "q-learning", gamma=[0.5, 0.9], **given)
    assert [(row["value"], row["regret"]) for row in each.final] == [(0.25, 0), (0.81, 0)]
    assert each.optimal_value is None


def test_without_exploring_the_four_rooms_are_not_learned():
    rooms = "...#..G/......./...#.../#.###.#/...#.../......./S..#...".replace("/", "\n")
    rules = "slip = 0.2\nrewards = { step = 0, goal = 1 }"
    Path("rooms.toml").write_text(f'map = """\n{rooms}\n"""\n{rules}')
    given = {"textbook": True, "gamma": 0.99, "max_steps": 459, "seeds": 10, "episodes": 1000}
    greedy, exploring = mcplay.compare("rooms.toml", epsilon=[0, 0.1], **given).final
    assert greedy["optimal"] == 0 and greedy["regret"] > 2 * exploring["regret"]


def test_a_short_run_gets_a_linear_axis():
    for episodes, scale in ((500, "linear"), (2000, "log")):
        result = mcplay.compare("blackjack", "sarsa", seeds=1, episodes=episodes)
        assert {axes.get_xscale() for axes in result.figure.axes} == {scale}


def test_results_do_not_depend_on_who_runs_them():
    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(2) as threads, ProcessPoolExecutor(1, spawn) as processes:
        for game in ("blackjack", "FrozenLake-v1"):
            alone = mcplay.compare(game, **SMALL, workers=1).runs
            assert len(alone) == 2 * 3 * POINTS
            for how in ({"workers": 5}, {"executor": threads}, {"executor": processes}):
                assert mcplay.compare(game, **SMALL, **how).runs == alone


def test_a_game_with_no_table_gets_sampled_values_whatever_the_workers():
    env = gym.wrappers.TransformReward(gym.make("FrozenLake-v1", desc=["SG"]), lambda r: 2 * r)
    one, two = (mcplay.compare(env, "sarsa", seeds=2, episodes=100, workers=n) for n in (1, 2))
    assert one.runs == two.runs
    assert one.final[0]["value"] == pytest.approx(2, abs=0.01)
    assert one.final[0]["regret"] is one.final[0]["optimal"] is None


def test_progress_rises_from_nothing_and_stays_a_share():
    shares = []
    mcplay.compare("blackjack", **SMALL, executor=Faltering(6, None), progress=shares.append)
    assert shares == pytest.approx([done / 6 for done in range(6)])


def test_ctrl_c_keeps_and_writes_the_finished_runs():
    with pytest.warns(UserWarning, match="3 of 6 runs"):
        part = mcplay.compare("cliff", **SMALL, executor=Faltering(3, KeyboardInterrupt()), out="o")
    whole = mcplay.compare("cliff", **SMALL).runs
    kept = [("on-policy", 0), ("on-policy", 1), ("off-policy", 0)]
    assert part.runs == [row for row in whole if (row["method"], row["seed"]) in kept]
    assert [row["seeds"] for row in part.final] == [2, 1]
    assert len(read_csv("o/runs.csv")) == len(part.runs)
    assert json.loads(Path("o/settings.json").read_text())["complete"] is False


def test_ctrl_c_stops_runs_in_their_course():
    def interrupt(share):
        if share:
            raise KeyboardInterrupt

    with ThreadPoolExecutor(2) as pool, pytest.warns(UserWarning, match="0 of 60"):
        mcplay.compare("blackjack", episodes=1e12, executor=pool, progress=interrupt, out="o")
    assert not list(Path("o").iterdir())


def test_a_failed_run_is_raised_with_the_finished_ones():
    with pytest.raises(ComparisonError, match="2 of 6 done: OSError: worker lost") as raised:
        mcplay.compare("cliff", **SMALL, executor=Faltering(2, OSError("worker lost")))
    assert raised.value.comparison.finished == 2


def test_the_folder_is_tidy_and_reruns_to_the_same_bytes():
    first = mcplay.compare("cliff", **SMALL, epsilon=[0.1, 0.3], seed=4, out="a")
    runs, summary = read_csv("a/runs.csv"), read_csv("a/summary.csv")
    assert (len(runs), len(summary)) == (2 * 2 * 3 * POINTS, 2 * 2 * POINTS)
    assert {row["epsilon"] for row in runs} == {"0.1", "0.3"}
    assert [float(row["reward"]) for row in summary] == [row["reward"] for row in first.summary]
    assert {row["value"] == "" for row in runs if row["finishes"] == "False"} == {True}

    mcplay.compare(rerun="a", out="b")
    for name in ("runs.csv", "summary.csv", "comparison.png"):
        assert Path("a", name).read_bytes() == Path("b", name).read_bytes()


def test_nothing_is_replaced_without_force_and_the_refusal_comes_first():
    Path("o").mkdir()
    Path("o/summary.csv").write_text("mine")
    with pytest.raises(McplayError, match="exists already"):
        mcplay.compare("cliff", episodes=1e12, out="o")
    assert Path("o/summary.csv").read_text() == "mine"


def test_without_matplotlib_the_numbers_are_written_and_no_stale_figure_stays(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    Path("o").mkdir()
    Path("o/comparison.png").write_text("an earlier one")
    with pytest.warns(UserWarning, match="pip install matplotlib"):
        mcplay.compare("cliff", **SMALL, out="o", force=True)
    assert {path.name for path in Path("o").iterdir()} == {
        "runs.csv",
        "summary.csv",
        "settings.json",
    }


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"game": "some_module:Env-v0"}, "Give the game as well"),
        ({"variants": []}, "In variants: It must be a list of 1 to"),
        ({"variants": [["method"]]}, "In variants 1: It must be a table"),
        ({"variants": [{"alpha": [1]}]}, "In variants 1, alpha: It must be"),
        ({"variants": [{"learner": "Mine"}]}, "key options is missing"),
        ({"variants": [{"seed": 10**4000}]}, "seed must be"),
        ({"varied": ["x" * 900_000]}, "In varied 1"),
        ({"variants": [{"colour": 1}]}, "Unknown setting 'colour'"),
        ({"variants": [{"epsilon": 7}]}, "epsilon must be"),
        ({"seeds": -1}, "In seeds: It must be a whole number from 1"),
    ],
)
def test_altered_settings_are_refused(change, cause):
    sound = {"game": "cliff", "seeds": 1, "episodes": 100, "varied": [], "variants": [{}]}
    Path("settings.json").write_text(json.dumps(sound | change))
    with pytest.raises(McplayError, match=cause) as raised:
        mcplay.compare(rerun="settings.json")
    assert len(str(raised.value)) <= 1000


def test_a_number_of_5000_digits_is_refused():
    Path("settings.json").write_text('{"seeds": ' + "9" * 5000 + "}")
    with pytest.raises(McplayError, match=r"json: It has a number of thousands of digits\.$"):
        mcplay.compare(rerun="settings.json")


def test_a_released_folder_reruns_to_its_own_values():
    released = Path(__file__).with_name("released")
    rerun = mcplay.compare(rerun=released, learner=OnPolicyControl).runs
    values = {(row["method"], row["seed"], row["episodes"]): row["value"] for row in rerun}
    for row in read_csv(released / "runs.csv"):
        value = values[row["method"], int(row["seed"]), int(row["episodes"])]
        assert value == pytest.approx(float(row["value"]), abs=1e-12)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"workers": 0}, "workers must be"),
        ({"executor": 4}, "must be a concurrent.futures.Executor"),
        ({"executor": Executor(), "workers": 2}, "not both"),
        ({"rerun": "a", "seeds": 3}, "Leave out seeds"),
        ({"rerun": "nowhere"}, "Cannot read nowhere"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(McplayError, match=cause):
        mcplay.compare("cliff", **arguments)
