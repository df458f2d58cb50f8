"""What pyproject.toml lets users install."""

from pathlib import Path

import pytest
import tomli
from packaging.requirements import Requirement

PROJECT = tomli.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())


def test_mlagents_may_come_from_its_release_or_its_repository():
    (pin,) = [pin for pin in map(Requirement, PROJECT["project"]["dependencies"]) if pin.name == "mlagents"]
    assert list(pin.specifier.filter(["1.0.0", "1.1.0", "1.2.0.dev0", "1.2.0"])) == ["1.1.0", "1.2.0.dev0"]


@pytest.mark.parametrize(
    ("system", "machine", "version"),
    [("darwin", "arm64", "1.53.2"), ("linux", "x86_64", "1.48.2"), ("win32", "AMD64", "1.48.2")],
)
def test_uv_gives_each_platform_a_grpcio_that_has_a_wheel_there(system, machine, version):
    pins = map(Requirement, PROJECT["tool"]["uv"]["override-dependencies"])
    (pin,) = [pin for pin in pins if pin.marker.evaluate({"sys_platform": system, "platform_machine": machine})]
    assert str(pin.specifier) == f"=={version}"
