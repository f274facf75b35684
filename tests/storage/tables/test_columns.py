import numpy as np
import pytest

import mcplay
from tests.storage.tables.samples import (
    CLIFF_ACTIONS,
    CLIFF_PATH,
    STATES,
    best,
    blackjack_q,
    cliff_q,
    lines,
    quoted,
    read,
    refusal,
    values_of,
    wrong_states,
)

Q = blackjack_q()
CLIFF = cliff_q().tolist()


def table(header, row):
    return [header.split(","), *(row(n, s, q) for n, (s, q) in enumerate(Q.items()))]


def by_pair(header, row):
    return [header.split(","), *(row(s, a, q[a]) for s, q in Q.items() for a in (0, 1))]


KEYED = table(",0,1", lambda n, s, q: [quoted(s), *q])
VALUES = {
    "tuple index": KEYED,
    "no header": KEYED[1:],
    "unquoted tuples": table("state,stick,hit", lambda n, s, q: [s, *q]),
    "multi-index": table(",,,0,1", lambda n, s, q: [*s, *q]),
    "row numbers": table(",state,q_0,q_1", lambda n, s, q: [n, quoted(s), *q]),
    "row numbers last": table("state,0,1,", lambda n, s, q: [quoted(s), *q, n]),
    "two header rows": [["Details", "Values"], *KEYED],
    "hit first": table("State,Q(hit),Q(stand)", lambda n, s, q: [quoted(s), *q[::-1]]),
    "named parts": table(
        "usableAce,Dealer Showing,player_sum,stick,hit,visits",
        lambda n, s, q: [int(s[2]), "A" if s[1] == 1 else s[1], s[0], *q, 7],
    ),
    "ace as 11": table(",,,0,1", lambda n, s, q: [s[0], 11 if s[1] == 1 else s[1], s[2], *q]),
    "printed arrays": table("state,q_values", lambda n, s, q: [quoted(s), np.array(q)]),
    "items": table(",0,1", lambda n, s, q: [n, quoted(s), quoted(q)]),
    "long": by_pair("state,action,value", lambda s, a, v: [quoted(s), ("stick", "hit")[a], v]),
    "stacked": by_pair(",,,,0", lambda s, a, v: [*s, a, v]),
    "states across": list(zip(*table(",,,0,1", lambda n, s, q: [*s, *q]), strict=True)),
    "title and footer": [["Homework 3"], ["Date", "2024-05-01"], [], *KEYED, ["Total", 1, 2]],
}


@pytest.mark.parametrize("name", VALUES)
def test_blackjack_values(name):
    assert values_of(read(lines(VALUES[name]))) == Q


def test_semicolons_and_decimal_commas():
    text = lines(table(",0,1", lambda n, s, q: [s, *q]), ";").replace(".", ",")
    assert values_of(read(text)) == Q


def kind(state):
    return "soft" if state[2] else "hard"


POLICIES = {
    "state": table("state,action", lambda n, s, _: [quoted(s), best(*s)]),
    "series": table(",,,0", lambda n, s, _: [*s, best(*s)]),
    "kinds": table("type,total,upcard,move", lambda n, s, _: [kind(s), *s[:2], "SH"[best(*s)]]),
    "hands": table(
        "Hand,Dealer,Play", lambda n, s, _: [f"{kind(s)} {s[0]}", s[1], ("Stay", "Hit")[best(*s)]]
    ),
    "with state values": table("state,action,value", lambda n, s, q: [quoted(s), best(*s), q[0]]),
}


@pytest.mark.parametrize("name", POLICIES)
def test_blackjack_policies(name):
    assert wrong_states(read(lines(POLICIES[name]))) == []


@pytest.mark.parametrize(
    "text",
    [
        lines([["", *range(4)], *([s, *q] for s, q in enumerate(CLIFF))]),
        lines([range(4), *CLIFF]),
        lines(CLIFF),
        lines([["# up right down left"], *([f"{v:.18e}" for v in q] for q in CLIFF)], " "),
        lines([CLIFF_ACTIONS, *([s, *q] for s, q in enumerate(CLIFF))]),
        lines([["s", *CLIFF_ACTIONS[::-1]], *([s, *CLIFF[s][::-1]] for s in range(47, -1, -1))]),
        lines([["col", "row", *"URDL"], *([s % 12, s // 12, *q] for s, q in enumerate(CLIFF))]),
        lines([["", *range(4)], *([quoted(divmod(s, 12)), *q] for s, q in enumerate(CLIFF))]),
        lines([["s", "a", "q"], *([s, a, CLIFF[s][a]] for s in range(48) for a in range(4))]),
        lines([["", *range(48)], *([a, *(q[a] for q in CLIFF)] for a in range(4))]),
    ],
    ids=lambda text: text[:20],
)
def test_cliff_values(text):
    assert read(text, "cliff").q.tolist() == CLIFF


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("-1,250;-0,5;−3;1e2", [-1.25, -0.5, -3, 100]),
        ("-1,250;-0.5;(3);1,000,000.5", [-1250, -0.5, -3, 1000000.5]),
        ("-1.250;-0,5;-1 234,5;1.234,5", [-1250, -0.5, -1234.5, 1234.5]),
        ("-1.250;np.float64(2.5);-inf;0", [-1.25, 2.5, -1e99, 0]),
    ],
)
def test_numbers(cells, expected):
    assert read(f"state;0;1;2;3\n36;{cells}\n", "cliff").q[36].tolist() == expected


def test_missing_states_are_0_as_in_a_defaultdict():
    agent = read(lines(row for row in KEYED if row[0] != quoted((4, 7, False))))
    assert values_of(agent) == Q | {(4, 7, False): [0, 0]}
    assert agent.notes == ("filled 1 of 280 states with 0 (so stick): hard 4 v 7",)


def test_the_books_table_hits_below_12():
    agent = read(lines([KEYED[0], *([quoted(s), *q] for s, q in Q.items() if s[0] >= 12)]))
    assert {agent.act(state) for state in STATES if state[0] < 12} == {1}
    assert agent.notes == ("filled with hit: hard 4-11",)


def test_a_policy_may_leave_out_only_the_states_that_it_never_reaches():
    rows = [("state", "action"), *CLIFF_PATH.items()]
    agent = read(lines(rows), "cliff")
    assert mcplay.score(agent).value == -13
    assert "never reaches" in agent.notes[-1]
    assert "no action for row 2, column 11" in refusal(lines(rows[:-1]), "cliff")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("state,0,1,2,3\n36,1,2,x,4\n", "row 2, 'x' is not a number"),
        ("state,0,1,2,3\n36,1,2,inf,4\n", "infinite or beyond 1e+99 in row 3, column 0"),
        ("state,action\n#REF!,up\n", "row 2, '#REF!' is not a state"),
        ("state,0,1,2,3\n48,1,2,3,4\n", "row 2, 48 is outside"),
        ("state,0,1,2,3\n36,1,2,3,4\n36,1,2,3,5\n", "row 3, row 3, column 0 has other values in"),
        ("state,0,1,2,3\n36,-1,5,2,3,4\n", "row 2, there are 6 cells"),
        ("state;0;1;2;3\n36;-1,250;2;3;4\n", "row 2, the comma in -1,250 could mark"),
        ("state,up,right,down\n36,1,2,3\n", "row 1, the header has neither"),
        ("state,up,right,down,left,q_left\n36,1,2,3,4,5\n", "stands for the same"),
        (",0,1,2,3,4,5\n0,1,2,3,4,5,6\n", "7 cells"),
        ("x,y,0,1,2,3\n0,3,1,2,3,4\n", "either way round"),
        ("state,value\n36,-13.0\n", "state values hold no policy"),
        ("0,1,2,3\n" + "1.5,2,3,4\n" * 47, "47 rows are not one for each of the 48"),
        ("state,0,1,2,3\n40,1,2,3,4\n", "no values for any state"),
        ("state,0,1,2,3\n", "no rows"),
        ("Dear teacher,\nthe dog ate it.\n", "no rows of states"),
    ],
)
def test_refusals(text, said):
    assert said in refusal(text, "cliff")


def test_a_hand_without_a_dealer_is_refused():
    assert "row 2, '16' is not a state" in refusal("hand,action\n16,hit\n")


def test_dealers_counted_from_0_are_refused():
    rows = table(",,,0,1", lambda n, s, q: [s[0], s[1] - 1, s[2], *q])
    assert "dealer's cards run from 0" in refusal(lines(rows))
