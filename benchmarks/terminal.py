"""A program in a pseudo-terminal, seen as a terminal would see it. Linux only."""

import os
import pty
import select
import subprocess
import sys
import time
from pathlib import Path
from typing import Self

PATIENCE = 60  # seconds, which must be enough to compile the core
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
# In the legend of Blackjack's policy: a colour's code ends in m, and the S has another colour.
POLICY_LEGEND = "mtick "


class Terminal:
    def __init__(self, *arguments: str, size: tuple[int, int] = (80, 24), **env: str) -> None:
        self.screen, terminal = pty.openpty()
        env |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        env |= {"COLUMNS": str(size[0]), "LINES": str(size[1])}
        self.since = time.perf_counter()
        streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
        self.process = subprocess.Popen(
            [sys.executable, *arguments], env=os.environ | env, **streams
        )
        os.close(terminal)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def press(self, keys: str) -> Self:
        self.since = time.perf_counter()
        os.write(self.screen, keys.encode())
        return self

    def sees(self, text: str) -> float:
        """Seconds from the start, or the last key, until `text` is written."""
        shown, end = b"", time.perf_counter() + PATIENCE
        while text.encode() not in shown:
            left = end - time.perf_counter()
            if left < 0 or not select.select([self.screen], [], [], left)[0]:
                raise TimeoutError(text)
            shown = shown[-100:] + os.read(self.screen, 1 << 16)
        return time.perf_counter() - self.since

    def watch(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self.screen], [], [], left)[0]:
                os.read(self.screen, 1 << 16)

    def cpu_seconds(self) -> float:
        ticks = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(ticks[11]) + int(ticks[12])) / os.sysconf("SC_CLK_TCK")
