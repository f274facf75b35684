"""How the core is compiled, and a cache whose troubles never stop training."""

import contextlib
import pickle
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile

F = TypeVar("F", bound=Callable[..., Any])

# The kernels allocate nothing, so they can do without reference counts (`_nrt`), which would
# otherwise be updated for every array in every tuple at every call.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def inlined(function: F) -> F:
    """Compile a function that only other compiled functions call."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(**_OPTIONS, **options)(function)


def compiled(function: F) -> F:
    """Compile a function that Python calls too, and keep the machine code for next time."""
    if numba.config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # the generator overflows on purpose
    dispatcher = numba.njit(**_OPTIONS, forceinline=True, no_cfunc_wrapper=True)(function)
    with contextlib.suppress(RuntimeError):  # there is no folder to write a cache to
        dispatcher._cache = _ForgivingCache(function)
    return dispatcher


def bound(function: F, *example: Any) -> F:
    """`function` for arguments of just these types, without the look at each call's own."""
    if numba.config.DISABLE_JIT:
        return function
    return function.compile(tuple(map(numba.typeof, example)))  # type: ignore[attr-defined]


def awaits_caching(function: Any) -> bool:
    """Whether another process could usefully compile `function` for this one."""
    cache = getattr(function, "_cache", None)
    return isinstance(cache, _ForgivingCache) and not function.signatures and cache.is_empty()


class _CheckedFiles(IndexDataCacheFile):
    """Machine code under zlib's checksum. numba would load damaged code, and crash in it."""

    def _save_data(self, name: str, data: Any) -> None:
        super()._save_data(name, zlib.compress(self._dump(data), 1))

    def _load_data(self, name: str) -> Any:
        return pickle.loads(zlib.decompress(super()._load_data(name)))


class _ForgivingCache(FunctionCache):
    """numba's own cache raises on a damaged file or a full disk. This one compiles again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, result)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba watches a function's own file alone, and the kernels are made of one another.
        sources = sorted(Path(__file__).parent.rglob("*.py"))
        stamp = zlib.crc32(b"".join(path.read_bytes() for path in sources))
        return *super()._index_key(signature, codegen), stamp

    def is_empty(self) -> bool:
        try:
            return not self._cache_file._load_index()
        except Exception:
            return True
