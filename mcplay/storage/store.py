"""A small JSON file that several open apps can share, and that is never lost to damage."""

import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from mcplay.errors import McplayError, reason
from mcplay.storage import places

T = TypeVar("T")
_PATIENCE = 2  # seconds to wait for another app to finish writing


class Store(Generic[T]):
    """`decode` makes a T of the JSON, of `{}` at first, and raises if it is not as it should be.

    Each of `migrations` turns one format's contents into the next one's, from format 1 on. A file
    in a still later format is left as it is, and another is kept beside it.
    """

    def __init__(
        self,
        name: str,
        decode: Callable[[Any], T],
        encode: Callable[[T], Any],
        warn: Callable[[str], None],
        migrations: Sequence[Callable[[Any], Any]] = (),
    ) -> None:
        self.path = places.data_folder() / f"{name}.json"
        self._decode, self._encode, self._warn = decode, encode, warn
        self._migrations, self._format = migrations, len(migrations) + 1
        self._lock = self.path.with_suffix(".lock")
        self._beside = self.path.with_stem(f"{name}-format-{self._format}")

    def read(self) -> T:
        """The contents. If they cannot be had, warn and give empty ones."""
        try:
            return self._parse()
        except _DamagedError:
            return self.update(lambda _: None) or self._decode({})
        except OSError as error:
            self._warn(f"Cannot read {self.path}: {reason(error)}.")
            return self._decode({})

    def update(self, change: Callable[[T], None]) -> T | None:
        """Apply `change` to what is in the file now, which another app may have added to.

        Return the new contents, or warn and return None.
        """
        from mcplay.storage.writing import writing  # the app reads one before its first frame

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._locked():
                contents = self._parse_or_set_aside()
                change(contents)
                whole = {"format": self._format, "contents": self._encode(contents)}
                with writing(self.path, force=True) as file:
                    file.write(json.dumps(whole).encode())
                return contents
        except McplayError as error:
            self._warn(str(error))
        except OSError as error:
            self._warn(f"Cannot write {self.path}: {reason(error)}.")
        return None

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, SoftFileLock

        try:
            held = FileLock(self._lock).acquire(_PATIENCE)
        except NotImplementedError:  # an older filelock, on a file system that has no flock
            held = SoftFileLock(self._lock.with_suffix(".soft-lock")).acquire(_PATIENCE)
        with held:
            yield

    def _parse(self) -> T:
        try:
            whole = json.loads(self.path.read_bytes())
            if whole["format"] > self._format and self.path != self._beside:
                self._warn(
                    f"{self.path.name} is from a newer mcplay, and is left as it is. "
                    f"This one uses {self._beside.name}."
                )
                self.path = self._beside
                return self._parse()
            if not 1 <= whole["format"] <= self._format:
                raise _DamagedError
            contents = whole["contents"]
            for migrate in self._migrations[whole["format"] - 1 :]:
                contents = migrate(contents)
            return self._decode(contents)
        except FileNotFoundError:
            return self._decode({})
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise _DamagedError from error

    def _parse_or_set_aside(self) -> T:
        from mcplay.storage.writing import move

        try:
            return self._parse()
        except _DamagedError:
            aside = places.unused(self.path.with_stem(f"{self.path.stem}-damaged"))
            move(self.path, aside)
            self._warn(f"{self.path.name} could not be understood. It is kept as {aside}.")
            return self._decode({})


class _DamagedError(Exception):
    pass
