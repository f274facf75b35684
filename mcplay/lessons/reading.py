"""A lesson from its file, which docs/lessons.md describes. Nothing in the file is run as code."""

import tomllib
from pathlib import Path, PureWindowsPath
from typing import Any

from mcplay.api.side_by_side import MOST_RACERS
from mcplay.errors import McplayError, reason, unknown
from mcplay.games.catalog import can_come_from_a_file, get_game
from mcplay.games.game import Game
from mcplay.games.maps import loading, reading
from mcplay.games.maps.naming import map_file
from mcplay.games.recipe import Recipe
from mcplay.games.registry import BUILT_IN
from mcplay.learning.settings import OPTIONS, Option, Settings, checked
from mcplay.lessons.experiment import Experiment, Learning, Predicting
from mcplay.lessons.fields import LINE, PROSE, Fields
from mcplay.lessons.lesson import LARGEST_BOARD, Choice, Lesson, Page, Question, too_large_to_draw
from mcplay.lessons.passages import Condition, Fact, Passage, Template
from mcplay.paths import text_in
from mcplay.solver.policies import built_in_policy, policy_names

_LARGEST_FILE = 200_000  # bytes
_MOST_PAGES, _MOST_RUNS, _MOST_WORDS, _MOST_PASSAGES, _MOST_NUMBERS = 30, 8, 8, 20, 16
_TITLE, _HINT, _WORD = 40, 68, 20  # characters that fit in 80 columns
_EPISODES = Option("Episodes", "", int, 1, 10_000_000)
_SCREEN = Option("Screen", "", choices=("watch", "race", "predict"))

_OF_A_QUESTION = ("question", "choice", "run", "look", "hint", "chart", "numbers", "explain")
_OF_A_PAGE = ("heading", "text", "words", "board", *_OF_A_QUESTION)
_OF_A_RUN = ("screen", "game", "game_options", "episodes")
_OF_A_SCREEN = {
    "watch": ("method", *Learning.SETTINGS),
    "race": ("methods", *Learning.SETTINGS),
    "predict": Predicting.SETTINGS,
}


def read(path: Path) -> Lesson:
    try:
        return _lesson(Fields(_parse(path), ("title", "summary", "page")), path.parent)
    except McplayError as error:
        raise McplayError(f"Cannot use the lesson {path}. {error}") from None


def _parse(path: Path) -> dict[str, Any]:
    text = text_in(path, _LARGEST_FILE, "lesson")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise McplayError(f"It is not TOML: {reason(error)}.") from None


def _lesson(top: Fields, folder: Path) -> Lesson:
    title, summary = top.line("title", _TITLE), top.line("summary", default="")
    tables = top.tables("page", _OF_A_PAGE, 1, _MOST_PAGES)
    asking = [page for page in tables if any(key in page for key in _OF_A_QUESTION)]
    if len(asking) > _MOST_RUNS:
        raise McplayError(f"It has {len(asking)} runs, and the limit is {_MOST_RUNS}.")
    questions = [_question(page, folder) if page in asking else None for page in tables]
    pages = (_page(page, questions[n:]) for n, page in enumerate(tables))
    return Lesson(title, summary, tuple(pages))


def _page(page: Fields, questions: list[Question | None]) -> Page:
    """`questions` are those of this page and of the pages after it."""
    words = Fields(page.get("words", dict, {}), None, page.place_of("words"))
    with words.at(""):
        if len(words.values) > _MOST_WORDS or any(len(word) > _WORD for word in words.values):
            raise McplayError(f"The limit is {_MOST_WORDS} words, of {_WORD} letters each.")
    board = None
    if page.get("board", bool, False):
        board = next((question.experiment.game for question in questions if question), None)
        with page.at("board"):
            if board is None or loading.map_of(board) is None:
                raise McplayError("It draws the map of the next run, and there is no such map.")
            if too_large_to_draw(board):
                raise McplayError(
                    "A page draws at most {} rows and {} columns.".format(*LARGEST_BOARD)
                )
    return Page(
        page.line("heading", _TITLE),
        page.text("text", PROSE, "" if questions[0] or words.values else None),
        {word: words.line(word) for word in words.values},
        board,
        questions[0],
    )


def _question(page: Fields, folder: Path) -> Question:
    text, experiment = page.line("question", 2 * LINE), _experiment(page, folder)

    def condition(fields: Fields, default: str | None) -> Condition:
        written = fields.text("when", LINE, default)
        with fields.at("when"):
            when = Condition.read(written) if written else Condition()
            check(when.facts)
        return when

    def template(fields: Fields, key: str, default: str | None) -> Template:
        written = fields.text(key, PROSE, default)
        with fields.at(key):
            found = Template.read(written)
            check(found.facts)
        return found

    def check(facts: list[Fact]) -> None:
        for fact in facts:
            experiment.check(fact)

    choices = [
        Choice(choice.line("text"), condition(choice, None))
        for choice in page.tables("choice", ("text", "when"), 2, 6)
    ]
    passages = [
        Passage(
            condition(passage, None if "otherwise" in passage else ""),
            template(passage, "text", None),
            template(passage, "otherwise", ""),
        )
        for passage in page.tables("explain", ("when", "text", "otherwise"), 1, _MOST_PASSAGES)
    ]
    with page.at("numbers"):
        tabled = [Fact.named(name) for name in page.items("numbers", 0, _MOST_NUMBERS, str)]
        check(tabled)
    look, hint = page.text("look", PROSE, ""), page.line("hint", _HINT, "")
    with page.at("chart"):
        charts = ("usual", "reward" if experiment.screen == "race" else "alone")
        chart = Option("Chart", "", choices=charts).check("chart", page.get("chart", str, "usual"))
    return Question(
        text, tuple(choices), experiment, look, hint, chart, tuple(tabled), tuple(passages)
    )


def _experiment(page: Fields, folder: Path) -> Experiment:
    given, place = page.get("run", dict), page.place_of("run")
    any_key = {key for keys in (_OF_A_RUN, *_OF_A_SCREEN.values()) for key in keys}
    run = Fields(given, sorted(any_key), place)
    with run.at("screen"):
        screen = _SCREEN.check("screen", run.get("screen"))
    run = Fields(given, (*_OF_A_RUN, *_OF_A_SCREEN[screen]), place)
    with run.at("game"):
        game = _game(run, folder)
        game.require_table("A lesson")
    with run.at(""):
        episodes = _EPISODES.check("episodes", run.get("episodes"))
        settings = {"seed": 0} | {
            key: checked(key, value) if key in OPTIONS else value
            for key, value in run.values.items()
            if key not in (*_OF_A_RUN, "method", "methods")
        }
        experiment: Experiment
        if screen == "predict":
            _check_prediction(run, game)
            experiment = Predicting(screen, game, episodes, settings)
        else:
            one = [run.get("method", str, Settings.method)]
            methods = run.items("methods", 2, MOST_RACERS, str) if screen == "race" else one
            experiment = Learning(screen, game, episodes, settings, tuple(methods))
        experiment.begin()  # so that settings which do not go together are refused now
    return experiment


def _check_prediction(run: Fields, game: Game) -> None:
    """A policy is one of the game's own, as any other name would have a file opened."""
    run.get("exploring_starts", bool, False)
    for key in ("policy", "behavior") if "behavior" in run else ("policy",):
        name = run.line(key)
        with run.at(key):
            if built_in_policy(game, name) is None:
                raise unknown("policy", name, policy_names(game))


def _game(run: Fields, folder: Path) -> Game:
    options = run.get("game_options", dict, {})
    if isinstance(keys := run.get("game"), dict):
        return loading.game_of("the lesson's map", reading.from_keys(keys | options))
    name = run.line("game")
    if map_file(name):
        if PureWindowsPath(name).name != name:  # which knows both kinds of slash
            raise McplayError(f"Put the map beside the lesson, and give its name alone: {name}.")
        return get_game(folder / name, **options)
    if name.lower() not in BUILT_IN:
        from mcplay.games.gym_ids import proper_id  # Gymnasium is slow to import

        name = proper_id(name)
        if not can_come_from_a_file(Recipe(name, options)):
            given = f"{name} with those options" if options else name
            raise McplayError(f"Making {given} could run code, which a lesson may not.")
    return get_game(name, **options)
