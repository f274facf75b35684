import pytest

import mcplay
from mcplay.explanations.insights import insights
from mcplay.games.grid.game import GridGame, GridMap, Rewards
from tests.environments import Tabular, stepped
from tests.marks import heavy

pytestmark = heavy
HOLES = GridGame.of("holes", GridMap(("S.H.........", "....H...H...", "..H...H....G"), 0.1))
ICE = GridGame.of("ice", GridMap(("S...", "....", "...G"), 0.2, (), Rewards()))


def said(game, **options):
    return " ".join(insights(mcplay.train(game, **options).run))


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
        ("cliff", {"episodes": 3}, "Train on: the usual is 50k episodes"),
        ("cliff-slippery", {"method": "focused"}, "an arrow into a wall"),
        ("FrozenLake8x8-v1", {"episodes": 3}, "out of time: no walk has earned a reward yet"),
        ("blackjack", {"epsilon": 0.6}, "allows for its random moves"),
        ("blackjack", {"method": "focused", "episodes": 3e5}, "Only near ties are left"),
        ("blackjack", {"episodes": 100}, "It is far off: "),
        (HOLES, {"stretch": 0, "episodes": 5000}, "gives up for -100"),
        (HOLES, {"stretch": 0, "episodes": 5000}, "Try the usual stretch 4"),
        (HOLES, {"textbook": True, "episodes": 5000}, "textbook off"),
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
    assert "even a perfect learner would score 1. Try a γ nearer 1." in words


def test_a_stepped_game_is_explained_without_a_solution():
    assert "stopped at 5 steps" in said(stepped("CliffWalking-v1"), max_steps=5, episodes=20)
    assert "no episode has earned" in said(stepped("FrozenLake8x8-v1"), episodes=3)


def test_no_edge_and_no_wall_is_spoken_of_where_nobody_can_fall():
    assert said(ICE, episodes=50_000) == ""


def test_a_run_that_is_right_needs_no_remark():
    assert said("cliff", method="exploring-starts") == ""
