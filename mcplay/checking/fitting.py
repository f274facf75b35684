"""Replaying a person's episodes by one rule, and comparing the result with their table."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mcplay.checking import excerpts, monte_carlo, temporal_difference
from mcplay.checking.comparing import Allowance, Theirs, compare
from mcplay.checking.episodes import Episodes, Selection
from mcplay.checking.excerpts import Excerpt, Excerpts
from mcplay.checking.replay import Log, Numbers, Played, Replayed
from mcplay.checking.rules import UpdateRule, correct_rules
from mcplay.checking.student_work import StudentWork
from mcplay.checking.variants import Credit, End
from mcplay.compiling import bound
from mcplay.mdp.game import Game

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
    excerpt: Excerpt | None = None  # if only some entries are to be worked out


class Fit(NamedTuple):
    attempt: Attempt
    wrong: int  # entries that differ by more than rounding can explain
    updated: int
    moved: bool  # whether the replay changed any entry
    error: float  # typical difference, as a share of the size of the returns
    distance: float  # falls with each entry that comes closer, however close it is already
    pinned: int  # entries on which the initial value has next to no hold
    ignores: bool  # whether it matches only without the states that the table leaves out
    best_prefix: int = 0  # after how many episodes the replay was most like the table, or 0
    whole: bool = True  # if not, an excerpt ruled it out, and the figures are for that alone


class Outcome(NamedTuple):
    table: Replayed
    differs: np.ndarray  # (entries,) where their table cannot have been made so
    fit: Fit


def _as_it_is(attempt: Attempt) -> Attempt:
    return attempt


class Fitter:
    def __init__(self, work: StudentWork) -> None:
        self.work = work
        self.theirs = work.table.flatten()
        self._theirs = Theirs(
            self.theirs,
            work.visited,
            self.ignored,
            work.single,
            largest_reward=float(np.abs(work.episodes.rewards).max()) or 1.0,
            most_size=10 * float(np.abs(self.theirs[np.isfinite(self.theirs)]).max(initial=0)),
        )
        self._everything = np.ones(self.theirs.size, bool)
        self._untouched = np.flatnonzero(~work.visited & np.isfinite(self.theirs))
        self._legal = work.legal.flatten() if work.width > 1 else self._everything
        self._plain = self._plain_steps()
        self._played: dict[Selection, Played] = {}  # the last that was asked for
        self._excerpts: dict[Selection, Excerpts] = {}
        self._kernels: dict[Callable[..., Any], Callable[..., Any]] = {}
        self.log = self.new_log()

    def with_settings(self, **settings: Any) -> "Fitter":
        """For another γ or α. What was worked out from the episodes is kept."""
        other = copy.copy(self)
        other.work = self.work.with_settings(**settings)
        return other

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
        q, left = np.zeros(size) + attempt.start.values, np.ones(size)
        if attempt.rule.bootstraps:
            # An entry that is never visited still shows its first value, which others may read.
            q[self._untouched], left[self._untouched] = self.theirs[self._untouched], 0
        table = Replayed(
            q=q,
            updates=np.zeros(size, np.int64),
            weight=np.zeros(size),
            left=left,
            size=np.abs(q),
            seen_in=np.full(size, -1, np.int64),
            seen_at=np.zeros(size, np.int64),
            action_seen_in=np.full(work.width, -1, np.int64),
            trace=np.zeros(size),
            traced=np.zeros(size, np.int64),
            state_count=np.zeros(len(work.table)),
            legal=self._legal,
            theirs=np.where(self.judged(attempt), self.theirs, np.nan),
            likeness=np.zeros(size, np.int64),
        )
        alpha = np.zeros(1) if work.alpha is None else work.alpha
        numbers = Numbers(float(work.gamma), alpha, work.width, work.single, watch)
        played = self._played_in(attempt)
        replay = temporal_difference.replay if attempt.rule.bootstraps else monte_carlo.replay
        flips = np.array(attempt.flips, np.int64)
        log.flipped.flat[flips] = True
        self._call(replay, played, attempt.rule.how, numbers, table, log)
        log.flipped.flat[flips] = False
        if attempt.rule.how.credit == Credit.SHARED_ROW:
            for column in (table.q, table.updates, table.left, table.size):
                column.reshape(work.table.shape)[1:] = column[: work.width]
        return table

    def _played_in(self, attempt: Attempt) -> Played:
        part = attempt.excerpt
        played = self.played(attempt.selection) if part is None else part.played
        if attempt.drawn is not None:
            played = played._replace(drawn=attempt.drawn[part.episodes] if part else attempt.drawn)
        if attempt.rewards is not None:
            played = played._replace(
                rewards=attempt.rewards[part.steps] if part else attempt.rewards
            )
        return played

    def _call(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        """The types are looked at only once, as that takes longer than a short replay does."""
        if kernel not in self._kernels:
            self._kernels[kernel] = bound(kernel, *arguments)
        return self._kernels[kernel](*arguments)

    def fit(self, attempt: Attempt, adjust: Callable[[Attempt], Attempt] = _as_it_is) -> Fit:
        """As `whole_fit`, unless an excerpt rules it out. `adjust` comes before each replay."""
        if len(self.work.entries) < excerpts.LONG or attempt.flips:
            return self.whole_fit(adjust(attempt))
        selection = attempt.selection
        if selection not in self._excerpts:
            self._excerpts[selection] = Excerpts(self.work, self.played(selection), self.ignored)
        found = self._excerpts[selection].for_rule(attempt.rule.how)
        for excerpt in found:
            part = self.replayed(adjust(attempt._replace(excerpt=excerpt))).fit
            if part.wrong and not self._held_for_a_while(part):
                return part._replace(attempt=attempt, best_prefix=0)
        whole = self.replayed(adjust(attempt))
        if found:  # so that rules like this one fail sooner
            self._excerpts[selection].add(whole.differs & ~self.ignored)
        return whole.fit

    def _held_for_a_while(self, part: Fit) -> bool:
        """Whether the excerpt is right up to some episode, after which tests may have followed."""
        excerpt = part.attempt.excerpt
        if excerpt is None or not part.best_prefix:
            return False
        shorter = excerpt.first(part.best_prefix)
        return not self.replayed(part.attempt._replace(excerpt=shorter)).fit.wrong

    def whole_fit(self, attempt: Attempt) -> Fit:
        return self.replayed(attempt).fit

    def judged(self, attempt: Attempt) -> np.ndarray:
        """(entries,) those that a replay of `attempt` works out."""
        if attempt.excerpt is not None:
            return attempt.excerpt.judged
        if attempt.rule.how.end != End.NEXT_START:
            return self._everything
        # No episode shows what followed the last step of all.
        last_step = self.work.episodes.bounds[attempt.selection.chosen[-1] + 1] - 1
        return np.arange(self.theirs.size) != self.work.entries[last_step]

    def replayed(self, attempt: Attempt) -> Outcome:
        """Replay `attempt` into `log`, and hold the result against their table."""
        work, size, table = self.work, self.theirs.size, self.run(attempt, self.log)
        allowed = Allowance(
            self.judged(attempt),
            start=np.zeros(size) + attempt.start.values,
            spread=float(attempt.start.spread),
            slack=np.zeros(size) if attempt.slack is None else attempt.slack,
            remembered=1 / max(0.0 if work.alpha is None else float(work.alpha.min()), 1e-9),
            horizon=float(work.horizon),
            bootstraps=attempt.rule.bootstraps,
        )
        differs = np.zeros(size, bool)
        fit = Fit(attempt, *self._call(compare, table, self._theirs, allowed, differs))
        episodes = (attempt.excerpt.played if attempt.excerpt else attempt.selection).chosen
        likeness = self.log.likeness[: len(episodes)]
        best = int(likeness.argmax())
        promising = likeness[best] > max(likeness[-1], fit.pinned / 4)
        fit = fit._replace(best_prefix=best + 1 if promising else 0, whole=attempt.excerpt is None)
        return Outcome(table, differs, fit)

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
        if selection not in self._played:
            chosen = selection.chosen
            epsilon = self._epsilons(chosen) if self.work.states_epsilon else self._plain.epsilon
            ordinals = np.arange(len(chosen))
            self._played.clear()
            self._played[selection] = self._plain._replace(
                chosen=chosen, ordinals=ordinals, epsilon=epsilon
            )
        return self._played[selection]

    def _plain_steps(self) -> Played:
        work, played = self.work, self.work.episodes
        target, behavior = (
            np.zeros(0) if chances is None else chances[played.states, played.actions]
            for chances in (work.target, work.behavior)
        )
        parts = (played.states, played.actions, played.rewards, played.bounds, played.last_states)
        none = np.zeros(0, np.int64)
        return Played(*parts, played.endings > 0, target, behavior, np.zeros(0), none, none, none)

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


def table_by(
    name: str, game: Game, played: Episodes, width: int, gamma: float, alpha: float | None = None
) -> np.ndarray:
    """(observations, width) what a correct rule makes of all the episodes, beginning at 0."""
    blank = np.full((game.observations.size, width), np.nan)
    step = None if alpha is None else np.array([alpha], np.float64)
    work = StudentWork(game, played, blank, np.ones(game.shape, bool), gamma, alpha=step)
    # With one action, every one-step method is TD(0), which comes after Monte Carlo's rules.
    rules = (rule for rule in correct_rules(work) if rule.name in (name, "td0"))
    fitter, everything = Fitter(work), Selection(np.arange(len(played)))
    return fitter.run(Attempt(next(rules), everything, Start(0.0)), fitter.log).q.reshape(-1, width)
