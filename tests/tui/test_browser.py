"""The real command behind textual-serve, with a client that does what a browser would."""

import asyncio
import contextlib
import json
import re
import subprocess
import sys

import pytest
from aiohttp import WSMsgType
from aiohttp.test_utils import TestClient, TestServer
from textual_serve.server import Server

import mcplay

COMMAND = subprocess.list2cmdline([sys.executable, "-m", "mcplay"])


class Tab:
    def __init__(self, socket):
        self.socket, self.shown, self.downloads = socket, b"", []

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition():
                message = await self.socket.receive()
                if message.type == WSMsgType.BINARY:
                    self.shown += re.sub(rb"\x1b\[[\d;]*m", b"", message.data)
                    continue
                assert message.type == WSMsgType.TEXT, self.shown
                kind, key = json.loads(message.data)
                if kind == "deliver_file_start":
                    self.downloads.append(key)

    async def sees(self, text):
        await self.until(lambda: text.encode() in self.shown)

    async def press(self, keys):
        self.shown = b""
        await self.socket.send_json(["stdin", keys])


@contextlib.asynccontextmanager
async def tab_of(browser):
    async with browser.ws_connect("/ws?width=80&height=24") as socket:
        await socket.send_json(["focus"])
        yield Tab(socket)


@pytest.fixture
async def browser(monkeypatch):
    """textual-serve does not wait for the apps that it starts to end, so this does."""
    apps, start = [], asyncio.create_subprocess_shell

    async def starting(*arguments, **options):
        apps.append(await start(*arguments, **options))
        return apps[-1]

    monkeypatch.setattr(asyncio, "create_subprocess_shell", starting)
    served = TestServer(await Server(COMMAND)._make_app(), host="127.0.0.1")
    async with TestClient(served) as client:
        yield client
    for process in apps:
        process.stdin.close()
        await process.wait()


async def test_export_is_a_download_and_a_reload_tells_what_it_rescued(browser, tmp_path):
    agent = mcplay.train("cliff", "q-learning", 100)
    agent.save("first, try")
    async with tab_of(browser) as tab:
        await tab.sees("Start here")
        await tab.press("s")
        await tab.sees("100 episodes")
        await tab.press("x")
        await tab.sees("will download first-try-q.csv")
        await tab.press("\r")
        await tab.until(lambda: tab.downloads)
        response = await browser.get(f"/download/{tab.downloads[0]}")
        assert response.content_disposition.filename == "first-try-q.csv"
        assert not list(tmp_path.rglob("*.csv"))
        (tmp_path / "got.csv").write_bytes(await response.read())
        assert (mcplay.import_table(tmp_path / "got.csv", "cliff").q == agent.q).all()
        await tab.press(" ")
        await tab.sees("▶ 1×")
        await tab.press("f")
        await tab.sees("done")
    async with tab_of(browser) as tab:
        await tab.sees("Unsaved work was kept last time")
    assert mcplay.load("first, try-2").episodes > 100
