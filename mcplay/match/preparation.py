"""Getting an opponent ready in the background, while a screen goes on answering keys."""

from collections.abc import Callable
from typing import TypeVar

from mcplay.jobs import Job
from mcplay.match.terms import Progress
from mcplay.runs import warm_up
from mcplay.runs.run import Run

R = TypeVar("R")


def preparing(
    make: Callable[[Progress], R], changed: Callable[[], object], like: Run | None
) -> Job[R]:
    """A job that has yet to start. If `make` trains, it trains runs that are `like` this one."""

    def work(job: Job[R]) -> R:
        def compiling() -> bool:
            job.report("Compiling the learner. This takes a few seconds, once.")
            return not job.cancelled

        def go_on(share: float) -> bool:
            if like:
                job.report(f"Training: {5 * int(20 * share)}%")
            return not job.cancelled

        if like and not warm_up.prepare([like], compiling):
            raise InterruptedError  # it was cancelled, so nobody hears of this
        return make(go_on)

    job = Job("preparation", work, lambda _: changed())
    job.status = "Training: 0%" if like else "Getting ready…"
    return job
