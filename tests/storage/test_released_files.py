"""Files that the first release wrote, and what later formats add to them."""

import json
import shutil

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from mcplay.games.grid import GridGame, GridMap, Rewards
from mcplay.games.racetrack import Racetrack, Track
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import Event, OutcomeTable
from mcplay.mdp.space import Space
from mcplay.storage.places import data_folder
from mcplay.storage.preferences import Preferences, preferences_store
from mcplay.storage.record import RecordBook
from mcplay.storage.save_format import to_arrays
from tests.storage.test_save_format import FORMAT_1, contents, written

DOTTED = ["S..", ".H.", "..G"]


@pytest.mark.parametrize("name", ["dotted-lake", "absorbing", "stepped-lake", "imported"])
def test_it_opens_whole_and_saves_again(name):
    arrays, about = contents(name)
    agent = mcplay.load(mcplay.load(FORMAT_1 / f"{name}.npz").save("again"))
    assert (agent.game, agent.episodes) == (about["game"], arrays["totals"][0])
    assert np.array_equal(agent.q, arrays["q"])
    assert np.array_equal(agent.counts, arrays["counts"])


def test_a_lake_drawn_with_dots_is_a_grid_and_resumes_on_its_environment():
    agent = mcplay.load(FORMAT_1 / "dotted-lake.npz")
    assert agent.run.game.map.rows == tuple(DOTTED) and agent.run.game.has_event(Event.FELL)
    named = mcplay.load(FORMAT_1 / "dotted-lake.npz", game=gym.make("FrozenLake-v1", desc=DOTTED))
    assert np.array_equal(agent.train(50).q, named.train(50).q)


class Absorbing(gym.Env):
    """A pit, two squares and a goal in a row. Nothing says `terminated`."""

    observation_space, action_space = gym.spaces.Discrete(4), gym.spaces.Discrete(2)

    def __init__(self):
        self.initial_state_distrib = np.array([0, 1.0, 0, 0])
        moves = [[(0, 0)] * 2, [(0, -10), (2, 0)], [(1, 0), (3, 10)], [(3, 0)] * 2]
        self.P = [[[(1.0, there, reward, False)] for there, reward in row] for row in moves]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.s = 1
        return self.s, {}

    def step(self, action):
        _, self.s, reward, _ = self.P[self.s][action][0]
        return self.s, reward, False, False, {}


def test_an_absorbing_goal_is_an_end():
    agent = mcplay.load(FORMAT_1 / "absorbing.npz")
    score = mcplay.score(agent)
    assert (score.value, score.optimal_value) == (10, 10)
    named = mcplay.load(FORMAT_1 / "absorbing.npz", game=Absorbing())
    assert np.array_equal(agent.train(50).q, named.train(50).q)


def test_a_stepped_save_resumes():
    env = gym.wrappers.TransformReward(gym.make("FrozenLake-v1"), lambda reward: 2 * reward)
    assert mcplay.load(FORMAT_1 / "stepped-lake.npz", game=env).train(10).episodes == 210


def test_taxi_gains_its_town():
    arrays = to_arrays(mcplay.train("Taxi", episodes=1).run) | {"format": 1}
    del arrays["table_event"], arrays["table_place"]
    about = json.loads(str(arrays["about"]))
    about["outside_game"]["board"] = []
    game = mcplay.load(written(arrays, about)).run.game
    assert game.family == "taxi" and game.has_event(Event.ARRIVED)


def test_an_imported_table_is_no_run():
    agent = mcplay.load(FORMAT_1 / "imported.npz")
    assert agent.run.imported_from and agent.settings is None
    assert mcplay.score(agent).value == -13
    with pytest.raises(McplayError, match="imported table has no counts"):
        agent.train(1)
    with np.load(agent.save("again")) as file:
        assert set(file) == {"format", "about", "q"}
        assert "settings" not in json.loads(str(file["about"]))


def test_the_record_and_the_preferences():
    data_folder().mkdir()
    for name in ("record.json", "preferences.json"):
        shutil.copy(FORMAT_1 / name, data_folder())
    assert preferences_store(pytest.fail).read() == Preferences(False, True, "cliff")
    record = RecordBook(pytest.fail).read()["blackjack"]
    assert (record.rounds, record.wins, record.accuracy, record.cost) == (3, 2, 0.5, 0.25)


def test_a_missing_setting_takes_its_default_and_an_unknown_one_is_named():
    arrays, about = contents("cliff-off-policy")
    del about["settings"]["even_share"]
    assert mcplay.load(written(arrays, about)).settings.even_share == Settings.even_share
    about["settings"]["patience"] = 3
    with pytest.raises(McplayError, match="'patience', from a newer mcplay"):
        mcplay.load(written(arrays, about))


def windy_map():
    return GridGame.of("mine", GridMap(("..#G", "SC.H"), 0.2, (0, 1, 0, 0), Rewards(-2, 5, -9, -7)))


def one_way_out():
    def outcomes(state, action):
        return [(1, None, action)] if state else [(1, 1, -1)] if action == 0 else []

    return Game("legal", Space.of(2), Space.of(2), OutcomeTable.explore({0: 1}, 2, outcomes, int))


@pytest.mark.parametrize(
    "make",
    [
        windy_map,
        one_way_out,
        lambda: Racetrack.of("mine", Track(("..G", "S##"), 0.2)),
        lambda: mcplay.game("Taxi"),
        lambda: mcplay.game("cliff", slip=0.1),
        lambda: mcplay.game("FrozenLake-v1", desc=DOTTED, reward_schedule=(1, -1, 0)),
    ],
)
def test_a_game_comes_back_as_it_was(make):
    game = make()
    agent = mcplay.train(game, episodes=20)
    back = mcplay.load(agent.save("mine"))
    again = back.run.game
    assert (type(again), again.name, again.recipe) == (type(game), game.name, game.recipe)
    assert getattr(again, "map", None) == getattr(game, "map", None)
    for column in ("pair", "next", "reward", "event", "place"):
        assert np.array_equal(getattr(again.table, column), getattr(game.table, column))
    assert np.array_equal(np.isneginf(back.run.q), ~game.legal)
    assert np.array_equal(back.train(20).q, agent.train(20).q)


class Stepper(gym.Env):
    observation_space = gym.spaces.Dict({"at": gym.spaces.Box(0, 2, (2,), int)})
    action_space = gym.spaces.Discrete(2)
    prize = 1

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return {"at": self.np_random.integers(3, size=2)}, {}

    def step(self, action):
        return {"at": np.zeros(2, int)}, self.prize * action, True, False, {}


def test_a_dict_space_comes_back_and_a_changed_stepped_game_is_refused(cli, monkeypatch):
    monkeypatch.setitem(gym.registry, "Mine-v0", gym.envs.registration.EnvSpec("Mine-v0", Stepper))
    mcplay.train("Mine-v0", "q-learning", 2000, epsilon=0.5).save("mine")
    assert mcplay.load("mine").train(5).act({"at": np.array([2, 1])}) == 1
    monkeypatch.setattr(Stepper, "prize", 2)
    monkeypatch.setitem(gym.registry, "Mine-v0", gym.envs.registration.EnvSpec("Mine-v0", Stepper))
    for named in ([], ["Mine-v0"]):
        assert "other observations or rewards" in cli("train", *named, "--resume", "mine").refusal
    assert mcplay.load("mine").episodes == 2000


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"is_slippery": False}, "action .* in row 0, column 0 leads elsewhere"),
        ({"desc": ["S..", "..H", "..G"]}, "leads elsewhere"),
        ({"desc": [".S.", ".H.", "..G"]}, "start elsewhere"),
        ({"reward_schedule": (2, 0, 0)}, "has another reward"),
        ({"max_episode_steps": 7}, "time limit was 100 and is 7"),
    ],
)
def test_a_resume_on_a_changed_table_is_refused_with_the_cause(change, cause):
    mcplay.train(gym.make("FrozenLake-v1", desc=DOTTED), episodes=5).save("mine")
    agent = mcplay.load("mine", game=gym.make("FrozenLake-v1", **{"desc": DOTTED} | change))
    with pytest.raises(McplayError, match=f"The game has changed.*{cause}"):
        agent.train(1)
    with pytest.raises(McplayError, match="exists already"):
        agent.save("mine")
