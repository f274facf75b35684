"""One compiled loop that learns from recorded episodes, in whichever way the switches say."""

import numpy as np

from mcplay.checking.greed import behavior_chance, greedy_chance, highest, watch
from mcplay.checking.replay_inputs import TARGET, Log, Numbers, Replayed, Steps
from mcplay.checking.returns import fill_returns, fill_weights
from mcplay.checking.switches import (
    Credit,
    Exit,
    Factor,
    Ratio,
    Return,
    Step,
    Switches,
    Visits,
)
from mcplay.compiling import compiled, inlined


@compiled
def replay(
    steps: Steps, chosen: np.ndarray, how: Switches, numbers: Numbers, table: Replayed, log: Log
) -> None:
    carried_return, carried_weight, likeness = 0.0, 1.0, 0
    for number, episode in enumerate(chosen):
        first, end = steps.bounds[episode], steps.bounds[episode + 1]
        if numbers.watch or how.behavior_follows:
            watch(steps, first, end, how, numbers, table, log)
        tail = 0.0
        if how.closes_cuts and steps.cut[episode] and steps.last_states[episode] >= 0:
            tail = highest(steps.last_states[episode], numbers, table)
        _choose_entries(steps, episode, how, numbers, table, log)
        if how.drops_last_step:
            end -= 1
        if end > first:
            fill_returns(steps.rewards, first, end, how, numbers.gamma, tail, carried_return, log.g)
            carried_return = log.g[first]
            carried_weight = fill_weights(
                steps, first, end, how, numbers.gamma, carried_weight, log.g, log.w
            )
        if how.ratio == Ratio.CONTROL:
            gained, carried_weight = _control(
                steps, first, end, number, carried_weight, how, numbers, table, log
            )
            likeness += gained
        else:
            for k in range(end - first):
                t = first + k if how.forwards else end - 1 - k
                if how.visits == Visits.FIRST_REPEATED and log.entry[t] >= 0:
                    log.g[t] = log.g[table.seen_at[log.entry[t]]]
                if how.returns == Return.BEST_NEXT or how.returns == Return.TAKEN_NEXT:
                    log.g[t] = _one_step(steps, episode, t, how, numbers, table)
                likeness += _update(t, number, how, numbers, table, log)
        log.likeness[number] = likeness


@inlined
def _choose_entries(
    steps: Steps, episode: int, how: Switches, numbers: Numbers, table: Replayed, log: Log
) -> None:
    first, end = steps.bounds[episode], steps.bounds[episode + 1]
    for k in range(end - first):
        t = end - 1 - k if how.visits == Visits.LAST else first + k
        state = steps.states[t]
        if how.credit == Credit.NEXT_STATE:
            state = steps.states[t + 1] if t + 1 < end else steps.last_states[episode]
        elif how.credit == Credit.SHARED_ROW:
            state = 0
        log.entry[t] = -1
        if state < 0 or (how.drops_last_step and t == end - 1):
            continue
        entry = state * numbers.width + (steps.actions[t] if numbers.width > 1 else 0)
        if how.step == Step.COUNTED_IN_PLAY:
            table.weight[entry] += 1
        key = state * numbers.width if how.visits == Visits.FIRST_OF_STATE else entry
        if how.visits == Visits.FIRST_EVER:
            new = table.seen_in[key] < 0
        elif how.visits == Visits.START:
            new = t == first
        else:
            new = table.seen_in[key] != episode
        if new:
            table.seen_in[key], table.seen_at[key] = episode, t
        if new or how.visits == Visits.EVERY or how.visits == Visits.FIRST_REPEATED:
            log.entry[t] = entry


@inlined
def _one_step(
    steps: Steps, episode: int, t: int, how: Switches, numbers: Numbers, table: Replayed
) -> float:
    """The reward and the estimate of what follows, which chapter 6 has in place of a return."""
    later = 0.0
    if t + 1 == steps.bounds[episode + 1]:
        if steps.cut[episode] and steps.last_states[episode] >= 0:
            later = highest(steps.last_states[episode], numbers, table)
    elif how.returns == Return.TAKEN_NEXT and numbers.width > 1:
        later = table.q[steps.states[t + 1] * numbers.width + steps.actions[t + 1]]
    else:
        later = highest(steps.states[t + 1], numbers, table)
    return steps.rewards[t] + numbers.gamma * later


@inlined
def _update(t: int, number: int, how: Switches, numbers: Numbers, table: Replayed, log: Log) -> int:
    """Move one entry towards step t's return. Gives how much more like theirs it has become."""
    entry, g, w = log.entry[t], log.g[t], log.w[t]
    if entry < 0 or w == 0 or how.step == Step.NONE:
        log.entry[t] = -1
        return 0
    table.updates[entry] += 1
    if how.step != Step.COUNTED_IN_PLAY:
        table.weight[entry] += w

    rate = _step_size(entry, w, number, how, numbers, table)
    q = table.q[entry]
    if how.step == Step.SUM or how.step == Step.ALPHA_ADDED:
        q += rate * g
        table.size[entry] += rate * abs(g)
    else:
        q += rate * (g - q)
        table.size[entry] = abs(1 - rate) * table.size[entry] + rate * abs(g)
        table.left[entry] *= 1 - rate
        if abs(table.left[entry]) < 1e-30:  # sums with the very smallest floats are slow
            table.left[entry] = 0
    if how.whole_numbers:
        q = np.trunc(q)
    table.q[entry] = np.float64(np.float32(q)) if numbers.single else q

    gap, scale = abs(q - table.theirs[entry]), table.size[entry]
    before = table.likeness[entry]
    table.likeness[entry] = (
        int(gap <= 1e-3 * scale)
        + int(gap <= 1e-5 * scale)
        + int(gap <= 1e-7 * scale)
        + int(gap <= 1e-12 * scale)
    )
    return table.likeness[entry] - before


@inlined
def _step_size(
    entry: int, w: float, number: int, how: Switches, numbers: Numbers, table: Replayed
) -> float:
    if how.step == Step.AVERAGE or how.step == Step.COUNTED_IN_PLAY:
        return w / table.weight[entry]
    alpha = numbers.alpha[min(number, len(numbers.alpha) - 1)]
    if how.step == Step.ALPHA or how.step == Step.ALPHA_ADDED:
        return w * alpha
    if how.step == Step.ALPHA_SWAPPED:
        return w * (1 - alpha)
    if how.step == Step.COUNT_FROM_ONE:
        return w / (table.weight[entry] + 1)
    if how.step == Step.COUNT_LATE:
        return w / max(table.weight[entry] - w, w)
    if how.step == Step.COUNT_OF_STATE:
        table.state_count[entry // numbers.width] += w
        return w / table.state_count[entry // numbers.width]
    if how.step == Step.COUNT_OF_EPISODES:
        return w / (number + 1)
    if how.step == Step.WEIGHT_OVER_COUNT:
        return w / table.updates[entry]
    return 0.5 if how.step == Step.HALF else 1.0


@inlined
def _control(
    steps: Steps,
    first: int,
    end: int,
    number: int,
    w: float,
    how: Switches,
    numbers: Numbers,
    table: Replayed,
    log: Log,
) -> tuple[int, float]:
    """The backward loop of off-policy control (section 5.7)."""
    gained, going = 0, True
    if how.factor != Factor.NOT_RESET:
        w = 1.0
    for t in range(end - 1, first - 1, -1):
        if going and how.exit == Exit.EARLY:
            going = greedy_chance(steps, t, TARGET, how.target_ties, numbers, table, log) > 0
        if not going:
            log.entry[t] = -1
            continue
        b = log.chance[t] if how.behavior_follows else steps.behavior[t]
        log.w[t] = w / b if how.own_action else w
        gained += _update(t, number, how, numbers, table, log)
        pi = 1.0
        if how.exit == Exit.RIGHT:
            pi = greedy_chance(steps, t, TARGET, how.target_ties, numbers, table, log)
        going = pi > 0
        if not going:
            continue
        if how.factor == Factor.AFTER_UPDATE:
            b = behavior_chance(steps, t, how, numbers, table, log)
        if how.factor == Factor.INVERTED:
            w = w * b / pi
        elif how.factor == Factor.NOT_MULTIPLIED:
            w = pi / b
        elif how.factor != Factor.TARGET_ONLY:
            w = w * pi / b
    return gained, w
