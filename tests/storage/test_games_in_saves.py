"""What a save keeps of its game, and when two saves share one."""

import gymnasium as gym
import numpy as np

import mcplay


def reopened(game, path):
    return mcplay.load(mcplay.train(game, episodes=10).save(path)).run.game


def test_saves_share_a_game_only_if_all_of_it_is_the_same(tmp_path):
    def paying(prize, **options):
        return mcplay.game(lambda s, a: [(1, None, prize)], start=0, actions=[0, 1], **options)

    games = [paying(3), paying(3), paying(4), paying(3, time_limit=5)]
    first, twin, richer, timed = (reopened(g, tmp_path / f"{n}.npz") for n, g in enumerate(games))
    assert twin is first
    assert (mcplay.solve(first).value, mcplay.solve(richer).value) == (3, 4)
    assert (first.time_limit, timed.time_limit) == (None, 5)


def test_a_racetrack_comes_back_from_its_map_alone_with_its_time_limit(tmp_path):
    (tmp_path / "t.toml").write_text('kind = "racetrack"\nmap = """\n...G\n..##\nSS##\n"""')
    game = mcplay.game(gym.wrappers.TimeLimit(mcplay.make(tmp_path / "t.toml"), 4))
    back = reopened(game, tmp_path / "t.npz")
    with np.load(tmp_path / "t.npz") as arrays:
        assert not [name for name in arrays if name.startswith("table_")]
    assert back.time_limit == 4
    assert np.array_equal(back.table.next, game.table.next)
    assert mcplay.solve(back).value == mcplay.solve(game).value
