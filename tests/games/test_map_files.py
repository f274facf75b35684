import json
import re
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.games.grid import GridMap, Rewards
from mcplay.games.maps import map_files
from mcplay.games.maps.map_files import to_text
from mcplay.games.racetrack import Track

ROWS = ("S..G", ".C#.")
TRACK = 'kind = "racetrack"\nmap = """\n...G\n..##\nSS##\n"""\n'


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "S..G\n.C#.\n"),
        ("a.TXT", "\n  s..g \r\n\r\n\tfc#F"),
        ("a.txt", "S . . G\n. C # .\n"),
        ("a.txt", "S;.;.;G\n.;C;#;.\n;;;\n"),
        ("a.txt", '["S..G",\n ".C#."]'),
        ("a.txt", "S..G\r\n.C#.\r\n".encode("utf-16")),
        ("a.toml", '\ufeff# Café\nKIND = "Grid"\nMap = """\n  S..G\n  .C#.\n"""'),
        ("a.toml", '# Café près du lac\nmap = ["S..G", ".C#."]'.encode("cp1252")),
    ],
)
def test_a_map_as_people_type_it(name, content):
    assert mcplay.game(write(name, content)).map == GridMap(ROWS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('map = """\nS..\n..\n..G"""', "Row 1 (counting from 0) ends at column 1"),
        ('map = """\nS..\n.?.\n..G"""', "Row 1, column 1 (counting from 0) has '?'"),
        ('kind = "racetrack"\nmap = "S.CG"', "Row 0, column 2"),
        ('map = "..G"', "no start"),
        ('map = "S.."', "no way to end"),
        ('map = "S.G#S"', "no way to end from the start at row 0, column 4"),
        ('kind = "racetrack"\nmap = "G.S"', "no way to end from the start at row 0, column 2"),
        ('map = "SG"\nslip = 1.5', "In slip: It must be a chance, from 0 to 1"),
        ('map = "SG"\nslip = nan', "In slip: It must be a chance"),
        ('map = "SG"\nslp = 0.1', "Did you mean slip?"),
        ('map = "SG"\nnoise = 0.1', "Unknown key 'noise'"),
        ('map = "SG"\nkind = "maze"', "Unknown kind of map"),
        ('map = "SG"\nwind = [0]', "wind has 1 numbers, and the map 2 columns"),
        ('map = "SG"\nwind = [0, -1]', "In wind 2: It must be a whole number"),
        ('map = "SG"\nrewards = { gaol = 1 }', "Did you mean goal?"),
        ('map = "SG"\nrewards = { goal = "ten" }', "In rewards, goal: It must be a number"),
        ("slip = 0.1", "It has no map"),
        ("S..\n..G", "It is not TOML"),
        ('map = """\n' + ("S" + "." * 398 + "G\n") * 300 + '"""', "at most 100,000 squares"),
        ('map = """\n' + ("SC" * 100 + "G\n") * 200 + '"""', "more than 8,000,000 outcomes"),
        ("#" * 1_000_001, "larger than 1 MB"),
    ],
    ids=lambda text: text[-25:],
)
def test_a_fault_gets_one_line(cli, content, cause):
    refusal = cli("solve", write("bad.toml", content)).refusal
    assert "bad.toml" in refusal and cause in refusal


def test_a_missing_map_is_named(cli):
    assert "No such file" in cli("train", "nowhere.toml").refusal


@pytest.mark.parametrize(
    "world",
    [
        GridMap(ROWS),
        GridMap(ROWS, 1 / 3, (0, 2, 0, 1), Rewards(0, 0.5, -1e15, 3)),
        Track(("..G", "S##"), 0),
    ],
)
def test_a_map_is_written_as_it_is_read(world):
    assert map_files.from_keys(map_files.parse(to_text(world))) == world


def test_an_option_changes_a_key(cli):
    write("a.toml", 'map = "S.G"\nslip = 0.5')
    assert cli("solve", "a.toml", "--json").json["optimal_value"] == -4
    assert cli("solve", "a.toml", "--game-option", "slip=0", "--json").json["optimal_value"] == -2


@pytest.mark.parametrize("content", ['map = "S.G"\nslip = 0.5\nwind = [0, 1, 0]', TRACK])
def test_a_save_holds_its_map(cli, content):
    game = mcplay.game(write("a.toml", content))
    whole = mcplay.train(game, episodes=300)
    cli("train", "a.toml", "--episodes", 100, "--save", "mine")
    Path("a.toml").unlink()
    again = mcplay.load("mine").train(200)
    assert again.run.game.map == game.map and (again.q == whole.q).all()


def test_a_map_is_a_game_on_every_command(cli):
    name = write("my map.txt", "S.\n.G")
    assert cli("score", "optimal", "--game", name, "--json").json[0]["value"] == -2
    assert cli("predict", name, "--policy", "optimal", "--json").json["estimate"] == -2
    assert cli("compare", name, "--seeds", 2, "--episodes", 500, "--out", "out").status == 0
    assert json.loads(Path("out/settings.json").read_text())["game"] == name
    assert cli("compare", "--rerun", "out", "--json").json["optimal_value"] == -2


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["S#.C\n.CCH\nSGC#", ".C\n.S\nGH", ".SC.#SHCH", ".G"])
def test_a_few_letters_are_not_taken_for_a_rare_encoding(text, encoding, tmp_path):
    from mcplay.games.maps.map_files import read

    (tmp_path / "few.txt").write_text(text, encoding)
    assert read(tmp_path / "few.txt").rows == tuple(text.split())


WALLED = GridMap(("#####", "#S.G#", "#...#", "#####"))
OPEN_EDGED = GridMap(("..#G", "....", "S#.."))


@pytest.mark.parametrize(
    ("content", "world"),
    [
        ("2,4\nS..G\n.C#.\n", GridMap(ROWS)),
        ("4 x 2\r\nS..G\r\n.CX.", GridMap(ROWS)),
        ("4\n2\nS..G\n.C#.", GridMap(ROWS)),
        ("dim: 2 4\ns..g\n.cx.", GridMap(ROWS)),
        ("XXXXX\nXS GX\nX   X\nXXXXX\n", WALLED),
        ("  #####  \n  #S G#\n\n  #   #\n  #####\n", WALLED),
        ('[\n "XXXXX",\n "XS GX",\n "X   X",\n "XXXXX",\n]', WALLED),
        ("  XG\n    \nSX\n", OPEN_EDGED),
        ("3 4\n  XG\n\nSX\n", OPEN_EDGED),
        ("2 4\n SG\n  X\n", GridMap((".SG.", "..#."))),
        ("3,3\n..F\n..#\nSS#", Track(("..G", "..#", "SS#"))),
        ("XX F\nX  X\nSS X", Track(("##.G", "#..#", "SS.#"))),
        ("SFF\n.FH", GridMap(("S..", "..H"))),
    ],
)
def test_a_map_as_people_publish_it(content, world):
    assert mcplay.game(write("a.txt", content)).map == world


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("3,4\nS..G\n.C#.", "gives the size as 3 by 4, and the map has 2 rows and 4 columns"),
        ("S. G\n....", "Row 0, column 2 (counting from 0) has ' '"),
        ("SS..\n##..\nF...", "cannot go left or down"),
        ("999999 1\nS  XG\n", "at most 100,000 squares"),
        ("SFF\nFFF", "Put a G on it"),
    ],
)
def test_a_published_map_that_cannot_be_played(content, cause):
    with pytest.raises(mcplay.McplayError, match=re.escape(cause)):
        mcplay.game(write("a.txt", content))


def test_a_maze_that_ends_at_f_can_be_walked():
    assert mcplay.solve(mcplay.game(write("a.txt", "S.\nF."), kind="grid")).value == -1


def test_a_file_with_another_suffix_is_a_map_and_a_bare_word_is_a_name(cli):
    for name in ("bend.track", "bend", "cliff"):
        write(name, "S.G")
    assert mcplay.solve("bend.track").value == mcplay.solve("./bend").value == -2
    assert mcplay.solve("cliff").value == -13
    assert "write ./bend" in cli("solve", "bend").refusal


def test_numpys_numbers_are_numbers():
    game = mcplay.game(write("a.txt", "SG"), slip=np.float64(0.5), wind=np.array([0, 1]))
    assert game.map == GridMap(("SG",), 0.5, (0, 1))
