import json
import random
from collections import Counter

import pytest

from mcplay.catalog import get_game
from mcplay.match.sessions import drill_start
from mcplay.storage.places import data_folder
from mcplay.storage.preferences import preferences_store
from mcplay.storage.record import MatchResult, Record, RecordBook


def won():
    record = Record()
    record.add_round(1)
    record.add_decision(36, 0.5, True)
    return record


def test_two_open_apps_keep_each_others_records():
    books = [RecordBook(pytest.fail) for _ in range(2)]
    for _ in range(50):
        for book in books:
            book.add("cliff", won())
    for book in books:
        book.close()
    record = RecordBook(pytest.fail).read()["cliff"]
    assert (record.rounds, record.wins, record.spots[36].wrong, record.cost) == (100, 100, 100, 50)


def test_what_cannot_be_written_is_kept_until_it_can():
    warnings = []
    data_folder().write_text("a file in the folder's place")
    book = RecordBook(warnings.append)
    book.add("cliff", won())
    book.close()
    assert book.read()["cliff"].rounds == 1 and "Cannot write" in warnings[0]
    data_folder().unlink()
    book.close()
    assert RecordBook(pytest.fail).read()["cliff"].rounds == 1


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "\0\0",
        '{"format": 0, "contents": {}}',
        '{"format": "2", "contents": {}}',
        '{"format": 1, "contents": {"cliff": {"rounds": "many", "spots": {}}}}',
        '{"format": 1, "contents": {"cliff": {"score": NaN, "spots": {}}}}',
        '{"format": 1, "contents": {"dark": "yes"}}',
    ],
)
@pytest.mark.parametrize("name", ["record", "preferences"])
def test_damage_is_set_aside_and_never_overwritten(name, text):
    warnings = []
    data_folder().mkdir()
    reader = (RecordBook if name == "record" else preferences_store)(warnings.append)
    for aside in ("damaged", "damaged-2"):
        (data_folder() / f"{name}.json").write_text(text)
        reader.read()
        assert (data_folder() / f"{name}-{aside}.json").read_text() == text
        assert f"{name}-{aside}.json" in warnings[-1]


def test_the_drill_deals_in_proportion_to_cost():
    record, rng = Record(), random.Random(0)
    record.add_decision(24, 3.0, True)
    record.add_decision(25, 1.0, True)
    record.add_decision(26, 0.01, False)
    dealt = Counter(drill_start(get_game("cliff"), record, rng) for _ in range(2000))
    assert set(dealt) == {24, 25}
    assert dealt[24] / 2000 == pytest.approx(0.75, abs=0.03)


def test_format_1_opens_whole_and_goes_on_growing():
    spots = {
        "36": {"met": 4, "wrong": 1, "cost": 100.0, "owed": 1},
        "24": {"met": 6, "wrong": 2, "cost": 4.0, "owed": 0},
    }
    old = {"rounds": 5, "wins": 0, "losses": 5, "score": -169.0, "spots": spots}
    data_folder().mkdir()
    path = data_folder() / "record.json"
    path.write_text(json.dumps({"format": 1, "contents": {"cliff": old, "other": old}}))
    book = RecordBook(pytest.fail)
    record = book.read()["cliff"]
    assert (record.decisions, record.accuracy, record.cost, record.matches) == (10, 0.7, 104, [])
    assert book.due() == {"cliff": 1, "other": 1}

    match = MatchResult("2025-03-01", "novice", 1, -13, None, 0, None, "novice")
    book.add("cliff", Record(matches=[match]))
    book.close()
    saved = json.loads(path.read_text())
    assert saved["format"] == 2
    assert all(old.items() <= saved["contents"][game].items() for game in ("cliff", "other"))
    assert RecordBook(pytest.fail).read()["cliff"].matches == [match]


def test_a_newer_record_is_left_alone_and_nothing_played_meanwhile_is_lost():
    warnings, newer = [], '{"format": 3, "contents": ["anything"]}'
    data_folder().mkdir()
    (data_folder() / "record.json").write_text(newer)
    for _ in range(2):
        book = RecordBook(warnings.append)
        book.add("cliff", won())
        book.close()
    assert (data_folder() / "record.json").read_text() == newer
    assert RecordBook(warnings.append).read()["cliff"].rounds == 2
    assert "record.json is from a newer mcplay" in warnings[0]


def test_the_trend_is_the_accuracy_of_equal_spells():
    record = Record()
    for move in range(101):
        record.add_decision(0, 1.0, wrong=move % 2 == 0 if move < 40 else move % 10 == 0)
    assert record.trend(20)[:-1] == [(n, 0.5 if n <= 40 else 0.9) for n in range(10, 91, 10)]
    assert record.trend(20)[-1] == (101, pytest.approx(9 / 11))  # no move is left out
    assert len(record.trend(4)) == 4 and record.trend(1) == [(101, record.accuracy)]


def test_a_renamed_record_is_moved_with_what_was_not_yet_written():
    book = RecordBook(pytest.fail)
    book.add("old.toml", won())
    book.add("new.toml", won())
    book.rename("old.toml", "new.toml")
    book.close()
    records = RecordBook(pytest.fail).read()
    assert list(records) == ["new.toml"] and records["new.toml"].rounds == 2
