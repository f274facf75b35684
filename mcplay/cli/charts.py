"""Printing a policy: as a strategy chart, in its game's panels, or as a list."""

from itertools import zip_longest

from mcplay.cli import output
from mcplay.mdp.panels import Slices
from mcplay.reports.grid import MEANINGS, Block, Grid

_ROWS_SHOWN = 30
_TILES = {"C": "#", "H": "#", "#": "#", "G": "G"}
_LEFT_WIDTH = 40


def print_policy(grid: Grid, everything: bool, gamma: float = 1.0) -> None:
    """`everything` lists every state's Q. `gamma` is that at which the marks were given."""
    game, key = grid.game, []
    chart, codes = ([], {}) if everything else grid.strategy_chart()
    # Slices are too many to print, and an action with no name has no letter to stand for it.
    has_panels = game.panels and game.action_names and not isinstance(game.panels, Slices)
    if chart:
        _print_chart(chart, codes)
        key.append(f"{chart[0].panel.across} is across")
    elif everything or not has_panels:
        _print_list(grid, None if everything else _ROWS_SHOWN)
    else:
        for panel in game.panels:
            for line in _lines(grid.block(panel)):
                output.say(line.rstrip())
        if not panel.tiles:
            letters = (f"{game.symbol(a)} {game.action_name(a)}" for a in range(game.actions.size))
            key += [", ".join(letters), f"{panel.down} ↓, {panel.across} →"]
    if grid.marks_used:
        at = "" if gamma == 1 else f"at γ = {gamma:g}: "
        key.append(at + ", ".join(f"{mark} {MEANINGS[mark]}" for mark in grid.marks_used))
    output.say("; ".join(key))


def _print_chart(chart: list[Block], codes: dict[str, str]) -> None:
    """The first table and the key on the left, and the other tables on the right."""
    first, *others = ([*_lines(block), ""] for block in chart)
    key = [f"{code:>5} {meaning}" for code, meaning in codes.items()]
    right = [line for table in others for line in table]
    for one, other in zip_longest([*first, *key, ""], right, fillvalue=""):
        output.say(f"{one:<{_LEFT_WIDTH}}{other}".rstrip())


def _print_list(grid: Grid, most: int | None) -> None:
    live, columns = grid.game.live, grid.columns()
    output.print_table(columns, grid.rows(live[:most]), "<<" + ">" * (len(columns) - 2))
    if most and most < len(live):
        output.say(f"… of {len(live):,} states. --all lists them all.")


def _lines(block: Block) -> list[str]:
    panel = block.panel
    rows = [
        [text + mark for text, mark in zip(texts, marks, strict=True)]
        for texts, marks in zip(block.texts.tolist(), block.marks.tolist(), strict=True)
    ]
    if panel.tiles:
        return [
            "".join(f"{_TILES.get(tile, cell):<2}" for tile, cell in zip(tiles, row, strict=True))
            for tiles, row in zip(panel.tiles, rows, strict=True)
        ]
    labelled = [(panel.title, panel.columns), *zip(panel.rows, rows, strict=True)]
    return [f"{label:>5} " + "".join(f"{cell:<3}" for cell in row) for label, row in labelled]
