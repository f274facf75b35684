"""What the compiled replay reads and writes.

A table is flat here: V by state, or Q by state × actions + action.
"""

from typing import NamedTuple

import numpy as np

BEHAVIOR, TARGET = 0, 1  # the two policies that ask, at each step, which action is greedy
ROUNDING, TIE = 1, 2  # what the answer can hang on


class Steps(NamedTuple):
    """`Episodes`, with what the policies say of each step. What is not known is empty."""

    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    bounds: np.ndarray
    last_states: np.ndarray
    cut: np.ndarray  # for each episode, whether it stopped before its end
    target: np.ndarray  # π(A | S)
    behavior: np.ndarray  # b(A | S)
    epsilon: np.ndarray


class Numbers(NamedTuple):
    gamma: float
    alpha: np.ndarray  # for each episode that is learned from; the last goes on
    width: int  # entries for each state: the number of actions for Q, and 1 for V
    single: bool  # whether the table is kept in single precision
    watch: bool  # whether to note at each step if the action was greedy


class Replayed(NamedTuple):
    """The table that a replay builds. One element for each entry, unless it says otherwise."""

    q: np.ndarray
    updates: np.ndarray
    weight: np.ndarray  # the book's C
    left: np.ndarray  # the share of the initial value that is still in q
    size: np.ndarray  # q as it would be if no return were negative: rounding errors go with it
    seen_in: np.ndarray  # the last episode that visited it
    seen_at: np.ndarray  # the step of that visit
    state_count: np.ndarray  # for each state
    legal: np.ndarray
    theirs: np.ndarray
    likeness: np.ndarray  # of q to theirs, from 0 to 4


class Log(NamedTuple):
    """One element for each step, except where it says otherwise."""

    g: np.ndarray
    w: np.ndarray
    entry: np.ndarray  # the one that was updated, or -1
    best: np.ndarray  # how many actions were best; negative if the one taken was not among them
    tried: np.ndarray  # whether every action of the state had been learned from
    chance: np.ndarray  # the behaviour's, for the action taken
    close: np.ndarray  # (steps, 2) what the greedy action hung on, or 0
    flipped: np.ndarray  # (steps, 2) where to settle that the other way
    likeness: np.ndarray  # for each chosen episode, of the whole table once it is learned from
