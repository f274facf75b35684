"""Text as rows of cells, and a cell as words or as a number."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from mcplay.errors import McplayError, reason
from mcplay.mdp.game import Game

MOST_ROWS = 10_000
_SAMPLE = 100  # lines
_NO_NUMBER = {"", "nan", "na", "n/a", "#n/a", "none", "null", "-", "–"}
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}
_LONGEST = 1_000  # characters in a label
_DRESSING = re.compile(
    r"\b(np|numpy)\.|dtype=[\w.']+|\b[a-z_]\w*(?=\()|\b[a-z_]+ ?="  # np.int64(13), State(total=13)
    r"|\b(state|obs|s|row|column|col|vs?|action)(?![a-z])"
)
_PART = re.compile(r"(?:(?<![a-z\d)])-)?\d+(?:\.\d+)?(?:e[-+]?\d+)?|[a-z]+|[^-\s,;:_|/()\[\]'\"]")


# Rows


class Row(NamedTuple):
    """A row that is not empty, without the empty cells at its end."""

    where: str
    cells: list[str]

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def most_rows(game: Game | None) -> int:
    """Room for a row for each state and action, twice over."""
    return max(MOST_ROWS, 2 * math.prod(game.shape) if game else 0)


def check_count(count: int, what: str, most: int) -> None:
    if count > most:
        raise McplayError(f"it has more than {most:,} {what}, the limit for this game")


def rows_of(text: str, most: int) -> list[Row]:
    lines = io.StringIO(text, newline=None).readlines()
    separator = _separator([line for line in lines[:_SAMPLE] if line.strip()])
    if separator is None:
        spaced = re.compile(r'"[^"]{0,200}"|\([^()]*\)|\S+')
        split: Iterable[list[str]] = (spaced.findall(line.removeprefix("#")) for line in lines)
    else:
        split = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    number = 0
    try:
        for number, raw in enumerate(split, 1):
            cells = [cell.strip().strip("\"'\u200b\ufeff") for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            check_count(len(cells), "columns", most)
            check_count(len(rows) + bool(cells), "rows", most)
            if cells:
                rows.append(Row(f"row {number}", _rejoined(cells) if separator == "," else cells))
    except csv.Error as error:
        raise McplayError(f"row {number + 1} is not CSV ({reason(error)})") from None
    return rows


def _separator(lines: list[str]) -> str | None:
    """Commas also stand in `A,7`, `(13, 2, 1)` and `0,25`, so any other separator comes first."""
    bare = [re.sub(r'"[^"]*"|\([^()]*\)|\[[^][]*\]', "", line[:2000]) for line in lines]
    counts = {mark: sum(mark in line for line in bare) for mark in "\t;|,"}
    spaced = sum(len(line.split()) > 2 for line in bare)
    most = max(counts.values())
    if 2 * most < spaced or not most:
        return None
    uses = {mark: sum(line.count(mark) for line in bare) for mark in counts}
    usual = [mark for mark, count in counts.items() if 2 * count > most]
    # One that is far rarer than the commas is part of some labels, as in `8|8`.
    return next(mark for mark in usual if 4 * uses[mark] >= max(map(uses.__getitem__, usual)))


def _rejoined(cells: list[str]) -> list[str]:
    """A program that prints `(13, 2, False),0.5` leaves the commas in its tuples unquoted."""
    if not any(cell[:1] in ("(", "[") and cell[-1] not in ")]" for cell in cells):
        return cells
    groups: list[list[str]] = []
    depth = 0
    for cell in cells:
        if depth <= 0:
            groups.append([])
        groups[-1].append(cell)
        depth = max(depth, 0) + sum(map(cell.count, "([")) - sum(map(cell.count, ")]"))
    return cells if depth > 0 else [", ".join(group) for group in groups]


def without_margin(rows: list[Row]) -> list[Row]:
    """Without the empty columns to the left of the table. A title may stand in them."""
    if any(row.cells[0] and len(row.filled) > 1 for row in rows):
        return rows
    starts = (row.cells.index(row.filled[0]) for row in rows if len(row.filled) > 1)
    margin = min(starts, default=0)
    return [Row(row.where, row.cells[margin:] or row.filled) for row in rows]


def transposed(rows: list[Row]) -> list[Row]:
    """The columns as rows, or nothing if the rows are too ragged to be a table."""
    rows = [row for row in rows if len(row.filled) > 1]
    width = max((len(row.cells) for row in rows), default=0)
    if width * len(rows) > 4 * sum(len(row.cells) for row in rows):
        return []
    columns = (Row(f"column {i + 1}", [row.at(i) for row in rows]) for i in range(width))
    return [column for column in columns if column.filled]


# Words


def words(text: str) -> list[str]:
    """A column's name in pieces: `dealerCard`, `Q(s, hit)`, `action_0`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:_LONGEST]).lower()
    return re.findall(r"(?<![a-z\d])-\d+|\d+(?:\.\d+)?|[^\W\d_]+|[\^<>←↑→↓]", spaced)


def parts_of(text: str) -> list[str]:
    """The parts of a printed value: `(np.int64(13), 2, False)` has 13, 2 and false."""
    return _PART.findall(_DRESSING.sub(" ", text[:_LONGEST].lower().replace("−", "-")))


# Numbers


def whole(text: str) -> int | None:
    """`3`, `3.0` or `3e+00` as 3."""
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        return None
    return int(value) if value.is_integer() else None


def is_data(cell: str) -> bool:
    return bool(re.match(r"[-−+(\[.]*(\d|np\.|(?i:nan|inf)$)", cell))


def is_counter(cells: list[str]) -> bool:
    """Whether a column only numbers the rows, as pandas and R do."""
    first = int(cells[:1] == ["1"])
    return all(cell == str(number) for number, cell in enumerate(cells, first))


def number_reader(cells: Iterable[str | float]) -> Callable[[str | float], float]:
    """How to read these cells. Whether `1,250` is above a thousand depends on the others."""
    decimal = _decimal_mark([cell for cell in cells if isinstance(cell, str)])

    def read(cell: str | float) -> float:
        if not isinstance(cell, str):
            return cell
        text = cell if cell.isascii() and not decimal else _bare(cell)
        if decimal == "," or (decimal == "either" and text.rfind(",") > text.rfind(".")):
            text = _ungrouped(text, ".", ",")
        elif decimal:
            text = _ungrouped(text, ",", ".")
        if decimal in ("either", "unknown") and _GROUPED[","].fullmatch(_bare(cell)):
            raise McplayError(f"the comma in {cell} could mark decimals or thousands. Use a point")
        try:
            return float(text)
        except ValueError:
            if text.lower() in _NO_NUMBER:
                return math.nan
            if wrapped := re.fullmatch(r"(np\.float\d+|tensor)?\(([^()]{1,40})\)", cell):
                # Bare brackets are a spreadsheet's accounting format for a minus sign.
                return read(wrapped[2] if wrapped[1] else f"-{wrapped[2]}")
            raise McplayError(f"{cell[:30]!r} is not a number") from None

    return read


def _decimal_mark(cells: Sequence[str]) -> str:
    """A comma, a point, "either" or "unknown". Nothing, if there are no commas to explain."""
    if "," not in "".join(cells):
        return ""
    marked = [_bare(cell).strip("()") for cell in cells if "," in cell or "." in cell]
    clear = [c for c in marked if not any(form.fullmatch(c) for form in _GROUPED.values())]
    marks = {max(",.", key=cell.rfind) for cell in clear}
    return marks.pop() if len(marks) == 1 else "either" if marks else "unknown"


def _bare(cell: str) -> str:
    return re.sub(r"(?<=\d)[\s'’](?=\d{3})", "", cell).replace("−", "-")


def _ungrouped(text: str, thousands: str, decimal: str) -> str:
    whole, mark, fraction = text.partition(decimal)
    if _GROUPED[thousands].fullmatch(whole):
        whole = whole.replace(thousands, "")
    return f"{whole}.{fraction}" if mark else whole


def items_in(text: str) -> list[str]:
    """`[0.1, -0.2]`, or as NumPy prints it, `[ 0.1 -0.2]`."""
    inside = text.partition("[")[2].rpartition("]")[0]
    return inside.replace(",", " ").split()


def is_list(cell: str) -> bool:
    return cell.startswith(("[", "array("))
