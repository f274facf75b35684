"""Choosing the terms of a blind match."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from mcplay.learning.methods import METHODS
from mcplay.match import levels
from mcplay.match.blind import BlindTerms
from mcplay.tui.widgets.form import Field, Form

HIDDEN = {
    "cliffs": "A cliff costs 100, and puts you back at the start.",
    "holes": "A hole costs 100, and ends the walk.",
    "maze": "A wall leaves you where you were.",
}


class BlindForm(Form[BlindTerms]):
    def __init__(self, terms: BlindTerms) -> None:
        self._terms = terms
        fields = [
            Field.of("method", levels.BLIND_METHOD),
            Field.of("map", levels.BLIND_MAP),
            Field.of("size", levels.BLIND_SIZE),
            Field.of("episodes", levels.BLIND_EPISODES),
        ]
        super().__init__("Blind match", "Play", fields, {"episodes": terms.episodes})

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        walks = levels.BLIND_WALKS[chosen.get("size", self._terms.size)]
        return asdict(self._terms) | {"episodes": walks}

    def explain(self, field: Field, value: str) -> str:
        if field.name == "method":
            unfair = " It may begin its practice anywhere." if METHODS[value].chooses_starts else ""
            return f"The agent learns by {METHODS[value].summary}.{unfair}"
        if field.name == "size":
            return "{} rows and {} columns.".format(*levels.BLIND_SIZES[value])
        return HIDDEN[value] if field.name == "map" else field.help

    def read(self, values: dict[str, str]) -> tuple[BlindTerms, str]:
        typed = self.chosen.get("episodes")
        terms = replace(
            self._terms,
            method=values["method"],
            map=values["map"],
            size=values["size"],
            episodes=levels.BLIND_EPISODES.check("episodes", typed) if typed else None,
        )
        return terms, (
            f"You and an untrained agent each get {terms.walks} walks on one hidden map. "
            "You both see only where you are and what you earn. The higher total wins."
        )
