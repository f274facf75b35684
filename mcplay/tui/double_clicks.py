"""A double click counts as one click."""

from textual import events
from textual.app import App
from textual.widget import Widget

_REPEATABLE = "Input, Choice, DataTable, Easel"
"""Widgets that are meant to be clicked twice, and whose first click brings up nothing new."""


class DoubleClicks:
    """A click may deal a hand or open a screen, which a second click would act on unseen."""

    def __init__(self, app: App[None]) -> None:
        self._app = app
        self._first: events.MouseDown | None = None
        self._first_widget: Widget | None = None
        self._dropping = False

    def drops(self, event: events.Event) -> bool:
        """Whether this is the press or the release of a second click."""
        if isinstance(event, events.MouseDown):
            under = self._app.screen.get_widgets_at(*event.screen_offset)
            widget = next((widget for widget, _ in under), None)
            self._dropping = self._follows_first(event) and not self._may_repeat(widget)
            if not self._dropping:
                self._first, self._first_widget = event, widget
        return self._dropping and isinstance(event, events.MouseDown | events.MouseUp)

    def _follows_first(self, press: events.MouseDown) -> bool:
        if self._first is None:
            return False
        across, down = press.screen_offset - self._first.screen_offset
        near = abs(across) <= 1 and abs(down) <= 1  # a hand may shake across a cell's edge
        return near and press.time - self._first.time <= self._app.CLICK_CHAIN_TIME_THRESHOLD

    def _may_repeat(self, widget: Widget | None) -> bool:
        return widget is self._first_widget and widget in list(self._app.screen.query(_REPEATABLE))
