"""No module imports itself by way of others, not even for types or inside a function."""

import ast
import graphlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def imported_by(path, modules):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in inner)


def test_there_is_no_import_circle():
    modules = {module_name(path): path for path in ROOT.glob("mcplay/**/*.py")}
    graph = {name: set(imported_by(path, modules)) for name, path in modules.items()}
    assert "mcplay.mdp.game" in graph["mcplay.catalog"]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as circle:
        pytest.fail(" imports ".join(reversed(circle.args[1])))
