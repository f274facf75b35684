"""Blackjack as strategy charts write it: hands, dealer's cards and moves."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.blackjack.rules import HIT, OBSERVATIONS, STICK

HARD, SOFT, PAIRS, SURRENDER = "hard", "soft", "pairs", "surrender"
TOTALS = {HARD: range(4, 22), SOFT: range(12, 22)}

_NUMBERS = np.arange(OBSERVATIONS.size).reshape(OBSERVATIONS.shape).tolist()
_SOFT_18_UP = {state for by_card in _NUMBERS[18:] for _, state in by_card}
_NUMERALS = "ace two three four five six seven eight nine ten".split()  # noqa: SIM905
_CARDS = (
    {str(card): card for card in range(2, 11)}
    | {word: card for card, word in enumerate(_NUMERALS, 1)}
    | dict.fromkeys(("t", "x", "j", "q", "k", "jack", "queen", "king", "face", "picture"), 10)
    | {"a": 1, "deuce": 2}
)
_DEALER_CARDS = _CARDS | {"1": 1, "11": 1}
_CARD = "|".join(sorted(_CARDS, key=len, reverse=True))
_FILLER = re.compile(
    r"\b(dealer|player|up ?card|up|cards?|shows|showing|totals?|hands?|vs?|of)(['’]?s)?\b\.?"
)
_FRACTION = re.compile(r"\d\.0*[1-9]")
_TO = r" ?(?:-|\.\.+|to|through|thru) ?"
_AND_UP = re.compile(r"(.+?) ?(?:\+|(?:or|and|&) (?:more|up|higher|above|over|better))|>= ?(.+)")
_AND_DOWN = re.compile(r"(.+?) ?(?:-|(?:or|and|&) (?:less|lower|below|under|down))|<= ?(.+)")

_MOVES = {
    word: move
    for move, words in (
        ((HIT, ""), "h hit hits draw twist"),
        ((STICK, ""), "s st stand stands stick stay"),
        ((HIT, "a double as a hit where it says so"), "dh doublehit doubleh"),
        ((STICK, "a double as a stand where it says so"), "ds doublestand doubles"),
        ((HIT, "surrender as a hit"), "r sr su sur surr surrender rh srh suh uh surrenderhit"),
        ((STICK, "surrender as a stand where it says so"), "rs srs sus us surrenderstand"),
    )
    for word in words.split()
}
_DOUBLES = ("d", "db", "dd", "dbl", "double", "doubledown")
_SPLITS = ("p", "sp", "split", "ph", "pd", "ps", "rp", "splithit")
_ANSWERS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)


class Hands(NamedTuple):
    """What a row's label stands for."""

    kind: str  # HARD, SOFT, PAIRS or SURRENDER
    totals: range = range(0)

    def states(self, cards: tuple[int, ...]) -> list[int]:
        """The observations of these hands against each of the dealer's `cards`."""
        soft = int(self.kind == SOFT)
        return [_NUMBERS[total][card][soft] for total in self.totals for card in cards]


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
    if word in _ANSWERS:
        return SOFT if _ANSWERS[word] != (section_of(column) == HARD) else HARD
    return {"usable": SOFT, "unusable": HARD}.get(word) or section_of(text)


@lru_cache(maxsize=1024)
def section_of(text: str) -> str | None:
    """The part of a chart that a heading such as `Soft totals` or `Usable ace: no` begins."""
    text = " ".join(text[:100].lower().replace("_", " ").split())
    asked = re.fullmatch(r"(.+?) ?[=:?(-]+ ?(\w+)\)?", text)
    if asked and asked[2] in _ANSWERS and (asked[1] == "ace" or section_of(asked[1]) in TOTALS):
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
    if section == SURRENDER:
        return Hands(SURRENDER)
    if len(label) > 60:
        return None
    text = _tidy(re.sub(r"(?i)(and|or|&) up\b", "+", label))
    if re.search(r"\bpairs?\b", text):
        return Hands(PAIRS) if re.search(rf"\d|\b({_CARD})(e?s)?\b", text) else None
    if said := re.findall(r"(?<![a-z])(hard|soft)(?![a-z])", text):
        section, text = said[0], " ".join(text.replace(said[0], " ").split())
    text = re.sub(r"^\((.*)\)$| ?\(.*\)$", lambda found: found[1] or "", text)
    return _one(text, section) or _several(text, section)


def _several(text: str, section: str | None) -> Hands | None:
    strict = re.fullmatch(r"([<>]) ?(\d+)", text)
    if strict:
        text = f"{strict[1]}={int(strict[2]) + (1 if strict[1] == '>' else -1)}"
    for pattern, upwards in ((_AND_UP, True), (_AND_DOWN, False)):
        if (found := pattern.fullmatch(text)) and (end := _one(found[1] or found[2], section)):
            if end.kind == PAIRS:
                return end
            whole, total = TOTALS[end.kind], end.totals[0]
            totals = range(total, whole.stop) if upwards else range(whole.start, total + 1)
            return Hands(end.kind, totals)
    for joint in re.finditer(rf"{_TO}|( ?(?:[,/&]|and|or) ?| )", text):
        before, after = text[: joint.start()], text[joint.end() :]
        if before.startswith("a") and not after.startswith("a"):
            after = f"a,{after}"  # A,2-6 ends at A,6
        first = _one(before, section)
        if first and (last := _one(after, first.kind)) and first.kind == last.kind:
            if first.kind == PAIRS:
                return first
            low, high = sorted((first.totals[0], last.totals[0]))
            if not joint[1] or high - low == 1:  # "13, 14" lists neighbours; "13-16" is a span
                return Hands(first.kind, range(low, high + 1))
    return None


def _one(text: str, section: str | None) -> Hands | None:
    def total(kind: str, count: int) -> Hands | None:
        return None if kind == SOFT and count < 12 else Hands(kind, range(count, count + 1))

    if text in ("bj", "blackjack", "natural"):
        return total(SOFT, 21)
    if re.fullmatch(
        rf"({_CARD})( ?[-,/+&] ?| ?)\1|p ?-?({_CARD}|11)|({_CARD})e?s|({_CARD}) s|a", text
    ):
        # Beside totals that run past 21, 22 is a bust and not two 2s. Neither needs a move.
        return Hands(PAIRS)
    if found := re.fullmatch(r"([hs]?)[ -]?(\d\d?)|(\d\d) ?([hs])", text):
        letter, count = found[1] or found[4], int(found[2] or found[3])
        kind = {"h": HARD, "s": SOFT}.get(letter) or section or HARD
        if kind == PAIRS:
            return Hands(PAIRS)
        return total(kind, count) if count < 32 and text[0] != "-" else None
    if found := re.fullmatch(rf"({_CARD})( ?[-,/+&] ?| ?)({_CARD})", text):
        low, high = sorted((_CARDS[found[1]], _CARDS[found[3]]))
        if low == high:
            return Hands(PAIRS)
        if low == 1:
            return total(SOFT, 11 + high)
        if found[2].strip() in (",", "+"):  # with a dash, 5-8 is the totals from 5 to 8
            return total(HARD, low + high)
    return None


@lru_cache(maxsize=1024)
def _code(text: str) -> str:
    spelled = re.sub(r"\b(if|allowed|possible|not|otherwise|else|or)\b", "", text.lower())
    return re.sub(r"[^a-z0-9]", "", spelled)


def is_move(text: str) -> bool:
    code = _code(text)
    return code in _MOVES or code in _DOUBLES or code in _SPLITS or text in ("0", "1")


def move_of(text: str, state: int) -> tuple[int, str]:
    """Hit or stick for a chart's cell, and how it was read if it said neither."""
    code = _code(text)
    if code in _MOVES:
        return _MOVES[code]
    if code in _DOUBLES:
        stands = state in _SOFT_18_UP
        return STICK if stands else HIT, "a double as a hit, but as a stand from soft 18 up"
    if code in _SPLITS:
        raise McplayError(f"{text!r} means split, but the hand is not written as a pair, as 8,8 is")
    raise McplayError(f"{text[:30]!r} is not a move. Write H or S")


def check_indexing(table: np.ndarray) -> None:
    """Entries for hands that cannot be, and none for their like that can, are indexed wrongly."""
    table = table.reshape(*OBSERVATIONS.shape, -1)
    # What soft 0 against no card holds is what the table was filled with.
    said = ((table != table[0, 0, 1]) & (table == table)).any(axis=3)
    if said[:, 0].any() and not said[:, 10].any():
        raise McplayError("its dealer's cards run from 0. Number them 1 (ace) to 10")
    if len(np.unique(table[:4])) > 4 and not said[21].any():
        raise McplayError("its totals run from 0. Index it by the total itself, 4 to 21")
    if said[4:11, :, 1].any() and not said[4:11, :, 0].any() and said[12:22, :, 0].any():
        raise McplayError(
            "it has soft totals below 12, which cannot be, and no hard ones. Mark a usable ace "
            "with 1 or True, and not the lack of one"
        )
