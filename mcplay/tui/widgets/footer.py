"""The footer."""

from rich.cells import cell_len
from textual.binding import Binding

from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.widgets.canvas import Canvas

_ALWAYS = ("escape", "question_mark", "q")
_GAP = 2


class KeyFooter(Canvas):
    """As many of the keys as fit, those for the `first` actions before the others.

    Help and the way out are never left off.
    """

    def __init__(self, first: tuple[str, ...]) -> None:
        super().__init__(self._paint_keys, "footer")
        self._first = first

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def _paint_keys(self, sheet: Sheet) -> None:
        offered: dict[str, Binding] = {}
        for node, binding, enabled, _ in self.screen.active_bindings.values():
            if node is self.screen and enabled and binding.show:
                offered.setdefault(binding.action, binding)
        keys = sorted(offered.values(), key=self._rank)
        kept = [key for key in keys if key.key in _ALWAYS]
        room = sheet.width + _GAP - sum(map(self._width, kept))
        fitting = [
            key for key in keys if key not in kept and (room := room - self._width(key)) >= 0
        ]
        x = 0
        for key in fitting + kept:
            parts = [(self.app.get_key_display(key), "bold accent"), (f" {key.description}", "")]
            x = sheet.link(x, 0, parts, key.action) + _GAP

    def _rank(self, key: Binding) -> tuple[bool, int]:
        name = key.action.partition("(")[0]
        return key.key == self.app.COMMAND_PALETTE_BINDING, (*self._first, name).index(name)

    def _width(self, key: Binding) -> int:
        return cell_len(f"{self.app.get_key_display(key)} {key.description}") + _GAP
