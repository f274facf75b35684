"""Gymnasium ids and objects as games, and when their `P` can be believed."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.spaces import Discrete, MultiDiscrete, Tuple

import mcplay
from mcplay import McplayError
from mcplay.catalog import get_game
from mcplay.mdp.outcomes import END
from tests.environments import TAXI, Doors, Tabular, corridor


@pytest.mark.parametrize(
    ("name", "env_id"),
    [
        ("cliff", "CliffWalking-v1"),
        ("cliff-slippery", "CliffWalkingSlippery-v1"),
        ("FrozenLake-v1", "FrozenLake-v1"),
        (TAXI, TAXI),
    ],
)
def test_every_transition_is_gymnasiums(name, env_id):
    table, env = get_game(name).table, gym.make(env_id).unwrapped
    observed = [*table.observed.tolist(), END]
    for state, observation in enumerate(observed[:-1]):
        assert table.start[state] == env.initial_state_distrib[observation]
        for action, row in env.P[observation].items():
            ours = table.outcomes(state, action)
            assert [(table.chance[i], observed[table.next[i]], table.reward[i]) for i in ours] == [
                (pytest.approx(chance, rel=1e-15), END if ended else following, reward)
                for chance, following, reward, ended in row
            ]


@pytest.mark.parametrize("name", ["cliff", "cliff-slippery"])
def test_play_is_never_on_the_cliff_or_the_goal(name):
    assert get_game(name).live.tolist() == list(range(37))
    assert get_game(name).time_limit is None


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" BlackJack ", "blackjack"),
        ("Blackjack-v1", "blackjack"),
        ("cliffwalking-v1", "cliff"),
        ("CliffWalking", "cliff"),
        ("frozenlake-v1", "FrozenLake-v1"),
        ("FROZENLAKE8X8-V1", "FrozenLake8x8-v1"),
        ("taxi", TAXI),
    ],
)
def test_a_game_has_its_proper_name_however_it_is_typed(typed, name):
    assert get_game(typed) is get_game(name)
    assert get_game(typed).name == name


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("blakjack", "Did you mean blackjack?"),
        ("FrozenLak-v1", "Did you mean FrozenLake-v1?"),
        ("", "Unknown game"),
        ("Blackjack-v0", "Use Blackjack-v1"),
        ("taxi-v2", f"Use {TAXI}"),
        ("FrozenLake-v9", "Use FrozenLake-v1"),
        ("CartPole-v1", "continuous observations.*TransformObservation"),
        ("MountainCar-v0", "continuous observations.*(Discretize|Transform)Observation"),
        ("no_such_module:Game-v0", "cannot make"),
        (42, "not int"),
    ],
)
def test_what_is_not_a_game_is_refused_with_the_way_forward(game, message):
    with pytest.raises(McplayError, match=message):
        get_game(game)


def test_other_spaces_are_refused():
    env = Doors()
    env.action_space = gym.spaces.Text(3)
    with pytest.raises(McplayError, match="Text actions"):
        get_game(env)


def test_a_game_too_large_for_memory_is_refused_before_anything_is_allocated():
    env = corridor(2)
    env.observation_space = Tuple((Discrete(10**9),) * 3)
    with pytest.raises(McplayError, match="the limit is 2,000,000"):
        mcplay.train(env)


def test_an_id_that_is_registered_anew_is_the_new_game(monkeypatch):
    for length in (3, 5):
        spec = gym.envs.registration.EnvSpec("Corridor-v0", lambda n=length: corridor(n))
        monkeypatch.setitem(gym.registry, spec.id, spec)
        assert mcplay.solve("Corridor-v0").value == -length


@pytest.mark.parametrize(
    ("env_id", "options", "name"),
    [
        ("Blackjack-v1", {}, "blackjack"),
        ("Blackjack-v1", {"natural": True}, "blackjack"),  # sab, which is on, overrides it
        ("Blackjack-v1", {"sab": False}, "blackjack-plain"),
        ("Blackjack-v1", {"sab": False, "natural": True}, "blackjack-natural"),
        ("CliffWalking-v1", {"is_slippery": True}, "cliff-slippery"),
    ],
)
def test_an_object_that_is_a_built_in_game_is_known(env_id, options, name):
    assert get_game(gym.make(env_id, **options)).name == name


def test_options_that_are_in_the_table_keep_the_score_exact():
    assert mcplay.solve(gym.make("FrozenLake-v1", is_slippery=False)).value == 1
    assert mcplay.solve(gym.make("CliffWalking-v1", max_episode_steps=5)).value == -5
    assert mcplay.solve(wrappers.RecordEpisodeStatistics(gym.make(TAXI))).value == 7.93


class Tolled(FrozenLakeEnv):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward - 0.1, *rest


class Richer(Tabular):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward + 1, *rest


class Biased(Tabular):
    def step(self, action):
        return 0, int(self.np_random.random() < 0.6), True, False, {}


class Impatient(Tabular):
    def step(self, action):
        return *super().step(action)[:3], self.np_random.random() < 0.01, {}


class Prize(Tabular):
    """Its last step pays more than `P` says, and lies further off than random play ever gets."""

    def __init__(self):
        super().__init__(
            {s: {0: [(1, 0, -1, False)], 1: [(1, (s + 1) % 40, -1, s == 39)]} for s in range(40)}
        )

    def step(self, action):
        observation, reward, ended, *rest = super().step(action)
        return observation, reward + 100 * ended, ended, *rest


def patched():
    env = gym.make("FrozenLake-v1")
    env.unwrapped.step = lambda action: (0, 5.0, True, False, {})
    return env


UNTRUE = {
    "reward wrapper": lambda: wrappers.TransformReward(gym.make(TAXI), lambda r: 2 * r),
    "wrapped cliff": lambda: wrappers.ClipReward(gym.make("CliffWalking-v1"), -1, 1),
    "wrapped blackjack": lambda: wrappers.TransformReward(gym.make("Blackjack-v1"), abs),
    "sticky actions": lambda: wrappers.StickyAction(gym.make("FrozenLake-v1"), 0.25),
    "fickle passenger": lambda: gym.make(TAXI, fickle_passenger=True),
    "subclass": Tolled,
    "patched step": patched,
    "other rewards": lambda: Richer(corridor(3).P),
    "other chances": lambda: Biased({0: {0: [(0.5, 0, 1, True), (0.5, 0, 0, True)]}}),
    "own truncation": lambda: Impatient(corridor(3).P),
    "a far prize": Prize,
    "chances that do not sum to 1": lambda: Tabular({0: {0: [(0.5, 0, 1, True)]}}),
}


@pytest.mark.parametrize("case", UNTRUE)
def test_an_untrue_table_gives_no_exact_value(case):
    with pytest.raises(McplayError, match="needs an outcome table"):
        mcplay.solve(UNTRUE[case]())


def test_a_wrapped_game_is_scored_by_what_it_really_pays():
    env = wrappers.TransformReward(gym.make("CliffWalking-v1"), lambda reward: 2 * reward)
    score = mcplay.score(mcplay.solve("cliff"), env)
    assert (score.value, score.exact, score.regret) == (-26, False, None)


def test_an_honest_table_of_ones_own_is_believed():
    luck = np.random.default_rng(0)
    P = {
        s: {
            a: [
                (p, int(luck.integers(12)), a, i == 0)
                for i, p in enumerate(luck.dirichlet([1] * 4))
            ]
            for a in range(3)
        }
        for s in range(12)
    }
    assert get_game(Tabular(P)).table is not None


class Mirror(gym.Env):
    """Pays 1 for the action that is the observation negated."""

    observation_space = MultiDiscrete([2, 3], start=[1, -1])
    action_space = MultiDiscrete([2, 3], start=[-2, -1])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seen = self.np_random.integers([1, -1], [3, 2])
        return self.seen, {}

    def step(self, action):
        return self.seen, float((-action == self.seen).all()), True, False, {}


def test_multi_discrete_spaces_are_tuples():
    agent = mcplay.train(Mirror(), episodes=2000, epsilon=1)
    assert agent.act(np.array([2, -1])) == (-2, 1)
    assert mcplay.score(agent).value == 1
    assert mcplay.score(lambda seen: -np.array(seen), Mirror()).value == 1


@pytest.mark.parametrize("method", ["step", "reset"])
def test_the_old_gym_api_is_named(method):
    old = {"step": lambda self, action: ((1, 0), 0.0, True, {}), "reset": lambda self: (1, 0)}
    env = type("Old", (Mirror,), {method: old[method]})()
    with pytest.raises(McplayError, match="old Gym API"):
        mcplay.train(env, episodes=1)
    with pytest.raises(McplayError, match="old Gym API"):
        mcplay.score("random", env)
