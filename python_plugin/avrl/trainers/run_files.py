"""A run's configuration and status. ML-Agents writes them only at exit, which a run that is killed never reaches."""

import json
from pathlib import Path

import yaml
from mlagents.trainers.settings import RunOptions
from mlagents.trainers.training_status import GlobalTrainingStatus, StatusMetaData, StatusType

from avrl.files import write_atomically


def save_configuration(options: RunOptions) -> None:
    path = Path(options.checkpoint_settings.write_path, "configuration.yaml")
    write_atomically(path, yaml.dump(options.as_dict(), sort_keys=False).encode())


def save_status(run: Path) -> None:
    status = {**GlobalTrainingStatus.saved_state, StatusType.STATS_METADATA.value: StatusMetaData().to_dict()}
    write_atomically(run / "run_logs" / "training_status.json", json.dumps(status, indent=4).encode())
