"""Reports each C# [Test] as a test of its own."""

import re
from pathlib import Path

import pytest


def declared_in(folder):
    return [
        f"{path.stem}.{name}"
        for path in sorted(Path(__file__).parent.glob(f"{folder}/*.cs"))
        for name in re.findall(r"\[Test\]\s+public static void (\w+)", path.read_text())
    ]


def run_all(console, folder):
    failures = console("RunTests")
    assert sorted(failures) == sorted(declared_in(folder))
    return failures


@pytest.fixture(scope="module")
def core_failures(core):
    return run_all(core, "core")


@pytest.fixture(scope="module")
def engine_failures(engine):
    return run_all(engine, "engine")


@pytest.mark.parametrize("name", declared_in("core"))
def test_core(core_failures, name):
    assert core_failures[name] is None, core_failures[name]


@pytest.mark.parametrize("name", declared_in("engine"))
def test_with_real_assemblies(engine_failures, name):
    assert engine_failures[name] is None, engine_failures[name]
