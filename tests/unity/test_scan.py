"""The search for sounds that a sensor would miss, on assemblies compiled against Unity's."""

import re
from pathlib import Path

import pytest

GAME = Path(__file__).parent / "game/Game.cs"
USED = ["Avrl.Audio", "UnityEngine.CoreModule", "UnityEngine.AudioModule"]


# The Editor compiles without optimisation, which gives other instructions.
@pytest.mark.parametrize(("name", "flag"), [("Game.Release", "-optimize+"), ("Game.Debug", "-optimize-")])
def test_every_kind_of_call_is_found_and_no_other(unity_build, engine, name, flag):
    game = unity_build.library(name, [GAME], USED, [flag])
    assert sorted(engine("Scan", [str(game)])) == sorted(re.findall(r"// finds (.+)", GAME.read_text()))


def test_editor_scripts_are_not_part_of_the_game(unity_build, engine):
    tools = unity_build.library("Assembly-CSharp-Editor", [GAME], USED)
    assert engine("Scan", [str(tools)]) == ["FMOD Studio: Middleware", "Wwise: Middleware"]


def test_nothing_is_found_in_unity_or_in_our_own_scripts(unity_build, engine):
    ours = [unity_build.assembly(name) for name in ("Avrl.Audio", "Avrl.FourRooms", "Avrl.Samples.FindTheBeacon")]
    assert engine("Scan", [str(path) for path in [*ours, *unity_build.managed.glob("Unity*.dll")]]) == []
