"""A run or a finished table as the arrays of an .npz file, and back. See docs/reference/files.md.

In order: the schema of its JSON, the run, the game, and bringing older formats up to date.
"""

import dataclasses
import hashlib
import json
import math
import re
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any
from weakref import WeakValueDictionary

import numpy as np
from msgspec import Meta, Struct

from mcplay.catalog import get_game, make_registered
from mcplay.errors import McplayError, shown
from mcplay.games.grid import on_board
from mcplay.games.maps import map_files
from mcplay.games.registry import BUILT_IN, SavedFamily, saved_family
from mcplay.games.taxi import in_town
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import ActionValues
from mcplay.learning.methods import Starts
from mcplay.learning.settings import EPISODES, OPTIONS, Settings, brought_up_to_date, checked
from mcplay.mdp import equivalence
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import MAX_OUTCOMES, OutcomeTable
from mcplay.mdp.recipe import Recipe, read_options
from mcplay.mdp.space import Space
from mcplay.runs.history import CHECKPOINTS, ERROR, History, MapChange, SinceChange
from mcplay.runs.learner import Learner
from mcplay.runs.run import Run
from mcplay.solver.scoring import NOT_SCORED, Score
from mcplay.storage.save_parts import SaveParts, read_space, require, sound

if TYPE_CHECKING:
    import gymnasium

FORMAT = 3

_STATISTICS = {"counts": "n", "weights": "C", "variance": "variance", "share": "share"}
_TABLE = {"start": "f", "observed": "i", "pair": "i", "chance": "f", "next": "i", "reward": "f"}
_EVENTS = {"event": "u", "place": "i"}

# A class's saves are mostly of one game. As one object, it is built and solved only once.
_OPEN: WeakValueDictionary[bytes, Game] = WeakValueDictionary()


_Count = Annotated[int, Meta(ge=0, lt=2**62)]


class _SavedRecipe(Struct):
    source: str
    options: list[str]


class _OutsideGame(Struct):
    """A game that is not built in, which is kept whole so that the save outlives its code."""

    observations: dict[str, Any]
    actions: dict[str, Any]
    time_limit: Annotated[int, Meta(ge=1, lt=2**62)] | None
    action_names: tuple[Annotated[str, Meta(min_length=1)], ...]
    why_no_table: str
    family: str
    details: Any  # which the family checks
    fingerprint: _Count | None


class _About(Struct):
    game: str
    recipe: _SavedRecipe | None
    imported_from: str | None
    # Of a stepped game:
    sampled_score: tuple[float, float] | None = None
    sampled_undiscounted: tuple[float, float] | None = None  # if that is at a γ below 1
    scored: bool = True
    env_random_state: dict[str, Any] | None = None


class _AboutRun(Struct):
    """The further keys of `about`, unless the table was imported."""

    settings: dict[str, Any]  # which check themselves
    learner: str | None
    epsilon_changes: list[tuple[_Count, float, float]]
    map_changes: list[tuple[_Count, float | None]] | None = None


def to_arrays(run: Run, sample: bool = True) -> dict[str, Any]:
    """Without `sample`, no episodes are played to find a stepped game's score."""
    game = run.game
    about, arrays = _write_game(game)
    arrays["q"] = run.q.reshape(_shape(game))
    about["imported_from"] = run.imported_from
    if run.imported_from is None:
        about["settings"] = dataclasses.asdict(run.settings)
        about["learner"] = None if run.learner.compiled else run.learner.name  # no path
        about["epsilon_changes"] = run.epsilon_changes
        if run.map_changes:
            about["map_changes"] = [
                (episode, None if math.isnan(best) else best) for episode, best in run.map_changes
            ]
        if game.table is None:
            about["env_random_state"] = run.env_random_state
        arrays |= _run_arrays(run)
    if game.table is None:
        score = _sampled_score(run) if sample else run.known_score or NOT_SCORED
        about["sampled_score"] = score.interval if score.finishes else None
        about["scored"] = score.scored
        if score.undiscounted and score.undiscounted.finishes:
            about["sampled_undiscounted"] = score.undiscounted.interval
    return {"format": np.array(FORMAT), "about": np.array(json.dumps(about)), **arrays}


def from_arrays(parts: SaveParts, game: Game | None = None) -> Run:
    """`game` stands in for the saved one, and must have the same spaces."""
    _bring_up_to_date(parts)
    about, saved = sound(parts.about, _About), _read_game(parts)
    game = game or saved
    if game.spaces != saved.spaces:
        raise McplayError(f"it is a table for {saved.name}, which does not fit {game.name}")

    q = parts.array("q", "f", _shape(game)).reshape(game.shape)
    if about.imported_from is not None:
        require(np.all(q < np.inf), "q, which holds NaN or infinity")
        run = Run.imported(game, q, about.imported_from)
    else:
        require(np.all(np.abs(q[saved.legal]) < 1e100), "q, which holds NaN or infinity")
        if game is not saved:  # which may allow an action that the saved game did not
            q = np.where(saved.legal, q, q[saved.legal].min() - 1)
        run = _read_run(parts, game, q)
        if game.table and _is_focused(run) and np.array_equal(game.live, saved.live):
            _read_focus(parts, run, game.table)
        if game.table is None and saved.table is None:
            run.env_random_state = about.env_random_state
    if game.table is None and game is saved:  # another environment has another score
        score = _score_within(about.sampled_score, run.score_gamma)
        if run.score_gamma < 1:
            undiscounted = _score_within(about.sampled_undiscounted, 1.0)
            score = dataclasses.replace(score, undiscounted=undiscounted)
        run.known_score = score if about.scored else NOT_SCORED
    return run


def _score_within(interval: tuple[float, float] | None, gamma: float) -> Score:
    low, high = interval or (-math.inf, math.inf)
    return Score((low + high) / 2 if math.isfinite(high) else None, None, (low, high), gamma=gamma)


def _shape(game: Game) -> tuple[int, ...]:
    return game.observations.shape + game.actions.shape


def _is_focused(run: Run) -> bool:
    return run.learner.compiled and run.settings.how.starts == Starts.FOCUSED


def _run_arrays(run: Run) -> dict[str, np.ndarray]:
    game, pairs = run.game, run.values.pairs
    arrays = {name: pairs[field].reshape(_shape(game)) for name, field in _STATISTICS.items()}
    arrays |= {"rng": run.rng}
    counted = {"totals": run.totals, "history": run.history.scored_rows()}
    if run.since_change:
        counted["totals_at_change"] = run.since_change.totals_before
        counted["history_since_change"] = run.since_change.history.scored_rows()
    for name, rows in counted.items():  # readers know the other columns by their places
        arrays[name] = np.delete(rows[..., :ERROR], inputs.DISCOUNTED, axis=-1)
        if rows.ndim == 2:
            arrays[f"{name}_rms_error"] = rows[:, ERROR]
        arrays[f"{name}_discounted"] = rows[..., inputs.DISCOUNTED]
    if run.learner.policy is not None:
        arrays["valued_policy"] = run.learner.policy.reshape(_shape(game))
    if run.learner.v is not None:
        arrays["v"] = run.learner.v.reshape(game.observations.shape)
    if _is_focused(run):
        assert game.table is not None
        # Observations keep their numbers from release to release; the table's states need not.
        plan = np.column_stack([game.table.observed[run.focus.plan[:, 0]], run.focus.plan[:, 1]])
        arrays |= {"focus_met": run.focus.met, "focus_plan": plan}
    return arrays


def _sampled_score(run: Run) -> Score:
    try:
        return run.score()
    except Exception:  # the environment can raise anything, and the table must be kept even so
        return NOT_SCORED


def _read_run(parts: SaveParts, game: Game, q: np.ndarray) -> Run:
    about = sound(parts.about, _AboutRun)
    for name in about.settings.keys() - OPTIONS.keys():
        raise McplayError(
            f"it has a setting {shown(name)}, from a newer mcplay. Upgrade to open it"
        )
    run = Run(game, Settings(**about.settings))  # a setting added since takes its default

    run.learner.values = ActionValues.knowing(q, game.legal)
    if about.learner is not None:
        require(about.learner.isprintable(), "learner")
        run.learner = Learner(about.learner, run.values)
        if "valued_policy" in parts and game.table:
            _read_valued_policy(parts, run)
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
    if about.map_changes is not None:
        run.map_changes = [
            MapChange(episode, math.nan if best is None else best)
            for episode, best in about.map_changes
        ]
        _read_since_change(parts, run)

    run.epsilon_changes = [
        (episode, checked("epsilon", before), checked("epsilon", after))
        for episode, before, after in about.epsilon_changes
    ]
    return run


def _read_valued_policy(parts: SaveParts, run: Run) -> None:
    """What a plain learner of a given policy's values has besides its Q."""
    game = run.game
    policy = parts.array("valued_policy", "f", _shape(game)).reshape(game.shape)
    require(np.all(policy >= 0) and np.allclose(policy.sum(axis=1), 1), "valued_policy")
    if policy[~game.legal].any():  # it is opened on another game, which that policy cannot play
        return
    run.learner.policy = policy
    if "v" in parts:
        run.learner.v = parts.array("v", "f", game.observations.shape).ravel()
        require(not np.any(np.abs(run.learner.v) >= 1e100), "v")


def _read_counted(parts: SaveParts, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Totals, or rows of them, with the discounted return back in its column."""
    discounted = parts.array(f"{name}_discounted", "f", shape[:-1])
    require(not np.any(np.abs(discounted) >= 1e100), f"{name}_discounted")
    return np.insert(parts.array(name, "f", shape), inputs.DISCOUNTED, discounted, axis=-1)


def _read_history(parts: SaveParts, name: str, run: Run, episodes: int) -> History:
    rows = _read_counted(parts, name, (len(CHECKPOINTS), 5))
    reached = [checkpoint for checkpoint in CHECKPOINTS if checkpoint <= episodes]
    require(rows[: len(reached), inputs.EPISODES].tolist() == reached, name)
    require(np.all(np.abs(rows[:, : inputs.DISCOUNTED]) < 1e100), name)
    errors = np.full(len(rows), np.nan)  # formats 1 and 2 have none
    if f"{name}_rms_error" in parts:
        errors = parts.array(f"{name}_rms_error", "f", errors.shape)
        require(not np.any((errors < 0) | (errors >= 1e101)), f"{name}_rms_error")
    return run.new_history(np.column_stack([rows, errors]))


def _read_since_change(parts: SaveParts, run: Run) -> None:
    """What has been counted since the map was last changed."""
    episodes = [*(change.episode for change in run.map_changes), run.episodes]
    before = _read_counted(parts, "totals_at_change", (4,))
    require(len(episodes) > 1 and episodes == sorted(episodes), "map_changes")
    require(np.isfinite(before).all() and before[inputs.EPISODES] == run.changed_at, "map_changes")
    since = run.episodes - run.changed_at
    run.since_change = SinceChange(before, _read_history(parts, "history_since_change", run, since))


def _read_focus(parts: SaveParts, run: Run, table: OutcomeTable) -> None:
    met = parts.array("focus_met", "i", run.focus.met.shape)
    observations, actions = parts.array("focus_plan", "i", run.focus.plan.shape).T
    require(np.all((met >= 0) & (met < 2**62)), "focus_met")
    require(np.all((actions >= 0) & (actions < table.n_actions)), "focus_plan")
    require(np.isin(observations, run.game.live).all(), "focus_plan")
    first_states = np.unique(table.observed, return_index=True)[1]
    run.focus.met[:] = met
    run.focus.plan[:, 0] = first_states[np.searchsorted(run.game.live, observations)]
    run.focus.plan[:, 1] = actions


def _write_game(game: Game) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """What goes in `about`, and the arrays. A built-in game is kept as its recipe alone."""
    recipe = game.recipe and {"source": game.recipe.source, "options": game.recipe.pairs}
    about: dict[str, Any] = {"game": game.name, "recipe": recipe}
    if game.recipe and game.recipe.source in BUILT_IN:
        return about, {}
    in_family = game if isinstance(game, SavedFamily) else None
    about["outside_game"] = {
        "observations": dataclasses.asdict(game.observations),
        "actions": dataclasses.asdict(game.actions),
        "time_limit": game.time_limit,
        "action_names": game.action_names,
        "why_no_table": game.why_no_table,
        "family": game.family,
        "details": in_family.saved_details() if in_family else None,
        "fingerprint": None if game.table else equivalence.fingerprint(game),
    }
    if game.table is None or (in_family and not in_family.table_is_saved):
        return about, {}
    arrays = {f"table_{name}": getattr(game.table, name) for name in _TABLE}
    if game.table.event.any() or (game.table.place >= 0).any():
        arrays["table_event"] = game.table.event.astype(np.uint8)
        arrays["table_place"] = game.table.place.astype(np.int32)
    return about, arrays


def _read_game(parts: SaveParts) -> Game:
    about = sound(parts.about, _About)
    require(about.game.isprintable(), "game")
    recipe = None
    if about.recipe:
        recipe = Recipe(about.recipe.source, read_options(about.recipe.options))
        if recipe.source in BUILT_IN:
            return get_game(recipe.source, **recipe.options)

    outside, columns = sound(parts.about.get("outside_game"), _OutsideGame), _columns(parts)
    digest = hashlib.sha256(repr([about.game, recipe, outside]).encode())
    for column in columns.values():
        digest.update(hashlib.sha256(column.data).digest())
    game = _OPEN.get(digest.digest()) or _outside_game(about.game, recipe, outside, columns)
    if game.table:
        _OPEN[digest.digest()] = game
    return game


def _outside_game(
    name: str, recipe: Recipe | None, outside: _OutsideGame, columns: dict[str, np.ndarray]
) -> Game:
    observations, actions = read_space(outside.observations), read_space(outside.actions)
    require("".join((*outside.action_names, outside.why_no_table)).isprintable(), "game")
    require(len(outside.action_names) in (0, actions.size), "game")
    game = Game(
        name,
        observations,
        actions,
        _table(columns, observations, actions) if columns else None,
        time_limit=outside.time_limit,
        action_names=outside.action_names,
        why_no_table=outside.why_no_table,
        recipe=recipe,
    )
    family = saved_family(outside.family)
    if family and (game.table or not family.table_is_saved):
        return family.restored(game, outside.details)
    if game.table:
        return game

    stepped = dataclasses.replace(game, make_env=partial(_environment, game))
    equivalence.FINGERPRINTS[game] = equivalence.FINGERPRINTS[stepped] = outside.fingerprint
    return stepped


def _environment(saved: Game) -> "gymnasium.Env":
    recipe = saved.recipe or Recipe(saved.name)
    env = make_registered(recipe.source, **recipe.options)  # which refuses to import anything
    if refusal := equivalence.why_changed(saved, get_game(recipe.source, **recipe.options)):
        raise McplayError(refusal)
    return env


def _columns(parts: SaveParts) -> dict[str, np.ndarray]:
    if "table_start" not in parts:
        return {}
    kinds = _TABLE | _EVENTS if "table_event" in parts else _TABLE
    columns = {
        name: parts.array(f"table_{name}", kind, None, 8 * 2 * MAX_OUTCOMES)
        for name, kind in kinds.items()
    }
    if "event" in columns:
        columns["event"] = columns["event"].astype(np.uint8)
    return columns


def _table(columns: dict[str, np.ndarray], observations: Space, actions: Space) -> OutcomeTable:
    table = OutcomeTable(actions.size, **columns)
    require(np.all((table.observed >= 0) & (table.observed < observations.size)), "table")
    require(np.all((table.place >= -1) & (table.place < observations.size)), "table")
    return table


def _bring_up_to_date(parts: SaveParts) -> None:
    """In memory. The file is left as it is."""
    parts.check_format(FORMAT)
    if parts.format == 1:
        _from_1_to_2(parts)
    if parts.format <= 2:
        _from_2_to_3(parts.about)


def _from_1_to_2(parts: SaveParts) -> None:
    """Format 1 had a name for a recipe, and a board for a map and its events, and one learner."""
    about = parts.about
    from_an_object = about["game"].endswith(" (object)")
    about["recipe"] = None if from_an_object else {"source": about["game"], "options": []}
    about["learner"] = None
    if outside := about.get("outside_game"):
        outside |= {"family": "plain", "details": None, "fingerprint": None}
        if "table_start" in parts:
            game = on_board(_read_game(parts), tuple(map(str, outside["board"])))
            if re.fullmatch(r"Taxi-v\d( \(object\))?", game.name) and game.action_names:
                game = in_town(game)  # only an untouched Taxi had its actions named
            described, parts.replaced = _write_game(game)
            about |= described
    if about["imported_from"] is None:
        about["settings"] = brought_up_to_date(about["settings"])
        parts.replaced |= _discounted_returns(parts)


def _discounted_returns(parts: SaveParts) -> dict[str, np.ndarray]:
    """Format 1 did not count them. At γ = 1 they are the rewards; else counting begins now."""
    total = parts.array("totals", "f", (4,))[inputs.REWARD]
    rows = parts.array("history", "f", (len(CHECKPOINTS), 5))
    past = rows[:, inputs.REWARD]
    if parts.about["settings"].get("gamma", 1) != 1:
        total, past = 0.0, np.where(rows[:, inputs.EPISODES] > 0, np.nan, 0.0)
    return {"totals_discounted": np.array(total), "history_discounted": past}


def _from_2_to_3(about: dict[str, Any]) -> None:
    """Format 2 scored without discount, and kept a racetrack as the text of a map file.

    Its one-step methods ignored `recency`, and at α = 0 learned nothing. No settings do that here,
    so such a run opens as one whose learner is gone: all of it is there, but it cannot learn on.
    """
    if about["imported_from"] is None:
        settings = about["settings"]
        settings["score_gamma"] = 1.0
        if settings.get("method") in ("sarsa", "q-learning"):
            settings["recency"] = 0.0
            if settings.get("alpha") == 0 and about["learner"] is None:
                about["learner"] = f"{settings['method']} at α = 0"
    outside = about.get("outside_game")
    if outside and outside["family"] == "racetrack":
        track = map_files.from_keys(map_files.parse(outside["details"]["map"]))
        outside["details"] = dataclasses.asdict(track)
