"""One episode and what the learner did with it, in the update's own numbers."""

from dataclasses import dataclass

import numpy as np

from mcplay.learning.kernel_inputs import TRACE, EpisodeBuffer
from mcplay.learning.settings import Settings
from mcplay.mdp.outcomes import END


def empty_trace(steps: int) -> np.ndarray:
    """Room for the kernels' notes. A step that they do not reach stays NaN."""
    return np.full(steps, np.nan, TRACE)


@dataclass(frozen=True)
class Step:
    t: int
    observation: int
    action: int
    reward: float
    following: int  # an observation, or END
    chance: float
    first_visit: bool
    reached: bool  # by the backward pass; if not, the rest is NaN
    updated: bool
    G: float
    W: float
    C: float
    before: float
    after: float
    greedy: int  # the best action here, just after this step's update


@dataclass(frozen=True)
class EpisodeTrace:
    number: int
    settings: Settings
    steps: tuple[Step, ...]

    @classmethod
    def read(
        cls, number: int, settings: Settings, episode: EpisodeBuffer, length: int, trace: np.ndarray
    ) -> "EpisodeTrace":
        seen: set[tuple[int, int]] = set()
        every_visit = settings.visits == "every" or settings.how.one_step
        observations: list[int] = episode.observation[: length + 1].tolist()
        steps = []
        for t, (*numbers, greedy) in enumerate(trace[:length].tolist()):
            pair: tuple[int, int] = observations[t], int(episode.action[t])
            played = float(episode.reward[t]), observations[t + 1], float(episode.chance[t])
            first, reached = pair not in seen, greedy >= 0
            seen.add(pair)
            marks = first, reached, reached and (first or every_visit)
            G, W, C, before, after = numbers
            greedy = greedy if reached else -1
            steps.append(
                Step(t, pair[0], pair[1], *played, *marks, G, W, C, before, after, int(greedy))
            )
        return cls(number, settings, tuple(steps))

    @property
    def cut(self) -> bool:
        return self.steps[-1].following != END

    @property
    def updates(self) -> list[Step]:
        """The steps that the learner looked at, in its order."""
        order = self.steps if self.settings.how.one_step else reversed(self.steps)
        return [step for step in order if step.reached]

    @property
    def stopped_at(self) -> Step | None:
        """The step at which an off-policy pass gave up with earlier steps still to go."""
        last = self.updates[-1]
        return last if self.settings.how.weighs_returns and last.t > 0 else None
