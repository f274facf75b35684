import pickle

import numpy as np
import pytest

from mcplay import McplayError
from mcplay.mdp.space import Space, shaped

HANDS = Space.of(32, 11, 2)


@pytest.mark.parametrize("text", ["13,2,1", "(13, 2, True)", " [13 2 1] ", "13, 2, TRUE"])
def test_a_state_can_be_written_in_several_ways(text):
    assert HANDS.value(HANDS.parse(text)) == (13, 2, 1)


@pytest.mark.parametrize("text", ["", "13", "13,2", "13,2,1,0", "32,2,1", "-1,2,0", "13,2,x"])
def test_other_text_is_refused(text):
    with pytest.raises(McplayError):
        HANDS.parse(text)


@pytest.mark.parametrize("value", [-1, 48, 1.5, float("nan"), float("inf"), None, "3", (3,)])
def test_a_value_outside_the_space_has_no_number(value):
    with pytest.raises(McplayError, match="0 to 47"):
        Space.of(48).index(value)


def test_true_and_false_index_a_table_as_1_and_0():
    plain = np.arange(32 * 11 * 2 * 2).reshape(32, 11, 2, 2)
    q = shaped(plain.ravel(), HANDS, Space.of(2))
    assert q[(13, 2, False)].tolist() == plain[13, 2, 0].tolist()
    assert q[13][2][np.True_][1] == q.copy()[13, 2, True, 1] == plain[13, 2, 1, 1]
    assert np.array_equal(q[12:22, 1:, True], plain[12:22, 1:, 1])
    assert np.array_equal(q[-1], plain[-1])
    assert np.array_equal(q[q > 5], plain[plain > 5])
    assert np.array_equal(q.argmax(-1), plain.argmax(-1))
    assert q.max() == plain.max()
    assert type(pickle.loads(pickle.dumps(q))) is np.ndarray


def test_a_table_is_indexed_from_its_spaces_own_starts():
    q = shaped(np.arange(6), Space((2,), (5,), False), Space((3,), (-1,), False))
    assert (q[5][-1], q[5, 1], q[6, -1], q.copy()[6][1]) == (0, 2, 3, 5)
    assert pickle.loads(pickle.dumps(q))[6, 1] == 5
    for outside in (4, 7):
        with pytest.raises(IndexError):
            q[outside]
