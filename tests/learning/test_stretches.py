"""Returns that are closed with the estimate every few steps, worked out by hand."""

import numpy as np
import pytest

from mcplay.catalog import get_game
from mcplay.reports import commentary
from mcplay.runs.run import Run
from tests.environments import Tabular

LINE = Tabular({s: {0: [(1, (s + 1) % 5, 10**s, s == 4)]} for s in range(5)})


def test_a_stretch_ends_with_the_estimate_of_the_state_after_it():
    run = Run.new(get_game(LINE), stretch=2, recency=0)
    run.play(1)
    run.values.pairs["q"][2] = 100  # so that the estimate there and the return from there differ
    trace = run.step()
    estimate = (100 + 11100) / 2
    assert [step.G for step in trace.steps] == [11 + estimate, 10 + estimate, 11100, 11000, 10000]
    said = [commentary.learned(run.game, trace, step) for step in trace.steps]
    assert ["stretch of 2 steps ends here" in words for words in said] == [0, 1, 0, 1, 0]


@pytest.mark.parametrize("method", ["on-policy", "off-policy", "exploring-starts"])
def test_a_stretch_as_long_as_the_cap_changes_nothing(method):
    runs = [Run.new(get_game("cliff"), method=method, max_steps=50, stretch=n) for n in (0, 50)]
    for run in runs:
        run.play(100)
    assert np.array_equal(runs[0].q, runs[1].q)


def test_an_off_policy_pass_that_stops_goes_on_with_the_stretch_before():
    run = Run.new(get_game("cliff"), method="off-policy", max_steps=30, stretch=3, epsilon=1)
    run.play(20)
    trace = run.step()
    for step in trace.steps:
        later = trace.steps[step.t + 1 : step.t - step.t % 3 + 3]
        assert step.reached == all(s.reached and s.action == s.greedy for s in later)
    stops = [s for s in trace.updates if s.t % 3 and not trace.steps[s.t - 1].reached]
    assert len(stops) > 1
    assert all("stops here" in commentary.learned(run.game, trace, step) for step in stops)
