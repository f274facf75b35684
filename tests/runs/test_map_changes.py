"""A run that is moved to another map."""

import json

import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.errors import McplayError
from mcplay.games.grid import GridMap
from mcplay.games.maps import editing
from mcplay.games.maps.map_files import game_of, map_of
from mcplay.learning.methods import METHODS
from mcplay.reports.failures import failure
from mcplay.runs.history import MapChange
from mcplay.runs.run import Run
from mcplay.storage import saves
from tests.marks import heavy

# Four steps along the top. With that blocked, eight round the bottom. The door at the far right
# opens a square that play could not reach before.
OPEN = game_of("open", GridMap(("S...G#.", ".###.##", ".....##")))
BLOCKED = game_of("blocked", GridMap(("S.#.G#.", ".###...", ".....##")))


def moved(method="on-policy", episodes=2000, **settings):
    run = Run.new(OPEN, method=method, **settings).play(episodes)
    run.change_game(BLOCKED)
    return run


@heavy
@pytest.mark.parametrize("method", METHODS)
def test_every_method_keeps_its_table_and_then_recovers(method):
    stretch = 4 if METHODS[method].weighs_returns else None  # see the next test
    run = Run.new(OPEN, method=method, stretch=stretch).play(3000)
    table = run.q.copy()
    assert run.score().value == -4
    run.change_game(BLOCKED)
    assert (run.q == table).all() and not run.score().finishes
    assert run.play(30_000).score().value == -8


@heavy
def test_off_policy_cannot_see_a_wall_that_its_greedy_move_walks_into_and_says_so():
    chosen = {"epsilon": 0.3, "max_steps": 100_000, "initial_q": -100}  # so that none is cut
    run = Run.new(OPEN, method="off-policy", **chosen).play(500)
    run.change_game(BLOCKED)
    run.play(500)
    assert run.cut == 0 and run.q[1, 1] == -3
    assert "not from a loop" in failure(run.table())[0]
    assert failure(moved().play(20_000).table()) == ("", None)


@heavy
def test_each_point_of_the_curve_is_scored_on_the_map_of_its_time():
    run = moved().play(20_000)  # nothing asked for the curve before the change
    curve = run.curve()
    assert curve.value[curve.episodes == 2000] == [-4]
    assert curve.value[curve.episodes > 2000].max() == -8
    best = run.table().optima()
    assert (best == np.where(curve.episodes <= 2000, -4, -8)).all()


def test_the_curve_since_the_change_begins_with_the_very_next_episode():
    run = moved()
    earned = run.totals[-1]
    first = run.play(1).totals[-1] - earned
    since = run.play(499).curve(since_change=True)
    assert since.episodes[:3].tolist() == [1, 2, 3] and since.episodes[-1] == 500
    assert since.reward[0] == first


def test_two_edits_at_one_episode_are_one_change():
    run = moved()
    run.change_game(OPEN)
    assert run.map_changes == [MapChange(2000, -4)]


def test_the_focused_plan_is_of_the_new_maps_states():
    run = Run.new(BLOCKED, method="focused").play(1000)
    run.change_game(OPEN)
    assert set(run.focus.plan[:, 0]) == set(range(OPEN.table.n_states))


@pytest.mark.parametrize("method", METHODS)
def test_a_save_keeps_the_change_and_resumes_exactly(method, tmp_path):
    run = moved(method, 300, max_steps=12).play(77)
    saves.save(run, tmp_path / "run.npz")
    opened = saves.load(tmp_path / "run.npz")
    assert (map_of(opened.game), opened.map_changes) == (map_of(BLOCKED), run.map_changes)
    assert (opened.play(300).q == run.play(300).q).all()
    for since in (False, True):
        np.testing.assert_equal(vars(opened.curve(since)), vars(run.curve(since)))


@pytest.mark.parametrize("changes", [[], [[1999, -4]], [[9000, -4], [2000, -4]], [[2000, "x"]]])
def test_a_save_with_changes_that_do_not_fit_is_refused(changes, tmp_path):
    saves.save(moved().play(5), tmp_path / "run.npz")
    arrays = dict(np.load(tmp_path / "run.npz"))
    arrays["about"] = json.dumps(json.loads(str(arrays["about"])) | {"map_changes": changes})
    np.savez(tmp_path / "run.npz", **arrays)
    with pytest.raises(McplayError, match="damaged"):
        saves.load(tmp_path / "run.npz")


def test_a_map_of_another_size_is_refused_and_nothing_changes():
    run = Run.new(OPEN).play(10)
    with pytest.raises(McplayError, match="does not fit"):
        run.change_game(get_game("cliff"))
    assert run.game is OPEN and not run.map_changes


def test_a_lake_keeps_gymnasiums_order_of_actions():
    lake = get_game("FrozenLake-v1", is_slippery=False)
    run = mcplay.train(lake, "q-learning", 5000).run
    run.change_game(game_of("lake", editing.painted(map_of(lake), [(0, 3)], "#"), like=lake))
    assert run.score().value == 1
