"""Playing a strategy chart as it is written, under the rules of one table."""

from mcplay.errors import McplayError
from mcplay.games.blackjack.chart_codes import Code
from mcplay.games.blackjack.hand_labels import HARD, PAIRS, SOFT, TOTALS
from mcplay.games.blackjack.notation import ChartCell, HandNotation
from mcplay.games.blackjack.rules import CARD_NAMES
from mcplay.games.casino.rules import ACTION_NAMES, CasinoRules, Situation, Stage
from mcplay.games.cells import ReadingLog

_Key = tuple[str, int, int]  # the kind of hand, its total or paired card, and the dealer's card
_NUMBERED: dict[str, Code] = {"0": ("stand",), "1": ("hit",)}
_LOWEST_SOFT = 13  # below it there is only the pair of aces


class WrittenStrategy:
    """A hand is looked up for surrender, then as a pair, then by its total."""

    def __init__(self, chart: list[ChartCell], rules: CasinoRules, log: ReadingLog) -> None:
        self._rules, self._log = rules, log
        self._codes: dict[_Key, tuple[Code, str]] = {}  # each with where it is written
        self._surrenders: set[_Key] = set()
        for cell in chart:
            log.where = cell.where
            self._add(cell)
        log.where = ""
        self._rows = {
            kind: sorted({number for of, number, _ in self._codes if of == kind})
            for kind in (HARD, SOFT, PAIRS)
        }
        for kind, example in ((HARD, "16 or hard 16"), (SOFT, "A,7 or soft 18")):
            if not self._rows[kind]:
                raise McplayError(f"it has no {kind} hands, such as {example}")
        asked = {move for code, _ in self._codes.values() for move in code}
        if not rules.surrender and (self._surrenders or "surrender" in asked):
            log.note("did not surrender, which takes --game-option surrender=true")

    def move(self, here: Situation) -> int | None:
        """None if the chart has nothing to say."""
        allowed = [ACTION_NAMES[move] for move in self._rules.moves(here)]
        by_total = (SOFT if here.soft else HARD, here.total, here.showing)
        as_pair = (PAIRS, here.paired_card, here.showing) if here.stage == Stage.PAIR else None
        wishes = [*self._for_pair(as_pair)] if as_pair else []
        # A surrender table's 16 is not meant for the 8,8 that the table of pairs splits.
        if as_pair in self._surrenders or (by_total in self._surrenders and "split" not in wishes):
            wishes.insert(0, "surrender")
        if not set(wishes) & set(allowed):
            wishes += self._for_total(by_total)
        return next((ACTION_NAMES.index(move) for move in wishes if move in allowed), None)

    def _add(self, cell: ChartCell) -> None:
        hands, code = cell.spot.hands, cell.code or _NUMBERED.get(cell.text)
        keys = [(hands.kind, number, cell.spot.dealer) for number in hands.totals]
        if hands.kind == PAIRS and not keys:
            raise McplayError(
                f"cannot tell which pair {cell.spot.label[:30]!r} is. Write it as 8,8"
            )
        if not cell.text.strip("-–—.") and (cell.spot.surrender or hands.kind == PAIRS):
            return  # these tables may mark only the cells in which the answer is yes
        if code is None or (cell.code is None and cell.spot.surrender):
            said = f"{cell.text[:30]!r} is not a move" if cell.text else "a cell has no move"
            raise McplayError(f"{said}. Write H, S, D, P or R")
        if cell.code is None:
            self._log.note("read 0 as stand and 1 as hit")
        if cell.spot.surrender:
            self._surrenders.update(keys if code[0] in ("yes", "surrender") else ())
            return
        if hands.kind != PAIRS and {"split", "yes", "no"} & set(code):
            raise McplayError(f"{cell.text!r} is for a pair, but the hand is not written as 8,8 is")
        for key in keys:
            before, where = self._codes.setdefault(key, (code, cell.where))
            if before != code:
                other = "another column" if where == cell.where else where
                hint = "" if hands.kind == PAIRS else HandNotation.conflict_hint
                raise McplayError(
                    f"{_name(key)} is {' or '.join(code)} here, but {' or '.join(before)} in "
                    f"{other}{hint}"
                )

    def _for_pair(self, key: _Key) -> Code:
        """What it says before any look at the total."""
        if key not in self._codes:
            if key[1] not in self._rows[PAIRS]:
                card = CARD_NAMES[key[1]]
                self._log.note("played by their totals the pairs that it lacks", f"{card},{card}")
            return ()
        code, _ = self._codes[key]
        if code[0] in ("split", "yes"):  # Ph and Y/N split only if a double may follow
            return ("split",) if len(code) == 1 or self._rules.double_after_split else code[1:]
        return code

    def _for_total(self, key: _Key) -> Code:
        """It ends in a move that is always allowed, unless the cell is missing."""
        kind, total, _ = key
        if key not in self._codes:
            return self._unwritten(kind, total)
        code, _ = self._codes[key]
        if code[-1] == "double":
            self._log.note("where D is not allowed, hit, but stood from soft 18 up")
            return *code, "stand" if kind == SOFT and total >= 18 else "hit"
        if code[-1] == "surrender":
            self._log.note("where R is not allowed, hit, but stood from hard 17 up")
            return *code, "stand" if kind == HARD and total >= 17 else "hit"
        return code

    def _unwritten(self, kind: str, total: int) -> Code:
        """Charts leave out the rows that go without saying."""
        lowest, highest = self._rows[kind][0], self._rows[kind][-1]
        if total > highest:
            self._log.note("filled with stand", f"{kind} {highest + 1} and up")
            return ("stand",)
        if total < (min(lowest, _LOWEST_SOFT) if kind == SOFT else lowest):
            below = TOTALS[SOFT][0] if kind == SOFT else f"{lowest - 1} and less"
            self._log.note("filled with hit", f"{kind} {below}")
            return ("hit",)
        return ()


def _name(key: _Key) -> str:
    kind, number, showing = key
    hand = f"{CARD_NAMES[number]},{CARD_NAMES[number]}" if kind == PAIRS else f"{kind} {number}"
    return f"{hand} v {CARD_NAMES[showing]}"
