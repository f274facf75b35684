"""Everyone that a person could play against, made in the background to find their exact values."""

import contextlib
import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError, named
from mcplay.jobs import Job
from mcplay.match import levels
from mcplay.match.opponents import Opponent
from mcplay.match.terms import Terms
from mcplay.runs import warm_up
from mcplay.runs.run import Run
from mcplay.solver.scoring import Score
from mcplay.storage import saves

_AGENTS = {
    "greedy": "It learned by exploring starts, and plays the move that it rates highest.",
    "epsilon-greedy": "It learned on-policy, and still plays a random move with chance ε.",
    "off-policy": "It learned off-policy, and plays the move that it rates highest.",
}


@dataclass(eq=False)
class ListedOpponent:
    """A row of the list."""

    terms: Terms
    opponents: list[Opponent] | None = None  # one for each of the terms' games, once they are made
    progress: str = "…"
    error: str = ""

    @property
    def name(self) -> str:
        """An agent's says how long it trained, once that is known."""
        if self.opponents and not self.terms.rung:
            return self.opponents[0].name
        return self.terms.title

    @property
    def score(self) -> Score | None:
        """On new maps it is the mean over them."""
        if not self.opponents:
            return None
        values = [one.score.value for one in self.opponents if one.score.value is not None]
        finishes = len(values) == len(self.opponents)
        return Score(statistics.fmean(values) if finishes else None, None)

    @property
    def about(self) -> str:
        terms = self.terms
        if terms.rung == levels.RUNGS[-1]:
            return "Optimal play. Only luck can outscore it."
        if terms.rung:
            return "Optimal play that sometimes goes wrong. Beat it on decisions to climb."
        if terms.agent and terms.kind == "epsilon-greedy":
            return "Your own agent, with a chance ε of a random move."
        if terms.agent:
            return "Your own agent. It plays the move that it rates highest."
        return _AGENTS[terms.kind]


class OpponentList:
    """The ladder, an agent of each kind, and the saves that fit the game.

    `job` has yet to start. It calls `changed`, on its own thread, whenever there is more to show.
    """

    def __init__(self, terms: Terms, folder: Path, changed: Callable[[], object]) -> None:
        """The opponent of `terms` is among the rows, and is `wanted` at first."""
        if terms.seed is None:  # all the rows must have the same new maps
            terms = replace(terms, seed=random.getrandbits(64))
        self._plain = replace(terms, kind=levels.LADDER, level=None, agent=None)
        self._folder, self._changed = folder, changed
        offered = [replace(self._plain, level=rung) for rung in levels.RUNGS]
        offered += [replace(self._plain, kind=kind) for kind in levels.METHOD]
        self.rows = [ListedOpponent(one) for one in offered]
        self.wanted = ListedOpponent(terms)  # it is made before the other agents
        if terms.agent:
            self.rows.append(self.wanted)
        else:
            self.rows[[one.title for one in offered].index(terms.title)] = self.wanted
        self.job: Job[None] = Job("opponents", self._work, lambda _: changed())

    @property
    def failure(self) -> str:
        """Why the job stopped short, if it did."""
        return named(self.job.error) if self.job.error else ""

    def _work(self, job: Job[None]) -> None:
        """What is quick comes first, so that it need not wait for any training."""
        for row in (self.wanted, *self.rows):
            if not row.terms.trains:
                self._make(row)
        if not self._plain.maps:
            self._add_saves()
        while not job.cancelled and (waiting := [row for row in self.rows if _waits(row)]):
            self._make(self.wanted if self.wanted in waiting else waiting[0])

    def _add_saves(self) -> None:
        given = {row.terms.title for row in self.rows if row.terms.agent}
        with contextlib.suppress(McplayError):  # Saves says why a folder cannot be listed
            for listed in saves.listing(self._folder):
                if self.job.cancelled:
                    return
                if listed.spaces == self._plain.game.spaces and listed.path.stem not in given:
                    agent = listed.path.stem, saves.load(listed.path).table()
                    self.rows.append(ListedOpponent(replace(self._plain, agent=agent)))
                    self._make(self.rows[-1])

    def _make(self, row: ListedOpponent) -> None:
        job, terms = self.job, row.terms

        def go_on(share: float) -> bool:
            if terms.trains:
                row.progress = f"training {5 * int(20 * share)}%"
                job.report(f"{terms.title}: {row.progress}")
            return not job.cancelled

        if job.cancelled or not _waits(row):
            return
        try:
            if terms.trains:
                row.progress = "compiling"
                compile_for(terms.untrained(terms.games[0]), job)
            row.opponents = terms.opponents(go_on)
        except McplayError as error:
            row.error = str(error)
        self._changed()


def _waits(row: ListedOpponent) -> bool:
    return not row.opponents and not row.error


def compile_for(run: Run, job: Job[Any]) -> None:
    """Have the learner compiled in a way that the job's cancelling can interrupt."""

    def go_on() -> bool:
        job.report("Compiling the learner. This takes a few seconds, once.")
        return not job.cancelled

    if not warm_up.prepare([run], go_on):
        raise InterruptedError  # the job was cancelled, so nobody hears of this
