"""Off-policy control, where rounding or chance chose between two equally good actions.

Such a choice decides whether the steps before it are learned from, and nothing records it. So the
choices that bear on wrong entries are drawn again and again, and those that come out right stay.
"""

import numpy as np

from mcplay.checking.fitting import Attempt, Fitter
from mcplay.checking.replay_inputs import ROUNDING

_MOST_STEPS = 500_000_000  # replayed in all
_PATIENCE = 400  # replays in which no more entries come right
_REACH = 6  # steps before a choice on which its effect is looked for


def settled(fitter: Fitter, attempt: Attempt) -> Attempt | None:
    """`attempt` with ties broken so that it gives their table, if a way is found."""
    work, played, log = fitter.work, fitter.work.episodes, fitter.log
    rng, close = np.random.default_rng(0), log.close.ravel()
    flips = changed = changed_entries = np.zeros(0, np.int64)
    fewest, idle = fitter.theirs.size + 1, 0
    for _ in range(_MOST_STEPS // len(work.entries)):
        close[:] = 0
        attempt = attempt._replace(flips=tuple(flips.tolist()))
        wrong = fitter.differences(fitter.run(attempt, log), attempt.start) & ~fitter.ignored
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
