"""The manual against the settings."""

import re
from pathlib import Path

import attr
import pytest
from avrl.trainers.translation import SETTINGS

REFERENCE = Path(__file__).parents[2] / "docs/configuration.md"


@pytest.mark.parametrize("trainer_type", SETTINGS)
def test_the_reference_has_a_row_for_every_setting(trainer_type):
    rows = [line.split("|")[1] for line in REFERENCE.read_text().splitlines() if line.startswith("|")]
    assert set(attr.fields_dict(SETTINGS[trainer_type])) <= set(re.findall(r"`(\w+)`", " ".join(rows)))
