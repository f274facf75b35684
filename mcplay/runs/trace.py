"""One episode, and what the update did with each step, in the update's own numbers."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcplay.learning.kernel_inputs import TRACE, EpisodeBuffer
from mcplay.learning.settings import Settings
from mcplay.learning.tallies import Estimator
from mcplay.mdp.episode import Step
from mcplay.mdp.outcomes import END


@dataclass(frozen=True)
class Update:
    """What step `t` did to one entry: of Q in control, and of V in prediction."""

    t: int
    first_visit: bool  # to the entry
    counted: bool  # false where a first-visit rule passes over a later visit
    G: float  # the return, or a one-step method's target
    W: float
    before: float  # a V is NaN while it has no weight
    after: float
    C: float = math.nan  # in control
    greedy: int = -1  # in control: the best action here, just after this update
    weighted_G: float = math.nan  # in prediction


@dataclass(frozen=True)
class Trace:
    number: int  # of the episode
    learner: str
    rule: Settings | Estimator  # of control, or of prediction
    steps: tuple[Step, ...]
    updates: tuple[Update, ...]  # in the order made; a pass that stops early leaves steps out

    @cached_property
    def update_at(self) -> dict[int, Update]:
        return {update.t: update for update in self.updates}

    @property
    def cut(self) -> bool:
        return self.steps[-1].following != END

    @cached_property
    def off_policy(self) -> bool:
        """Whether returns are weighed. In prediction, whether any ratio here is other than 1."""
        if isinstance(self.rule, Settings):
            return self.rule.how.weighs_returns
        return _has_ratios(self.steps, self.rule)

    @property
    def stopped_at(self) -> Update | None:
        """Where an off-policy pass gave up with earlier steps still to go."""
        last = self.updates[-1]
        return last if self.off_policy and last.t > 0 else None


def empty_notes(steps: int) -> np.ndarray:
    """Room for the control kernels' notes. A step that they do not reach stays NaN."""
    return np.full(steps, np.nan, TRACE)


def control_trace(
    number: int, settings: Settings, episode: EpisodeBuffer, notes: np.ndarray
) -> Trace:
    """`notes` has a row for each step of the episode."""
    steps = _steps(episode, len(notes))
    every_visit = settings.visits == "every" or settings.how.one_step
    firsts = _first_visits([(step.observation, step.action) for step in steps])
    updates = [
        Update(t, firsts[t], firsts[t] or every_visit, G, W, before, after, C, int(greedy))
        for t, (G, W, C, before, after, greedy) in enumerate(notes.tolist())
        if not math.isnan(greedy)
    ]
    order = updates if settings.how.one_step else reversed(updates)
    return Trace(number, settings.label, settings, steps, tuple(order))


def prediction_trace(
    number: int, name: str, estimator: Estimator, episode: EpisodeBuffer, notes: np.ndarray
) -> Trace:
    """`notes` has a row for each step of the episode."""
    steps = _steps(episode, len(notes))
    firsts = _first_visits([step.observation for step in steps])
    updates = [
        Update(t, firsts[t], firsts[t] or estimator.every_visit, G, W, old, new, weighted_G=WG)
        for t, (G, W, WG, old, new) in enumerate(notes.tolist())
    ]
    learner = name if _has_ratios(steps, estimator) else "prediction"
    return Trace(number, learner, estimator, steps, tuple(reversed(updates)))


def _steps(episode: EpisodeBuffer, length: int) -> tuple[Step, ...]:
    seen = episode.observation[: length + 1].tolist()
    actions, rewards, chances = (
        column[:length].tolist() for column in (episode.action, episode.reward, episode.chance)
    )
    return tuple(
        Step(seen[t], actions[t], rewards[t], seen[t + 1], chance=chances[t]) for t in range(length)
    )


def _first_visits(entries: list) -> list[bool]:
    first: dict[object, int] = {}
    return [first.setdefault(entry, t) == t for t, entry in enumerate(entries)]


def _has_ratios(steps: tuple[Step, ...], estimator: Estimator) -> bool:
    return any(step.chance != estimator.target[step.observation, step.action] for step in steps)
