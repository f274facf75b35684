"""The cache of compiled code, on a tiny kernel made of three files."""

import gc
import importlib
import sys

import pytest
from numba.core import caching, cpu

from mcplay import compiling

FILES = {
    "tiny_parts": """
from typing import NamedTuple

OFFSET, UNUSED = 1, 5

class Pair(NamedTuple):
    first: int
    second: int
""",
    "tiny_helper": """
from mcplay.compiling import inlined
import tiny_parts

@inlined
def scaled(x):
    return 10 * x + tiny_parts.OFFSET
""",
    "tiny_kernel": """
from mcplay.compiling import compiled
from tiny_helper import scaled

@compiled
def kernel(pair):
    return scaled(pair.first)
""",
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """As a new process would: the kernel's result after those edits, and whether it was cached."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))

    def start(old="", new=""):
        for name, text in FILES.items():
            (tmp_path / f"{name}.py").write_text(text.replace(old, new))
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        kernel = importlib.import_module("tiny_kernel").kernel
        result = kernel(sys.modules["tiny_parts"].Pair(first=2, second=3))
        return result, bool(kernel.stats.cache_hits)

    return start


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("= 1, 5", "= 1, 6", (21, True)),
        ("= 1, 5", "= 2, 5", (22, False)),
        ("10 * x", "20 * x", (41, False)),
        ("first: int\n    second", "second: int\n    first", (21, False)),
    ],
)
def test_only_what_goes_into_a_kernel_has_it_compiled_again(start, old, new, expected):
    assert start() == (21, False)
    assert start(old, new) == expected


def test_old_code_under_a_new_index_is_not_loaded(start, tmp_path):
    start()
    (code,) = tmp_path.rglob("*.nbc")
    old = code.read_bytes()
    start("10 * x", "20 * x")
    code.write_bytes(old)  # as if the disk had filled up between the index and the code
    assert start("10 * x", "20 * x") == (41, False)


@pytest.mark.parametrize("pattern", ["*.nbc", "*.nbi"])
def test_a_damaged_cache_is_mended(start, tmp_path, pattern):
    start()
    (file,) = tmp_path.rglob(pattern)
    data = bytearray(file.read_bytes())
    data[len(data) // 2 :] = bytes(len(data) - len(data) // 2)
    file.write_bytes(data)
    assert [start(), start()] == [(21, False), (21, True)]


@pytest.mark.parametrize("gone", ["FunctionCache", "_impl", "_cache_file", "_nrt"])
def test_a_numba_without_a_private_name_still_compiles(start, monkeypatch, gone):
    make = caching.Cache.__init__

    def renamed(self, function):
        make(self, function)
        delattr(self, gone)

    if gone == "FunctionCache":
        monkeypatch.delattr(caching, gone)
    elif gone == "_nrt":
        for kind in cpu.CPUTargetOptions.__mro__:
            if gone in vars(kind):
                monkeypatch.delattr(kind, gone)
    else:
        monkeypatch.setattr(caching.Cache, "__init__", renamed)
    assert [start(), start()] == [(21, False), (21, gone == "_nrt")]
    assert not compiling.awaits_caching(sys.modules["tiny_kernel"].kernel)


@pytest.mark.parametrize("collecting", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was(start, collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        start()
        assert gc.isenabled() == collecting
    finally:
        gc.enable()
