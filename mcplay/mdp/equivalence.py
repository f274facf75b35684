"""Whether a game is still the one that a run was trained on."""

import weakref
import zlib

import numpy as np

from mcplay.mdp.game import Game

_PROBE_STEPS = 500

FINGERPRINTS: weakref.WeakKeyDictionary[Game, int | None] = weakref.WeakKeyDictionary()
"""Of stepped games. One that comes from a save has the save's, and needs no environment."""


def why_changed(before: Game, now: Game) -> str:
    """The refusal to resume on `now` a run of `before`, or nothing if they are the same."""
    if difference := _difference(before, now):
        return f"The game has changed since this run was saved: {difference}. Train a new agent."
    return ""


def _difference(before: Game, now: Game) -> str:
    """How `now` differs, as a phrase. It is empty if there is no difference to be found."""
    if before.spaces != now.spaces:
        return "its observations or actions are different"
    if before.time_limit != now.time_limit:
        return f"its time limit was {before.time_limit or 'none'} and is {now.time_limit or 'none'}"
    if before.table and now.table:
        return _table_difference(before, now)
    if before.table:
        return f"it had an outcome table, and now {now.why_no_table}"
    if now.table:
        return ""  # a table that could not be read before; steps and tables cannot be compared
    old = fingerprint(before)
    if old is not None and fingerprint(now) not in (old, None):
        return "the same seeds and actions now give other observations or rewards"
    return ""


def fingerprint(game: Game) -> int | None:
    """A checksum of some seeded play in a stepped game. None if that play does not repeat."""
    if game not in FINGERPRINTS:
        try:
            first, second = _probe(game), _probe(game)
        except Exception:  # an environment can raise anything, and training will report it
            return None
        FINGERPRINTS[game] = first if first == second else None
    return FINGERPRINTS[game]


def _probe(game: Game) -> int:
    assert game.make_env is not None
    env, seen, over = game.make_env(), [], True
    moves = game.actions.moves(env.action_space)
    for step in range(_PROBE_STEPS):
        if over:
            seen.append(str(game.observations.index(env.reset(seed=step)[0])))
        action = zlib.adler32(str(step**5).encode()) % 251 * len(moves) // 251  # mixed, and fixed
        observation, reward, ended, cut, _ = env.step(moves[action])
        over = bool(ended or cut)
        there = "end" if over else game.observations.index(observation)
        seen.append(f"{there} {float(reward):.6g}")
    return zlib.crc32(",".join(seen).encode())


def _table_difference(before: Game, now: Game) -> str:
    (old_starts, old), (new_starts, new) = _summary(before), _summary(now)
    if not np.allclose(old_starts, new_starts, rtol=0, atol=1e-9):
        return "its episodes start elsewhere"
    # A state that only one of them reaches follows from a change in a state that both reach.
    both = np.intersect1d(before.live, now.live)
    for column, change in enumerate(("leads elsewhere", "has another reward")):
        differs = np.argwhere(~np.isclose(old[column, both], new[column, both], 1e-9, 1e-9))
        if len(differs):
            row, action = differs[0].tolist()
            return f"action {now.action_name(action)} in {now.describe(int(both[row]))} {change}"
    return ""


def _summary(game: Game) -> tuple[np.ndarray, np.ndarray]:
    """The start chances, and for each pair a checksum of where it leads and its mean reward.

    Neither depends on how the table numbers its states or orders its outcomes.
    """
    table = game.require_table("Comparing games")
    marks = np.append(2 + np.sin(table.observed), 1.0)  # one for each state, and then END's
    pair = table.observed_pair
    sums = [
        np.bincount(pair, table.chance * values, game.legal.size).reshape(game.shape)
        for values in (marks[table.next], table.reward)
    ]
    return np.bincount(table.observed, table.start, game.observations.size), np.array(sums)
