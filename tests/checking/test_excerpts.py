"""An excerpt of a long recording rules out only what the whole of it would."""

from dataclasses import replace

import numpy as np
import pytest

import mcplay
from mcplay.checking import excerpts
from mcplay.checking.episodes import Selection
from mcplay.checking.fitting import Attempt, Fitter, Start
from mcplay.checking.rules import correct_rules, mistakes_in
from tests.checking.students import on_policy, one_step, play


@pytest.fixture(autouse=True)
def _every_recording_is_long(monkeypatch):
    monkeypatch.setattr(excerpts, "LONG", 0)


def test_every_rule_gives_an_excerpts_entries_as_the_whole_replay_does(blackjack):
    Q = on_policy(blackjack, 1_500, playing=lambda env: play(env, cap=3))
    stated = {"n": 2, "lam": 0.5, "epsilon": np.array([0.3]), "alpha": 0.999 ** np.arange(1_500)}
    work = replace(mcplay.check(blackjack, Q, 0.9).work, **stated)
    fitter, chosen = Fitter(work), Selection(np.arange(100, 1_500))
    found = excerpts.Excerpts(work, fitter.played(chosen), fitter.ignored)
    found.add(np.bincount(work.entries, minlength=work.table.size) > 8)
    correct = [rule for rule in correct_rules(work) if rule.usual or rule.name == "first-visit"]
    rng, compared = np.random.default_rng(0), 0
    unrecorded = {"drawn": rng.integers(2, size=1_500), "rewards": rng.random(len(work.entries))}
    mistakes = [wrong for right in correct for wrong in mistakes_in(right, work)]
    for rule in correct + mistakes:
        attempt = Attempt(rule, chosen, Start(0.25), **unrecorded)
        whole = fitter.run(attempt, fitter.log).q
        for excerpt in found.for_rule(rule.how):
            part = fitter.run(attempt._replace(excerpt=excerpt), fitter.log).q
            np.testing.assert_array_equal(part[excerpt.judged], whole[excerpt.judged], rule.what)
            compared += 1
    assert compared > 500


def test_a_mistake_is_found_by_few_whole_replays(blackjack, monkeypatch):
    Q, run, wholes = one_step(blackjack, episodes=3_000, kind="argmax"), Fitter.run, []

    def counted(fitter, attempt, *more, **options):
        wholes.append(attempt.excerpt is None)
        return run(fitter, attempt, *more, **options)

    monkeypatch.setattr(Fitter, "run", counted)
    assert mcplay.check(blackjack, Q, 0.9, alpha=0.1).matches == ["argmax-for-max"]
    assert sum(wholes) < len(wholes) / 4


def test_a_mistake_is_found_in_learning_that_stops_before_the_play_does(blackjack):
    played = []

    def playing(env):
        played.append(play(env))
        return played[-1] if len(played) <= 2_000 else []

    Q = on_policy(blackjack, 3_000, playing=playing, update=lambda q, g, n: q + (g - q) / (n + 1))
    report = mcplay.check(blackjack, Q, 0.9)
    assert (report.matches, report.episodes) == (["count-off-by-one"], 2_000)
