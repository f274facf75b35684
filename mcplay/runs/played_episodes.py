"""Playing a policy for the sake of its episodes."""

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning.kernel_inputs import EpisodeBuffer, Policy
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.runs.environment_player import EnvironmentPlayer, chooser

MAX_STEPS = 10_000_000
"""The most steps that one call returns, at about 100 bytes each."""


class Episode(list):
    """A list of steps, each (observation, action, reward)."""

    cut = False  # by the step cap or the time limit, before the game ended

    @property
    def reward(self) -> float:
        """The undiscounted return."""
        return sum(step[2] for step in self)


def play_policy(
    game: Game, policy: np.ndarray, count: int, seed: int, max_steps: int, chances: bool
) -> list[Episode]:
    """`policy` is (observations, actions). With `chances`, each step ends with its action's."""
    stepper = EnvironmentPlayer(game, seed)
    stepper.take_up(None, 0)
    buffer = EpisodeBuffer.empty(min(max_steps, game.time_limit or max_steps))
    play = stepper.player(buffer, chooser(Policy.given(policy)))
    observations, actions = (space.values() for space in game.spaces)
    seen, taken, *numbers = (array.data for array in buffer[: 4 if chances else 3])
    episodes: list[Episode] = []
    least = count  # steps in all, if each episode to come has just one
    while len(episodes) < count:
        if least > MAX_STEPS:
            raise McplayError(
                f"Those episodes have more than {MAX_STEPS:,} steps, the most that one call "
                "returns. Ask for fewer at a time, with another seed each time."
            )
        steps = play()
        pairs = [observations[s] for s in seen[:steps]], [actions[a] for a in taken[:steps]]
        episodes.append(Episode(zip(*pairs, *(column[:steps] for column in numbers), strict=True)))
        episodes[-1].cut = seen[steps] != END
        least += steps - 1
    return episodes
