"""Compiles the Unity package's mixer and times it on one thread: ./run python benchmarks/mixer.py"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))

from unity.csharp import Build, find_sdk  # noqa: E402


def main() -> None:
    if find_sdk() is None or sys.platform == "win32":
        sys.exit("This needs the .NET 8 SDK, on Linux or macOS. Start it with ./run, from a conda environment.")
    with tempfile.TemporaryDirectory() as folder:
        command = Build(folder).program("MixerBenchmark", [HERE / "mixer.cs"], ["Avrl.Audio.Core"])
        # Unity's runtimes may emulate System.Numerics vectors, and the mixer then takes its plain loop.
        for intrinsics in ("1", "0"):
            settings = {"DOTNET_EnableHWIntrinsic": intrinsics, "DOTNET_TieredCompilation": "0"}
            subprocess.run(command, env=os.environ | settings, check=True)


if __name__ == "__main__":
    main()
