"""The game that a verdict offers ends soon, and tells the known rules apart."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import mcplay
from mcplay.checking.fitting import Attempt, Fitter, Start
from mcplay.checking.rules import correct_rules, mistakes_in
from mcplay.checking.search import Search
from mcplay.checking.student_work import RULE_NAMES
from tests.checking.students import on_policy, play, seeded


def test_every_step_ends_the_episode_one_time_in_five():
    P = mcplay.make("carousel").P
    for seat, action in itertools.product(range(6), range(2)):
        assert sum(chance for chance, _, _, ends in P[seat][action] if ends) == pytest.approx(0.2)


def test_no_mistake_and_no_other_rule_gives_a_correct_rules_table():
    env = seeded(mcplay.Recorder(mcplay.make("carousel")))
    Q = on_policy(env, 200, playing=lambda env: play(env, cap=12))
    recorded = replace(mcplay.check(env, Q, 0.9).work, n=3, lam=0.5)
    random, target = np.full((7, 2), 0.5), np.tile([[0.3, 0.7], [0, 1], [0.6, 0.4]], (3, 1))[:7]
    policies = (
        {"epsilon": np.array([0.3])},
        {"behavior": random},
        {"behavior": random, "target": target},
    )
    met = set()
    for width, alpha, stated in itertools.product((1, 2), (None, np.array([0.1])), policies):
        work = replace(recorded, table=np.full((7, width), np.nan), alpha=alpha, **stated)
        fitter = Fitter(work)
        plain = Attempt(None, Search(fitter).selections[0], Start(0.0))

        def table(rule, fitter=fitter, plain=plain):
            return fitter.run(plain._replace(rule=rule), fitter.log).q

        correct = [rule for rule in correct_rules(work) if rule.usual or "aware" in rule.name]
        for rule in correct:
            met.add(rule.name)
            right = table(rule)
            for other in (*correct, *(mistakes_in(rule, work) if rule.usual else ())):
                # The value of the last observation stays 0 here, so it is right to add it.
                if other.name not in (rule.name, "terminal-value-used"):
                    assert not np.abs(table(other) - right).max() < 1e-3, (rule.what, other.name)
    assert met == set(RULE_NAMES)
