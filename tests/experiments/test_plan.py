import gymnasium as gym
import pytest

from mcplay import McplayError
from mcplay.experiments.plan import make_plan


def labels(plan):
    return [plan.label(variant) for variant in plan.variants]


def test_a_method_gets_only_the_settings_that_it_has_a_use_for():
    plan = make_plan("cliff", "on-policy, Exploring_Starts,sarsa", epsilon=[0, 0.1], alpha=0.25)
    assert labels(plan) == [
        "on-policy epsilon=0",
        "on-policy epsilon=0.1",
        "exploring-starts",
        "sarsa epsilon=0",
        "sarsa epsilon=0.1",
    ]
    assert [variant.alpha for variant in plan.variants[3:]] == [0.25, 0.25]
    assert plan.columns(plan.variants[2])["epsilon"] is None


def test_two_varied_settings_give_every_combination():
    plan = make_plan("blackjack", vary={"textbook": "true,false"}, visits="first,every")
    pairs = {(variant.textbook, variant.visits) for variant in plan.variants}
    assert pairs == {(True, "first"), (True, "every"), (False, "first"), (False, "every")}


@pytest.mark.parametrize(
    ("episodes", "checkpoints"),
    [(30, [30]), (100, [100]), (1000, [100, 200, 500, 1000]), (501, [100, 200, 500, 501])],
)
def test_checkpoints_run_from_100_to_the_end(episodes, checkpoints):
    assert make_plan("cliff", episodes=episodes).checkpoints == checkpoints


def test_runs_take_turns_so_that_an_early_stop_leaves_some_of_each():
    runs = make_plan("cliff", ["sarsa", "q-learning"], seeds=2, seed=7).runs()
    order = [("sarsa", 7), ("q-learning", 7), ("sarsa", 8), ("q-learning", 8)]
    assert [(run.method, run.seed) for run in runs] == order


def test_each_run_gets_its_own_copy_of_an_environment():
    env = gym.wrappers.TransformReward(gym.make("Blackjack-v1"), abs)
    plan = make_plan(env)
    assert len({id(made) for made in (env, plan.game.make_env(), plan.game.make_env())}) == 3
    assert labels(plan) == ["on-policy", "off-policy"]  # it cannot be made to start anywhere


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"methods": "sarsa,sarsa"}, "listed twice"),
        ({"methods": "sarssa"}, "Did you mean sarsa"),
        ({"methods": []}, "at least one method"),
        ({"method": "sarsa"}, "takes methods"),
        ({"methods": "focused", "epsilon": 0.1}, "no effect on focused"),
        ({"epsilon": [0.1, "0.10"]}, "listed twice"),
        ({"epsilon": [0.1, 2]}, "from 0 to 1"),
        ({"epsilon": "0,05"}, "a comma separates values"),
        ({"initial_q": "-1,000"}, "a comma separates values"),
        ({"epsilon": 0.1, "vary": {"epsilon": [0, 1]}}, "given twice"),
        ({"epsilom": [0, 1]}, "Did you mean epsilon"),
        ({"vary": ["epsilon"]}, "maps settings"),
        ({"seed": [1, 2]}, "seeds says how many"),
        ({"seed": 2**64 - 1}, "last seed"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": 50_000}, "at most 100,000 runs"),
        ({"recency": range(1000), "max_steps": range(1, 1000)}, "at most 100,000 runs"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(McplayError, match=cause):
        make_plan("cliff", **arguments)


def test_a_floor_goes_to_the_variants_that_decay():
    plan = make_plan("cliff", epsilon_floor=0.01, epsilon_half_life=[0, 100])
    assert [variant.epsilon_floor for variant in plan.variants] == [0, 0.01]


def test_beside_a_one_step_method_monte_carlo_goes_on_averaging():
    mixed = make_plan("cliff", "on-policy,sarsa", alpha=[0.1, 0.2])
    assert [mixed.label(v) for v in mixed.variants] == [
        "on-policy",
        "sarsa alpha=0.1",
        "sarsa alpha=0.2",
    ]
    assert mixed.variants[0].alpha == 0
    assert [v.alpha for v in make_plan("cliff", "on-policy", alpha=[0.1, 0.2]).variants] == [
        0.1,
        0.2,
    ]
