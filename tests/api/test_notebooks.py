import ast
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import mcplay
from mcplay.api import progress
from mcplay.api.display import as_html, as_png

NOTEBOOK = Path(__file__).parents[2] / "docs" / "blackjack.ipynb"


@pytest.fixture
def no_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)


def test_the_example_runs_and_each_cell_shows_a_table(no_matplotlib):
    names, shown = {}, []
    for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            *steps, last = ast.parse("".join(cell["source"])).body
            exec(ast.unparse(steps), names)
            result = eval(ast.unparse(last), names)
            shown.append(as_html(result) or result.to_html())
    assert len(shown) == 5 and all("<table" in text and len(text) < 2000 for text in shown)
    assert "pip install matplotlib" in shown[1] and "epsilon=0.5" in shown[4]


def test_results_are_short_as_text_and_as_html(no_matplotlib):
    agent = mcplay.train("cliff", episodes=1000)
    prediction = mcplay.predict("blackjack", "dealer", episodes=1000)
    grades = mcplay.grade("optimal", "cliff")
    for result in (
        *(agent, agent.curve, mcplay.score(agent), prediction, prediction.q, grades, grades[0]),
        *(mcplay.game("blackjack"), mcplay.figure("policy", of=agent)),
    ):
        assert len(repr(result)) < 200 and 50 < len(as_html(result)) < 3000


def test_errors_from_the_true_values_show_as_tables():
    Path("v.json").write_text('{"35": -3.5}')
    assert "<td>2.50</td>" in as_html(
        mcplay.grade(["v.json", "no.csv"], "cliff", values_of="optimal")
    )
    assert "<td>2.50, over 1" in as_html(mcplay.score({35: -3.5}, "cliff", values_of="optimal"))


def test_a_persons_text_stays_text():
    shown = as_html(mcplay.grade("<img src=x> $a$.csv", "cliff"))
    assert "&lt;img src=x&gt;" in shown and "<img" not in shown and "$a$" not in shown


def test_a_picture_hands_back_its_figure_and_shows_changes_to_it():
    solution = mcplay.solve("cliff")
    assert '<img src="data:image/png' in as_html(solution)
    picture = mcplay.figure("values", of=solution)
    picture.figure.axes[0].set_title("changed")
    assert picture.figure.axes[0].get_title() == "changed"
    assert as_html(picture) is None and as_png(picture)[0].startswith(b"\x89PNG")
    assert picture.data["values"][36] == -13


def test_a_figure_is_of_the_agent_as_it_was():
    agent = mcplay.train("cliff", episodes=10)
    picture = mcplay.figure("curve", of=agent)
    agent.train(90)
    assert "10 episodes" in picture.figure.texts[1].get_text()


def test_a_persons_tables_go_beside_the_exact_values():
    def drawn(table, **more):
        return mcplay.figure("values", of=table, game="cliff", **more).data

    v = drawn({35: -2.0}, policy="always-down", gamma=0.5)
    assert v["values"][35] == -2 and np.isnan(v["values"][36]) and v["exact"][36] == -2
    q = {36: [-20.0, -9.0, -8.0, -7.0]}
    assert (drawn(q)["values"][36], drawn(q)["exact"][36]) == (-7, -13)
    assert drawn(q, policy="optimal")["values"][36] == -20
    policy = mcplay.figure("policy", of=q, game="cliff").data
    assert (policy["actions"][36], policy["visited"].sum(), policy["gaps"][36]) == (3, 1, 1)
    with pytest.raises(mcplay.McplayError, match="which game"):
        mcplay.figure("values", of=q)
    with pytest.raises(mcplay.McplayError, match="of="):
        mcplay.figure("values", q)


def test_results_go_into_pandas_as_they_are():
    agent = mcplay.train("cliff", episodes=100)
    curve = pd.DataFrame(agent.curve)
    assert (
        curve["reward"].tolist() == agent.curve.reward.tolist() and curve["episodes"].max() == 100
    )

    prediction = mcplay.predict("cliff", "optimal", episodes=10)
    assert pd.DataFrame(prediction.curve).iloc[-1].to_dict() == {"episodes": 10, "estimate": -13}
    assert pd.DataFrame(prediction).set_index("state")["estimate"][35] == -1
    assert mcplay.figure("curve", of=prediction).data["exact"] == -13

    grades = mcplay.grade(["optimal", "nothing.csv"], "cliff")
    frame = pd.DataFrame(grades)
    assert (
        frame["value"][0] == grades[0].score.value == -13 and frame["error"][1] == grades[1].error
    )

    result = mcplay.compare("cliff", "sarsa", seeds=2, episodes=200)
    assert pd.DataFrame(result)["episodes"].tolist()[-3:] == [160, 180, 200]


def test_progress_shows_in_a_notebook_alone(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_FIRST_SECONDS", 0)
    mcplay.train("cliff", episodes=10)
    assert capsys.readouterr() == ("", "")

    shown = []

    def display(bundle, **options):
        shown.append(bundle["text/plain"])
        return SimpleNamespace(update=display)

    monkeypatch.setattr(progress, "notebook", lambda: True)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    mcplay.train("cliff", episodes=10)
    mcplay.predict("cliff", "optimal", episodes=10)
    mcplay.compare("cliff", "sarsa", seeds=2, episodes=10)
    first = [text.partition(":")[0] for text in shown if ": 0%" in text]
    assert first == ["cliff, on-policy", "cliff, prediction", "cliff, 2 runs"] and shown[-1] == ""
