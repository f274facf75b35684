"""A person's learner in a process of its own.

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
from typing import IO, Any, cast

import cloudpickle
import numpy as np

from mcplay.errors import LearnerError
from mcplay.jobs import start_python
from mcplay.learning.kernel_inputs import ActionValues
from mcplay.mdp.game import Game
from mcplay.own_code import worker
from mcplay.own_code.loading import LearnerFile
from mcplay.own_code.worker import SLOW_SECONDS, Failed, PlayedBatch, Ready, Whereabouts
from mcplay.runs.learner import Learner, Progress
from mcplay.runs.run import Run

_KEPT = 100_000  # bytes of what it has printed, the latest
_PATIENCE = 0.01  # seconds that anyone waits for an answer


class LearnerProcess(Learner):
    """It holds the table that the process last reported, and so is always free to be used."""

    plays_elsewhere = True

    def __init__(self, game: Game, file: LearnerFile, settings: Mapping[str, Any]) -> None:
        """It starts at once. The `settings` that its class does not take are left out."""
        super().__init__(file.path.name, ActionValues.knowing(np.zeros(game.shape), game.legal))
        self.game, self.file = game, file
        self.ready: Ready | None = None
        self.ended = False
        self._printed, self._place = b"", ""
        self._asked_at: float | None = time.monotonic()
        self._answers: queue.SimpleQueue[Ready | PlayedBatch | Failed] = queue.SimpleQueue()
        bare_game = dataclasses.replace(game)  # without what it has worked out and kept
        order = pickle.dumps(sys.path) + cloudpickle.dumps((bare_game, file, dict(settings)))
        self._process = start_python(worker.__name__, piped=True)
        self._orders = cast(IO[bytes], self._process.stdin)
        weakref.finalize(self, self._process.kill)
        self._reader = threading.Thread(target=self._read_printed, name="learner", daemon=True)
        self._reader.start()
        threading.Thread(target=self._converse, args=[order], name="learner", daemon=True).start()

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
        if self.ready is None and (ready := self._answer(wait)):
            self.ready, self.name = ready, ready.name
            self.policy, self.v = ready.policy, ready.v
        return self.ready is not None

    def new_run(self) -> Run:
        """Its one run, once it is loaded."""
        assert self.ready is not None
        return Run(self.game, self.ready.settings, self)

    def check_trainable(self) -> None:
        if self.ended:
            super().check_trainable()

    def play_until(self, episodes: int) -> Progress | None:
        if self._asked_at is None:
            self._asked_at = time.monotonic()
            self._order(pickle.dumps(episodes))
        played: PlayedBatch | None = self._answer(_PATIENCE)
        if played is None:
            return None
        self.values.pairs["q"], self.values.pairs["n"] = played.q, played.counts
        self.values.greedy[:], self.v = played.greedy, played.v
        return played.progress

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
