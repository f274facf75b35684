"""The row of games to choose from."""

from mcplay.games.registry import PLAYABLE
from mcplay.tui.pictures.sheet import Sheet


def draw_game_tabs(sheet: Sheet, x: int, y: int, chosen: str) -> None:
    for index, name in enumerate(PLAYABLE):
        tab = (f"[{name}]", "bold accent") if name == chosen else (f" {name} ", "")
        x = sheet.link(x, y, [tab], f"game({index})")
