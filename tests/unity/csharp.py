"""Compiles C# as Unity does (an assembly per .asmdef, C# 9, netstandard2.1), with the SDK's compiler and no NuGet."""

import json
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "com.avrl.audiosensor"
PROJECT = ROOT / "UnityProject"
DEFINITIONS = {path.stem: path for folder in (PACKAGE, PROJECT / "Assets") for path in folder.rglob("*.asmdef")}
UNITY_PROFILE = "NETStandard.Library.Ref"

_BUILT_IN_MODULES = {"core", "sharedinternals", "inputlegacy"}
_RUNTIME = {
    "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"},
    "configProperties": {"System.Globalization.Invariant": True, "System.GC.Concurrent": False},
}


class CompileError(Exception):
    pass


@cache
def find_sdk():
    """The folder of a .NET 8 SDK, or None."""
    if not shutil.which("dotnet"):
        return None
    listed = subprocess.run(["dotnet", "--list-sdks"], capture_output=True, text=True).stdout
    found = re.findall(r"^(8\.\S+) \[(.+)\]$", listed, re.MULTILINE)
    return Path(found[-1][1]) / found[-1][0] if found else None


def sources_of(name):
    """The scripts whose nearest .asmdef is this one."""
    folder = DEFINITIONS[name].parent
    inner = [path.parent for path in DEFINITIONS.values() if folder in path.parent.parents]
    return sorted(path for path in folder.rglob("*.cs") if not any(other in path.parents for other in inner))


class Build:
    """Compiles into one folder. `managed` is a folder of Unity's and ML-Agents' assemblies."""

    def __init__(self, folder, managed=None):
        self.folder, self.managed = Path(folder), managed

    def assembly(self, name):
        """Compiles one .asmdef, against only what it declares. Warnings are errors."""
        if name not in DEFINITIONS:
            return self.managed / f"{name}.dll"
        output = self.folder / f"{name}.dll"
        if output.exists():
            return output
        definition = json.loads(DEFINITIONS[name].read_text())
        # Optional modules count as installed, so that the code for them is compiled too.
        optional = {each["name"]: each["define"] for each in definition.get("versionDefines", [])}
        modules = [] if definition.get("noEngineReferences") else self._engine_modules(name, optional)
        flags = [f"-define:{symbol}" for symbol in optional.values()]
        if definition.get("allowUnsafeCode"):
            flags.append("-unsafe")
        return self.library(name, sources_of(name), definition["references"] + modules, flags)

    def library(self, name, sources, assemblies, flags=()):
        """Compiles scripts as a game's are, and returns the assembly's path."""
        output = self.folder / f"{name}.dll"
        references = [self.assembly(other) for other in assemblies] + _pack(UNITY_PROFILE)
        # Unity hides CS0649, "never assigned", for serialized fields.
        _compile(output, sources, references, ["-target:library", "-nowarn:CS0649", *flags])
        return output

    def program(self, name, sources, assemblies, profile="Microsoft.NETCore.App.Ref"):
        """Compiles a console program and returns its command line."""
        references = [self.assembly(other) for other in assemblies]
        output = self.folder / f"{name}.dll"
        _compile(output, sources, references + _pack(profile), ["-target:exe"])
        output.with_suffix(".runtimeconfig.json").write_text(json.dumps({"runtimeOptions": _RUNTIME}))
        return ["dotnet", str(output)]

    def _engine_modules(self, name, optional):
        manifest = (
            PACKAGE / "package.json" if PACKAGE in DEFINITIONS[name].parents else PROJECT / "Packages/manifest.json"
        )
        packages = [*json.loads(manifest.read_text())["dependencies"], *optional]
        declared = {package.removeprefix("com.unity.modules.") for package in packages}
        return [
            path.stem
            for path in sorted(self.managed.glob("UnityEngine.*Module.dll"))
            if path.stem.removeprefix("UnityEngine.").removesuffix("Module").lower() in declared | _BUILT_IN_MODULES
        ]


def _pack(name):
    packs = find_sdk().parents[1] / "packs" / name
    return sorted(max([*packs.glob("*/ref/netstandard2.1"), *packs.glob("*/ref/net8.0")]).glob("*.dll"))


def _compile(output, sources, references, flags):
    arguments = ["-nologo", "-nostdlib", "-langversion:9", "-optimize", "-warnaserror", "-preferreduilang:en", *flags]
    arguments += [f'-out:"{output}"', *(f'-r:"{path}"' for path in references), *(f'"{path}"' for path in sources)]
    response = output.with_suffix(".rsp")
    response.write_text("\n".join(arguments), encoding="utf-8")
    compiler = find_sdk() / "Roslyn/bincore/csc.dll"
    result = subprocess.run(["dotnet", str(compiler), "-noconfig", f"@{response}"], capture_output=True, text=True)
    if result.returncode:
        output.unlink(missing_ok=True)
        raise CompileError(result.stdout + result.stderr)
