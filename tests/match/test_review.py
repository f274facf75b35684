import random
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.games.blackjack.rules import HIT, STICK
from mcplay.match.opponents import Opponent
from mcplay.match.sessions import MatchSession
from mcplay.match.terms import Terms
from mcplay.runs.q_table import QTable
from mcplay.storage.record import RecordBook
from tests.match.test_rounds import play

UP, RIGHT, DOWN, LEFT = range(4)


def walked(opponent, moves):
    moves = iter(moves)
    return play(MatchSession(opponent, 1, random.Random(0)), lambda _: next(moves))


def always(game, action):
    q = np.zeros(game.shape)
    q[:, action] = 1
    return Opponent.from_table(game, QTable.of(game, q, ""), "greedy", "it")


def perfectly(played):
    return played.solution.actions[played.observation]


def test_a_detour_loses_on_both_counts_and_is_reviewed():
    contest = walked(Opponent.optimal(mcplay.game("cliff")), [UP, UP, *[RIGHT] * 11, DOWN, DOWN])
    review = contest.review()
    assert review.on_score() == review.on_decisions() == "You lose by 2."
    assert "decisions alone" in review.moral()
    (found,) = review.differences
    assert (found.person.observation, found.person.action, found.agent.action) == (24, UP, RIGHT)
    (result,) = contest.news.matches
    assert (result.score, result.its_score, result.cost, result.beaten) == (-15, -13, 2, "")


def test_equal_scores_from_unequal_decisions_are_explained():
    game = mcplay.game("blackjack")
    contests = (
        MatchSession(Opponent.optimal(game), 10, random.Random(seed)) for seed in range(100)
    )
    reviews = (
        play(contest, lambda hand: HIT if hand.play.hand.total < 17 else STICK).review()
        for contest in contests
    )
    review = next(r for r in reviews if not r.lead and r.skill and len(r.differences) == 1)
    (found,) = review.differences
    cost = f"{found.person.cost:.2f}"
    assert (review.on_score(), review.on_decisions()) == ("A draw.", f"You lose by {cost}.")
    assert review.moral() == (
        f"On average these choices would leave you {cost} behind. This time you ended level, "
        f"because chance favoured you by {cost} in hand {found.round + 1}, where you differed."
    )


@pytest.mark.parametrize(("length", "hint", "beaten"), [(10, 0, "expert"), (9, 0, ""), (10, 1, "")])
def test_a_rung_is_beaten_in_a_full_match_with_no_hints(length, hint, beaten):
    (expert,) = Terms(mcplay.game("blackjack"), level="expert").opponents()
    contest = MatchSession(expert, length, random.Random(1))
    if hint:
        contest.person.hint()
    assert play(contest, perfectly).news.matches[0].beaten == beaten


def test_dawdling_until_the_time_is_up_is_a_cost_and_no_bad_luck():
    game = mcplay.game("FrozenLake-v1", is_slippery=False, max_episode_steps=20)
    contest = walked(Opponent.optimal(game), [game.action_names.index("up")] * 20)
    review = contest.review()
    assert (review.person.cost, review.person.luck) == pytest.approx((1, 0))
    assert contest.person.account() == review.person  # so playing alone says the same
    assert review.on_decisions() == "You lose by 1." and contest.why_not_climbed()


def test_under_a_time_limit_a_looping_agent_plays_on_to_it():
    game = mcplay.game("FrozenLake-v1", is_slippery=False)
    down, right, up = map(game.action_names.index, ("down", "right", "up"))
    contest = walked(always(game, up), [down, right])  # into a hole
    assert len(contest.agent.decisions) == 100 and contest.review().on_score() == "A draw."


def test_an_agent_that_falls_in_a_hole_has_finished():
    Path("pit.txt").write_text("HS..G")
    contest = walked(always(mcplay.game("pit.txt"), LEFT), [RIGHT] * 3)
    assert (contest.agent.reward, contest.agent.lost) == (-100, False)
    assert contest.review().on_score() == contest.review().on_decisions() == "You win by 97."


def test_perfect_play_is_not_stopped_on_a_long_way():
    Path("long.txt").write_text("S" + "." * 600 + "G")
    contest = walked(Opponent.optimal(mcplay.game("long.txt")), [RIGHT] * 601)
    assert contest.review().on_score() == "A draw."


def test_both_sides_begin_at_the_same_one_of_several_starts():
    Path("two.txt").write_text("S.G..S")
    contest = play(
        MatchSession(Opponent.optimal(mcplay.game("two.txt")), 20, random.Random(0)), perfectly
    )
    starts = {(a.play.first_observation, b.play.first_observation) for a, b in contest.rounds}
    assert starts == {(0, 0), (5, 5)}


def test_an_agent_makes_no_move_that_the_rules_lack():
    lax, strict = mcplay.game("blackjack-casino", surrender=True), mcplay.game("blackjack-casino")
    table = QTable.of(lax, mcplay.solve(lax).flat_q, "")
    assert table.policy[~strict.legal].any()
    assert not Opponent.from_table(strict, table, "greedy", "it").policy[~strict.legal].any()


@pytest.mark.parametrize("kind", ["ladder", "off-policy"])
def test_each_round_can_have_a_new_map(kind):
    terms = Terms(mcplay.game("cliff"), kind, "amateur", seed=4, maps="holes")
    opponents = terms.opponents()
    contest = play(MatchSession(opponents[0], 3, random.Random(0), opponents), perfectly)
    assert len({person.game.map for person, _ in contest.rounds}) == 3
    assert all(person.game is agent.game for person, agent in contest.rounds)
    assert contest.review().person.cost == 0 and not contest.news.spots


@pytest.mark.parametrize(("its_move", "verdict"), [(0, "You lose by ∞."), (1, "A draw.")])
def test_a_move_that_risks_never_finishing_is_judged_and_kept(its_move, verdict):
    def outcomes(state, action):
        """Pay 5 to leave, or leave for nothing with a small chance of being trapped."""
        if state == 1:
            return [(1, 1, -1)]
        return [(0.999, None, 0), (0.001, 1, -1)] if action else [(1, None, -5)]

    contest = walked(always(mcplay.game(outcomes, start=0, actions=2), its_move), [1])
    review = contest.review()
    assert review.on_decisions() == verdict
    assert ("risked never finishing" in review.moral()) == (its_move == 0)

    book = RecordBook(pytest.fail)
    book.add("trap", contest.news)
    book.close()
    kept = RecordBook(pytest.fail).read()["trap"]
    assert (kept.rounds, kept.cost, kept.matches[0].cost) == (1, np.inf, np.inf)
