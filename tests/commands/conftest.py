import pytest
from training.running import run


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A folder in which the default command has run, and what it printed."""
    folder = tmp_path_factory.mktemp("trained")
    return folder, run(folder, "avrl", "train", "--seed", 1, "--max-steps", "5e4")
