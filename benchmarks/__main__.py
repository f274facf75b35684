"""python -m benchmarks [PART ...]: each part in a process of its own, under a cap on memory."""

import compileall
import os
import platform
import resource
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version

import mcplay

USUAL = {
    "training": "training.run",
    "worlds": "training.run_worlds",
    "prediction": "training.run_prediction",
    "loops": "training.run_loops",
    "solving": "solving.run",
    "large": "solving.run_large",
    "app": "app.run",
    "keys": "keys.run",
    "drawing": "drawing.run",
    "first_training": "scale.run_first_training",
    "racetrack": "scale.run_racetrack",
    "commands": "scale.run_commands",
    "scale": "scale.run",
    "checking": "checking.run",
    "recording": "recording.run",
    "plain_learner": "plain_learner.run",
}
WHEN_NAMED = {  # these measure answers and not speed, and can take up to 20 minutes
    "defaults": "defaults.run",
    "coverage": "coverage.run",
    "correct_range": "correct_range.main",
}
PARTS = USUAL | WHEN_NAMED
MOST_MEMORY = 4 * 2**30  # bytes, for each process


def passes(part: str) -> bool:
    """Whether the part ran to its end. One that does not leaves the others unharmed."""
    module = PARTS[part].partition(".")[0]
    program = f"from benchmarks import {module}; {PARTS[part]}()"
    print(f"\n{part}", flush=True)
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        places = {"MCPLAY_HOME": scratch, "MCPLAY_SAVES": f"{scratch}/saves"}
        failed = subprocess.run([sys.executable, "-c", program], env=os.environ | places).returncode
    print(f"  {'FAILED after' if failed else 'took'} {time.perf_counter() - began:.0f} s")
    return not failed


chosen = sys.argv[1:] or list(USUAL)
if not set(chosen) <= set(PARTS):
    sys.exit(f"Usage: python -m benchmarks [PART ...], with parts among: {', '.join(PARTS)}")
libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "gymnasium", "textual"))
print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}")
compileall.compile_dir(mcplay.__path__[0], quiet=1)  # as installing it does
resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))  # the parts inherit it
if failures := [part for part in chosen if not passes(part)]:
    sys.exit(f"These parts failed: {', '.join(failures)}")
