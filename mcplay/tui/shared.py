"""What every screen may ask of the app: to remember, to keep work safe, and to speak."""

import contextlib
import dataclasses
from collections.abc import Callable, Generator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import App

from mcplay.errors import named
from mcplay.paths import map_file
from mcplay.storage.preferences import preferences_store
from mcplay.words import printable

if TYPE_CHECKING:
    from mcplay.jobs import Job
    from mcplay.mdp.game import Game
    from mcplay.storage.autosave import Autosave
    from mcplay.storage.record import RecordBook

_MAPS_REMEMBERED = 10
_LOOK_SECONDS = 0.5  # between two looks at whether a recovery copy is due


class SharedApp(App[None], inherit_bindings=False):
    def __init__(self, saves: str | None) -> None:
        super().__init__()
        self.saves = saves
        self.jobs: list[Job[Any]] = []
        self.open_work: dict[Autosave, Callable[[], object]] = {}  # and what renews its copy
        self.lost_work = False
        self.farewell: list[str] = []  # to print once the terminal is back
        self._warned: set[str] = set()
        self._held_back: list[Callable[[], object]] | None = []  # None once a frame is out
        self._open_batches = 0
        self._refusing = False
        self._preferences_file = preferences_store(self.warn_once)
        self.preferences = self._preferences_file.read()

    @cached_property
    def records(self) -> "RecordBook":
        from mcplay.storage.record import RecordBook  # Home's first frame does without it

        return RecordBook(self.warn_once)

    def read_styles(self, folder: Path) -> None:
        """Those of a feature's folder, once one of its screens needs them."""
        for path in folder.glob("*.tcss"):
            if not self.stylesheet.has_source(str(path)):
                self.stylesheet.read(path)
                self.stylesheet.parse()

    def after_first_frame(self, work: Callable[[], object]) -> None:
        """Keep work from delaying the start. `call_after_refresh` calls too early for that."""
        if self._held_back is None:
            work()
        else:
            self._held_back.append(work)

    @contextlib.contextmanager
    def batch_update(self) -> Generator[None, None, None]:
        self._open_batches += 1
        try:
            with super().batch_update():
                yield
        finally:
            self._open_batches -= 1

    def post_display_hook(self) -> None:
        if self._held_back is not None and not self._open_batches:  # a batch drops its frames
            held_back, self._held_back = self._held_back, None
            for work in held_back:
                work()

    def on_mount(self) -> None:
        self.set_interval(_LOOK_SECONDS, self._keep_copies)

    def on_unmount(self) -> None:
        self.keep_everything()

    def look_after(self, work: "Autosave", keep_copy: Callable[[], object] | None = None) -> None:
        """Keep it from being lost. `keep_copy` is for work that only another thread may touch."""
        self.open_work[work] = keep_copy or work.keep_copy

    def let_go(self, work: "Autosave") -> None:
        """It has been saved or given up."""
        self.open_work.pop(work, None)
        work.drop_copy()

    def _keep_copies(self) -> None:
        for work, keep_copy in self.open_work.items():
            if work.needs_copying:
                keep_copy()

    def keep_everything(self) -> None:
        """At the very end: stop all jobs, and rescue whatever is neither saved nor given up."""
        for job in self.jobs:
            job.cancel()
        for job in self.jobs:
            job.wait(2)
        failures = self.rescue()
        self.open_work.clear()  # without `let_go`, as a recovery copy may be all that is left
        self.farewell += failures
        self.lost_work |= bool(failures)
        self.records.close()

    def rescue(self) -> list[str]:
        """Write down all unsaved work, which must hold still. Return what failed, in sentences."""
        from mcplay.storage.recovery import note_rescues

        failures, rescued = [], []
        for work in [one for one in self.open_work if one.unsaved]:
            worth_continuing = work.costly  # else Continue stays with what it had
            try:
                path = work.rescue()
            except Exception as error:  # whatever went wrong, the rest must have their turn
                failures.append(f"Your {work.NOUN} could not be saved. {named(error)}.")
            else:
                self.farewell.append(f"Your {work.NOUN} is saved in {path}")
                rescued.append(path)
                if worth_continuing:
                    self.remember_work(work, path)
        note_rescues(rescued)
        return failures

    def enlist(self, job: "Job[Any]") -> None:
        """Start a job, which is then sure to be cancelled at the end."""
        self.jobs = [*(known for known in self.jobs if known.running), job]
        job.start()

    def prefer(self, **changes: Any) -> None:
        """Change some preferences, now and for next time."""
        if dataclasses.replace(self.preferences, **changes) != self.preferences:
            vars(self.preferences).update(changes)
            self._preferences_file.update(lambda saved: vars(saved).update(changes))

    def take_up_preferences(self) -> None:
        """Another app may have changed what there is to continue."""
        saved = self._preferences_file.read()
        self.preferences.last, self.preferences.maps = saved.last, saved.maps

    def remember(self, screen: str, game: "Game") -> None:
        """Have Home offer to continue with "play" or "watch" on this game, if it can be made."""
        if game.recipe and (file := map_file(game.recipe.source)):
            self.remember_map(screen, file.absolute(), *game.recipe.pairs)
        elif game.recipe:
            self._prefer_soon(last=[screen, game.recipe.source, *game.recipe.pairs])

    def remember_map(self, screen: str, path: Path, *options: str) -> None:
        """As `remember`, and Home lists the map from now on."""
        maps = list(dict.fromkeys([str(path), *self.preferences.maps]))[:_MAPS_REMEMBERED]
        self._prefer_soon(last=[screen, str(path), *options], maps=maps)

    def remember_save(self, path: Path) -> None:
        self._prefer_soon(last=["resume", str(path)])

    def remember_work(self, work: "Autosave", path: Path) -> None:
        if work.NOUN == "map":
            self.remember_map("edit", path)
        else:
            self.remember_save(path)

    def follow_rename(self, old: Path, new: Path) -> None:
        """Whatever was remembered of a save or a map holds under its new name."""

        def followed(word: str) -> str:
            return str(new) if word == str(old) else word

        game, maps, last = self.preferences.game, self.preferences.maps, self.preferences.last
        self.prefer(
            game=followed(game), maps=list(map(followed, maps)), last=list(map(followed, last))
        )

    def _prefer_soon(self, **changes: Any) -> None:
        self.after_first_frame(lambda: self.prefer(**changes))

    def say(self, text: str, seconds: float = 4) -> None:
        self._refusing = False
        self.clear_notifications()
        self.notify(printable(text), timeout=seconds, markup=False)

    def refuse(self, text: str, seconds: float = 4) -> None:
        """Say why a key did nothing. The next key takes that away, as it may no longer be true."""
        self.say(text, seconds)
        self._refusing = True

    def drop_refusal(self) -> None:
        if self._refusing:
            self._refusing = False
            self.clear_notifications()

    def complain(self, text: str) -> None:
        self.drop_refusal()
        self.notify(printable(text), severity="error", timeout=8, markup=False)

    def warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.complain(text)
