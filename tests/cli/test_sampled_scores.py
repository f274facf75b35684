import gymnasium as gym

import mcplay
from mcplay.reports.report import score_facts
from tests.environments import Tabular


def test_a_sample_that_never_met_the_rare_loss_claims_no_interval():
    rarely_loses = Tabular({0: {0: [(1e-9, 0, -1e12, True), (1 - 1e-9, 0, 0.1, True)]}})
    [(_, value)] = score_facts(mcplay.score("random", gym.Wrapper(rarely_loses)))
    assert "the same in every episode" in value and "±" not in value
