from dataclasses import dataclass

import pytest

from mcplay.errors import McplayError
from mcplay.grading import batch


@dataclass(frozen=True)
class Spelled(batch.ResultRow):
    letters: str = ""

    columns = ("path", "count", "letters", "error")

    def found(self):
        return {"count": len(self.letters), "letters": list(self.letters)}


def spell(name):
    if name == "refused":
        raise McplayError("Cannot open refused: it is no word.")
    if name == "faulty":
        raise KeyError(name)
    return Spelled(name, name)


def test_a_bad_input_becomes_a_row_with_its_error(monkeypatch):
    monkeypatch.delenv("MCPLAY_DEBUG", raising=False)
    done = []
    three = batch.Batch(["refused", "faulty", "ab"])
    refused, faulty, good = three.rows(spell, Spelled, done.append)
    assert refused.as_dict() == {"path": "refused", "error": "It is no word."}
    assert faulty.error.startswith("It cannot be read (KeyError")
    assert good.as_dict() == {"path": "ab", "count": 2, "letters": ["a", "b"]}
    assert done == [1 / 3, 2 / 3, 1]


def test_a_fault_is_raised_for_whoever_debugs(monkeypatch):
    monkeypatch.setenv("MCPLAY_DEBUG", "1")
    with pytest.raises(KeyError):
        batch.Batch(["faulty"]).rows(spell, Spelled, print)


def test_in_csv_a_list_is_one_cell_and_text_stays_text():
    rows = [spell("=1"), Spelled("gone", error="No file.")]
    assert batch.csv_rows(Spelled, rows) == [
        ("path", "count", "letters", "error"),
        ["'=1", 2, "'= | 1", None],
        ["gone", None, None, "No file."],
    ]
