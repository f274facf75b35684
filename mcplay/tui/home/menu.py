"""What can be opened from Home. A screen is imported only when it is chosen."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from mcplay.mdp.recipe import read_options
from mcplay.paths import map_file
from mcplay.tui import keys
from mcplay.tui.shared import SharedApp

if TYPE_CHECKING:
    from mcplay.mdp.game import Game


class Chosen(NamedTuple):
    """The game that is chosen, which is made only if it is needed."""

    source: str
    options: tuple[str, ...] = ()  # each as KEY=VALUE

    @property
    def game(self) -> "Game":
        from mcplay.catalog import get_game

        return get_game(self.source, **read_options(self.options))


Opener = Callable[[SharedApp, Chosen], object]
Need = Literal["game", "play", "map"]  # that it can be made, played by a person, or drawn on


class Item(NamedTuple):
    key: keys.Key | None
    name: str
    tip: str
    open: Opener
    needs: Need | None = None  # of the game that is chosen


def _screen(name: str) -> Any:
    return import_module(f"mcplay.tui.{name}")


def _play(app: SharedApp, chosen: Chosen, drill: bool = False) -> None:
    from mcplay.match.round import check_playable

    _screen("play.play").show(app, check_playable(chosen.game), drill=drill)


def _watch(app: SharedApp, chosen: Chosen) -> None:
    from mcplay.learning.defaults import first_look
    from mcplay.runs.run import Run

    settings, episodes = first_look(chosen.game)
    _screen("watch.watch").show(app, Run.new(chosen.game, **settings), episodes)


def _match(app: SharedApp, chosen: Chosen) -> None:
    from mcplay.match.terms import Terms

    _screen("play.match").show(app, Terms(chosen.game))


def _record(app: SharedApp, chosen: Chosen) -> None:
    from mcplay.match.round import check_playable

    _screen("play.play").show_record(app, check_playable(chosen.game))


def _edit(app: SharedApp, chosen: Chosen) -> None:
    """A file is opened even if it is no game yet, so that it can be mended."""
    from mcplay.tui.editor.editor import Draft

    file = map_file(chosen.source)
    _screen("watch.watch").show_editor(
        app, Draft.of_file(file) if file else Draft.of_game(chosen.game)
    )


def _on_the_game(name: str) -> Opener:
    return lambda app, chosen: _screen(name).show(app, chosen.game)


def _by_itself(name: str) -> Opener:
    return lambda app, _: _screen(name).show(app)


_race, _predict = _on_the_game("watch.race"), _on_the_game("watch.predict")

MENU = (
    Item(keys.LESSONS, "Lessons", "Learn the ideas, one at a time.", _by_itself("lessons.lessons")),
    Item(keys.PLAY, "Play", "Play it yourself, with a coach.", _play, "play"),
    Item(keys.WATCH, "Watch", "See an agent learn it.", _watch, "game"),
    Item(keys.MATCH, "Match", "Take on an agent, with equal luck.", _match, "play"),
    Item(keys.BLIND, "Blind match", "Out-learn one on a hidden map.", _by_itself("play.blind")),
    Item(keys.RACE, "Race", "Let up to four methods race.", _race, "game"),
    Item(None, "Predict", "See a given policy being valued.", _predict, "game"),
    Item(keys.DRAW, "Draw", "Redraw its map as you like.", _edit, "map"),
    Item(keys.SAVE, "Saves", "Resume, play or export an agent.", _by_itself("saves.saves")),
    Item(keys.RECORD, "Record", "Your results and trouble spots.", _record, "play"),
)


def first_visit(app: SharedApp) -> None:
    """A small map that is soon learned, and on which a wall leaves another way round."""
    _watch(app, Chosen("cliff"))


def new_map(app: SharedApp) -> None:
    from mcplay.tui.editor.editor import Draft

    _screen("watch.watch").show_editor(app, Draft.blank())


def drill(app: SharedApp, chosen: Chosen) -> None:
    _play(app, chosen, drill=True)


def resume(app: SharedApp, path: Path, episodes: int | None = None, paused: bool = True) -> None:
    from mcplay.storage import saves

    origin = saves.Origin.of(path)
    _screen("watch.watch").show(app, saves.load(path), episodes, origin, paused)


_CONTINUED: dict[str, Opener] = {
    "play": _play,
    "watch": _watch,
    "edit": _edit,
    "resume": lambda app, chosen: resume(app, Path(chosen.source)),
}


def to_continue(last: list[str]) -> tuple[str, Chosen] | None:
    """What `Preferences.last` names, if it is still there."""
    if len(last) < 2 or last[0] not in _CONTINUED:
        return None
    verb, source, *options = last
    is_gone = (verb == "resume" or map_file(source)) and not os.path.isfile(source)  # noqa: PTH113
    return None if is_gone else (verb, Chosen(source, tuple(options)))


def carry_on(app: SharedApp, verb: str, chosen: Chosen) -> None:
    _CONTINUED[verb](app, chosen)
