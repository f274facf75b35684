"""Finding the rules that reproduce a table.

Nobody says which episodes their code learned from, or what their table held at first. The plainest
guesses are tried first, so that a far-fetched one never excuses a plain mistake.
"""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from mcplay.checking import ties
from mcplay.checking.episodes import Selection, is_enough, selections
from mcplay.checking.fitting import SINGLE, Attempt, Fit, Fitter, Start
from mcplay.checking.rules import UpdateRule, correct_rules, mistakes_in
from mcplay.checking.switches import Credit, Ratio, Switches, Visits

_EXACT = 1e-12
_CLEARLY_BETTER = 20  # times as close; rounding alone does not favour one rule so much
_ENOUGH_VALUES = 8  # with fewer, some prefix of the episodes comes close to any table
_PINNED = 5  # entries that must match whatever their initial values were
_USUAL_RANDOM = 5.0  # uniform and normal initial values are within this of 0


class Search:
    def __init__(self, fitter: Fitter) -> None:
        self.fitter, self.work = fitter, fitter.work
        self.correct = correct_rules(self.work)
        self._off_policy = self.work.greedy_target or self.work.behavior is not None
        self._controls = any(rule.how.ratio == Ratio.CONTROL for rule in self.correct)
        self._steers = self._controls and self._off_policy
        self.tried: list[Fit] = []  # of correct rules
        self.needs_initial = False  # whether unknown initial values may be why nothing matches
        theirs, visited = fitter.theirs, self.work.visited
        self._untouched = theirs[~visited & np.isfinite(theirs)]
        self._drawn = np.unique(self._untouched[self._untouched != 0])  # terminal states are 0
        self._looks_random = len(self._drawn) > 2
        self._rounding = SINGLE if self.work.single else _EXACT
        self._variety = len(np.unique(theirs[visited & np.isfinite(theirs)]))
        self.selections = selections(self.work.episodes)

    def matches(self) -> list[Fit]:
        """Every rule that reproduces the table, correct ones first."""
        # Off-policy control's every choice hangs on random initial values, which can mimic a slip.
        steered = self._steers and self._looks_random and self.work.initial is None
        for start in itertools.chain(self._known_starts(), self._implied_starts()):
            if found := self._matches_from(start, with_mistakes=not steered):
                return found
        return self._with_ties_settled() or self._from_random_start()

    @property
    def nearest(self) -> Fit:
        """The correct rule that comes closest."""
        known = (fit for fit in self.tried if not fit.attempt.start.spread)
        return min(known, key=lambda fit: (not fit.attempt.selection.likely, fit.wrong))

    def _matches_from(self, start: Start, with_mistakes: bool) -> list[Fit]:
        everything, *others = self.selections
        usual = [rule for rule in self.correct if rule.usual]
        for group in ([everything], others):
            for selection in group:
                if found := self._matching(self.correct, selection, start):
                    return self._with_lookalikes(found)
            for selection in group:
                if selection.likely and with_mistakes:
                    mistakes = (m for rule in usual for m in mistakes_in(rule, self.work))
                    if found := self._matching(mistakes, selection, start):
                        return self._closest(found)
        return []

    def _with_lookalikes(self, found: list[Fit]) -> list[Fit]:
        """Add the mistakes that give the same table as a correct rule does."""
        rule, selection, start, flips = self._closest(found)[0].attempt
        mistakes = mistakes_in(rule, self.work)
        return self._closest(found + self._matching(mistakes, selection, start, flips))

    def _matching(
        self,
        rules: Iterable[UpdateRule],
        selection: Selection,
        start: Start,
        flips: tuple[int, ...] = (),
    ) -> list[Fit]:
        fits: dict[Switches, Fit] = {}
        found = []
        for rule in rules:
            key = self._plainest(rule.how)
            if key not in fits:
                fits[key] = self._fit(Attempt(rule, selection, start, flips))
            fit = fits[key]._replace(attempt=fits[key].attempt._replace(rule=rule))
            if rule.correct:
                self.tried.append(fit)
            if self._convinces(fit):
                found.append(fit)
        return found

    def _plainest(self, how: Switches) -> Switches:
        """Where no state comes twice in an episode, one replay does for several rules."""
        alike = (Visits.FIRST, Visits.LAST, Visits.FIRST_OF_STATE, Visits.FIRST_REPEATED)
        if (
            self.work.repeats
            or how.visits not in (*alike, Visits.EVERY)
            or how.credit != Credit.RIGHT
        ):
            return how
        return how._replace(visits=Visits.EVERY)

    def _fit(self, attempt: Attempt) -> Fit:
        """The fit of all the attempt's episodes, or of the first ones if testing followed."""
        whole = self.fitter.fit(attempt)
        if whole.best_prefix and is_enough(whole.best_prefix, len(attempt.selection.chosen)):
            shorter = attempt._replace(selection=attempt.selection.first(whole.best_prefix))
            prefix = self.fitter.fit(shorter)
            if self._convinces(prefix) and (whole.wrong or prefix.error < whole.error):
                return prefix
        return whole

    def _convinces(self, fit: Fit) -> bool:
        """The more that has to be assumed, the more the table must show."""
        rule, selection = fit.attempt.rule, fit.attempt.selection
        varied = self._variety >= _ENOUGH_VALUES
        if fit.wrong or (rule.how.ratio == Ratio.CONTROL and not (self._off_policy or varied)):
            return False
        whole = len(selection.chosen) == len(self.work.episodes)
        # A table of zeros would match any episodes in which nothing was won.
        if (
            rule.correct
            and not fit.moved
            and (not whole or (self._looks_random and self.work.alpha is not None))
        ):
            return False
        if whole:
            return True
        exact = fit.error <= self._rounding
        return selection.likely or varied or (exact and self._variety >= _ENOUGH_VALUES / 2)

    def _closest(self, fits: list[Fit]) -> list[Fit]:
        """Without those that pass only because much is allowed for rounding."""
        best = min(fits, key=lambda fit: (fit.updated == 0, fit.error))
        if best.attempt.start.spread:
            # A rule that never forgets the initial values fits any table, if they are unknown.
            fits = [fit for fit in fits if fit.pinned] or fits
            best = min(fits, key=lambda fit: fit.error)
            if best.error > self._rounding or not best.attempt.rule.correct:
                return fits
        if best.updated < 4 and best.error > _EXACT:  # one rule may be closer by luck
            return fits
        return [fit for fit in fits if fit.error <= _CLEARLY_BETTER * best.error + self._rounding]

    def _known_starts(self) -> Iterator[Start]:
        """What was stated, or else the constants that the table still shows."""
        if self.work.initial is not None:
            yield Start(np.nan_to_num(self.work.initial.ravel(), posinf=0, neginf=0))
            return
        shown, counts = np.unique(self._untouched, return_counts=True)
        constants = shown[np.argsort(-counts)].tolist() if len(shown) <= 3 else []
        if not constants and any(rule.how.ratio != Ratio.NONE for rule in self.correct):
            # Off-policy learning leaves many entries alone even though it visits them.
            theirs = self.fitter.theirs
            shown, counts = np.unique(theirs[np.isfinite(theirs)], return_counts=True)
            constants = shown[counts > 1][np.argsort(-counts[counts > 1])[:1]].tolist()
        yield from map(Start, dict.fromkeys([*constants[:1], 0.0, *constants[1:]]))

    def _implied_starts(self) -> Iterator[Start]:
        """Constants that the table does not plainly show."""
        work, theirs = self.work, self.fitter.theirs
        if work.initial is not None:
            return
        if self._controls and len(self._untouched) == 0 and np.isfinite(theirs).any():
            # Any value below every return gives the same greedy actions, as does any above.
            beyond = float(1 + work.horizon * np.abs(work.episodes.rewards).max())
            shown = theirs[np.isfinite(theirs)]
            yield from map(Start, (-beyond, beyond, float(shown.min()), float(shown.max())))
        if work.alpha is None:
            return
        implied: dict[float, None] = {}  # by what is left of it in the entries with fewest updates
        usual = [rule for rule in self.correct if rule.usual]
        likely = [selection for selection in self.selections if selection.likely]
        for rule, selection in itertools.product(usual, likely):
            table = self.fitter.run(Attempt(rule, selection, Start(0.0)), self.fitter.log)
            telling = (table.updates > 0) & np.isfinite(theirs) & (table.left > 1e-7)
            entries = np.flatnonzero(telling)[np.argsort(-table.left[telling])[:2]]
            values = (theirs - table.q)[entries] / table.left[entries]
            if len(values) == 2 and np.ptp(values) < 0.01 * abs(values[0]):
                implied[float(f"{values[0]:.4g}")] = None
        yield from map(Start, implied)

    def _with_ties_settled(self) -> list[Fit]:
        control = [fit for fit in self.tried if fit.attempt.rule.how.ratio == Ratio.CONTROL]
        if not control:
            return []
        nearest = min(control, key=lambda fit: fit.distance)
        attempt = ties.settled(self.fitter, nearest.attempt)
        if attempt and self._convinces(fit := self.fitter.fit(attempt)):
            return self._with_lookalikes([fit])
        return []

    def _from_random_start(self) -> list[Fit]:
        """Initial values that differ from entry to entry are known only to lie in some range."""
        if self.work.initial is not None or self._began_constant():
            return []
        drawn, looks_random = self._drawn, self._looks_random
        if looks_random:
            spread = np.ptp(drawn) * (1 + 10 / len(drawn))
            start = Start(float(drawn.min() + drawn.max()) / 2, float(spread))
        else:
            start = Start(0.0, _USUAL_RANDOM)
        enough = min(_PINNED, self.work.visited.sum())
        if found := self._matches_from(start, with_mistakes=False):
            all_correct = all(fit.attempt.rule.correct for fit in found)
            same_table = np.ptp([fit.error for fit in found]) <= _EXACT
            exact = found[0].error <= self._rounding and found[0].pinned >= enough
            if exact or (found[0].pinned >= enough and (all_correct or same_table)):
                return found
            self.needs_initial = True
            return []
        self.needs_initial = self._steers
        if self.needs_initial or not looks_random:
            return []
        return [fit for fit in self._matches_from(start, True) if fit.pinned >= enough]

    def _began_constant(self) -> bool:
        """Whether entries agree on one initial value, other than the 0 of terminal states."""
        work, attempt = self.work, self.nearest.attempt
        table = self.fitter.run(attempt, self.fitter.log)
        ends = np.isin(np.arange(len(work.table)), work.episodes.last_states)
        ends[work.episodes.states] = False
        telling = (np.abs(table.left) > 0.01) & np.isfinite(self.fitter.theirs)
        telling &= ~np.repeat(ends, work.width)
        agree = telling & ~self.fitter.differences(table, attempt.start) & (table.updates > 0)
        agree |= telling & (self.fitter.theirs == attempt.start.values)
        drawn = telling & ~work.visited & ~agree
        return bool(agree.sum() >= 2 and drawn.sum() <= 2)
