"""CSV that a spreadsheet shows as it was written."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

from mcplay.words import printable

# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_LEFT_ALONE = re.compile(r"\s*([=+\-@＝＋－＠].*|[\d.(][-+\d.,:/%()e ]*|true|false)", re.I)


def as_text(text: str) -> str:
    """Someone else's text as a cell that stays text."""
    text = printable(text)
    return "'" + text if _NOT_LEFT_ALONE.fullmatch(text) else text


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Numbers keep every digit. None, NaN and infinity are empty cells."""
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoted = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = [None if isinstance(c, float) and not math.isfinite(c) else c for c in row]
        # Where the list separator is a semicolon, a bare one would begin a new cell.
        risky = any(isinstance(cell, str) and ";" in cell for cell in cells)
        (quoted if risky else plain).writerow(cells)
    return text.getvalue()


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """For a file. Excel needs a byte order mark to show anything beyond ASCII."""
    text = csv_text(rows)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
