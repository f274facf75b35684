"""A kernel works whatever has happened to numba's cache. A small one stands for them all."""

import numba

from mcplay.compiling import compiled
from mcplay.learning import kernels
from tests.marks import heavy

pytestmark = heavy


def comes_from_the_cache():
    """Make the kernel anew, as the next process would, and see that it works."""
    kernel = compiled(kernels.epsilon_greedy.py_func)
    assert kernel(0.5, 4, 2, 2**32 - 1) == (2, 0.625)  # the greedy action, with 1 - ε + ε/4
    return bool(kernel.stats.cache_hits)


def test_damaged_and_unwritable_caches(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert not comes_from_the_cache() and comes_from_the_cache()
    (index,), (code,) = tmp_path.rglob("*.nbi"), tmp_path.rglob("*.nbc")

    with code.open("r+b") as file:  # a lost block
        file.seek(code.stat().st_size // 3)
        file.write(bytes(512))
    assert not comes_from_the_cache() and comes_from_the_cache()

    index.write_bytes(b"")
    assert not comes_from_the_cache() and comes_from_the_cache()

    # Older numbas lack this setting, and go on to look for another folder.
    only_there = "UserProvidedCacheLocator"
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", only_there, raising=False)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(index / "below a file"))
    comes_from_the_cache()
