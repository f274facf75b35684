"""A check's inputs as an .npz file, and back, to be checked again or scored.

docs/reference/files.md describes the format. Nothing in a file is trusted: the replay checks no
bounds, so whatever it indexes with is checked.
"""

import dataclasses
import json
import zipfile
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from mcplay.catalog import can_come_from_a_file, get_game
from mcplay.checking.episodes import MOST_STEPS, UNKNOWN, Ending, Episodes
from mcplay.checking.student_work import StudentWork
from mcplay.checking.translation import best_translation, tally
from mcplay.errors import McplayError
from mcplay.mdp.game import Game
from mcplay.mdp.recipe import Recipe
from mcplay.storage.save_parts import SaveParts, opened, read_space, require, sound
from mcplay.storage.tables.meaning import GivenNumbers
from mcplay.storage.writing import writing

FORMAT = 2
MARKER = "hand_in_format"
_SETTINGS = (
    *("gamma", "method", "n", "lam", "n0", "greedy_target", "words"),
    *("unseen_starts", "may_be_joined", "same_seeds", "illegal_moves"),
)
_ARRAYS = ("table", "alpha", "target", "behavior", "epsilon", "initial")

_Count = Annotated[int, Meta(ge=0, lt=2**62)]
_Name = Annotated[str, Meta(max_length=10_000)]


class _About(msgspec.Struct):
    """What has a default is missing from format 1."""

    game: _Name
    observations: dict[str, Any]
    actions: dict[str, Any]
    action_names: tuple[_Name, ...]
    values: Literal["Q", "V"]
    steps: _Count
    episodes: _Count
    gamma: float
    n0: float | None
    greedy_target: bool
    unseen_starts: _Count
    same_seeds: _Count
    illegal_moves: _Count = 0
    may_be_joined: bool = False
    method: _Name | None = None
    n: _Count | None = None
    lam: float | None = None
    words: tuple[tuple[_Name, ...], ...] = ()


def save(work: StudentWork, path: Path, force: bool = False) -> None:
    game = work.game
    about = _About(
        game.name,
        dataclasses.asdict(game.observations),
        dataclasses.asdict(game.actions),
        game.action_names,
        "Q" if work.width > 1 else "V",
        steps=len(work.episodes.states),
        episodes=len(work.episodes),
        **{name: getattr(work, name) for name in _SETTINGS},
    )
    arrays: dict[str, Any] = {
        MARKER: np.array(FORMAT),
        "about": np.array(json.dumps(msgspec.to_builtins(about))),
        "legal": work.legal.astype(np.int8),
        **{part.name: getattr(work.episodes, part.name) for part in dataclasses.fields(Episodes)},
        **{name: getattr(work, name) for name in _ARRAYS if getattr(work, name) is not None},
    }
    with writing(path, force) as file:
        np.savez_compressed(file, **arrays)


def load(path: Path) -> StudentWork:
    with opened(path, "hand-in", MARKER) as parts:
        parts.check_format(FORMAT)
        return _work(parts, sound(parts.about, _About))


def _work(parts: SaveParts, about: _About) -> StudentWork:
    game = _game(about)
    episodes = _episodes(parts, about, game)
    shape = game.shape if about.values == "Q" else (game.observations.size, 1)
    legal = parts.array("legal", "i", game.shape) != 0
    require(legal[episodes.states, episodes.actions].all(), "legal actions")

    def optional(name: str, shape: tuple[int, ...] | None) -> np.ndarray | None:
        most_bytes = 0 if shape else 8 * about.steps
        return parts.array(name, "f", shape, most_bytes) if name in parts else None

    return StudentWork(
        game,
        episodes,
        parts.array("table", "f", shape),
        legal,
        alpha=optional("alpha", None),
        target=optional("target", game.shape),
        behavior=optional("behavior", game.shape),
        epsilon=optional("epsilon", None),
        initial=optional("initial", shape),
        **{name: getattr(about, name) for name in _SETTINGS},
    )


def _game(about: _About) -> Game:
    """Only what names states and actions. No environment is made."""
    observations, actions = read_space(about.observations), read_space(about.actions)
    game = Game(about.game, observations, actions, action_names=about.action_names)
    words = [word for labels in about.words for word in labels]
    require(all(text.isprintable() for text in (game.name, *game.action_names, *words)), "game")
    require(len(game.action_names) in (0, actions.size), "game")
    require(len(about.words) in (0, len(observations.shape)), "words")
    for labels, size, start in zip(
        about.words, observations.shape, observations.starts, strict=False
    ):
        require(not labels or (len(labels), start) == (size, 0), "words")
    return game


def _episodes(parts: SaveParts, about: _About, game: Game) -> Episodes:
    steps, count = about.steps, about.episodes
    require(1 <= count <= steps <= MOST_STEPS, "number of steps")

    def numbers(name: str, length: int, low: int, end: int, kind: type = np.int32) -> np.ndarray:
        array = parts.array(name, "i", (length,))
        require(low <= array.min() and array.max() < end, name)
        return array.astype(kind)

    episodes = Episodes(
        states=numbers("states", steps, 0, game.observations.size),
        actions=numbers("actions", steps, 0, game.actions.size),
        rewards=parts.array("rewards", "f", (steps,)),
        lengths=numbers("lengths", count, 1, steps + 1, np.int64),
        last_states=numbers("last_states", count, UNKNOWN, game.observations.size),
        endings=numbers("endings", count, 0, len(Ending), np.int8),
        sources=numbers("sources", count, 0, 2**31),
    )
    require(episodes.lengths.sum() == steps, "lengths")
    require(np.isfinite(episodes.rewards).all(), "rewards")
    return episodes


def table_in(path: Path, game: Game | None) -> GivenNumbers | None:
    """None unless the file is a hand-in. With no `game`, it is the one that the file names."""
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return None
    with zipfile.ZipFile(path) as archive:
        if f"{MARKER}.npy" not in archive.namelist():
            return None
    work = load(path)
    game = game or _game_named_in(work)
    if game.table is None and game.spaces == work.game.spaces:
        return GivenNumbers(game, work.table if work.width > 1 else work.table[:, 0], ())

    translation = best_translation(game, work.game, work.words, tally(work.episodes))
    if isinstance(translation, str):
        raise McplayError(f"It is not for {game.name}. {translation}")
    rules, values = translation.rules, np.full(game.shape, np.nan)
    columns = {a: meant for a, meant in enumerate(translation.actions) if meant >= 0}
    columns = columns if work.width > 1 else {0: 0}
    for state in np.flatnonzero(~np.isnan(work.table).all(axis=1)).tolist():
        for number in rules.numbers.get(translation.state(state), ()):
            row = work.table[state, list(columns)]
            values[rules.table.observed[number], list(columns.values())] = row
    if np.isnan(values).all():
        raise McplayError(f"It has none of the states of {game.name}.")
    notes = (translation.note,) if translation.note else ()
    return GivenNumbers(game, values if work.width > 1 else values[:, 0], notes)


def _game_named_in(work: StudentWork) -> Game:
    """An environment object's name stands for no game: its options may have changed it."""
    try:
        if can_come_from_a_file(Recipe.named(work.game.name)):
            return get_game(work.game.name)
    except McplayError:
        pass
    raise McplayError(
        f"It was played on an environment of its author's, {work.game_name[:60]}. Say which game "
        "that is, with --game."
    )
