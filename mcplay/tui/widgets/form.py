"""A form that checks itself at every key, and says what it would do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Input, Static

from mcplay.errors import McplayError
from mcplay.options import Option
from mcplay.tui import keys
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.canvas import Perform
from mcplay.tui.widgets.choice import Choice
from mcplay.tui.widgets.dialog import Button, Dialog
from mcplay.words import printable

T = TypeVar("T")
YES_NO = ("no", "yes")


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    help: str
    choices: Sequence[str] = ()  # with none, it is typed
    advanced: bool = False  # shown only on request, or if it differs from its default

    @classmethod
    def of(cls, name: str, option: Option, advanced: bool = False) -> "Field":
        choices = YES_NO if option.kind is bool else option.choices
        limits = "" if choices else f" {option.range.capitalize()}."
        return cls(name, option.label, option.help + limits, choices, advanced)


def text_of(value: Any) -> str:
    return YES_NO[value] if isinstance(value, bool) else str(value).removesuffix(".0")


class _Fields(VerticalScroll, can_focus=False, inherit_bindings=False):
    pass


class _More(Static, can_focus=True):
    """The row that stands for the fields that are not shown."""

    BINDINGS: ClassVar[Bindings] = [
        key.unlisted("screen.show_more") for key in (keys.NEXT, keys.GO_ON, keys.RIGHT)
    ]

    def on_click(self) -> None:
        self.post_message(Perform("show_more"))


class Form(Dialog[T]):
    """`chosen` holds what the person has set. Every other field shows its default."""

    AUTO_FOCUS: ClassVar[str | None] = ""
    BINDINGS: ClassVar[Bindings] = [
        keys.DOWN.unlisted("app.focus_next"),
        keys.UP.unlisted("app.focus_previous"),
        keys.NEXT_PART.unlisted("app.focus_next"),
        keys.PREVIOUS_PART.unlisted("app.focus_previous"),
    ]

    def __init__(
        self, title: str, verb: str, fields: Sequence[Field], chosen: Mapping[str, Any]
    ) -> None:
        super().__init__(title, Button(keys.NEXT, verb, "submit"), cancel="Cancel")
        self.fields = {field.name: field for field in fields}
        self.first_field = fields[0].name
        self._start = {name: text_of(value) for name, value in chosen.items() if value is not None}
        self._turned = {name for name in self._start if name in self.fields}
        self.editors: dict[str, Choice | Input] = {}
        self._help = Static(id="help", markup=False)
        self._outcome = Static(id="outcome", markup=False)
        self._rows: dict[str, HorizontalGroup] = {}
        self._more = _More("More settings…")
        self._applying = list(self.fields)
        self._put_away = {field.name for field in fields if field.advanced}

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        """The fields that apply, each with the value that it has if it is left alone."""
        raise NotImplementedError

    def read(self, values: dict[str, str]) -> tuple[T | None, str]:
        """The result, if it is ready, and a line about it. Raise if the values will not do."""
        raise NotImplementedError

    def explain(self, field: Field, value: str) -> str:
        return field.help

    def body(self) -> ComposeResult:
        for name, field in self.fields.items():
            editor: Choice | Input
            if field.choices:
                editor = Choice(field.choices, name)
                editor.value = self._start.get(name, editor.value)
            else:
                editor = Input(self._start.get(name, ""), name=name, compact=True)
                editor.cursor_blink = False  # an idle screen does no work
            self.editors[name] = editor
            self._rows[name] = HorizontalGroup(Static(field.label, classes="label"), editor)
        yield _Fields(*self._rows.values(), self._more)
        yield self._help
        yield self._outcome

    def on_mount(self) -> None:
        self._put_away.discard(self.first_field)
        self.set_focus(self.editors[self.first_field])
        self.review()

    @property
    def chosen(self) -> dict[str, str]:
        return {
            name: editor.value
            for name, editor in self.editors.items()
            if (name in self._turned if isinstance(editor, Choice) else editor.value.strip())
        }

    def review(self) -> T | None:
        """Bring the form up to date, and return its result if it has one."""
        if not self.editors:
            return None
        result = None
        try:
            defaults = {k: text_of(value) for k, value in self.defaults(self.chosen).items()}
            for name, editor in self.editors.items():
                if isinstance(editor, Input):
                    editor.placeholder = defaults.get(name, "")
                elif name in defaults and name not in self._turned:
                    editor.show(defaults[name])
            chosen = {name: value for name, value in self.chosen.items() if name in defaults}
            self._applying = [name for name in self.fields if name in defaults]
            self._put_away -= {name for name in chosen if chosen[name] != defaults[name]}
            result, line = self.read(defaults | chosen)
        except McplayError as error:
            name, space, rest = str(error).partition(" ")
            label = self.fields[name].label if name in self.fields else name
            line = f"✗ {label}{space}{rest}"
            self._put_away.discard(name)
        for name, row in self._rows.items():
            row.display = name in self._applying and name not in self._put_away
        self._more.display = not self._put_away.isdisjoint(self._applying)
        self._outcome.update(printable(line))
        self._outcome.set_class(line.startswith("✗"), "-failed")
        self.on_descendant_focus()
        return result

    def action_submit(self) -> None:
        if (result := self.review()) is not None:
            self.action_close(result)

    def action_show_more(self) -> None:
        more = [name for name in self._applying if name in self._put_away]
        self._put_away.clear()
        self.review()
        if more:
            self.editors[more[0]].focus()

    def on_descendant_focus(self) -> None:
        name = self.focused.name if self.focused else None
        if name in self.fields:
            self._help.update(self.explain(self.fields[name], self.editors[name].value))
        elif self.focused is self._more:
            more = (self.fields[name].label for name in self._applying if name in self._put_away)
            self._help.update(", ".join(more) + ".")
        for other, row in self._rows.items():
            row.set_class(other == name, "-current")

    @on(Choice.Changed)
    def _turn(self, event: Choice.Changed) -> None:
        self._turned.add(str(event.choice.name))
        self.review()

    @on(Input.Changed)
    def _typed(self) -> None:
        self.review()

    @on(Input.Submitted)
    def _entered(self) -> None:
        self.perform("submit")
