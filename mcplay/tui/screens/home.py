"""The home screen. It imports the others only when asked for them, so that it appears at once."""

import asyncio
from typing import ClassVar

from textual.app import ComposeResult

from mcplay.files.recovery import Recovered, recover
from mcplay.games.registry import BUILT_IN, PLAYABLE
from mcplay.tui.pictures.cards import draw_hand
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.pictures.tabs import draw_game_tabs
from mcplay.tui.screens.page import Page
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.widgets.canvas import Canvas

_LOGO = (
    "                  ▄▄             ",
    "█▀▄▀▄ ▄▀▀▀  █▀▀▄   █   ▀▀▀▄ █   █",
    "█ █ █ █     █  █   █  ▄▀▀▀█ ▀▄ ▄▀",
    "▀ ▀ ▀  ▀▀▀  █▀▀   ▀▀▀  ▀▀▀▀  ▄█  ",
)
_MENU = (
    ("p", "Play", "Play it yourself, with hints and a coach."),
    ("w", "Watch", "See an agent learn, beside the exact solution."),
    ("m", "Match", "Take on an agent, with the same luck for both."),
    ("s", "Saves", "Resume, play against or export a saved agent."),
    ("r", "Race", "Let up to four methods learn side by side."),
    ("v", "Predict", "See a given policy's values being estimated."),
    ("o", "Record", "Your results, accuracy and trouble spots."),
)
_WIDTH = 72


class Home(Page):
    ABOUT = "Choose a game with ← and →, then what to do with it. Everything can be clicked too."
    BINDINGS: ClassVar[Bindings] = [
        key("right", "turn(1)", "Game", "Choose the next game.", "←→"),
        quiet_key("left", "turn(-1)"),
        key("down", "point(1)", "Choose", "Move down the menu.", "↑↓"),
        quiet_key("up", "point(-1)"),
        key("enter,space", "open", "Open", "Open what is chosen.", "enter"),
        *(quiet_key(k, f"open({i})", name, tip) for i, (k, name, tip) in enumerate(_MENU)),
        key("q", "quit", "Quit"),
    ]

    def __init__(self, game: str) -> None:
        super().__init__()
        self.game = game if game in PLAYABLE else PLAYABLE[0]
        self.chosen = 0

    def body(self) -> ComposeResult:
        yield Canvas(self._paint, "menu")

    def heading(self) -> list[str]:
        return ["Home"]

    def on_mount(self) -> None:
        # While the menu is being read, load what its choices will need.
        self.app.after_first_frame(lambda: self.set_timer(0.2, _load_screens))
        self.app.after_first_frame(lambda: self.run_worker(self._offer_recovered()))

    def why_not(self, action: str) -> str:
        return "This is the first screen. q quits." if action == "back" else ""

    async def _offer_recovered(self) -> None:
        found = await asyncio.to_thread(recover, self.app.saves, self.app.warn_once)
        if found and self.is_active:
            self.converse(lambda: self._ask_to_resume(found))
        elif found:
            self.app.say(" ".join(map(str, found)), 15)

    async def _ask_to_resume(self, found: list[Recovered]) -> None:
        from mcplay.files import saves
        from mcplay.tui.dialogs.dialog import Question
        from mcplay.tui.screens import watch

        first = found[0]
        more = f" Saves has all {len(found)} that were recovered." if found[1:] else ""
        if await self.ask(Question("Recovered", f"{first}{more}", [("r", "Resume")], "Later")):
            origin, run = (
                saves.Origin.of(first.path),
                await asyncio.to_thread(saves.load, first.path),
            )
            left = max(first.goal - first.episodes, 0)
            watch.show(self.app, run, left or None, origin, paused=not left)

    def action_turn(self, by: int) -> None:
        self.action_game((PLAYABLE.index(self.game) + by) % len(PLAYABLE))

    def action_game(self, index: int) -> None:
        self.game = PLAYABLE[index]
        self.redraw()

    def action_point(self, by: int) -> None:
        self.chosen = (self.chosen + by) % len(_MENU)
        self.redraw()

    def action_open(self, index: int | None = None) -> None:
        self.chosen = self.chosen if index is None else index
        self.redraw()
        self.app.prefer(game=self.game)
        _open(self.app, _MENU[self.chosen][0], self.game)

    def _paint(self, sheet: Sheet) -> None:
        gap = 2 if sheet.height >= 32 else 1
        height = 12 + gap * (len(_MENU) + 1)
        x, y = (sheet.width - _WIDTH) // 2, max((sheet.height - height) // 2, 0)
        for row, line in enumerate(_LOGO):
            sheet.line(x + 1, y + row, [(line[:11], "accent"), (line[11:], "primary")])
        sheet.put(x + 1, y + 5, "Monte Carlo learning, measured against the truth.", "muted")
        draw_hand(sheet, Box(x + 54, y + 1, 17, 5), [None, ("K", "♥"), ("A", "♠")], 7)

        y += 7 + gap
        draw_game_tabs(sheet, x + 1, y, self.game)
        sheet.put(x + 2, y + 1, BUILT_IN[self.game].title + ".", "muted")

        for index, (letter, name, tip) in enumerate(_MENU):
            top, chosen = y + 2 + gap + index * gap, index == self.chosen
            band = Box(x + 1, top, _WIDTH - 2, 1)
            sheet.fill(band, "on panel" if chosen else "")
            parts = [("▶ " if chosen else "  ", "accent"), (f"{letter}  ", "bold accent")]
            parts += [(f"{name:<10}", "bold"), (tip, "" if chosen else "muted")]
            sheet.line(x + 2, top, parts)
            sheet.targets.append((band, f"open({index})"))


def _load_screens() -> None:
    from mcplay.tui.screens import watch  # noqa: F401 - it needs nearly all that the others do


def _open(app: SharedApp, letter: str, name: str) -> None:
    from mcplay.games.catalog import get_game
    from mcplay.match.terms import Terms
    from mcplay.training.run import Run
    from mcplay.tui.screens import match, play, predict, race, saves, watch

    game = get_game(name)
    choices = {
        "p": lambda: play.show(app, game),
        "w": lambda: watch.show(app, Run.new(game)),
        "m": lambda: match.show(app, Terms(game)),
        "s": lambda: saves.show(app),
        "r": lambda: race.show(app, game),
        "v": lambda: predict.show(app, game),
        "o": lambda: play.show_record(app, game),
    }
    choices[letter]()
