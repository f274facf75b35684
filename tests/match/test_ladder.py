import itertools
import random

import numpy as np
import pytest

import mcplay
from mcplay.errors import McplayError
from mcplay.games.grid import GridMap, Rewards
from mcplay.games.maps.editing import KINDS, generate
from mcplay.games.maps.map_files import game_of
from mcplay.match import levels
from mcplay.match.opponents import ladder
from mcplay.match.round import new_round
from mcplay.match.terms import Terms

GAMES = ["blackjack", "blackjack-casino", "cliff", "cliff-slippery", "windy", "four-rooms"]
GAMES += ["racetrack-wide", "easy21", "FrozenLake-v1", "Taxi"]


def values(game):
    return [rung.score.value for rung in ladder(game).values()]


def rises(numbers):
    return all(lower < higher for lower, higher in itertools.pairwise(numbers))


@pytest.mark.parametrize("name", GAMES)
def test_the_values_rise_to_perfect_play(name):
    game = mcplay.game(name)
    assert list(ladder(game)) == list(levels.RUNGS) and rises(values(game))
    assert values(game)[-1] == pytest.approx(mcplay.score("optimal", game).value)
    for rung in ladder(game).values():
        assert not rung.policy[~game.legal].any()
        assert rung.policy[game.live].sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(30))
def test_the_values_rise_on_any_map(seed):
    rng = random.Random(seed)
    rows = generate(rng.choice(list(KINDS)), rng.randint(3, 9), rng.randint(4, 20), seed).rows
    scale = rng.choice([0.001, 1, 1000])
    rewards = Rewards(-scale, rng.choice([-1, 50]) * scale, -100 * scale, -100 * scale)
    assert rises(values(game_of("mine", GridMap(rows, rng.choice([0, 0.1, 0.4]), (), rewards))))


def test_where_no_choice_matters_every_rung_is_perfect():
    assert values(game_of("mine", GridMap((".G.", "GSG", ".G.")))) == pytest.approx([-1] * 6)


def test_no_rung_steps_where_there_is_no_way_back():
    gale = game_of("mine", GridMap(("##.", "##.", "GS."), wind=(0, 0, 2)))
    assert rises(values(gale))


def test_a_rung_scores_its_exact_value_in_play():
    game, rng = mcplay.game("windy"), random.Random(0)
    novice, scores = ladder(game)["novice"], []
    for luck in range(150):
        walk = new_round(game, luck)
        while not walk.done:
            novice.move(walk, rng)
        scores.append(walk.reward)
    assert np.mean(scores) == pytest.approx(novice.score.value, abs=3.5 * np.std(scores) / 150**0.5)


def test_the_next_rung_is_above_the_highest_beaten():
    assert levels.next_rung([]) == "hopeless"
    assert levels.next_rung({"novice", "expert"}) == "master"
    assert levels.next_rung({"perfect"}) == "perfect"


@pytest.mark.parametrize("name", ["blackjack", "cliff"])
@pytest.mark.parametrize("kind", ["greedy", "epsilon-greedy", "off-policy"])
def test_a_trained_opponent_is_never_worse_at_a_higher_level(name, kind):
    scores = [
        Terms(mcplay.game(name), kind, level).opponents()[0].score for level in levels.RUNGS[:4]
    ]
    found = [score.value if score.finishes else -np.inf for score in scores]
    assert found == sorted(found) and found[-1] > found[0]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"kind": "greedy", "level": "perfect"}, "No training is sure"),
        ({"maps": "maze", "length": 21}, "at most 20 on new maps"),
    ],
)
def test_terms_that_cannot_be_met_are_refused(terms, cause):
    with pytest.raises(McplayError, match=cause):
        Terms(mcplay.game("cliff"), **terms)


def test_an_agent_is_named_for_how_it_learned_and_claims_no_strength():
    game = mcplay.game("blackjack")
    (agent,) = Terms(game, "off-policy", "novice").opponents()
    assert agent.name == "off-policy, 1,000 episodes" and not agent.rung
    assert agent.score.value == mcplay.score(mcplay.train(game, "off-policy", 1000)).value


def test_the_ladder_is_the_same_however_small_the_rewards():
    def scaled(scale):
        rewards = Rewards(-scale, -scale, -100 * scale, -100 * scale)
        game = game_of("mine", GridMap(("....", "SCCG"), 0.1, (), rewards))
        return np.array(values(game)) / scale

    assert scaled(1e-9) == pytest.approx(scaled(1))
