"""The map editor: what to open it on, and what can be done with the map that is drawn."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from mcplay.catalog import get_game
from mcplay.errors import McplayError
from mcplay.games.maps import editing, loading
from mcplay.games.maps.file_format import Map
from mcplay.match.dealing import check_playable
from mcplay.mdp.game import Game
from mcplay.paths import map_file
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import solve
from mcplay.storage.autosave import OpenMap, usual_map_path
from mcplay.tui import keys
from mcplay.tui.editor.drawing import Drawing
from mcplay.tui.editor.map_rules import MapRulesForm, NewMapForm
from mcplay.tui.pictures.sheet import Part
from mcplay.tui.play import play
from mcplay.tui.saves import saving
from mcplay.tui.surface import Bindings

_BLANK_SIZE = (9, 15)


class Start(NamedTuple):
    """A map to begin from, and where to offer to save it."""

    world: Map
    path: Path

    @classmethod
    def blank(cls, file: Path | None = None) -> "Start":
        return cls(editing.blank("grid", *_BLANK_SIZE), usual_map_path("my-map", file))

    @classmethod
    def of_file(cls, file: Path) -> "Start":
        """It may yet have no start, or no way to end."""
        try:
            return cls(loading.read(file), usual_map_path(file.stem, file))
        except McplayError as error:
            raise McplayError(f"Cannot open the map {file}. {error}") from None

    @classmethod
    def of_game(cls, game: Game) -> "Start":
        world = loading.map_of(game)
        if world is None:
            raise McplayError(why_not_editable(game))
        if game.recipe is None:
            return cls(world, usual_map_path(game.name))
        file = map_file(game.recipe.source)
        return cls(world, usual_map_path(f"my-{game.recipe.source}", file and file.absolute()))


def why_not_editable(game: Game) -> str:
    if loading.map_of(game):
        return ""
    return f"{game.name} has no map to edit. Only grids and racetracks have one."


class Edited(NamedTuple):
    """What the editor hands back to the Watch that it was opened from."""

    game: Game
    keeps_table: bool


class Editor(Drawing):
    ABOUT = (
        "Draw a map. The blue squares are its best way when no move slips, and optimal play is the "
        "exact score to be expected. Both follow every stroke."
    )
    FOOTER = ("paint", "go_on", "undo", "play", "watch", "save", "rules", "new")
    BINDINGS: ClassVar[Bindings] = [
        keys.GO_ON.does("go_on", "The agent keeps its table, and learns on from here."),
        keys.PLAY.does("play", "Play this map yourself."),
        keys.WATCH.does("watch", "Watch a new agent learn this map."),
        keys.SAVE.does("save", "Save this map as a file."),
        keys.RULES.does("rules", "Change the size, the slip, the wind and the rewards."),
        keys.NEW.does("new", "Make a maze or a field from a seed, or an empty grid or track."),
    ]

    def __init__(
        self,
        open_map: OpenMap,
        watch: Callable[[Game], None] | None = None,
        learning: Game | None = None,
        agent: QTable | None = None,
    ) -> None:
        """`watch` opens Watch on a game. Without it, the editor closes and leaves it in `edited`.

        `learning` is the game of an agent that could keep its table. The path of the `agent` is
        shown in place of optimal play's.
        """
        super().__init__(open_map, agent)
        self.edited: Edited | None = None
        self._watch, self._learning = watch, learning
        self._seed = 0
        self._borrowed = False  # whether a screen beneath has this map open, and answers for it
        self._began_blank = open_map.world == editing.blank("grid", *_BLANK_SIZE)

    def on_mount(self) -> None:
        self._borrowed = self.open_map in self.app.open_work
        self.app.look_after(self.open_map)
        if os.path.isfile(self.open_map.path):  # noqa: PTH113 - never raises
            self.app.remember_map("edit", self.open_map.path)

    def on_screen_resume(self) -> None:
        self.change(self.world)  # it may have been drawn on from Watch

    def heading(self) -> list[str]:
        return ["Edit", self.open_map.path.name]

    def status(self) -> list[Part]:
        return [("● not saved", "accent")] if self.open_map.unsaved else []

    def advice(self) -> Part:
        way = self.easel.way
        if self._learning and self.open_map.world != loading.map_of(self._learning):
            stuck = "The agent will bump here. " if way and way.of_agent and way.bumps else ""
            return f"{stuck}Press space, and see it learn the changed map.", "accent"
        if way and way.of_agent:
            return "Blue is the agent's path. Press enter to drop a wall in its way.", "accent"
        return super().advice()

    def why_not(self, action: str) -> str:
        if action == "go_on":
            before = loading.map_of(self._learning) if self._learning else None
            if before is None:
                return "No agent is waiting to learn on. Enter paints, and w watches a new agent."
            if (type(before), before.shape) != (type(self.world), self.world.shape):
                return "The agent's table fits only a map of its old size. w watches a new agent."
        return super().why_not(action)

    async def may_leave(self) -> bool:
        return self._borrowed or await saving.settle_map(self, self.open_map)

    def leaving(self) -> None:
        if not self._borrowed:
            self.app.let_go(self.open_map)

    def action_save(self) -> None:
        async def save() -> None:
            await saving.save_as(self, saving.at_once, self.open_map)
            self.redraw()

        self.converse(save)

    def action_rules(self) -> None:
        async def choose() -> None:
            if world := await self.ask(MapRulesForm(self.world)):
                self.change(world)

        self.converse(choose)

    def action_new(self) -> None:
        async def choose() -> None:
            world = await self.ask(NewMapForm(self.world, self._seed))
            # One that has only been generated is as easy to make again from its seed.
            drawn_on = bool(self.open_map.earlier)
            if world and (not drawn_on or await saving.settle_map(self, self.open_map)):
                self._seed += 1
                self.easel.cursor = editing.first_start(world)
                self.open_map.begin(world, self._path_for_new_map())
                self.change(world)

        self.converse(choose)

    def _path_for_new_map(self) -> Path:
        """A free name, such as that of `mcplay edit new.toml` while no map has taken it."""
        path = self.open_map.path
        return path if self._began_blank and not os.path.lexists(path) else Start.blank().path

    def action_play(self) -> None:
        self._with_game(lambda game: play.show(self.app, check_playable(game)))

    def action_watch(self) -> None:
        self._with_game(self._watch or partial(self._hand_back, False))

    def action_go_on(self) -> None:
        self._with_game(partial(self._hand_back, True), self._learning)

    def _hand_back(self, keeps_table: bool, game: Game) -> None:
        self.edited = Edited(game, keeps_table)
        self.dismiss()

    def _with_game(self, use: Callable[[Game], object], like: Game | None = None) -> None:
        """Make and solve the game on a thread, as a large one takes a while."""
        world, path = self.world, self.open_map.path
        is_saved = not self.open_map.unsaved

        def make() -> Game:
            if is_saved and like is None and _holds(path, world):
                game = get_game(path)  # which Home can then offer again
            else:
                game = loading.game_of(_name(like) if like else path.name, world, like)
            solve(game)
            return game

        async def steps() -> None:
            if self.way and self.way.value is None:
                raise McplayError(self.way.trouble)
            game = await asyncio.to_thread(make)
            if self.is_active and self.world is world:
                self.open_map.played.append(world)
                use(game)

        self.converse(steps)


def _name(before: Game) -> str:
    return before.name.removesuffix(", edited") + ", edited"


def _holds(path: Path, world: Map) -> bool:
    try:
        return loading.read(path) == world
    except McplayError:
        return False
