"""Games as Gymnasium environments, and episodes as data. See docs/learners.md and api.md."""

from typing import Any

from gymnasium.envs.registration import EnvSpec

from mcplay.api.predicting import unwrapped
from mcplay.catalog import GameLike, get_game
from mcplay.games.registry import BUILT_IN
from mcplay.gym.game_as_env import GameEnv
from mcplay.learning.defaults import settings_for
from mcplay.learning.settings import EPISODES
from mcplay.paths import PathLike
from mcplay.runs.environment_player import Episode, play_policy
from mcplay.storage.policies import find_policy


def make(game: GameLike, *, render_mode: str | None = None, **options: Any) -> GameEnv:
    """A Gymnasium environment of any game that has a table. `options` are `mcplay.game`'s."""
    env = GameEnv(get_game(game, **options), render_mode)
    if isinstance(game, str):
        name = env.game.name if env.game.name in BUILT_IN else "game"
        env.spec = EnvSpec(
            f"mcplay/{name}-v0",
            f"{__name__}:make",
            max_episode_steps=env.game.time_limit,
            kwargs={"game": game, "render_mode": render_mode, **options},
        )
    return env


def play(
    game: GameLike,
    policy: Any,
    episodes: int | float = 1,
    *,
    epsilon: float = 0.0,
    chances: bool = False,
    seed: int = 0,
    max_steps: int | None = None,
    saves: PathLike | None = None,
) -> list[Episode]:
    """Play a policy, and return each episode as a list of (observation, action, reward).

    With `chances`, a step also has the chance of its action, which off-policy methods need.
    """
    played = get_game(game)
    settings = settings_for(played, seed=seed, max_steps=max_steps)
    table = find_policy(played, unwrapped(policy), epsilon, folder=saves)
    count = EPISODES.check("episodes", episodes)
    return play_policy(played, table, count, settings.seed, settings.max_steps, chances)
