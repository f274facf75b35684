"""What only a real process shows: its imports, its pipes and its terminal."""

import os
import subprocess
import sys

import numpy as np
import pytest

import mcplay

MCPLAY = [sys.executable, "-m", "mcplay"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def test_light_commands_load_neither_numba_nor_textual():
    mcplay.train("cliff", episodes=10).save("a")
    mcplay.train("Taxi", episodes=10).save("b")
    script = """
import sys
from mcplay.cli import mcplay
for line in ("--help", "train --help", "list", "solve blackjack", "score a", "show a", "show b"):
    assert not mcplay.main(line.split(), standalone_mode=False)
    assert not {"numba", "textual"} & set(sys.modules), line
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@posix
@pytest.mark.parametrize("line", ["solve blackjack --all", "--help"])
def test_a_closed_pipe_is_no_error(line):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*MCPLAY, *line.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""


@pytest.mark.parametrize("encoding", ["ascii", "latin-1"])
def test_a_terminal_that_is_not_utf_8(encoding):
    mcplay.train("cliff", "q-learning", 5000).save("崖")
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run([*MCPLAY, "show", "崖"], capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"> " * 11 + b"v" in done.stdout
    assert b"-13 (exact)" in done.stdout


@posix
def test_the_terminal_closes_under_a_long_run():
    import pty
    import signal

    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*MCPLAY, "train", "blackjack", "--episodes", "1e11", "--save", "long"],
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        try:
            os.close(terminal)
            shown = b""
            while shown.count(b"blackjack, on-policy") < 2:  # the progress bar has been redrawn
                shown += os.read(screen, 1024)
            os.close(screen)
            process.send_signal(signal.SIGHUP)
            process.wait(60)
        finally:
            process.kill()
    kept = mcplay.load("long").train(10)
    assert np.array_equal(kept.q, mcplay.train("blackjack", episodes=kept.episodes).q)
