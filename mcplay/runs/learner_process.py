"""A person's learner in a process of its own, and a run that mirrors it.

Unlike a thread, a process can be left to hang, ended at any moment, and loaded afresh with all that
it imports. Nothing that it prints can reach the screen, and nothing here waits long for it.
"""

import contextlib
import dataclasses
import os
import pickle
import queue
import sys
import threading
import time
import weakref
from collections.abc import Mapping
from typing import IO, Any, Self, cast

import cloudpickle
import numpy as np

from mcplay.jobs import start_python
from mcplay.learning.kernel_inputs import ActionValues
from mcplay.mdp.game import Game
from mcplay.runs import learner_worker
from mcplay.runs.learner import Learner
from mcplay.runs.learner_code import LearnerError, LearnerFile
from mcplay.runs.learner_worker import SLOW_SECONDS, Failed, Progress, Ready, Whereabouts
from mcplay.runs.run import Run

_KEPT = 100_000  # bytes of what it has printed, the latest
_PATIENCE = 0.01  # seconds that anyone waits for an answer


class LearnerProcess:
    """It starts at once. The `settings` that its class does not take are left out."""

    def __init__(self, game: Game, file: LearnerFile, settings: Mapping[str, Any]) -> None:
        self.game, self.file = game, file
        self.ready: Ready | None = None
        self.ended = False
        self._printed, self._place = b"", ""
        self._asked_at: float | None = time.monotonic()
        self._answers: queue.SimpleQueue[Ready | Progress | Failed] = queue.SimpleQueue()
        bare_game = dataclasses.replace(game)  # without what it has worked out and kept
        order = pickle.dumps(sys.path) + cloudpickle.dumps((bare_game, file, dict(settings)))
        self._process = start_python(learner_worker.__name__, piped=True)
        self._orders = cast(IO[bytes], self._process.stdin)
        weakref.finalize(self, self._process.kill)
        self._reader = threading.Thread(target=self._read_printed, name="learner", daemon=True)
        self._reader.start()
        threading.Thread(target=self._converse, args=[order], name="learner", daemon=True).start()

    @property
    def name(self) -> str:
        return self.ready.name if self.ready else self.file.path.name

    @property
    def takes(self) -> tuple[str, ...]:
        """The settings that it has, once it is loaded."""
        return self.ready.takes if self.ready else ()

    @property
    def printed(self) -> str:
        return self._printed.decode("utf-8", "replace")

    @property
    def is_in_own_code(self) -> bool:
        """As opposed to still importing mcplay."""
        return bool(self._place)

    @property
    def delay(self) -> str:
        """A sentence about it if it has been silent for long, and else nothing."""
        asked_at = self._asked_at
        seconds = 0 if asked_at is None or self.ended else time.monotonic() - asked_at
        if seconds < SLOW_SECONDS or not self._answers.empty():
            return ""
        doing = "on one episode" if self.ready else "loading"
        place = f" It is at {self._place}." if self._place else ""
        return f"{self.name} has spent {seconds:.0f} s {doing}.{place}"

    def is_loaded(self, wait: float = 0) -> bool:
        """Raise if it cannot be loaded."""
        self.ready = self.ready or self._answer(wait)
        return self.ready is not None

    def play(self, until: int) -> Progress | None:
        """Have it play towards that many episodes. None if it has nothing to report yet."""
        if self._asked_at is None:
            self._asked_at = time.monotonic()
            self._order(pickle.dumps(until))
        return self._answer(_PATIENCE)

    def end(self) -> None:
        self.ended = True
        self._process.kill()

    def _answer(self, wait: float) -> Any:
        try:
            answer = self._answers.get(timeout=wait)
        except queue.Empty:
            return None
        self._asked_at, self._place = None, ""
        if isinstance(answer, Failed):
            error = LearnerError(answer.message)
            error.traceback = answer.traceback
            raise error
        return answer

    def _order(self, order: bytes) -> None:
        with contextlib.suppress(OSError, ValueError):  # it has ended, and an answer says why
            self._orders.write(order)
            self._orders.flush()

    def _converse(self, first_order: bytes) -> None:
        self._order(first_order)
        answer = None
        answers = cast(IO[bytes], self._process.stdout)
        with answers, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while not isinstance(answer := pickle.load(answers), Failed):
                if isinstance(answer, Whereabouts):
                    self._place = answer.place
                else:
                    self._answers.put(answer)
        with contextlib.suppress(OSError):
            self._orders.close()
        status = self._process.wait()
        self._reader.join(0.5)  # so that its last words are there to be shown with the error
        crash = Failed(f"Python stopped with status {status} while it was running {self.name}")
        self._answers.put(answer if isinstance(answer, Failed) else crash)

    def _read_printed(self) -> None:
        with cast(IO[bytes], self._process.stderr) as stream:
            while more := os.read(stream.fileno(), _KEPT):
                self._printed = (self._printed + more)[-_KEPT:]
                time.sleep(0.02)  # a print at every step must not keep the app busy


class ProcessRun(Run):
    """It holds the table that the process last reported, and so is always free to be used."""

    def __init__(self, process: LearnerProcess) -> None:
        game, ready = process.game, process.ready
        assert ready is not None
        nothing = ActionValues.knowing(np.zeros(game.shape), game.legal)
        super().__init__(game, ready.settings, Learner(ready.name, nothing))
        self.process: LearnerProcess | None = process

    def check_trainable(self) -> None:
        if self.process is None or self.process.ended:
            super().check_trainable()

    def prepare(self) -> None:
        self.check_trainable()

    def advance(self, until: int) -> None:
        self.check_trainable()
        assert self.process is not None
        if self.episodes < until and (progress := self.process.play(until)):
            values = self.learner.values
            values.pairs["q"], values.pairs["n"] = progress.q, progress.counts
            values.greedy[:], self.totals[:] = progress.greedy, progress.totals
            for totals, greedy in progress.checkpoints:
                self.history.record(totals, greedy)
            self.seconds, self.known_score = progress.seconds, None

    def copy(self) -> Self:
        twin = super().copy()
        twin.process = None
        return twin
