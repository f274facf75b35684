import random
import sys
from pathlib import Path

import pytest

from mcplay.catalog import get_game, record_key
from mcplay.storage.places import maps_folder
from mcplay.storage.record import MatchResult, Record, RecordBook
from tests.tui.test_random_keys import rummage
from tests.tui.test_snapshots import TextFile


def improving(*squares):
    """100 moves, of which every second is wrong at first, and every tenth later."""
    record = Record()
    for move in range(100):
        wrong = move % (2 if move < 40 else 10) == 0
        record.add_decision(squares[move % len(squares)], 2.0 * wrong, wrong)
    record.add_round(-65)
    record.matches.append(MatchResult("2025-03-01", "novice", 1, -65, -120, 52, 107, "novice"))
    record.matches.append(MatchResult("2025-03-02", "[b]mine", 1, -65, -13, 52, 0))
    return record


def keep(records):
    book = RecordBook(pytest.fail)
    for key, record in records.items():
        book.add(key, record)
    book.close()


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
async def test_screen(app, snapshot, size):
    keep({"cliff": improving(36, 24, 25), "windy": improving(30)})
    async with app("record", "cliff", size=size) as seat:
        await seat.sees(
            "74% in all, 90% in the last 10", "accuracy 74%", "mistakes cost 52.00", "t Drill ↑↓"
        )
        assert seat.text == snapshot(extension_class=TextFile)


async def test_every_game_with_a_record_is_listed_and_can_be_drilled(app):
    maps_folder().mkdir(parents=True)
    (maps_folder() / "mine.txt").write_text("S..G")
    keep({record_key(get_game(maps_folder() / "mine.txt")): improving(1), "windy": improving(30)})
    async with app("record", "cliff") as seat:
        await seat.sees("Nothing yet.", "mine", "Windy grid")
        await seat.press("up")
        await seat.sees("Record › Windy grid", "row 3, column 0")
        await seat.press("up")
        await seat.sees("row 0, column 1")
        await seat.press("t")
        await seat.sees("Drill › mine")


@pytest.mark.parametrize("key", ["gone.txt #0123abcd", "trap:Env-v0"])
async def test_a_game_that_is_not_at_hand_keeps_its_totals_and_runs_nothing(app, key, monkeypatch):
    Path("trap.py").write_text("")
    monkeypatch.syspath_prepend(".")
    keep({key: improving(1)})
    async with app("record", "cliff") as seat:
        await seat.press("down")
        await seat.sees("not at hand", "accuracy 74%", "novice ✓ beaten")
        await seat.press("t")
        assert "not at hand" in seat.notices and "trap" not in sys.modules


async def test_random_keys_raise_nothing(app):
    blind = Record(matches=[MatchResult("2025-03-01", "untrained sarsa", 10, -300, -900)])
    keep({"cliff": improving(36, 999), "Taxi-v4": improving(1), "blind matches": blind})
    async with app("record", "cliff", size=(120, 35)) as seat:
        await seat.press("up")
        await seat.sees("untrained sarsa")
        assert await rummage(seat, random.Random(1), 25)
    assert not seat.app.return_code


async def test_a_rung_of_the_ladder_begins_a_match(app):
    async with app("play", "cliff") as seat:
        await seat.press("right", "j")
        await seat.on("RecordPage")
        await seat.click("novice")
        await seat.on("Match")
        await seat.sees("against novice")
