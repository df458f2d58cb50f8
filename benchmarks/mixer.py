"""Compiles the Unity package's mixer and times it on one thread: ./run python benchmarks/mixer.py [MONO]

MONO is the path of a `mono` program, by default the one on PATH. conda-forge's package is named mono.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))

from unity.csharp import UNITY_PROFILE, Build, find_sdk  # noqa: E402


def time_with(title: str, command: list[str], **variables: str) -> None:
    print(title, flush=True)
    subprocess.run(command, env=os.environ | variables, check=True)


def main() -> None:
    if find_sdk() is None or sys.platform == "win32":
        sys.exit("This needs the .NET 8 SDK, on Linux or macOS. Start it with ./run, from a conda environment.")
    mono = sys.argv[1] if sys.argv[1:] else shutil.which("mono")
    with tempfile.TemporaryDirectory() as folder:
        command = Build(folder).program("MixerBenchmark", [HERE / "mixer.cs"], ["Avrl.Audio.Core"], UNITY_PROFILE)
        # Unity's runtimes may emulate System.Numerics vectors, and the mixer then takes its plain loops.
        for title, intrinsics in ((".NET", "1"), (".NET without SIMD", "0")):
            time_with(title, command, DOTNET_EnableHWIntrinsic=intrinsics, DOTNET_TieredCompilation="0")
        if mono is None:
            print("Mono was not timed: give the path of a mono program.")
            return
        time_with("Mono", [mono, command[-1]])
        time_with("Mono, computing floats as doubles", [mono, "-O=-float32", command[-1]])


if __name__ == "__main__":
    main()
