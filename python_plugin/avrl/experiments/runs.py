"""Finds the shipped configs, and the runs in a folder."""

from pathlib import Path

from avrl.errors import UsageError
from avrl.names import suggestion

CONFIGURATION = "configuration.yaml"
_PACKAGE = Path(__file__).parents[1]


def find_config(name: str, folder: Path = Path()) -> Path:
    """A file, or else the shipped config or study of that name."""
    installed = _PACKAGE / "trainer_configs"
    shipped = installed if installed.is_dir() else _PACKAGE.parents[1] / "trainer_configs"
    own = folder / name, folder / name / "study.yaml"
    for path in (*own, shipped / name, shipped / f"{name}.yaml", shipped / name / "study.yaml", shipped.parent / name):
        if path.is_file():
            return path
    names = sorted(path.relative_to(shipped).as_posix() for path in shipped.rglob("*.yaml"))
    raise UsageError(
        f"There is no config {name}. Give a file's path, or a shipped one's name. {suggestion(name, names)}"
    )


def find_runs(folder: Path) -> list[Path]:
    """The folder itself if it is a run, or else every run below it."""
    runs = (
        [folder] if (folder / CONFIGURATION).is_file() else sorted(path.parent for path in folder.rglob(CONFIGURATION))
    )
    if not runs:
        raise UsageError(f"There is no run in {folder}. Give a folder such as results or results/ppo.")
    return runs
