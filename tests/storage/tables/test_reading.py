import gzip
import io
import json
import os
import pickle
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mcplay
from tests.storage.tables.samples import STATES, best, cliff_q, lines, read, refusal, wrong_states

CLIFF = cliff_q()


def npy(array):
    data = io.BytesIO()
    np.save(data, array)
    return data.getvalue()


def archive(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name if "." in name else f"{name}.npy", content)
    return data.getvalue()


def claiming(shape):
    data = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(data, header)
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        npy(CLIFF),
        npy(np.asfortranarray(CLIFF.astype(">f8"))),
        npy(CLIFF.reshape(4, 12, 4)),
        npy(CLIFF.T),
        archive(arr_0=npy(CLIFF)),
        archive(returns=npy(np.ones(5)), Q=npy(CLIFF)),
    ],
    ids=range(6),
)
def test_arrays(data):
    assert read(data, "cliff", "q.npy").q.tolist() == CLIFF.tolist()


@pytest.mark.parametrize(("totals", "kind"), [(32, int), (22, float), (32, bool)])
def test_an_array_of_actions(totals, kind):
    actions = np.zeros((totals, 11, 2), kind)
    for total, dealer, soft in STATES:
        actions[total, dealer, int(soft)] = best(total, dealer, soft)
    agent = read(npy(actions), None, "policy.npy")
    assert (agent.game, wrong_states(agent)) == ("blackjack", [])
    assert "took the game to be blackjack" in agent.notes[0]


def test_chances_are_said_to_be_read_greedily():
    assert "likeliest" in read(npy(np.tile([0.1, 0.7, 0.1, 0.1], (48, 1))), "cliff").notes[0]


@pytest.mark.parametrize("data", [npy(CLIFF), lines(CLIFF.tolist())], ids=["npy", "csv"])
def test_the_two_cliffs_cannot_be_told_apart(data):
    assert "--game" in refusal(data, None)


REFUSED = {
    "shape (10, 10, 2, 2)": npy(np.zeros((10, 10, 2, 2))),
    "state values holds no policy": npy(np.full((32, 11, 2), -0.25)),
    "no values for any state": npy(np.full((32, 11, 2, 2), np.nan)),
    "complex128": npy(np.zeros((32, 11, 2, 2), complex)),
    "cut short": npy(np.zeros((32, 11, 2, 2)))[:-8],
    "cannot hold an array of shape (1000000, 1000000)": claiming((10**6, 10**6)),
    "cannot hold an array of shape (99999999999,)": archive(q=claiming((10**11 - 1,))),
    "inflates to 2,000,001 bytes": archive(q=bytes(2_000_001)),
    "has 2,000,001 bytes, and the limit for a table of blackjack is 2,000,000": b"1" * 2_000_001,
    "more than 10,000 rows": b"1\n" * 10_001,
    "none is named q": archive(a=npy(CLIFF), b=npy(CLIFF)),
    "damaged": archive(q=npy(CLIFF))[:100],
    "Save the table as CSV": archive(**{"[Content_Types].xml": ""}),
    "Unpack it, and name the folder": archive(**{"ana.csv": ""}),
    "unpack an archive": gzip.compress(b"state,action"),
    "not a table in CSV": b"GIF89a" + bytes(range(100)),
    "it is empty": b" \n",
}


@pytest.mark.parametrize("said", REFUSED)
def test_refusals(said):
    assert said in refusal(REFUSED[said])


class Mark:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.parametrize(
    "data",
    [
        *(pickle.dumps({1: Mark()}, protocol) for protocol in (2, 5)),
        npy(np.array({1: Mark()})),
        archive(q=npy(np.array({1: Mark()}))),
        archive(**{"model/data.pkl": pickle.dumps(Mark())}),
    ],
    ids=range(5),
)
def test_a_pickle_is_refused_unopened(data, tmp_path):
    assert "json.dump" in refusal(data, name="q.dat")
    assert not (tmp_path / "unpickled").exists()


def test_a_pickle_in_text_is_known_by_its_name(tmp_path):
    assert "json.dump" in refusal(pickle.dumps({1: Mark()}, 0), name="q.pkl")
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for():
    os.mkfifo("pipe.csv")
    with pytest.raises(mcplay.McplayError, match="not a file"):
        mcplay.import_table("pipe.csv")


WORDS = st.sampled_from(
    [
        *("", "0", "1", "2", "3", "36", "-0.5", "1e999", "²", "A", "7", "H", "up", "hit", "stick"),
        *("state", "action", "value", "q", "data", "index", "columns", "actions", "dealer", "hand"),
        *("row", "col", "soft", "(13, 2, False)", "[1 2]", "(", '"', "2,3,4,5,6,7,8,9,10,A"),
    ]
)
SHEETS = st.lists(st.lists(WORDS, max_size=6), max_size=6).map(lines)
JSON = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(-1, 4) | st.floats(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
).map(json.dumps)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(SHEETS | JSON, st.sampled_from(["blackjack", "cliff"]))
def test_any_text_is_a_finite_table_or_a_refusal(text, game):
    with suppress(mcplay.McplayError):
        assert np.isfinite(read(text, game, "table.txt").q).all()
