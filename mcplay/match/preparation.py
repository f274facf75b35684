"""Getting an opponent ready on a thread, while a screen goes on answering keys."""

from collections.abc import Callable
from typing import Generic, TypeVar

from mcplay.errors import McplayError, named
from mcplay.match.terms import Progress
from mcplay.training.run import Run
from mcplay.training.trainer import Trainer

R = TypeVar("R")


class Preparation(Trainer[Run, None], Generic[R]):
    """One job. It is a trainer so that it compiles the core, and is stopped, as they all are."""

    def __init__(
        self, job: Callable[[Progress], R], changed: Callable[[], object], like: Run | None
    ) -> None:
        """If the job trains, it trains runs that are `like` this one. `changed` follows news."""
        super().__init__([like] if like else [], 1, lambda *_: None, changed, paused=True)
        self._percent = 0
        self._outcome = self.call(lambda: self._do(job))

    @property
    def result(self) -> R | None:
        """None until it is ready."""
        if not self._outcome.done():
            return None
        if error := self._outcome.exception():
            raise McplayError(named(error))
        return self._outcome.result()

    @property
    def status(self) -> str:
        if self.frame and self.frame.compiling and not self._percent:
            return "Compiling the learner. This takes a few seconds, once."
        return f"Training: {self._percent}%" if self.simulations else "Getting ready…"

    def _do(self, job: Callable[[Progress], R]) -> R | None:
        self.prepare()
        result = None if self._stopping else job(self._go_on)
        return None if self._stopping else result

    def _go_on(self, share: float) -> bool:
        if int(100 * share) >= self._percent + 5:
            self._percent = int(100 * share)
            self._published()
        return not self._stopping
