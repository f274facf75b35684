"""A check's inputs as an .npz file, and back. docs/files.md describes the format.

Nothing in a file is trusted: the replay checks no bounds, so whatever it indexes with is checked.
"""

import dataclasses
import json
from pathlib import Path
from typing import Any

import numpy as np

from mcplay.checking.episodes import MOST_STEPS, UNKNOWN, Ending, Episodes
from mcplay.checking.work import Work
from mcplay.mdp.game import Game
from mcplay.storage.save_parts import Parts, opened, read_space, require, whole
from mcplay.storage.writing import writing

FORMAT = 1
_MARKER = "hand_in_format"
_SETTINGS = (
    "method",
    "n",
    "lam",
    "gamma",
    "n0",
    "greedy_target",
    "unseen_starts",
    "same_seeds",
    "illegal_moves",
)
_ARRAYS = ("table", "alpha", "target", "behavior", "epsilon", "initial")


def save(work: Work, path: Path, force: bool = False) -> None:
    game = work.game
    about = {
        "game": game.name,
        "observations": dataclasses.asdict(game.observations),
        "actions": dataclasses.asdict(game.actions),
        "action_names": game.action_names,
        "values": work.letter,
        "steps": len(work.episodes.states),
        "episodes": len(work.episodes),
        **{name: getattr(work, name) for name in _SETTINGS},
    }
    arrays: dict[str, Any] = {
        _MARKER: np.array(FORMAT),
        "about": np.array(json.dumps(about)),
        "legal": work.legal.astype(np.int8),
        **{part.name: getattr(work.episodes, part.name) for part in dataclasses.fields(Episodes)},
        **{name: getattr(work, name) for name in _ARRAYS if getattr(work, name) is not None},
    }
    with writing(path, force) as file:
        np.savez_compressed(file, **arrays)


def load(path: Path) -> Work:
    with opened(path, "hand-in", _MARKER) as parts:
        parts.check_format(FORMAT)
        return _work(parts)


def _work(parts: Parts) -> Work:
    about, game = parts.about, _game(parts.about)
    episodes = _episodes(parts, game)
    require(about["values"] in ("Q", "V"), "table")
    shape = game.shape if about["values"] == "Q" else (game.observations.size, 1)
    legal = parts.array("legal", "i", game.shape) != 0
    require(legal[episodes.states, episodes.actions].all(), "legal actions")

    def optional(name: str, shape: tuple[int, ...] | None) -> np.ndarray | None:
        most_bytes = 0 if shape else 8 * len(episodes.states)
        return parts.array(name, "f", shape, most_bytes) if name in parts else None

    return Work(
        game,
        episodes,
        parts.array("table", "f", shape),
        legal,
        gamma=float(about["gamma"]),
        method=about.get("method"),
        n=about.get("n"),
        lam=about.get("lam"),
        alpha=optional("alpha", None),
        target=optional("target", game.shape),
        greedy_target=bool(about["greedy_target"]),
        behavior=optional("behavior", game.shape),
        epsilon=optional("epsilon", None),
        n0=None if about["n0"] is None else float(about["n0"]),
        initial=optional("initial", shape),
        unseen_starts=whole(about["unseen_starts"], 0),
        same_seeds=whole(about["same_seeds"], 0),
        illegal_moves=whole(about.get("illegal_moves", 0), 0),  # which a hand-in may lack
    )


def _game(about: dict[str, Any]) -> Game:
    """Only what names states and actions. No environment is made."""
    name, names = about["game"], tuple(about["action_names"])
    game = Game(
        name, read_space(about["observations"]), read_space(about["actions"]), action_names=names
    )
    texts = (name, *names)
    require(all(isinstance(t, str) and t.isprintable() and len(t) < 10_000 for t in texts), "game")
    require(len(names) in (0, game.actions.size), "game")
    return game


def _episodes(parts: Parts, game: Game) -> Episodes:
    steps, count = whole(parts.about["steps"], 1), whole(parts.about["episodes"], 1)
    require(count <= steps <= MOST_STEPS, "number of steps")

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
