"""The map editor: what to open it on, its screen, and what can be done with the map."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Static

from mcplay.catalog import get_game
from mcplay.errors import McplayError
from mcplay.games.maps import editing, map_files
from mcplay.games.maps.map_files import Map
from mcplay.games.registry import title_of
from mcplay.match.round import check_playable
from mcplay.mdp.game import Game
from mcplay.paths import map_file
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import solve
from mcplay.storage.autosave import OpenMap, usual_map_path
from mcplay.tui import keys
from mcplay.tui.editor.drawing import FLOOR, Drawing
from mcplay.tui.editor.forms import MapRulesForm, NewMapForm
from mcplay.tui.editor.map_canvas import MapCanvas
from mcplay.tui.page import Page
from mcplay.tui.pictures.board import tile_sample
from mcplay.tui.pictures.sheet import Inked, Sheet
from mcplay.tui.pictures.thumbnail import draw_thumbnail
from mcplay.tui.play import play
from mcplay.tui.saves import saving
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.text import Menu, framed, styled
from mcplay.words import number

_BLANK_SIZE = (9, 15)
_ARROWS = {keys.UP: (-1, 0), keys.DOWN: (1, 0), keys.LEFT: (0, -1), keys.RIGHT: (0, 1)}
_REWARDS = {FLOOR: "step", "G": "goal", "C": "cliff", "H": "hole"}


class Draft(NamedTuple):
    """A map to begin from, and where to offer to save it."""

    world: Map
    path: Path

    @classmethod
    def blank(cls, file: Path | None = None) -> "Draft":
        return cls(editing.blank("grid", *_BLANK_SIZE), usual_map_path("my-map", file))

    @classmethod
    def of_file(cls, file: Path) -> "Draft":
        """It may yet have no start, or no way to end."""
        try:
            return cls(map_files.read(file), usual_map_path(file.stem, file))
        except McplayError as error:
            raise McplayError(f"Cannot open the map {file}. {error}") from None

    @classmethod
    def of_game(cls, game: Game) -> "Draft":
        world = map_files.map_of(game)
        if world is None:
            raise McplayError(why_not_editable(game))
        if game.recipe is None:
            return cls(world, usual_map_path(game.name))
        file = map_file(game.recipe.source)
        return cls(world, usual_map_path(f"my-{game.recipe.source}", file and file.absolute()))


def why_not_editable(game: Game) -> str:
    if map_files.map_of(game):
        return ""
    return f"{title_of(game)} has no map to draw on. Only grids and racetracks have one."


class Edited(NamedTuple):
    """What the editor hands back to the Watch that it was opened from."""

    game: Game
    keeps_table: bool


class Editor(Page):
    ABOUT = (
        "Draw a map. The blue squares are the path of optimal play, or of the agent that you were "
        "watching, when no move slips. The optimum is the exact score that optimal play can expect."
    )
    FOOTER = ("paint", "go_on", "undo", "play", "watch", "save", "rules", "new")
    BINDINGS: ClassVar[Bindings] = [
        keys.NEXT.does("paint", "Paint this square. Or click, or drag.", label="Paint"),
        keys.DELETE.does("paint('.')", "Or use the right button.", label="Erase", footer=False),
        keys.NUMBERS[0]._replace(shown_as="1-6").does("brush(0)", "Choose a brush.", footer=False),
        *(keys.NUMBERS[n].unlisted(f"brush({n})") for n in range(1, 6)),
        keys.RIGHT.does("move(0, 1)", "With shift, an arrow draws a line.", footer=False),
        *(key.unlisted(f"move{way}") for key, way in _ARROWS.items() if key != keys.RIGHT),
        *(
            key._replace(keys=f"shift+{key.keys}").unlisted(f"draw{way}")
            for key, way in _ARROWS.items()
        ),
        keys.PAGE_DOWN.does("leap(1, 0)", "A screen down. Also PgUp, Home and End.", footer=False),
        keys.PAGE_UP.unlisted("leap(-1, 0)"),
        keys.FIRST.unlisted("leap(0, -1)"),
        keys.LAST.unlisted("leap(0, 1)"),
        keys.UNDO.does("undo", "Take back the last change."),
        keys.REDO.does("redo", "Make that change again.", footer=False),
        keys.GO_ON.does("go_on", "The agent keeps its table, and learns on from here."),
        keys.PLAY.does("play", "Play this map yourself."),
        keys.WATCH.does("watch", "Watch a new agent learn this map."),
        keys.SAVE.does("save", "Save this map as a file."),
        keys.RULES.does("rules", "Change the size, the slip, the wind and the rewards."),
        keys.NEW.does("new", "Make a maze or a field from a seed, or an empty grid or track."),
    ]

    class Solved(Message):
        pass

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
        super().__init__()
        self.open_map = open_map
        self.drawing = Drawing(open_map, agent, lambda: self.post_message(self.Solved()))
        self.board = MapCanvas(self.drawing)
        self.edited: Edited | None = None
        self._watch, self._learning = watch, learning
        self._learned_map = map_files.map_of(learning) if learning else None
        self._way_shown = self.drawing.latest_way
        self._rules_shown: list[list[Inked]] = []
        self._seed = 0
        self._borrowed = False  # whether a screen beneath has this map open, and answers for it
        self._began_blank = open_map.world == editing.blank("grid", *_BLANK_SIZE)

    @property
    def world(self) -> Map:
        return self.open_map.world

    def body(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="map", classes="frame"):
                yield Horizontal(Static(id="optimum"), Static(id="place"), id="above")
                yield self.board
            with Vertical(id="tools"):
                yield _side_list("Brush", self._brush_rows(), "brushes")
                yield _side_list("Rules", self._rule_rows(), "rules")
                yield Canvas(self._paint_overview, "overview")
        yield Static(id="advice")

    def on_mount(self) -> None:
        self.app.after_first_frame(self._changed)
        self._show()
        self._borrowed = self.open_map in self.app.open_work
        self.app.look_after(self.open_map)
        if os.path.isfile(self.open_map.path):  # noqa: PTH113 - never raises
            self.app.remember_map("edit", self.open_map.path)

    def on_screen_resume(self) -> None:
        if self.drawing.latest_way:  # it may have been drawn on from Watch
            self._change(self.world)

    def heading(self) -> list[str]:
        return ["Draw", self.open_map.path.name]

    def status(self) -> list[Inked]:
        return [("● not saved", "accent")] if self.open_map.unsaved else []

    def why_not(self, action: str) -> str:
        if action == "go_on":
            before = self._learned_map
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

    def action_paint(self, letter: str = "") -> None:
        drawing = self.drawing
        self._change(editing.painted(self.world, [drawing.cursor], letter or drawing.brush))

    def action_brush(self, index: int) -> None:
        letters = list(self.drawing.brushes)
        if index < len(letters):
            self.drawing.brush = letters[index]
            self._show()
        else:
            self.app.refuse(f"This map has {len(letters)} brushes.")

    def action_move(self, down: int, across: int) -> None:
        row, column = self.drawing.cursor
        self.drawing.begin_stroke((row + down, column + across))
        self._show()

    def action_draw(self, down: int, across: int) -> None:
        row, column = self.drawing.cursor
        self.drawing.paint_to((row + down, column + across), self.drawing.brush)
        self._changed()

    def action_leap(self, down: int, across: int) -> None:
        self.action_move(down * self.board.in_view.height, across * self.board.in_view.width)

    def action_undo(self) -> None:
        """Its key stays in the footer, so that the others keep their places."""
        if self.open_map.earlier:
            self.drawing.undo()
            self._changed()
        else:
            self.app.refuse("There is no change to undo.")

    def action_redo(self) -> None:
        if self.open_map.later:
            self.drawing.redo()
            self._changed()
        else:
            self.app.refuse("There is no undone change to make again.")

    def on_map_canvas_touched(self, touch: MapCanvas.Touched) -> None:
        if not touch.dragged:
            self.drawing.begin_stroke(touch.square)
        elif touch.square == self.drawing.cursor:
            return
        self.drawing.paint_to(touch.square, FLOOR if touch.erasing else self.drawing.brush)
        self._changed()

    def on_map_canvas_scrolled(self) -> None:
        self.redraw("overview")

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        by = 3 if isinstance(event, events.MouseScrollDown) else -3
        self.action_move(*((0, by) if event.shift or event.ctrl else (by, 0)))

    on_mouse_scroll_up = on_mouse_scroll_down

    @on(Menu.OptionSelected, "#brushes")
    def _brush_clicked(self, chosen: Menu.OptionSelected) -> None:
        self.perform(f"brush({chosen.option_index})")

    @on(Menu.OptionSelected, "#rules")
    def _rule_clicked(self, chosen: Menu.OptionSelected) -> None:
        chosen.option_list.highlighted = None
        self.perform("rules")

    def on_editor_solved(self) -> None:
        self.drawing.follow()
        if self.drawing.latest_way is not self._way_shown:
            self._show()

    def _change(self, world: Map) -> None:
        self.drawing.change(world)
        self._changed()

    def _changed(self) -> None:
        self.drawing.follow()
        self._show()

    def _show(self) -> None:
        drawing = self.drawing
        self._way_shown = drawing.latest_way
        texts = {
            "#optimum": styled(("Optimum ", "bold primary"), self._optimum()),
            "#place": styled(("row {}, column {}".format(*drawing.cursor), "muted")),
            "#advice": styled(self._advice()),
        }
        for selector, text in texts.items():
            if (line := self.query_one(selector, Static)).content != text:
                line.update(text, layout=False)
        brush = list(drawing.brushes).index(drawing.brush)
        self.query_one("#brushes", Menu).show(self._brush_rows(), brush)
        rules = self.query_one("#rules", Menu)
        if (rows := self._rule_rows()) != self._rules_shown:
            rules.show(rows)
            rules.highlighted, self._rules_shown = None, rows
        self.redraw()

    def _optimum(self) -> Inked:
        way = self.drawing.way
        if way is None:
            return "solving…", "muted"
        return ("none", "bold error") if way.value is None else (number(way.value), "bold success")

    def _advice(self) -> Inked:
        way = self.drawing.latest_way
        if way and way.trouble:
            return way.trouble, "error"
        if not self.why_not("go_on") and self.world != self._learned_map:
            bump = "The agent will bump here. " if way and way.of_agent and way.bumps else ""
            return f"{bump}Press space, and see it learn the changed map.", "accent"
        if self.drawing.in_the_agents_way:
            return "Blue is the agent's path. Press enter to drop a wall in its way.", "accent"
        return "Move and press enter to paint. Drag, or hold shift, to draw a line.", "muted"

    def _brush_rows(self) -> list[list[Inked]]:
        rewards = editing.rules_of(self.world).get("rewards", {})
        rows = []
        for n, (letter, name) in enumerate(self.drawing.brushes.items(), 1):
            reward = rewards.get(_REWARDS.get(letter))
            earns = "" if reward is None else f"{reward:8.4g}"
            rows.append(
                [
                    (f"{n} ", "bold accent"),
                    tile_sample(letter),
                    (f" {name:6}", ""),
                    (earns, "muted"),
                ]
            )
        return rows

    def _rule_rows(self) -> list[list[Inked]]:
        name, chance = editing.chance_of(self.world)
        facts = {"size": "{} × {}".format(*self.world.shape), name: f"{chance:.3g}"}
        if wind := editing.rules_of(self.world).get("wind"):
            facts["wind"] = f"up to {max(wind)}" if any(wind) else "none"
        return [[(f"{label:6}", "muted"), (f"{fact:>13}", "")] for label, fact in facts.items()]

    def _paint_overview(self, sheet: Sheet) -> None:
        """The whole of a map that does not fit on the screen."""
        (rows, columns), in_view = self.world.shape, self.board.in_view
        if 0 < in_view.width * in_view.height < rows * columns:
            draw_thumbnail(sheet, sheet.box, self.world.rows, in_view)

    def action_save(self) -> None:
        async def save() -> None:
            await saving.save_as(self, saving.at_once, self.open_map)
            self.redraw()

        self.converse(save)

    def action_rules(self) -> None:
        async def choose() -> None:
            if world := await self.ask(MapRulesForm(self.world)):
                self._change(world)

        self.converse(choose)

    def action_new(self) -> None:
        async def choose() -> None:
            world = await self.ask(NewMapForm(self.world, self._seed))
            # One that has only been generated is as easy to make again from its seed.
            drawn_on = bool(self.open_map.earlier)
            if world and (not drawn_on or await saving.settle_map(self, self.open_map)):
                self._seed += 1
                self.drawing.cursor = editing.first_start(world)
                self.open_map.begin(world, self._path_for_new_map())
                self._change(world)

        self.converse(choose)

    def _path_for_new_map(self) -> Path:
        """A free name, such as that of `mcplay edit new.toml` while no map has taken it."""
        path = self.open_map.path
        return path if self._began_blank and not os.path.lexists(path) else Draft.blank().path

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
                game = map_files.game_of(_name(like) if like else path.name, world, like)
            solve(game)
            return game

        async def steps() -> None:
            if (way := self.drawing.way) and way.value is None:
                raise McplayError(way.trouble)
            game = await asyncio.to_thread(make)
            if self.is_active and self.world is world:
                self.open_map.played.append(world)
                use(game)

        self.converse(steps)


def _side_list(title: str, rows: list[list[Inked]], id: str) -> Vertical:
    menu = Menu(rows, id)
    menu.can_focus = False  # the arrows move the cursor
    return framed(title, menu)


def _name(before: Game) -> str:
    return before.name.removesuffix(", edited") + ", edited"


def _holds(path: Path, world: Map) -> bool:
    try:
        return map_files.read(path) == world
    except McplayError:
        return False
