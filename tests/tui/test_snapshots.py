"""Each screen as text, small and large. After a deliberate change: pytest --snapshot-update."""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

import mcplay
from mcplay.catalog import get_game
from mcplay.match.terms import Terms
from mcplay.tui.watch.live import Live


class TextFile(SingleFileSnapshotExtension):
    _write_mode, file_extension = WriteMode.TEXT, "txt"


DUEL = ("match", Terms(get_game("blackjack"), "optimal", length=2, seed=11), True)
SCENES = {
    "home": ((), "", "280 states"),
    "blackjack": (("play", "blackjack", 3), "s", "hands 1"),
    "cliff": (("play", "cliff"), "up right right down", "You fell!"),
    "rules": (("play", "blackjack-natural", 3), "r", "House edge"),
    "help": (("play", "cliff"), "question_mark", "Help: Play"),
    "opponent": (("match", Terms(get_game("cliff"), "optimal")), "", "off-policy, "),
    "match": (DUEL, "s", "Agent:"),
    "result": (DUEL, "s space s space", "On decisions"),
    "record": (("play", "cliff"), "right up up j", "Trouble spots"),
    "watch": (("watch", "blackjack", 20_000), "", "done"),
    "inspector": (("watch", "cliff", 2000), "2 left up", "row 2, column 0"),
    "taxi": (("watch", "Taxi", 300), "", "done"),
    "racetrack": (("watch", "racetrack", 3000), "", "done"),
    "casino": (("play", "blackjack-casino", 3), "g", "pairs"),
    "driving": (("play", "racetrack", 1), "8 9", "This lap"),
    "episode": (("watch", "cliff", 2000), "e end space space", "learning 2/"),
    "settings": (("watch", "cliff", 2000), "o", "mcplay watch"),
    "race": (("race", "cliff", (), None, 2000), "", "done"),
    "predict": (("predict", "blackjack", None, 20_000), "", "done"),
    "saves": (("saves",), "", "2,000 episodes"),
}


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
@pytest.mark.parametrize("scene", SCENES)
async def test_screen(app, snapshot, scene, size):
    start, keys, sign = SCENES[scene]
    if scene == "saves":
        mcplay.train("cliff", "q-learning", 2000).save("mine")
    async with app(*start, size=size) as seat:
        if isinstance(seat.screen, Live):
            await seat.finish()
            await seat.sees("space Train on")
        await seat.until(lambda: getattr(seat.screen, "session", True))
        for key in keys.split():
            await seat.press(key)
            if key == "e":
                await seat.on("StepThrough")
        await seat.sees(sign)
        if scene == "saves":
            await seat.sees("▶ path")
        await seat.until(lambda: "? Help" in seat.text or seat.screen.is_modal)
        await seat.looks()
        lines = seat.text.splitlines()
    if scene == "saves":
        lines[-4:-1] = [lines[-4][:50].rstrip(), "(the save's date and path)", ""]
    assert "\n".join(lines) == snapshot(extension_class=TextFile)
