import shlex

import pytest

import mcplay
from mcplay.api.display import as_html
from mcplay.games.grid import GridGame, GridMap, Rewards
from mcplay.reports.report import Remedy
from mcplay.reports.run_report import run_report
from tests.environments import Tabular, stepped
from tests.marks import heavy

pytestmark = heavy
HOLES = GridGame.of("holes", GridMap(("S.H.........", "....H...H...", "..H...H....G"), 0.1))
ICE = GridGame.of("ice", GridMap(("S...", "....", "...G"), 0.2, (), Rewards()))


def said(game, **options):
    report = run_report(mcplay.train(game, **options).run.table())
    return " ".join([*report.notes, *([f"Try {report.remedy.name}."] if report.remedy else [])])


@pytest.mark.parametrize(
    ("game", "options", "words"),
    [
        ("cliff", {}, "avoids the edge, and is right to"),
        ("cliff", {"method": "q-learning"}, "falls while it explores"),
        ("cliff", {"method": "off-policy", "textbook": True, "episodes": 500}, "at Q = 0"),
        (
            "cliff",
            {"max_steps": 5, "episodes": 100},
            "stopped at 5 steps. Try the usual max-steps 1000",
        ),
        ("cliff", {"episodes": 3}, "Try the usual 300k episodes"),
        ("cliff-slippery", {"method": "focused"}, "an arrow into a wall"),
        ("FrozenLake8x8-v1", {"episodes": 3}, "out of time: no walk has earned a reward yet"),
        ("blackjack", {"epsilon": 0.6}, "allows for its random moves"),
        ("blackjack", {"method": "focused", "episodes": 3e5}, "Only near ties are left"),
        ("blackjack", {"episodes": 100}, "It is far off: "),
        (HOLES, {"episodes": 5000}, "gives up for -100"),
        (HOLES, {"episodes": 5000}, "Try q-learning"),
        ("cliff", {"method": "off-policy", "textbook": True, "episodes": 500}, "textbook off"),
        ("cliff", {"stretch": 4, "episodes": 5}, "Not pure Monte Carlo: every 4 steps"),
    ],
)
def test_it_says_what_happened_and_what_to_try(game, options, words):
    assert words in said(game, **options)


def test_a_discount_that_changes_the_best_policy_is_named():
    """Take 1 now, or wait two steps for 3, which is worth 0.75 at γ = 0.5."""
    now_or_later = {
        0: {0: [(1, 0, 1, True)], 1: [(1, 1, 0, False)]},
        1: {a: [(1, 2, 0, False)] for a in (0, 1)},
        2: {a: [(1, 0, 3, True)] for a in (0, 1)},
    }
    words = said(Tabular(now_or_later), gamma=0.5, episodes=500)
    assert "even a perfect learner would score 1 undiscounted." in words


def test_a_stepped_game_is_explained_without_a_solution():
    assert "stopped at 5 steps" in said(stepped("CliffWalking-v1"), max_steps=5, episodes=20)
    assert "no episode has earned" in said(stepped("FrozenLake8x8-v1"), episodes=3)


def test_no_edge_and_no_wall_is_spoken_of_where_nobody_can_fall():
    assert said(ICE, episodes=50_000) == ""


def test_a_run_that_is_right_needs_no_remark():
    assert said("cliff", method="exploring-starts") == ""


def test_a_stake_of_nothing_is_named_as_the_cause_of_a_loop():
    def bet(capital, stake):
        return [(0.6, None, 1), (0.4, None, 0)] if stake else [(0.5, capital, 0)] * 2

    # At γ = 1 waiting keeps its first value for ever, and that is above any real return.
    game = mcplay.game(bet, start=1, actions=2)
    words = said(game, method="q-learning", gamma=1, initial_q=2, max_steps=2)
    assert "action 0, which changes nothing" in words


def test_the_command_that_is_offered_does_what_monte_carlo_could_not(cli, tmp_path):
    (tmp_path / "holes.txt").write_text("S.H.........\n....H...H...\n..H...H....G\n")
    failed = cli("train", "holes.txt", "--game-option", "slip=0.1", "--episodes", 5000).out
    command = shlex.split(failed.splitlines()[-1].partition(": ")[2])
    assert command[:2] == ["mcplay", "train"]
    result = cli(*command[1:], "--json").json
    assert result["game"].startswith("holes.txt") and result["method"] == "q-learning"
    assert result["regret"] < 0.02 * abs(result["optimal_value"])


def test_a_stretched_run_is_named_so_wherever_it_appears(cli):
    name = "on-policy, 4-step returns"
    assert name in cli("train", "cliff", "--stretch", 4, "--episodes", 50, "--save", "a").out
    assert name in cli("show", "a").out and name in cli("list").out
    assert cli("show", "a", "--json").json["label"] == name
    assert name in repr(mcplay.load("a")) and name in as_html(mcplay.load("a"))


def test_a_given_discount_is_the_goal_and_a_chosen_one_is_not(cli):
    options = "--method", "q-learning", "--episodes", 2000
    edge = -(1 - 0.9**13) / 0.1  # thirteen steps of -1
    for out in (
        cli("train", "cliff", *options, "--gamma", 0.9, "--save", "a").out,
        cli("show", "a").out,
    ):
        facts = " ".join(out.split())
        assert f"value {edge:.2f} (exact) at γ = 0.9" in facts and "undiscounted -13" in facts
    given = cli("show", "a", "--json").json
    assert (given["value"], given["undiscounted"]) == (pytest.approx(edge), -13)
    assert mcplay.score("a").value == -13

    assert cli("train", "FrozenLake-v1", *options, "--save", "b", "--json").json["gamma"] == 1
    assert mcplay.load("b").settings.gamma < 1 and "γ" not in cli("show", "b").out


def test_a_stepped_save_keeps_both_its_scores():
    agent = mcplay.train(stepped("FrozenLake-v1"), "q-learning", 500, gamma=0.9)
    before, after = agent.run.score(), mcplay.load(agent.save("a")).run.score()
    assert (after.gamma, after.interval) == (0.9, before.interval)
    assert mcplay.score("a").interval == before.undiscounted.interval != before.interval


def gambler(heads, start, least=1):
    def bet(capital, stake):
        if stake > min(capital, 100 - capital):
            return []
        win = (heads, None, 1) if capital + stake == 100 else (heads, capital + stake, 0)
        return [win, (1 - heads, capital - stake or None, 0)]

    return mcplay.game(bet, start=start, actions=range(least, 51))


def tried(game, **options):
    """What is said of a run, and the value of the run that is offered in its place."""
    report = run_report(mcplay.train(game, **options).run.table())
    return report.notes[0], mcplay.score(mcplay.train(game, **report.remedy.options)).value


def test_a_discount_that_the_defaults_chose_is_blamed_and_one_that_works_is_offered():
    note, value = tried(gambler(0.55, 10))
    assert "it learns at γ = 0.99" in note
    assert value > 0.8 * (1 - (0.45 / 0.55) ** 10)  # the chance of timid play, nearly


def test_off_policy_is_said_to_be_stuck_in_a_loop_and_what_is_offered_finishes():
    note, value = tried(gambler(0.4, 25, least=0), method="off-policy")
    assert "not from a loop" in note
    assert value > 0.8 * 0.4**2  # bold play wins twice


def test_a_gambler_who_learns_to_stake_nothing_is_offered_a_discount_that_makes_it_bet():
    note, value = tried(gambler(0.25, 51, least=0), method="q-learning")
    assert "takes action 0, which changes nothing" in note
    assert value > 0.8 * 0.25  # bold play wins once


def test_where_play_never_finds_the_prize_chosen_starts_are_offered():
    def walk(square, action):
        if action != square % 3:
            return [(1, None, 0)]
        return [(0.5, square, 0), (0.5, None, 1) if square == 24 else (0.5, square + 1, 0)]

    note, value = tried(mcplay.game(walk, start=0, actions=3))
    assert "has earned a reward yet" in note and value == pytest.approx(1)


def test_an_offered_command_spells_its_options_with_hyphens():
    remedy = Remedy("", mcplay.game("cliff"), {"gamma": 0.999, "score_gamma": 1})
    assert remedy.as_command() == "mcplay train cliff --gamma 0.999 --score-gamma 1"
