"""The editor's forms: a map's size and rules, and a new map."""

import re
from collections.abc import Mapping
from typing import Any

from mcplay.errors import McplayError
from mcplay.games.maps import editing
from mcplay.games.maps.map_files import Map
from mcplay.learning.settings import checked
from mcplay.tui.widgets.form import Field, Form
from mcplay.words import plural

_SIZE = [
    Field("rows", "Rows", "Rows are added and cut at the bottom."),
    Field("columns", "Columns", "Columns are added and cut on the right."),
]
_RULES = [
    Field("slip", "Slip", "The chance that a move goes to one side of its aim. From 0 to 1."),
    Field("noise", "Noise", "The chance that the car's speed does not change. From 0 to 1."),
    Field("wind", "Wind", "How far each column blows you up, from the left, as in 0 0 1 2 1."),
    Field("step", "Step reward", "What an ordinary move earns. Below 0, it is a cost."),
    Field("goal", "Goal reward", "What a move onto a goal earns. The episode then ends."),
    Field("cliff", "Cliff reward", "What a fall earns. The walker then goes back to a start."),
    Field("hole", "Hole reward", "What a move into a hole earns. The episode then ends."),
]
_EMPTY = {"empty grid": "grid", "empty racetrack": "racetrack"}


class MapRulesForm(Form[Map]):
    def __init__(self, world: Map) -> None:
        self._world, rules = world, editing.rules_of(world)
        self._now: dict[str, Any] = dict(zip(("rows", "columns"), world.shape, strict=True))
        self._now |= rules.pop("rewards", {}) | rules
        if "wind" in rules:
            self._now["wind"] = " ".join(map(str, rules["wind"])) if any(rules["wind"]) else "0"
        fields = [field for field in (*_SIZE, *_RULES) if field.name in self._now]
        super().__init__("Size and rules", "Change", fields, {})

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        return self._now

    def read(self, values: dict[str, str]) -> tuple[Map, str]:
        world = editing.resized(self._world, *_size(values))
        rules = editing.rules_of(world)
        for name, text in self.chosen.items():
            if name == "wind":
                wind = [_number(name, word) for word in re.findall(r"[^\s,;\[\]]+", text)]
                rules[name] = wind + [0] * (world.shape[1] - len(wind))
            elif name in rules:
                rules[name] = _number(name, text)
            elif name in rules.get("rewards", ()):
                rules["rewards"][name] = _number(name, text)
        return editing.with_rules(world, **rules), _describe(world)


class NewMapForm(Form[Map]):
    def __init__(self, world: Map, seed: int) -> None:
        self._world, self._seed = world, seed
        fields = [
            Field(
                "kind",
                "Kind",
                "A maze, a field of cliffs or of holes, or an empty map.",
                [*editing.KINDS, *_EMPTY],
            ),
            Field("rows", "Rows", "How high the new map is."),
            Field("columns", "Columns", "How wide the new map is."),
            Field("seed", "Seed", "The same seed and size always give the same map."),
        ]
        super().__init__("New map", "Make", fields, {"kind": fields[0].choices[0]})

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        rows, columns = self._world.shape
        size = {"kind": "", "rows": rows, "columns": columns}
        return size if chosen["kind"] in _EMPTY else size | {"seed": self._seed}

    def read(self, values: dict[str, str]) -> tuple[Map, str]:
        kind, (rows, columns) = values["kind"], _size(values)
        if kind in _EMPTY:
            world = editing.blank(_EMPTY[kind], rows, columns)
        else:
            world = editing.generate(kind, rows, columns, checked("seed", values["seed"]))
        return world, f"{_describe(world)} u brings back the map that it replaces."


def _describe(world: Map) -> str:
    rows, columns = world.shape
    return f"A {editing.kind_of(world)} of {plural(rows, 'row')} and {plural(columns, 'column')}."


def _size(values: dict[str, str]) -> tuple[int, int]:
    for name in ("rows", "columns"):
        if not re.fullmatch(r"\d{1,9}", values[name].strip()):
            raise McplayError(f"{name} must be a whole number, not {values[name]!r}.")
    return int(values["rows"]), int(values["columns"])


def _number(name: str, text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise McplayError(f"{name} must be a number, not {text!r}.") from None
