"""One episode and what prediction did with it, in the update's own numbers."""

from dataclasses import dataclass

import numpy as np

from mcplay.learning.kernel_inputs import EpisodeBuffer
from mcplay.learning.tallies import UPDATE, Estimator, Tallies


@dataclass(frozen=True)
class PredictionStep:
    t: int
    observation: int
    action: int
    reward: float
    following: int  # an observation, or END
    chance: float  # under the behaviour
    target_chance: float
    first_visit: bool  # to the state
    G: float
    W: float
    weighted_G: float
    before: float  # V; NaN while it has no weight
    after: float


@dataclass(frozen=True)
class PredictionTrace:
    number: int
    estimator: str
    how: Estimator
    steps: tuple[PredictionStep, ...]

    @property
    def off_policy(self) -> bool:
        """Whether any step of this episode has a ratio other than 1."""
        return any(step.chance != step.target_chance for step in self.steps)


def traced_steps(
    tallies: Tallies, how: Estimator, episode: EpisodeBuffer, length: int
) -> tuple[PredictionStep, ...]:
    """Add the episode to `tallies`, and say what each step did."""
    from mcplay.learning.kernels.prediction import evaluate_noting

    updates = np.zeros(length, UPDATE)
    evaluate_noting(tallies, how, episode, updates)
    observations = episode.observation[: length + 1].tolist()
    steps, seen = [], set()
    for t, update in enumerate(updates.tolist()):
        s, a = observations[t], int(episode.action[t])
        played = float(episode.reward[t]), observations[t + 1]
        chances = float(episode.chance[t]), float(how.target[s, a])
        steps.append(PredictionStep(t, s, a, *played, *chances, s not in seen, *update))
        seen.add(s)
    return tuple(steps)
