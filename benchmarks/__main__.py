"""python -m benchmarks [training] [solving] [app] [scale] [defaults]"""

import compileall
import os
import platform
import sys
import tempfile
from importlib.metadata import version

import mcplay
from benchmarks import app, defaults, scale, solving, training

PARTS = {"training": training.run, "solving": solving.run, "app": app.run, "scale": scale.run}

chosen = sys.argv[1:] or list(PARTS)
PARTS["defaults"] = defaults.run  # only when named, as it takes about 20 minutes
if not set(chosen) <= set(PARTS):
    sys.exit(f"Usage: {__doc__}")
libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "gymnasium", "textual"))
print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}")
compileall.compile_dir(mcplay.__path__[0], quiet=1)  # as installing it does
with tempfile.TemporaryDirectory() as scratch:
    os.environ.update(MCPLAY_HOME=scratch, MCPLAY_SAVES=f"{scratch}/saves")
    for name in chosen:
        print(f"\n{name}")
        PARTS[name]()
