"""Choosing an opponent. It is made while the form is open, so that its exact value can be shown."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.worker import get_current_worker

from mcplay.jobs import Job
from mcplay.match import levels
from mcplay.match.ladder import rung_values
from mcplay.match.opponent import Opponent
from mcplay.match.preparation import preparing
from mcplay.match.terms import Progress, Terms
from mcplay.runs.q_table import QTable
from mcplay.storage import places, saves
from mcplay.storage.record import Records
from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.play.ladder import draw_ladder
from mcplay.tui.views import view_of
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.choice import Choice
from mcplay.tui.widgets.form import Field, Form
from mcplay.words import number, plural

_FRESH, _SAME_MAP = "(trained now)", "(this one)"

Agreed = tuple[Terms, list[Opponent]]


class OpponentForm(Form[Agreed]):
    DEFAULT_CSS = "OpponentForm #rungs { height: 8; }"

    class Advanced(Message):
        pass

    def __init__(self, terms: Terms, records: Records, at_once: bool) -> None:
        self._terms, self._records, self._eager = terms, records, at_once
        self._agents: dict[str, QTable] = dict([terms.agent] if terms.agent else [])
        self._preparation: Job[list[Opponent]] | None = None
        self._values: dict[str, str] = {}  # of this game's rungs, once they are known
        agent = "A saved agent, or one that is trained for this match."
        fields = [
            Field.of("kind", levels.OPPONENT),
            Field("rung", "Level", "Each goes wrong less often than the one below.", levels.RUNGS),
            Field("training", "Level", "", tuple(levels.TRAINING)),
            Field.of("length", levels.LENGTH),
            Field("maps", "New maps", levels.MAPS.help, [_SAME_MAP, *levels.MAP_KINDS]),
            Field("agent", "Agent", agent, [*self._agents, _FRESH]),
        ]
        # A save has no place on the ladder, and plays its best moves unless it is told otherwise.
        kind = "greedy" if terms.agent and terms.kind == levels.LADDER else terms.kind
        chosen = {"kind": kind, "length": terms.length, "maps": terms.maps}
        chosen["training" if terms.trains else "rung"] = terms.level
        super().__init__(f"Match: {terms.game.name}", "Play", fields, chosen)
        if kind == levels.LADDER:
            self.first_field = "rung"

    def body(self) -> ComposeResult:
        fields, *notes = super().body()
        yield fields
        yield Vertical(Canvas(self._paint_ladder), id="rungs")
        yield from notes

    def on_mount(self) -> None:
        self._find_saves()

    def on_unmount(self) -> None:
        if self._preparation:
            self._preparation.cancel()

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        maps = chosen.get("maps", _SAME_MAP)
        terms = Terms(self._terms.game, maps=None if maps == _SAME_MAP else maps)
        usual: dict[str, Any] = {"kind": "", "length": terms.usual_rounds}
        if view_of(terms.game).HAS_BOARD:
            usual["maps"] = _SAME_MAP
        if chosen["kind"] == levels.LADDER:
            usual["rung"] = levels.next_rung(self._records[terms.record_key].beaten)
        elif chosen["kind"] in levels.METHOD:
            if not terms.maps:
                usual["agent"] = chosen.get("agent", self.fields["agent"].choices[0])
            if usual.get("agent", _FRESH) == _FRESH:
                usual["training"] = levels.USUAL_TRAINING
        return usual

    def explain(self, field: Field, value: str) -> str:
        terms = self._terms
        if field.name == "training":
            episodes = replace(terms, level=value).episodes(terms.games[0])
            return f"It trains for {plural(episodes, 'episode')}."
        if field.name == "kind" and not terms.agent:
            return levels.KINDS[value]
        return field.help

    def read(self, values: dict[str, str]) -> tuple[Agreed | None, str]:
        name, maps = values.get("agent", _FRESH), values.get("maps", _SAME_MAP)
        if name != _FRESH and name not in self._agents:
            self._agents[name] = saves.load(places.save_path(name, self.app.saves)).table()
        terms = replace(
            self._terms,
            kind=values["kind"],
            level=values.get("rung") or values.get("training"),
            length=levels.LENGTH.check("length", values["length"]),
            agent=None if name == _FRESH else (name, self._agents[name]),
            maps=None if maps == _SAME_MAP else maps,
        )
        preparation = self._prepare(terms)
        opponents = preparation.result
        if opponents and not terms.maps:
            self._values = rung_values(terms.game)
        self.redraw()
        if opponents is None:
            return None, preparation.status
        if terms.maps:
            return (terms, opponents), f"{plural(terms.rounds, 'new map')}, with one walk on each."
        score = opponents[0].score
        best = f"Optimal play has {number(score.optimal_value)}."
        worth = f"Its exact value is {score}." if score.finishes else "It may never finish."
        return (terms, opponents), f"{worth} {best}"

    def action_submit(self) -> None:
        self._eager = True  # if the opponent is not ready yet, begin when it is
        super().action_submit()

    def on_opponent_form_advanced(self) -> None:
        if self._eager:
            self.perform("submit")
        else:
            self.review()

    def _prepare(self, terms: Terms) -> Job[list[Opponent]]:
        """Length makes no difference to an opponent, unless each round has its own."""
        before = self._terms if terms.maps else replace(self._terms, length=terms.length, maps=None)
        if self._preparation is None or terms != before or self._terms.maps != terms.maps:
            self._eager &= self._preparation is None
            self.on_unmount()
            self._preparation = preparing(
                partial(_with_the_ladder, terms),
                lambda: self.post_message(self.Advanced()),
                terms.untrained(terms.games[0]) if terms.trains else None,
            )
            self.app.enlist(self._preparation)
        self._terms = terms
        return self._preparation

    def _paint_ladder(self, sheet: Sheet) -> None:
        terms = self._terms
        values = None if terms.maps else self._values
        sheet.put(3, 0, "Ladder", "bold primary")
        if values:
            sheet.put(11, 0, f"exact value per {terms.game.episode_noun}", "muted")
        chosen = {levels.LADDER: terms.strength, levels.OPTIMAL: levels.RUNGS[-1]}.get(terms.kind)
        draw_ladder(sheet, 1, self._records[terms.record_key].beaten, chosen, values)

    @work(thread=True, exit_on_error=False)
    def _find_saves(self) -> None:
        choice, game = self.editors["agent"], self._terms.game
        assert isinstance(choice, Choice)
        for listed in saves.listing(places.saves_folder(self.app.saves)):
            if get_current_worker().is_cancelled:
                return
            if listed.spaces == game.spaces and listed.path.stem not in choice.choices:
                choice.choices.append(listed.path.stem)


def _with_the_ladder(terms: Terms, progress: Progress) -> list[Opponent]:
    """Any opponent's value is shown beside the ladder's, so those are worked out too."""
    if not terms.maps:
        rung_values(terms.game)
    return terms.opponents(progress)
