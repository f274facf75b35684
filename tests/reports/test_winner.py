import math

import numpy as np
import pytest

from mcplay.reports.winner import Finisher, race_result
from mcplay.runs.history import Curve
from mcplay.solver.scoring import Score


def racer(name, *values, margin=None):
    last = values[-1] if math.isfinite(values[-1]) else None
    score = Score(last, None, margin and (last - margin, last + margin))
    zeros = np.zeros(len(values))
    return Finisher(
        name,
        score,
        Curve(10 ** np.arange(len(values)), zeros, zeros, np.array(values), zeros, zeros),
    )


@pytest.mark.parametrize(
    ("racers", "winners", "words"),
    [
        ([racer("a", -17), racer("b", -13), racer("c", -15)], [1], "b wins with -13, 2 ahead of c"),
        ([racer("a", -math.inf), racer("b", -90)], [1], "the only policy that is sure to finish"),
        ([racer("a", -math.inf), racer("b", -math.inf)], [], "Nobody wins"),
        ([racer("a", 5, 4, 5), racer("b", 1, 5, 5)], [1], "held longest: since episode 10"),
        ([racer("a", 1, 5), racer("b", 2, 5), racer("c", 3, 3)], [0, 1], "A tie: a and b reach 5"),
        ([racer("a", 5, margin=1), racer("b", 4, margin=1)], [0, 1], "Too close to call"),
        ([racer("a", 5, margin=1), racer("b", 2, margin=1)], [0], "a wins with ≈5"),
    ],
)
def test_who_wins(racers, winners, words):
    found = race_result(racers)
    assert found.winners == winners and words in found.sentence
