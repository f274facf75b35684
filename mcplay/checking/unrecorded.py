"""What decides a table and is not in the episodes: ties, actions never played, changed rewards."""

import numpy as np

from mcplay.checking.episodes import Ending
from mcplay.checking.fitting import Attempt, Fitter
from mcplay.checking.replay import ROUNDING, WORST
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
        wrong = fitter.replayed(attempt).differs & ~fitter.ignored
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
    rng, episodes = np.random.default_rng(0), len(fitter.work.episodes)
    draws = [np.full(episodes, WORST), *rng.integers(fitter.work.width, size=(_DRAWS, episodes))]
    tables = [fitter.run(attempt._replace(drawn=drawn), fitter.log).q for drawn in draws]
    moved = np.abs(np.array(tables) - fitter.run(attempt, fitter.log).q).max(axis=0)
    return attempt._replace(slack=1.5 * moved)


class RewardChanges:
    """Finds rewards that were changed after `step` gave them, as in "-1 for a hole".

    Steps are of one kind if they have the same reward and end an episode in the same way. A table
    is linear in the kinds' rewards, or piecewise so, and Newton's method finds them.
    """

    def __init__(self, fitter: Fitter) -> None:
        self._fitter, played = fitter, fitter.work.episodes
        where = np.full(len(played.rewards), -1)
        where[played.bounds[1:] - 1] = np.minimum(played.endings, Ending.TRUNCATED)
        recorded, which = np.unique(played.rewards, return_inverse=True)
        kinds, self._kind_of = np.unique(which * 3 + where + 1, return_inverse=True)
        self._recorded, self._where = recorded[kinds // 3], kinds % 3 - 1
        self._given = fitter.work.visited & np.isfinite(fitter.theirs) & ~fitter.ignored
        values = len(np.unique(fitter.theirs[self._given]))
        self.can_be_found = len(kinds) <= min(_MOST_KINDS, values - 4)

    def applied_to(self, attempt: Attempt) -> Attempt:
        """`attempt` with the rewards that bring it nearest their table."""
        fitter, given = self._fitter, self._given & self._fitter.judged(attempt)

        def gaps(rewards: np.ndarray) -> np.ndarray:
            table = fitter.run(attempt._replace(rewards=rewards[self._kind_of]), fitter.log)
            return np.nan_to_num((fitter.theirs - table.q)[given], posinf=0, neginf=0)

        old = new = self._recorded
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
            f"{new[k]:zg} in place of {old[k]:zg} {_WHERE[self._where[k]]}"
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
        return attempt._replace(rule=rule, rewards=new[self._kind_of]) if changes else attempt
