"""Reads `mlagents-learn`'s flags with its own parser, so that `avrl train` takes the same ones."""

from collections.abc import Sequence
from typing import Any

from mlagents.trainers.cli_utils import DetectDefault, StoreConfigFile, parser
from mlagents.trainers.exception import TrainerConfigError, TrainerError, UnityTrainerException
from mlagents_envs.exception import UnityException

from avrl.errors import UsageError

#: Errors that either command shows as a sentence, with no traceback.
PLAIN_ERRORS = (UsageError, OSError, UnityException, TrainerError, TrainerConfigError, UnityTrainerException)


def read_flags(words: Sequence[str]) -> tuple[str | None, dict[str, Any]]:
    """The config, and the flags that were given."""
    args = parser.parse_args(words)
    given = {name: getattr(args, name) for name in DetectDefault.non_default_args}
    DetectDefault.non_default_args.clear()
    return StoreConfigFile.trainer_config_path, {name.replace("device", "torch_device"): given[name] for name in given}
