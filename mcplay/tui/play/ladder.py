"""A game's ladder of opponents, and a person's place on it."""

from collections.abc import Collection, Mapping

from mcplay.match import levels
from mcplay.tui.pictures.sheet import Sheet


def draw_ladder(
    sheet: Sheet,
    y: int,
    beaten: Collection[str],
    chosen: str | None = None,
    values: Mapping[str, str] | None = None,
) -> None:
    """A row for each rung, with the top one first. Beating one passes all that are below it."""
    top, upcoming = levels.highest(beaten), levels.next_rung(beaten)
    passed = levels.RUNGS[: levels.RUNGS.index(top) + 1] if top else ()
    for row, rung in enumerate(reversed(levels.RUNGS), y):
        ink = "success" if rung in passed else "accent" if rung == upcoming else "muted"
        note = "✓ beaten" if rung in beaten else "✓" if rung in passed else ""
        x = sheet.put(0, row, "▶ " if rung == chosen else "╟╢" if chosen is None else "  ", "faint")
        if rung == chosen:
            sheet.put(0, row, "▶", "accent")
        x = sheet.put(x + 1, row, f"{rung:<10}", f"bold {ink}" if rung == chosen else ink)
        if values:
            x = sheet.put(x, row, f"{values[rung]:>9}   ")
        sheet.put(x, row, note or ("next" if rung == upcoming else ""), ink)
