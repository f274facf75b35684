"""Home: the games, the chosen one's picture, and what can be done with it."""

import asyncio
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from mcplay.errors import McplayError
from mcplay.storage.recovery import Recovered, recover
from mcplay.tui.home import menu
from mcplay.tui.home.game_picker import GamePicker
from mcplay.tui.home.menu import MENU
from mcplay.tui.page import Page
from mcplay.tui.pictures.cards import draw_hand
from mcplay.tui.pictures.facts import percent
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.text import KeyButton, Menu, lines, styled
from mcplay.words import plural

_TAGLINE = "Monte Carlo learning, measured against the truth."
_LOGO = (
    "                  ▄▄             ",
    "█▀▄▀▄ ▄▀▀▀  █▀▀▄   █   ▀▀▀▄ █   █",
    "█ █ █ █     █  █   █  ▄▀▀▀█ ▀▄ ▄▀",
    "▀ ▀ ▀  ▀▀▀  █▀▀   ▀▀▀  ▀▀▀▀  ▄█  ",
)
_CARD_SIZES = ((17, 11), (13, 9), (11, 7), (7, 5))


class Home(Page):
    ABOUT = "Choose a game on the left, then what to do with it. Everything can be clicked too."
    AUTO_FOCUS = "GamePicker"
    BINDINGS: ClassVar[Bindings] = [
        key("right,left,tab,shift+tab", "app.focus_next", "Switch list", "Light the other.", "←→"),
        *(quiet_key(item.key, f"open({i})", item.name, item.tip) for i, item in enumerate(MENU)),
        key("n", "new_map", "New map", "Draw a map of your own."),
        quiet_key("u", "rules", "Rules", "Choose this game's rules."),
        quiet_key("c", "carry_on", "Continue", "Go back to the last run, game or map."),
        quiet_key("t", "drill", "Drill", "Practise the situations that you got wrong."),
        key("q", "quit", "Quit"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.picker = GamePicker()
        self._menu = Menu(_menu_rows(), id="choices")
        self._menu.border_title = "Menu"
        self._previewing = False

    def body(self) -> ComposeResult:
        yield Static(_logo(), id="logo")
        with Horizontal():
            with Vertical(id="left"):
                with Vertical(id="games", classes="frame") as frame:
                    frame.border_title = "Games"
                    yield self.picker
                    yield KeyButton("n", "Draw a map…", "new_map")
                with Vertical(id="waiting", classes="frame") as frame:
                    frame.border_title = "Waiting for you"
                    yield KeyButton("c", "Continue", "carry_on")
                    yield KeyButton("t", "Drill", "drill")
            with Vertical():
                with Horizontal(id="game", classes="frame"):
                    yield Canvas(self._paint_picture, "picture")
                    with Vertical(id="description"):
                        yield Static(id="summary")
                        yield KeyButton("u", "Rules", "rules", id="rules")
                        yield Static(id="facts")
                yield self._menu

    def heading(self) -> list[str]:
        return ["Home"]

    def status(self) -> list[Part]:
        return [(_TAGLINE, "muted")] if self.has_class("-short") else []  # else the logo has it

    def on_mount(self) -> None:
        self._update()
        self.app.after_first_frame(lambda: self.run_worker(self._offer_recovered()))

    def on_screen_resume(self) -> None:
        self.app.after_first_frame(self._look_again)

    def why_not(self, action: str) -> str:
        if action == "rules" and len(self.picker.variants) < 2 and not self.picker.has_options:
            return f"{self.picker.listed.title} has one set of rules."
        if action == "carry_on" and not menu.to_continue(self.app.preferences.last):
            return "There is nothing to continue yet."
        if action == "drill" and not self.picker.due():
            return "Nothing is due. What you get wrong in Play comes here."
        return "This is the first screen. q quits." if action == "back" else ""

    @on(Menu.OptionHighlighted, "GamePicker")
    def _game_chosen(self) -> None:
        self.app.after_first_frame(self._show)

    @on(Menu.OptionSelected, "#choices")
    def _item_chosen(self, event: Menu.OptionSelected) -> None:
        self.perform(f"open({event.option_index})")

    def action_rules(self) -> None:
        async def choose() -> None:
            from mcplay.tui.play.rules import RulesForm

            game = await self.ask(RulesForm(self.picker.chosen.game))
            if game and game.recipe:
                self.picker.set_rules(game.recipe.pairs)
                self._show()

        if self.picker.has_options:
            self.converse(choose)
        else:
            self.picker.next_rules()
            self._show()

    def action_open(self, index: int) -> None:
        self._menu.highlighted = index
        self._open(partial(MENU[index].open, self.app, self.picker.chosen))

    def action_new_map(self) -> None:
        self._open(partial(menu.new_map, self.app))

    def action_carry_on(self) -> None:
        if last := menu.to_continue(self.app.preferences.last):
            self._open(partial(menu.carry_on, self.app, *last))

    def action_drill(self) -> None:
        if due := self.picker.due():
            self._open(partial(menu.drill, self.app, due[0].chosen))

    def _open(self, open_it: Callable[[], object]) -> None:
        self.app.prefer(game=self.picker.listed.source)
        try:
            open_it()
        except McplayError as error:
            self.app.complain(str(error))

    def _look_again(self) -> None:
        from mcplay.lessons import course

        if self.is_active:
            self.picker.look_again()
            if course.finished(self.app.warn_once):
                self._menu.show(_menu_rows(course.offer(self.app.warn_once)))
            self._show()

    def _show(self) -> None:
        """Show what is known of the chosen game, and find out the rest."""
        self._update()
        if not self._previewing:
            self._previewing = True
            self.run_worker(self._make_previews())

    async def _make_previews(self) -> None:
        """On a thread, and only while Home is in front."""
        try:
            while self.is_active and (make := self.picker.next_preview()):
                await asyncio.to_thread(make)
                self._update()
            await asyncio.to_thread(_load_screens)
        finally:
            self._previewing = False
        if self.is_active and self.picker.next_preview():
            self._show()

    async def _offer_recovered(self) -> None:
        found = await asyncio.to_thread(recover, self.app.saves, self.app.warn_once)
        self._look_again()  # a map may have been recovered too
        if found and self.is_active:
            self.converse(lambda: self._ask_to_resume(found))
        elif found:
            self.app.say(" ".join(map(str, found)), 15)

    async def _ask_to_resume(self, found: list[Recovered]) -> None:
        from mcplay.tui.widgets.dialog import Question

        first = found[0]
        more = f" Saves has all {len(found)} that were recovered." if found[1:] else ""
        if await self.ask(Question("Recovered", f"{first}{more}", [("r", "Resume")], "Later")):
            left = max(first.goal - first.episodes, 0)
            menu.resume(self.app, first.path, left or None, paused=not left)

    def _update(self) -> None:
        self.picker.show_games()
        self._describe_game()
        self._show_waiting()
        self.redraw()

    def _describe_game(self) -> None:
        listed, preview = self.picker.listed, self.picker.preview
        self.query_one("#game").border_title = styled((listed.title, ""))
        self.query_one("#picture").display = bool(listed.cards or not preview or preview.board)
        rules = self.query_one("#rules", KeyButton)
        rules.display = not self.why_not("rules")
        rules.show(f"Rules: {listed.rules or ', '.join(self.picker.chosen.options) or 'the usual'}")
        summary, facts = [(listed.about, "")], []
        if preview and preview.fault:
            summary.insert(0, (preview.fault, "error"))
        if preview and (record := self.picker.record(preview)).decisions:
            rounds = plural(record.rounds, preview.episode_noun)
            facts.append((f"You: {rounds}, {percent(record.accuracy)} right", "success"))
        if preview:
            facts.append((preview.size, "muted"))
        self.query_one("#summary", Static).update(lines(summary))
        self.query_one("#facts", Static).update(lines(facts))

    def _show_waiting(self) -> None:
        last, due = menu.to_continue(self.app.preferences.last), self.picker.due()
        carry_on, drill = self.query("#waiting KeyButton").results(KeyButton)
        carry_on.disabled, drill.disabled = not last, not due
        if last:
            verb, chosen = last
            title = Path(chosen.source).stem if verb == "resume" else self.picker.title_of(chosen)
            carry_on.show("Continue", f"{verb.capitalize()} {title}")
        else:
            carry_on.show("Continue", "Nothing yet.")
        if due:
            in_all = f", {sum(one.situations for one in due):,} in all" if due[1:] else ""
            drill.show(f"Drill{in_all}", f"{due[0].title}: {due[0].situations:,}")
        else:
            drill.show("Drill", "Nothing is due.")

    def _paint_picture(self, sheet: Sheet) -> None:
        if self.picker.listed.cards:
            _draw_cards(sheet, self.picker.listed.cards)
        elif self.picker.preview:
            self.picker.preview.draw(sheet, sheet.box)


def _logo() -> Content:
    rows = [styled((line[:11], "accent"), (line[11:], "primary")) for line in _LOGO]
    rows[2] += styled((f"    {_TAGLINE}", "muted"))
    return Content("\n").join(rows)


def _menu_rows(lessons_tip: str = "") -> list[list[Part]]:
    rows = []
    for item in MENU:
        tip = lessons_tip if lessons_tip and item.name == "Lessons" else item.tip
        rows.append([(f"{item.key} ", "bold accent"), (f"{item.name:<12}", "bold"), (tip, "muted")])
    return rows


def _draw_cards(sheet: Sheet, cards: str) -> None:
    """`cards` is as in "? K♥ A♠", where ? is face down."""
    sheet.fill(sheet.box, "on felt")
    faces = [None if card == "?" else (card[:-1], card[-1]) for card in cards.split()]
    fitting = (s for s in _CARD_SIZES if s[1] + 2 <= sheet.height and 3 * s[0] + 6 <= sheet.width)
    width, height = next(fitting, _CARD_SIZES[-1])
    draw_hand(sheet, Box(1, (sheet.height - height) // 2, sheet.width - 2, height), faces, width)


def _load_screens() -> None:
    """While the menu is being read, load what its choices will need."""
    import_module("mcplay.tui.watch.watch")
