"""The cells of someone's table, and the log that is kept while they are read."""

import itertools
import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

_LONGEST = 1_000  # characters in a label
_NAMED = 6  # things named in a note, before "and 12 more"
_DRESSING = re.compile(
    r"\b(np|numpy)\.|dtype=[\w.']+|\b[a-z_]\w*(?=\()|\b[a-z_]+ ?="  # np.int64(13), State(total=13)
    r"|\b(state|obs|s|row|column|col|vs?|action)(?![a-z])"
)
_PART = re.compile(r"(?:(?<![a-z\d)])-)?\d+(?:\.\d+)?(?:e[-+]?\d+)?|[a-z]+|[^-\s,;:_|/()\[\]'\"]")


class Row(NamedTuple):
    """A row that is not empty, without the empty cells at its end."""

    where: str
    cells: list[str]

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Entry(NamedTuple):
    """What a table says at one place: a state's number, or a family's own kind of place."""

    place: Hashable
    text: str
    where: str


class ReadingLog:
    """A reader sets `where` as it goes, so that any error can name the row."""

    def __init__(self) -> None:
        self.where = ""
        self.recognised = False  # whether anything in the file has fitted the game
        self._notes: dict[str, dict[str, None]] = {}

    def note(self, text: str, thing: str = "") -> None:
        """Things noted under one text are listed together."""
        self._notes.setdefault(text, {}).update({thing[:40]: None} if thing else {})

    def located(self, phrase: str) -> str:
        return f"in {self.where}, {phrase}" if self.where else phrase

    def skip(self, row: Row) -> None:
        """A title, a key or a footnote. A rule of dashes is not worth a note."""
        if any(map(str.isalnum, text := " ".join(row.filled)[:100])):
            self.note("skipped text", text)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"{text}: {some(things, len(things))}" if things else text
            for text, things in self._notes.items()
        )


def some(things: Iterable[object], count: int) -> str:
    """The first few of `count` things."""
    named = "; ".join(map(str, itertools.islice(things, _NAMED)))
    return f"{named} and {count - _NAMED:,} more" if count > _NAMED else named


def whole(text: str) -> int | None:
    """`3`, `3.0` or `3e+00` as 3."""
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        return None
    return int(value) if value.is_integer() else None


def words(text: str) -> list[str]:
    """A column's name in pieces: `dealerCard`, `Q(s, hit)`, `action_0`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:_LONGEST]).lower()
    return re.findall(r"(?<![a-z\d])-\d+|\d+(?:\.\d+)?|[^\W\d_]+|[\^<>←↑→↓]", spaced)


def parts_of(text: str) -> list[str]:
    """The parts of a printed value: `(np.int64(13), 2, False)` has 13, 2 and false."""
    return _PART.findall(_DRESSING.sub(" ", text[:_LONGEST].lower().replace("−", "-")))


def is_data(cell: str) -> bool:
    return bool(re.match(r"[-−+(\[.]*(\d|np\.|(?i:nan|inf)$)", cell))


def is_counter(cells: list[str]) -> bool:
    """Whether a column only numbers the rows, as pandas and R do."""
    first = int(cells[:1] == ["1"])
    return all(cell == str(number) for number, cell in enumerate(cells, first))


def transposed(rows: list[Row]) -> list[Row]:
    """The columns as rows, or nothing if the rows are too ragged to be a table."""
    rows = [row for row in rows if len(row.filled) > 1]
    width = max((len(row.cells) for row in rows), default=0)
    if width * len(rows) > 4 * sum(len(row.cells) for row in rows):
        return []
    columns = (Row(f"column {i + 1}", [row.at(i) for row in rows]) for i in range(width))
    return [column for column in columns if column.filled]
