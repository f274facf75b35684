"""Small Gymnasium environments whose values can be worked out by hand."""

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Tuple


class Tabular(gym.Env):
    """Plays by the `P` that it is given, from its first state."""

    def __init__(self, P):
        self.P = P
        self.observation_space = Discrete(len(P), start=min(P))
        self.action_space = Discrete(len(P[min(P)]), start=min(P[min(P)]))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = min(self.P)
        return self.state, {}

    def step(self, action):
        luck = self.np_random.random()
        for outcome in self.P[self.state][action]:
            if (luck := luck - outcome[0]) < 0:
                break
        _, self.state, reward, ended = outcome
        return self.state, reward, ended, False, {}


def corridor(length):
    """Action 1 goes forward and action 0 stays; each costs 1."""
    return Tabular(
        {
            s: {0: [(1, s, -1, False)], 1: [(1, (s + 1) % length, -1, s == length - 1)]}
            for s in range(length)
        }
    )


class Doors(gym.Env):
    """No `P`. A room from 5 to 7 and a lamp; the door `room - 6`, of -1 to 1, pays 1."""

    observation_space = Tuple((Discrete(3, start=5), Discrete(2)))
    action_space = Discrete(3, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.room = int(self.np_random.integers(5, 8))
        return (self.room, bool(self.np_random.integers(2))), {}

    def step(self, action):
        return (self.room, False), float(action == self.room - 6), True, False, {}


class Treadmill(gym.Env):
    """No `P`. Every step pays 1, and the third is the last, in the way that `ending` says."""

    observation_space, action_space = Discrete(1), Discrete(1)

    def __init__(self, ending):
        self.ending = ending

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return np.int64(0), {}

    def step(self, action):
        self.time += 1
        over = self.time == 3
        return 0, 1.0, over and self.ending == "terminated", over and self.ending == "truncated", {}


def stepped(env_id, **options):
    """A registered environment under a wrapper that changes nothing, but that hides its `P`."""
    return gym.Wrapper(gym.make(env_id, **options))


TAXI = "Taxi-v4" if "Taxi-v4" in gym.registry else "Taxi-v3"
"""Each release of Gymnasium has one or the other."""


class Chase(gym.Env):
    """No `P`. Walk to a target on a 3 × 3 board; both places are arrays in a dictionary."""

    observation_space = Dict({"target": Box(1, 3, (2,), int), "agent": Box(1, 3, (2,), int)})
    action_space = Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.agent, self.target = np.array([2, 2]), self.np_random.choice([1, 3], 2)
        return {"agent": self.agent, "target": self.target}, {}

    def step(self, action):
        self.agent = np.clip(self.agent + [(1, 0), (0, 1), (-1, 0), (0, -1)][action], 1, 3)
        arrived = bool((self.agent == self.target).all())
        return {"agent": self.agent, "target": self.target}, -1, arrived, False, {}
