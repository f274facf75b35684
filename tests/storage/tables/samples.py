"""Tables whose right reading is known without the readers."""

from pathlib import Path

import numpy as np
import pytest

import mcplay

DEALERS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 1)
HANDS = [(total, False) for total in range(4, 22)] + [(total, True) for total in range(12, 22)]
STATES = [(total, dealer, soft) for total, soft in HANDS for dealer in DEALERS]
# The lowest total to stick on against 2, 3, … 10 and the ace: Sutton & Barto, figure 5.2.
_STICKS_FROM = {
    False: (13, 13, 12, 12, 12, 17, 17, 17, 17, 17),
    True: (18, 18, 18, 18, 18, 18, 18, 19, 19, 19),
}
CLIFF_PATH = {36: 0, **dict.fromkeys(range(24, 35), 1), 35: 2}
CLIFF_ACTIONS = ("up", "right", "down", "left")


def best(total, dealer, soft):
    return int(total < _STICKS_FROM[bool(soft)][DEALERS.index(dealer)])


def moves(total, soft, dealers=DEALERS, codes="SH"):
    return [codes[best(total, dealer, soft)] for dealer in dealers]


def blackjack_q():
    rng = np.random.default_rng(0)
    return {state: rng.normal(size=2).round(5).tolist() for state in STATES}


def cliff_q():
    return np.random.default_rng(1).normal(-50, 20, (48, 4)).round(3)


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def quoted(value):
    return f'"{value}"'


def read(content, game="blackjack", name="table.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return mcplay.import_table(name, game)


def refusal(content, game="blackjack", name="table.csv"):
    with pytest.raises(mcplay.McplayError) as refused:
        read(content, game, name)
    assert "\n" not in str(refused.value)
    return str(refused.value)


def wrong_states(agent):
    return [state for state in STATES if agent.act(state) != best(*state)]


def values_of(agent):
    return {(t, d, soft): agent.q[t, d, int(soft)].tolist() for t, d, soft in STATES}
