"""Marking a class's hand-ins: one row each, whatever is wrong with some."""

import dataclasses
import hashlib
import os
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from mcplay.checking import hand_in
from mcplay.checking.environment import check_game
from mcplay.checking.episodes import Episodes
from mcplay.checking.report import CheckResult, check
from mcplay.checking.student_work import StudentWork
from mcplay.errors import McplayError
from mcplay.grading.batch import ResultRow
from mcplay.mdp.game import Game
from mcplay.paths import expanded


@dataclass(frozen=True)
class Assignment:
    """What every hand-in must meet. Whatever is None is left to the student."""

    game: Game | None = None
    method: str | None = None
    gamma: float | None = None
    alpha: float | None = None
    epsilon: float | None = None
    episodes: int | None = None  # the fewest

    @property
    def required(self) -> list[str]:
        return [name for name, value in vars(self).items() if value is not None]


@dataclass(frozen=True)
class Checked(ResultRow):
    """What was found in one hand-in. The episodes are not kept."""

    report: dict[str, Any] = dataclasses.field(default_factory=dict)
    text: str = ""
    fingerprint: str = ""
    same_as: tuple[str, ...] = ()

    columns: ClassVar[tuple[str, ...]] = (
        *("path", "game", "table", "gamma", "alpha", "episodes", "result", "ok", "matches"),
        *("undecided", "verdict", "details", "play", "notes", "same_as", "error"),
    )
    headings: ClassVar[tuple[str, ...]] = (
        "name",
        "game",
        "γ",
        "episodes",
        "result",
        "rule",
        "remarks",
    )
    alignment = "<<>><<<"

    def found(self) -> dict[str, Any]:
        return {**self.report, "same_as": list(self.same_as)}

    def summary(self) -> list[str]:
        found = self.report
        remarks = self._copies() + [text.partition(". ")[0].rstrip(".") for text in found["play"]]
        figures = (f"{found['gamma']:g}", f"{found['episodes']:,}")
        return [self.path, found["game"], *figures, found["result"], self._rule, "; ".join(remarks)]

    @property
    def _rule(self) -> str:
        return self.report["matches"][0] if self.report["matches"] else "none known"

    def _copies(self) -> list[str]:
        more = f" and {len(self.same_as) - 1:,} more" if len(self.same_as) > 1 else ""
        return [f"same episodes as {self.same_as[0]}{more}"] if self.same_as else []


@dataclass(frozen=True)
class Marked(Checked):
    """A hand-in that was held against an assignment."""

    met: tuple[str, ...] = ()
    reasons: dict[str, str] = dataclasses.field(default_factory=dict)  # for each that was not

    columns = ("path", "passed", "failed", "met", "reasons", *Checked.columns[1:])
    headings = ("name", "passed", "rule", "not met", "remarks")
    alignment = "<<<<<"

    @property
    def passed(self) -> bool:
        return not (self.error or self.reasons)

    def as_dict(self) -> dict[str, Any]:
        reasons = {"file": self.error} if self.error else self.reasons
        mark = {"passed": self.passed, "failed": list(reasons), "met": list(self.met)}
        return {"path": self.path, **mark, "reasons": list(reasons.values()), **super().as_dict()}

    def summary(self) -> list[str]:
        passed = "yes" if self.passed else "no"
        return [self.path, passed, self._rule, ", ".join(self.reasons), "; ".join(self._copies())]

    def remarks(self) -> list[str]:
        return list(self.reasons.values())


def check_file(name: str, assignment: Assignment) -> Checked:
    path = expanded(name)
    if os.path.isdir(path):  # noqa: PTH112 - False for a name that is too long
        raise McplayError("It is a folder that holds no files, or a link to a folder.")
    work = hand_in.load(path)
    fingerprint = _fingerprint(work.episodes)
    if not assignment.required:
        result = check(work)
        return Checked(name, result.as_dict(), str(result), fingerprint)
    result, reasons = _mark(work, assignment)
    met = tuple(one for one in ("table", "play", *assignment.required) if one not in reasons)
    return Marked(name, result.as_dict(), str(result), fingerprint, met=met, reasons=reasons)


def _mark(work: StudentWork, assignment: Assignment) -> tuple[CheckResult, dict[str, str]]:
    """The table is first replayed with the assignment's settings, whatever the student stated."""
    epsilon = assignment.epsilon
    if epsilon is not None and not work.states_epsilon:
        work = replace(work, epsilon=np.array([epsilon]))
    wanted: dict[str, Any] = {"method": assignment.method, "gamma": assignment.gamma}
    for name, value in (("alpha", assignment.alpha), ("epsilon", epsilon)):
        wanted[name] = None if value is None else np.array([value])
    wanted = {name: value for name, value in wanted.items() if value is not None}
    if epsilon is not None:
        wanted["n0"] = None

    try:
        result: CheckResult | None = check(replace(work, **wanted))
    except McplayError:  # as for a method that needs Q, and a table of V
        result = None
    reasons = {}
    if result is None or not result.ok:
        reasons = _other_settings(work, assignment)
        # With the same settings, a second search could find no rule where the first found none.
        if result is None or reasons or (assignment.method and result.matches):
            own = check(replace(work, method=None) if assignment.method else work)
            if assignment.method and own.ok and not (reasons and assignment.method in own.matches):
                reasons["method"] = f"Its rule is {own.matches[0]}, not {assignment.method}."
            result = own if reasons or result is None else result
        if not result.ok:
            reasons["table"] = result.verdict
    for remark in result.play:
        is_of_epsilon = epsilon is not None and ("ε" in remark or "explores" in remark)
        reasons.setdefault("epsilon" if is_of_epsilon else "play", remark)
    if epsilon is not None and work.width == 1:
        reasons["epsilon"] = "It has state values, and ε-greedy play needs Q."
    if assignment.episodes and result.episodes < assignment.episodes:
        reasons["episodes"] = (
            f"Its episodes number {result.episodes:,}, not {assignment.episodes:,}."
        )
    if assignment.game:
        found = check_game(assignment.game, work.game, work.words, work.episodes)
        result = replace(result, environment=found.environment, notes=result.notes + found.notes)
        if not found.ok:
            reasons["game"] = f"It is not {found.game}. {found.environment[0]}"
    return result, reasons


def _other_settings(work: StudentWork, assignment: Assignment) -> dict[str, str]:
    """Where the settings that the student stated are not the assignment's."""
    reasons = {}
    if assignment.gamma not in (None, work.gamma):
        reasons["gamma"] = f"Its γ is {work.gamma:g}, not {assignment.gamma:g}."
    if assignment.alpha not in (None, work.constant_alpha):
        changing = "not stated" if work.alpha is None else "changing"
        alpha = f"{work.constant_alpha:g}" if work.constant_alpha else changing
        reasons["alpha"] = f"Its α is {alpha}, and should be {assignment.alpha:g}."
    is_other = work.epsilon is not None and (work.epsilon != assignment.epsilon).any()
    if assignment.epsilon is not None and (is_other or work.n0):
        reasons["epsilon"] = f"Its ε is not {assignment.epsilon:g}."
    return reasons


def _fingerprint(played: Episodes) -> str:
    """Alike for the same episodes, whatever was done to the table or to the precision."""
    digest = hashlib.sha256()
    for part in (played.states, played.actions, played.rewards.astype(np.float32), played.lengths):
        digest.update(part.tobytes())
    return digest.hexdigest()


def with_copies_marked(rows: list[Checked]) -> list[Checked]:
    alike: dict[str, list[str]] = {}
    for row in rows:
        if row.fingerprint:
            alike.setdefault(row.fingerprint, []).append(row.path)
    others = ([path for path in alike.get(row.fingerprint, ()) if path != row.path] for row in rows)
    return [replace(row, same_as=tuple(paths)) for row, paths in zip(rows, others, strict=True)]
