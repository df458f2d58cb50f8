"""The package as Unity's Package Manager installs it: its folder alone."""

import json
import re
from pathlib import Path

import pytest
from packaging.version import Version
from unity.assets import SAMPLES, documents
from unity.csharp import PACKAGE, PROJECT, ROOT

MANIFEST = json.loads((PACKAGE / "package.json").read_text())
PAGES = sorted(PACKAGE.rglob("*.md"))


def test_its_version_is_that_of_the_python_package():
    version = re.search(r'^version = "(.+)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[1]
    assert MANIFEST["version"] == version
    assert re.search(r"^## (\S+)", (PACKAGE / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == version


def test_it_needs_an_ml_agents_that_compiles_on_every_unity_6_and_keeps_images_whole():
    assert Version(MANIFEST["dependencies"]["com.unity.ml-agents"]) >= Version("4.0.3")


def test_the_project_finds_the_package_and_agrees_with_it():
    wanted = json.loads((PROJECT / "Packages/manifest.json").read_text())["dependencies"]
    assert (PROJECT / "Packages" / wanted[MANIFEST["name"]].removeprefix("file:")).resolve() == PACKAGE
    assert MANIFEST["dependencies"].items() <= wanted.items()


def test_the_sample_is_listed_and_its_agent_has_the_only_listener():
    assert [PACKAGE / sample["path"] for sample in MANIFEST["samples"]] == SAMPLES
    objects = documents(SAMPLES[0] / "FindTheBeacon.unity").values()
    kinds = ["BeaconAgent", "DecisionRequester", "AudioSensorComponent", "AudioListener"]
    owners = [each.fields["m_GameObject"]["fileID"] for each in objects if each.kind in kinds]
    assert len(owners) == len(kinds) and len(set(owners)) == 1


@pytest.mark.parametrize("page", [*PAGES, ROOT / "docs/unity.md"], ids=lambda page: page.name)
def test_links_lead_to_what_is_installed_with_the_page(page):
    links = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text())
    assert links
    for path, anchor in links:
        target = (page.parent / path).resolve() if path else page
        assert target.exists() and (PACKAGE in target.parents or page not in PAGES), path
        if anchor and PACKAGE in target.parents:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_help_button_opens_the_manual(engine):
    url = engine("HelpUrl")
    assert url.startswith("file:///")
    assert (PACKAGE / url.split(f"/Packages/{MANIFEST['name']}/")[1]).is_file()


def test_a_sensor_saved_by_the_first_release_means_the_same(engine):
    (stored,) = documents(Path(__file__).parent / "stored/AudioSensor-0.1.0.prefab").values()
    assert stored.kind == "AudioSensorComponent"
    fields = {name: value for name, value in stored.fields.items() if name not in ("m_Enabled", "m_Script")}
    assert engine("LoadSensor", fields) == {
        "source": "Simulated",
        "name": "RadioAudioSensor_x3_8000Hz",
        "size": 192,
        "audio_probability": 0.75,
        "wall_layers": 72,
        "wall_gain": 0.25,
        "wall_cutoff": 500,
        "ignored_layers": 0,
        "ignored_groups": 0,
        "mixer_volumes": 0,
    }
    defaults = engine("LoadSensor", {"m_Source": "0", "m_Channels": "2", "m_Window": "0"})
    assert (defaults["source"], defaults["name"], defaults["size"]) == ("Listener", "AudioSensor_2ch", 100)
