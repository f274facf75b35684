"""Replaying a person's episodes by one rule, and comparing the result with their table."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcplay.checking import monte_carlo, temporal_difference
from mcplay.checking.episodes import Selection
from mcplay.checking.replay import Log, Numbers, Played, Replayed
from mcplay.checking.rules import UpdateRule
from mcplay.checking.student_work import StudentWork
from mcplay.checking.variants import Credit, End

SINGLE, DOUBLE = float(np.finfo(np.float32).eps), float(np.finfo(np.float64).eps)
_GUARD = 2e-5  # as in sum / (count + 1e-5), to avoid dividing by 0
_MOST_IGNORED = 0.4  # of the states visited; Blackjack's totals below 12 are 0.29


@dataclass(frozen=True, eq=False)
class Start:
    """What a table held before learning: `values`, give or take `spread`."""

    values: np.ndarray | float
    spread: float = 0.0


class Attempt(NamedTuple):
    """One guess at how a table was made."""

    rule: UpdateRule
    selection: Selection
    start: Start
    flips: tuple[int, ...] = ()  # places in `Log.flipped`
    drawn: np.ndarray | None = None  # as in `Played`; without it, each is the best action
    rewards: np.ndarray | None = None  # in place of those that were recorded
    slack: np.ndarray | None = None  # how far draws that were not recorded can move each entry


class Fit(NamedTuple):
    attempt: Attempt
    wrong: int  # entries that differ by more than rounding can explain
    updated: int
    moved: bool  # whether the replay changed any entry
    error: float  # typical difference, as a share of the size of the returns
    distance: float  # falls with each entry that comes closer, however close it is already
    pinned: int  # entries on which the initial value has next to no hold
    ignores: bool  # whether it matches only without the states that the table leaves out
    best_prefix: int  # after how many episodes the replay was most like the table, or 0


class Fitter:
    def __init__(self, work: StudentWork) -> None:
        self.work = work
        self.theirs = work.table.ravel()
        self._largest_reward = float(np.abs(work.episodes.rewards).max()) or 1.0
        self._alpha = np.zeros(1) if work.alpha is None else work.alpha
        self._steps: tuple[Selection | None, Played] = None, self._plain_steps()
        self.log = self.new_log()

    def new_log(self) -> Log:
        steps = len(self.work.entries)
        return Log(
            g=np.zeros(steps),
            w=np.zeros(steps),
            entry=np.full(steps, -1, np.int32),
            best=np.zeros(steps, np.int32),
            tried=np.zeros(steps, bool),
            chance=np.zeros(steps),
            aim=np.zeros(steps),
            close=np.zeros((steps, 2), np.int8),
            flipped=np.zeros((steps, 2), bool),
            likeness=np.zeros(len(self.work.episodes), np.int64),
        )

    def run(self, attempt: Attempt, log: Log, watch: bool = False) -> Replayed:
        work, size = self.work, self.theirs.size
        q = np.zeros(size) + attempt.start.values
        # An entry that is never visited still shows its first value, which others may have read.
        shown = ~work.visited & np.isfinite(self.theirs) & attempt.rule.bootstraps
        q[shown] = self.theirs[shown]
        table = Replayed(
            q=q,
            updates=np.zeros(size, np.int64),
            weight=np.zeros(size),
            left=np.where(shown, 0.0, 1.0),
            size=np.abs(q),
            seen_in=np.full(size, -1, np.int64),
            seen_at=np.zeros(size, np.int64),
            action_seen_in=np.full(work.width, -1, np.int64),
            trace=np.zeros(size),
            traced=np.zeros(size, np.int64),
            state_count=np.zeros(len(work.table)),
            legal=work.legal.flatten() if work.width > 1 else np.ones(size, bool),
            theirs=self.theirs,
            likeness=np.zeros(size, np.int64),
        )
        numbers = Numbers(float(work.gamma), self._alpha, work.width, work.single, watch)
        selection, flips = attempt.selection, list(attempt.flips)
        played = self.played(selection)
        if attempt.drawn is not None:
            played = played._replace(drawn=attempt.drawn)
        if attempt.rewards is not None:
            played = played._replace(rewards=attempt.rewards)
        replay = temporal_difference.replay if attempt.rule.bootstraps else monte_carlo.replay
        log.flipped.flat[flips] = True
        replay(played, selection.chosen, attempt.rule.how, numbers, table, log)
        log.flipped.flat[flips] = False
        if attempt.rule.how.credit == Credit.SHARED_ROW:
            for column in (table.q, table.updates, table.left, table.size):
                column.reshape(work.table.shape)[1:] = column[: work.width]
        return table

    def fit(self, attempt: Attempt) -> Fit:
        table = self.run(attempt, self.log)
        differs = self.differences(table, attempt)
        wrong = differs & ~self.ignored
        updated = (table.updates > 0) & ~self.ignored
        size = np.maximum(table.size, self._largest_reward)[updated]
        with np.errstate(all="ignore"):
            gaps = np.abs(table.q[updated] - np.nan_to_num(self.theirs[updated])) / size
            gaps = np.nan_to_num(np.minimum(gaps, 1))
            pinned = np.abs(table.left[updated]) * attempt.start.spread <= 0.01 * size
        likeness = self.log.likeness[: len(attempt.selection.chosen)]
        promising = likeness.max() > max(likeness[-1], np.count_nonzero(pinned) / 4)
        return Fit(
            attempt,
            wrong=int(wrong.sum()),
            updated=len(gaps),
            moved=bool((table.q != attempt.start.values)[table.updates > 0].any()),
            error=float(np.sqrt(np.mean(gaps**2))) if len(gaps) else 0.0,
            distance=float(np.log(gaps + (SINGLE if self.work.single else 1e-12)).sum()),
            pinned=int(pinned.sum()),
            ignores=bool((differs & self.ignored).any()),
            best_prefix=int(likeness.argmax()) + 1 if promising else 0,
        )

    def differences(self, table: Replayed, attempt: Attempt) -> np.ndarray:
        """Which entries of their table cannot have been made as `table` was."""
        work, theirs, updated = self.work, self.theirs, table.updates > 0
        start = attempt.start
        # Rounding errors pile up over an entry's updates, and over the steps of a return. Even a
        # table of doubles may have been worked out from rewards or sums in single precision.
        updates = np.minimum(table.updates, 1 / max(self._alpha.min(), 1e-9))
        sums = updates + work.horizon
        piled = sums / 4 if work.single else np.sqrt(sums)
        with np.errstate(all="ignore"):
            share = SINGLE * (16 + piled) + _GUARD / np.maximum(table.updates, 1)
            size = table.size
            if attempt.rule.bootstraps:  # a replay that blows up must not excuse every table
                size = np.minimum(size, 10 * np.abs(theirs[np.isfinite(theirs)]).max(initial=0))
            allowed = share * np.maximum(size, self._largest_reward)
            allowed += 2 * (SINGLE if work.single else DOUBLE) * np.abs(start.values)
            allowed += np.abs(table.left) * start.spread
            allowed += 0 if attempt.slack is None else attempt.slack
            same = np.abs(table.q - theirs) <= np.nan_to_num(allowed, posinf=0)
        same |= ~np.isfinite(theirs) & (~np.isfinite(table.q) | (table.q == 0))
        same |= ~updated & (~np.isfinite(theirs) | (theirs == 0) | ~work.visited)
        if attempt.rule.how.end == End.NEXT_START:  # no episode shows what followed the last
            same[work.entries[work.episodes.bounds[attempt.selection.chosen[-1] + 1] - 1]] = True
        return ~same

    @cached_property
    def ignored(self) -> np.ndarray:
        """Entries that right code may leave alone.

        The book's Blackjack has no totals below 12, and its example 5.4 values one start.
        """
        work, space = self.work, self.work.game.observations
        played, rows = work.episodes, work.table
        given = np.flatnonzero(~np.isnan(rows).all(axis=1))
        if work.width == 1 and len(given) == 1 and all(played.states[played.bounds[:-1]] == given):
            return np.isnan(self.theirs)
        visited = work.visited.reshape(rows.shape).any(axis=1)
        filled = visited & np.nan_to_num(rows).any(axis=1)
        below = np.zeros(len(rows), bool)
        if len(space.shape) > 1 and filled.any():
            for part in np.unravel_index(np.arange(len(rows)), space.shape):
                below |= part < part[filled].min()
        few = (below & visited).sum() <= _MOST_IGNORED * visited.sum()
        return np.repeat(below & few, work.width)

    def played(self, selection: Selection) -> Played:
        """A falling ε is counted along the episodes that were learned from."""
        known, steps = self._steps
        if self.work.states_epsilon and known is not selection:
            steps = steps._replace(epsilon=self._epsilons(selection.chosen))
            self._steps = selection, steps
        return steps

    def _plain_steps(self) -> Played:
        work, played = self.work, self.work.episodes
        target, behavior = (
            np.zeros(0) if chances is None else chances[played.states, played.actions]
            for chances in (work.target, work.behavior)
        )
        parts = (played.states, played.actions, played.rewards, played.bounds, played.last_states)
        no_draws = np.zeros(0, np.int64)
        return Played(*parts, played.endings > 0, target, behavior, np.zeros(0), no_draws)

    def _epsilons(self, chosen: np.ndarray) -> np.ndarray:
        work, played = self.work, self.work.episodes
        if work.epsilon is not None:
            by_episode = np.ones(len(played))
            by_episode[chosen] = work.epsilon.take(np.arange(len(chosen)), mode="clip")
            return by_episode[played.episode_of]
        assert work.n0 is not None
        steps = played.steps_of(chosen)
        steps = steps[np.argsort(played.states[steps], kind="stable")]
        states = played.states[steps]
        epsilon = np.ones(len(played.states))
        visits_before = np.arange(len(steps)) - np.searchsorted(states, states)
        epsilon[steps] = work.n0 / (work.n0 + visits_before)
        return epsilon
