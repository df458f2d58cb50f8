"""Imports point one way, as docs/architecture.md draws them."""

import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "python_plugin/avrl"
BELOW = {"audio": [], "networks": ["audio"], "envs": ["audio"], "algorithms": ["networks", "audio"]}
BELOW["trainers"] = [*BELOW]
BELOW["experiments"] = [*BELOW]
ABOVE_ALL = {"avrl.wrappers", "avrl.cli", "avrl.commands", "avrl.player_cli"}
BARRED = {name: {"mlagents", "mlagents_envs"} for name in ("audio", "networks", "algorithms")}
BARRED["envs"] = {"torch", "mlagents"}


def imports(paths):
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def parts(names):
    return {".".join(name.split(".")[:2]) for name in names}


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_those_below_it(layer):
    used = parts(imports((SOURCE / layer).rglob("*.py")))
    assert not used & ({f"avrl.{other}" for other in BELOW if other not in (layer, *BELOW[layer])} | ABOVE_ALL)
    assert not {name.split(".")[0] for name in used} & BARRED.get(layer, set())


def test_the_shared_modules_import_no_layer():
    shared = [path for path in SOURCE.glob("[a-z]*.py") if f"avrl.{path.stem}" not in ABOVE_ALL]
    used = parts(imports(shared))
    assert shared and not used & {f"avrl.{layer}" for layer in BELOW}
    assert not {name.split(".")[0] for name in used} & {"torch", "mlagents", "mlagents_envs"}
    assert {path.name for path in SOURCE.glob("[a-z]*") if path.is_dir()} == set(BELOW)
