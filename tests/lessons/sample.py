"""The manual's example lesson, to be changed by a test."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
LEDGE = re.search(
    r"```toml\n(.*?)```", (ROOT / "docs/reference/lessons.md").read_text("utf-8"), re.S
)[1]
GAME = 'game = { map = [".....", ".....", "SCCCG"], slip = 0.1 }'


def ledge(*changes, name="ledge.toml"):
    """Write it with each (old, new) replaced, and return its path."""
    text = LEDGE
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return Path(name)
