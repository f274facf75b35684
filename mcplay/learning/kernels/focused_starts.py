"""Choosing the starts at which one more episode is worth most."""

import math
from typing import Any

import numpy as np

from mcplay.compiling import inlined
from mcplay.learning.kernel_inputs import (
    ActionValues,
    AliasTable,
    Focus,
    KernelSettings,
)
from mcplay.learning.kernels.chance import below, random_bits, uint
from mcplay.learning.kernels.control import greedy_action
from mcplay.learning.kernels.playing import exploring_start

OWN_START_EVERY = 32  # episodes; these show how often play meets each state
_PRIOR_SAMPLES = 30.0  # imagined returns with the typical variance, added to every pair's
_WIDTH = 1.2  # 2 would be the normal curve; narrower found better Blackjack policies


@inlined
def _squared_error(pair: Any, typical: float) -> float:
    variance = pair["n"] * pair["variance"] + _PRIOR_SAMPLES * typical
    return variance / (pair["n"] + _PRIOR_SAMPLES) * (pair["share"] if pair["n"] else 1.0)


@inlined
def _weigh_starts(table: AliasTable, learner: ActionValues, focus: Focus, n_legal: int) -> float:
    """Put in `focus.worth` how much each pair deserves another start, and return the sum.

    A gap d between two actions, known with standard error σ, leaves an expected loss that falls
    by φ(d/σ) for each unit that σ falls. One more return of an action with standard error e,
    from n returns, lowers σ by e²/2nσ. The loss counts as often as play meets the state.
    """
    n_live, n_actions = focus.worth.shape
    typical, met, total = 1e-12, 1.0, 1e-300
    for state in table.entries:
        met += focus.met[table.observed[state]]
        for a in range(n_actions):
            typical += learner.pairs[table.observed[state], a]["variance"] / n_legal

    for i in range(n_live):
        s = table.observed[table.entries[i]]
        often = focus.met[s] / met + 0.1 / n_live
        greedy = greedy_action(learner, s)
        best = learner.pairs[s, greedy]
        best_error = _squared_error(best, typical)
        focus.worth[i, greedy] = 0.0
        for a in range(n_actions):
            if a != greedy and learner.pairs[s, a]["q"] > -math.inf:
                rival = learner.pairs[s, a]
                error = _squared_error(rival, typical)
                gap, spread = best["q"] - rival["q"], error + best_error
                slope = often * math.exp(-gap * gap / (_WIDTH * spread)) / math.sqrt(spread)
                focus.worth[i, a] = slope * error / (rival["n"] + 1)
                focus.worth[i, greedy] += slope * best_error / (best["n"] + 1)
        for a in range(n_actions):
            focus.worth[i, a] *= focus.worth[i, a]  # squared, so the best get most of the starts
            total += focus.worth[i, a]
    return total


@inlined
def plan_starts(
    table: AliasTable, learner: ActionValues, focus: Focus, rule: KernelSettings, rng: np.ndarray
) -> None:
    """Share the next starts by worth: lay the pairs end to end and take one at each whole step."""
    n_live, n_actions = focus.worth.shape
    room = len(focus.plan)
    n_legal = 0
    for state in table.entries:
        n_legal += table.n_choices[table.observed[state]] if len(table.choices) else n_actions
    per_worth = room * (1 - rule.even_share) / _weigh_starts(table, learner, focus, n_legal)
    filled, reach = 0, below(2**20, random_bits(rng)) / 2**20
    for i in range(n_live):
        for a in range(n_actions):
            if learner.pairs[table.observed[table.entries[i]], a]["q"] == -math.inf:
                continue
            reach += per_worth * focus.worth[i, a] + room * rule.even_share / n_legal
            while filled + 1 <= reach and filled < room:
                focus.plan[filled, 0], focus.plan[filled, 1] = table.entries[i], a
                filled += 1
    for slot in range(filled, room):  # when no pair is known to be worth more than another
        state, a = exploring_start(table, random_bits(rng))
        focus.plan[slot, 0], focus.plan[slot, 1] = state, a


@inlined
def planned_start(focus: Focus, number: int) -> tuple[int, int]:
    """An odd stride takes each slot once, and keeps a pair's turns apart."""
    slot = uint(number * 389 & (len(focus.plan) - 1))
    return focus.plan[slot, 0], focus.plan[slot, 1]
