"""Every command and example in the manual runs as written, and every link leads somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from mcplay.cli import interactive
from mcplay.tui.app import McplayApp

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
NOT_MCPLAY = ("pip install", "python -m")


def open_headless(first=None):
    async def look(pilot):
        await pilot.pause(0)
        assert len(pilot.app.screen_stack) > bool(first)
        pilot.app.exit()

    app = McplayApp(first)
    app.run(headless=True, auto_pilot=look)
    return app.return_code


@pages
def test_the_examples_run(page, cli, monkeypatch):
    monkeypatch.setattr(interactive, "launch", open_headless)
    names = {"__name__": "example"}
    for kind, code in re.findall(
        r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    ):
        if kind == "python":
            exec(code, names)
        for line in code.splitlines() if kind == "sh" else ():
            if not line.startswith(NOT_MCPLAY):
                program, *arguments = shlex.split(line, comments=True)
                result = cli(*arguments)
                assert (program, result.status) == ("mcplay", 0), f"{line}\n{result.err}"


@pages
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.is_file(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
