"""Games, their Gymnasium environments, and episodes as data. See docs/reference/games.md."""

from typing import TYPE_CHECKING, Any, cast

from mcplay.api.agent import policy_for
from mcplay.catalog import GameLike, get_game
from mcplay.errors import McplayError
from mcplay.games.from_rules import Outcomes, from_rules
from mcplay.games.registry import BUILT_IN
from mcplay.learning.defaults import check_effect, settings_for
from mcplay.learning.methods import EXPECTED_SARSA, METHODS, OFF_POLICY
from mcplay.learning.settings import EPISODES, ESTIMATOR, Settings, checked
from mcplay.mdp.game import Game
from mcplay.paths import PathLike
from mcplay.runs.environment_player import Episode, play_policy
from mcplay.runs.learn_from import LearnedTables, WrittenEpisodes, control_from, prediction_from

if TYPE_CHECKING:
    from mcplay.gym.game_as_env import GameEnv

# The other settings say how episodes are played, and `learn_from` is given them ready-made.
_OF_PREDICTION = ("gamma", "visits", "textbook")
_OF_UPDATES = (*_OF_PREDICTION, "method", "recency", "alpha", "initial_q")


def game(source: "GameLike | Outcomes", /, **options: Any) -> Game:
    """A built-in game, a map file, a Gymnasium id or an environment, for any other call.

    `options` change its rules, as in `game("FrozenLake-v1", is_slippery=False)`. `source` may
    also be a function that lists outcomes, with `start=` and `actions=`.
    """
    if callable(source) and not isinstance(source, type):
        return from_rules(source, **options)
    return get_game(cast(GameLike, source), **options)


def make(game: GameLike, *, render_mode: str | None = None, **options: Any) -> "GameEnv":
    """A Gymnasium environment of any game that has a table. `options` are `mcplay.game`'s."""
    from gymnasium.envs.registration import EnvSpec  # only this call needs Gymnasium

    from mcplay.gym.game_as_env import GameEnv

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
    table = policy_for(played, policy, epsilon, saves=saves)
    count = EPISODES.check("episodes", episodes)
    return play_policy(played, table, count, settings.seed, settings.max_steps, chances)


def learn_from(
    game: GameLike,
    episodes: WrittenEpisodes,
    *,
    target: Any = None,
    estimator: str = "weighted",
    **settings: Any,
) -> LearnedTables:
    """Run the book's update rules on your own episodes: `.q`, `.v`, `.counts` and `.returns`.

    An episode is a list of (observation, action, reward). For `method="off-policy"`, or to
    estimate a `target` policy, each step also gives the chance that its action had. Expected
    Sarsa takes the `epsilon` of the policy whose value it expects.
    """
    played = get_game(game)
    chosen = {name: checked(name, value) for name, value in settings.items()}
    if "method" in chosen and METHODS[chosen["method"]].weighs_returns:
        chosen.setdefault("visits", "every")  # as in section 5.7
    book = Settings(**chosen)
    for name, value in chosen.items():
        if name not in _OF_UPDATES and not (
            name == "epsilon" and book.method == EXPECTED_SARSA.name
        ):
            raise McplayError(f"{name} has no effect on episodes that have been played already.")
        if target is not None and name not in _OF_PREDICTION and value != OFF_POLICY.name:
            raise McplayError(f"{name} has no effect on the estimate of a target policy.")
    check_effect(chosen, book.method)
    estimator = ESTIMATOR.check("estimator", estimator)
    if target is None:
        if estimator != "weighted":
            raise McplayError(f"The estimator {estimator} needs a target policy to estimate.")
        return control_from(played, episodes, book)
    policy = policy_for(played, target, gamma=book.gamma)
    return prediction_from(played, episodes, book, policy, estimator)
