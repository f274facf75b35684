"""The home screen. It appears before NumPy is imported, and the games' pictures follow."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult

from mcplay.errors import McplayError
from mcplay.files.recovery import Recovered, recover
from mcplay.tui.pictures import home_panes as panes
from mcplay.tui.pictures.facts import percent
from mcplay.tui.pictures.home_panes import Layout, Row
from mcplay.tui.pictures.sheet import Box, Part, Sheet, clip
from mcplay.tui.screens import home_menu
from mcplay.tui.screens.game_picker import GamePicker
from mcplay.tui.screens.home_menu import MENU
from mcplay.tui.screens.page import Page
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.widgets.canvas import Canvas
from mcplay.words import plural


class Home(Page):
    ABOUT = "Choose a game on the left, then what to do with it. Everything can be clicked too."
    BINDINGS: ClassVar[Bindings] = [
        key("down", "point(1)", "Choose", "Move in the list that is lit.", "↑↓"),
        quiet_key("up", "point(-1)"),
        key("right,left,tab,shift+tab", "switch", "Switch list", "Light the other list.", "←→"),
        key("enter,space", "enter", "Open", "Open what is chosen.", "enter"),
        *(quiet_key(item.key, f"open({i})", item.name, item.tip) for i, item in enumerate(MENU)),
        key("n", "new_map", "New map", "Draw a map of your own."),
        quiet_key("u", "rules", "Rules", "Choose this game's rules."),
        quiet_key("c", "carry_on", "Continue", "Go back to the last run, game or map."),
        quiet_key("t", "drill", "Drill", "Practise the situations that you got wrong."),
        key("q", "quit", "Quit"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.picker = GamePicker(self.app)
        self.item, self.in_menu = 0, False
        self._previewing = False
        self._tips = {item.key: item.tip for item in MENU}

    def body(self) -> ComposeResult:
        yield Canvas(self._paint, "menu")

    def heading(self) -> list[str]:
        return ["Home"]

    def status(self) -> list[Part]:
        has_logo = Layout.of(self.size.width, self.size.height - 2, len(MENU)).logo.height
        return [] if has_logo else [(panes.TAGLINE, "muted")]

    def on_mount(self) -> None:
        self.app.after_first_frame(lambda: self.run_worker(self._offer_recovered()))

    def on_screen_resume(self) -> None:
        self.app.after_first_frame(self._look_again)

    def why_not(self, action: str) -> str:
        if action == "rules" and len(self.picker.variants) < 2 and not self.picker.has_options:
            return f"{self.picker.listed.title} has one set of rules."
        if action == "carry_on" and not home_menu.to_continue(self.app.preferences.last):
            return "There is nothing to continue yet."
        if action == "drill" and not self.picker.due():
            return "Nothing is due. What you get wrong in Play comes here."
        return "This is the first screen. q quits." if action == "back" else ""

    def action_point(self, by: int) -> None:
        if self.in_menu:
            self.item = (self.item + by) % len(MENU)
        else:
            self.picker.turn(by)
        self._show()

    def action_switch(self) -> None:
        self.in_menu = not self.in_menu
        self.redraw()

    def action_enter(self) -> None:
        if self.in_menu:
            self.action_open(self.item)
        else:
            self.action_switch()

    def action_game(self, index: int) -> None:
        self.in_menu = False
        self.picker.choose(index)
        self._show()

    def action_rules(self) -> None:
        async def choose() -> None:
            from mcplay.tui.dialogs.rules import RulesForm

            game = await self.ask(RulesForm(self.picker.chosen.game))
            if game and game.recipe:
                self.picker.set_options(game.recipe.pairs)
                self._show()

        if self.picker.has_options:
            self.converse(choose)
        else:
            self.picker.next_rules()
            self._show()

    def action_open(self, index: int) -> None:
        self.item = index
        self._open(partial(MENU[index].open, self.app, self.picker.chosen))

    def action_new_map(self) -> None:
        self._open(partial(home_menu.new_map, self.app))

    def action_carry_on(self) -> None:
        if last := home_menu.to_continue(self.app.preferences.last):
            self._open(partial(home_menu.carry_on, self.app, *last))

    def action_drill(self) -> None:
        if due := self.picker.due():
            self._open(partial(home_menu.drill, self.app, due[0].chosen))

    def on_mouse_scroll_down(self) -> None:
        self.action_point(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_point(-1)

    def _open(self, open_it: Callable[[], object]) -> None:
        self.app.prefer(game=self.picker.listed.source)
        self.redraw()
        try:
            open_it()
        except McplayError as error:
            self.app.complain(str(error))

    def _look_again(self) -> None:
        from mcplay.lessons import course

        if self.is_active:
            self.picker.look_again()
            if course.finished(self.app.warn_once):
                self._tips["l"] = course.offer(self.app.warn_once)
            self._show()

    def _show(self) -> None:
        self.redraw()
        if not self._previewing:
            self._previewing = True
            self.run_worker(self._make_previews())

    async def _make_previews(self) -> None:
        """On a thread, and only while Home is in front."""
        try:
            while self.is_active and (make := self.picker.next_preview()):
                await asyncio.to_thread(make)
                self.redraw()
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
        from mcplay.tui.dialogs.dialog import Question

        first = found[0]
        more = f" Saves has all {len(found)} that were recovered." if found[1:] else ""
        if await self.ask(Question("Recovered", f"{first}{more}", [("r", "Resume")], "Later")):
            left = max(first.goal - first.episodes, 0)
            home_menu.resume(self.app, first.path, left or None, paused=not left)

    def _paint(self, sheet: Sheet) -> None:
        layout, picker = Layout.of(sheet.width, sheet.height, len(MENU)), self.picker
        if layout.logo.height:
            panes.draw_logo(sheet, layout.logo)
        room = panes.draw_frame(sheet, layout.games, "Games", not self.in_menu)
        rows = [*picker.rows(), Row([("n ", "bold accent"), ("Draw a map…", "muted")], "new_map")]
        panes.draw_list(sheet, room, rows, picker.index, not self.in_menu)
        self._paint_game(sheet, panes.draw_frame(sheet, layout.game, picker.listed.title))
        room = panes.draw_frame(sheet, layout.menu, "Menu", self.in_menu)
        rows = [
            Row(
                [
                    (f"{i.key} ", "bold accent"),
                    (f"{i.name:<12}", "bold"),
                    (self._tips[i.key], "muted"),
                ],
                f"open({n})",
            )
            for n, i in enumerate(MENU)
        ]
        panes.draw_list(sheet, room, rows, self.item, self.in_menu)
        self._paint_next(sheet, panes.draw_frame(sheet, layout.next, "Waiting for you"))

    def _paint_game(self, sheet: Sheet, box: Box) -> None:
        listed, preview = self.picker.listed, self.picker.preview
        picture, words = panes.split_card(box)
        if listed.cards:
            panes.draw_cards(sheet, picture, listed.cards)
        elif preview and preview.board:
            preview.draw(sheet, picture)
        elif preview:
            words = Box(box.x + 1, box.y, box.width - 2, box.height)

        said = [Row([(listed.about, "")], "")]
        if preview and preview.fault:
            said.insert(0, Row([(preview.fault, "error")], ""))
        if not self.why_not("rules"):
            rules = listed.rules or ", ".join(self.picker.chosen.options) or "the usual"
            said.append(Row([("u ", "bold accent"), (f"Rules: {rules}", "primary")], "rules"))
        if preview and (record := self.picker.record(preview)).decisions:
            rounds = plural(record.rounds, preview.episode_noun)
            said.append(Row([(f"You: {rounds}, {percent(record.accuracy)} right", "success")], ""))
        if preview and preview.size:
            said.append(Row([(preview.size, "muted")], ""))
        panes.draw_words(sheet, words, said)

    def _paint_next(self, sheet: Sheet, box: Box) -> None:
        last, due = home_menu.to_continue(self.app.preferences.last), self.picker.due()
        continuing, drilling = "Nothing yet.", "Nothing is due."
        if last:
            verb, chosen = last
            title = Path(chosen.source).stem if verb == "resume" else self.picker.title_of(chosen)
            continuing = f"{verb.capitalize()} {title}"
        if due:
            drilling = f"{due[0].title}: {due[0].situations:,}"
        total = sum(one.situations for one in due)
        drill = f"Drill, {total:,} in all" if due[1:] else "Drill"
        offers = [
            ("c", "Continue", continuing, last, "carry_on"),
            ("t", drill, drilling, due, "drill"),
        ]
        for y, (letter, name, detail, live, action) in zip((box.y, box.y + 2), offers, strict=True):
            inks = ("bold accent", "bold") if live else ("muted", "muted")
            sheet.line(
                box.x + 1, y, [(f"{letter} ", inks[0]), (clip(name, box.width - 3), inks[1])]
            )
            sheet.put(box.x + 3, y + 1, clip(detail, box.width - 3), "muted")
            if live:
                sheet.targets.append((Box(box.x, y, box.width, 2), action))


def _load_screens() -> None:
    """While the menu is being read, load what its choices will need."""
    from mcplay.tui.screens import watch  # noqa: F401 - it needs nearly all that the others do
