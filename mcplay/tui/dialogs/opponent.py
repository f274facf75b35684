"""Choosing an opponent. It trains while the form is open, so that its exact value can be shown."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from textual import work
from textual.message import Message
from textual.worker import get_current_worker

from mcplay.errors import McplayError
from mcplay.files import places, saves
from mcplay.match import levels
from mcplay.match.opponent import Opponent
from mcplay.match.terms import Terms
from mcplay.training.finished_table import Learned
from mcplay.training.run import Run
from mcplay.training.trainer import Trainer
from mcplay.tui.dialogs.form import Field, Form
from mcplay.tui.widgets.choice import Choice
from mcplay.words import number

_FRESH = "(trained now)"


class OpponentForm(Form[tuple[Terms, Opponent]]):
    class Advanced(Message):
        pass

    def __init__(self, terms: Terms, at_once: bool) -> None:
        self._terms, self._eager = terms, at_once
        self._agents: dict[str, Learned] = dict([terms.agent] if terms.agent else [])
        self._trainer: Trainer[Run, Run] | None = None
        self._training: tuple[str, str] | None = None
        agent = "A saved agent, or one that is trained for this match."
        fields = [
            Field.of("kind", levels.OPPONENT),
            Field.of("level", levels.LEVEL),
            Field.of("length", levels.LENGTH),
            Field("agent", "Agent", agent, [*self._agents, _FRESH]),
        ]
        chosen = {"kind": terms.kind, "level": terms.level, "length": terms.length}
        super().__init__(f"Match: {terms.game.name}", "Play", fields, chosen)

    def on_mount(self) -> None:
        self._find_saves()

    def on_unmount(self) -> None:
        if self._trainer:
            self._trainer.stop(wait=0)

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        usual = {"kind": "", "length": self._terms.game.usual_rounds}
        if chosen["kind"] == "optimal":
            return usual
        agent = chosen.get("agent", self.fields["agent"].choices[0])
        return usual | {"agent": agent} | ({"level": ""} if agent == _FRESH else {})

    def explain(self, field: Field, value: str) -> str:
        if field.name == "level":
            return f"It trains for {replace(self._terms, level=value).episodes:,} episodes."
        if field.name == "kind" and self.editors["agent"].value == _FRESH:
            return levels.KINDS[value]
        return field.help

    def read(self, values: dict[str, str]) -> tuple[tuple[Terms, Opponent] | None, str]:
        name = values.get("agent", _FRESH)
        if name != _FRESH and name not in self._agents:
            self._agents[name] = saves.load(places.save_path(name, self.app.saves))
        terms = replace(
            self._terms,
            kind=values["kind"],
            level=values.get("level", self._terms.level),
            length=levels.LENGTH.check("length", values["length"]),
            agent=None if name == _FRESH else (name, self._agents[name]),
        )
        opponent = terms.ready_opponent()
        if opponent is None:
            frame = self._train(terms).frame
            if frame and frame.error:
                raise McplayError(frame.error)
            if frame and frame.compiling:
                return None, "Compiling the core. This takes a few seconds, once."
            if frame is None or frame.state != "done":
                return None, f"Training: {(frame.episodes if frame else 0) / terms.episodes:.0%}"
            opponent = terms.trained_opponent(frame.views[0])
        score = opponent.score
        best = f"Perfect play has {number(score.optimal_value)}."
        worth = f"Its exact value is {score}." if score.finishes else "It may never finish."
        return (terms, opponent), f"{worth} {best}"

    def action_submit(self) -> None:
        self._eager = True  # if the opponent is still training, begin when it is ready
        super().action_submit()

    def on_opponent_form_advanced(self) -> None:
        if self._eager:
            self.perform("submit")
        else:
            self.review()

    def _train(self, terms: Terms) -> Trainer[Run, Run]:
        if self._trainer is None or self._training != (terms.kind, terms.level):
            self._eager &= self._trainer is None
            self.on_unmount()
            self._training = terms.kind, terms.level
            self._trainer = Trainer(
                [terms.untrained()],
                terms.episodes,
                lambda run, _: run.copy(),
                lambda: self.post_message(self.Advanced()),
                speed=math.inf,
            )
            self.app.enlist(self._trainer)
        return self._trainer

    @work(thread=True, exit_on_error=False)
    def _find_saves(self) -> None:
        choice, game = self.editors["agent"], self._terms.game
        assert isinstance(choice, Choice)
        for listed in saves.listing(places.saves_folder(self.app.saves)):
            if get_current_worker().is_cancelled:
                return
            if listed.spaces == game.spaces and listed.path.stem not in choice.choices:
                choice.choices.append(listed.path.stem)
