"""What decides a table and is not in the episodes: ties, actions never played, changed rewards."""

from collections.abc import Iterator

import numpy as np

from mcplay.checking.episodes import Ending
from mcplay.checking.fitting import Attempt, Fit, Fitter
from mcplay.checking.replay import BEST, ROUNDING, WORST
from mcplay.checking.rules import UpdateRule
from mcplay.checking.variants import Cut, End, Estimate

_MOST_STEPS = 500_000_000  # replayed in all
_PATIENCE = 400  # replays in which no more entries come right
_REACH = 6  # steps before a choice on which its effect is looked for
_DRAWS = 12  # replays with the unplayed actions drawn at random
_MOST_KINDS = 8  # of reward, for a change in them to be looked for
_WHERE = {
    -1: "during an episode",
    Ending.TERMINATED: "at an episode's end",
    Ending.TRUNCATED: "where an episode is cut short",
}


def with_ties_settled(fitter: Fitter, attempt: Attempt) -> Attempt | None:
    """`attempt` with ties broken so that it gives their table, if a way is found.

    In off-policy control, a choice between equally good actions decides whether the steps before
    it are learned from. So the choices that bear on wrong entries are drawn again and again, and
    those that come out right stay.
    """
    work, played, log = fitter.work, fitter.work.episodes, fitter.log
    rng, close = np.random.default_rng(0), log.close.ravel()
    flips = changed = changed_entries = np.zeros(0, np.int64)
    fewest, idle = fitter.theirs.size + 1, 0
    for _ in range(_MOST_STEPS // len(work.entries)):
        close[:] = 0
        attempt = attempt._replace(flips=tuple(flips.tolist()))
        wrong = fitter.differences(fitter.run(attempt, log), attempt) & ~fitter.ignored
        if not wrong.any():
            return attempt
        fewest, idle = (wrong.sum(), 0) if wrong.sum() < fewest else (fewest, idle + 1)

        places = np.flatnonzero(close)
        steps = places // 2
        before = steps[:, None] - np.arange(1, _REACH + 1)
        inside = before >= played.bounds[played.episode_of[steps]][:, None]
        entries = work.entries[before * inside]
        spoils = wrong[entries] & inside
        if idle > _PATIENCE or not spoils.any():
            return None

        # A choice whose nearest entry is right is probably right too. It is changed only now and
        # then, and changed back if that entry goes wrong.
        undone = changed[wrong[changed_entries]]
        nearest = spoils[:, 0] & ~np.isin(entries[:, 0], changed_entries)
        risked = spoils.any(axis=1) & ~spoils[:, 0] & (rng.random(len(places)) < 0.15)
        changed, changed_entries = places[risked], entries[risked, 0]
        # Most code breaks an exact tie in a fixed way, so half of the draws leave those alone.
        chance = np.where(close[places] == ROUNDING, 0.5, rng.choice([0, 0, 0.2, 0.5]))
        drawn = places[nearest & (rng.random(len(places)) < chance)]
        flips = np.union1d(np.setdiff1d(flips, places[nearest]), drawn)
        flips = np.setxor1d(flips, np.union1d(changed, undone))
    return None


def draws_unplayed(fitter: Fitter, rule: UpdateRule) -> bool:
    """Whether the rule learns from an action that it draws after an episode's last step."""
    how, work = rule.how, fitter.work
    at_cuts = how.cut == Cut.ESTIMATED and bool(work.episodes.endings.any())
    at_ends = how.end == End.LAST_OBSERVATION
    return how.estimate == Estimate.TAKEN and work.width > 1 and (at_cuts or at_ends)


def with_slack(fitter: Fitter, attempt: Attempt) -> Attempt:
    """`attempt`, allowing each entry as much as the actions that were never played can move it.

    The best action everywhere and the worst everywhere bound a table. With traces they do so only
    nearly, hence the random draws and the margin.
    """
    worst = attempt._replace(drawn=np.full(len(fitter.work.entries), WORST))
    tables = [fitter.run(worst, fitter.log).q, *_tables_drawn(fitter, attempt, 1.0)]
    moved = np.abs(np.array(tables) - fitter.run(attempt, fitter.log).q).max(axis=0)
    return attempt._replace(slack=1.5 * moved)


def _tables_drawn(
    fitter: Fitter, attempt: Attempt, epsilon: np.ndarray | float
) -> Iterator[np.ndarray]:
    rng, steps = np.random.default_rng(0), len(fitter.work.entries)
    for _ in range(_DRAWS):
        drawn = np.where(
            rng.random(steps) < epsilon, rng.integers(fitter.work.width, size=steps), BEST
        )
        yield fitter.run(attempt._replace(drawn=drawn), fitter.log).q


def with_actions_drawn_twice(fitter: Fitter, sarsa: Attempt) -> Fit | None:
    """Sarsa that learns from one next action and plays another, if their table is like it.

    No replay can give such a table. It must be within the reach of the draws, and as far from
    their mean and from right Sarsa as they are themselves, to within a factor of three.
    """
    work = fitter.work
    rule = UpdateRule(
        "action-drawn-twice",
        "scatters about Sarsa's just as it does when the action learned from is not the one played",
        sarsa.rule.how._replace(estimate=Estimate.DRAWN),
        "Choosing the action again at the top of the loop does this. Choose A' once, learn from "
        "it, and then play it.",
        sarsa.rule,
        doubt=""
        if work.method == "sarsa"
        else (
            "That is a sound update, but it is not Sarsa. Pass method= to say what you meant, and "
            "for Expected Sarsa pass epsilon= too."
        ),
    )
    attempt = with_slack(fitter, sarsa._replace(rule=rule))
    assert attempt.slack is not None
    loose = (attempt.slack > 0) & work.visited & np.isfinite(fitter.theirs)
    fit = fitter.fit(attempt)
    if fit.wrong or not loose.any():
        return None

    scale = attempt.slack[loose]
    theirs, right = fitter.theirs[loose] / scale, fitter.run(sarsa, fitter.log).q[loose] / scale
    stated = [fitter.played(sarsa.selection).epsilon] if work.states_epsilon else []
    for epsilon in stated or (0.03, 0.1, 0.3, 1.0):
        tables = np.array([*_tables_drawn(fitter, attempt, epsilon)])[:, loose] / scale
        alike = True
        for centre in (tables.mean(axis=0), right):
            usual, own = np.abs(tables - centre).mean(axis=1), np.abs(theirs - centre).mean()
            alike &= usual.min() / 3 <= own <= usual.max() * 3
        if alike:
            return fit
    return None


def with_rewards_changed(fitter: Fitter, attempt: Attempt) -> Attempt | None:
    """`attempt` with the rewards that bring it nearest their table, as in "-1 for a hole".

    Steps are of one kind if they have the same reward and end an episode in the same way. A table
    is linear in the kinds' rewards, or piecewise so, and Newton's method finds them.
    """
    work, played = fitter.work, fitter.work.episodes
    where = np.full(len(played.rewards), -1)
    where[played.bounds[1:] - 1] = np.minimum(played.endings, Ending.TRUNCATED)
    recorded, which = np.unique(played.rewards, return_inverse=True)
    kinds, kind_of = np.unique(which * 3 + where + 1, return_inverse=True)
    given = work.visited & np.isfinite(fitter.theirs) & ~fitter.ignored
    if len(kinds) > min(_MOST_KINDS, len(np.unique(fitter.theirs[given])) - 4):
        return None

    def gaps(rewards: np.ndarray) -> np.ndarray:
        table = fitter.run(attempt._replace(rewards=rewards[kind_of]), fitter.log)
        return np.nan_to_num((fitter.theirs - table.q)[given], posinf=0, neginf=0)

    old = new = recorded[kinds // 3]
    nudge = 0.003 * (np.abs(old).max() or 1)
    for _ in range(8):
        now = gaps(new)
        slopes = [(now - gaps(new + step)) / nudge for step in nudge * np.eye(len(new))]
        change = np.linalg.lstsq(np.transpose(slopes), now)[0]
        new = new + change
        if not np.abs(change).max() > 0.003 * nudge:
            break
    new = np.array([float(f"{reward:z.4g}") for reward in new.round(4)])
    new = np.where(np.isclose(new, old, 1e-3, 1e-4), old, new)

    changes = [
        f"{new[k]:zg} in place of {old[k]:zg} {_WHERE[kinds[k] % 3 - 1]}"
        for k in np.flatnonzero(new != old)
    ]
    rule = UpdateRule(
        "reward-changed",
        f"comes from other rewards than step gave: {', and '.join(changes)}",
        attempt.rule.how,
        "To have it checked, change the reward in a wrapper inside the Recorder.",
        attempt.rule,
        doubt="That may be meant, but it makes another game, whose values are not this one's.",
    )
    return attempt._replace(rule=rule, rewards=new[kind_of]) if changes else None
