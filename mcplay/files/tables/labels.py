"""States and actions as people's programs write them."""

import re
from functools import lru_cache
from typing import NamedTuple

from mcplay.errors import McplayError
from mcplay.files.tables import hands
from mcplay.games.game import Game
from mcplay.games.grid.game import ARROWS
from mcplay.games.space import Space

_LONGEST = 1_000  # characters
_DRESSING = re.compile(
    r"\b(np|numpy)\.|dtype=[\w.']+|\b[a-z_]\w*(?=\()|\b[a-z_]+ ?="  # np.int64(13), State(total=13)
    r"|\b(state|obs|s|row|column|col|vs?|action)(?![a-z])"
)
_WORD = re.compile(r"(?:(?<![a-z\d)])-)?\d+(?:\.\d+)?(?:e[-+]?\d+)?|[a-z]+|[^-\s,;:_|/()\[\]'\"]")
_SYNONYMS = {"stand": "stick", "stay": "stick", "^": "up", ">": "right", "v": "down", "<": "left"}
_SYNONYMS |= {arrow: name for name, arrow in ARROWS.items()}
_COMPASS = {"north": "up", "east": "right", "south": "down", "west": "left"}
_BESIDE_AN_ACTION = {"q", "value", "values", "val", "action", "actions", "act", "a", "s", "state"}


class Key(NamedTuple):
    """A state, or a state and an action."""

    state: int
    action: int | None = None
    ace_is_11: bool = False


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


def _parts(text: str) -> list[str]:
    return _WORD.findall(_DRESSING.sub(" ", text[:_LONGEST].lower().replace("−", "-")))


def _index(space: Space, parts: list[str]) -> int | None:
    values = tuple(whole({"true": "1", "false": "0"}.get(part, part)) for part in parts)
    if None in values or len(values) != len(space.shape):
        return None
    return space.index(values if space.is_tuple else values[0])


@lru_cache(maxsize=16_384)
def key_of(game: Game, text: str, with_action: bool = False) -> Key | None:
    """The state in `(13, 2, False)`, `soft 18 v A` or `36`, and any action that follows it.

    None if the text is not a whole state. A state that the game lacks is an error. On a board
    `(3, 0)` is a row and a column, unless `with_action` makes it a state and an action.
    """
    parts = _parts(text)
    count = len(game.observations.shape)
    if game.board and len(parts) >= 2 + with_action and whole(parts[1]) is not None:
        count = 2
    action = action_of(game, ",".join(parts[count:])) if parts[count:] else None
    if len(parts) < count or (parts[count:] and action is None):
        return None
    if game.rules:
        return _hand(game, parts[:count], action)
    space = Space.of(len(game.board), len(game.board[0])) if game.board and count == 2 else None
    state = _index(space or game.observations, parts[:count])
    return None if state is None else Key(state, action)


def _hand(game: Game, parts: list[str], action: int | None) -> Key | None:
    at = next((i for i, part in enumerate(parts) if part in hands.TOTALS), 2)
    kind, (total, dealer) = hands.kind_of(parts[at]), parts[:at] + parts[at + 1 :]
    card = next(iter(hands.dealer_cards(dealer)), whole(dealer))
    if kind not in hands.TOTALS or card is None or whole(total) is None:
        return None
    state = game.state((whole(total), card, int(kind == hands.SOFT)))
    return Key(state, action, whole(dealer) == 11)


def need_key(game: Game, text: str, with_action: bool = False) -> Key:
    key = key_of(game, text, with_action)
    if key is None:
        raise McplayError(f"{text[:60]!r} is not a state of {game.name}. {game.state_hint}")
    return key


@lru_cache(maxsize=64)
def _names(game: Game) -> dict[str, int]:
    names = {"".join(words(name)): action for action, name in enumerate(game.action_names)}
    initials = [name[:1] for name in names]
    short = {n[0]: a for n, a in names.items() if n[:1].isalpha() and initials.count(n[0]) == 1}
    others = _SYNONYMS | _COMPASS
    return {word: names[name] for word, name in others.items() if name in names} | short | names


@lru_cache(maxsize=4096)
def action_of(game: Game, text: str) -> int | None:
    """The action in `hit`, `→`, `1`, `Q(s, hit)` or `action_1`, or None."""
    names, said = _names(game), words(text)
    bare = [word for word in said if word not in _BESIDE_AN_ACTION]
    for name in ("".join(said), "".join(bare), "".join(said[-1:] if said[:1] == ["q"] else "?")):
        if name in names:
            return names[name]
    try:
        found = _index(game.actions, bare)
        return _index(game.actions, _parts(text)) if found is None else found
    except McplayError:
        return None


def need_action(game: Game, text: str) -> int:
    action = action_of(game, text)
    if action is None:
        raise McplayError(f"{text[:30]!r} is not one of the actions, {action_list(game)}")
    return action


def actions_of(game: Game, texts: list[str]) -> list[int | None]:
    """For a set of labels. pandas numbers columns from 0, whatever the actions are called."""
    points = {name[0]: name for name in _COMPASS}
    if set(points) <= set(map(str.lower, texts)):  # by itself, S is a state or the start
        texts = [points.get(text.lower(), text) for text in texts]
    counted = [str(action) for action in range(game.actions.size)]
    if [text for text in texts if whole(text) is not None] == counted:
        return [int(text) if text.isdecimal() else action_of(game, text) for text in texts]
    return [action_of(game, text) for text in texts]


def action_list(game: Game) -> str:
    """For a message: `0 stick, 1 hit`."""
    if not game.action_names:
        return f"{game.actions.value(0)} to {game.actions.value(game.actions.size - 1)}"
    return ", ".join(f"{game.actions.text(a)} {name}" for a, name in enumerate(game.action_names))
