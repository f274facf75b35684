"""What the built-in lessons claim holds whatever the seed."""

import re
import subprocess
import sys

import pytest

from mcplay.learning import defaults
from mcplay.lessons import course, handout, reading
from mcplay.lessons.lesson import LessonSession
from mcplay.lessons.passages import NumberName
from tests.lessons.sample import ROOT

SEEDS = range(100, 108)
LESSONS = {entry.name: reading.read(entry.path) for entry in course.entries()}

# For each question: the answer that the lesson teaches, and the share of seeds that must give it.
TAUGHT = {
    ("averages", 0): ("Within 0.01", 1),
    ("exploring", 0): ("More than 50", 1),
    ("exploring", 1): ("From 10 to 50", 1),
    ("starts", 0): ("Exploring starts", 1),
    ("edge", 0): ("A longer one", 0.9),
    ("off-policy", 0): ("Near -0.04", 1),
    ("off-policy", 1): ("Nearly optimal", 1),
    ("blow-up", 0): ("More than 0.03", 0.6),  # that it varies so is the lesson
    ("one-step", 0): ("Q-learning", 1),
    ("one-step", 1): ("Monte Carlo", 1),
}


def outcome_of(name, index=0, seed=1):
    question = LESSONS[name].questions[index]
    return question.outcome(question.experiment.with_seed(seed).play())


def test_every_question_is_checked_here():
    asked = {(name, n) for name, one in LESSONS.items() for n in range(len(one.questions))}
    assert asked == set(TAUGHT) and len(LESSONS) == 7


@pytest.mark.parametrize(("name", "index"), TAUGHT)
def test_the_taught_answer_comes_true_and_every_run_is_explained(name, index):
    question, (taught, share) = LESSONS[name].questions[index], TAUGHT[name, index]
    outcomes = [outcome_of(name, index, seed) for seed in SEEDS]
    answers = [question.choices[outcome.answer].text for outcome in outcomes]
    assert sum(answer.startswith(taught) for answer in answers) >= share * len(SEEDS)
    for outcome, answer in zip(outcomes, answers, strict=True):
        told = " ".join(outcome.paragraphs)
        assert len(outcome.paragraphs) >= 2 and "–" not in told
        assert not (answer.startswith(taught) and "unusual" in told)


def test_the_numbers_that_are_written_out_are_true():
    def numbers(name, *facts):
        experiment = LESSONS[name].questions[0].experiment
        found = experiment.numbers(map(NumberName.named, facts), experiment.play())
        return [found[NumberName.named(fact)] for fact in facts]

    assert numbers("averages", "standard_error") == [pytest.approx(0.003, abs=0.0002)]
    assert numbers("exploring", "states", "pairs") == [280, 560]
    assert numbers("edge", "best") == [-13]
    assert numbers("off-policy", "exact", "behavior_exact") == pytest.approx(
        [-0.04, -0.39], abs=5e-3
    )
    assert numbers("blow-up", "exact", "weighted.estimate") == [1, 1]
    assert numbers("one-step", "best") == [-15]


@pytest.mark.parametrize("name", LESSONS)
def test_the_text_gives_the_number_of_episodes_that_is_played(name):
    for page in LESSONS[name].pages:
        if page.question:
            said = f"{page.text} {page.question.text}".replace("a million", "1,000,000")
            assert f"{page.question.experiment.episodes:,} " in " ".join(said.split())


def test_no_word_is_used_before_it_is_introduced():
    pages = [page for lesson in LESSONS.values() for page in lesson.pages]
    unknown = {word for page in pages for word in page.words} - {"weighted", "explore"}
    assert {"episode", "return", "policy", "value", "ε", "Q", "regret"} <= unknown
    for page in pages:
        unknown -= set(page.words)
        texts = [page.text, *page.words.values()]
        if question := page.question:
            texts += [question.text, question.look, *(choice.text for choice in question.choices)]
            passages = [t for one in question.passages for t in (one.text, one.otherwise)]
            texts += [piece for t in passages for piece in t.pieces if isinstance(piece, str)]
        text = " ".join(texts)
        assert not [word for word in unknown if re.search(rf"\b{word}s?\b", text, re.I)], text
        assert not re.search(r"\bbook\b", text)


def test_tuning_the_defaults_changes_no_lesson(monkeypatch):
    def settings():
        experiments = [q.experiment for lesson in LESSONS.values() for q in lesson.questions]
        return [run.settings for one in experiments if one.methods for run in one.begin()]

    before = settings()
    retuned = {"epsilon": 0.37, "alpha": 0.37, "recency": 37, "max_steps": 37, "stretch": 3}
    monkeypatch.setattr(defaults, "_usual", lambda *_: dict(retuned))
    assert settings() == before


def test_monte_carlo_averages_beside_q_learnings_constant_step():
    for question in LESSONS["one-step"].questions:
        assert [run.settings.alpha for run in question.experiment.begin()] == [0, 0.5]


def test_a_handout_names_a_stretched_run_as_one(tmp_path):
    text = course.find("edge").path.read_text("utf-8").replace("recency = 10", "stretch = 4")
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    printed = handout.markdown(reading.read(tmp_path / "mine.toml"))
    assert "with seed 1 to on-policy, 4-step returns:" in printed


def test_a_run_that_was_left_early_is_explained_as_if_it_had_been_watched():
    attempt = next(
        stage.attempt for stage in LessonSession(LESSONS["edge"]).stages if stage.attempt
    )
    seen = attempt.experiment.with_seed(5).begin()[0].play(37)
    (run,) = attempt.take_up([seen])
    assert "left at episode 37" in attempt.note and attempt.experiment.seed == 5
    assert attempt.question.outcome([run.play(20_000 - 37)]) == outcome_of("edge", seed=5)
    assert seen.episodes == 37


def test_a_run_with_other_settings_is_not_the_one_explained():
    attempt = next(
        stage.attempt for stage in LessonSession(LESSONS["edge"]).stages if stage.attempt
    )
    changed = attempt.experiment.begin()[0].play(10)
    changed.change_epsilon(0.5)
    changed.play(10).change_epsilon(0.1)
    (run,) = attempt.take_up([changed])
    assert "changed the settings" in attempt.note and run.episodes == 0


def test_the_offer_follows_what_is_done():
    assert course.offer(pytest.fail).startswith("New here?")
    course.mark_finished(course.find("1"), pytest.fail)
    course.mark_finished(course.find("starts"), pytest.fail)
    assert course.offer(pytest.fail) == "Next: Why explore (2 of 7)."
    for entry in course.entries():
        course.mark_finished(entry, pytest.fail)
    assert course.offer(pytest.fail).startswith("All 7 are done")


def test_the_offer_needs_no_numpy():
    code = "import sys; from mcplay.lessons import course; course.offer(print); "
    code += "sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_the_command_lists_them_and_prints_one(cli):
    course.mark_finished(course.find("1"), pytest.fail)
    listed = cli("lesson").out
    assert re.search(r"Why averages work +done", listed) and "mcplay lesson 2" in listed
    assert cli("lesson", "4", "--text", "--seed", 3).out == handout.markdown(
        LESSONS["edge"], seed=3
    )
    assert "Did you mean edge?" in cli("lesson", "edges").refusal
    assert "No such file" in cli("lesson", "lost.toml").refusal
