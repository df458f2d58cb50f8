"""A run's configuration and status. ML-Agents writes them only at exit, which a run that is killed never reaches."""

import json
from pathlib import Path

import yaml
from mlagents.trainers.settings import RunOptions
from mlagents.trainers.training_status import GlobalTrainingStatus, StatusMetaData, StatusType

from avrl.files import write_atomically

RECENT_REWARD = "Environment/Reward of the Last 100 Episodes"
_STATUS = Path("run_logs", "training_status.json")


def save_configuration(options: RunOptions) -> None:
    path = Path(options.checkpoint_settings.write_path, "configuration.yaml")
    write_atomically(path, yaml.dump(options.as_dict(), sort_keys=False).encode())


def save_status(run: Path) -> None:
    status = {**GlobalTrainingStatus.saved_state, StatusType.STATS_METADATA.value: StatusMetaData().to_dict()}
    write_atomically(run / _STATUS, json.dumps(status, indent=4).encode())


def drop_damaged_status(run: Path) -> None:
    """ML-Agents rewrites the file in place as it exits, and could not resume from half of one."""
    try:
        json.loads((run / _STATUS).read_bytes())
    except FileNotFoundError:
        pass
    except ValueError:
        (run / _STATUS).unlink()
