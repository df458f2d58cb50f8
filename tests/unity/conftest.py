import json
import os
import subprocess
from pathlib import Path

import pytest
from unity.csharp import Build, find_sdk

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    if find_sdk() is None:
        pytest.skip("needs the .NET 8 SDK: dotnet is not on PATH, or has no SDK of that version")
    managed = os.environ.get("UNITY_MANAGED_DIR")
    return Build(tmp_path_factory.mktemp("csharp"), Path(managed).resolve() if managed else None)


@pytest.fixture(scope="session")
def unity_build(build):
    if build.managed is None:
        pytest.skip("needs UNITY_MANAGED_DIR: the Managed folder of a Unity 6000.0 player that has ML-Agents 4.0")
    for name in ("UnityEngine.CoreModule.dll", "Unity.ML-Agents.dll"):
        if not (build.managed / name).is_file():
            pytest.fail(f"UNITY_MANAGED_DIR has no {name}. Point it at the Managed folder of an ML-Agents player.")
    return build


def _console(build, name, folder, assemblies):
    sources = sorted([*HERE.glob("runner/*.cs"), *HERE.glob(f"{folder}/*.cs")])
    command = build.program(name, sources, assemblies)

    def call(method, argument=None):
        """Calls a [Command] with a JSON argument and returns its JSON result."""
        result = subprocess.run([*command, method], input=json.dumps(argument), capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return call


@pytest.fixture(scope="session")
def core(build):
    return _console(build, "Avrl.Core.Tests", "core", ["Avrl.Audio.Core", "Avrl.FourRooms.Rules"])


@pytest.fixture(scope="session")
def engine(unity_build):
    ours = ["Avrl.Audio.Core", "Avrl.Audio", "Avrl.FourRooms", "Avrl.Samples.FindTheBeacon"]
    unitys = ["Unity.ML-Agents", "UnityEngine.CoreModule", "UnityEngine.AudioModule"]
    return _console(unity_build, "Avrl.Audio.Tests", "engine", ours + unitys)
