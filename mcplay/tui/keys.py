"""Every key of the app, with its one meaning. A screen binds these, and declares none of its own.

A game's moves are apart from this: they are that game's controls, and act only while it is played.
"""

from typing import NamedTuple

from textual.binding import Binding
from textual.keys import format_key


class Key(NamedTuple):
    keys: str  # as Textual names them, with commas between
    label: str  # its meaning, which each of its bindings bears as its id
    shown_as: str = ""

    def does(self, action: str, tip: str = "", *, label: str = "", footer: bool = True) -> Binding:
        """`tip` says what the key's meaning comes to on this screen, and `label` may too."""
        shown_as, label = self.shown_as or None, label or self.label
        return Binding(self.keys, action, label, footer, shown_as, tooltip=tip, id=self.label)

    def unlisted(self, action: str) -> Binding:
        """For the other half of a pair, such as ↑ beside ↓, which the help lists as one."""
        return Binding(self.keys, action, show=False, id=self.label)

    @property
    def cap(self) -> str:
        """What a button shows of it."""
        return self.shown_as or format_key(self.keys.partition(",")[0])


# Everywhere
BACK = Key("escape", "Back")  # always one step
NEXT = Key("enter", "Next", "enter")  # take what is chosen or offered, and go on
GO_ON = Key("space", "Go on")  # or, while something is going on by itself, wait
HELP = Key("question_mark", "Help")
COMMANDS = Key("ctrl+p", "Commands")
THEME = Key("ctrl+t", "Theme")
QUIT = Key("q", "Quit")
QUIT_NOW = Key("ctrl+q,ctrl+c", "Quit at once")  # saving whatever is unsaved
YES = Key("y", "Yes")  # to what has just been asked or suggested

# Moving and choosing
UP, DOWN = Key("up", "Move", "↑↓"), Key("down", "Move", "↑↓")
LEFT, RIGHT = Key("left", "Move", "←→"), Key("right", "Move", "←→")
NEXT_PART, PREVIOUS_PART = Key("tab", "Next part"), Key("shift+tab", "Previous part")
PAGE_UP, PAGE_DOWN = Key("pageup", "Leap"), Key("pagedown", "Leap")
FIRST, LAST = Key("home", "First"), Key("end", "Last")
NUMBERS = tuple(Key(str(number), "Choose") for number in range(1, 10))  # whatever bears that number
MORE, LESS = Key("plus,equals_sign", "More", "+"), Key("minus,underscore", "Less", "-")
MORE_RANDOM = Key("right_square_bracket", "More random")
LESS_RANDOM = Key("left_square_bracket", "Less random")
NEXT_SLICE, PREVIOUS_SLICE = Key("full_stop", "Next slice", ", ."), Key("comma", "Previous slice")

# Places to go
BLIND = Key("b", "Blind match")
DRAW = Key("d", "Draw")
RECORD = Key("j", "Record")
CONTINUE = Key("k", "Continue")
LESSONS = Key("l", "Lessons")
MATCH = Key("m", "Match")
PLAY = Key("p", "Play")
RULES = Key("r", "Rules")
DRILL = Key("t", "Drill")
RACE = Key("v", "Race")
WATCH = Key("w", "Watch")
OUTPUT = Key("ctrl+o", "Output")

# Things to do
AGAIN = Key("a", "Again")  # the same once more: restart, reload, rematch, repeat a walk
COACH = Key("c", "Coach")
STEP = Key("e", "Step")  # through an episode
FLAT_OUT = Key("f", "Flat out")
CHART = Key("g", "Chart")
HINT = Key("i", "Hint")  # tell me more: the best move, the worst cell, the words so far
NEW = Key("n", "New")  # a fresh one: seed, map or luck
OPTIONS = Key("o", "Options")  # change what this screen was begun with
SAVE = Key("s", "Save")  # or, from Home, see what has been saved
UNDO, REDO = Key("u,ctrl+z", "Undo"), Key("ctrl+y", "Redo")
EXPORT = Key("x", "Export")
ZOOM = Key("z", "Zoom")
RENAME = Key("f2", "Rename")
DELETE = Key("delete,backspace", "Delete")

ALL = (*(value for value in list(globals().values()) if isinstance(value, Key)), *NUMBERS)


def named(name: str) -> Key:
    """The key that Textual calls by that name."""
    return next(key for key in ALL if name in key.keys.split(","))
