"""Monte Carlo on recorded episodes, right or wrong, as one compiled loop."""

import numpy as np

from mcplay.checking.replay import (
    BEHAVIOR,
    ROUNDING,
    TARGET,
    TIE,
    Log,
    Numbers,
    Played,
    Replayed,
    best_entry,
    note_greedy,
    row_size,
    update,
)
from mcplay.checking.variants import (
    Algorithm,
    Credit,
    Cut,
    Exit,
    Factor,
    Ratio,
    Return,
    StepSize,
    Ties,
    Unsure,
    Visits,
)
from mcplay.compiling import compiled, inlined


@compiled
def replay(played: Played, how: Algorithm, numbers: Numbers, table: Replayed, log: Log) -> None:
    carried_return, carried_weight, likeness = 0.0, 1.0, 0
    for place, episode in enumerate(played.chosen):
        number = played.ordinals[place]
        first, last = played.bounds[episode], played.bounds[episode + 1] - 1
        total = 0.0
        for t in range(first, last + 1):
            total += played.rewards[t]
            log.entry[t] = -1
            if how.behavior_follows:
                epsilon = played.epsilon[t]
                log.chance[t] = _soft_chance(played, t, epsilon, BEHAVIOR, how, numbers, table, log)
            if how.exit == Exit.AS_PLAYED:
                log.aim[t] = _soft_chance(played, t, 0.0, BEHAVIOR, how, numbers, table, log)
            if numbers.watch:
                note_greedy(t, played, numbers, table, log)
        tail = 0.0
        if how.cut == Cut.ESTIMATED and played.cut[episode] and played.last_states[episode] >= 0:
            tail = table.q[best_entry(played.last_states[episode] * numbers.width, numbers, table)]
        if how.drops_last_step:
            last -= 1

        for now in range(first if how.learns_at_each_step else last, last + 1):
            if now < first or (how.skips_unrewarded and total == 0):
                break
            end = now + 1
            _choose_entries(played, episode, end, number, how, numbers, table, log)
            _fill_returns(
                played.rewards, first, end, how, numbers.gamma, tail, carried_return, log.g
            )
            carried_return = log.g[first]
            carried_weight = _fill_weights(
                played, first, end, how, numbers.gamma, carried_weight, log.g, log.w
            )
            if how.ratio == Ratio.CONTROL:
                gained, carried_weight = _control(
                    played, first, end, number, carried_weight, how, numbers, table, log
                )
                likeness += gained
                continue
            for k in range(end - first):
                t = first + k if how.forwards else end - 1 - k
                if how.visits == Visits.FIRST_REPEATED and log.entry[t] >= 0:
                    log.g[t] = log.g[table.seen_at[log.entry[t]]]
                likeness += update(t, 0.0, number, how, numbers, table, log)
        log.likeness[place] = likeness


@inlined
def _choose_entries(
    played: Played,
    episode: int,
    end: int,
    number: int,
    how: Algorithm,
    numbers: Numbers,
    table: Replayed,
    log: Log,
) -> None:
    """Say in the log which entry each step before `end` updates. No two passes share an `end`."""
    first, visits = played.bounds[episode], how.visits
    apart = visits == Visits.NEW_STATE_OR_ACTION or visits == Visits.NEW_STATE_AND_ACTION
    for k in range(end - first):
        t = end - 1 - k if how.seen_backwards else first + k
        state = played.states[t]
        if how.credit == Credit.NEXT_STATE:
            state = played.states[t + 1] if t + 1 < end else played.last_states[episode]
        elif how.credit == Credit.SHARED_ROW:
            state = 0
        log.entry[t] = -1
        if state < 0:
            continue
        action = played.actions[t] if numbers.width > 1 else 0
        entry = state * numbers.width + action
        if how.step == StepSize.COUNTED_IN_PLAY:
            table.weight[entry] += 1

        key = state * numbers.width if apart or visits == Visits.FIRST_OF_STATE else entry
        new = table.seen_in[key] < 0 if visits == Visits.FIRST_EVER else table.seen_in[key] != end
        new_action = table.action_seen_in[action] != end
        table.action_seen_in[action] = end
        if new:
            table.seen_in[key], table.seen_at[key] = end, t
        if _counts(played, t, first, table.seen_at[key], new_action, number, visits):
            log.entry[t] = entry


@inlined
def _counts(
    played: Played, t: int, first: int, seen_at: int, new_action: bool, number: int, visits: Visits
) -> bool:
    """Whether step t is learned from. `seen_at` is the step at which its entry was first seen."""
    if visits == Visits.EVERY or visits == Visits.FIRST_REPEATED:
        return True
    if visits == Visits.START:
        return t == first
    if visits == Visits.NEW_STATE_OR_ACTION:
        return t == seen_at or new_action
    if visits == Visits.NEW_STATE_AND_ACTION:
        return t == seen_at and new_action
    if visits == Visits.LIKE_FIRST or visits == Visits.REWARD_LIKE_FIRST:
        alike = visits == Visits.REWARD_LIKE_FIRST or played.actions[t] == played.actions[seen_at]
        return alike and played.rewards[t] == played.rewards[seen_at]
    if visits == Visits.NOT_BEFORE_EPISODE:
        return seen_at - first >= number
    if visits == Visits.NOT_UP_TO_EPISODE:
        return seen_at - first > number
    return t == seen_at


@inlined
def _fill_returns(
    rewards: np.ndarray,
    first: int,
    end: int,
    how: Algorithm,
    gamma: float,
    tail: float,
    carried: float,
    g: np.ndarray,
) -> None:
    """`tail` is what follows the last step, and `carried` the last episode's return."""
    kind = how.returns
    if kind == Return.FORWARDS or kind == Return.FORWARDS_POWERS:
        total, power = 0.0, 1.0
        for t in range(first, end):
            if kind == Return.FORWARDS:
                total = gamma * total + rewards[t]
            else:
                total += power * rewards[t]
                power *= gamma
            g[t] = total
        return

    # The rest are all G = keep × G + take × R, backwards.
    keep, take = gamma, 1.0
    if kind == Return.UNDISCOUNTED or kind == Return.TOTAL or kind == Return.FROM_END:
        keep = 1.0
    elif kind == Return.DISCOUNTED_EARLY:
        take = gamma
    elif kind == Return.DISCOUNTED_ONCE:
        keep, take = 1.0, gamma
    elif kind == Return.ADDED_TWICE:
        keep = 1 + gamma
    elif kind == Return.REWARD:
        keep = 0.0
    total = carried if kind == Return.NOT_RESET else tail
    for t in range(end - 1, first - 1, -1):
        reward, later = rewards[t], total
        if kind == Return.REWARDS_EARLY:
            reward = rewards[t - 1] if t > first else 0.0
        total = keep * total + take * reward
        if kind == Return.FROM_END:
            take *= gamma
        if kind == Return.ONE_LATE:
            g[t] = later
        elif kind == Return.ONE_LATE_DISCOUNTED:
            g[t] = gamma * later
        elif kind == Return.ONE_EARLY:
            g[t] = gamma * total + (rewards[t - 1] if t > first else 0.0)
        elif kind == Return.LAST_REWARD:
            g[t] = rewards[end - 1]
        else:
            g[t] = total

    if kind == Return.WHOLE or kind == Return.TOTAL:
        for t in range(first, end):
            g[t] = total
    elif kind == Return.FROM_START:
        power = 1.0
        for t in range(first, end):
            g[t] *= power
            power *= gamma


@inlined
def _fill_weights(
    played: Played,
    first: int,
    end: int,
    how: Algorithm,
    gamma: float,
    carried: float,
    g: np.ndarray,
    w: np.ndarray,
) -> float:
    """Make every estimator a weighted average of `g`, with weights `w`. Gives the last ratio."""
    if how.ratio == Ratio.NONE or how.ratio == Ratio.CONTROL:
        for t in range(first, end):
            w[t] = 1.0
        return carried

    whole = 1.0
    if how.factor == Factor.WHOLE_EPISODE:
        for t in range(first, end):
            whole = _next_ratio(whole, played.target[t], played.behavior[t], how)
    aware = how.ratio == Ratio.AWARE_ORDINARY or how.ratio == Ratio.AWARE_WEIGHTED
    later_ratio = carried if how.factor == Factor.NOT_RESET else 1.0
    later_sum = 0.0  # of the rewards after step t, each times its own ratio
    for t in range(end - 1, first - 1, -1):
        factor = _next_ratio(1.0, played.target[t], played.behavior[t], how)
        if aware:  # as if the episode ended here with chance 1 - γ
            later_ratio = 1 - gamma + gamma * later_ratio
        scaled = played.rewards[t] * (later_ratio if aware else 1.0) + gamma * later_sum
        later_sum = factor * scaled
        ratio = later_ratio
        later_ratio = _next_ratio(later_ratio, played.target[t], played.behavior[t], how)
        if how.own_action:
            ratio, scaled = later_ratio, later_sum
        if how.factor == Factor.WHOLE_EPISODE:
            ratio = whole

        if how.ratio == Ratio.WEIGHTED:
            w[t] = ratio
        elif how.ratio == Ratio.AWARE_WEIGHTED:
            g[t], w[t] = scaled / ratio if ratio > 0 else 0.0, ratio
        else:
            g[t] = ratio * g[t] if how.ratio == Ratio.ORDINARY else scaled
            w[t] = 0.0 if ratio == 0 and how.exit == Exit.EARLY else 1.0
    return later_ratio


@inlined
def _next_ratio(w: float, pi: float, b: float, how: Algorithm) -> float:
    """The ratio `w`, with one more step in it."""
    if pi == 0 or how.factor == Factor.TARGET_ONLY:
        return w * pi
    if how.factor == Factor.ADDED:
        return w + pi / b
    if how.factor == Factor.NOT_MULTIPLIED:
        return pi / b
    return w * b / pi if how.factor == Factor.INVERTED else w * pi / b


@inlined
def _control(
    played: Played,
    first: int,
    end: int,
    number: int,
    w: float,
    how: Algorithm,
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
            going = _greedy_chance(played, t, TARGET, how.target_ties, numbers, table, log) > 0
        if not going:
            log.entry[t] = -1
            continue
        b = log.chance[t] if how.behavior_follows else played.behavior[t]
        log.w[t] = w / b if how.own_action else w
        gained += update(t, 0.0, number, how, numbers, table, log)
        pi = log.aim[t] if how.exit == Exit.AS_PLAYED else 1.0
        if how.exit == Exit.RIGHT:
            pi = _greedy_chance(played, t, TARGET, how.target_ties, numbers, table, log)
        going = pi > 0
        if not going:
            continue
        if how.chance_after_update:
            b = _soft_chance(played, t, played.epsilon[t], TARGET, how, numbers, table, log)
        w = _next_ratio(w, pi, b, how)
    return gained, w


@inlined
def _soft_chance(
    played: Played,
    t: int,
    epsilon: float,
    asker: int,
    how: Algorithm,
    numbers: Numbers,
    table: Replayed,
    log: Log,
) -> float:
    """The chance of step t's action, for a player who is ε-greedy in the table."""
    row, choices = played.states[t] * numbers.width, 0
    all_equal, never_updated = True, True
    for entry in range(row, row + numbers.width):
        if table.legal[entry]:
            choices += 1
            all_equal &= table.q[entry] == table.q[row + played.actions[t]]
            never_updated &= table.updates[entry] == 0
    if how.unsure == Unsure.ALL_EQUAL and all_equal:
        return 1 / choices
    if how.unsure == Unsure.NEVER_UPDATED and never_updated:
        return 1 / choices
    greedy = _greedy_chance(played, t, asker, how.behavior_ties, numbers, table, log)
    if how.explores_others and choices > 1:
        return greedy * (1 - epsilon) + (1 - greedy) * epsilon / (choices - 1)
    return greedy * (1 - epsilon) + epsilon / choices


@inlined
def _greedy_chance(
    played: Played, t: int, asker: int, ties: Ties, numbers: Numbers, table: Replayed, log: Log
) -> float:
    """The chance that the greedy policy takes step t's action."""
    row = played.states[t] * numbers.width
    taken = row + played.actions[t]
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
    if abs(value - rival) <= (2e-6 if numbers.single else 1e-13) * row_size(row, numbers, table):
        log.close[t, asker] = TIE if value == np.trunc(value) else ROUNDING
        if log.flipped[t, asker]:
            return 0.0 if chance > 0 else 1.0
    return chance
