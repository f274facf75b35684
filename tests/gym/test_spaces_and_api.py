"""The spaces that environments come with, and objects that are not quite environments."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

import mcplay
from mcplay import McplayError
from mcplay.gym.env_as_game import counted_space
from mcplay.mdp.space import Space, shaped
from tests.environments import Chase, Tabular, corridor

SPACES = [
    Box(-1, 1, (2,), np.int8),
    Box(0, 1, (2, 2), np.uint8),
    Box(3, 5, (1,), int),
    Box(3, 5, (), int),
    MultiBinary(3),
    MultiDiscrete([2, 3], start=[1, -1]),
    MultiDiscrete([[2, 2], [2, 3]]),
    Dict({"b": Discrete(2, start=4), "a": Box(0, 2, (2,), int)}),
    Tuple((Discrete(2), Dict({"a": Tuple((Discrete(2), MultiBinary(1)))}))),
]


@pytest.mark.parametrize("theirs", SPACES, ids=str)
def test_every_value_has_its_own_number_and_indexes_a_table(theirs):
    space = counted_space(theirs, "Game", "actions")
    q = pickle.loads(pickle.dumps(shaped(np.arange(2 * space.size), space, Space.of(2))))
    for number, value in enumerate(space.moves(theirs)):
        assert theirs.contains(np.array(value) if theirs.shape == () else value)
        assert space.index(value) == space.index(space.value(number)) == number
        assert q[value][1] == 2 * number + 1
    theirs.seed(0)
    assert len({space.index(theirs.sample()) for _ in range(300)}) == space.size


def test_a_dictionary_of_arrays_trains_and_is_saved_acted_on_and_indexed():
    mcplay.train(Chase(), "q-learning", 2000).save("chase")
    agent = mcplay.load("chase", game=Chase())
    assert mcplay.score(agent).value == -2
    seen = {"agent": np.array([3, 2]), "target": np.array([3, 1])}
    for one in (agent, mcplay.load("chase")):
        assert one.act(seen) == one.q[seen].argmax() == 3
        assert one.q[seen, 3] == one.q[3, 2, 3, 1][3]
    with pytest.raises(McplayError, match="outside this game's range"):
        agent.q[{"agent": np.array([3, 2])}]


@pytest.mark.parametrize(
    ("space", "cause"),
    [
        (Box(0, 1, (2,)), "continuous observations"),
        (Dict({"speed": Box(0, 1, (2,))}), "continuous observations"),
        (Box(0, np.inf, (2,), int), "unbounded observations"),
        (Box(0, 255, (84, 84), np.uint8), "7,056 numbers in each"),
        (Box(0, 255, (4,), np.uint8), "the limit is 2,000,000"),
        (None, "observation_space is missing"),
        (range(3), "Take one from gymnasium.spaces"),
    ],
)
def test_a_space_that_cannot_be_counted_is_refused(space, cause):
    env = corridor(2)
    env.observation_space = space
    with pytest.raises(McplayError, match=cause):
        mcplay.game(env)


@pytest.mark.parametrize("form", ['"3"', '[""]', "7", "{", '"x"', '["", "", ""]'])
def test_a_form_that_does_not_fit_its_space_is_refused(form):
    with pytest.raises(McplayError, match="form"):
        Space((2, 2), (0, 0), True, form)


@pytest.mark.parametrize("wrap", [lambda env: env, lambda env: gym.wrappers.TimeLimit(env, 9)])
@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"reset": gym.Env.reset}, "has no reset method"),
        ({"step": gym.Env.step}, "has no step method"),
        ({"reset": lambda self: 0}, "old Gym API: its reset takes no seed"),
        ({"reset": lambda self, **_: 0}, "old Gym API: its reset does not return a pair"),
        ({"step": lambda self, a: (0, 1, True, {})}, "old Gym API: its step does not return five"),
    ],
)
def test_a_missing_or_old_method_is_named(methods, cause, wrap):
    with pytest.raises(McplayError, match=cause):
        mcplay.train(wrap(type("Mine", (Tabular,), methods)(corridor(2).P)))


@pytest.mark.parametrize(
    ("thing", "cause"),
    [
        (type("Env", (), {"__module__": "gym.core"})(), "the old Gym package"),
        (type("Mine", (), {"step": print})(), "not a subclass of gymnasium.Env"),
        (Chase, r"Give an environment: Chase\(\)"),
    ],
)
def test_what_is_nearly_an_environment_is_told_what_it_lacks(thing, cause):
    with pytest.raises(McplayError, match=cause):
        mcplay.train(thing)


@pytest.mark.parametrize("env_id", ["Blackjack-v1", "FrozenLake-v1"])
def test_the_pair_from_reset_is_not_taken_for_a_state(env_id):
    agent, pair = mcplay.train(env_id, episodes=1), gym.make(env_id).reset(seed=0)
    with pytest.raises(McplayError, match=r"observation, info = env\.reset"):
        agent.act(pair)
