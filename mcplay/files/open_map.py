"""A map that is being drawn: its earlier states, and keeping it from being lost."""

import re
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

from mcplay.errors import named
from mcplay.files import places
from mcplay.files.recovery import CopyFile
from mcplay.files.saves import Origin
from mcplay.files.writing import writing, writing_somewhere
from mcplay.games.maps.file_format import Map, to_text

_MOST_UNDONE = 1000  # changes


class OpenMap:
    def __init__(self, world: Map, path: Path, warn: Callable[[str], None]) -> None:
        """`path` is where to offer to save it. The map itself can be had again from elsewhere."""
        self.world, self.path = world, path
        self.earlier: deque[Map] = deque(maxlen=_MOST_UNDONE)
        self.later: list[Map] = []
        self._kept = self._copied = world
        self._written: Origin | None = None  # a file that a person typed may hold comments too
        self._warn = warn
        self._copy: CopyFile | None = None
        self._copier: threading.Thread | None = None

    @property
    def unsaved(self) -> bool:
        return self.world != self._kept

    def change(self, world: Map, same_stroke: bool = False) -> bool:
        """Say whether it was a change. One in the `same_stroke` is undone with the last."""
        if world == self.world:
            return False
        if not same_stroke:
            self.earlier.append(self.world)
        self.world, self.later = world, []
        return True

    def undo(self) -> None:
        self.later.append(self.world)
        self.world = self.earlier.pop()

    def redo(self) -> None:
        self.earlier.append(self.world)
        self.world = self.later.pop()

    def save(self, path: Path, force: bool = False) -> None:
        """Without `force`, it replaces only the very file that it wrote itself."""
        written = self._written
        with writing(path, lambda: force or bool(written and written.still_at(path))) as file:
            file.write(to_text(self.world).encode())
        self.path, self._written = path, Origin.of(path)
        self.let_go()

    def rescue(self) -> Path:
        """Save with nobody there to ask: and so over no file, not even its own."""
        text = to_text(self.world).encode()
        path = writing_somewhere(lambda file: file.write(text), self.path, "map")
        self.let_go()
        return path

    def let_go(self) -> None:
        """The map as it stands has been saved, or given up."""
        self._kept = self._copied = self.world
        if self._copy:
            self._copy.remove()
        self._copy = None

    def keep_copy(self) -> None:
        """Bring the recovery copy up to date. The writing goes on behind, on another thread."""
        if self.world is self._copied or (self._copier and self._copier.is_alive()):
            return
        if not self.unsaved:
            self.let_go()
            return
        self._copied, self._copy = self.world, self._copy or CopyFile(self.path.name)
        self._copier = threading.Thread(
            target=self._write_copy, args=(self._copy, self.world), name="recovery"
        )
        self._copier.start()

    def _write_copy(self, copy: CopyFile, world: Map) -> None:
        try:
            copy.write(lambda file: file.write(to_text(world).encode()))
        except Exception as error:  # whatever goes wrong here, drawing must go on
            self._warn(f"No recovery copy of this map is being kept. {named(error)}.")


def usual_path(name: str, file: Path | None = None) -> Path:
    """Where to offer to save a map: in its `file` if that can hold rules, or under a free name."""
    if file and file.suffix.lower() == places.MAP_SUFFIX:
        return file
    if file:
        return places.unused(file.with_suffix(places.MAP_SUFFIX))
    plain = re.sub(r"\W+", "-", name[:80].replace(places.MAP_SUFFIX, "")).strip("-")
    return places.unused(places.maps_folder() / (plain + places.MAP_SUFFIX))
