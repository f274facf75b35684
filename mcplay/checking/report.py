"""The verdict on someone's table, in words."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path

from mcplay.checking import cannot_tell, examples, hand_in, play
from mcplay.checking.episodes import played_past_the_end
from mcplay.checking.fitting import Fit, Fitter
from mcplay.checking.rules import UpdateRule
from mcplay.checking.search import Search
from mcplay.checking.student_work import StudentWork
from mcplay.errors import McplayError
from mcplay.paths import PathLike, expanded
from mcplay.reports.report import Report
from mcplay.storage.places import SUFFIX
from mcplay.words import plural, printable

_TELLING_GAME = 'mcplay.make("carousel") with gamma=0.9'
_OTHERWISE = "If that is not the cause, the table is wrong."
_ROUGHLY = (
    "But actions that were drawn and never played let that be checked only roughly, and a method "
    "that mcplay does not know might give such a table too. To settle it, pass method=."
)
_Judgement = tuple[bool | None, str, list[str]]  # a result's `ok`, `verdict` and `details`
_HEADINGS = {
    "correct": "Correct",
    "correct so far": "Correct, as far as these episodes show",
    "see the play": "The table is correct, but see the play",
    "cannot tell": "Cannot tell",
    "not correct": "Not correct",
}
# The documented value of `matches` for either estimator of section 5.8.
_IN_MATCHES = dict.fromkeys(("discount-aware", "discount-aware-weighted"), "discounting-aware")
_MEANS = {
    "first-visit": "First-visit learns only from an entry's first visit in each episode.",
    "every-visit": "Every-visit learns from each visit, however many an episode has.",
    "td0": "TD(0) moves V(S) towards R + γ V(S') after each step.",
    "sarsa": "Sarsa's target is R + γ Q(S', A'), for the action A' that is played next.",
    "q-learning": "Q-learning's target is R + γ max Q(S', a), whatever is played next.",
    "expected-sarsa": "Expected Sarsa's target has the mean of Q(S', a) under the policy.",
}


@dataclass(frozen=True, eq=False, repr=False)
class CheckResult:
    """What `mcplay.check` found. Print it, or show it in a notebook."""

    ok: bool | None  # whether a correct rule gives the table; None if the episodes cannot tell
    matches: list[str]  # the rules that reproduce the table, correct ones first
    verdict: str
    details: list[str]  # the mistake, shown on one case
    undecided: list[str]  # mistakes that give the same table as a correct rule does
    play: list[str]  # what is amiss in how the episodes were played
    notes: list[str]
    episodes: int  # those that the table was learned from
    work: StudentWork
    environment: list[str] = field(default_factory=list)  # where it is not the stated game

    def __bool__(self) -> bool:
        return bool(self.ok)

    @property
    def result(self) -> str:
        """All that was found, in a word or three."""
        if self.ok is None:
            return "cannot tell"
        if not self.ok:
            return "not correct"
        if self.play:
            return "see the play"
        return "correct so far" if self.undecided else "correct"

    @property
    def report(self) -> Report:
        work = self.work
        played = f"{plural(self.episodes, 'episode')} of {work.game_name}, γ = {work.gamma:g}"
        heading, source = _HEADINGS[self.result], f"{work.letter} from {played}"
        kinds = {"Environment": self.environment, "Play": self.play, "Note": self.notes}
        remarks = [f"{kind}: {text}" for kind, texts in kinds.items() for text in texts]
        return Report(
            title=f"{heading}: {source}",
            facts=[("result", heading), ("table", source)],
            notes=[self.verdict, *self.details, *remarks],
        )

    def __repr__(self) -> str:
        return "\n".join(
            textwrap.fill(printable(line), 100, subsequent_indent="  ", break_on_hyphens=False)
            for line in (self.report.title, *self.report.notes)
        )

    def as_dict(self) -> dict[str, object]:
        work = self.work
        alpha = None if work.alpha is None else work.constant_alpha or "changing"
        settings = {"game": work.game_name, "table": work.letter, "gamma": work.gamma}
        found = {one.name: getattr(self, one.name) for one in fields(self) if one.name != "work"}
        return {**settings, "alpha": alpha, "result": self.result, **found}

    def save(self, file: PathLike, *, force: bool = False) -> Path:
        """Write one .npz file to hand in. It has the episodes and the table, and no verdict."""
        path = expanded(file)
        if path.suffix.lower() != SUFFIX:
            raise McplayError(f"A hand-in's name ends in {SUFFIX}, and {str(path)!r} does not.")
        hand_in.save(self.work, path.absolute(), force)
        return path.absolute()


def first_explained(readings: Iterator[StudentWork]) -> CheckResult:
    """The report on the first reading of a table that some rule gives, or else on the likeliest."""
    likeliest = check(next(readings))
    for work in () if likeliest.matches else readings:
        if (other := check(work)).matches:
            return other
    return likeliest


def check(work: StudentWork) -> CheckResult:
    fitter = Fitter(work)
    search = Search(fitter)
    fits = search.matches()
    best = fits[0] if fits else search.nearest
    by_name: dict[str, UpdateRule] = {}
    for fit in fits:
        by_name.setdefault(fit.attempt.rule.name, fit.attempt.rule)
    matches, rules = list(by_name), list(by_name.values())
    ok, verdict, details = _on_match(search, best, rules) if fits else _on_no_match(search)
    notes = [*work.notes, best.attempt.selection.why]
    if not fits:
        notes += _hints(work, best.attempt.rule)
    elif ok is not None:
        notes += _limits(best, matches)
    return CheckResult(
        ok=ok,
        matches=list(dict.fromkeys(_IN_MATCHES.get(name, name) for name in matches)),
        verdict=verdict,
        details=details,
        undecided=[rule.name for rule in rules if ok and not _passes(rule, work)],
        play=play.remarks(fitter, best.attempt, bool(fits)),
        notes=[note for note in notes if note],
        episodes=len(best.attempt.selection.chosen),
        work=work,
    )


def _passes(rule: UpdateRule, work: StudentWork) -> bool:
    return rule.correct and work.method in (None, rule.name)


def _on_match(search: Search, best: Fit, rules: list[UpdateRule]) -> _Judgement:
    work, rule = search.work, best.attempt.rule
    verdict, details = f"Your {work.letter} {rule.what}.", []
    if best.attempt.slack is not None:
        verdict = f"As far as can be seen, your {work.letter} {rule.what}."
        if work.method is None and (rule.guess or not rule.correct):
            return None, f"{verdict} {_ROUGHLY}", [rule.cause] if rule.cause else []
    if rule.correct and (not best.moved or any(r.name == "never-updated" for r in rules)):
        nothing = (
            f"Nothing in these episodes changes your {work.letter}, so right and wrong code give "
            "the same table. Train for longer, or explore more."
        )
        return None, nothing, []

    if rule.instead_of:
        exact = best.attempt.slack is None and best.attempt.rewards is None
        details = [*(examples.of_mistake(search.fitter, best.attempt) if exact else ()), rule.cause]
        if doubt := cannot_tell.about_a_mistake(search, best):
            return None, doubt, [f"{_OTHERWISE} {verdict}", *details]
        if rule.bootstraps and exact:
            verdict += f" But for that, it {rule.instead_of.what}."
    if not _passes(rule, work):
        others = [other for other in rules[1:] if not other.correct]
        details += [f"The same table comes if it {r.what}. {r.cause}" for r in others[:2]]
    if work.method and work.method != rule.method:
        verdict += f" That is not {work.method}, which you stated."
        return False, verdict, details + ([_MEANS[work.method]] if work.method in _MEANS else [])
    if rule.doubt:
        return None, f"{verdict} {rule.doubt}", details
    return rule.correct, verdict, details


def _on_no_match(search: Search) -> _Judgement:
    work, nearest = search.work, search.nearest
    name = nearest.attempt.rule.name
    which = f"You stated {name}" if name == work.method else f"The nearest correct one is {name}"
    verdict = (
        f"No rule that mcplay knows gives your {work.letter}. {which}, which differs in "
        f"{nearest.wrong:,} of {int(work.visited.sum()):,} entries."
    )
    details = examples.worked_entry(search.fitter, nearest.attempt)
    unknown_method = cannot_tell.about_the_method(work)
    if doubt := cannot_tell.about_no_match(search):
        otherwise = f"{verdict} {unknown_method}" if unknown_method else f"{_OTHERWISE} {verdict}"
        return None, doubt, [otherwise, *details]
    if unknown_method:
        return None, f"{verdict} {unknown_method}", details
    return False, verdict, details


def _limits(fit: Fit, matches: list[str]) -> list[str]:
    """What a match does not show."""
    notes = []
    if len(matches) > 1:
        others = " or ".join(matches[1:4]) + (f" or {len(matches) - 4} more" if matches[4:] else "")
        notes.append(
            f"These episodes cannot tell {matches[0]} from {others}. To settle it, run the same "
            f"code on {_TELLING_GAME}, and explore. Its episodes are short, and its states come "
            "round again."
        )
    if fit.ignores:
        notes.append("Your table leaves some states out, and they were not checked.")
    if fit.attempt.start.spread and fit.pinned < fit.updated:
        notes.append("Your table seems to have begun at random. For an exact check, pass initial=.")
    if fit.attempt.slack is not None:
        notes.append(
            "Your code learns from actions that it draws and never plays, which no episode "
            "records. So each entry was checked only to within what those draws can change."
        )
    return notes


def _hints(work: StudentWork, nearest: UpdateRule) -> list[str]:
    unstated = []
    if work.constant_alpha:
        unstated.append("alpha= as a function if α changes with the episode or the count")
    if work.target is None and not work.greedy_target and work.method is None:
        unstated.append("target= and behavior= (or epsilon=) if it is off-policy Monte Carlo")
    if work.initial is None:
        unstated.append("initial= if your table did not begin at 0")
    hint = f"Is γ = {work.gamma:g} what your code uses?"
    if work.states_epsilon and (work.greedy_target or work.method == "expected-sarsa"):
        hint += " Is ε as you stated it, in every episode?"
    if unstated:
        hint += f" Pass {', and '.join(unstated)}."
    drawn_twice = (
        "Sarsa must play the next action that it learned from. No episode shows whether your loop "
        "chooses that action a second time, so look for that yourself."
    )
    overruns = played_past_the_end(work.episodes)
    past_the_end = (
        f"{overruns:,} of the episodes begin in the state where the one before had ended. If your "
        "loop calls step again after done, make it stop at done."
    )
    return [
        past_the_end if overruns else "",
        hint,
        drawn_twice if "sarsa" in (nearest.name, work.method) else "",
        "Check a table from its very first episode, on one Recorder. Put any episodes that your "
        "training loop does not learn from inside `with env.paused():`.",
    ]
