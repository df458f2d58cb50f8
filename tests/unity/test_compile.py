import re

import pytest
from unity.csharp import DEFINITIONS, PACKAGE, PROJECT, CompileError, sources_of

EDITOR = sorted(name for name in DEFINITIONS if name.endswith(".Editor"))


def test_every_script_is_in_one_assembly():
    scripts = [*PACKAGE.rglob("*.cs"), *(PROJECT / "Assets").rglob("*.cs")]
    assert sorted(path for name in DEFINITIONS for path in sources_of(name)) == sorted(scripts)


@pytest.mark.parametrize("name", sorted(DEFINITIONS.keys() - EDITOR))
def test_runtime_code_compiles_against_unity_without_warnings(unity_build, name):
    assert unity_build.assembly(name).is_file()


@pytest.mark.parametrize("name", EDITOR)
def test_editor_code_has_valid_syntax(unity_build, name):
    """A player has no UnityEditor.dll, so the compiler gets past parsing and stops at the names it lacks."""
    with pytest.raises(CompileError, match="UnityEditor") as failure:
        unity_build.assembly(name)
    assert set(re.findall(r"error (CS\d+)", str(failure.value))) <= {"CS0246", "CS0234"}
