"""The real command in a real terminal: starting, signals and getting the shell back."""

import os
import re
import select
import subprocess
import sys
import time

import pytest

import mcplay

pty = pytest.importorskip("pty")


class Terminal:
    def __init__(self, *arguments, **environment):
        self.screen, terminal = pty.openpty()
        sized = {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "mcplay", *arguments],
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            env=os.environ | sized | environment,
            start_new_session=True,
        )
        os.close(terminal)
        self.shown = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def sees(self, text):
        deadline = time.monotonic() + 90
        while text.encode() not in self.shown:
            assert select.select([self.screen], [], [], deadline - time.monotonic())[0], self.shown
            self.shown += os.read(self.screen, 65536)

    def press(self, keys):
        os.write(self.screen, keys.encode())


@pytest.mark.parametrize("line", ["", "play blackjack", "watch cliff", "match cliff"])
def test_with_no_terminal_it_says_so(cli, line):
    assert "needs a terminal" in cli(*line.split()).refusal


def test_in_a_notebook_cell_it_says_what_to_do_instead():
    with Terminal(TERM="xterm-color", GIT_PAGER="cat") as cell:  # as Jupyter runs `!mcplay`
        cell.sees("cannot run in a notebook cell. Run mcplay in a terminal")
        assert cell.process.wait(60) == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("play blakjack", "blackjack"),
        ("play Blackjack-v1 --game-option max_episode_steps=5", "can be watched, but not played"),
        ("watch", "Name a game"),
        ("watch cliff --epsilon 2", "from 0 to 1"),
        ("watch cliff --race sarsa,nope", "nope"),
        ("watch cliff --race sarsa --method sarsa", "does not go with --race"),
        ("watch cliff --behavior random", "needs --policy"),
        ("watch cliff --policy optimal --alpha 0.1", "does not go with --policy"),
        ("watch blackjack --policy dealer --behavior stick-20", "does not cover"),
        ("match blackjack --agent nobody", "no such save"),
        ("match blackjack --agent walker", "cannot play blackjack"),
        ("match cliff --opponent wizard", "wizard"),
    ],
)
def test_bad_input_is_refused_before_the_app_opens(cli, line, cause):
    mcplay.train("cliff", episodes=1).save("walker")
    assert cause in cli(*line.split()).refusal


@pytest.mark.parametrize("ending", ["closed", "SIGTERM", "ctrl+c"])
def test_a_watched_run_survives_and_resumes_exactly(ending):
    with Terminal("watch", "blackjack", "--episodes", "1e11", "--seed", "9") as terminal:
        terminal.sees("▶ 1×")
        terminal.press("f")
        terminal.sees("▶ flat out")
        terminal.shown = b""
        terminal.sees("M/s")
        if ending == "closed":
            os.close(terminal.screen)  # with no SIGHUP, as it is not the controlling terminal
        else:
            terminal.press("\x03") if ending == "ctrl+c" else terminal.process.terminate()
            terminal.sees("Your run is saved in")
        assert terminal.process.wait(60) == {"closed": 129, "SIGTERM": 143, "ctrl+c": 0}[ending]
    kept = mcplay.load("blackjack-on-policy").train(1000)
    assert kept.episodes > 100_000
    assert kept.q.tobytes() == mcplay.train("blackjack", episodes=kept.episodes, seed=9).q.tobytes()


def test_keys_answer_during_the_first_compile_and_quitting_stops_it(tmp_path):
    with Terminal("watch", "cliff", NUMBA_CACHE_DIR=str(tmp_path / "cache")) as terminal:
        terminal.sees("Compiling the core")
        terminal.press("3")
        terminal.sees("log scale")
        terminal.press("q")
        terminal.sees("\x1b[?1049l")  # the shell's screen again
        assert terminal.process.wait(60) == 0
        with pytest.raises(ProcessLookupError):
            os.killpg(terminal.process.pid, 0)
    assert not list(tmp_path.rglob("*.train-*.nbc"))


def test_without_colour_nothing_is_coloured():
    with Terminal(
        "watch", "blackjack", "--episodes", "99", NO_COLOR="1", COLORTERM="truecolor"
    ) as t:
        t.sees("unvisited")
        t.press("f")
        t.sees("done")
        t.sees("*")  # a wrong cell's mark, which needs no colour
        colors = set(re.findall(rb"[34]8;2;(\d+);(\d+);(\d+)[;m]", t.shown))
        assert colors and all(red == green == blue for red, green, blue in colors)
