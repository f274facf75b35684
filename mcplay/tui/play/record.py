"""The player's record."""

import asyncio
import contextlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical

from mcplay.catalog import can_come_from_a_file, get_game, record_key
from mcplay.errors import McplayError
from mcplay.match.dealing import why_not_playable
from mcplay.mdp.game import Game
from mcplay.mdp.options import Recipe
from mcplay.storage.game_list import listed_games
from mcplay.storage.record import Record, Records
from mcplay.tui.page import Page
from mcplay.tui.pictures.facts import percent
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.pictures.windows import window
from mcplay.tui.play import record_pictures as pictures
from mcplay.tui.play.ladder import draw_ladder
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.widgets.pane import Pane


class RecordPage(Page):
    ABOUT = (
        "Accuracy is the share of your moves that were best, or a near tie. A trouble spot "
        "stays in the drill until you have got it right twice for each time you got it wrong."
    )
    DEFAULT_CSS = """
    RecordPage #overview { width: 28; }
    RecordPage #place { height: 7; }
    RecordPage #sums { height: 9; }
    RecordPage #lists { height: 2fr; }
    RecordPage #where { display: none; height: 3fr; }
    RecordPage.-framed #overview { width: 30; }
    RecordPage.-framed #place { height: 8; }
    RecordPage.-framed #sums { height: 10; }
    RecordPage.-wide #overview { width: 20%; min-width: 30; }
    RecordPage.-wide #lists { layout: horizontal; }
    RecordPage.-wide.-framed #progress-made { height: 2fr; }
    RecordPage.-wide.-framed.-mapped #where { display: block; }
    RecordPage.-unrepeated #troubles { display: none; }
    """
    BINDINGS: ClassVar[Bindings] = [
        key("t,enter", "drill", "Drill", "Practise these trouble spots."),
        key("down,right", "turn(1)", "Game", "Show the next game's record.", "↑↓"),
        quiet_key("up,left", "turn(-1)"),
    ]

    def __init__(self, game: Game, drill: Callable[[Game], None]) -> None:
        super().__init__()
        self.key, self._drill = record_key(game), drill
        self._records: Records = defaultdict(Record)
        self._keys = [self.key]
        self._games: dict[str, Game | None] = {self.key: game}  # None if it cannot be had

    @property
    def record(self) -> Record:
        return self._records[self.key]

    @property
    def game(self) -> Game | None:
        return self._games.get(self.key)

    def body(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="overview"):
                yield Pane(self._paint_games, "games")
                yield Vertical(Pane(self._paint_ladder, "ladder"), id="place")
                yield Vertical(Pane(self._paint_totals, "totals"), id="sums")
            with Vertical():
                yield Vertical(Pane(self._paint_trend, "trend"), id="progress-made")
                with Container(id="lists"):
                    yield Pane(lambda sheet: pictures.draw_matches(sheet, self.record), "matches")
                    yield Pane(self._paint_trouble, "troubles")
                yield Vertical(Pane(self._paint_map, "map"), id="where")

    def heading(self) -> list[str]:
        return ["Record", self.key]

    def on_screen_resume(self) -> None:
        self._records = self.app.records.read()
        self._keys = sorted({*self._keys, *self._records}, key=str.lower)
        self._show()

    def on_resize(self) -> None:
        self.set_class(self.query_one(Pane).framed, "-framed")

    def why_not(self, action: str) -> str:
        if action == "drill" and not self.record.owed:
            return "Nothing to drill: no mistake is waiting."
        if action == "drill" and self.game is None:
            return "This game is not at hand. Open it with mcplay play to drill it."
        if action == "turn" and len(self._keys) == 1:
            return "You have played no other game yet."
        return ""

    def action_turn(self, by: int) -> None:
        self.action_game((self._keys.index(self.key) + by) % len(self._keys))

    def action_game(self, index: int) -> None:
        self.key = self._keys[index]
        if self.key not in self._games and self.record.spots:
            self.run_worker(self._find(self.key))
        self._show()

    def action_drill(self) -> None:
        if self.game:
            self._drill(self.game)

    async def _find(self, wanted: str) -> None:
        """On a thread, as a game may have to be imported, built and solved."""
        self._games[wanted] = await asyncio.to_thread(_game_of, wanted, self.app.preferences.maps)
        self._show()

    def _show(self) -> None:
        """A pane that could have nothing to show gives up its room."""
        record, loading = self.record, self.key not in self._games
        self.set_class(bool(record.spots if loading else self.game and self.game.panels), "-mapped")
        self.set_class(bool(record.matches and not record.spots), "-unrepeated")
        self.redraw()
        self.refresh_bindings()

    def _paint_trend(self, sheet: Sheet) -> None:
        unjudged = self.record.matches and not self.record.decisions
        (pictures.draw_scores if unjudged else pictures.draw_trend)(sheet, self.record)

    def _paint_games(self, sheet: Sheet) -> None:
        sheet.put(0, 0, "Games", "bold primary")
        shown = window(len(self._keys), sheet.height - 1, self._keys.index(self.key))
        if len(shown) < len(self._keys):
            count = f"{self._keys.index(self.key) + 1} of {len(self._keys)}"
            sheet.put(sheet.width - len(count), 0, count, "muted")
        each = 3 if 3 * len(self._keys) < sheet.height else 1  # rows
        for y, index in zip(itertools.count(1, each), shown, strict=False):
            name = self._keys[index]
            cells = [("▶ " if name == self.key else "  ") + name]
            cells.append(percent(self._records[name].accuracy))
            ink = "bold accent on panel" if name == self.key else ""
            sheet.row(0, y, cells, [5 - sheet.width, 5], ink)
            if each > 1:
                sheet.put(2, y + 1, pictures.in_brief(self._records[name]), "muted")
            sheet.targets.append((Box(0, y, sheet.width, each), f"game({index})"))

    def _paint_ladder(self, sheet: Sheet) -> None:
        sheet.put(0, 0, "Ladder", "bold primary")
        if self.record.matches and not self.record.rounds:
            sheet.wrap(0, 1, sheet.width, "These matches have no ladder.", "muted")
        else:
            draw_ladder(sheet, 1, self.record.beaten)

    def _paint_totals(self, sheet: Sheet) -> None:
        pictures.draw_totals(sheet, self.record, self.game)

    def _paint_trouble(self, sheet: Sheet) -> None:
        sheet.put(0, 0, "Trouble spots", "bold primary")
        if self.game and self.record.spots:
            pictures.draw_trouble(sheet, self.record, self.game)
        else:
            sheet.wrap(0, 1, sheet.width, self._why_no_spots(), "muted")

    def _paint_map(self, sheet: Sheet) -> None:
        sheet.put(0, 0, "Where you go wrong", "bold primary")
        if self.game and self.game.panels:
            style = pictures.TroubleCells(self.record)
            looking = pictures.looking_at_trouble(self.record, self.game)._replace(numbered=True)
            draw_grid(sheet, Box(0, 1, sheet.width, sheet.height - 2), self.game, style, looking)
            sheet.centre(Box(0, sheet.height - 1, sheet.width, 1), style.legend(0))
            sheet.targets.clear()

    def _why_no_spots(self) -> str:
        if not self.record.spots:
            return (
                "Each map was new."
                if self.record.decisions
                else "Nothing yet. Play, and it fills in."
            )
        if self.key in self._games:
            return "This game is not at hand: its file may have changed or moved."
        return "Loading the game…"


def _game_of(wanted: str, maps: Sequence[str]) -> Game | None:
    """The game whose record has that key, if it can be made without running anyone's code."""
    for source in (wanted, *(listed.source for listed in listed_games(maps) if listed.own)):
        with contextlib.suppress(McplayError):
            if can_come_from_a_file(Recipe.named(source)):
                game = get_game(source)
                if record_key(game) == wanted and not why_not_playable(game):
                    return game
    return None
