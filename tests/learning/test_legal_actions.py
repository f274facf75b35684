"""No method picks, explores or values an action that is not legal."""

import numpy as np
import pytest

from mcplay.learning.methods import METHODS
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space
from mcplay.runs.run import Run

# State 0 lacks the first action and 1 the last; 2 has no choice. Every return is below 0, so an
# illegal action that was left at Q = 0 would be the greedy one.
MOVES = {
    (0, 1): (1, -1),
    (0, 3): (2, -1),
    (1, 0): (None, -5),
    (1, 1): (None, -1),
    (1, 2): (2, -1),
    (2, 2): (None, -3),
}
LEGAL = np.array([[(s, a) in MOVES for a in range(4)] for s in range(3)])
TABLE = OutcomeTable.explore(
    {0: 1}, 4, lambda s, a: [(1, *MOVES[s, a])] if (s, a) in MOVES else [], int
)
GAME = Game("doors", Space.of(3), Space.of(4), TABLE)


@pytest.mark.parametrize("method", METHODS)
def test_it_learns_the_best_legal_actions(method):
    run = Run.new(GAME, method=method, **{"alpha": 0.05} if METHODS[method].one_step else {})
    assert LEGAL[range(3), run.actions].all()
    run.play(3000)
    assert np.array_equal(run.counts > 0, LEGAL)
    assert np.array_equal(np.isfinite(run.q), LEGAL)
    assert run.actions.tolist() == [1, 1, 2]
    assert run.q[1, :3] == pytest.approx([-5, -1, -4], abs=0.1)
    assert run.score().value == -2


@pytest.mark.parametrize("method", [name for name in METHODS if METHODS[name].explores])
def test_epsilon_is_shared_among_the_legal_actions(method):
    run = Run.new(GAME, method=method, epsilon=0.6)
    run.play(2000)
    steps = [step for _ in range(600) for step in run.step().steps]
    chances = {(step.observation, step.action): step.chance for step in steps}
    assert chances == pytest.approx(
        {(0, 1): 0.7, (0, 3): 0.3, (1, 0): 0.2, (1, 1): 0.6, (1, 2): 0.2, (2, 2): 1}
    )
    assert sum(step.action == 3 for step in steps) == pytest.approx(0.3 * 600, abs=45)


def test_exploring_starts_take_a_state_evenly_and_then_a_legal_action():
    run = Run.new(GAME, method="exploring-starts")
    run.play(9000)
    assert run.counts[0, [1, 3]] == pytest.approx([1500, 1500], abs=150)
    assert run.counts[1, [0, 2]] == pytest.approx([1000, 1000], abs=150)
