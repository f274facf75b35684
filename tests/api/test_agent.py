import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from tests.environments import Doors


def test_an_agent_takes_observations_straight_from_gymnasium():
    agent = mcplay.train("blackjack", method="off-policy", episodes=200_000)
    env, returns = gym.make("Blackjack-v1"), []
    for hand in range(4000):
        observation, ended = env.reset(seed=None if hand else 0)[0], False
        while not ended:
            assert agent.act(observation) == agent.q[observation].argmax()
            observation, reward, ended, *_ = env.step(agent.act(observation))
        returns.append(reward)
    assert np.mean(returns) == pytest.approx(mcplay.score(agent).value, abs=4 / 4000**0.5)


def test_ties_go_to_the_lowest_action():
    assert mcplay.train("cliff", episodes=1, max_steps=1).act(0) == 0


def test_the_table_cannot_be_changed_behind_the_agents_back():
    agent = mcplay.train("blackjack", episodes=1)
    with pytest.raises(ValueError, match="read-only"):
        agent.q[13, 2, 0, 0] = 1


def test_a_score_follows_the_training():
    agent = mcplay.train("cliff", "exploring-starts", 1)
    assert not mcplay.score(agent).finishes
    assert mcplay.score(agent.train(50_000)).value == -13


def test_every_form_of_a_policy_scores_alike():
    actions = (np.indices((32, 11, 2))[0] < 17).astype(int)
    forms = (
        "Dealer",
        "stick-17",
        actions,
        actions.tolist(),
        np.eye(2)[actions],
        lambda observation: observation[0] < 17,
        lambda observation: [0, 1] if observation[0] < 17 else [1, 0],
    )
    for form in forms:
        assert mcplay.score(form, "blackjack").value == pytest.approx(-0.07585166, abs=1e-8)


def test_an_agent_its_save_and_a_solution_need_no_game():
    agent = mcplay.train("blackjack", episodes=1000)
    assert mcplay.score(agent) == mcplay.score(agent.save("mine")) == mcplay.score("mine")
    assert mcplay.score("mine", epsilon=1).value == pytest.approx(-0.39417456, abs=1e-8)
    assert mcplay.score(mcplay.solve("cliff")).value == -13


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (np.zeros((5, 48)), "has shape"),
        (np.full(48, 4), "not one of the actions"),
        (np.tile([0.9, 0.025, 0.025, 0.025], (48, 1)), "sum to 1.*import_table"),
        (np.full((48, 4), np.nan), "no values"),
        (lambda observation: "jump", "gave 'jump'"),
        ("optimel", "Did you mean optimal"),
    ],
)
def test_what_is_not_a_policy_is_refused(policy, message):
    with pytest.raises(McplayError, match=message):
        mcplay.score(policy, "cliff")


def test_a_save_of_a_stepped_game_is_scored_anew_on_another_environment():
    agent = mcplay.train(Doors(), episodes=500, epsilon=0.5)
    assert mcplay.score(agent.save("doors")).value == 1
    doubled = gym.wrappers.TransformReward(Doors(), lambda reward: 2 * reward)
    assert mcplay.score(mcplay.load("doors", game=doubled)).value == 2


def test_a_tables_file_is_a_policy():
    agent = mcplay.train("cliff", "q-learning", 5000)
    mcplay.export(agent, "theirs.csv")
    assert mcplay.score("theirs.csv", "cliff").value == -13
    assert mcplay.predict("cliff", "theirs.csv", episodes=10).estimate == -13
