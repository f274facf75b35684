import gc
import json
import signal
from dataclasses import dataclass

import pytest
from hypothesis import settings

from mcplay.cli import main

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_configure():
    """A shell has its background jobs ignore Ctrl+C, and the tests that press it would hang."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """Looking for garbage among all that is imported would take a fifth of the suite's time."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def saves(tmp_path, monkeypatch):
    """Every test works in a folder of its own, and this is its saves folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCPLAY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MCPLAY_SAVES", str(tmp_path / "shelf"))
    for name in ("NO_COLOR", "FORCE_COLOR", "MCPLAY_DEBUG"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "shelf"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The one line that a refused command must print."""
        assert self.status != 0
        assert len(self.err.splitlines()) == 1, self.err
        assert "MCPLAY_DEBUG" not in self.err, self.err
        return self.err


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run
