"""Training works whatever has happened to numba's cache. Each compile here takes seconds."""

import json
import os
import subprocess
import sys

from tests.marks import heavy

pytestmark = heavy


def train(**environment):
    command = [sys.executable, "-m", "mcplay", "train", "blackjack", "--episodes", "1e4", "--json"]
    environment["NUMBA_OPT"] = "0"  # compiling takes half as long, and is cached in the same way
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["value"]


def test_damaged_and_unwritable_caches(tmp_path):
    cache = tmp_path / "cache"
    value = train(NUMBA_CACHE_DIR=str(cache))
    (index,), (code,) = cache.rglob("*.train-*.nbi"), cache.rglob("*.train-*.nbc")

    with code.open("r+b") as file:  # a lost block, in what would still unpickle
        file.seek(4096)
        file.write(bytes(4096))
    assert train(NUMBA_CACHE_DIR=str(cache)) == value

    index.write_bytes(b"")
    assert train(NUMBA_CACHE_DIR=str(cache)) == value
    assert index.stat().st_size > 0  # mended, so that the next start is quick again

    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    assert train(NUMBA_CACHE_DIR=str(index / "below a file"), **nowhere) == value
