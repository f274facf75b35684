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
    updates = trace.updates[::-1]
    estimate = (100 + 11100) / 2
    assert [update.G for update in updates] == [11 + estimate, 10 + estimate, 11100, 11000, 10000]
    said = [commentary.learned(run.game, trace, update) for update in updates]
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
    reached = trace.update_at
    for t in range(len(trace.steps)):
        later = range(t + 1, min(t - t % 3 + 3, len(trace.steps)))
        followed = all(u in reached and trace.steps[u].action == reached[u].greedy for u in later)
        assert (t in reached) == followed
    stops = [update for update in trace.updates if update.t % 3 and update.t - 1 not in reached]
    assert len(stops) > 1
    assert all("stops here" in commentary.learned(run.game, trace, step) for step in stops)


@pytest.mark.parametrize(("steps", "stands_in"), [(1, "best Q"), (2, "Q of the next action")])
def test_sarsa_says_what_stands_in_at_a_cut(steps, stands_in):
    run = Run.new(get_game("cliff"), method="sarsa", max_steps=steps)
    trace = run.step()
    assert f"× {stands_in} in" in commentary.learned(run.game, trace, trace.updates[0])
