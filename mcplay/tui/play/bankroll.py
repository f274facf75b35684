"""A running score as a row of bars."""

from collections.abc import Sequence

from mcplay.tui.pictures.sheet import Box, Sheet

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_LEAST_SPAN = 6.0  # so that one win does not fill the picture


def draw_running_score(sheet: Sheet, box: Box, scores: Sequence[float]) -> None:
    """The latest of `scores`, blue where they are as high as the first and amber below it."""
    shown = scores[-box.width :]
    span = max(max(shown) - min(shown), _LEAST_SPAN)
    low = (max(shown) + min(shown) - span) / 2
    for x, score in enumerate(shown, box.x):
        eighths = 1 + round((score - low) / span * (8 * box.height - 1))
        for row in range(box.height):
            bar = _EIGHTHS[min(max(eighths - 8 * row, 0), 8)]
            sheet.put(
                x, box.y + box.height - 1 - row, bar, "cool" if score >= scores[0] else "warm"
            )
