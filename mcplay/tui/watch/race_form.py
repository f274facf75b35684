"""The form that says who races: methods, beside any learners that the person has given."""

from collections.abc import Collection, Mapping
from typing import Any

from mcplay.api.side_by_side import MOST_RACERS, Lineup
from mcplay.learning.defaults import default_episodes
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import EPISODES, OPTIONS
from mcplay.tui.watch.forms import StartForm, flags, settings_in
from mcplay.tui.widgets.form import Field

_NOBODY = "(nobody)"


class RaceForm(StartForm[Lineup]):
    def __init__(self, lineup: Lineup, taken: Collection[str] = ()) -> None:
        """`taken` are the settings that its learners have."""
        self._learners, self._taken = lineup.learners, taken
        self._lanes = [f"racer_{n + 1}" for n in range(len(lineup.learners), MOST_RACERS)]
        empty = "Choose a method to race against yours." if lineup.learners else "An empty lane."
        fields = [Field(one, f"Racer {one[-1]}", empty, [*METHODS, _NOBODY]) for one in self._lanes]
        names = dict.fromkeys(["textbook", "seed", "gamma", "epsilon", *lineup.shared, *taken])
        fields += [Field.of(n, OPTIONS[n]) for n in names if n in OPTIONS and n != "method"]
        lanes = dict(zip(self._lanes, [*lineup.methods, *[_NOBODY] * MOST_RACERS], strict=False))
        chosen = {**lineup.shared, **lanes, "episodes": lineup.episodes}
        super().__init__("Your learner" if lineup.learners else "Race", lineup.game, fields, chosen)
        self.first_field = fields[0].name

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        own = dict.fromkeys(self.fields, "each racer's own")
        episodes = "to suit" if self._learners else default_episodes(self.game(chosen))
        return own | {"textbook": False, "seed": 0, "episodes": episodes}

    def read(self, values: dict[str, str]) -> tuple[Lineup, str]:
        game, episodes = self.game(values), self.chosen.get("episodes")
        methods = [values[lane] for lane in self._lanes if values[lane] != _NOBODY]
        shared = settings_in(self.chosen | {"textbook": values["textbook"]})
        length = EPISODES.check("episodes", episodes) if episodes else None
        lineup = Lineup(game, methods, shared, length, self._learners)
        lineup.method_runs(self._taken)
        words = [word for given in self._learners for word in ("--learner", given)]
        words += ["--race", ",".join(methods)] if methods else []
        return lineup, self.command(game, [*words, *flags(shared)])
