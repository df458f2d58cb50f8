"""Gives a run of our trainers under `mlagents-learn` the refusals and the safe exits of `avrl train`."""

import argparse
import atexit
import difflib
import io
import os
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib.metadata import entry_points
from pathlib import Path
from types import TracebackType

from mlagents.plugins import ML_AGENTS_TRAINER_TYPE, all_trainer_settings, all_trainer_types
from mlagents.trainers.cli_utils import StoreConfigFile, parser
from mlagents.trainers.exception import TrainerError
from mlagents_envs.exception import UnityException

from avrl.errors import UsageError
from avrl.files import read_text
from avrl.schema import read_yaml
from avrl.trainers.config import ConfigChecker, trainer_types
from avrl.trainers.preflight import check_ports
from avrl.trainers.run_files import drop_damaged_status
from avrl.trainers.translation import SETTINGS


def is_running() -> bool:
    return Path(sys.argv[0]).stem == "mlagents-learn" or Path(sys.argv[0]).match("mlagents/trainers/learn.py")


def check_command_line(trainers: dict[str, type]) -> None:
    """Runs as the plugin loads, before ML-Agents reads its arguments. Other trainers' configs are left alone."""
    for entry in entry_points(group=ML_AGENTS_TRAINER_TYPE):  # ML-Agents may not have come to them all yet
        with suppress(Exception):  # it reports a broken plugin itself
            types, settings = (trainers, SETTINGS) if entry.name == "avrl" else entry.load()()
            all_trainer_types.update(types)
            all_trainer_settings.update(settings)
    args = _quietly_parsed()
    name = args and StoreConfigFile.trainer_config_path
    if not (args and name and Path(name).is_file() and _is_meant_for_us(Path(name))):
        return
    try:
        checker = ConfigChecker(Path(name))
        if options := checker.options(args):
            check_ports(options, checker)
        checker.finish(name)
    except UsageError as error:
        print(f"avrl: {error}", file=sys.stderr, flush=True)
        atexit._run_exitfuncs()  # removes the clean copy
        os._exit(1)  # ML-Agents would catch an exception, even SystemExit, and go on without the plugin
    assert options
    if options.checkpoint_settings.resume:
        drop_damaged_status(Path(options.checkpoint_settings.write_path))
    sys.argv[sys.argv.index(name, 1)] = checker.clean
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so it saves, as Ctrl-C does
    if not options.debug:
        sys.excepthook = _explain


def _quietly_parsed() -> argparse.Namespace | None:
    """None for --help or a bad flag, which ML-Agents is about to answer itself."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), suppress(SystemExit):
        return parser.parse_args()
    return None


def _is_meant_for_us(path: Path) -> bool:
    try:
        named = trainer_types(read_yaml(path))
    except UsageError:
        return any(name in read_text(path, errors="replace") for name in SETTINGS)
    unknown = named - all_trainer_types.keys()
    return bool(named & SETTINGS.keys()) or any(difflib.get_close_matches(name, SETTINGS) for name in unknown)


def _explain(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    if isinstance(error, UsageError | TrainerError | UnityException | OSError):
        print(f"avrl: {error}", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, traceback)
