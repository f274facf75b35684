import pytest

import mcplay
from mcplay.storage.tables.cells import rows_of
from mcplay.storage.tables.chart_words import code_of, hands_of
from mcplay.storage.tables.entries import ReadingLog
from mcplay.storage.tables.families import notation_of
from tests.storage.tables.samples import (
    CLIFF_PATH,
    DEALERS,
    HANDS,
    lines,
    moves,
    quoted,
    read,
    refusal,
    wrong_states,
)

HEADER = ["", *DEALERS[:-1], "A"]


def label(total, soft):
    return f"{'soft' if soft else 'hard'} {total}"


def chart(label=label, header=HEADER, dealers=DEALERS, hands=HANDS, codes="SH"):
    return [header, *([label(*hand), *moves(*hand, dealers, codes)] for hand in hands)]


def changed(name, dealer, code):
    rows = chart()
    next(row for row in rows if row[0] == name)[1 + DEALERS.index(dealer)] = code
    return lines(rows)


@pytest.mark.parametrize(
    ("text", "kind", "low", "high"),
    [
        *((text, "hard", 16, 16) for text in ("16", "16.0", "H16", "Hard 16", "hard_16", "10,6")),
        *((text, "soft", 18, 18) for text in ("A7", "A,7", "a-7", "7,A", "Ace 7", "ace-seven")),
        *((text, "soft", 18, 18) for text in ("S18", "18s", "soft18", "18 (soft)", "A,7 (18)")),
        *((text, "soft", 21, 21) for text in ("A10", "A,T", "AK", "BJ")),
        *((text, "hard", 17, 21) for text in ("17+", "17-21", "17 and up", "≥17", ">16")),
        *((text, "hard", 4, 8) for text in ("8 or less", "≤ 8", "<9", "4–8", "4 to 8")),
        *((text, "soft", 13, 14) for text in ("A2-A3", "A,2-A,3", "soft 13-14", "A2, A3", "A,2-3")),
        *((text, "soft", 19, 21) for text in ("A,8+", "soft 19 or more", "A8-A10")),
        ("11", "hard", 11, 11),
        ("2-8", "hard", 2, 8),
    ],
)
def test_labels(text, kind, low, high):
    assert hands_of(text) == (kind, range(low, high + 1))


@pytest.mark.parametrize(
    "text", ["8,8", "8, 8", "88", "22", "AA", "A-A", "TT", "1010", "10,J", "8s", "P8", "Pair of 8s"]
)
def test_pair_labels(text):
    assert hands_of(text).kind == "pairs"


@pytest.mark.parametrize("text", ["", "soft 7", "45", "sixteenish", "12, 16", "A,7-16", "-4"])
def test_labels_that_are_no_hand(text):
    assert hands_of(text) is None


def aces(joint):
    return lambda total, soft: f"A{joint}{total - 11}" if soft else total


WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "ace"]
HARD, SOFT = HANDS[:18], HANDS[18:]
NO_SOFT_12 = HARD + SOFT[1:]
BARE = chart(lambda total, _: total)
LAYOUTS = {
    "plain": chart(),
    "ace first": chart(header=["", 1, *DEALERS[:-1]], dealers=(1, *DEALERS[:-1])),
    "backwards": chart(header=["", *HEADER[:0:-1]], dealers=DEALERS[::-1], hands=HANDS[::-1]),
    "words": chart(header=["Player", *WORDS], codes=("Stand", "HIT")),
    "prefixed dealers": chart(header=["Hand", *(f"vs {card}" for card in HEADER[1:])]),
    "ace as 11": chart(header=[*HEADER[:-1], 11]),
    "court cards": chart(header=[*HEADER, *"JQK"], dealers=(*DEALERS, 10, 10, 10)),
    "grouped dealers": chart(
        header=["", "2-3", "4-6", "7/8", 9, "10/J/Q/K", "A"], dealers=(2, 4, 7, 9, 10, 1)
    ),
    "A7": chart(aces(""), hands=NO_SOFT_12),
    "unquoted A,7": chart(aces(","), hands=NO_SOFT_12),
    "unquoted A,7 in numbers": chart(aces(","), hands=NO_SOFT_12, codes="01"),
    "ragged pairs": [*chart(), [8, 8, *"P" * 10], [9, 9, "P", "P"], ["A", "A", *"P" * 9], ["TT"]],
    "no corner": chart(header=HEADER[1:]),
    "sections": [["Hard totals"], *BARE[:19], [], ["Soft totals"], HEADER, *BARE[19:]],
    "sections in the corner": [
        ["Soft", *HEADER[1:]],
        *BARE[19:],
        ["Hard", *HEADER[1:]],
        *BARE[1:19],
    ],
    "usable ace": [["No usable ace"], *BARE[:19], ["Usable ace"], *BARE[19:]],
    "pairs by number": [*chart(), ["Pairs"], HEADER, [8, *"P" * 10], [10, *"S" * 10]],
    "surrender table": [*chart(), ["Surrender"], HEADER, [16, *[""] * 7, "SUR", "SUR", "SUR"]],
    "merged kinds": [
        ["", *HEADER],
        *([{0: "Hard", 18: "Soft"}.get(n, ""), *row] for n, row in enumerate(BARE[1:])),
    ],
    "flag column": [
        ["usable_ace", "player", *HEADER[1:]],
        *([int(n >= 18), *row] for n, row in enumerate(BARE[1:])),
    ],
    "pandas index": [["", "hand", *HEADER[1:]], *([n, *row] for n, row in enumerate(chart()[1:]))],
    "side by side": [
        ["Hard", *[""] * 11, "Soft"],
        [*HEADER, "", *HEADER],
        *([*row, "", *(BARE[19 + n] if n < 10 else ())] for n, row in enumerate(BARE[1:19])),
    ],
    "dealer down the side": list(zip(*chart(), strict=True)),
    "titles, key and notes": [
        ["Name:", "Zoë"],
        ["", "Dealer's upcard"],
        *([*row, "remember this"] for row in chart()),
        ["H", "Hit"],
        ["Dealer stands on soft 17"],
    ],
    "margin": [["My chart"], *(["", "", *row] for row in chart())],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name):
    assert wrong_states(read(lines(LAYOUTS[name]))) == []


@pytest.mark.parametrize("separator", [";", "\t", " | ", "  "])
def test_separators(separator):
    assert wrong_states(read(lines(chart(aces(","), hands=NO_SOFT_12), separator))) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    text = "Stratégie\r\n" + lines(chart()).replace("\n", "\r\n")
    assert wrong_states(read(text.encode(encoding))) == []


def test_a_wrong_cell_is_read_as_written():
    assert wrong_states(read(changed("soft 18", 1, "S"))) == [(18, 1, True)]


@pytest.mark.parametrize(
    ("hand", "code", "hits"),
    [
        ("hard 11", "D", True),
        ("hard 18", "D", True),
        ("soft 17", "Double", True),
        ("soft 18", "D", False),
        ("soft 19", "Dh", True),
        ("soft 13", "D/S", False),
        *(("hard 17", code, True) for code in ("Sr", "R", "Rh", "SUR")),
        ("hard 15", "Rs", False),
    ],
)
def test_doubles_and_surrender(hand, code, hits):
    agent = read(changed(hand, 6, code))
    assert agent.act((int(hand[5:]), 6, hand.startswith("soft"))) == hits
    assert "double" in agent.notes[0] or "surrender" in agent.notes[0]


def test_says_what_it_filled_and_skipped():
    rows = chart(aces(""), hands=HARD[5:14] + SOFT[1:8], codes="01")
    agent = read(lines([*rows, [quoted("8,8"), *"P" * 10], ["AA", *"P" * 10]]))
    assert wrong_states(agent) == []
    assert agent.notes == (
        "--game blackjack-casino scores its doubles, splits and surrenders as written",
        "read numbers as Gymnasium's actions: 0 stick, 1 hit",
        "skipped pairs, as the game has no splitting: 8,8; AA",
        "filled with hit: hard 4-8; soft 12",
        "filled with stick: hard 18-21; soft 20-21",
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (changed("hard 16", 7, "Z"), "row 14 (hard 16), 'Z' is not a move"),
        (changed("hard 16", 7, ""), "row 14 (hard 16), hard 16 v 7 has no action"),
        (changed("hard 16", 7, "P"), "row 14 (hard 16), 'P' means split"),
        (changed("hard 16", 7, "2"), "row 14 (hard 16), '2' in hard 16 v 7 is not one of"),
        (changed("hard 16", 7, "H,H"), "row 14 (hard 16), there are more moves than"),
        (lines([*chart(), ["sixteen", *"H" * 10]]), "row 30, cannot tell which hand 'sixteen'"),
        (lines(BARE), "row 20 (12), hard 12 v 4 is hit here, but stick in row 10"),
        (lines(chart(hands=HARD)), "no soft hands"),
        (lines(chart(hands=HARD[:10] + HARD[11:] + SOFT)), "no action for hard 14 v A"),
        (lines(chart(hands=HARD + SOFT[3:])), "no action for soft 13 v A"),
        (lines(chart(header=HEADER[:-1], dealers=DEALERS[:-1])), "no action for hard 4 v A"),
        (lines(chart(header=[*HEADER, "K"], dealers=(*DEALERS, 5))), "in another column"),
    ],
    ids=lambda value: value if len(value) < 80 else "",
)
def test_refuses_what_is_ambiguous(text, said):
    assert said in refusal(text)


@pytest.mark.parametrize("corner", ["X", "T", "A", "0"])
def test_a_corner_is_no_dealers_card(corner):
    assert wrong_states(read(lines(chart(header=[corner, *HEADER[1:]])))) == []


@pytest.mark.parametrize("game", ["blackjack", "blackjack-casino"])
@pytest.mark.parametrize("codes", ["SH", "01", "23", "ZW", ("D/S", "D/H"), ("-0.5", "0.25")])
def test_a_chart_without_the_dealers_cards_is_told_so(game, codes):
    rows = chart(lambda total, soft: f"A{total - 11}" if soft else total, codes=codes)
    assert "no row of dealer's cards" in refusal(lines(rows[1:]), game)


def test_a_chart_is_no_table_for_the_cliff():
    assert "a Blackjack table" in refusal(lines(chart()), "cliff")


@pytest.mark.parametrize(
    "names", ["↑→↓←", "^>v<", "URDL", "0123", ("Up", "Right", "Down", "Left")], ids=str
)
@pytest.mark.parametrize("labelled", [False, True])
def test_boards(names, labelled):
    rows = [[names[CLIFF_PATH.get(12 * r + c, 3)] for c in range(12)] for r in range(3)]
    rows.append([names[0], *"#" * 10, "G"])
    if labelled:
        rows = [["My walk"], ["", *range(12)], *([n, *row] for n, row in enumerate(rows))]
    agent = read(lines(rows), "cliff")
    assert [agent.act(s) for s in range(37)] == [CLIFF_PATH.get(s, 3) for s in range(37)]


def test_a_chart_is_first_read_as_written():
    rows = [
        *chart(hands=HARD[:1], codes=("", "Double down/Stand")),
        *(["Pairs"], ["A,A", *"Y" * 10], ["9", *["Y/N"] * 10], ["16D", *["Rp"] * 10]),
        *(["Surrender"], [15, *["Rh"] * 10]),
    ]
    notation = notation_of(mcplay.game("blackjack"))
    cells = notation.read_layout(rows_of(lines(rows), 100), ReadingLog())[::10]
    assert [(*at.hands, at.surrender, code_of(text)) for at, _, text, *_ in cells] == [
        ("hard", range(4, 5), False, ("double", "stand")),
        ("pairs", range(1, 2), False, ("yes",)),
        ("pairs", range(9, 10), False, ("yes", "no")),
        ("pairs", range(8, 9), False, ("surrender", "split")),
        ("hard", range(15, 16), True, ("surrender", "hit")),
    ]
