"""A table means the same whatever holds it."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.storage.tables.reading import read_numbers, read_object
from tests.storage.tables.samples import CLIFF_PATH, STATES, best, lines, quoted, read, refusal

BLACKJACK, CLIFF = mcplay.game("blackjack"), mcplay.game("cliff")
FROM_12 = [state for state in STATES if state[0] >= 12]


def holders(table, filler=0.0):
    """A Blackjack dict as itself, as arrays and as files."""
    array = np.full((32, 11, 2, *np.shape(table[FROM_12[0]])), filler)
    for (total, dealer, soft), entry in table.items():
        array[total, dealer, int(soft)] = entry
    Path("t.json").write_text(json.dumps({str(state): entry for state, entry in table.items()}))
    Path("t.csv").write_text(lines([quoted(s), *np.ravel(entry)] for s, entry in table.items()))
    np.save("t.npy", array)
    np.savetxt("flat.txt", array.reshape(704, -1))
    return [table, array, array.tolist(), "t.json", "t.csv", "t.npy", "flat.txt"]


@pytest.mark.parametrize("filler", [0.0, 1.0, np.nan])
def test_values_from_12_up(filler):
    table = {state: [-0.5, -0.75 + best(*state)] for state in FROM_12}
    assert {mcplay.score(one, BLACKJACK).regret for one in holders(table, filler)} == {0}


def test_choices_from_12_up():
    table = {state: best(*state) for state in FROM_12}
    assert {mcplay.score(one, BLACKJACK).regret for one in holders(table)} == {0}


@pytest.mark.parametrize(("first", "limit"), [(0, 0), (0, 17), (4, 11), (4, 20)])
def test_a_slice_of_hits_is_taken_as_it_is(first, limit):
    hits = np.zeros((32, 11, 2), int)
    hits[first:limit, 1:] = 1
    assert mcplay.score(hits, BLACKJACK) == mcplay.score(f"stick-{limit}", BLACKJACK)


def test_chances():
    table = {state: [0.5, 0.5] for state in STATES}
    scores = {mcplay.score(one, BLACKJACK) for one in holders(table)}
    assert scores == {mcplay.score("random", BLACKJACK)}


def test_values_whose_rows_happen_to_sum_near_1_are_values():
    q = np.random.default_rng(0).uniform(0.2, 0.24, (48, 4))
    q[list(CLIFF_PATH), list(CLIFF_PATH.values())] = 0.3
    assert mcplay.score(q, CLIFF).value == -13


def test_a_missing_action_never_beats_one_that_is_there():
    array = np.full((48, 4), np.nan)
    array[list(CLIFF_PATH), list(CLIFF_PATH.values())] = -7.5
    Path("gaps.csv").write_text(lines([range(4), *array.tolist()]).replace("nan", "NA"))
    Path("empty.csv").write_text(
        lines([["s", *range(4)], *([s, *[""] * a, -7.5] for s, a in CLIFF_PATH.items())])
    )
    by_state = {state: {action: -7.5} for state, action in CLIFF_PATH.items()}
    by_pair = dict.fromkeys(CLIFF_PATH.items(), 0)
    for table in (array, by_state, by_pair, "gaps.csv", "empty.csv"):
        assert mcplay.score(table, CLIFF).value == -13
    assert (read_object(by_state, CLIFF).given == ~np.isnan(array)).all()


def test_ties_everywhere_are_noted():
    assert "every state is a tie" in read("0,0,0,0\n" * 48, "cliff").notes[0]


def test_numbers_come_as_they_are_given():
    q = defaultdict(dict, {36: {1: -2.0}, 47: {0: np.inf}})
    found = read_numbers(q, CLIFF)
    assert np.argwhere(found.given).tolist() == [[36, 1], [47, 0]]
    assert (found.values[found.given].tolist(), len(q)) == ([-2, np.inf], 2)


def test_state_values_can_be_asked_for():
    v = np.arange(48) % 4 / 1.0
    Path("v.csv").write_text(lines([("state", "value"), *enumerate(v)]))
    Path("board.csv").write_text(lines(v.reshape(4, 12)))
    by_square = {divmod(state, 12): int(value) for state, value in enumerate(v)}
    forms = (v, v.reshape(4, 12), dict(enumerate(v)), by_square, Path("v.csv"), Path("board.csv"))
    for form in forms:
        assert read_numbers(form, CLIFF).values.tolist() == v.tolist()
    found = read_numbers({(13, 2, True): -0.27}, BLACKJACK)
    assert np.flatnonzero(found.given).tolist() == [(13 * 11 + 2) * 2 + 1]


class Stairs(Game):
    """On each of (floor, step), one of three actions is not allowed."""

    state_parts = ("floor", "step")


def _stairs_outcomes(state, action):
    return [] if action == state % 3 else [(1.0, state + 1 if state < 5 else None, action)]


STAIRS = Stairs(
    "stairs",
    Space.of(2, 3),
    Space.of(3),
    OutcomeTable.explore({0: 1.0}, 3, _stairs_outcomes, int),
    action_names=("wait", "walk", "run"),
)


@pytest.mark.parametrize("suffix", ["csv", "json", "npy"])
def test_illegal_actions_survive_export(suffix):
    table = QTable.of(STAIRS, -np.arange(2.0, 20), "made up")
    agent = mcplay.Agent(Run.imported(STAIRS, table.q, "made up"))
    back = mcplay.import_table(mcplay.export(agent, f"q.{suffix}"), STAIRS)
    assert (back.run.q.tolist(), back.notes) == (table.q.tolist(), ())
    assert np.isneginf(table.q).sum() == 6


def test_a_table_never_picks_an_illegal_action():
    assert mcplay.score(np.tile([-3.0, -2, -1], (6, 1)), STAIRS).value == 2 + 2 + 1 + 2 + 2 + 1
    rows = [("action", "Step", "Floor"), *(("run", s % 3, s // 3) for s in range(6))]
    assert "not allowed in state 0,2" in refusal(lines(rows), STAIRS)
