"""Right tables in layouts that could be taken for wrong ones."""

import numpy as np
import pytest

import mcplay
from tests.storage.tables.samples import (
    DEALERS,
    HANDS,
    STATES,
    best,
    cliff_q,
    lines,
    moves,
    read,
    refusal,
    wrong_states,
)

CARDS = ["", *DEALERS]
SOFT, HARD = ([[total, *moves(total, soft)] for total in range(21, 11, -1)] for soft in (1, 0))


@pytest.mark.parametrize(
    ("soft", "hard"),
    [
        ("usable_ace=True", "usable_ace=False"),
        ("Usable ace: 1", "Usable ace: 0"),
        ("Usable ace (yes)", "Usable ace (no)"),
        ("is_hard = no", "is_hard = yes"),
        ("Usable ace", "Unusable ace"),
        ("Ace", "No ace"),
        ("Usable\xa0ace", "No  usable\xa0ace"),
    ],
)
def test_headings(soft, hard):
    assert wrong_states(read(lines([[soft], CARDS, *SOFT, [hard], CARDS, *HARD]))) == []


@pytest.mark.parametrize(
    "rows",
    [
        [CARDS, *SOFT, ["Usable ace"], CARDS, *HARD, ["No usable ace"]],
        [["Usable ace"], *SOFT, CARDS, ["No usable ace"], *HARD, CARDS],
        [*HARD, CARDS, ["Hard"], *SOFT, CARDS, ["Soft"]],
        [CARDS, *HARD, ["Soft"], *SOFT, ["Never stick on a low soft hand"]],
    ],
)
def test_what_stands_below_a_table(rows):
    assert wrong_states(read(lines(rows))) == []


def test_a_pivot_with_softness_across_the_top():
    rows = [["usable_ace", *[False] * 10, *[True] * 10], ["dealer", *DEALERS, *DEALERS]]
    rows += [[t, *moves(t, False), *(moves(t, True) if t > 11 else [])] for t in range(4, 22)]
    assert wrong_states(read(lines(rows))) == []


@pytest.mark.parametrize("name", ["no_usable_ace", "isHard", "hard", "not_soft", "unusable_ace"])
def test_a_negated_column(name):
    rows = [[t, d, not soft, best(t, d, soft)] for t, d, soft in STATES]
    assert wrong_states(read(lines([["player", "dealer", name, "action"], *rows]))) == []


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        (lambda t, d, soft: (t, d - 1, int(soft)), "dealer's cards run from 0"),
        (lambda t, d, soft: (t - 4, d, int(soft)), "totals run from 0"),
        (lambda t, d, soft: (t, d, int(not soft)), "soft totals below 12"),
    ],
)
@pytest.mark.parametrize("filler", [0.0, 1.0, np.nan])
def test_an_array_indexed_another_way(place, cause, filler):
    q, rng = np.full((32, 11, 2, 2), filler), np.random.default_rng(0)
    for state in STATES:
        q[place(*state)] = rng.normal(size=2)
    with pytest.raises(mcplay.McplayError, match=cause):
        mcplay.import_table(q, "blackjack")


def test_a_policy_array_with_the_dealer_from_0():
    actions = np.zeros((32, 11, 2), int)
    actions[4:17, :10] = 1
    with pytest.raises(mcplay.McplayError, match="run from 0"):
        mcplay.score(actions, "blackjack")


@pytest.mark.parametrize("key", ["{} = hit; {} = stand", "hit={} stick={}", "{},Hit\n{},Stand"])
def test_a_key_must_agree_with_gymnasium(key):
    rows = [[f"{'HS'[soft]}{total}", *moves(total, soft, codes="01")] for total, soft in HANDS]
    chart = lines([CARDS, *rows])
    assert wrong_states(read(chart + key.format(1, 0))) == []
    assert "says that 0 is" in refusal(chart + key.format(0, 1))


def test_compass_initials():
    q = cliff_q()
    rows = [["", *"NSEW"], *([s, *row] for s, row in enumerate(q[:, [0, 2, 1, 3]]))]
    assert (read(lines(rows), "cliff").q == q).all()


def test_numbering_from_1_is_named():
    rows = [["", 1, 2, 3, 4], *([s, *row] for s, row in enumerate(cliff_q(), 1))]
    assert "numbered from 1" in refusal(lines(rows), "cliff")


def test_headings_that_say_nothing_are_named():
    assert "headings Hard and Soft" in refusal(lines([["Mine"], CARDS, *SOFT, CARDS, *HARD]))


CHART = [CARDS, *([f"{'HS'[soft]}{total}", *moves(total, soft)] for total, soft in HANDS)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251"])
def test_as_excel_saves_it(encoding):
    rows = [["Ann’s chart"], CARDS, ["4–11", *"H" * 10], *HARD, ["Soft\xa0totals"], *SOFT]
    assert wrong_states(read(lines(rows, ";").encode(encoding))) == []


@pytest.mark.parametrize("between", [",", " ", " | ", "; ", "\t"])
@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_a_comment_gives_the_order_of_the_actions(between, separator):
    q, names = cliff_q(), ["# state", "left (0)", "down (1)", "right (2)", "up (3)"]
    text = between.join(names) + "\n" + lines(q[:, ::-1], separator)
    assert (read(text, "cliff").q == q).all()


@pytest.mark.parametrize("axes", [(2, 1, 0), (1, 0, 2), (2, 0, 1)])
def test_an_array_flattened_in_another_order(axes):
    q = np.zeros((32, 11, 2, 2))
    for total, dealer, soft in STATES:
        q[total, dealer, int(soft), best(total, dealer, soft)] = 0.5
    assert "another order" in refusal(lines(q.transpose(*axes, 3).reshape(704, 2)))


@pytest.mark.parametrize("label", ["1111", "11,11", "18D", "9|9", "two nines"])
def test_an_odd_pair_row_is_skipped(label):
    pairs = [[label, *"PPPPPSPPSS"]] * 30
    assert wrong_states(read(lines([*CHART, *pairs]))) == []


def test_a_corner_of_0():
    assert wrong_states(read(lines([[0, *DEALERS], *CHART[1:]]))) == []


@pytest.mark.parametrize(
    ("header", "pair"),
    [
        ("hand_class,total,dealer,pair_of,move", "pair,,6,9,P"),
        ("group,sum,upcard,is_pair,move", "hard,18,6,1,P"),
    ],
)
def test_a_list_with_pairs(header, pair):
    rows = [["soft" if s else "hard", t, d, "", "SH"[best(t, d, s)]] for t, d, s in STATES]
    assert wrong_states(read(f"{header}\n{lines(rows)}{pair}")) == []


def test_a_state_and_its_action_in_one_cell():
    q = cliff_q()
    rows = [[f'"{pair}"', value] for pair, value in np.ndenumerate(q)]
    assert (read(lines([["key", "value"], *rows]), "cliff").q == q).all()


@pytest.mark.parametrize(
    ("rows", "game", "cause"),
    [
        (CHART[1:], None, "no row of dealer's cards"),
        ([row[1:] for row in CHART[1:]], None, "no labels"),
        (["→→↓"] * 6, "cliff", "board is 6 × 3, and this game's is 4 × 12"),
    ],
)
def test_the_cause_is_named(rows, game, cause):
    assert cause in refusal(lines(rows), game)
