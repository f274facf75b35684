"""Blackjack as strategy charts write it: hands, dealer's cards, and codes for moves."""

import re
from functools import lru_cache
from typing import NamedTuple

from mcplay.games.blackjack.family import HARD, PAIRS, SOFT
from mcplay.mdp.space import TRUTH_VALUES

SURRENDER = "surrender"  # the fourth part of a chart, after HARD, SOFT and PAIRS
TOTALS = {HARD: range(4, 22), SOFT: range(12, 22)}

_NUMERALS = "ace two three four five six seven eight nine ten".split()  # noqa: SIM905
_CARDS = (
    {str(card): card for card in range(2, 11)}
    | {word: card for card, word in enumerate(_NUMERALS, 1)}
    | dict.fromkeys(("t", "x", "j", "q", "k", "jack", "queen", "king", "face", "picture"), 10)
    | {"a": 1, "deuce": 2}
)
_DEALER_CARDS = _CARDS | {"1": 1, "11": 1}
_CARD = "|".join(sorted(_CARDS, key=len, reverse=True))
_PAIR = re.compile(
    rf"({_CARD}|11)(?: ?[-,/+&|] ?| ?)\1|p ?-?({_CARD}|11)|({_CARD})(?:e?s| s)|(a)|(1)[,/|]1"
)
_FILLER = re.compile(
    r"\b(dealer|player|up ?card|up|cards?|shows|showing|totals?|hands?|vs?|of)(['’]?s)?\b\.?"
)
_FRACTION = re.compile(r"\d\.0*[1-9]")
_TO = r" ?(?:-|\.\.+|to|through|thru) ?"
_AND_UP = re.compile(r"(.+?) ?(?:\+|(?:or|and|&) (?:more|up|higher|above|over|better))|>= ?(.+)")
_AND_DOWN = re.compile(r"(.+?) ?(?:-|(?:or|and|&) (?:less|lower|below|under|down))|<= ?(.+)")

ANSWERS = {word: digit == "1" for word, digit in TRUTH_VALUES.items()}
ANSWERS |= dict.fromkeys(("yes", "y", "1"), True) | dict.fromkeys(("no", "n", "0"), False)

# A code is the moves that a cell asks for, the most wanted first. A lone "double", "split" or
# "surrender" leaves the game to say what is done where that is not allowed.
Code = tuple[str, ...]

_SPELLINGS: dict[Code, str] = {
    ("hit",): "h hit hits draw twist",
    ("stand",): "s st stand stands stick stay",
    ("double",): "d db dd dbl double doubledown",
    ("split",): "p sp split",
    ("surrender",): "r sr su sur surr surrender u",
    ("yes",): "y yes",  # in a table of pairs or of surrenders
    ("no",): "n no",
}
_MOVES = {word: code for code, spelled in _SPELLINGS.items() for word in spelled.split()}
_CODES = {
    first + second: wanted + otherwise
    for first, wanted in _MOVES.items()
    for second, otherwise in _MOVES.items()
    if wanted[0] in ("double", "split", "surrender", "yes") and wanted != otherwise
    if (wanted[0] == "yes") == (otherwise[0] == "no") and otherwise[0] != "yes"
} | _MOVES


class Hands(NamedTuple):
    """What a row's label stands for."""

    kind: str  # HARD, SOFT or PAIRS
    totals: range = range(0)  # for pairs, the cards (ace = 1); none if the label does not say

    @classmethod
    def one(cls, kind: str, total: int) -> "Hands":
        return cls(kind, range(total, total + 1))


class ChartCell(NamedTuple):
    """A cell's place in a chart."""

    hands: Hands
    dealer: int
    label: str = ""
    surrender: bool = False  # whether it is in a table that says only when to surrender


def _tidy(text: str) -> str:
    text = re.sub(r"[–—−]", "-", text.lower()).replace("≤", "<=").replace("≥", ">=")
    text = re.sub(r"(?<=\d)[.,]0+$", "", re.sub(r"[_:*']", " ", _FILLER.sub(" ", text)))
    return " ".join(text.split())


@lru_cache(maxsize=1024)
def dealer_cards(text: str) -> tuple[int, ...]:
    """The cards, with ace = 1, that `7`, `Ace`, `vs 10`, `J/Q/K` or `2-6` means. Else ()."""
    if len(text) > 40 or _FRACTION.search(text):
        return ()
    text = _tidy(re.sub(r"^d(?=\d|a$)|(?<=[a-z]{2})(?=\d)|_", " ", text.lower()))
    ends = [_DEALER_CARDS.get(word) for word in re.split(_TO, text)]
    if len(ends) == 2 and ends[0] and ends[1]:
        low, high = ends[0], 11 if ends[1] == 1 else ends[1]
        return tuple(1 if card == 11 else card for card in range(low, high + 1))
    cards = [_DEALER_CARDS.get(word, 0) for word in re.split(r"[ ,/()]+", text.strip("()"))]
    return tuple(dict.fromkeys(cards)) if all(cards) else ()


def kind_of(text: str, column: str = "") -> str | None:
    """What a cell in a `column` such as `usable_ace`, `is_hard` or `hand_type` says of the hand."""
    word = text.lower().removesuffix(".0")
    if word in ANSWERS:
        return SOFT if ANSWERS[word] != (section_of(column) == HARD) else HARD
    return {"usable": SOFT, "unusable": HARD}.get(word) or section_of(text)


@lru_cache(maxsize=1024)
def section_of(text: str) -> str | None:
    """The part of a chart that a heading such as `Soft totals` or `Usable ace: no` begins."""
    text = " ".join(text[:100].lower().replace("_", " ").split())
    asked = re.fullmatch(r"(.+?) ?[=:?(-]+ ?(\w+)\)?", text)
    if asked and asked[2] in ANSWERS and (asked[1] == "ace" or section_of(asked[1]) in TOTALS):
        return None if asked[1] == "ace" and "-" in text else kind_of(asked[2], asked[1])
    text = re.sub(r"\(.*\)", "", text).strip(" :")
    text = re.sub(r"\b(not|non)[ -]soft\b", HARD, text)
    if re.search(r"[\d=]", text):  # a footnote, such as "Dealer stands on soft 17", or a key
        return None
    patterns = {
        HARD: r"\bhard\b|\b(no|non|not|without|un)[ -]?(an? )?use?able ace"
        r"|^(has )?(no|without)( an)? aces?$|\bace (un|not )use?able",
        SOFT: r"\bsoft\b|^(with |has )?(an? )?use?able ace|^with (an )?aces?$",
        PAIRS: r"\bpairs?\b|^split(s|ting)?$",
        SURRENDER: r"^(late |early )?surrender$",
    }
    found = [kind for kind, pattern in patterns.items() if re.search(pattern, text)]
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=4096)
def hands_of(label: str, section: str | None = None) -> Hands | None:
    """The hands in a label such as `16`, `13-16`, `17+`, `H12`, `soft 18`, `A,7` or `8,8`."""
    if len(label) > 60:
        return None
    text = _tidy(re.sub(r"(?i)(and|or|&) up\b", "+", label))
    if re.search(r"\bpairs?\b", text):
        card = re.search(rf"\b({_CARD}|11?)(e?s)?\b", text)
        if card or re.search(r"\d", text):
            return _pair(_DEALER_CARDS[card[1]] if card else 0)
        return None
    if said := re.findall(r"(?<![a-z])(hard|soft)(?![a-z])", text):
        section, text = said[0], " ".join(text.replace(said[0], " ").split())
    text = re.sub(r"^\((.*)\)$| ?\(.*\)$", lambda found: found[1] or "", text)
    found = _one(text, section) or _open_ended(text, section) or _span(text, section)
    return found or (Hands(PAIRS) if section == PAIRS and text else None)


def _open_ended(text: str, section: str | None) -> Hands | None:
    """`17+`, `>16` or `8 or less`."""
    strict = re.fullmatch(r"([<>]) ?(\d+)", text)
    if strict:
        text = f"{strict[1]}={int(strict[2]) + (1 if strict[1] == '>' else -1)}"
    for pattern, upwards in ((_AND_UP, True), (_AND_DOWN, False)):
        if (found := pattern.fullmatch(text)) and (end := _one(found[1] or found[2], section)):
            if not end.totals:
                return end
            whole, total = TOTALS.get(end.kind, range(2, 11)), end.totals[0]
            totals = range(total, whole.stop) if upwards else range(whole.start, total + 1)
            return Hands(end.kind, totals)
    return None


def _span(text: str, section: str | None) -> Hands | None:
    """`13-16`, `A2-A6` or `13, 14`."""
    for joint in re.finditer(rf"{_TO}|( ?(?:[,/&]|and|or) ?| )", text):
        before, after = text[: joint.start()], text[joint.end() :]
        if before.startswith("a") and not after.startswith("a"):
            after = f"a,{after}"  # A,2-6 ends at A,6
        first = _one(before, section)
        if first and (last := _one(after, first.kind)) and first.kind == last.kind:
            if not first.totals or not last.totals:
                return first
            low, high = sorted((first.totals[0], last.totals[0]))
            if not joint[1] or high - low == 1:  # "13, 14" lists neighbours; "13-16" is a span
                return Hands(first.kind, range(low, high + 1))
    return None


def _one(text: str, section: str | None) -> Hands | None:
    if text in ("bj", "blackjack", "natural"):
        return _total(SOFT, 21)
    if found := _PAIR.fullmatch(text):  # 22 is two 2s: a bust would need no move
        return _pair(_DEALER_CARDS[next(filter(None, found.groups()))])
    if found := re.fullmatch(r"(\d\d?) ?([dp][hs]?|[hs][dp])", text):  # a pair, by its total
        if found[1] == "12" and ("s" in found[2] or section == SOFT):
            return _pair(1)
        return _pair(0 if int(found[1]) % 2 else int(found[1]) // 2)
    if found := re.fullmatch(r"([hs]?)[ -]?(\d\d?)|(\d\d) ?([hs])", text):
        letter, count = found[1] or found[4], int(found[2] or found[3])
        kind = {"h": HARD, "s": SOFT}.get(letter) or section or HARD
        if kind == PAIRS:
            return _pair(count)
        return _total(kind, count) if count < 32 and text[0] != "-" else None
    return _two_cards(text)


def _two_cards(text: str) -> Hands | None:
    found = re.fullmatch(rf"({_CARD})( ?[-,/+&|] ?| ?)({_CARD})", text)
    if not found:
        return None
    low, high = sorted((_CARDS[found[1]], _CARDS[found[3]]))
    if low == high:
        return _pair(low)
    if low == 1:
        return _total(SOFT, 11 + high)
    # With a dash, 5-8 is the totals from 5 to 8.
    return _total(HARD, low + high) if found[2].strip() in (",", "+", "|") else None


def _total(kind: str, count: int) -> Hands | None:
    return None if kind == SOFT and count < 12 else Hands.one(kind, count)


def _pair(card: int) -> Hands:
    card = 1 if card == 11 else card
    return Hands.one(PAIRS, card) if 1 <= card <= 10 else Hands(PAIRS)


@lru_cache(maxsize=1024)
def code_of(text: str) -> Code | None:
    """`Dh`, `D/H` and `Double if allowed, else hit` are all ("double", "hit")."""
    spelled = re.sub(r"\b(if|allowed|possible|not|otherwise|else|or)\b", "", text.lower())
    return _CODES.get(re.sub(r"[^a-z0-9]", "", spelled))


def is_move(text: str) -> bool:
    code = code_of(text)
    return code[0] not in ("yes", "no") if code else text in ("0", "1")


def splits(text: str) -> bool:
    return "split" in (code_of(text) or ())
