"""A run or a finished table as the arrays of an .npz file, and back. See docs/files.md."""

import dataclasses
import json
import math
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.files import saved_game
from mcplay.files.migrations import FORMAT, bring_up_to_date
from mcplay.files.save_parts import Parts, require, whole
from mcplay.games.game import Game
from mcplay.games.table import OutcomeTable
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import ActionValues
from mcplay.learning.methods import Starts
from mcplay.learning.settings import EPISODES, OPTIONS, Settings, checked
from mcplay.solver.scoring import NOT_SCORED, Score
from mcplay.training.finished_table import FinishedTable, Learned
from mcplay.training.history import CHECKPOINTS, History
from mcplay.training.learner import Learner
from mcplay.training.map_changes import MapChange, Recovery
from mcplay.training.run import Run

_STATISTICS = {"counts": "n", "weights": "C", "variance": "variance", "share": "share"}


def to_arrays(learned: Learned, sample: bool = True) -> dict[str, Any]:
    """Without `sample`, no episodes are played to find a stepped game's score."""
    game = learned.game
    about, arrays = saved_game.write(game)
    arrays["q"] = learned.q.reshape(_shape(game))
    if isinstance(learned, FinishedTable):
        about["imported_from"] = learned.source
    else:
        about["imported_from"] = None
        about["settings"] = dataclasses.asdict(learned.settings)
        about["learner"] = None if learned.learner.compiled else learned.learner.name  # no path
        about["epsilon_changes"] = learned.epsilon_changes
        if learned.map_changes:
            about["map_changes"] = [
                (episode, None if math.isnan(best) else best)
                for episode, best in learned.map_changes
            ]
        if game.table is None:
            about["env_random_state"] = learned.env_random_state
        arrays |= _run_arrays(learned)
    if game.table is None:
        score = _sampled_score(learned) if sample else learned.known_score or NOT_SCORED
        about["sampled_score"] = score.interval if score.finishes else None
        about["scored"] = score.scored
    return {"format": np.array(FORMAT), "about": np.array(json.dumps(about)), **arrays}


def from_arrays(parts: Parts, game: Game | None = None) -> Learned:
    """`game` stands in for the saved one, and must have the same spaces."""
    bring_up_to_date(parts)
    about, saved = parts.about, saved_game.read(parts)
    game = game or saved
    if game.spaces != saved.spaces:
        raise McplayError(f"it is a table for {saved.name}, which does not fit {game.name}")

    q = parts.array("q", "f", _shape(game)).reshape(game.shape)
    learned: Learned
    if about["imported_from"] is not None:
        require(np.all(q < np.inf), "q, which holds NaN or infinity")
        learned = FinishedTable(game, q, str(about["imported_from"]))
    else:
        require(np.all(np.abs(q[saved.legal]) < 1e100), "q, which holds NaN or infinity")
        if game is not saved:  # which may allow an action that the saved game did not
            q = np.where(saved.legal, q, q[saved.legal].min() - 1)
        learned = _read_run(parts, game, q)
        if game.table and _is_focused(learned) and np.array_equal(game.live, saved.live):
            _read_focus(parts, learned, game.table)
        if game.table is None and saved.table is None:
            learned.env_random_state = about["env_random_state"]
    if game.table is None and game is saved:  # another environment has another score
        low, high = map(float, about["sampled_score"] or (-math.inf, math.inf))
        score = Score((low + high) / 2 if math.isfinite(high) else None, None, (low, high))
        learned.known_score = score if about.get("scored", True) else NOT_SCORED
    return learned


def _shape(game: Game) -> tuple[int, ...]:
    return game.observations.shape + game.actions.shape


def _is_focused(run: Run) -> bool:
    return run.learner.compiled and run.settings.how.starts == Starts.FOCUSED


def _run_arrays(run: Run) -> dict[str, np.ndarray]:
    game, pairs = run.game, run.values.pairs
    arrays = {name: pairs[field].reshape(_shape(game)) for name, field in _STATISTICS.items()}
    arrays |= {"rng": run.rng}
    counted = {"totals": run.totals, "history": run.history.scored_rows()}
    if run.recovery:
        counted["totals_at_change"] = run.recovery.totals_before
        counted["history_since_change"] = run.recovery.history.scored_rows()
    for name, rows in counted.items():  # readers know the other columns by their places
        arrays[name] = np.delete(rows, inputs.DISCOUNTED, axis=-1)
        arrays[f"{name}_discounted"] = rows[..., inputs.DISCOUNTED]
    if _is_focused(run):
        assert game.table is not None
        # Observations keep their numbers from release to release; the table's states need not.
        plan = np.column_stack([game.table.observed[run.focus.plan[:, 0]], run.focus.plan[:, 1]])
        arrays |= {"focus_met": run.focus.met, "focus_plan": plan}
    return arrays


def _sampled_score(learned: Learned) -> Score:
    try:
        return learned.score()
    except Exception:  # the environment can raise anything, and the table must be kept even so
        return NOT_SCORED


def _read_run(parts: Parts, game: Game, q: np.ndarray) -> Run:
    about = parts.about
    for name in about["settings"].keys() - OPTIONS.keys():
        raise McplayError(f"it has a setting {name!r}, from a newer mcplay. Upgrade to open it")
    run = Run(game, Settings(**about["settings"]))  # a setting added since takes its default

    run.learner.values = ActionValues.knowing(q, game.legal)
    if (learner := about["learner"]) is not None:
        require(isinstance(learner, str) and learner.isprintable(), "learner")
        run.learner = Learner(learner, run.values)
    for name, field in _STATISTICS.items():
        values = parts.array(name, inputs.PAIR[field].kind, _shape(game)).reshape(game.shape)
        require(np.all((values >= 0) & (values < (2**62 if field == "n" else 1e300))), name)
        run.values.pairs[field] = values

    run.rng = parts.array("rng", "u", (2,))
    run.totals = _read_counted(parts, "totals", (4,))
    counted = run.totals[: inputs.REWARD]
    require(np.isfinite(run.totals).all() and np.all(counted == np.abs(counted.round())), "totals")
    require(run.cut <= run.episodes <= min(run.steps, EPISODES.high) < 2**53, "totals")
    require(run.steps < 2**60, "totals")
    run.history = _read_history(parts, "history", run, run.episodes)
    if "map_changes" in about:
        _read_map_changes(parts, run)

    run.epsilon_changes = [
        (whole(episode, 0), checked("epsilon", before), checked("epsilon", after))
        for episode, before, after in about["epsilon_changes"]
    ]
    return run


def _read_counted(parts: Parts, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Totals, or rows of them, with the discounted return back in its column."""
    discounted = parts.array(f"{name}_discounted", "f", shape[:-1])
    require(not np.any(np.abs(discounted) >= 1e100), f"{name}_discounted")
    return np.insert(parts.array(name, "f", shape), inputs.DISCOUNTED, discounted, axis=-1)


def _read_history(parts: Parts, name: str, run: Run, episodes: int) -> History:
    rows = _read_counted(parts, name, (len(CHECKPOINTS), 5))
    reached = [checkpoint for checkpoint in CHECKPOINTS if checkpoint <= episodes]
    require(rows[: len(reached), inputs.EPISODES].tolist() == reached, name)
    require(np.all(np.abs(rows[:, : inputs.DISCOUNTED]) < 1e100), name)
    return History(run.game, run.score_gamma, rows)


def _read_map_changes(parts: Parts, run: Run) -> None:
    run.map_changes = [
        MapChange(whole(episode, 0), math.nan if best is None else float(best))
        for episode, best in parts.about["map_changes"]
    ]
    episodes = [*(change.episode for change in run.map_changes), run.episodes]
    before = _read_counted(parts, "totals_at_change", (4,))
    require(len(episodes) > 1 and episodes == sorted(episodes), "map_changes")
    require(np.isfinite(before).all() and before[inputs.EPISODES] == run.changed_at, "map_changes")
    since = run.episodes - run.changed_at
    run.recovery = Recovery(before, _read_history(parts, "history_since_change", run, since))


def _read_focus(parts: Parts, run: Run, table: OutcomeTable) -> None:
    met = parts.array("focus_met", "i", run.focus.met.shape)
    observations, actions = parts.array("focus_plan", "i", run.focus.plan.shape).T
    require(np.all((met >= 0) & (met < 2**62)), "focus_met")
    require(np.all((actions >= 0) & (actions < table.n_actions)), "focus_plan")
    require(np.isin(observations, run.game.live).all(), "focus_plan")
    first_states = np.unique(table.observed, return_index=True)[1]
    run.focus.met[:] = met
    run.focus.plan[:, 0] = first_states[np.searchsorted(run.game.live, observations)]
    run.focus.plan[:, 1] = actions
