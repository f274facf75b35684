import tracemalloc

import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.methods import METHODS
from mcplay.runs import simulation
from mcplay.runs.history import CHECKPOINTS
from mcplay.runs.run import Run
from tests.environments import corridor
from tests.marks import heavy


def state(run):
    return run.q.tobytes(), run.counts.tobytes(), run.totals.tolist(), run.curve().value.tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("name", "episodes"), [("blackjack", 1100), ("cliff-slippery", 300)])
def test_chunks_steps_copies_and_saves_change_nothing(name, episodes, method, monkeypatch):
    options = {"seed": 7, "max_steps": 12}
    whole = mcplay.train(name, method, episodes, **options)

    monkeypatch.setattr(simulation, "_CHUNK_STEPS", 50)
    parts = mcplay.train(name, method, 37, **options)
    for _ in range(3):
        parts.run.step()
    parts.save("part")
    run = mcplay.load("part").train(60).run
    twin = run.copy()
    run.play(5)
    assert state(twin.play(episodes - 100)) == state(whole.run)


@heavy
@pytest.mark.parametrize("method", METHODS)
def test_100_000_and_100_000_more_are_200_000(method):
    mcplay.train("blackjack", method, 100_000).save("half")
    whole = mcplay.train("blackjack", method, 200_000)
    assert state(mcplay.load("half").train(100_000).run) == state(whole.run)


def test_seeds_differ():
    first, second = (mcplay.train("blackjack", episodes=50, seed=seed).q for seed in (0, 1))
    assert not np.array_equal(first, second)


def test_epsilon_decays_by_its_half_life_whatever_the_planned_total():
    options = {"epsilon": 0.9, "epsilon_floor": 0.1, "epsilon_half_life": 100}
    agent = mcplay.train("blackjack", episodes=100, **options)
    assert agent.run.epsilon == pytest.approx(0.5)
    assert agent.train(200).run.epsilon == pytest.approx(0.3)
    chances = {round(step.chance, 2) for _ in range(3) for step in agent.run.step().steps}
    assert chances <= {0.15, 0.5, 0.85}
    assert state(agent.run) == state(mcplay.train("blackjack", episodes=303, **options).run)


@pytest.mark.parametrize(("cuts", "q"), [("end", -1), ("estimate", -1 + 0.5 * 10)])
def test_a_cut_episode_is_counted_and_closed_as_asked(cuts, q):
    agent = mcplay.train("cliff", episodes=1, max_steps=1, cuts=cuts, initial_q=10, gamma=0.5)
    (tried,) = agent.counts[36].nonzero()[0]
    assert (agent.cut, agent.steps) == (1, 1)
    assert agent.q[36, tried] == q - 99 * (tried == 1)


def test_an_episode_that_ends_on_the_last_allowed_step_is_not_cut():
    run = Run.new(get_game(corridor(1)), max_steps=1)
    forward = sum(run.step().steps[0].action for _ in range(30))
    assert 0 < forward == 30 - run.cut


def test_the_curve_ends_at_the_present():
    agent = mcplay.train(corridor(1), episodes=123, epsilon=0)
    curve = agent.curve
    assert curve.episodes[[0, -1]].tolist() == [1, 123]
    assert (curve.value[-1], curve.reward[-1], curve.cut[-1]) == (-1, -1, 0)


def test_a_keyboard_interrupt_leaves_a_run_that_can_be_saved_and_resumed(monkeypatch):
    """Python raises it as the compiled code returns, which is often at a checkpoint."""
    agent, play = mcplay.train("blackjack", episodes=90), Run._play_compiled

    def interrupted(run, *until):
        play(run, *until)
        if run.episodes == 100:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Run, "_play_compiled", interrupted)
        agent.train(1000)
    agent.save("stopped")
    whole = mcplay.train("blackjack", episodes=150)
    assert state(mcplay.load("stopped").train(50).run) == state(whole.run)


@pytest.mark.parametrize("method", METHODS)
def test_counts_do_not_overflow(method):
    agent, many = mcplay.train("one-state", method, 10), 10**12 - 5
    run = agent.run
    run.totals[[inputs.EPISODES, inputs.STEPS]] = many, 10 * many
    run.values.pairs["n"] = run.values.pairs["C"] = 2**40
    run.history.rows[:, inputs.EPISODES] = CHECKPOINTS
    agent.save("old")
    agent = mcplay.load("old").train(5)
    assert agent.episodes == 10**12
    assert agent.steps >= 10 * many + 5
    assert agent.counts.sum() >= 2**41 + 5
    with pytest.raises(mcplay.McplayError, match="at most 1,000,000,000,000 episodes"):
        agent.train(1)


@heavy
def test_memory_and_save_size_do_not_grow_with_episodes():
    agent = mcplay.train("blackjack", episodes=10_000)
    size = agent.save("run").stat().st_size
    tracemalloc.start()
    try:
        agent.train(3_000_000)
        assert tracemalloc.get_traced_memory()[1] < 300_000
    finally:
        tracemalloc.stop()
    assert agent.save("run").stat().st_size == size
