"""The manual against the settings."""

import re
from pathlib import Path

import attr
import pytest
from avrl.algorithms.settings import SETTINGS
from avrl.envs.doom.scenario import ScenarioOptions
from avrl.envs.doom.search import DoomSearchOptions
from avrl.envs.rooms.options import RoomsOptions
from avrl.studies.description import Chart, Condition, Study

ROOT = Path(__file__).parents[2]


def rows(*pages):
    """Each name in a table's first column, with the rest of its rows."""
    found = {}
    for line in (line for page in pages for line in (ROOT / "docs" / page).read_text().splitlines()):
        if line.startswith("| `"):
            _, names, rest = line.split("|", 2)
            for name in re.findall(r"`(\w+)`", names):
                found[name] = found.get(name, "") + rest
    return found


@pytest.mark.parametrize("trainer_type", SETTINGS)
def test_the_reference_has_every_setting_with_its_default_and_choices(trainer_type):
    documented = rows("configuration.md")
    for field in attr.fields(SETTINGS[trainer_type]):
        row = documented[field.name]
        assert all(f"`{choice}`" in row for choice in field.metadata["choices"]), field.name
        if type(field.default) in (int, float) and field.name != "loudness_reward":  # an aid's row has an example
            assert field.default in map(float, re.findall(r"\d[\d.]*(?:e-\d)?", row)), field.name


def test_the_reference_has_no_setting_that_is_gone():
    settings = (ROOT / "docs/configuration.md").read_text().partition("## Settings")[2].partition("### Stock")[0]
    names = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", settings, re.M)))
    assert names and set(names) <= {field.name for kind in SETTINGS.values() for field in attr.fields(kind)}


@pytest.mark.parametrize(
    ("options", "pages"),
    [(RoomsOptions, ["environments.md", "tasks.md"]), (DoomSearchOptions, ["doom.md"]), (ScenarioOptions, ["doom.md"])],
)
def test_every_option_of_a_game_has_a_row(options, pages):
    assert {field.name for field in attr.fields(options)} <= rows(*pages).keys()


def test_every_key_of_a_study_has_a_row():
    assert {field.name for kind in (Study, Condition, Chart) for field in attr.fields(kind)} <= rows(
        "studies.md"
    ).keys()


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
