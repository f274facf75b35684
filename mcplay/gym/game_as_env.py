"""A game as a Gymnasium environment, which plays from the game's outcome table."""

import dataclasses
import warnings
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from mcplay.errors import McplayError, unknown
from mcplay.gym import rendering, wrappers
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, Event
from mcplay.mdp.panels import Panel
from mcplay.mdp.space import Space, Value
from mcplay.words import number

_Row = tuple[list[float], list[tuple[int, Value, float, int]], bool]
"""Of a state and action: the luck at which each next outcome begins; each outcome's state,
observation, reward and number; and whether the action is legal."""


_Listed = list[tuple[float, Value, float, bool]]
"""An entry of `P`: each outcome's chance, next observation, reward, and whether it is the end."""


class _Choices:
    """What a learner may ask besides the spaces: the book's sets S and A(s)."""

    game: Game

    @cached_property
    def states(self) -> list[Value]:
        """The observations in which a player can have to choose."""
        return [self._observations[s] for s in self.game.live.tolist()]

    def actions(self, observation: Any) -> list[Value]:
        """The actions that are legal there."""
        legal = self.game.legal[self.game.state(observation)].tolist()
        return [action for action, allowed in zip(self._actions, legal, strict=True) if allowed]

    @cached_property
    def _observations(self) -> list[Value]:
        return self.game.observations.values()

    @cached_property
    def _actions(self) -> list[Value]:
        return self.game.actions.values()


class GameEnv(_Choices, gym.Env):
    """All of its luck comes from `np_random`, one number for each call.

    docs/reference/games.md says how to use it.
    """

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "render_modes": ["ansi", "ansi_list", "human", "rgb_array", "rgb_array_list"],
        "render_fps": 4,
    }

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        self._table = game.require_table("An environment of mcplay's own", "Use gymnasium.make.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self.game, self.render_mode = game, render_mode
        self.observation_space, self.action_space = map(_gymnasium_space, game.spaces)
        self._masks = None if self._table.legal.all() else game.legal.astype(np.int8)
        self._seen = [self._observations[s] for s in self._table.observed.tolist()]
        self._starts = np.flatnonzero(self._table.start).tolist()
        self._start_bounds = list(accumulate(self._table.start[self._starts].tolist()))[:-1]
        self._rows: dict[tuple[int, Any], _Row] = {}  # made as play comes to them
        self._state, self._steps = END, 0
        self._outcome: int | None = None  # of the last step
        self._limit = game.time_limit
        self._frames: list[Any] = []  # since the last reset or render, in a mode that lists them
        self._shows_every_step = render_mode in ("human", "ansi_list", "rgb_array_list")
        self._warned = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options={"start": observation}` begins there, as an exploring start does."""
        if seed is not None:
            super().reset(seed=seed)
        luck = self.np_random.random()
        if options:
            self._state = self._chosen_start(options)
        else:
            self._state = self._starts[bisect_right(self._start_bounds, luck)]
        self._steps, self._outcome, self._limit = 0, None, self.time_limit
        if self._shows_every_step:
            self._frames = []
            self._show()
        info = {} if self._masks is None else {"action_mask": self.action_masks()}
        return self._seen[self._state], info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Gymnasium lets any action be taken, so an illegal one is played as the first legal."""
        try:
            bounds, outcomes, legal = self._rows[self._state, action]
        except (KeyError, TypeError):  # not met yet, or an array
            bounds, outcomes, legal = self._row(action)
        drawn = outcomes[bisect_right(bounds, self.np_random.random())]
        self._state, observation, reward, self._outcome = drawn
        self._steps += 1
        if self._shows_every_step:
            self._show()
        info: dict[str, Any] = {}
        if self._masks is not None:
            info = {"action_mask": self.action_masks(), "illegal_action": not legal}
            if not legal and not self._warned:
                self._warn_of(action)
        truncated = self._limit is not None and self._steps >= self._limit
        return observation, reward, self._state == END, truncated, info

    @property
    def time_limit(self) -> int | None:
        """The step at which this environment, and not a wrapper, cuts an episode short.

        `gymnasium.make` takes the limit out of the bare environment's spec, and puts a TimeLimit
        in its place. Only so can its `max_episode_steps` be above the game's own.
        """
        if self.spec is not None and self.spec.namespace == "mcplay":
            return self.spec.max_episode_steps
        return self.game.time_limit

    @property
    def s(self) -> Value | None:
        """The observation. Setting it moves the player, as in Gymnasium's toy text games."""
        return self._get_obs()

    @s.setter
    def s(self, observation: Any) -> None:
        self._state, self._outcome = self._state_at(observation), None

    def _get_obs(self) -> Value | None:
        """Under Gymnasium's usual name, which is where a Recorder looks."""
        if self._state != END:
            return self._seen[self._state]
        return None if self._outcome is None else self._final_observation(self._outcome)

    def _refuse_cards(self, cards: Any) -> None:
        raise McplayError("This environment keeps no cards. Set its s to an observation instead.")

    player = dealer = property(fset=_refuse_cards)  # how Gymnasium's Blackjack is given a start

    def action_masks(self) -> np.ndarray:
        """1 for each action that is legal now, as `action_space.sample(mask)` takes it."""
        if self._masks is None or self._state == END:
            return np.ones(self.game.actions.size, np.int8)
        return self._masks[self._table.observed[self._state]].copy()

    def render(self) -> Any:
        if self.render_mode is None:
            return gym.logger.warn('To see the game, make it with render_mode="ansi" or "human".')
        if self.render_mode == "human":
            return self._show()
        if self.render_mode.endswith("_list"):
            frames, self._frames = self._frames, []
            return frames
        return self._frame()

    @cached_property
    def P(self) -> dict[Value, dict[Value, _Listed]]:
        """`P[observation][action]` lists (chance, next observation, reward, terminated)."""
        states = {s: state for state, s in enumerate(self._places_in_P.tolist())}
        model = {}
        for s, here in enumerate(self._observations):
            model[here] = {
                action: self._listed(states[s], a) if s in states else [(1.0, here, 0.0, True)]
                for a, action in enumerate(self._actions)
            }
        return model

    @property
    def initial_state_distrib(self) -> np.ndarray:
        """The chance of starting at each observation, in the order of `P`."""
        return np.bincount(self._places_in_P, self._table.start, self.game.observations.size)

    @cached_property
    def _places_in_P(self) -> np.ndarray:
        """(states,) the number of the observation under which `P` lists each state.

        That is its own, except for a natural that pays more than the soft 21 which it looks like.
        A planner must tell those apart, so the natural is given the highest total, which no hand
        in play has: (31, dealer's card, 1). It is only ever dealt, so no move leads there.
        """
        table, space = self._table, self.game.observations
        places, moves = table.observed.copy(), range(table.n_actions)
        per_total = space.size // space.shape[0]
        for drawn, s in enumerate(table.observed.tolist()):
            dealt = table.entries[s]
            if dealt != drawn and any(
                self._listed(dealt, a) != self._listed(drawn, a) for a in moves
            ):
                places[dealt] = space.size - per_total + s % per_total
        return places

    def _chosen_start(self, options: dict[str, Any]) -> int:
        for name in options.keys() - {"start"}:
            raise unknown("option of reset", name, ["start"])
        return self._state_at(options["start"])

    def _state_at(self, given: Any) -> int:
        observation = self.game.state(given)
        if observation not in self._table.entries:
            raise McplayError(
                f"No episode can start in {self.game.describe(observation)}: play is never there. "
                "Choose from env.unwrapped.states."
            )
        return self._table.entries[observation]

    def _warn_of(self, action: Any) -> None:
        assert self._outcome is not None
        game, table = self.game, self._table
        state, played = divmod(int(table.pair[self._outcome]), table.n_actions)
        chosen, where = game.actions.index(action), game.describe(int(table.observed[state]))
        self._warned = True
        warnings.warn(
            f"An illegal move in {game.name}: {game.action_name(chosen)} in {where} was played as "
            f'{game.action_name(played)}. Choose among info["action_mask"]. This warns only once.',
            stacklevel=3,
        )

    def _row(self, action: Any) -> _Row:
        if self._state == END:
            raise McplayError("No episode is going on. Call reset before step.")
        a = self.game.actions.index(action)
        key = self._state, self._actions[a]
        if key not in self._rows:
            listed = self._outcomes(self._state, a)
            bounds = list(accumulate(self._table.chance[listed].tolist()))[:-1]
            outcomes = [(*self._result(outcome), outcome) for outcome in listed]
            self._rows[key] = bounds, outcomes, bool(self._table.legal[self._state, a])
        return self._rows[key]

    def _outcomes(self, state: int, a: int) -> range:
        table = self._table
        return table.outcomes(state, a) or table.outcomes(state, int(table.legal[state].argmax()))

    def _listed(self, state: int, a: int) -> _Listed:
        chances: dict[tuple[Value, float, bool], float] = {}
        for outcome in self._outcomes(state, a):
            following, observation, reward = self._result(outcome)
            key = observation, reward, following == END
            chances[key] = chances.get(key, 0.0) + float(self._table.chance[outcome])
        return [(chance, *key) for key, chance in chances.items()]

    def _result(self, outcome: int) -> tuple[int, Value, float]:
        following = int(self._table.next[outcome])
        seen = self._seen[following] if following != END else self._final_observation(outcome)
        return following, seen, float(self._table.reward[outcome])

    def _final_observation(self, outcome: int) -> Value:
        """One in which nobody plays, so that code which looks up its value finds the 0 it expects.

        That is the square that was reached, or else the first such. A game with none repeats
        the observation before.
        """
        table, place = self._table, self._table.place[outcome]
        boards = self._boards if place >= 0 else []
        for s in [*(int(board.cells.flat[place]) for board in boards), *self._unplayed]:
            if s >= 0 and s not in table.entries:
                return self._observations[s]
        return self._seen[table.state[outcome]]

    @cached_property
    def _boards(self) -> list[Panel]:
        return [panel for panel in self.game.panels if panel.tiles]

    @cached_property
    def _unplayed(self) -> list[int]:
        return np.setdiff1d(np.arange(self.game.observations.size), self.game.live)[:1].tolist()

    def _show(self) -> None:
        if self.render_mode == "human":
            print(self._frame())
        else:
            self._frames.append(self._frame())

    def _frame(self) -> Any:
        scene = rendering.Rendered(*self._whereabouts(), self._last_step(), self._situation())
        is_picture = self.render_mode in ("rgb_array", "rgb_array_list")
        return rendering.as_picture(scene) if is_picture else rendering.as_text(scene)

    def _whereabouts(self) -> tuple[Panel | None, int]:
        """The board that the player is on, if the game has one, and the square or else -1."""
        table, state, square = self._table, self._state, -1
        if state == END and self._outcome is not None:
            state, square = int(table.state[self._outcome]), int(table.place[self._outcome])
        for board in self._boards if state != END else []:
            for here in np.flatnonzero(board.cells == table.observed[state]).tolist():
                return board, square if self._state == END else here
        return next(iter(self._boards), None), -1

    def _last_step(self) -> str:
        if self._outcome is None:
            return ""
        table, outcome = self._table, self._outcome
        action = self.game.action_name(int(table.pair[outcome] % table.n_actions))
        events = [str(event.name).lower() for event in Event(int(table.event[outcome]))]
        return ", ".join([action, *events, f"reward {number(float(table.reward[outcome]))}"])

    def _situation(self) -> str:
        if self._state != END:
            return self.game.describe(int(self._table.observed[self._state]))
        return f"The {self.game.episode_noun} {'is over' if self._steps else 'has not begun'}."


class _WithChoices(_Choices, gym.Wrapper):
    def __init__(self, game: Game) -> None:
        assert game.make_env is not None
        super().__init__(game.make_env())
        self.game = game


def env_for(game: Game) -> gym.Env:
    """An environment with `states` and `actions`, whether or not the game has a table."""
    return GameEnv(game) if game.table else _WithChoices(game)


def game_behind(env: gym.Env) -> Game | None:
    """The game itself, if `env` is one of mcplay's own and no wrapper changes its rules."""
    core = env.unwrapped
    if type(core) is not GameEnv or wrappers.tampering(env):
        return None
    limit = min(filter(None, (core.time_limit, wrappers.time_limit(env))), default=None)
    if limit == core.game.time_limit:
        return core.game
    name = f"{core.game.name} ({f'at most {limit} steps' if limit else 'no time limit'})"
    return dataclasses.replace(core.game, name=name, time_limit=limit, recipe=None)


def _gymnasium_space(space: Space) -> gym.Space:
    parts: list[gym.Space] = [
        gym.spaces.Discrete(count, start=start)
        for count, start in zip(space.shape, space.starts, strict=True)
    ]
    return gym.spaces.Tuple(parts) if space.is_tuple else parts[0]
