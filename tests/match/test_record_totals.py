"""Where nothing is left to chance, the record's score is optimal play less the mistakes' cost."""

import pytest

from mcplay.catalog import get_game
from mcplay.match.round import new_round
from mcplay.match.sessions import record_of
from mcplay.storage.record import Record

UP, RIGHT, DOWN, LEFT = range(4)


@pytest.mark.parametrize("scored", [True, False])
def test_an_abandoned_walk_or_a_drill_leaves_the_totals_in_balance(scored):
    game, record = get_game("cliff"), Record()
    for moves, counts in (([RIGHT, LEFT], scored), ([LEFT, UP, *[RIGHT] * 11, DOWN], True)):
        played = new_round(game, 0)
        for move in moves:
            played.act(move)
            record.merge(record_of(played, counts))
    assert (record.rounds, record.score, record.cost) == (1, -14, 1)
    assert (record.mistakes, record.spots[36].cost) == (3, 102)
