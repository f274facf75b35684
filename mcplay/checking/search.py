"""Finding the rules that reproduce a table.

Nobody says which episodes their code learned from, or what their table held at first. The plainest
guesses are tried first, so that a far-fetched one never excuses a plain mistake.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from mcplay.checking import unrecorded
from mcplay.checking.comparing import SINGLE
from mcplay.checking.episodes import Selection, is_enough, selections
from mcplay.checking.fitting import Attempt, Fit, Fitter, Start
from mcplay.checking.mistakes import HARMLESS_IF_HIDDEN
from mcplay.checking.rules import (
    UpdateRule,
    correct_rules,
    guessed_rules,
    mistakes_in,
    second_mistakes,
)
from mcplay.checking.variants import Algorithm, Credit, End, Ratio, Visits

_EXACT = 1e-12
_CLEARLY_BETTER = 20  # times as close; rounding alone does not favour one rule so much
_NEARLY_AS_GOOD = 3  # times as far off, where actions that were never played blur every fit
_ENOUGH_VALUES = 8  # with fewer, some prefix of the episodes comes close to any table
_FIRST_MISTAKES = 4  # that are each tried with every other
_REPLAYED_WHOLE = 4  # correct rules, and as many mistakes
_PINNED = 5  # entries that must match whatever their initial values were
_USUAL_RANDOM = 5.0  # uniform and normal initial values are within this of 0


class Search:
    def __init__(self, fitter: Fitter) -> None:
        self.fitter, self.work = fitter, fitter.work
        self.correct = correct_rules(self.work)
        self._off_policy = self.work.greedy_target or self.work.behavior is not None
        self._controls = any(rule.how.ratio == Ratio.CONTROL for rule in self.correct)
        self._steers = self._controls and self._off_policy
        self._tried: list[Fit] = []
        self._fits: dict[tuple[Algorithm, Selection, Start, tuple[int, ...]], Fit] = {}
        self._keeps_cuts = functools.cache(self._has_its_cuts)
        self._mistakes_of = functools.cache(lambda rule: [*mistakes_in(rule, self.work)])
        self.needs_initial = False  # whether unknown initial values may be why nothing matches
        theirs, visited = fitter.theirs, self.work.visited
        self._untouched = theirs[~visited & np.isfinite(theirs)]
        self._drawn = np.unique(self._untouched[self._untouched != 0])  # terminal states are 0
        self.looks_random = len(self._drawn) > 2
        self._unknown_start = self.looks_random and self.work.initial is None
        self._rounding = SINGLE if self.work.single else _EXACT
        self._variety = len(np.unique(theirs[visited & np.isfinite(theirs)]))
        self.selections = selections(self.work.episodes)

    def matches(self) -> list[Fit]:
        """Every rule that reproduces the table: correct ones first, and the stated method's."""
        found, method = self._first_found(), self.work.method
        if found and found[0].attempt.rule.correct and method:
            if not any(fit.attempt.rule.name == method for fit in found):
                found += self._of_the_method(found[0].attempt)
            found.sort(key=lambda fit: fit.attempt.rule.name != method)
        elif method:
            found.sort(key=lambda fit: fit.attempt.rule.method != method)
        return found

    @property
    def nearest(self) -> Fit:
        """The correct rule that comes closest: of the stated method, and as stated if possible."""
        nearly_all = 0.9 * self.work.visited.sum()

        def rank(fit: Fit) -> tuple[bool, bool, bool, float, float]:
            rule, selection = fit.attempt.rule, fit.attempt.selection
            unlikely = not selection.likely or (rule.bootstraps and not self._keeps_cuts(selection))
            wrong = min(fit.wrong, nearly_all)  # a few entries are right by luck
            return rule.name != self.work.method, bool(rule.guess), unlikely, wrong, fit.error

        return min(self._correct_fits(), key=rank)

    @property
    def nearest_guess(self) -> Fit | None:
        """The closest rule with a setting that was not stated, if it is meant or far nearer."""
        guesses = [fit for fit in self._correct_fits() if fit.attempt.rule.guess]
        guesses = [fit for fit in guesses if not fit.attempt.rule.doubt]
        if self.work.method:
            guesses = [fit for fit in guesses if fit.attempt.rule.name == self.work.method]
        best = min(guesses, key=lambda fit: fit.error, default=None)
        return best if best and (self.work.method or best.error < self.nearest.error / 2) else None

    def _correct_fits(self) -> list[Fit]:
        exact = (fit for fit in self._tried if fit.whole and not fit.attempt.start.spread)
        return [fit for fit in exact if fit.attempt.rule.correct]

    def _first_found(self) -> list[Fit]:
        # Off-policy control's every choice hangs on random initial values, which can mimic a slip.
        steered = self._steers and self._unknown_start
        for start in self._known_starts():
            if found := self._matches_from(start, not steered, with_guesses=True):
                return found
        for start in self._implied_starts():
            if found := self._matches_from(start, not steered):
                return found
        self._replay_the_nearest_whole()
        return (
            self._with_ties_settled()
            or self._with_rewards_changed()
            or self._with_unplayed_actions()
            or self._from_random_start()
            or self._with_two_mistakes()
        )

    def _replay_the_nearest_whole(self) -> None:
        """All that follows begins from the nearest rules, of which an excerpt gives only a hint."""
        parts = [fit for fit in self._tried if not fit.whole]
        self._tried = [fit for fit in self._tried if fit.whole]
        for correct in (True, False):
            nearest = _nearest_by_name(f for f in parts if f.attempt.rule.correct == correct)
            self._tried += map(self.fitter.whole_fit, nearest[:_REPLAYED_WHOLE])

    def _matches_from(
        self, start: Start, with_mistakes: bool, with_guesses: bool = False
    ) -> list[Fit]:
        everything, *others = self.selections
        for group in ([everything], others):
            for selection in group:
                if found := self._matching(self.correct, selection, start):
                    return self._with_lookalikes(found)
            likely = [selection for selection in group if selection.likely]
            for selection in likely if with_mistakes else ():
                if found := self._matching(self._mistakes(self.correct), selection, start):
                    return self._closest(found)
            for selection in [s for s in likely if with_guesses and self._keeps_cuts(s)]:
                rules = [*self._best_guesses(selection, start)]
                if found := self._matching(rules, selection, start):
                    return self._with_lookalikes(found)
                mistakes = self._mistakes(rules if with_mistakes else [])
                if found := self._matching(mistakes, selection, start):
                    return self._closest(found)
        return []

    def _has_its_cuts(self, selection: Selection) -> bool:
        """Code that learns during an episode cannot drop it for being cut short."""
        played, chosen = self.work.episodes, selection.chosen
        own = np.flatnonzero(np.isin(played.sources, played.sources[chosen]))
        return bool(np.isin(own[:-1], chosen).all())  # the last may only be under way

    def _mistakes(self, rules: list[UpdateRule]) -> Iterator[UpdateRule]:
        usual = (rule for rule in rules if rule.usual and not rule.doubt)
        return (mistake for rule in usual for mistake in self._mistakes_of(rule))

    def _best_guesses(self, selection: Selection, start: Start) -> Iterator[UpdateRule]:
        """Every way to write each method, at the value of its setting that comes closest."""
        for rules in guessed_rules(self.work):
            fits = [self._fit(Attempt(rule, selection, start)) for rule in rules if rule.usual]
            best = min(fits, key=lambda fit: fit.error).attempt.rule
            yield from (rule for rule in rules if rule.guess == best.guess)

    def _of_the_method(self, other: Attempt) -> list[Fit]:
        """Where another method gives the table, the stated one may too, or a mistake in it."""
        selection, start = other.selection, other.start
        rules = [*self.correct, *self._best_guesses(selection, start)]
        rules = [rule for rule in rules if rule.name == self.work.method and not rule.doubt]
        return self._matching([*rules, *self._mistakes(rules)], selection, start)

    def _with_lookalikes(self, found: list[Fit]) -> list[Fit]:
        """Add the mistakes that give the same table as a correct rule does."""
        attempt = self._closest(found)[0].attempt
        mistakes = mistakes_in(attempt.rule, self.work)
        mistakes = (mistake for mistake in mistakes if mistake.name not in HARMLESS_IF_HIDDEN)
        alike = self._matching(mistakes, attempt.selection, attempt.start, attempt.flips)
        return self._closest(found + alike)

    def _matching(
        self,
        rules: Iterable[UpdateRule],
        selection: Selection,
        start: Start,
        flips: tuple[int, ...] = (),
    ) -> list[Fit]:
        found = []
        keeps_cuts = self._keeps_cuts(selection) or not selection.likely
        for rule in rules:
            if rule.bootstraps and not (keeps_cuts or rule.correct):
                continue
            fit = self._fit(Attempt(rule, selection, start, flips))
            self._tried.append(fit)
            if self._convinces(fit):
                found.append(fit)
        return found

    def _plainest(self, how: Algorithm) -> Algorithm:
        """Where no state comes twice in an episode, one replay does for several rules."""
        alike = (
            *(Visits.FIRST, Visits.EVERY, Visits.FIRST_OF_STATE, Visits.FIRST_REPEATED),
            *(Visits.NEW_STATE_OR_ACTION, Visits.LIKE_FIRST, Visits.REWARD_LIKE_FIRST),
        )
        if self.work.repeats or how.visits not in alike or how.credit != Credit.RIGHT:
            return how
        return how._replace(visits=Visits.EVERY, seen_backwards=False)

    def _fit(self, attempt: Attempt) -> Fit:
        """Rules that must give the same table share one replay."""
        key = self._plainest(attempt.rule.how), attempt.selection, attempt.start, attempt.flips
        if key not in self._fits:
            self._fits[key] = self._fit_until_tests(attempt)
        fit = self._fits[key]
        return fit._replace(attempt=fit.attempt._replace(rule=attempt.rule))

    def _fit_until_tests(self, attempt: Attempt) -> Fit:
        """The fit of all the attempt's episodes, or of the first ones if testing followed."""
        rule, selection = attempt.rule, attempt.selection
        # A report says how near the rules are that go with what was stated.
        as_stated = (
            rule.correct and not rule.guess and selection.likely and not attempt.start.spread
        )
        fit = self.fitter.whole_fit(attempt) if as_stated else self.fitter.fit(attempt)
        if fit.best_prefix and is_enough(fit.best_prefix, len(selection.chosen)):
            shorter = attempt._replace(selection=selection.first(fit.best_prefix))
            prefix = self.fitter.whole_fit(shorter)
            if self._convinces(prefix) and (fit.wrong or prefix.error < fit.error):
                return prefix
        return fit

    def _convinces(self, fit: Fit) -> bool:
        """The more that has to be assumed, the more the table must show."""
        rule, selection = fit.attempt.rule, fit.attempt.selection
        varied = self._variety >= _ENOUGH_VALUES
        if fit.wrong or (rule.how.ratio == Ratio.CONTROL and not (self._off_policy or varied)):
            return False
        # The last step's entry is not judged under this mistake, so others must bear it out.
        if rule.how.end == End.NEXT_START and (not fit.updated or len(selection.chosen) == 1):
            return False
        whole = len(selection.chosen) == len(self.work.episodes)
        # A table of zeros would match any episodes in which nothing was won.
        if (
            rule.correct
            and not fit.moved
            and (not whole or (self.looks_random and self.work.alpha is not None))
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
        usual = [rule for rule in self.correct if rule.usual]
        likely = [selection for selection in self.selections if selection.likely]
        pairs = itertools.product(usual, likely)
        implied = (
            self._implied_start(r, s) for r, s in pairs if not r.bootstraps or self._keeps_cuts(s)
        )
        yield from (Start(value) for value in dict.fromkeys(implied) if value)

    def _implied_start(self, rule: UpdateRule, selection: Selection) -> float | None:
        """By what is left of it in the two entries that it has most hold on."""
        theirs, value = self.fitter.theirs, 0.0
        for _ in range(6 if rule.bootstraps else 1):  # which action is best changes with it
            table = self.fitter.run(Attempt(rule, selection, Start(value)), self.fitter.log)
            telling = (table.updates > 0) & np.isfinite(theirs + table.q) & (table.left > 1e-7)
            entries = np.flatnonzero(telling)[np.argsort(-table.left[telling])[:2]]
            if len(entries) < 2:
                return None
            values = value + (theirs - table.q)[entries] / table.left[entries]
            value, before = float(f"{values[0]:.4g}"), value
            if value == before:
                break
        return value if np.ptp(values) < 0.01 * abs(value) else None

    def _with_ties_settled(self) -> list[Fit]:
        control = [f for f in self._correct_fits() if f.attempt.rule.how.ratio == Ratio.CONTROL]
        if not control or not (self._off_policy or self.nearest.attempt.rule.name == "off-policy"):
            return []
        nearest = min(control, key=lambda fit: fit.distance)
        attempt = unrecorded.with_ties_settled(self.fitter, nearest.attempt)
        if attempt and self._convinces(fit := self.fitter.whole_fit(attempt)):
            return self._with_lookalikes([fit])
        return []

    def _with_two_mistakes(self) -> list[Fit]:
        """Begin from the mistakes that come nearest. Only a varied table can show so much."""
        if self._variety < _ENOUGH_VALUES or self._unknown_start:
            return []
        single = [fit for fit in self._tried if not fit.attempt.rule.correct and fit.moved]
        single = [fit for fit in single if not fit.attempt.start.spread]
        # Learning at each step is left out, as its replay takes as long as all the others.
        single = [fit for fit in single if not fit.attempt.rule.how.learns_at_each_step]
        for first in _nearest_by_name(single)[:_FIRST_MISTAKES]:
            rules = second_mistakes(first.rule, self.work)
            rules = (rule for rule in rules if not rule.how.learns_at_each_step)
            if found := self._matching(rules, first.selection, first.start):
                return self._closest(found)
        return []

    def _with_rewards_changed(self) -> list[Fit]:
        nearest, changes = self.nearest.attempt, unrecorded.RewardChanges(self.fitter)
        for rule in self.correct if changes.can_be_found else ():
            if rule.usual and rule.how.ratio != Ratio.CONTROL:
                fit = self.fitter.fit(nearest._replace(rule=rule), changes.applied_to)
                if not fit.attempt.rule.correct and self._convinces(fit):
                    return [fit]
        return []

    def _with_unplayed_actions(self) -> list[Fit]:
        """Sarsa closes a cut episode with an action that it draws, and that nothing records."""
        tried = [fit for fit in self._tried if fit.attempt.selection.likely and fit.updated]
        tried = [fit for fit in tried if fit.attempt.rule.bootstraps]
        least = min((fit.error for fit in tried if fit.attempt.rule.correct), default=0)
        drawing = [fit for fit in tried if unrecorded.draws_unplayed(self.fitter, fit.attempt.rule)]
        # That gives a table only roughly, which is no ground for naming another method.
        drawing = [fit for fit in drawing if self.work.method in (None, fit.attempt.rule.method)]
        drawing = [fit for fit in drawing if fit.error <= _NEARLY_AS_GOOD * least]
        # A mistake must come far closer than a correct rule to be put before it.
        drawing.sort(
            key=lambda fit: fit.error * (1 if fit.attempt.rule.correct else _NEARLY_AS_GOOD)
        )
        for near in drawing[:4]:
            mistaken = not near.attempt.rule.correct
            if mistaken and (self._unknown_start or self._other_kind_is_nearer(near)):
                continue
            fit = self.fitter.fit(
                near.attempt, functools.partial(unrecorded.with_slack, self.fitter)
            )
            if self._convinces(fit):
                return [fit]
        return []

    def _other_kind_is_nearer(self, fit: Fit) -> bool:
        """Draws reach far, so they explain only a table that is most like their own method's."""
        own = (fit.attempt.rule.method, "sarsa", "q-learning", "expected-sarsa")
        for rival in self._correct_fits():
            margin = 2 if rival.attempt.rule.guess else 1  # one of many guesses is nearer by luck
            if rival.error * margin < fit.error and rival.attempt.rule.name not in own:
                return True
        return False

    def _from_random_start(self) -> list[Fit]:
        """Initial values that differ from entry to entry are known only to lie in some range."""
        if self.work.initial is not None or self._began_constant():
            return []
        drawn, looks_random = self._drawn, self.looks_random
        if looks_random:
            spread = np.ptp(drawn) * (1 + 10 / len(drawn))
            start = Start(float(drawn.min() + drawn.max()) / 2, float(spread))
        else:
            start = Start(0.0, _USUAL_RANDOM)
        enough = min(_PINNED, self.work.visited.sum())
        found = self._matches_from(start, with_mistakes=False)
        # Bootstrapping keeps the initial values so long that it fits most tables loosely.
        bootstraps = self.nearest.attempt.rule.bootstraps
        found = [
            f for f in found if bootstraps or f.pinned >= enough or not f.attempt.rule.bootstraps
        ]
        if found:
            found.sort(key=lambda fit: (not fit.attempt.rule.correct, fit.error))
            all_correct = all(fit.attempt.rule.correct for fit in found)
            same_table = np.ptp([fit.error for fit in found]) <= _EXACT
            exact = found[0].error <= self._rounding and found[0].pinned >= enough
            if exact or (found[0].pinned >= enough and (all_correct or same_table)):
                return found
            self.needs_initial = True
            return []
        self.needs_initial = self._steers or (looks_random and bootstraps)
        if self.needs_initial or not looks_random:
            return []
        mistaken = self._matches_from(start, True)
        return [fit for fit in mistaken if fit.pinned >= enough and not fit.attempt.rule.bootstraps]

    def _began_constant(self) -> bool:
        """Whether entries agree on one initial value, other than the 0 of terminal states."""
        work, attempt = self.work, self.nearest.attempt
        table, differs, _ = self.fitter.replayed(attempt)
        ends = np.isin(np.arange(len(work.table)), work.episodes.last_states)
        ends[work.episodes.states] = False
        telling = (np.abs(table.left) > 0.01) & np.isfinite(self.fitter.theirs)
        telling &= ~np.repeat(ends, work.width)
        agree = telling & ~differs & (table.updates > 0)
        agree |= telling & (self.fitter.theirs == attempt.start.values)
        drawn = telling & ~work.visited & ~agree
        return bool(agree.sum() >= 2 and drawn.sum() <= 2)


def _nearest_by_name(fits: Iterable[Fit]) -> list[Attempt]:
    """The nearest attempt of each name, the nearest first."""
    nearest: dict[str, Attempt] = {}
    for fit in sorted(fits, key=lambda fit: fit.error):
        nearest.setdefault(fit.attempt.rule.name, fit.attempt)
    return list(nearest.values())
