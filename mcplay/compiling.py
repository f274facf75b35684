"""How kernels are compiled, and a cache whose troubles never stop training.

numba's own cache watches only the file that a function is in, raises on a damaged index or a full
disk, and crashes in damaged machine code. Mending that takes some of its private names. Where a
numba lacks them, kernels are compiled afresh in each process.
"""

import contextlib
import gc
import hashlib
import inspect
import pickle
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.compiler import Compiler
from numba.extending import is_jitted, register_jitable

F = TypeVar("F", bound=Callable[..., Any])


def inlined(function: F) -> F:
    """Let compiled functions call this one, which must allocate nothing.

    `njit` would compile it again for each constant that it is called with.
    """
    return register_jitable(**_options(_nrt=False, forceinline=True))(function)


def compiled(function: F) -> F:
    """Compile a function that Python calls too, and keep the machine code for next time.

    It must allocate nothing. So it can do without reference counts (`_nrt`), which would otherwise
    be updated for every array in every tuple at every call.
    """
    return _cached(function, _nrt=False, forceinline=True)


def bound(function: F, *example: Any) -> F:
    """`function` for arguments of just these types, without the look at each call's own."""
    if numba.config.DISABLE_JIT:
        return function
    return function.compile(tuple(map(numba.typeof, example)))  # type: ignore[attr-defined]


def awaits_caching(function: Any) -> bool:
    """Whether another process could usefully compile `function` for this one."""
    files = getattr(getattr(function, "_cache", None), "_cache_file", None)
    return isinstance(files, _CheckedFiles) and not function.signatures and files.is_empty()


def fingerprint(function: Callable[..., Any]) -> str:
    """A hash of all the code and constants that go into a kernel, and of nothing else.

    It is of what is loaded, since a file may have been edited after it was imported.
    """
    return hashlib.sha256("\n".join(_ingredients(function, set())).encode()).hexdigest()


def _options(**tuning: bool) -> dict[str, Any]:
    """`tuning` changes only speed, so an option that this numba does not have is left out."""
    try:
        from numba.core.cpu import CPUTargetOptions as known
    except ImportError:
        known = None
    tuning["no_cfunc_wrapper"] = True
    options = {name: value for name, value in tuning.items() if hasattr(known, name)}
    return options | {"error_model": "numpy", "pipeline_class": _QuickCompiler}


class _QuickCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        """Compiling makes millions of objects that it keeps, so looking for garbage is wasted."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


def _cached(function: F, **tuning: bool) -> F:
    if numba.config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # the generator overflows on purpose
    kernel: Any = numba.njit(nogil=True, **_options(**tuning))(function)
    with contextlib.suppress(Exception):  # no folder to write to, or numba's insides have changed
        kernel._cache = _forgiving_cache(kernel)
    return kernel


def _forgiving_cache(kernel: Any) -> Any:
    from numba.core.caching import FunctionCache, IndexDataCacheFile

    class ForgivingCache(FunctionCache):
        def load_overload(self, *arguments: Any) -> Any:
            try:
                return super().load_overload(*arguments)
            except Exception:  # unpickling damaged bytes can raise anything
                with contextlib.suppress(Exception):
                    self.flush()
                return None

        def save_overload(self, *arguments: Any) -> None:
            with contextlib.suppress(Exception):
                super().save_overload(*arguments)

    cache = ForgivingCache(kernel.py_func)
    if not isinstance(cache._cache_file, IndexDataCacheFile):
        raise TypeError("This numba keeps its cache in another way.")
    place = cache.cache_path, cache._impl.filename_base
    cache._cache_file = _CheckedFiles(kernel, lambda stamp: IndexDataCacheFile(*place, stamp))
    return cache


class _CheckedFiles:
    """numba's cache files, with the machine code under a label and zlib's checksum.

    numba writes the index before the code and reuses file names. So after a full disk or a race,
    a fresh index can point at old code, which only the label gives away.
    """

    def __init__(self, kernel: Any, files_for: Callable[[str], Any]) -> None:
        self._kernel, self._files_for = kernel, files_for

    @cached_property
    def _stamp(self) -> str:
        """Taken at the first use, when all that the kernel calls has been defined."""
        return fingerprint(self._kernel)

    def save(self, key: Any, code: Any) -> None:
        from numba.core.serialize import dumps

        labelled = dumps((self._label(key), code))
        self._files_for(self._stamp).save(key, zlib.compress(labelled, 1))

    def load(self, key: Any) -> Any:
        packed = self._files_for(self._stamp).load(key)
        if packed is None:
            return None
        label, code = pickle.loads(zlib.decompress(packed))
        return code if label == self._label(key) else None

    def flush(self) -> None:
        self._files_for(self._stamp).flush()

    def is_empty(self) -> bool:
        try:
            return not self._files_for(self._stamp)._load_index()
        except Exception:
            return True

    def _label(self, key: Any) -> tuple:
        return self._stamp, numba.__version__, repr(key), list(_field_names(key))


def _field_names(types: Any) -> Iterator[str]:
    """numba tells named tuples apart by class and types, and would miss two fields swapped."""
    if isinstance(types, numba.types.BaseNamedTuple):
        yield from types.instance_class._fields
    if isinstance(types, tuple | numba.types.BaseTuple):
        for part in types:
            yield from _field_names(part)


def _ingredients(thing: Any, seen: set[Any]) -> Iterator[str]:
    """`thing` as text, and then everything that it refers to."""
    if is_jitted(thing):
        yield repr(sorted(thing.targetoptions.items()))
        thing = thing.py_func
    thing = inspect.unwrap(thing) if callable(thing) else thing
    if inspect.isfunction(thing):
        yield thing.__qualname__
        if thing not in seen and not _is_library(thing.__module__):
            seen.add(thing)
            for part in (thing.__code__, thing.__defaults__, *_referred_to(thing)):
                yield from _ingredients(part, seen)
    elif isinstance(thing, CodeType):
        yield repr((thing.co_code, thing.co_names, thing.co_varnames))
        yield from _ingredients(thing.co_consts, seen)
    elif isinstance(thing, tuple):
        yield repr(getattr(thing, "_fields", len(thing)))
        for part in thing:
            yield from _ingredients(part, seen)
    elif isinstance(thing, type):
        members = getattr(thing, "__members__", None)  # of an enum
        fields = getattr(thing, "_fields", None), getattr(thing, "_field_defaults", None)
        yield repr((thing, members, fields))
    elif isinstance(thing, np.ndarray):
        yield repr((thing.dtype, thing.shape, thing.tobytes()))
    elif isinstance(thing, ModuleType):
        yield thing.__name__
    else:
        yield repr(thing)


def _referred_to(function: Any) -> list[Any]:
    """The globals that `function` names, also as `module.name`, and what it closes over."""
    names = list(_names(function.__code__))
    found = [function.__globals__[name] for name in names if name in function.__globals__]
    found += [cell.cell_contents for cell in function.__closure__ or ()]
    modules = [m for m in found if isinstance(m, ModuleType) and not _is_library(m.__name__)]
    return found + [vars(m)[name] for m in modules for name in names if name in vars(m)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in ("numba", "numpy", "math")
