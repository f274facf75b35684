import pytest

import mcplay
from mcplay.learning.methods import METHODS
from mcplay.match import levels
from mcplay.match.blind import BlindMatch, BlindTerms, total


@pytest.mark.parametrize("kind", levels.MAP_KINDS)
@pytest.mark.parametrize("size", levels.BLIND_SIZES)
def test_every_hidden_map_can_be_crossed_safely_in_time(kind, size):
    starts, goals = set(), set()
    for seed in range(15):
        match = BlindMatch(BlindTerms(map=kind, size=size, seed=seed))
        tiles, best = "".join(match.game.map.rows), mcplay.solve(match.game).actions
        while not match.walk_over:
            match.act(int(best[match.square]))
        assert {match.lesson(step) for step in match.seen[0]} == {"floor", "goal"}
        starts.add(tiles.index("S")), goals.add(tiles.index("G"))
    assert len(starts) > 2 and len(goals) > 5


@pytest.mark.parametrize("method", METHODS)
def test_the_agent_begins_untrained_and_the_veteran_has_learned(method):
    match = BlindMatch(BlindTerms(method, seed=3))
    beginner, veteran = match.rivals()
    assert len(beginner) == len(veteran) == 10 and total(beginner) < total(veteran)
    assert max(walk.reward for walk in veteran) >= match.best_score - 4
    for walk in beginner + veteran:
        assert walk.first_observation == match.start and len(walk.moves) <= match.limit


def test_the_curves_are_those_of_an_ordinary_run():
    match = BlindMatch(BlindTerms("q-learning", episodes=5, seed=2))
    beginner, veteran = match.rivals()
    returns = mcplay.train(match.game, "q-learning", 5005, seed=2, log=True).run.logged["return"]
    assert [walk.reward for walk in beginner + veteran] == [*returns[:5], *returns[5000:]]


def test_the_kinds_on_offer_are_those_that_can_be_generated():
    from mcplay.games.maps.editing import KINDS

    assert set(levels.MAP_KINDS) == set(KINDS)


@pytest.mark.parametrize(("method", "gives_up"), [("off-policy", True), ("q-learning", False)])
def test_a_veteran_that_gives_up_is_not_excused_by_its_random_moves(method, gives_up):
    match = BlindMatch(BlindTerms(method, "holes", seed=1))
    rivals = match.rivals()
    match.walks = rivals.beginner
    assert all(walk.reward <= -100 for walk in rivals.veteran) == gives_up
    assert ("ends in a hole" in match.moral(rivals)) == gives_up
    assert ("random moves" in match.moral(rivals)) != gives_up
