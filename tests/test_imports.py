"""Imports point one way, as docs/architecture.md draws them."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "python_plugin/avrl"
BELOW = {"audio": [], "networks": ["audio"], "envs": ["audio"], "algorithms": ["networks", "audio"]}
for name in ("config", "training", "mlagents", "evaluation"):
    BELOW[name] = [other for other in BELOW if other != "mlagents"]
BELOW["running"] = [*BELOW]
for name in ("api", "studies", "cli"):
    BELOW[name] = [*BELOW]
BELOW["wrappers"] = ["networks", "audio"]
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
    used = parts(imports([*(SOURCE / layer).rglob("*.py"), *SOURCE.glob(f"{layer}.py")]))
    assert used and not used & {f"avrl.{other}" for other in BELOW if other not in (layer, *BELOW[layer])}
    assert not {name.split(".")[0] for name in used} & BARRED.get(layer, set())


def test_the_shared_modules_import_no_layer():
    shared = [path for path in SOURCE.glob("[a-z]*.py") if path.stem not in BELOW]
    used = parts(imports(shared))
    assert shared and not used & {f"avrl.{layer}" for layer in BELOW}
    assert not {name.split(".")[0] for name in used} & {"torch", "mlagents", "mlagents_envs"}
    assert {path.name for path in SOURCE.glob("[a-z]*") if path.is_dir()} <= set(BELOW)


def test_only_the_commands_and_the_plugin_see_the_command_line_or_exit():
    paths = [path for path in SOURCE.rglob("*.py") if re.search(r"sys\.(argv|exit)", path.read_text())]
    assert {path.relative_to(SOURCE).as_posix() for path in paths if path.parent.name != "cli"} == {
        "envs/gymnasium_game.py",  # only in its workers
        "mlagents/command.py",
        "studies/worker.py",  # a process of its own
    }


def test_testing_a_run_of_ours_imports_no_torch():
    code = "import sys, avrl; avrl.evaluate(sys.argv[1], 1); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, Path(__file__).parent / "stored/0.2.0/grid"], check=True)
