"""A run's Q-table, policy or learning curve as a file for other tools. See docs/tables.md."""

import io
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from mcplay.errors import McplayError, unknown
from mcplay.files.spreadsheet import as_text, csv_bytes
from mcplay.files.writing import writing
from mcplay.games.blackjack.game import DEALER_CARDS
from mcplay.games.game import Game
from mcplay.games.panels import TILES
from mcplay.solver.scoring import Score, optimal_value
from mcplay.training.run import Run

Rows = Iterator[Sequence[object]]

SUFFIXES = {"q": (".csv", ".json", ".npy"), "policy": (".csv",), "curve": (".csv",)}
TITLES = {"q": "Q-table", "policy": "policy", "curve": "learning curve"}


def export(run: Run, path: Path, what: str = "q", force: bool = False) -> None:
    """Write `what`, in the format that the suffix of `path` names."""
    if what not in SUFFIXES:
        raise unknown("export", what, SUFFIXES)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES[what]:
        choices = " or ".join(SUFFIXES[what])
        raise McplayError(f"Cannot write a {TITLES[what]} as {path.name}. End it in {choices}.")
    if suffix == ".csv":
        data = csv_bytes({"q": _q_rows, "policy": _policy_rows, "curve": _curve_rows}[what](run))
    else:
        data = _q_json(run) if suffix == ".json" else _q_npy(run)
    with writing(path, force) as file:
        file.write(data)


def _listed(run: Run) -> list[int]:
    """Every state, but for Blackjack's impossible hands where they hold the 0 that import fills."""
    listed = np.logical_or(run.q.any(axis=1), run.game.rules is None)
    listed[run.game.live] = True
    return np.flatnonzero(listed).tolist()


def _action_labels(game: Game) -> list[str]:
    numbers = (str(game.actions.value(action)) for action in range(game.actions.size))
    return [as_text(name) for name in game.action_names] or list(numbers)


def _q_rows(run: Run) -> Rows:
    game, q = run.game, run.q.tolist()
    yield [
        *(("player", "dealer", "usable_ace") if game.rules else ["state"]),
        *_action_labels(game),
    ]
    for index in _listed(run):
        state = game.observations.value(index)
        yield [*(state if game.rules and isinstance(state, tuple) else [state]), *q[index]]


def _q_json(run: Run) -> bytes:
    game, q = run.game, run.q.tolist()
    states = ",\n".join(f'    "{game.observations.value(s)}": {q[s]}' for s in _listed(run))
    about = f'"game": {json.dumps(game.name)},\n  "actions": {json.dumps(_action_labels(game))}'
    return f'{{\n  {about},\n  "q": {{\n{states}\n  }}\n}}\n'.encode()


def _q_npy(run: Run) -> bytes:
    data = io.BytesIO()
    np.save(data, run.q.reshape(run.game.observations.shape + run.game.actions.shape))
    return data.getvalue()


def _policy_rows(run: Run) -> Rows:
    game, actions, labels = run.game, run.actions.tolist(), _action_labels(run.game)
    if game.rules:
        dealers = [*range(2, 11), 1]  # as charts have it, with the ace last
        yield ["hand", *(DEALER_CARDS[card - 1] for card in dealers)]
        for soft, kind, lowest in ((0, "hard", 4), (1, "soft", 12)):
            for total in range(21, lowest - 1, -1):
                cells = (game.observations.index((total, card, soft)) for card in dealers)
                yield [f"{kind} {total}", *(game.symbol(actions[s]) for s in cells)]
    elif game.board:
        (panel,) = game.panels

        def square(s: int) -> str:
            tile = "".join(panel.tiles)[s]
            return labels[actions[s]] if tile in "S." else TILES[tile]

        yield ["row", *panel.columns]
        for row, squares in zip(panel.rows, panel.cells.tolist(), strict=True):
            yield [row, *map(square, squares)]
    else:
        yield ["state", "action"]
        yield from ([game.observations.value(s), labels[actions[s]]] for s in game.live.tolist())


def _curve_rows(run: Run) -> Rows:
    if run.episodes == 0:
        why = "an imported table" if run.imported_from is not None else "a run with no episodes"
        raise McplayError(f"There is no learning curve in {why}.")
    curve, best = run.curve(), optimal_value(run.game)
    yield ["episodes", "training_reward", "cut_share", "value", "regret", "finishes"]
    columns = (curve.episodes, curve.reward, curve.cut, curve.value)
    for *sampled, value in zip(*(column.tolist() for column in columns), strict=True):
        score = Score(value if math.isfinite(value) else None, best)
        yield [*sampled, score.value, score.regret, None if math.isnan(value) else score.finishes]
