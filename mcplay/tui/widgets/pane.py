"""A canvas with a frame."""

from collections.abc import Callable

from textual.geometry import Size

from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.text import styled


def has_room_for_frames(terminal: Size) -> bool:
    return terminal.width >= 100 and terminal.height >= 30


class Pane(Canvas):
    """In a small terminal it keeps only its top edge, and with no `title` not even that."""

    def __init__(self, paint: Callable[[Sheet], None], id: str, title: str = "") -> None:
        super().__init__(paint, id)
        if title:
            self.border_title = styled((title, ""))
            self.add_class("-titled")

    @property
    def framed(self) -> bool:
        return has_room_for_frames(self.app.size)
