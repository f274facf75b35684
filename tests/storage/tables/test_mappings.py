import json
import sys

import pytest

import mcplay
from tests.storage.tables.samples import (
    CLIFF_ACTIONS,
    best,
    blackjack_q,
    cliff_q,
    read,
    refusal,
    values_of,
    wrong_states,
)

Q = blackjack_q()
CLIFF = cliff_q().tolist()
KEYED = {str(s): q for s, q in Q.items()}


def load(data, game="blackjack"):
    return read(json.dumps(data), game, "table.json")


def keyed(form):
    return {form.format(*s, int(s[2])): q for s, q in Q.items()}


def nested():
    totals = {}
    for (total, dealer, soft), q in Q.items():
        totals.setdefault(total, {}).setdefault(dealer, {})[soft] = q
    return totals


VALUES = {
    "tuples": KEYED,
    "numpy 2": keyed("(np.int64({}), np.int64({}), np.{}_)"),
    "commas": keyed("{0},{1},{3}"),
    "dashes": keyed("{0}-{1}-{3}"),
    "underscores": keyed("{}_{}_{}"),
    "named tuples": keyed("State(player={}, dealer={}, ace={})"),
    "action numbers": {s: {1: q[1], 0: q[0]} for s, q in KEYED.items()},
    "action names": {s: {"Hit": q[1], "stand": q[0]} for s, q in KEYED.items()},
    "pairs": {str((s, a)): q[a] for s, q in Q.items() for a in (0, 1)},
    "nested keys": nested(),
    "items": list(Q.items()),
    "printed": {s: str(q) for s, q in KEYED.items()},
    "wrapped": {"episodes": 500, "Q": KEYED},
    "own action order": {"actions": ["hit", "stick"], "q": {s: q[::-1] for s, q in KEYED.items()}},
    "records": [{"state": s, "q_values": q} for s, q in Q.items()],
    "by column": {a: {s: q[a] for s, q in KEYED.items()} for a in (0, 1)},
    "by row": {n: {"state": s, "stick": q[0], "hit": q[1]} for n, (s, q) in enumerate(Q.items())},
    "split": {"columns": [0, 1], "index": list(Q), "data": list(Q.values())},
    "array": [
        [[Q.get((t, d, soft), [0, 0]) for soft in (0, 1)] for d in range(11)] for t in range(32)
    ],
}


@pytest.mark.parametrize("name", VALUES)
def test_blackjack_values(name):
    assert values_of(load(VALUES[name])) == Q


@pytest.mark.parametrize(
    "data",
    [
        CLIFF,
        dict(enumerate(CLIFF)),
        {f"np.int64({s})": q for s, q in enumerate(CLIFF)},
        {str(divmod(s, 12)): dict(zip(CLIFF_ACTIONS, q, strict=True)) for s, q in enumerate(CLIFF)},
        {str((s, a)): CLIFF[s][a] for s in range(48) for a in range(4)},
        {name: [q[a] for q in CLIFF] for a, name in enumerate(CLIFF_ACTIONS)},
        [CLIFF[start : start + 12] for start in range(0, 48, 12)],
    ],
)
def test_cliff_values(data):
    assert load(data, "cliff").q.tolist() == CLIFF


def test_pairs_of_whole_numbers_are_not_squares():
    data = {str((s, a)): -s - a for s in range(37) for a in range(4)}
    assert load(data, "cliff").q[2].tolist() == [-2, -3, -4, -5]


@pytest.mark.parametrize("codes", [(0, 1), ("stick", "hit"), "SH"])
def test_policies(codes):
    assert wrong_states(load({str(s): codes[best(*s)] for s in Q})) == []


def test_an_action_that_was_never_tried_is_noted():
    agent = load(KEYED | {"(20, 5, False)": {"0": 0.5}})
    assert agent.q[20, 5, 0].tolist() == [0.5, 0]
    assert agent.notes == ("ranked missing actions below those given: hard 20 v 5",)


def test_the_output_of_solve_is_a_table(cli):
    assert mcplay.score(load(cli("solve", "cliff", "--json").json, None)).value == -13


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"(13, 2, False)": [1, 2, 3]}', "key '(13, 2, False)', there are 3 values"),
        ('{"(13, 2)": [1, 2]}', "'(13, 2)' is not a state"),
        ('{"(13, 12, False)": [1, 2]}', "outside this game's range"),
        ('{"(13, 2, False)": {"split": 1}}', "'split' is not one of the actions"),
        ('{"(13, 2, False)": -0.25}', "state values holds no policy"),
        ('{"13,2,0": [1, 2], "(13, 2, False)": [2, 1]}', "other values in key '13,2,0'"),
        ('{"13,2,0": [1, 2], "13,2,0": [2, 1]}', "there twice"),
        ('{"13,2,0": [1, 2], "14,2,0": 1}', "some states an action and others values"),
        ("{(13, 2, False): [1, 2]}", "json.dump"),
        ('{"13,2,0": [1, 2', "line 1, column 17"),
        ("[[1, 2, 3], [4]]", "not all of one length"),
        ("{}", "no table"),
        ("7", "no table"),
        pytest.param("[" * 500_000, "nested too deeply", id="deep"),
    ],
)
def test_refusals(text, said):
    assert said in refusal(text, name="table.json")


def test_a_file_cannot_name_a_module_to_import(tmp_path, monkeypatch):
    (tmp_path / "homework_env.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    text = json.dumps({"game": "homework_env:Maze-v0", "q": CLIFF})
    assert "--game" in refusal(text, None, "table.json")
    assert "homework_env" not in sys.modules
