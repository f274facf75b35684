import random
from collections import Counter

import pytest

from mcplay.files.places import data_folder
from mcplay.files.preferences import preferences_store
from mcplay.files.record import Record, RecordBook
from mcplay.games.catalog import get_game
from mcplay.match.dealing import drill_start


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
        '{"format": 2, "contents": {}}',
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
