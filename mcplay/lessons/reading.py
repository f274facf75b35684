"""A lesson from its file, which docs/reference/lessons.md describes. None of it is run as code.

The schemas say what the file may hold. The functions check what a schema cannot: that the games,
settings and numbers which it names exist.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from mcplay.api.side_by_side import MOST_RACERS
from mcplay.catalog import can_come_from_a_file, get_game
from mcplay.errors import McplayError, unknown
from mcplay.games.maps import map_files
from mcplay.games.registry import BUILT_IN
from mcplay.learning.settings import OPTIONS, Settings, checked
from mcplay.lessons.experiment import Experiment, Learning, Predicting
from mcplay.lessons.lesson import (
    LARGEST_BOARD,
    Lesson,
    LessonChoice,
    LessonPage,
    LessonQuestion,
    too_large_to_draw,
)
from mcplay.lessons.passages import Condition, NumberName, Passage, Template
from mcplay.mdp.game import Game
from mcplay.mdp.recipe import Recipe
from mcplay.options import Option
from mcplay.paths import map_file, text_in, toml_keys
from mcplay.schemas import Strict, convert, lower_keys, placed
from mcplay.solver.optimum import built_in_policy, policy_names

_LARGEST_FILE = 200_000  # bytes
_MOST_RUNS = 8
_EPISODES = Option("Episodes", "", int, 1, 10_000_000)
_SCREEN = Option("Screen", "", choices=("watch", "race", "predict"))

# Titles, hints and words are as long as fit in 80 columns.
_Title = Annotated[str, Meta(min_length=1, max_length=40)]
_Word = Annotated[str, Meta(max_length=20)]
_Line = Annotated[str, Meta(min_length=1, max_length=200)]
_AnyLine = Annotated[str, Meta(max_length=200)]
_Prose = Annotated[str, Meta(max_length=4000)]


def _tables(name: str, least: int, most: int) -> Meta:
    wanted = f"{least} to {most} tables, each headed [[{name}]] with double brackets"
    return Meta(min_length=least, max_length=most, description=wanted)


class _LessonKeys(Strict):
    title: _Title
    page: Annotated[list[dict[str, Any]], _tables("page", 1, 30)]
    summary: _AnyLine = ""


class _PageKeys(Strict, kw_only=True):
    heading: _Title
    text: _Prose = ""
    words: Annotated[dict[_Word, _Line], Meta(max_length=8)] = field(default_factory=dict)
    board: bool = False


class _ChoiceKeys(Strict):
    text: _Line
    when: _Line


class _PassageKeys(Strict):
    text: Annotated[str, Meta(min_length=1, max_length=4000)]
    when: _AnyLine = ""
    otherwise: _Prose | None = None

    def __post_init__(self) -> None:
        if self.otherwise is not None and not self.when:
            raise McplayError("The key when is missing, which otherwise needs.")


class _QuestionKeys(_PageKeys, kw_only=True):
    question: Annotated[str, Meta(min_length=1, max_length=400)]
    choice: Annotated[list[_ChoiceKeys], _tables("page.choice", 2, 6)]
    run: dict[str, Any]
    explain: Annotated[list[_PassageKeys], _tables("page.explain", 1, 20)]
    look: _Prose = ""
    hint: Annotated[str, Meta(max_length=68)] = ""
    chart: str = "usual"
    numbers: Annotated[tuple[str, ...], Meta(max_length=16)] = ()


class _RunKeys(Struct):
    """A run's other keys are settings, which check themselves."""

    screen: Any
    game: _Line | dict[str, Any]
    episodes: Any
    game_options: dict[str, Any] = field(default_factory=dict)


class _WatchKeys(_RunKeys, kw_only=True):
    method: str = Settings.method


class _RaceKeys(_RunKeys, kw_only=True):
    methods: Annotated[tuple[str, ...], Meta(min_length=2, max_length=MOST_RACERS)]


class _PredictKeys(_RunKeys, kw_only=True):
    policy: _Line
    behavior: _Line | None = None
    exploring_starts: bool = False


_RUNS: dict[str, tuple[type[_RunKeys], tuple[str, ...]]] = {
    "watch": (_WatchKeys, ("method", *Learning.SETTINGS)),
    "race": (_RaceKeys, ("methods", *Learning.SETTINGS)),
    "predict": (_PredictKeys, Predicting.SETTINGS),
}
_OF_A_QUESTION = set(_QuestionKeys.__struct_fields__) - set(_PageKeys.__struct_fields__)


def read(path: Path) -> Lesson:
    try:
        return _lesson(toml_keys(text_in(path, _LARGEST_FILE, "lesson")), path.parent)
    except McplayError as error:
        raise McplayError(f"Cannot use the lesson {path}. {error}") from None


@contextlib.contextmanager
def _at(*place: str) -> Iterator[None]:
    try:
        yield
    except McplayError as error:
        raise placed(", ".join(place), error) from None


def _tidied(table: dict[str, Any], place: str = "") -> dict[str, Any]:
    """Keys in lower case, and no space around texts. So too in a page's choices and passages."""
    keys = _stripped(lower_keys(table, place))
    for key in ("choice", "explain"):
        if isinstance(keys.get(key), list):
            keys[key] = [
                _stripped(lower_keys(one, f"{place}, {key}")) if isinstance(one, dict) else one
                for one in keys[key]
            ]
    if isinstance(keys.get("words"), dict):
        keys["words"] = _stripped(keys["words"])
    return keys


def _stripped(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value.strip() if isinstance(value, str) else value for key, value in table.items()}


def _line(text: str) -> str:
    return " ".join(text.split())


def _lesson(given: dict[str, Any], folder: Path) -> Lesson:
    top = convert(_tidied(given), _LessonKeys)
    places = [f"page {number}" for number in range(1, len(top.page) + 1)]
    pages = list(map(_page_keys, top.page, places))
    runs = sum(isinstance(page, _QuestionKeys) for page in pages)
    if runs > _MOST_RUNS:
        raise McplayError(f"It has {runs} runs, and the limit is {_MOST_RUNS}.")
    questions = [
        _question(page, place, folder) if isinstance(page, _QuestionKeys) else None
        for page, place in zip(pages, places, strict=True)
    ]
    made = (_page(page, places[n], questions[n:]) for n, page in enumerate(pages))
    return Lesson(_line(top.title), _line(top.summary), tuple(made))


def _page_keys(given: dict[str, Any], place: str) -> _PageKeys:
    keys = _tidied(given, place)
    return convert(keys, _QuestionKeys if keys.keys() & _OF_A_QUESTION else _PageKeys, place)


def _page(page: _PageKeys, place: str, questions: list[LessonQuestion | None]) -> LessonPage:
    """`questions` are those of this page and of the pages after it."""
    if not (page.text or page.words or questions[0]):
        raise placed(place, "It has no text.")
    board = None
    if page.board:
        board = next((question.experiment.game for question in questions if question), None)
        with _at(place, "board"):
            if board is None or map_files.map_of(board) is None:
                raise McplayError("It draws the map of the next run, and there is no such map.")
            if too_large_to_draw(board):
                raise McplayError(
                    "A page draws at most {} rows and {} columns.".format(*LARGEST_BOARD)
                )
    words = {word: _line(meaning) for word, meaning in page.words.items()}
    return LessonPage(_line(page.heading), page.text, words, board, questions[0])


def _question(page: _QuestionKeys, place: str, folder: Path) -> LessonQuestion:
    experiment = _experiment(page.run, f"{place}, run", folder)

    def check(facts: list[NumberName]) -> None:
        for fact in facts:
            experiment.check(fact)

    def condition(written: str, table: str) -> Condition:
        with _at(place, table, "when"):
            when = Condition.read(written) if written else Condition()
            check(when.facts)
        return when

    def template(written: str, table: str, key: str) -> Template:
        with _at(place, table, key):
            found = Template.read(written)
            check(found.facts)
        return found

    choices = tuple(
        LessonChoice(_line(choice.text), condition(choice.when, f"choice {n}"))
        for n, choice in enumerate(page.choice, 1)
    )
    passages = tuple(
        Passage(
            condition(passage.when, f"explain {n}"),
            template(passage.text, f"explain {n}", "text"),
            template(passage.otherwise or "", f"explain {n}", "otherwise"),
        )
        for n, passage in enumerate(page.explain, 1)
    )
    with _at(place, "numbers"):
        tabled = [NumberName.named(name) for name in page.numbers]
        check(tabled)
    with _at(place, "chart"):
        charts = ("usual", "reward" if experiment.screen == "race" else "alone")
        chart = Option("Chart", "", choices=charts).check("chart", page.chart)
    text, hint = _line(page.question), _line(page.hint)
    return LessonQuestion(
        text, choices, experiment, page.look, hint, chart, tuple(tabled), passages
    )


def _experiment(given: dict[str, Any], place: str, folder: Path) -> Experiment:
    keys = _stripped(lower_keys(given, place))
    screen = convert(keys, _RunKeys, place).screen
    with _at(place, "screen"):
        screen = _SCREEN.check("screen", screen)
    schema, own_keys = _RUNS[screen]
    known = (*_RunKeys.__struct_fields__, *own_keys)
    for key in keys:
        if key not in known:
            raise placed(place, unknown("key", key, known))
    run = convert(keys, schema, place)
    with _at(place, "game"):
        game = _game(run, folder)
        game.require_table("A lesson")
    if isinstance(run, _PredictKeys):
        _check_policies(run, place, game)

    with _at(place):
        episodes = _EPISODES.check("episodes", run.episodes)
        settings = {"seed": 0} | {
            key: checked(key, value) if key in OPTIONS else value
            for key, value in keys.items()
            if key in own_keys and key not in ("method", "methods")
        }
        experiment: Experiment
        if isinstance(run, _WatchKeys):
            experiment = Learning(screen, game, episodes, settings, (run.method,))
        elif isinstance(run, _RaceKeys):
            experiment = Learning(screen, game, episodes, settings, run.methods)
        else:
            experiment = Predicting(screen, game, episodes, settings)
        experiment.begin()  # so that settings which do not go together are refused now
    return experiment


def _check_policies(run: _PredictKeys, place: str, game: Game) -> None:
    """A policy is one of the game's own, as any other name would have a file opened."""
    for key, name in (("policy", run.policy), ("behavior", run.behavior)):
        with _at(place, key):
            if name and built_in_policy(game, _line(name)) is None:
                raise unknown("policy", name, policy_names(game))


def _game(run: _RunKeys, folder: Path) -> Game:
    options = run.game_options
    if isinstance(run.game, dict):
        return map_files.game_of("the lesson's map", map_files.from_keys(run.game | options))
    name = _line(run.game)
    if map_file(name) or (Path(name).suffix and map_file(str(folder / name))):
        if PureWindowsPath(name).name != name:  # which knows both kinds of slash
            raise McplayError(f"Put the map beside the lesson, and give its name alone: {name}.")
        return get_game(folder / name, **options)
    if name.lower() not in BUILT_IN:
        from mcplay.gym.ids import proper_id  # Gymnasium is slow to import

        name = proper_id(name)
        if not can_come_from_a_file(Recipe(name, options)):
            given = f"{name} with those options" if options else name
            raise McplayError(f"Making {given} could run code, which a lesson may not.")
    return get_game(name, **options)
