import gymnasium as gym
import pytest

from mcplay import McplayError
from mcplay.api.side_by_side import Lineup
from mcplay.catalog import get_game
from mcplay.experiments.plan import make_plan
from mcplay.experiments.variants import new_run
from mcplay.textbook import OnPolicyControl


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
    assert plan.columns(2)["epsilon"] is None


def test_two_varied_settings_give_every_combination():
    plan = make_plan("blackjack", vary={"textbook": "true,false"}, visits="first,every")
    pairs = {(variant.textbook, variant.visits) for variant in plan.variants}
    assert pairs == {(True, "first"), (True, "every"), (False, "first"), (False, "every")}


@pytest.mark.parametrize("episodes", [1, 7, 30, 50, 100, 500, 501, 2000, 50_000, 10**6, 10**12])
def test_a_curve_has_30_points_from_the_first_episode_on(episodes):
    points = make_plan("cliff", episodes=episodes).checkpoints
    assert min(30, episodes) <= len(points) < 100
    assert (points[0], points[-1]) == (1, episodes) and points == sorted(set(points))
    assert {n for n in (100, 200, 500, 1000, 20_000) if n < episodes} <= set(points)


def test_runs_take_turns_so_that_an_early_stop_leaves_some_of_each():
    runs = make_plan("cliff", ["sarsa", "q-learning"], seeds=2, seed=7).runs()
    order = [("sarsa", 7), ("q-learning", 7), ("sarsa", 8), ("q-learning", 8)]
    assert [(run.method, run.seed) for run in runs] == order


def test_each_run_gets_its_own_copy_of_an_environment():
    env = gym.wrappers.TransformReward(gym.make("Blackjack-v1"), abs)
    plan = make_plan(env)
    assert len({id(made) for made in (env, plan.game.make_env(), plan.game.make_env())}) == 3
    # It cannot be made to start anywhere.
    assert [variant.method for variant in plan.variants] == ["on-policy", "off-policy"]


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


def test_alpha_goes_to_every_method_in_a_comparison_and_in_a_race():
    methods = ["on-policy", "sarsa"]
    assert [one.alpha for one in make_plan("cliff", methods, alpha=0.2).variants] == [0.2, 0.2]
    runs = Lineup(get_game("cliff"), methods, {"alpha": 0.2}).runs()
    assert [run.settings.alpha for run in runs] == [0.2, 0.2]


def test_a_default_that_differs_is_in_the_columns_and_the_legend():
    plan = make_plan("blackjack", "on-policy,sarsa", textbook=True, epsilon=0.1)
    assert [plan.columns(place)["alpha"] for place in (0, 1)] == [0, 0.5]  # the book's
    assert [plan.legend(place) for place in (0, 1)] == ["on-policy (α=0)", "sarsa (α=0.5)"]


def test_a_stretch_is_in_the_name():
    plan = make_plan("cliff", "on-policy", stretch=[0, 4])
    assert labels(plan) == ["on-policy stretch=0", "on-policy, 4-step returns"]


def test_a_learners_own_defaults_are_compared_and_it_is_scored_as_its_rivals_are():
    class Mine(OnPolicyControl):
        def __init__(self, env, rng, epsilon=0.7):
            super().__init__(env, rng, epsilon=epsilon)

    plan = make_plan("cliff", "sarsa", learner=Mine, textbook=True, gamma=0.9)
    assert [plan.columns(place)["epsilon"] for place in (0, 1)] == [0.7, 0.1]
    assert [new_run(plan.game, one).score().gamma for one in plan.variants] == [0.9, 0.9]
