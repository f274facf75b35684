"""What the screens that can run a person's learners share: reloading them, and their output."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import work

from mcplay.api.side_by_side import Lineup
from mcplay.errors import LearnerError, McplayError
from mcplay.own_code.process import LearnerProcess
from mcplay.reports.run_report import Snapshot
from mcplay.runs.run import Run
from mcplay.storage.autosave import OpenRun
from mcplay.tui.pictures.sheet import Part, Sheet, clip
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.watch.live import Live
from mcplay.tui.watch.printed import Printed, lines_of


class OwnCode(Live[Run, Snapshot]):
    BINDINGS: ClassVar[Bindings] = [
        quiet_key("r", "restart", "Restart", "Begin again with the same settings."),
        key("r", "reload", "Reload", "Load your file again, and begin afresh with it."),
        key("p", "printed", "Output", "Read what your learner has printed, and its error."),
    ]
    lineup: Lineup

    def __init__(self) -> None:
        super().__init__()
        self.processes: list[LearnerProcess] = []
        self._loading: list[LearnerProcess] = []
        self._error_shown = False

    def take_up_lineup(self, lineup: Lineup, runs: Sequence[Run]) -> None:
        """Show these new runs in the place of the present ones."""
        raise NotImplementedError

    def on_mount(self) -> None:
        self.set_interval(0.25, self._look_in)

    def on_unmount(self) -> None:
        for process in (*self.processes, *self._loading):
            process.end()

    def train(
        self,
        simulations: Sequence[Run],
        goal: int,
        open_runs: Sequence[OpenRun] = (),
        paused: bool = False,
    ) -> None:
        super().train(simulations, goal, open_runs, paused)
        for process in self.processes:
            process.end()
        self.processes = [r.learner for r in simulations if isinstance(r.learner, LearnerProcess)]
        self._error_shown = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == ("restart" if self.lineup.learners else "reload"):  # they share a key
            return False
        return super().check_action(action, parameters)

    def why_not(self, action: str) -> str:
        if action == "printed" and not self.lineup.learners:
            return "No learner of yours is running. mcplay starter writes one."
        return super().why_not(action)

    def action_reload(self) -> None:
        self.begin_with(self.lineup)

    action_restart = action_reload

    def action_printed(self) -> None:
        failed = self.frame if self.frame and self.frame.state == "failed" else None
        error = [(failed.traceback, ""), (failed.error, "bold error")] if failed else []
        self._show_output(self.processes, error)

    @work(exclusive=True, group="loading")
    async def begin_with(self, lineup: Lineup) -> None:
        """The present runs go on until the new learners have loaded, and stay if they cannot.

        This is no conversation, as a file may never finish loading and `q` must still quit.
        """
        loading: list[LearnerProcess] = []
        try:
            loading = self._loading = lineup.start_learners()
            self.redraw()
            while not all(one.is_loaded() for one in loading) or self._busy or not self.is_active:
                await asyncio.sleep(0.02)
            runs = lineup.runs(loading)
            self.converse(partial(self._replace_with, lineup, runs, loading))
            loading = []
        except McplayError as error:
            traceback = error.traceback if isinstance(error, LearnerError) else ""
            kept = "Nothing was restarted: what had been learned is still there."
            if self.is_active:
                self._show_output(
                    loading, [(traceback, ""), (str(error), "bold error"), (kept, "")]
                )
            else:
                self.app.complain(f"{error} {kept}")
        finally:
            for process in loading:
                process.end()

    async def _replace_with(
        self, lineup: Lineup, runs: Sequence[Run], loaded: list[LearnerProcess]
    ) -> None:
        try:
            await self.start_afresh(partial(self.take_up_lineup, lineup, runs))
        finally:
            self._loading = []
            for process in loaded:
                if process not in self.processes:  # the person chose to stay
                    process.end()

    def _show_output(self, processes: Sequence[LearnerProcess], error: list[Part]) -> None:
        def read() -> list[Part]:
            texts: list[Part] = []
            for process in processes:
                if len(processes) > 1 and process.printed:
                    texts.append((f"{process.name} printed:", "bold primary"))
                texts.append((process.printed, "muted" if error else ""))
            return texts + error

        names = ", ".join(process.file.path.name for process in processes) or "your learner"
        title = f"Error in {names}" if error else f"Output of {names}"
        self.app.push_screen(Printed(title, read), self.perform)

    def _look_in(self) -> None:
        """A learner that hangs or only prints sends no frame."""
        if not self.lineup.learners or not self.is_active:
            return
        self.redraw("remarks")
        if self.frame and self.frame.traceback and not self._error_shown and not self._busy:
            self._error_shown = True
            self.action_printed()

    def paint_remarks(self, sheet: Sheet) -> None:
        if loading := [one for one in self._loading if not one.ended]:
            delay = next((one.delay for one in loading if one.delay), "")
            sheet.wrap(0, 0, sheet.width, delay or f"Loading {loading[0].name}…", "accent")
        elif delay := next((one.delay for one in self.processes if one.delay), ""):
            sheet.wrap(0, 0, sheet.width, f"{delay} r reloads the file.", "error")
        else:
            super().paint_remarks(sheet)
            self._paint_last_printed(sheet)

    def _paint_last_printed(self, sheet: Sheet) -> None:
        """On the last row, if the remarks have left that free."""
        lines = [line for one in self.processes for line in lines_of(one.printed[-1000:])[-1:]]
        if lines and not "".join(sheet.text[-1]).strip():
            parts = [("p ", "accent"), (clip(lines[-1], sheet.width - 2), "muted")]
            sheet.link(0, sheet.height - 1, parts, "printed")
