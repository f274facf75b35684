"""An instructor's lesson: what it may say, and what it is told of a fault."""

import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from mcplay.lessons import handout, reading
from mcplay.lessons.experiment import OF_A_PREDICTION, OF_A_RUN
from mcplay.lessons.passages import Condition, NumberName, Passage, Template
from tests.lessons.sample import GAME, LEDGE, ROOT, ledge

A, B = NumberName.named("a"), NumberName.named("one-b.b@10")
LEARNING = 'method = "q-learning"\nepsilon = 0.1\nalpha = 0.05'
PREDICTING = [('"watch"', '"predict"'), (LEARNING, 'policy = "random"')]


def printed(path):
    return handout.markdown(reading.read(path))


@pytest.mark.parametrize(
    ("when", "a", "b", "holds"),
    [
        ("a < 2", 1, 0, True),
        ("a<=-.5", -0.5, 0, True),
        ("A != one-b.b@10", 1, 1, False),
        ("a == 3 * one-b.b@10", 0.3, 0.1, True),
        ("a > 0 and one-b.b@10 > 0", 1, -1, False),
        ("a > 0 and one-b.b@10 > 0", 1, None, None),
        ("one-b.b@10 > 0 and a > 0", -1, None, False),
    ],
)
def test_comparisons(when, a, b, holds):
    assert Condition.read(when).holds({A: a, B: b}) is holds


def test_a_passage_is_chosen_filled_or_left_out():
    texts = Template.read("{{{a}}} is high"), Template.read("{a} and {one-b.b@10}")
    passage = Passage(Condition.read("a > 1"), *texts)
    assert passage.told({A: 1500, B: None}) == "{1,500} is high"
    assert passage.told({A: 0.5, B: -13}) == "0.5000 and -13"
    assert passage.told({A: 0.5, B: None}) == passage.told({A: None, B: 1}) == ""


def test_a_map_inside_is_the_same_as_a_map_beside(saves):
    beside = ledge((GAME, 'game = "my map.toml"'), name="class/week 1.toml")
    Path("class/my map.toml").write_text('slip = 0.1\nmap = """\n.....\n.....\nSCCCG\n"""')
    assert printed(beside) == printed(ledge())
    assert "SCCCG" in printed(beside)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows(encoding):
    Path("windows.toml").write_text(LEDGE.replace("\ntext =", "\nText ="), encoding, newline="\r\n")
    assert printed(Path("windows.toml")) == printed(ledge())


@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [
        ("cp1251", "Каждый шаг стоит одно очко, а падение с обрыва стоит сто."),
        (
            "cp1250",
            "Každý krok stojí jeden bod a pád z útesu přijde na sto bodů. "
            "Agent se učí z vlastních zkušeností, a proto se nejdříve drží dál od okraje.",
        ),
        (
            "cp1250",
            "Każdy krok kosztuje jeden punkt, a upadek z urwiska aż sto. "
            "Agent uczy się na własnych błędach, więc z początku trzyma się z dala od krawędzi.",
        ),
        ("cp932", "一歩ごとに一点を失い、崖から落ちると百点を失います。"),
        ("cp1252", "Varje steg kostar en poäng, så gå inte för nära kanten."),
    ],
)
def test_a_lesson_in_a_code_page_of_windows(encoding, sentence):
    Path("ours.toml").write_text(
        LEDGE.replace("The agent learns by Q-learning.", sentence), encoding
    )
    assert sentence in reading.read(Path("ours.toml")).pages[0].text


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "title"), (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "It is not text")],
    ids=["empty", "a picture"],
)
def test_a_file_that_is_no_lesson(cli, data, cause):
    Path("odd.toml").write_bytes(data)
    assert cause in cli("lesson", "odd.toml").refusal


def test_a_lesson_that_gives_gamma_reports_at_it():
    path = ledge(("slip = 0.1", "slip = 0"), ("alpha = 0.05", "alpha = 0.05\ngamma = 0.5"))
    (question,) = reading.read(path).questions
    best = question.outcome(question.experiment.play()).numbers[NumberName.named("best")]
    assert best == pytest.approx(-sum(0.5**step for step in range(6)), abs=1e-3)  # six steps


def test_a_table_names_each_run_by_its_label():
    racing = ('"watch"', '"race"'), (LEARNING, 'methods = ["on-policy", "q-learning"]\nstretch = 4')
    numbers = '["value", "best", "regret"]', '["on-policy.steps", "q-learning.steps"]'
    assert "|  | on-policy, 4-step returns | q-learning" in printed(ledge(*racing, numbers))


def test_a_policy_that_never_finishes_gets_the_passage_for_that():
    changes = ("slip = 0.1", "slip = 0"), ("episodes = 5000", "episodes = 1\nmax_steps = 1")
    (question,) = reading.read(ledge(*changes)).questions
    outcome = question.outcome(question.experiment.play())
    assert outcome.paragraphs == ["Its policy may never reach the goal."]
    assert outcome.answer is None and ["Value of optimal play", "-6"] in outcome.table


def test_the_falls_and_the_value_with_exploring_are_gymnasiums():
    (question,) = reading.read(ledge((GAME, 'game = "cliff"'))).questions
    (run,) = question.experiment.play()
    facts = [NumberName.named(name) for name in ("falls", "value_exploring", "length")]
    falls, value, length = map(question.experiment.numbers(facts, [run]).get, facts)

    P, rng, rewards = gymnasium.make("CliffWalking-v1").unwrapped.P, np.random.default_rng(0), []
    actions, walks = run.actions.tolist(), 3000
    for _ in range(walks):
        state, done = 36, False
        while not done:
            action = rng.integers(4) if rng.random() < 0.1 else actions[state]
            ((_, state, reward, done),) = P[state][action]
            rewards.append(reward)
    assert length == 13
    assert falls == pytest.approx(100 * rewards.count(-100) / walks, rel=0.1)
    assert value == pytest.approx(sum(rewards) / walks, rel=0.1)


def test_every_number_can_be_had_and_is_in_the_manual():
    manual = (ROOT / "docs/reference/lessons.md").read_text("utf-8")
    for entry, measures in (("4-edge", OF_A_RUN), ("5-off-policy", OF_A_PREDICTION)):
        lesson = reading.read(ROOT / f"mcplay/lessons/built_in/{entry}.toml")
        experiment = lesson.questions[0].experiment
        timed = [name for name, measure in measures.items() if measure.at]
        facts = [NumberName("", name, None) for name in measures]
        facts += [NumberName("", name, experiment.episodes) for name in timed]
        numbers = experiment.numbers(facts, experiment.play())
        assert None not in numbers.values()
        assert all(f"`{name}`{' @' if name in timed else ''}" in manual for name in measures)


def test_text_is_never_markup():
    told = printed(ledge(("Every step costs 1,", "<b>[x](y)</b> *a*\n\n- b\n\n1. c")))
    assert r"\<b\>\[x\](y)\</b\> \*a\*" in told and "\n\\- b\n" in told and "\n1\\. c" in told


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([('title = "The ledge"', "")], "The key title is missing"),
        ([('"The ledge"', "The ledge")], "not TOML: Invalid value (at line 1"),
        ([("The ledge", "x" * 41)], "In title: It must be text in quotes of 1 to 40 characters"),
        ([("The ledge", "x" * 200_000)], "larger than 200 kB"),
        ([("board = true", 'board = "yes"')], "In page 1, board: It must be true or false"),
        ([("hint =", "hnit =")], "In page 2: Unknown key 'hnit'. Did you mean hint?"),
        ([(GAME, 'game = "blackjack"')], "In page 1, board: It draws the map"),
        ([("regret == 0", "regret = 0")], "In page 2, choice 1, when: 'regret = 0' is not a comp"),
        ([("regret > 0", "regert > 0")], "choice 2, when: Unknown number 'regert'. Did you mean"),
        ([("regret > 0", "__import__('os') > 0")], "does not name a number"),
        ([("{best}", "{best.__class__}")], "explain 1, text: Unknown method or estimator 'best'"),
        ([("{best}", "{best!r:>9}")], "does not name a number"),
        ([("{best}", "{best")], "A { has no partner"),
        ([("{value}", "{value@1001}")], "otherwise: The run keeps no numbers for episode 1001"),
        ([("{value}", "{value@10000}")], "The nearest is @5000"),
        ([("{best}", "{best@10}")], "takes no @"),
        ([('"best", ', "3, ")], "In page 2, numbers 2: It must be text"),
        ([("episodes = 5000", "episodes = 1e12")], "In page 2, run: episodes must be a whole"),
        ([("alpha = 0.05", "alpha = 5")], "In page 2, run: alpha must be a number from 0 to 1"),
        ([("alpha = 0.05", "visits = 'every'")], "visits has no effect on q-learning"),
        ([("alpha = 0.05", 'learner = "trap.py:X"')], "run: Unknown key 'learner'"),
        ([('"q-learning"', '"trap.py:X"')], "Unknown method 'trap.py:X'"),
        ([(GAME, 'game = "trap:X-v0"')], "In page 2, run, game: Making trap:X-v0 could run code"),
        ([(GAME, 'game = "FrozenLake-v1 (render_mode=human)"')], "Unknown game"),
        ([(GAME, 'game = "taxi"\ngame_options = { render_mode = "human" }')], "could run code"),
        ([(GAME, f'game = {{ map = "S{"." * 70}G" }}')], "at most 40 rows and 70 columns"),
        ([(GAME, 'game = "../map.toml"')], "Put the map beside the lesson"),
        ([(GAME, 'game = "lost.toml"')], "Cannot use the map lost.toml. No such file"),
        ([("SCCCG", "SCC?G")], "In page 2, run, game: Row 2, column 3"),
        ([*PREDICTING, ('"random"', '"trap.py"')], "run, policy: Unknown policy 'trap.py'"),
        (PREDICTING, "choice 1, when: Unknown number 'regret'"),
    ],
)
def test_a_fault_gets_one_line_that_names_its_place(cli, changes, message, monkeypatch):
    Path("trap.py").write_text("raise SystemExit('it was run')")
    monkeypatch.syspath_prepend(".")
    assert message in cli("lesson", ledge(*changes)).refusal
    assert "trap" not in sys.modules
