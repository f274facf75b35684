"""The update rules run on someone's own episodes, to check their code against."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning.kernel_inputs import (
    TOTALS,
    ActionValues,
    EpisodeBuffer,
    KernelSettings,
)
from mcplay.learning.methods import ON_POLICY
from mcplay.learning.settings import Settings
from mcplay.learning.tallies import Estimator, Tallies, means
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, MAX_REWARD
from mcplay.mdp.space import shaped
from mcplay.runs.trace import empty_notes
from mcplay.words import plural

WrittenEpisodes = Iterable[Iterable[Sequence[Any]]]
"""Each step is (observation, action, reward), then for off-policy the action's chance."""


@dataclass(frozen=True)
class LearnedTables:
    """Tables are indexed by Gymnasium's observation, then action."""

    q: np.ndarray
    counts: np.ndarray
    returns: list[list[float]]  # G after each step of each episode
    v: np.ndarray  # a target policy's estimate, else the mean return. NaN where there is none

    def __repr__(self) -> str:
        return (
            f"LearnedTables({plural(len(self.returns), 'episode')}, with q, v, counts and returns)"
        )


def control_from(game: Game, episodes: WrittenEpisodes, settings: Settings) -> LearnedTables:
    """Control: what `settings.method` makes of these episodes, each taken to have ended."""
    from mcplay.learning import kernels

    learner = ActionValues.knowing(np.full(game.shape, settings.initial_q), game.legal)
    rule, totals = KernelSettings.of(settings), np.zeros(TOTALS)
    played = _read(game, episodes, needs_chances=settings.how.weighs_returns)
    for episode in played:
        length = len(episode.action)
        for steps in range(1 if settings.how.one_step else length, length + 1):
            last = steps == length
            kernels.learn_given(learner, rule, episode, totals, empty_notes(0), last, steps)
    returns = _returns(game, played, settings)
    v = _mean_returns(game, played, returns, settings.visits)
    return _tables(game, learner.pairs["q"], learner.pairs["n"], v, returns)


def prediction_from(
    game: Game, episodes: WrittenEpisodes, settings: Settings, target: np.ndarray, estimator: str
) -> LearnedTables:
    """Prediction: an importance-sampling estimate of `target`. NaN where there is no weight."""
    from mcplay.learning import kernels

    tallies = Tallies.empty(*game.shape)
    rule = Estimator.named(estimator, target, settings.gamma, settings.visits)
    played = _read(game, episodes, needs_chances=True)
    for episode in played:
        kernels.evaluate_given(tallies, rule, episode, len(episode.action), np.zeros(TOTALS))
    q, v = means(tallies.q), means(tallies.v[:-1])
    return _tables(game, q, tallies.q["samples"], v, _returns(game, played, settings))


def _tables(
    game: Game, q: np.ndarray, counts: np.ndarray, v: np.ndarray, returns: list[list[float]]
) -> LearnedTables:
    q, counts = (shaped(table.copy(), game.observations, game.actions) for table in (q, counts))
    return LearnedTables(q, counts, returns, shaped(v, game.observations))


def _returns(game: Game, played: list[EpisodeBuffer], settings: Settings) -> list[list[float]]:
    from mcplay.learning import kernels

    # An on-policy pass reaches every step, which the method's own pass may not have done.
    rule = KernelSettings.of(dataclasses.replace(settings, method=ON_POLICY.name, alpha=0))
    scratch, returns = ActionValues.knowing(np.zeros(game.shape), game.legal), []
    for episode in played:
        trace = empty_notes(len(episode.action))
        kernels.learn_given(scratch, rule, episode, np.zeros(TOTALS), trace, True, len(trace))
        returns.append(trace["G"].tolist())
    return returns


def _mean_returns(
    game: Game, played: list[EpisodeBuffer], returns: list[list[float]], visits: str
) -> np.ndarray:
    """Section 5.1's V of whatever policy played the episodes."""
    sums, counts = np.zeros((2, game.observations.size))
    for episode, following in zip(played, returns, strict=True):
        states = episode.observation[:-1]
        steps = np.unique(states, return_index=True)[1] if visits == "first" else slice(None)
        np.add.at(sums, states[steps], np.array(following)[steps])
        np.add.at(counts, states[steps], 1)
    return sums / np.where(counts, counts, np.nan)


def _read(game: Game, episodes: WrittenEpisodes, needs_chances: bool) -> list[EpisodeBuffer]:
    form = f"(observation, action, reward{', chance of the action' if needs_chances else ''})"
    played = []
    for number, steps in enumerate(episodes, 1):
        rows = list(steps) if isinstance(steps, Iterable) else [steps]
        episode = EpisodeBuffer.empty(len(rows))
        episode.observation[-1] = END
        for t, row in enumerate(rows):
            try:
                observation, action, reward, *rest = row
                (chance,) = rest if rest or needs_chances else (1.0,)
                episode.observation[t] = game.state(observation)
                episode.action[t] = game.actions.index(action)
                if not game.legal[episode.observation[t], episode.action[t]]:
                    raise McplayError(f"the action {action!r} is not allowed there.")
                if not (abs(reward) <= MAX_REWARD and 1e-30 <= chance <= 1):
                    raise McplayError(
                        "the reward must be finite, and a chance above 0 and up to 1."
                    )
                episode.reward[t], episode.chance[t] = reward, chance
            except McplayError as error:
                raise McplayError(f"Episode {number}, step {t + 1}: {error}") from None
            except (TypeError, ValueError):
                raise McplayError(
                    f"Episode {number}, step {t + 1} is {row!r}. "
                    f"Give a list of episodes, each a list of {form}."
                ) from None
        played.append(episode)
    return played
