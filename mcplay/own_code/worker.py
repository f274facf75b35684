"""The process in which the app runs a person's learner. `process.py` is the other end.

Orders come pickled on stdin and answers go back on stdout. All that is printed goes to stderr.
"""

import os
import pickle
import queue
import sys
import threading
import time
import traceback
from typing import Any, NamedTuple

import numpy as np

from mcplay.errors import LearnerError, named
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.own_code.loading import LearnerFile, options_of
from mcplay.own_code.plain_learner import OF_THE_RUN, learner_run
from mcplay.runs.history import History, next_checkpoint
from mcplay.runs.learner import Progress

SLOW_SECONDS = 2.0
_REPORT_SECONDS = 0.05


class Ready(NamedTuple):
    name: str
    settings: Settings
    takes: tuple[str, ...]
    policy: np.ndarray | None
    v: np.ndarray | None


class PlayedBatch(NamedTuple):
    progress: Progress
    q: np.ndarray
    counts: np.ndarray
    greedy: np.ndarray
    v: np.ndarray | None


class Whereabouts(NamedTuple):
    place: str  # as in: line 23 of mine.py, in act


class Failed(NamedTuple):
    message: str
    traceback: str = ""


class _Checkpoints(History):
    """They are passed on, for the app to score."""

    def __init__(self, own: History) -> None:
        super().__init__(own.measure, own.gamma)
        self.new: list[tuple[np.ndarray, ...]] = []

    def record(self, totals: np.ndarray, greedy: np.ndarray, estimates: np.ndarray) -> None:
        self.new.append((totals.copy(), greedy.copy(), estimates.copy()))


class _Worker:
    def __init__(self) -> None:
        # The person's code must reach neither pipe, not even from a library written in C.
        self._orders, self._answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._goals: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._sending = threading.Lock()

    def work(self) -> None:
        try:
            sys.path[:] = pickle.load(self._orders)  # the game may come from a module on it
            game, file, settings = pickle.load(self._orders)
            threading.Thread(target=self._listen, daemon=True).start()
            threading.Thread(target=self._tell_whereabouts, args=[file], daemon=True).start()
            self._learn(game, file, settings)
        except Exception as error:  # a stepped environment can raise anything
            theirs = error.traceback if isinstance(error, LearnerError) else ""
            self._send(Failed(named(error), theirs))

    def _learn(self, game: Game, file: LearnerFile, settings: dict[str, Any]) -> None:
        made = file.load()
        takes = (*OF_THE_RUN, *options_of(made))
        taken = {name: value for name, value in settings.items() if name in takes}
        run = learner_run(game, file if file.plain_name else made, **taken)
        run.history = checkpoints = _Checkpoints(run.history)
        self._send(Ready(run.method, run.settings, takes, run.learner.policy, run.learner.v))
        reading = 0.0
        while True:
            until, began = self._goals.get(), time.monotonic()
            # Report at each checkpoint, so that little is lost if the learner then hangs.
            until = min(until, next_checkpoint(run.episodes))
            # Reading a large q is slow, and is then done less often.
            due = began + max(_REPORT_SECONDS, 5 * reading)
            try:
                while run.episodes < until and time.monotonic() < due:
                    run.advance(until)
                played = time.monotonic()
                run.learner.catch_up()
                reading = time.monotonic() - played
            finally:  # after an error too, so that the work so far is kept
                pairs, greedy = run.learner.values.pairs, run.learner.values.greedy
                progress = Progress(run.totals, checkpoints.new, run.seconds)
                self._send(PlayedBatch(progress, pairs["q"], pairs["n"], greedy, run.learner.v))
                checkpoints.new = []

    def _listen(self) -> None:
        try:
            while True:
                self._goals.put(pickle.load(self._orders))
        finally:  # the app has gone, perhaps while the learner is in a loop
            os._exit(0)

    def _tell_whereabouts(self, file: LearnerFile) -> None:
        while True:
            time.sleep(SLOW_SECONDS / 2)
            frame = sys._current_frames()[threading.main_thread().ident or 0]
            stack = traceback.extract_stack(frame)
            if own := [call for call in stack if call.filename == str(file.whole_path)]:
                inside = "" if own[-1].name == "<module>" else f", in {own[-1].name}"
                self._send(Whereabouts(f"line {own[-1].lineno} of {file.path.name}{inside}"))

    def _send(self, answer: object) -> None:
        with self._sending:
            pickle.dump(answer, self._answers)
            self._answers.flush()


def main() -> None:
    _Worker().work()
