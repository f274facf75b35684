"""Choosing an opponent from one list, whose exact values are filled in as they are found."""

from dataclasses import replace
from typing import ClassVar

from rich.cells import set_cell_size
from textual import on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.message import Message
from textual.widgets import Input, Static

from mcplay.errors import McplayError
from mcplay.games.registry import title_of
from mcplay.match import levels
from mcplay.match.opponent_list import ListedOpponent, OpponentList
from mcplay.match.opponents import Opponent
from mcplay.match.terms import Terms
from mcplay.storage import places
from mcplay.storage.record import Records
from mcplay.tui import keys
from mcplay.tui.pictures.sheet import Inked, clip
from mcplay.tui.play.widgets import rung_mark
from mcplay.tui.surface import Bindings
from mcplay.tui.views import view_of
from mcplay.tui.widgets.choice import Choice
from mcplay.tui.widgets.dialog import Button, Dialog
from mcplay.tui.widgets.text import Menu, styled

_SAME_MAP = "no"
_KIND, _NAME, _VALUE = 8, 38, 13  # columns

Agreed = tuple[Terms, list[Opponent]]


class OpponentForm(Dialog[Agreed]):
    AUTO_FOCUS: ClassVar[str | None] = "Menu"
    BINDINGS: ClassVar[Bindings] = [
        keys.NEXT_PART.unlisted("app.focus_next"),
        keys.PREVIOUS_PART.unlisted("app.focus_previous"),
        keys.DOWN.unlisted("app.focus_next"),
        keys.UP.unlisted("app.focus_previous"),
    ]

    class Advanced(Message):
        pass

    def __init__(self, terms: Terms, records: Records, at_once: bool) -> None:
        """It opens on the opponent of `terms`. `at_once` begins as soon as that one is ready."""
        buttons = Button("enter", "Play", "play"), Button("tab", "Next part", "app.focus_next")
        super().__init__(f"Match: {title_of(terms.game)}", *buttons, cancel="Cancel")
        self._terms, self._records, self._error = terms, records, ""
        self._list = self._list_for(terms)
        self._awaited = self._list.wanted if at_once else None
        self._menu, self._heading, self._about = Menu(), Static(id="columns"), Static(id="help")
        self._length = Input(str(terms.length or ""), compact=True)
        self._length.cursor_blink = False  # an idle screen does no work
        self._maps = Choice([_SAME_MAP, *levels.MAP_KINDS], "maps")
        self._maps.value = terms.maps or _SAME_MAP

    def body(self) -> ComposeResult:
        game = self._terms.game
        yield from (self._heading, self._menu, self._about)
        yield HorizontalGroup(Static(levels.LENGTH.label, classes="label"), self._length)
        if view_of(game).HAS_BOARD:
            yield HorizontalGroup(Static(levels.MAPS.label, classes="label"), self._maps)

    def on_mount(self) -> None:
        self._start()

    def on_unmount(self) -> None:
        self._list.job.cancel()

    @property
    def chosen(self) -> ListedOpponent:
        return self._list.rows[self._menu.highlighted or 0]

    def action_play(self) -> None:
        """If the opponent is not ready yet, the match begins when it is."""
        self._awaited = self._list.wanted = self.chosen
        self._show()

    @on(Menu.OptionSelected)
    @on(Input.Submitted)
    def _entered(self) -> None:
        self.action_play()

    @on(Menu.OptionHighlighted)
    def _moved(self) -> None:
        self._list.wanted = self.chosen
        self._show()

    def on_opponent_form_advanced(self) -> None:
        self._show()

    @on(Input.Changed)
    @on(Choice.Changed)
    def _change_terms(self) -> None:
        typed, before = self._length.value.strip(), self._terms
        maps = None if self._maps.value == _SAME_MAP else self._maps.value
        try:
            length = levels.LENGTH.check("Length", typed) if typed else None
            agent = None if maps else self.chosen.terms.agent
            self._terms = replace(self.chosen.terms, length=length, maps=maps, agent=agent)
        except McplayError as error:
            self._error, self._awaited = str(error), None
        else:
            self._error = ""
            # Length makes no difference to an opponent, unless each round has its own map.
            if maps != before.maps or (maps and length != before.length):
                self._list.job.cancel()
                self._list = self._list_for(self._terms)
                self._start()
        self._show()

    def _list_for(self, terms: Terms) -> OpponentList:
        if terms.kind == levels.LADDER and not terms.level and not terms.agent:
            terms = replace(terms, level=levels.next_rung(self._records[terms.record_key].beaten))
        folder = places.saves_folder(self.app.saves)
        return OpponentList(terms, folder, lambda: self.post_message(self.Advanced()))

    def _start(self) -> None:
        rows = self._list.rows
        self._menu.show([self._parts(row) for row in rows], rows.index(self._list.wanted))
        self._length.placeholder = str(self._terms.usual_rounds)
        value = "mean exact value" if self._terms.maps else "exact value"
        self._heading.update(styled((value.rjust(1 + _KIND + _NAME + _VALUE), "muted")))
        self.app.enlist(self._list.job)
        self._show()

    def _show(self) -> None:
        self._menu.show([self._parts(row) for row in list(self._list.rows)])
        row = self.chosen
        if error := self._error or row.error or self._list.failure:
            self._awaited = None
            self._about.update(styled((f"✗ {error}", "error")), layout=False)
        elif row is self._awaited and row.opponents:
            self.action_close((replace(row.terms, length=self._terms.length), row.opponents))
        elif row is self._awaited:
            self._about.update(styled(("The match begins once it is ready.", "")), layout=False)
        else:
            self._awaited = None
            self._about.update(styled((row.about, "muted")), layout=False)

    def _parts(self, row: ListedOpponent) -> list[Inked]:
        terms = row.terms
        kind = "ladder" if terms.rung else "yours" if terms.agent else "agent"
        beaten = self._records[terms.record_key].beaten
        mark, ink = rung_mark(terms.rung, beaten) if terms.rung else ("", "")
        value = row.score.brief if row.score else "✗" if row.error else row.progress
        return [
            (kind.ljust(_KIND), "muted"),
            (set_cell_size(clip(row.name, _NAME), _NAME), ""),
            (value.rjust(_VALUE), "" if row.score else "muted"),
            (f"  {mark}", ink),
        ]
