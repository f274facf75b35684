"""Former names."""

from mcplay.files.tables.finishing import ImportedTable as Table
from mcplay.games.cells import some

__all__ = ["Table", "some"]
