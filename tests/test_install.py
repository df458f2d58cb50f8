"""A wheel and a git URL each install outside the checkout, and train there with the shipped config."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from training.running import run

ROOT = Path(__file__).parents[1]


def wheel(source, folder):
    run(folder, sys.executable, "-m", "build", "--wheel", "--outdir", folder, source)
    return next(folder.glob("*.whl"))


def git_url(source, folder):
    run(source, "git", "init")
    run(source, "git", "add", ".")
    run(source, "git", "-c", "user.name=avrl", "-c", "user.email=avrl@localhost", "commit", "--message", "Test")
    return f"git+{source.as_uri()}"


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="the layout of a venv differs on Windows")
@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_trains(tmp_path, package):
    source, environment = tmp_path / "source", tmp_path / "environment"
    for name in ("python_plugin", "trainer_configs"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    venv.create(environment, symlinks=True, with_pip=True)
    python = environment / "bin/python"
    run(tmp_path, python, "-m", "pip", "install", "--no-deps", package(source, tmp_path))
    shutil.rmtree(source)
    # The dependencies are borrowed. A folder named in a .pth file has its own ignored, so the checkout stays unseen.
    (next(environment.glob("lib/*/site-packages")) / "borrowed.pth").write_text(site.getsitepackages()[0])

    found = subprocess.check_output([python, "-c", "import avrl; print(avrl.__file__)"], cwd=tmp_path, text=True)
    assert Path(found).is_relative_to(environment)
    run(tmp_path, environment / "bin/avrl", "train", "--max-steps", 2000)
    assert (tmp_path / "results/ppo/Seeker.onnx").is_file()
