"""Which actions are greedy in the table as it stands. Compiled, for replay.py."""

import numpy as np

from mcplay.checking.replay_inputs import BEHAVIOR, ROUNDING, TIE, Log, Numbers, Replayed, Steps
from mcplay.checking.switches import (
    Switches,
    Ties,
    Unsure,
)
from mcplay.compiling import inlined


@inlined
def watch(
    steps: Steps, first: int, end: int, how: Switches, numbers: Numbers, table: Replayed, log: Log
) -> None:
    """Look at an episode's actions with the table that the player had then."""
    for t in range(first, end):
        if how.behavior_follows:
            log.chance[t] = behavior_chance(steps, t, how, numbers, table, log)
        if numbers.watch:
            row, top = steps.states[t] * numbers.width, highest(steps.states[t], numbers, table)
            floor, best, tried = top - 1e-6 * _row_size(row, numbers, table), 0, True
            for entry in range(row, row + numbers.width):
                if table.legal[entry]:
                    best += table.q[entry] >= floor
                    tried &= table.updates[entry] > 0
            log.best[t] = best if table.q[row + steps.actions[t]] >= floor else -best
            log.tried[t] = tried


@inlined
def behavior_chance(
    steps: Steps, t: int, how: Switches, numbers: Numbers, table: Replayed, log: Log
) -> float:
    """The chance of step t's action, for a player who is ε-greedy in the table."""
    row, choices, epsilon = steps.states[t] * numbers.width, 0, steps.epsilon[t]
    all_equal, never_updated = True, True
    for entry in range(row, row + numbers.width):
        if table.legal[entry]:
            choices += 1
            all_equal &= table.q[entry] == table.q[row + steps.actions[t]]
            never_updated &= table.updates[entry] == 0
    if how.unsure == Unsure.ALL_EQUAL and all_equal:
        return 1 / choices
    if how.unsure == Unsure.NEVER_UPDATED and never_updated:
        return 1 / choices
    greedy = greedy_chance(steps, t, BEHAVIOR, how.behavior_ties, numbers, table, log)
    if how.explores_others and choices > 1:
        return greedy * (1 - epsilon) + (1 - greedy) * epsilon / (choices - 1)
    return greedy * (1 - epsilon) + epsilon / choices


@inlined
def greedy_chance(
    steps: Steps, t: int, asker: int, ties: Ties, numbers: Numbers, table: Replayed, log: Log
) -> float:
    """The chance that the greedy policy takes step t's action."""
    row = steps.states[t] * numbers.width
    taken = row + steps.actions[t]
    value, rival, below, above = table.q[taken], -np.inf, 0, 0
    for entry in range(row, row + numbers.width):
        if entry != taken and table.legal[entry]:
            rival = max(rival, table.q[entry])
            below += entry < taken and table.q[entry] == value
            above += entry > taken and table.q[entry] == value
    if rival > value or (ties == Ties.LOWEST and below) or (ties == Ties.HIGHEST and above):
        chance = 0.0
    else:
        chance = 1 / (1 + below + above) if ties == Ties.SHARED else 1.0
    if abs(value - rival) <= (2e-6 if numbers.single else 1e-13) * _row_size(row, numbers, table):
        log.close[t, asker] = TIE if value == np.trunc(value) else ROUNDING
        if log.flipped[t, asker]:
            return 0.0 if chance > 0 else 1.0
    return chance


@inlined
def _row_size(row: int, numbers: Numbers, table: Replayed) -> float:
    size = 0.0
    for entry in range(row, row + numbers.width):
        if table.updates[entry] > 0:
            size = max(size, table.size[entry])
    return size


@inlined
def highest(state: int, numbers: Numbers, table: Replayed) -> float:
    top = -np.inf
    for entry in range(state * numbers.width, (state + 1) * numbers.width):
        if table.legal[entry]:
            top = max(top, table.q[entry])
    return top
