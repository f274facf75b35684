"""The editor's side panel: the brushes, the rules, and the whole of a map that does not fit."""

from mcplay.games.maps import editing
from mcplay.games.maps.editing import Square
from mcplay.games.maps.file_format import Map
from mcplay.tui.pictures.board import tile_sample
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.pictures.thumbnail import draw_thumbnail

BRUSHES = {
    "grid": {".": "floor", "#": "wall", "S": "start", "G": "goal", "C": "cliff", "H": "hole"},
    "racetrack": {".": "track", "#": "off track", "S": "start line", "G": "finish line"},
}
_REWARDS = {".": "step", "G": "goal", "C": "cliff", "H": "hole"}


def draw_tools(sheet: Sheet, world: Map, brush: str, cursor: Square, in_view: Box) -> None:
    rules, brushes = editing.rules_of(world), BRUSHES[editing.kind_of(world)]
    rewards = rules.get("rewards", {})
    heading = ["Brush", "earns" if rewards else ""]
    sheet.row(0, 0, heading, [5 - sheet.width, 5], "bold primary")
    for y, (letter, name) in enumerate(brushes.items(), 1):
        band, chosen = Box(0, y, sheet.width, 1), letter == brush
        sheet.fill(band, "on panel" if chosen else "")
        if _REWARDS.get(letter) in rewards:
            sheet.row(0, y, [f"{rewards[_REWARDS[letter]]:.4g}"], [sheet.width], "muted")
        parts = [("▶" if chosen else " ", "accent"), (f"{y} ", "bold accent"), tile_sample(letter)]
        sheet.line(0, y, [*parts, (f" {name}", "bold" if chosen else "")])
        sheet.targets.append((band, f"brush({y - 1})"))

    y = len(brushes) + 2
    (rows, columns), (name, chance) = world.shape, editing.chance_of(world)
    facts = [("r", "size", f"{rows} × {columns}", "rules"), ("", name, f"{chance:.3g}", "rules")]
    if "wind" in rules:
        facts.append(("", "wind here", str(rules["wind"][cursor[1]]), "rules"))
    for keys, label, figure, action in facts:
        sheet.row(0, y, [figure], [sheet.width], "bold")
        sheet.line(0, y, [(f"{keys:^3} ", "bold accent"), (label, "muted")])
        sheet.targets.append((Box(0, y, sheet.width, 1), action))
        y += 1
    if 0 < in_view.width * in_view.height < rows * columns:
        room = Box(0, y + 1, sheet.width, sheet.height - y - 1)
        draw_thumbnail(sheet, room, world.rows, in_view)
