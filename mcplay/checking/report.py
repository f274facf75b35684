"""The verdict on someone's table, in words."""

import html
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mcplay.checking import doubts, examples, hand_in, play
from mcplay.checking.fitting import Fit, Fitter
from mcplay.checking.search import Search
from mcplay.checking.work import Work
from mcplay.errors import McplayError
from mcplay.paths import PathLike, expanded
from mcplay.storage.places import SUFFIX
from mcplay.words import plural, printable

_TELLING_GAME = "CliffWalking-v1 with gamma=0.9"
_HEADINGS = {
    "correct": "Correct",
    "correct so far": "Correct, as far as these episodes show",
    "see the play": "The table is correct, but see the play",
    "cannot tell": "Cannot tell",
    "not correct": "Not correct",
}
_COLOURS = {"correct": "#2e7d32", "correct so far": "#2e7d32", "not correct": "#c62828"}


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
    work: Work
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

    def __repr__(self) -> str:
        lines = [self._heading, self.verdict, *self.details, *self._remarks]
        return "\n".join(
            textwrap.fill(printable(line), 100, subsequent_indent="  ", break_on_hyphens=False)
            for line in lines
        )

    def _repr_html_(self) -> str:
        def paragraphs(lines: list[str]) -> str:
            style = "margin:0.3em 0;white-space:pre-wrap"
            return "".join(f'<p style="{style}">{html.escape(line)}</p>' for line in lines)

        colour = _COLOURS.get(self.result, "#b26a00")
        return (
            f'<div style="border-left:4px solid {colour};padding-left:0.8em">'
            f"<b>{html.escape(self._heading)}</b>{paragraphs([self.verdict, *self.details])}"
            f'<div style="opacity:0.8">{paragraphs(self._remarks)}</div></div>'
        )

    @property
    def _heading(self) -> str:
        work = self.work
        played = f"{plural(self.episodes, 'episode')} of {work.game.name}, γ = {work.gamma:g}"
        return f"{_HEADINGS[self.result]}: {work.letter} from {played}"

    @property
    def _remarks(self) -> list[str]:
        kinds = {"Environment": self.environment, "Play": self.play, "Note": self.notes}
        return [f"{kind}: {text}" for kind, texts in kinds.items() for text in texts]

    def as_dict(self) -> dict[str, object]:
        work = self.work
        alpha = None if work.alpha is None else work.constant_alpha or "changing"
        settings = {
            "table": work.letter,
            "gamma": work.gamma,
            "alpha": alpha,
            "result": self.result,
        }
        found: tuple[str, ...] = (
            "ok",
            "matches",
            "verdict",
            "details",
            "undecided",
            "play",
            "notes",
            "episodes",
        )
        found += ("environment",)
        return {"game": work.game.name, **settings, **{name: getattr(self, name) for name in found}}

    def save(self, file: PathLike, *, force: bool = False) -> Path:
        """Write one .npz file to hand in. It has the episodes and the table, and no verdict."""
        path = expanded(file)
        if path.suffix.lower() != SUFFIX:
            raise McplayError(f"A hand-in's name ends in {SUFFIX}, and {str(path)!r} does not.")
        hand_in.save(self.work, path.absolute(), force)
        return path.absolute()


def first_explained(readings: Iterator[Work]) -> CheckResult:
    """The report on the first reading of a table that some rule gives, or else on the likeliest."""
    likeliest = check(next(readings))
    for work in () if likeliest.matches else readings:
        if (other := check(work)).matches:
            return other
    return likeliest


def check(work: Work) -> CheckResult:
    fitter = Fitter(work)
    search = Search(fitter)
    fits = search.matches()
    if not fits:
        doubt = doubts.about_no_match(search)
    else:
        doubt = "" if fits[0].attempt.rule.correct else doubts.about_a_mistake(search, fits[0])
    best = fits[0] if fits else search.nearest
    rule, selection = best.attempt.rule, best.attempt.selection
    matches = list(dict.fromkeys(fit.attempt.rule.name for fit in fits))
    mistaken = {fit.attempt.rule.name for fit in fits if not fit.attempt.rule.correct}
    ok = None if doubt else bool(fits) and rule.correct
    undecided = [name for name in matches if ok and name in mistaken]

    verdict = f"Your {work.letter} {rule.what}."
    if ok:
        details = []
        if not best.moved or "never-updated" in mistaken:
            ok = None
            verdict = (
                f"Nothing in these episodes changes your {work.letter}, so right and wrong code "
                "give the same table. Train for longer, or explore more."
            )
    elif fits:
        details = [*examples.of_mistake(fitter, best.attempt), rule.cause]
    else:
        verdict = (
            f"No rule that mcplay knows gives your {work.letter}. The nearest correct one is "
            f"{rule.name}, which differs in {best.wrong:,} of {int(work.visited.sum()):,} entries."
        )
        details = examples.worked_entry(fitter, best.attempt)
    if doubt:
        otherwise = f"If that is not the cause, the table is wrong. {verdict}"
        verdict, details = doubt, [otherwise, *details]
    notes = [*work.notes, selection.why]
    if not doubt:
        notes += _on_match(best, matches) if fits else _hints(work)
    return CheckResult(
        ok=ok,
        matches=matches,
        verdict=verdict,
        details=details,
        undecided=undecided,
        play=play.remarks(fitter, best.attempt, bool(fits)),
        notes=[note for note in notes if note],
        episodes=len(selection.chosen),
        work=work,
    )


def _on_match(fit: Fit, matches: list[str]) -> list[str]:
    notes = []
    if len(matches) > 1:
        others = " or ".join(matches[1:4]) + (f" or {len(matches) - 4} more" if matches[4:] else "")
        notes.append(
            f"These episodes cannot tell {matches[0]} from {others}. A game in "
            f"which states come round again and every step costs can: try {_TELLING_GAME}, and "
            "explore."
        )
    if fit.ignores:
        notes.append("Your table leaves some states out, and they were not checked.")
    if fit.attempt.start.spread and fit.pinned < fit.updated:
        notes.append("Your table seems to have begun at random. For an exact check, pass initial=.")
    return notes


def _hints(work: Work) -> list[str]:
    unstated = []
    if work.alpha is None:
        unstated.append("alpha= if it has a step size")
    elif work.constant_alpha:
        unstated.append("alpha= as a list if α changes from episode to episode")
    if work.target is None and not work.greedy_target:
        unstated.append("target= and behavior= (or epsilon=) if it is off-policy")
    if work.initial is None and (work.alpha is not None or work.greedy_target):
        unstated.append("initial= if your table did not begin at 0")
    hints = [f"Is γ = {work.gamma:g} what your code uses?"]
    if work.greedy_target and work.states_epsilon:
        hints[0] += " Is ε as you stated it, in every episode?"
    if unstated:
        hints[0] += f" Pass {', and '.join(unstated)}."
    if work.alpha is None:
        hints.append("A step size such as max(1/N, 0.05) may be sound, but it cannot be checked.")
    hints.append(
        "Check a table from its very first episode, on one Recorder. Put any episodes that your "
        "training loop does not learn from inside `with env.paused():`."
    )
    return hints
