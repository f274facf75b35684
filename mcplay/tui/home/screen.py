"""Home: the games, the chosen one's picture, and what can be done with it."""

import asyncio
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from mcplay.errors import McplayError
from mcplay.games.registry import BUILT_IN
from mcplay.storage.places import SUFFIX
from mcplay.tui import keys
from mcplay.tui.home import menu
from mcplay.tui.home.game_picker import GamePicker
from mcplay.tui.home.menu import MENU, Chosen, Item
from mcplay.tui.page import Page
from mcplay.tui.pictures.cards import draw_hand
from mcplay.tui.pictures.facts import percent
from mcplay.tui.pictures.sheet import Box, Inked, Sheet
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.dialog import Question
from mcplay.tui.widgets.text import KeyButton, Menu, Readout, framed, styled
from mcplay.words import plural

if TYPE_CHECKING:
    from mcplay.storage.recovery import Recovered

_TAGLINE = "Monte Carlo learning, measured against the truth."
_LOGO = (
    "                  ▄▄             ",
    "█▀▄▀▄ ▄▀▀▀  █▀▀▄   █   ▀▀▀▄ █   █",
    "█ █ █ █     █  █   █  ▄▀▀▀█ ▀▄ ▄▀",
    "▀ ▀ ▀  ▀▀▀  █▀▀   ▀▀▀  ▀▀▀▀  ▄█  ",
)
_FIRST_VISIT = "Watch an agent learn a map, then draw a wall in its way."
_RELOAD_SECONDS = 3  # after a browser's reload, the app that it closed may still be saving
_CARD_SIZES = ((17, 11), (13, 9), (11, 7), (7, 5))


class Home(Page):
    ABOUT = "Choose a game on the left, then what to do with it. Everything can be clicked too."
    AUTO_FOCUS = "GamePicker"
    BINDINGS: ClassVar[Bindings] = [
        keys.RIGHT.does("app.focus_next", "Light the other list.", label="Switch list"),
        *(k.unlisted("app.focus_next") for k in (keys.LEFT, keys.NEXT_PART, keys.PREVIOUS_PART)),
        *(
            item.key.does(f"open({index})", item.tip, label=item.name, footer=False)
            for index, item in enumerate(MENU)
            if item.key
        ),
        keys.YES.does("first_visit", _FIRST_VISIT, label="Start here", footer=False),
        keys.NEW.does("new_map", "Draw a map of your own.", label="New map", footer=False),
        keys.RULES.does("rules", "Choose this game's rules.", footer=False),
        keys.CONTINUE.does("carry_on", "Go back to the last run, game or map.", footer=False),
        keys.DRILL.does("drill", "Practise the situations that you got wrong.", footer=False),
        keys.RENAME.does("rename", "Give your map another name."),
        keys.DELETE.does("delete", "Delete your map's file."),
        keys.QUIT.does("quit"),
    ]

    def __init__(self, covered: bool) -> None:
        """If another screen has it `covered` from the start, it is built when it is first seen."""
        super().__init__()
        self._covered = covered
        self.picker = GamePicker()
        self._menu = Menu(id="choices").add_class("frame", update=False)
        self._menu.border_title = "Menu"
        self._previewing = False
        self._lessons_tip = ""

    def contents(self) -> ComposeResult:
        if not self._covered:
            yield from super().contents()

    def body(self) -> ComposeResult:
        yield Static(_logo(), id="logo")
        with Horizontal():
            with Vertical(id="left"):
                with framed("Games", id="games"):
                    yield self.picker
                    yield KeyButton(keys.NEW, "Draw a map…", "new_map")
                with Vertical(id="waiting", classes="frame"):
                    yield KeyButton(keys.YES, _FIRST_VISIT, "first_visit", id="first-visit")
                    yield KeyButton(keys.CONTINUE, "Continue", "carry_on")
                    yield KeyButton(keys.DRILL, "Drill", "drill")
            with Vertical():
                with Horizontal(id="game", classes="frame"):
                    yield Canvas(self._paint_picture, "picture")
                    with Vertical(id="description"):
                        yield Readout("summary")
                        yield KeyButton(keys.RULES, "Rules", "rules", id="rules")
                        yield Readout("facts")
                yield self._menu

    def heading(self) -> list[str]:
        return ["Home"]

    def status(self) -> list[Inked]:
        return [(_TAGLINE, "muted")] if self.has_class("-short") else []  # else the logo has it

    def on_mount(self) -> None:
        if not self._covered:
            self._update()
        self.app.after_first_frame(lambda: self.run_worker(self._offer_recovered()))
        if self.app.is_web:
            self.set_timer(_RELOAD_SECONDS, self._announce_rescues)

    def on_screen_suspend(self) -> None:
        self._covered = False

    async def on_screen_resume(self) -> None:
        if self.is_active and not self._covered and not self.picker.is_mounted:
            await self.recompose()
            self._update()
        self.app.after_first_frame(self._look_again)

    def why_not(self, action: str) -> str:
        listed = self.picker.listed
        has_options = listed.source in BUILT_IN and BUILT_IN[listed.source].options
        if action == "rules" and len(self.picker.variants) < 2 and not has_options:
            return f"{listed.title} has one set of rules."
        if action in ("rename", "delete") and not listed.own:
            return f"{listed.title} is built in. Only your own maps can be renamed or deleted."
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
                self.picker.choose_rules(Chosen(game.recipe.source, tuple(game.recipe.pairs)))
                self._show()

        self.converse(choose)

    def action_rename(self) -> None:
        async def rename() -> None:
            from mcplay.tui.saves import saving

            path, preview = Path(self.picker.listed.source), self.picker.preview
            self.app.prefer(game=str(path))
            if new := await saving.rename(self, path, saving.RenameMapForm(path)):
                if preview and (key := preview.record_key):  # it begins with the file's name
                    self.app.records.rename(key, new.name + key.removeprefix(path.name))
                self._look_again()

        self.converse(rename)

    def action_delete(self) -> None:
        async def delete() -> None:
            from mcplay.tui.saves import saving

            if await saving.delete(self, Path(self.picker.listed.source)):
                self._look_again()

        self.converse(delete)

    def action_open(self, index: int) -> None:
        item = MENU[index]
        self._menu.highlighted = index
        if why := self.picker.why_no(item.needs):
            self.app.refuse(f"{item.name}: {why}")
        else:
            self._open(partial(item.open, self.app, self.picker.chosen))

    def action_first_visit(self) -> None:
        self._open(partial(menu.first_visit, self.app))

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
            self.app.refuse(str(error), 8)

    def _look_again(self) -> None:
        if self.is_active and self.picker.is_mounted:
            from mcplay.lessons import course

            self.picker.look_again()
            if course.finished(self.app.warn_once):
                self._lessons_tip = course.offer(self.app.warn_once)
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
        from mcplay.storage.recovery import recover

        found = await asyncio.to_thread(recover, self.app.saves, self.app.warn_once)
        self._announce_rescues()
        self._look_again()  # a map may have been recovered too
        if found and self.is_active:
            self.converse(lambda: self._ask_to_resume(found))
        elif found:
            self.app.say(" ".join(map(str, found)), 15)

    def _announce_rescues(self) -> None:
        from mcplay.storage.recovery import take_rescues

        if rescued := take_rescues():
            places = [
                f"{path.stem} in {'Saves' if path.suffix == SUFFIX else 'your maps'}"
                for path in rescued
            ]
            if len(places) > 2:
                places[1:] = [f"and {len(places) - 1} more"]
            self.app.say(f"Unsaved work was kept last time: {', '.join(places)}.", 8)
            self.app.take_up_preferences()
            self._look_again()

    async def _ask_to_resume(self, found: "list[Recovered]") -> None:
        first = found[0]
        more = f" Saves has all {len(found)} that were recovered." if found[1:] else ""
        answers = [(keys.YES, "Resume")]
        if await self.ask(Question("Recovered", f"{first}{more}", answers, "Later")):
            left = max(first.goal - first.episodes, 0)
            menu.resume(self.app, first.path, left or None, paused=not left)

    def _update(self) -> None:
        self.picker.show_games()
        self._menu.show([self._menu_row(item) for item in MENU])
        self._describe_game()
        self._show_waiting()
        self.redraw()

    def _menu_row(self, item: Item) -> list[Inked]:
        letter, name = f"{item.key.cap if item.key else ' '} ", f"{item.name:<12}"
        if why := self.picker.why_no(item.needs):
            return [(letter + name, "muted"), (why, "italic muted")]
        tip = self._lessons_tip if self._lessons_tip and item.name == "Lessons" else item.tip
        return [(letter, "bold accent"), (name, "bold"), (tip, "muted")]

    def _describe_game(self) -> None:
        listed, chosen, preview = self.picker.listed, self.picker.chosen, self.picker.preview
        self.query_one("#game").border_title = styled((self.picker.title_of(chosen), ""))
        self.query_one("#picture").display = bool(listed.cards or not preview or preview.board)
        rules = self.query_one("#rules", KeyButton)
        rules.display = not self.why_not("rules")
        rules.show(f"Rules: {', '.join(chosen.options) or listed.rules or 'the usual'}")
        summary, facts = [(listed.about, "")], []
        if preview and preview.fault:
            summary.insert(0, (preview.fault, "error"))
        if preview and (record := self.picker.record(preview)) and record.decisions:
            rounds = plural(record.rounds, preview.episode_noun)
            facts.append((f"You: {rounds}, {percent(record.accuracy)} right", "success"))
        if preview:
            facts.append((preview.size, "muted"))
        self.query_one("#summary", Readout).show(*([part] for part in summary))
        self.query_one("#facts", Readout).show(*([part] for part in facts))

    def _show_waiting(self) -> None:
        last, due = menu.to_continue(self.app.preferences.last), self.picker.due()
        first_visit, carry_on, drill = self.query("#waiting KeyButton").results(KeyButton)
        first_visit.display = not last and not due
        carry_on.display = drill.display = not first_visit.display
        self.query_one("#waiting").border_title = "Waiting for you" if last or due else "Start here"
        carry_on.disabled, drill.disabled = not last, not due
        if last:
            verb, chosen = last
            title = Path(chosen.source).stem if verb == "resume" else self.picker.title_of(chosen)
            place = "Draw" if verb == "edit" else verb.capitalize()
            carry_on.show("Continue", f"{place} {title}")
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
