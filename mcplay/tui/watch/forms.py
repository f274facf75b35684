"""The forms that start a run, a race or a prediction, each showing its command line."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from mcplay.api.side_by_side import MOST_RACERS, Lineup, new_predictions
from mcplay.catalog import get_game
from mcplay.errors import McplayError
from mcplay.games.registry import title_of
from mcplay.learning.defaults import command_options, default_episodes, settings_for
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import EPISODES, OPTIONS, Settings
from mcplay.mdp.game import Game
from mcplay.own_code.named import LEARNER_OPTIONS
from mcplay.runs.run import Run
from mcplay.solver.optimum import policy_names
from mcplay.storage.preferences import listed_games
from mcplay.tui.widgets.form import Field, Form, T
from mcplay.words import command_line

_NOBODY = "(nobody)"
_SETTINGS = OPTIONS | LEARNER_OPTIONS
_FIRST_SHOWN = ("method", "epsilon", "alpha", "gamma", "seed")  # other settings are on request


class StartForm(Form[T]):
    def __init__(self, title: str, game: Game, fields: list[Field], chosen: dict[str, Any]) -> None:
        listed = listed_games(self.app.preferences.maps)
        self._sources = {one.title: one.source for one in listed}
        self._games = {title_of(game): game}
        about = "Any other map file or Gymnasium id can be given on the command line."
        games = Field("game", "Game", about, list(self._sources | self._games))
        fields = [games, *fields, Field.of("episodes", EPISODES)]
        super().__init__(title, "Start", fields, {"game": title_of(game)} | chosen)

    def game(self, values: dict[str, str]) -> Game:
        name = values["game"]
        if name not in self._games:
            self._games[name] = get_game(self._sources[name])
        return self._games[name]

    def explain(self, field: Field, value: str) -> str:
        return (
            f"Learn by {METHODS[value].about}."
            if value in METHODS and field.choices
            else field.help
        )

    def command(self, game: Game, words: Sequence[str]) -> str:
        episodes = ["--episodes", self.chosen["episodes"]] if "episodes" in self.chosen else []
        if game.recipe is None:
            return f"{title_of(game)} is in no file, so no command line can name it."
        return command_line(["mcplay", "watch", *game.recipe.arguments, *words, *episodes])


def _setting(name: str) -> Field:
    return Field.of(name, _SETTINGS[name], advanced=name not in _FIRST_SHOWN)


def _unusual(game: Game, settings: Settings, episodes: int) -> dict[str, Any]:
    usual = settings_for(game, method=settings.method, textbook=settings.textbook)
    chosen = {name: value for name, value in vars(settings).items() if value != vars(usual)[name]}
    if settings.score_gamma == settings.gamma != 1:  # a given γ brings the other with it
        chosen = {name: chosen[name] for name in chosen.keys() - {"score_gamma"}}
        chosen["gamma"] = settings.gamma
    elif "gamma" in chosen and settings.score_gamma != settings.gamma:
        chosen["score_gamma"] = settings.score_gamma
    chosen |= {"episodes": episodes} if episodes != default_episodes(game) else {}
    return chosen | {"textbook": settings.textbook}


def _settings_in(values: dict[str, str]) -> dict[str, Any]:
    settings = {name: value for name, value in values.items() if name in _SETTINGS}
    return settings | {"textbook": values["textbook"] == "yes"}


class SettingsForm(StartForm[tuple[Run, int]]):
    def __init__(self, game: Game, settings: Settings, episodes: int) -> None:
        chosen = _unusual(game, settings, episodes) | {"method": settings.method}
        fields = [_setting(name) for name in OPTIONS]
        super().__init__("Watch", game, fields, chosen)
        self.first_field = "method"

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        game, method = self.game(chosen), chosen["method"]
        deciding = {name: chosen.get(name) for name in ("alpha", "gamma")}  # of other defaults
        textbook = chosen["textbook"] == "yes"
        usual = vars(settings_for(game, method=method, textbook=textbook, **deciding))
        applying = {name: usual[name] for name in OPTIONS if METHODS[method].has(name)}
        return applying | {"game": title_of(game), "episodes": default_episodes(game)}

    def read(self, values: dict[str, str]) -> tuple[tuple[Run, int], str]:
        game = self.game(values)
        run = Run.new(game, **_settings_in(values))
        episodes = EPISODES.check("episodes", values["episodes"])
        return (run, episodes), self.command(game, command_options(game, run.settings))


class RaceForm(StartForm[Lineup]):
    def __init__(self, lineup: Lineup, taken: Collection[str] = ()) -> None:
        """`taken` are the settings that its learners have."""
        self._learners, self._taken = lineup.learners, taken
        self._lanes = [f"racer_{n + 1}" for n in range(len(lineup.learners), MOST_RACERS)]
        empty = "Choose a method to race against it." if lineup.learners else "An empty lane."
        fields = [Field(one, f"Racer {one[-1]}", empty, [*METHODS, _NOBODY]) for one in self._lanes]
        names = dict.fromkeys(["epsilon", "gamma", "seed", "textbook", *lineup.shared, *taken])
        fields += [_setting(name) for name in names if name in _SETTINGS and name != "method"]
        lanes = dict(zip(self._lanes, [*lineup.methods, *[_NOBODY] * MOST_RACERS], strict=False))
        chosen = {**lineup.shared, **lanes, "episodes": lineup.episodes}
        racers = len(lineup.learners) + len(lineup.methods)
        super().__init__(
            "Watch" if lineup.learners and racers == 1 else "Race", lineup.game, fields, chosen
        )
        self.first_field = fields[0].name

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        own = dict.fromkeys(self.fields, "each racer's own")
        episodes = "to suit" if self._learners else default_episodes(self.game(chosen))
        return own | {"textbook": False, "seed": 0, "episodes": episodes}

    def read(self, values: dict[str, str]) -> tuple[Lineup, str]:
        game, episodes = self.game(values), self.chosen.get("episodes")
        methods = [values[lane] for lane in self._lanes if values[lane] != _NOBODY]
        shared = _settings_in(self.chosen | {"textbook": values["textbook"]})
        length = EPISODES.check("episodes", episodes) if episodes else None
        lineup = Lineup(game, methods, shared, length, self._learners)
        lineup.method_runs(self._taken)
        words = [word for given in self._learners for word in ("--learner", given)]
        words += ["--race", ",".join(methods)] if methods else []
        return lineup, self.command(game, [*words, *_flags(shared)])


class PredictForm(StartForm[tuple[Game, dict[str, Any], int | None]]):
    def __init__(self, game: Game, options: dict[str, Any], episodes: int | None) -> None:
        fields = [
            Field("policy", "Policy", ""),
            Field("epsilon", "Policy ε", "Add this much random play to the policy.", advanced=True),
            Field("behavior", "Behaviour", ""),
            Field("behavior_epsilon", "Behaviour ε", "Add this much random play to the behaviour."),
            Field(
                "start",
                "From",
                "Total, dealer's card and 1 if soft, as 13,2,1; or a square, as 36.",
            ),
            Field(
                "exploring_starts",
                "Any start",
                "Start every second episode anywhere.",
                ("no", "yes"),
                advanced=True,
            ),
            *(_setting(name) for name in ("gamma", "visits", "seed", "max_steps")),
        ]
        self._estimator = options.get("estimator")
        super().__init__("Predict", game, fields, options | {"episodes": episodes})
        self.first_field = "policy"

    def explain(self, field: Field, value: str) -> str:
        if field.name not in ("policy", "behavior"):
            return field.help
        role = "To evaluate" if field.name == "policy" else "Whose episodes are used"
        return f"{role}: {', '.join(policy_names(self.game(self.chosen)))}, or a save."

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        usual = {"behavior": "the policy itself", "start": "the game's own start", "gamma": 1}
        usual |= {"exploring_starts": False, "visits": "first", "policy": ""}
        usual |= dict.fromkeys(("episodes", "max_steps"), "to suit")
        return dict.fromkeys(self.fields, 0) | usual

    def read(self, values: dict[str, str]) -> tuple[Any, str]:
        options: dict[str, Any] = self.chosen | {
            "exploring_starts": values["exploring_starts"] == "yes"
        }
        game, episodes = self.game(options), options.pop("episodes", None)
        del options["game"]
        if "policy" not in options:
            raise McplayError("Name the policy to evaluate.")
        options |= {"estimator": self._estimator} if self._estimator else {}
        new_predictions(game, saves=self.app.saves, **options)
        episodes = episodes and EPISODES.check("episodes", episodes)
        return (game, options, episodes), self.command(game, _flags(options))


def _flags(options: dict[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        flag = "--from" if name == "start" else "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif value is not False:
            words += [flag, str(value).strip()]
    return words
