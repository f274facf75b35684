"""One-step, n-step and trace methods on recorded episodes, right or wrong, as one compiled loop."""

import numpy as np

from mcplay.checking.replay import (
    BEST,
    WORST,
    Log,
    Numbers,
    Played,
    Replayed,
    best_entry,
    note_greedy,
    step_size,
    store,
    update,
)
from mcplay.checking.variants import (
    Algorithm,
    Cut,
    End,
    Estimate,
    Flush,
    TargetForm,
    Traces,
    Visits,
)
from mcplay.compiling import compiled, inlined

_FADED = 1e-10  # a trace below this moves nothing by as much as rounding may


@compiled
def replay(played: Played, how: Algorithm, numbers: Numbers, table: Replayed, log: Log) -> None:
    likeness, traced = 0, 0
    for place, episode in enumerate(played.chosen):
        number = played.ordinals[place]
        first, end, cut = played.bounds[episode], played.bounds[episode + 1], played.cut[episode]
        next_start = played.bounds[played.chosen[min(place + 1, len(played.chosen) - 1)]]
        while traced > 0 and not how.keeps_traces:
            traced -= 1
            table.trace[table.traced[traced]] = 0
        for t in range(first, end):
            log.entry[t] = -1
        if numbers.watch:
            note_greedy(first, played, numbers, table, log)

        skips_last = how.drops_last_step or (cut and how.cut == Cut.SKIPPED)
        flushes = how.flush == Flush.ALWAYS or (how.flush == Flush.UNLESS_CUT and not cut)
        for t in range(first, end - 1 if skips_last else end):
            watches = numbers.watch and t + 1 < end
            before = note_greedy(t + 1, played, numbers, table, log) if watches else 0
            following = _following(played, episode, t, next_start, how, numbers, table)
            oldest = max(t - how.n + 1, first)
            newest = t if t + 1 == end and flushes else t - how.n + 1
            for k in range(oldest, newest + 1):
                due = k if how.forwards else oldest + newest - k
                if not _counts(due - first, end - first, how):
                    continue
                left = _fill_target(played, due, t, end, following, how, numbers, table, log)
                if how.traces == Traces.NONE:
                    likeness += update(due, left, number, how, numbers, table, log)
                else:
                    gained, traced = _spread_error(
                        t, left, traced, number, how, numbers, table, log
                    )
                    likeness += gained
            # Some code chooses the next action before the update, and some after it.
            if watches and note_greedy(t + 1, played, numbers, table, log) != before:
                log.best[t + 1] = 0
        log.likeness[place] = likeness


@inlined
def _counts(step: int, length: int, how: Algorithm) -> bool:
    """Whether that step of an episode is learned from."""
    if how.visits == Visits.EVERY_NTH:
        return step % how.n == 0
    if how.visits == Visits.NONE_IF_SHORT:
        return length >= how.n
    if how.visits == Visits.NOT_START_IF_SHORT:
        return step > 0 or length >= how.n
    return step > 0 or how.visits != Visits.NOT_START


@inlined
def _following(
    played: Played,
    episode: int,
    t: int,
    next_start: int,
    how: Algorithm,
    numbers: Numbers,
    table: Replayed,
) -> int:
    """The entry of the state and the action that follow step t, or -1 if nothing does."""
    last, cut = t + 1 == played.bounds[episode + 1], played.cut[episode]
    if not last:
        state, action = played.states[t + 1], played.actions[t + 1]
    elif cut and how.cut == Cut.AS_END:
        return -1
    elif how.end == End.NEXT_START:
        state, action = played.states[next_start], played.actions[next_start]
    elif cut or how.end == End.LAST_OBSERVATION:
        state = played.last_states[episode]
        action = played.drawn[episode] if len(played.drawn) else BEST
    else:
        return -1
    if state < 0 or numbers.width == 1:
        return state

    row = state * numbers.width
    if how.estimate == Estimate.SAME_ACTION:
        action = played.actions[t]
    elif how.estimate != Estimate.TAKEN:
        action = BEST
    if action >= 0 and table.legal[row + action]:
        return row + action
    return best_entry(row, numbers, table, -1.0 if action == WORST else 1.0)


@inlined
def _fill_target(
    played: Played,
    due: int,
    t: int,
    end: int,
    following: int,
    how: Algorithm,
    numbers: Numbers,
    table: Replayed,
    log: Log,
) -> float:
    """Log step `due`'s target, as known after step t. Gives the initial value's share of it."""
    g, left, gamma = 0.0, 0.0, numbers.gamma
    if following >= 0:
        g, left = table.q[following], table.left[following]
        if how.estimate == Estimate.ARGMAX:
            g, left = float(following % numbers.width), 0.0
        elif how.estimate == Estimate.EXPECTED:
            epsilon = how.epsilon if how.epsilon >= 0 else played.epsilon[min(t + 1, end - 1)]
            g += epsilon * (_explored_mean(table.q, following, how, numbers, table) - g)
            left += epsilon * (_explored_mean(table.left, following, how, numbers, table) - left)

    entry = played.states[due] * numbers.width + (played.actions[due] if numbers.width > 1 else 0)
    for k in range(t, due - 1, -1):
        reward = 0.0 if how.target == TargetForm.ONE_REWARD_SHORT and k == t else played.rewards[k]
        if how.target == TargetForm.UNDISCOUNTED:
            g = reward + g
        elif how.target == TargetForm.DISCOUNTED_EARLY:
            g = gamma * (reward + g)
        elif how.target == TargetForm.GAMMA_MINUS and (following >= 0 or how.end != End.NOTHING):
            g = reward + gamma - g
        elif how.target == TargetForm.GAMMA_PLUS and (following >= 0 or how.end != End.NOTHING):
            g = reward + gamma + g
        else:
            g = reward + gamma * g
        left *= gamma
    if how.target == TargetForm.DISCOUNTED_ERROR and (following >= 0 or how.end != End.NOTHING):
        g += (1 - gamma) * table.q[entry]
    log.entry[due], log.g[due], log.w[due] = entry, g, 1.0
    return left


@inlined
def _explored_mean(
    values: np.ndarray, best: int, how: Algorithm, numbers: Numbers, table: Replayed
) -> float:
    """The mean over the actions that an exploring move chooses among."""
    row, total, count = best - best % numbers.width, 0.0, 0
    for entry in range(row, row + numbers.width):
        if table.legal[entry] and not (how.explores_others and entry == best):
            total += values[entry]
            count += 1
    return total / count if count else values[best]


@inlined
def _spread_error(
    t: int,
    left: float,
    traced: int,
    number: int,
    how: Algorithm,
    numbers: Numbers,
    table: Replayed,
    log: Log,
) -> tuple[int, int]:
    """Give step t's error to the `traced` entries. Gives the likeness gained, and their number."""
    visited = log.entry[t]
    error, left_error = log.g[t] - table.q[visited], left - table.left[visited]
    table.updates[visited] += 1
    table.weight[visited] += 1
    if table.trace[visited] == 0:
        table.traced[traced] = visited
        traced += 1
    if how.traces == Traces.REPLACING_ROW:
        row = visited - visited % numbers.width
        for entry in range(row, row + numbers.width):
            table.trace[entry] = 0
    table.trace[visited] = table.trace[visited] + 1 if how.traces == Traces.ACCUMULATING else 1

    rate, gained = step_size(visited, 1.0, number, how, numbers, table), 0
    for place in range(traced - 1, -1, -1):
        entry = table.traced[place]
        if how.own_counts:
            rate = step_size(entry, 1.0, number, how, numbers, table)
        q = table.q[entry] + rate * error * table.trace[entry]
        table.left[entry] += rate * left_error * table.trace[entry]
        table.size[entry] = max(table.size[entry], abs(q))
        gained += store(entry, q, how, numbers, table)
        table.trace[entry] *= numbers.gamma * how.lam
        if table.trace[entry] < _FADED:
            traced -= 1
            table.trace[entry], table.traced[place] = 0, table.traced[traced]
    return gained, traced
