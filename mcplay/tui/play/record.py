"""The player's record."""

import asyncio
import contextlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.message import Message
from textual.widgets import Static

from mcplay.catalog import can_come_from_a_file, get_game, record_key
from mcplay.errors import McplayError
from mcplay.games.registry import title_of
from mcplay.match.round import decimals_shown, why_not_playable
from mcplay.match.terms import Terms
from mcplay.mdp.game import Game
from mcplay.mdp.panels import Slices
from mcplay.mdp.recipe import Recipe
from mcplay.solver.optimum import solve
from mcplay.storage.preferences import listed_games
from mcplay.storage.record import MatchResult, Record, Records, Spot
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.pictures.facts import fixed, percent
from mcplay.tui.pictures.points import Line, draw_points
from mcplay.tui.pictures.sheet import Box, Inked, Sheet, clip
from mcplay.tui.pictures.walkers import AGENT, PERSON
from mcplay.tui.play.widgets import LADDER_ROWS, FactRows, Facts, ladder_rows
from mcplay.tui.surface import Bindings
from mcplay.tui.views import view_of
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import UNSEEN, CellStyle, Looking
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.table import RowPicker, Rows
from mcplay.tui.widgets.text import Menu, framed, styled
from mcplay.words import amount, compact, number

_COLUMNS_PER_POINT = 4
_MOST_ROWS = 200  # of a table, so that a long record opens at once


class _Games(Menu):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A game's record is shown as soon as it is chosen, so there is nothing to open."""
        return action != "select"


class RecordPage(Page):
    ABOUT = (
        "Accuracy is the share of your moves that were best, or a near tie. A trouble spot "
        "stays in the drill until you have got it right twice for each time you got it wrong."
    )
    AUTO_FOCUS: ClassVar[str | None] = "#games Menu"
    BINDINGS: ClassVar[Bindings] = [
        keys.DRILL.does("drill", "Practise these trouble spots."),
        keys.NEXT_PART.does("app.focus_next", "Go to the next list."),
        keys.PREVIOUS_PART.unlisted("app.focus_previous"),
    ]
    FOOTER = ("drill",)

    @dataclass
    class RungChosen(Message):
        """The app begins this match, as a match leads to Play, and Play to the record."""

        terms: Terms

    def __init__(self, game: Game, drill: Callable[[Game], None]) -> None:
        super().__init__()
        self.key, self._drill = record_key(game), drill
        self._records: Records = defaultdict(Record)
        self._keys = [self.key]
        self._games: dict[str, Game | None] = {self.key: game}  # None if it cannot be had
        self._game_menu, self._ladder = _Games(id="game-list"), Menu(id="rungs")
        self._totals = Facts(classes="frame")
        self._matches = RowPicker("match-list")
        self._troubles = RowPicker("spots")

    @property
    def record(self) -> Record:
        return self._records[self.key]

    @property
    def game(self) -> Game | None:
        return self._games.get(self.key)

    def body(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="overview"):
                yield framed("Games", self._game_menu, id="games")
                yield framed("Ladder", self._ladder, id="ladder")
                yield self._totals
            with Vertical():
                yield framed("", Static(classes="note"), Canvas(self._paint_trend), id="trend")
                with Container(id="lists"):
                    yield framed("", Static(classes="note"), self._matches, id="matches")
                    yield framed("", Static(classes="note"), self._troubles, id="troubles")
                yield framed("Where you go wrong", Canvas(self._paint_map), id="where")

    def heading(self) -> list[str]:
        return ["Record", title_of(self.key)]

    def on_screen_resume(self) -> None:
        self._records = self.app.records.read()
        self._keys = sorted({*self._keys, *self._records}, key=lambda key: title_of(key).lower())
        self._show()
        self._game_menu.highlighted = self._keys.index(self.key)

    def on_resize(self) -> None:
        self.call_after_refresh(self._show)

    def why_not(self, action: str) -> str:
        if action == "drill" and not self.record.owed:
            return "Nothing to drill: no mistake is waiting."
        if action == "drill" and self.game is None:
            return "This game is not at hand. Open it with mcplay play to drill it."
        return ""

    def action_drill(self) -> None:
        if self.game:
            self._drill(self.game)

    def action_take_on(self, rung: str) -> None:
        async def begin() -> None:
            if self.game:
                self.post_message(self.RungChosen(Terms(self.game, level=rung)))
            else:
                self.app.refuse("This game is not at hand. Open it with mcplay match to play it.")

        self.converse(begin)

    @on(Menu.OptionHighlighted, "#game-list")
    def _game_chosen(self) -> None:
        if (key := self._keys[self._game_menu.highlighted or 0]) != self.key:
            self.key = key
            if key not in self._games:
                self.run_worker(self._find(key))
            self._show()

    @on(Menu.OptionSelected, "#rungs")
    def _rung_chosen(self, event: Menu.OptionSelected) -> None:
        self.perform(f"take_on({LADDER_ROWS[event.option_index]!r})")

    @on(RowPicker.RowHighlighted, "#spots")
    def _spot_chosen(self) -> None:
        self.redraw()

    async def _find(self, wanted: str) -> None:
        """On a thread, as a game may have to be imported, built and solved."""
        self._games[wanted] = await asyncio.to_thread(_game_of, wanted, self.app.preferences.maps)
        self._show()

    def _show(self) -> None:
        """A panel that could have nothing to show gives up its room."""
        record, loading = self.record, self.key not in self._games
        mapped = record.spots if loading else self.game and self.game.panels
        self.update_classes(
            {
                "-mapped": bool(mapped),
                "-unrepeated": bool(record.matches and not record.spots),
                "-unmatched": not record.matches,
            }
        )
        self._game_menu.show([self._game_row(key) for key in self._keys])
        self._ladder.show(ladder_rows(record.beaten, {}))
        self.query_one("#ladder").display = not _is_blind(record)
        self._totals.show(_totals(record, self.game), "Totals")
        self._show_trend()
        self._show_matches()
        self._show_trouble()
        self.redraw()

    def _head(self, panel: str, title: str, detail: str = "", empty: str = "") -> None:
        """`empty` says why the panel has nothing in it, and takes the place of its contents."""
        frame = self.query_one(f"#{panel}")
        frame.border_title = styled((title, ""), (f" {detail}" if detail else "", "muted"))
        note, contents = frame.query_one(Static), frame.children[1]
        note.update(empty)
        note.display, contents.display = bool(empty), not empty

    def _game_row(self, key: str) -> list[Inked]:
        width = max(self._game_menu.size.width - 8, 1)  # the rest is for the figure and the edges
        accuracy = percent(self._records[key].accuracy)
        return [(clip(title_of(key), width).ljust(width), ""), (accuracy.rjust(5), "muted")]

    def _trend(self) -> list[tuple[int, float]]:
        width = self.query_one("#trend").size.width
        return self.record.trend(max(width // _COLUMNS_PER_POINT, 2))

    def _show_trend(self) -> None:
        record, trend = self.record, self._trend()
        if _is_blind(record):
            self._head("trend", "Score per walk", f"{PERSON.sign} you  {AGENT.sign} agent")
        elif len(trend) < 2:
            self._head("trend", "Accuracy", empty="Its trend appears after 15 judged moves.")
        else:
            (before, _), (made, lately) = trend[-2:]
            last = f"{percent(lately)} in the last {made - before:,}"
            self._head("trend", "Accuracy", f"{percent(record.accuracy)} in all, {last}")

    def _show_matches(self) -> None:
        matches = self.record.matches
        counts = Counter(match.outcome for match in matches)
        tally = ", ".join(f"{word} {counts[word]:,}" for word in ("won", "drew", "lost"))
        if not matches:
            self._head("matches", "Matches", empty="None yet. Choose an opponent on the ladder.")
            return
        self._head("matches", "Matches", tally)
        headings = ["against", "", "you", "agent", "cost", "its cost", "day"]
        kept = len(headings) if self.has_class("-wide") else 4
        rows = [_match_row(match)[:kept] for match in reversed(matches[-_MOST_ROWS:])]
        self._matches.show(Rows(headings[:kept], rows, names=2))

    def _trouble(self) -> list[tuple[int, Spot]]:
        live = set(self.game.live.tolist()) if self.game else set()
        return [(state, spot) for state, spot in self.record.trouble if state in live][:_MOST_ROWS]

    def _show_trouble(self) -> None:
        game, trouble, due = self.game, self._trouble(), len(self.record.owed)
        if not game or not trouble:
            self._head("troubles", "Trouble spots", empty=self._why_no_trouble())
            return
        self._head("troubles", "Trouble spots", f"{due:,} to drill" if due else "")
        best, rows = solve(game).actions, []
        for state, spot in trouble:
            row = [game.describe(state), game.action_name(best[state])]
            row += [f"{spot.wrong:,} of {spot.met:,}", number(spot.cost)]
            rows.append([*row, f"{spot.owed} more" if spot.owed else "✓"])
        self._troubles.show(Rows(["where", "best", "wrong", "cost", "drill"], rows, names=2))

    def _why_no_trouble(self) -> str:
        if not self.record.decisions:
            return "Nothing yet. Play, and it fills in."
        if not self.record.spots:
            return "Each map was new."
        if self.game:
            return "No mistakes so far."
        if self.key in self._games:
            return "This game is not at hand: its file may have changed or moved."
        return "Loading the game…"

    def _paint_trend(self, sheet: Sheet) -> None:
        if _is_blind(self.record):
            _draw_scores(sheet, self.record.matches)
        elif len(trend := self._trend()) > 1:
            moves, shares = zip(*trend, strict=True)
            line, labels = Line("●", "accent", shares), [compact(made) for made in moves]
            draw_points(sheet, sheet.box, [line], "moves", labels, percent, best=1)

    def _paint_map(self, sheet: Sheet) -> None:
        """The cursor is on the chosen spot while its list is lit, or if only a slice is seen."""
        if not self.game or not self.game.panels:
            return
        style, looking, trouble = _TroubleCells(self.record), Looking(), self._trouble()
        if trouble and (self._troubles.has_focus or isinstance(self.game.panels, Slices)):
            looking = Looking(trouble[min(self._troubles.cursor_row, len(trouble) - 1)][0])
        draw_grid(sheet, sheet.box._replace(height=sheet.height - 1), self.game, style, looking)
        sheet.centre(Box(0, sheet.height - 1, sheet.width, 1), style.legend(0))
        sheet.targets.clear()


class _TroubleCells(CellStyle):
    """How often the person has gone wrong there."""

    def __init__(self, record: Record) -> None:
        self._spots = record.spots

    def cell(self, observation: int, width: int) -> Inked:
        spot = self._spots.get(observation)
        if spot is None:
            return UNSEEN
        if spot.wrong:
            return f"{min(spot.wrong, 9)}×", "bold background on error" if spot.owed else "on warm"
        return "✓", "on cool"

    def legend(self, width: int) -> list[Inked]:
        return [("✓ right  2× wrong twice  · not met", "muted")]


def _is_blind(record: Record) -> bool:
    """A blind match has no moves that could be judged, and no ladder."""
    return bool(record.matches and not record.rounds)


def _totals(record: Record, game: Game | None) -> FactRows:
    if _is_blind(record):
        return [("matches", f"{len(record.matches):,}")]
    decimals = decimals_shown(game) if game else 2
    rows = [(f"{game.episode_noun if game else 'walk'}s", f"{record.rounds:,}")]
    if game and view_of(game).COUNTS_WINS:
        rows.append(("won, lost", f"{record.wins:,}, {record.losses:,}"))
    rows.append(("score", amount(record.score, signed=True)))
    if game:
        expected = record.rounds * solve(game).value
        rows.append(("optimal play", fixed(expected, decimals, signed=True)))
    rows.append(("mistakes cost", fixed(record.cost, decimals)))
    return [*rows, ("moves", f"{record.decisions:,}"), ("accuracy", percent(record.accuracy))]


def _match_row(match: MatchResult) -> list[str]:
    name = match.opponent + (" ✓" if match.beaten else "")
    its = "lost" if match.its_score is None else amount(match.its_score, signed=True)
    costs = ["–" if cost is None else amount(cost) for cost in (match.cost, match.its_cost)]
    return [name, match.outcome, amount(match.score, signed=True), its, *costs, match.day]


def _draw_scores(sheet: Sheet, matches: list[MatchResult]) -> None:
    latest = matches[-max(sheet.width // _COLUMNS_PER_POINT, 1) :]
    lines = [
        Line(PERSON.sign, PERSON.ink, [m.score / max(m.rounds, 1) for m in latest]),
        Line(AGENT.sign, AGENT.ink, [(m.its_score or 0) / max(m.rounds, 1) for m in latest]),
    ]
    labels = [str(n + 1) for n in range(len(matches))][-len(latest) :]
    best = max(max(line.values) for line in lines)
    draw_points(sheet, sheet.box, lines, "match", labels, lambda value: f"{value:z.0f}", best)


def _game_of(wanted: str, maps: Sequence[str]) -> Game | None:
    """The game whose record has that key, if it can be made without running anyone's code."""
    for source in (wanted, *(listed.source for listed in listed_games(maps) if listed.own)):
        with contextlib.suppress(McplayError):
            if can_come_from_a_file(Recipe.named(source)):
                game = get_game(source)
                if record_key(game) == wanted and not why_not_playable(game):
                    return game
    return None
