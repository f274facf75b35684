"""Home's list of games: which is chosen, what each looks like, and what is due in each."""

import contextlib
import os
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from mcplay.errors import McplayError
from mcplay.games.registry import ListedGame, title_of
from mcplay.mdp.recipe import Recipe, read_options
from mcplay.storage.preferences import listed_games
from mcplay.tui import keys
from mcplay.tui.home.menu import Chosen, Need
from mcplay.tui.pictures.sheet import Inked, clip, width_of
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.text import Menu

if TYPE_CHECKING:
    from mcplay.storage.record import Record
    from mcplay.tui.home.preview import Preview

_LEAST_ROOM = 20  # columns of a row, in the narrowest list when it has a scroll bar


class Due(NamedTuple):
    """What is waiting to be drilled in one game."""

    chosen: Chosen
    title: str
    situations: int


class GamePicker(Menu):
    BINDINGS: ClassVar[Bindings] = [
        keys.NEXT.does("to_menu", "Go on to the menu, with this game.", label="Open"),
        keys.GO_ON.unlisted("to_menu"),
    ]

    app: SharedApp
    listed: ListedGame  # the game that is chosen

    def __init__(self) -> None:
        super().__init__()
        self._records: dict[str, Record] = {}
        self._previews: dict[Chosen, Preview] = {}
        self._playable: dict[Chosen, bool] = {}  # of a person's maps; it takes solving to tell
        self._stamps: dict[str, object] = {}  # of each map file, when it was last listed
        self._rules: dict[str, tuple[str, ...]] = {}  # each game's options, by its source
        self._games: list[ListedGame] = []
        self._preferred: str | None = None
        self._list()

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(one.title for one in self._games))

    @property
    def variants(self) -> list[ListedGame]:
        """The chosen game under each of its sets of rules."""
        return [one for one in self._games if one.title == self.listed.title]

    @property
    def chosen(self) -> Chosen:
        return Chosen(self.listed.source, self._rules.get(self.listed.source, ()))

    @property
    def preview(self) -> "Preview | None":
        return self._previews.get(self.chosen)

    def look_again(self) -> None:
        """Another screen may have added to the record, or saved a map."""
        self._records = dict(self.app.records.read())
        self._list()
        self.show_games()

    def watch_highlighted(self, highlighted: int | None) -> None:
        """At once, and not by a message, as the very next key may open the game."""
        super().watch_highlighted(highlighted)
        if highlighted is not None and (title := self.titles[highlighted]) != self.listed.title:
            self.listed = next(one for one in self._games if one.title == title)

    def action_to_menu(self) -> None:
        self.screen.focus_next()

    def on_mount(self) -> None:
        self.show_games()

    def choose_rules(self, chosen: Chosen) -> None:
        self.listed = next(one for one in self.variants if one.source == chosen.source)
        self._rules[chosen.source] = chosen.options

    def why_no(self, need: Need | None) -> str:
        """Why the chosen game lacks that, as far as is known yet, in a few words."""
        preview = self.preview
        if need == "map" and (self.listed.cards or (preview and not preview.has_map)):
            return "Only for grids and racetracks."
        if need in ("game", "play") and preview and preview.fault:
            return "Mend the map first: d draws."
        if need == "play" and not self._playable.get(self.chosen, True):
            return "Its best episodes never end."
        return ""

    def next_preview(self) -> Callable[[], None] | None:
        """The slow work that is most wanted now. A person's maps are all checked for faults."""
        preview, chosen = self.preview, self.chosen
        if self.listed.own and preview and not preview.fault and chosen not in self._playable:
            return partial(self._try_playing, chosen)
        wanted = [chosen, *(Chosen(one.source) for one in self._games if one.own)]
        return next((partial(self._make, c) for c in wanted if c not in self._previews), None)

    def record(self, preview: "Preview") -> "Record | None":
        return self._records.get(preview.record_key)

    def due(self) -> list[Due]:
        """The chosen game's first, and then the largest."""
        keys = {preview.record_key: chosen for chosen, preview in dict(self._previews).items()}
        sources = {one.source for one in self._games}
        due = []
        for name, record in self._records.items():
            recipe = Recipe.named(name)
            chosen = keys.get(name) or Chosen(recipe.source, tuple(recipe.pairs))
            if record.owed and (name in keys or chosen.source in sources):
                due.append(Due(chosen, self.title_of(chosen), len(record.owed)))
        return sorted(due, key=lambda one: (one.chosen != self.chosen, -one.situations))

    def title_of(self, chosen: Chosen) -> str:
        own = (one.title for one in self._games if one.own and one.source == chosen.source)
        return next(own, title_of(Path(chosen.source).name))

    def show_games(self) -> None:
        """Each title, with what is due in the game or a mark for a faulty map."""
        titles = {one.source: one.title for one in self._games}
        notes: Counter[str | None] = Counter()
        for due in self.due():
            notes[titles.get(due.chosen.source)] += due.situations
        previews = {one.title: self._previews.get(Chosen(one.source)) for one in self._games}
        own = {one.title for one in self._games if one.own}
        rows: list[list[Inked]] = []
        for title in self.titles:
            preview = previews[title]
            note = (f" {notes[title]:,} due" if notes[title] else "", "accent")
            note = (" ✗", "bold error") if preview and preview.fault else note
            name = clip(title, _LEAST_ROOM - width_of([note])) if note[0] else title
            rows.append([(name, "secondary" if title in own else ""), note])
        self.show(rows, self.titles.index(self.listed.title))

    def _list(self) -> None:
        preferences = self.app.preferences
        self._games = [one for one in listed_games(preferences.maps) if one.playable]
        preferred = (one for one in self._games if one.source == preferences.game)
        if self._preferred != preferences.game or self.listed not in self._games:
            self.listed = next(preferred, self._games[0])
        self._preferred = preferences.game
        stamps = {one.source: _stamp(one.source) for one in self._games if one.own}
        changed = {source for source, stamp in self._stamps.items() if stamps.get(source) != stamp}
        self._previews = {c: p for c, p in dict(self._previews).items() if c.source not in changed}
        self._playable = {c: p for c, p in dict(self._playable).items() if c.source not in changed}
        self._stamps = stamps

    def _make(self, chosen: Chosen) -> None:
        from mcplay.tui.home.preview import Preview

        self._previews[chosen] = Preview.of(chosen.source, read_options(chosen.options))

    def _try_playing(self, chosen: Chosen) -> None:
        from mcplay.match.round import why_not_playable

        self._playable[chosen] = True
        with contextlib.suppress(McplayError):  # as when the file has changed since its preview
            self._playable[chosen] = not why_not_playable(chosen.game)


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
