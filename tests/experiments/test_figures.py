import sys
from pathlib import Path
from xml.etree import ElementTree

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from mcplay.catalog import get_game
from mcplay.experiments.figures import COMPUTED
from mcplay.runs.run import Run

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def texts(path="f.svg"):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def drawn(name, **arguments):
    mcplay.figure(name, "f.svg", force=True, **arguments)
    return texts()


def imported(game, q):
    return mcplay.Agent(Run.imported(get_game(game), np.nan_to_num(q), "theirs.npy"))


@pytest.mark.parametrize(
    ("name", "size", "label"),
    [
        ("5.1", {"episodes": 100}, "After 2 episodes"),
        ("5.2", {"episodes": 1000}, "wrong"),
        ("5.3", {"episodes": 123, "seeds": 1}, "weighted importance sampling"),
        ("5.4", {"episodes": 100}, " exact: 1"),
        ("cliff", {"episodes": 2000, "seeds": 2}, "Q-learning: 13 steps (2 of 2 runs)"),
        ("agents", {"episodes": 100, "seeds": 1}, "optimum: −0.0466"),
    ],
)
def test_each_named_figure_is_drawn_even_from_little_play(name, size, label):
    words = drawn(name, **size)
    assert label in words
    assert COMPUTED[name].about in words  # as a title that claims nothing of so little play


@pytest.mark.parametrize(
    ("kind", "begins"), [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?xml")]
)
def test_the_ending_gives_the_format_and_the_seed_the_bytes(kind, begins):
    first, again = (mcplay.figure("5.4", f"{n}.{kind}", episodes=100).path for n in "ab")
    assert first.read_bytes().startswith(begins)
    assert first.read_bytes() == again.read_bytes()


def test_a_chart_has_a_letter_in_each_cell_and_marks_the_wrong_one():
    q = mcplay.solve("blackjack").q
    right = drawn("policy", save=imported("blackjack", q))
    assert {"17+", "4-11"} <= set(right) and "wrong" not in right

    q[20, 10, 0] = 0, 1
    rash = drawn("policy", save=imported("blackjack", q))
    # In the book's chart 107 hard and 63 soft hands hit, of 280.
    assert (rash.count("H"), rash.count("S")) == (170 + 1, 110 - 1) and "wrong" in rash
    gaps = mcplay.figure("policy", save=imported("blackjack", q)).data["gaps"]
    assert np.argwhere(gaps).tolist() == [[20, 10, 0]]


def test_a_boards_values_are_on_its_squares_and_not_on_the_cliff():
    agent = imported("cliff", mcplay.solve("cliff").q * 2)
    data = mcplay.figure("values", "f.svg", save=agent).data
    assert (data["values"][36], data["exact"][36]) == (-26, -13)
    assert np.isnan(data["values"][37:]).all()
    assert texts().count("−26") == 3  # the start, and the two other squares 13 steps from the goal


def test_an_imported_table_has_no_curve():
    with pytest.raises(McplayError, match="no learning curve"):
        mcplay.figure("curve", "f.png", save=imported("cliff", np.zeros((48, 4))))
    assert not list(Path().glob("*.png"))


def test_a_strategy_chart_has_no_values_to_draw():
    with pytest.raises(McplayError, match="no values"):
        mcplay.figure("values", save=imported("blackjack", mcplay.solve("blackjack").policy))


def test_a_looping_policy_is_said_to_loop():
    agent = mcplay.train("cliff", "off-policy", 100, textbook=True)
    assert "the greedy policy may never finish" in drawn("curve", save=agent)
    assert {"the path from the start", "wrong"} <= set(drawn("policy", save=agent))


def test_a_curve_ends_at_the_saves_score_and_marks_a_change_of_epsilon():
    agent = mcplay.train("cliff", "q-learning", 1000)
    agent.run.change_epsilon(0)
    data = mcplay.figure("curve", "f.svg", save=agent.train(9000)).data
    assert [data[name][-1] for name in ("checkpoints", "value", "reward")] == [10_000, -13, -13]
    assert {"ε changed", "optimum: −13"} <= set(texts())


def test_a_game_with_no_board_shows_its_actions_and_values_by_state():
    def step(state, move):
        return [(1, state + 1 if state < 5 else None, -1 if move == "dawdle" else 0)]

    game = mcplay.game(step, start=0, actions=["dawdle", "hurry"])
    agent = mcplay.import_table({state: [-1.5, -2.5] for state in range(6)}, game)
    assert {"dawdle", "hurry", "wrong"} <= set(drawn("policy", save=agent))
    assert "where they agree" in drawn("values", save=agent)


@pytest.mark.parametrize(
    ("game", "what", "words"),
    [
        ("Taxi", "policy", {"B drop", "wrong"}),
        ("Taxi", "trajectories", {"Greedy trajectories"}),
        ("racetrack", "trajectories", {"from every start, with no slips"}),
        ("easy21", "values", {"dealer", "you", "Exact, for optimal play"}),
        ("easy21", "trajectories", {"sampled episodes"}),
        ("windy", "policy", {"wind, upwards", "the path from the start"}),
    ],
)
def test_each_world_is_drawn_in_its_own_layout(game, what, words):
    assert words <= set(drawn(what, save=mcplay.train(game, episodes=300)))


def test_a_game_with_no_table_claims_nothing_exact():
    env = gym.wrappers.TransformReward(gym.make("Blackjack-v1"), lambda reward: 2 * reward)
    agent = mcplay.train(env, episodes=200)
    for name in ("policy", "values", "curve"):
        words = " ".join(drawn(name, save=agent)).lower()
        assert "200 episodes" in words
        assert "exact" not in words and "optim" not in words


def test_a_saves_name_stays_text():
    name = "$x_ & <b>_$ [v2] 名"
    mcplay.train("blackjack", episodes=1000).save(name)
    assert f"Values of {name}" in drawn("values", save=name)


def test_a_comparison_says_what_its_figure_leaves_out():
    comparison = mcplay.compare(
        "cliff", "off-policy", textbook=True, epsilon=np.arange(13) / 20, seeds=2, episodes=100
    )
    comparison.plot("f.svg")
    assert "Seeds that never finish" in texts()
    assert any("the best 12 of 13 variants" in text for text in texts())


def test_without_matplotlib_the_refusal_comes_before_the_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(McplayError, match=r"plot extra.*pip install matplotlib"):
        mcplay.figure("5.4", "f.png", episodes=1e12)
    assert mcplay.figure("5.4", episodes=100).data["exact"] == pytest.approx(1)


def test_a_near_tie_is_not_called_a_mistake():
    q = np.array(mcplay.solve("blackjack").q)
    q[12, 4, 0] = q[12, 4, 0, ::-1]
    shown = drawn("policy", save=imported("blackjack", q))
    assert "near tie" in shown and "wrong" not in shown


def test_a_curve_that_never_finishes_has_a_tick_at_the_optimum():
    agent = mcplay.train("cliff", "off-policy", 5, textbook=True)
    assert np.isneginf(agent.curve.value).all()
    assert "−13" in drawn("curve", save=agent)


def test_a_scale_of_losses_has_no_room_for_gains():
    from matplotlib.figure import Figure

    from mcplay.experiments.figures.lines import returns_scale

    axes = Figure().subplots()
    returns_scale(axes, [-50, -2])
    assert -2 < axes.get_ylim()[1] < -1


def test_unvisited_states_are_counted_in_words():
    agent = mcplay.train(gym.Wrapper(gym.make("CliffWalking-v1")), episodes=1, max_steps=1)
    assert "state (not shown: 47 unvisited states)" in drawn("policy", save=agent)


@pytest.mark.parametrize("name", ["policy", "trajectories"])
def test_a_discounted_solution_is_drawn_with_no_regret(name):
    solution = mcplay.solve("FrozenLake8x8-v1", gamma=0.9)
    picture = mcplay.figure(name, of=solution)
    assert (picture.data["value"], picture.data["regret"]) == (pytest.approx(solution.value), 0)
    assert "regret 0 at γ = 0.9; undiscounted 0." in picture.figure.texts[1].get_text()


def test_a_figure_names_a_run_by_its_label():
    agent = mcplay.train("cliff", "on-policy", 50, stretch=4)
    assert (
        "on-policy, 4-step returns" in mcplay.figure("curve", of=agent).figure.texts[1].get_text()
    )


def test_a_tilde_in_a_path_is_the_home_folder(monkeypatch, tmp_path):
    home = tmp_path / "me"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    solution = mcplay.solve("one-state")
    mcplay.figure("policy", "~/policy.svg", of=solution)
    mcplay.export(solution, "~/q.csv")
    assert mcplay.score("~/q.csv", "one-state").value == 1
    mcplay.compare("one-state", "sarsa", seeds=1, episodes=2, out="~/compared")
    assert mcplay.compare(rerun="~/compared").complete
    assert {path.name for path in home.iterdir()} == {"policy.svg", "q.csv", "compared"}
    assert not (tmp_path / "~").exists()
