"""Playing episodes through Gymnasium's own `step`: to learn, to score, or for their own sake."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from mcplay.errors import McplayError, reason
from mcplay.gym.p_table import as_played
from mcplay.learning.kernel_inputs import LUCK, EpisodeBuffer, Policy
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, MAX_REWARD
from mcplay.mdp.space import NumberCache
from mcplay.solver.scoring import Score, exact_score
from mcplay.solver.statistics import t_margin

Choose = Callable[[int, int], tuple[int, float]]
"""From an observation's number and 32 random bits, to an action's number and its chance."""

_BLOCK = 2048
_SCORE_EPISODES, _SCORE_STEPS, _SCORE_LEAST_EPISODES, _SCORE_CAP = 2_000, 100_000, 30, 10_000


MAX_STEPS = 10_000_000
"""The most steps that one call returns, at about 100 bytes each."""


class EnvironmentPlayer:
    """An environment, taken up where an earlier one's `random_state` left off."""

    def __init__(self, game: Game, seed: int) -> None:
        from mcplay.gym.game_as_env import GameEnv  # compiled training has no need of Gymnasium

        self._game, self._seed = game, seed
        self.env = game.make_env() if game.make_env else GameEnv(game)
        self._core = self.env.unwrapped
        self._numbers = NumberCache(game.observations)  # which checks them for compiled code
        self.moves = game.actions.moves(self.env.action_space)
        self._luck: Iterator[int] = iter(())
        self._left_at: tuple[dict, int] | None = None

    def take_up(self, random_state: dict | None, steps: int) -> None:
        """Go on from just after step number `steps`, whoever has used the environment since."""
        left_at, self._left_at = self._left_at, None
        if left_at == (random_state, steps) and random_state == self.random_state:
            return
        # Never the same seed twice: an environment that keeps a generator of its own, which
        # cannot be restored, would play the same episodes again.
        self.env.reset(seed=self._seed + steps)
        if random_state is not None:
            try:
                self._core.np_random.bit_generator.state = random_state
            except (TypeError, ValueError, KeyError, OverflowError) as error:
                raise McplayError(f"The saved random state is unusable: {reason(error)}.") from None
        blocks = (
            np.random.default_rng([self._seed, block]).integers(LUCK, size=_BLOCK).tolist()
            for block in itertools.count(steps // _BLOCK)
        )
        self._luck = itertools.islice(itertools.chain.from_iterable(blocks), steps % _BLOCK, None)

    def put_down(self, steps: int) -> dict:
        """The random state to take up again from, after a whole episode."""
        self._left_at = self.random_state, steps
        return self._left_at[0]

    @property
    def random_state(self) -> Any:
        return self._core.np_random.bit_generator.state

    def player(
        self,
        episode: EpisodeBuffer,
        choose: Choose,
        after_step: Callable[[int], None] | None = None,
    ) -> Callable[[], int]:
        """A function that plays one episode into `episode` and returns its length.

        `after_step(steps)` is called after each step but the last. Everything is bound once here,
        as the loop's own cost is all that mcplay adds to the environment's.
        """
        # An array's memoryview is quicker to write to than the array.
        views: list[Any] = [column.data for column in episode]
        observations, actions, rewards, chances = views
        reset, step, moves, numbers = self.env.reset, self.env.step, self.moves, self._numbers
        luck, cap, index = self._luck.__next__, len(actions), self._game.observations.index

        times, low, high = range(cap), -MAX_REWARD, MAX_REWARD

        def play() -> int:
            seen = reset()[0]
            for t in times:
                try:
                    observations[t] = s = numbers[seen]
                except TypeError:  # an array or a list, which cannot be a key
                    observations[t] = s = index(seen)
                if after_step and t:
                    after_step(t)
                actions[t], chances[t] = a, _ = choose(s, luck())
                seen, reward, terminated, truncated, _ = step(moves[a])
                rewards[t] = reward = float(reward)
                if not low <= reward <= high:
                    raise McplayError(f"{self._game.name} gave the reward {reward}.")
                if terminated or truncated:
                    break
            observations[t + 1] = END if terminated else index(seen)
            return t + 1

        return play


def chooser(policy: Policy) -> Choose:
    row = cache(lambda s: (policy.bounds[s].tolist(), policy.chances[s].tolist()))

    def choose(s: int, luck: int) -> tuple[int, float]:
        bounds, chances = row(s)
        action = bisect.bisect_right(bounds, luck)
        return action, chances[action]

    return choose


def played_score(game: Game, policy: np.ndarray, seed: int = 0, gamma: float = 1.0) -> Score:
    """Exact if the game has a table that playing `policy` bears out, else sampled."""
    game = as_played(game, policy)
    if game.table:
        return exact_score(game, policy, gamma)
    return sampled_score(game, policy, seed, gamma)


def sampled_score(game: Game, policy: np.ndarray, seed: int = 0, gamma: float = 1.0) -> Score:
    """The mean return of `policy` (observations, actions) in fresh episodes, with 95% interval."""
    stepper = EnvironmentPlayer(game, seed + 1)
    stepper.take_up(None, 0)
    episode = EpisodeBuffer.empty(min(game.time_limit or _SCORE_CAP, 100 * _SCORE_CAP) + 1)
    play = stepper.player(episode, chooser(Policy.given(policy)))
    returns: list[float] = []
    played = 0
    while len(returns) < (_SCORE_EPISODES if played < _SCORE_STEPS else _SCORE_LEAST_EPISODES):
        steps = play()
        if steps == len(episode.action):
            return Score(None, None, (-math.inf, math.inf), gamma=gamma)
        played += steps
        returns.append(float((episode.reward[:steps] * gamma ** np.arange(steps)).sum()))
    mean = float(np.mean(returns))
    margin = t_margin(np.array(returns)) if np.ptp(returns) else 0.0  # not even rounding's
    return Score(mean, None, (mean - margin, mean + margin), gamma=gamma)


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
