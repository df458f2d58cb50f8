"""Works out which run is asked for, and refuses it now if it cannot work. Flags rule over the config, and that over the
record of a run that is resumed."""

import logging
import os
import secrets
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import attr
from mlagents.trainers.settings import CheckpointSettings, EngineSettings, EnvironmentSettings

from avrl.config.behaviors import hears, is_ours, mismatch, require_plain_name, unsupported
from avrl.config.checker import ConfigChecker
from avrl.config.files import find_config, in_every_section, merged, read_yaml
from avrl.config.spec import RunSpec
from avrl.envs.games import EDITOR, Arguments, Game, find_game
from avrl.errors import UsageError
from avrl.fields import AT_LEAST_1, Checker, setting
from avrl.names import suggestion
from avrl.networks.custom import import_encoder
from avrl.training import trust
from avrl.training.folder import CONFIGURATION, Run, Training

Config = str | os.PathLike[str] | Mapping[str, Any] | None
_SECTIONS = {
    "env_settings": EnvironmentSettings,
    "engine_settings": EngineSettings,
    "checkpoint_settings": CheckpointSettings,
}
#: Each of `mlagents-learn`'s flags that a config can hold too, with its section and its key there.
FLAGS = {name: (key, name) for key, kind in _SECTIONS.items() for name in attr.fields_dict(kind)}
FLAGS["torch_device"] = ("torch_settings", "device")
_KEPT = ("env_settings", "engine_settings", "torch_settings")  # by a resumed run, beneath those of its config
_log = logging.getLogger(__name__)


@attr.s(auto_attribs=True)
class _ForEveryBehavior:
    max_steps: int = setting(1, "decisions to train for", within=AT_LEAST_1)
    deterministic: bool = setting(False, "always take the likeliest action")


@attr.frozen
class Defaults:
    """What a command does where nothing says otherwise."""

    env: str = "rooms"
    num_areas: int = 16
    base_port: int | None = None
    keeps_game: bool = True  # whether a resumed run that is given a config goes on in its own game


def plan_training(config: Config, flags: Mapping[str, Any], defaults: Defaults = Defaults()) -> Training:
    """`flags` are those that were given, under the names of `FLAGS`, with `max_steps` and `deterministic`."""
    checker = ConfigChecker()
    path = find_config(os.fspath(config)) if isinstance(config, str | os.PathLike) else None
    given = {} if config is None else checker.config(read_yaml(path) if path else config)
    # The config may be another run's record, which is trusted no more than that run.
    origin = Run(path.parent) if path and path.name == CONFIGURATION and Run(path.parent).logs.is_dir() else None
    if origin:
        given["checkpoint_settings"] = _as_a_fresh_start(origin, "run_id" in flags)
    changes, everywhere = _read_flags(flags, checker)
    saving = CheckpointSettings(**merged(given, changes).get("checkpoint_settings", {}))
    resumes = (saving.resume or saving.load_model) and ("resume" in flags or "initialize_from" not in flags)
    run = _find_folder(saving, resumes)

    stored = run.spec() if resumes and run.exists() else None
    base = {"env_settings": {"num_areas": defaults.num_areas}}
    if stored:
        record = stored.as_config()
        base = record if config is None else {key: record[key] for key in _KEPT}
        changes["checkpoint_settings"] = record["checkpoint_settings"]
    elif config is None:
        given = checker.config(read_yaml(path := find_config("av_ppo.yaml")))
    base = merged(base, {"env_settings": {"base_port": defaults.base_port}})  # the last trainer's may still be taken

    game, settings, env = find_game(EDITOR), given.get("env_settings", {}), flags.get("env_path")
    if config is not None and not (origin or defaults.keeps_game):
        env = env or settings.get("env_path") or defaults.env
    with checker.noting():
        game = _choose_game(settings, run if stored else origin, env, flags.get("env_args") or (), defaults)

    spec = RunSpec.from_config(in_every_section(merged(base, given, changes), everywhere), checker, game)
    spec = attr.evolve(spec, seed=secrets.randbelow(10_000)) if spec.seed == -1 else spec
    if origin or (stored and config is None):
        trust.require_encoders(spec, (origin or run).path)
    if spec.sections() or not checker.faults:
        check_spec(spec, checker)
    _check_origin(spec, stored, run, checker)
    checker.finish(path or "these settings")
    return Training(run, spec, resumes, learns=not saving.inference)


def check_spec(spec: RunSpec, checker: Checker) -> None:
    """Notes what is wrong with a spec whose every value is right on its own."""
    game = spec.game
    for settings in filter(is_ours, spec.sections()):
        checker.faults += unsupported(settings)
    checks = [(require_plain_name, name) for name in spec.behaviors] + [(import_encoder, p) for p in spec.encoders()]
    for check, value in checks:
        with checker.noting():
            check(value)
    with checker.noting():
        game.check()
    if not spec.sections() or (game.behavior and spec.behaviors and game.behavior not in spec.behaviors):
        checker.fault("", mismatch(spec.behaviors, [game.behavior or "its own"]))
    if len({hears(settings) for settings in spec.sections() if settings.self_play}) > 1:
        checker.fault(
            "self_play", "the behaviours that play each other are all av_ trainers, or none. Put av_ before each."
        )
    if game.env == EDITOR and spec.launch.num_envs > 1:
        checker.fault("--num-envs", "there is only one Editor. Leave this out, or train a build.")
    if (names := game.parameter_names()) is not None:
        for name in sorted(spec.parameters.keys() - set(names)):
            cure = suggestion(name, names) if names else "It has none."
            checker.fault(f"environment_parameters.{name}", f"{game.env} has no such parameter. {cure}")


def _as_a_fresh_start(origin: Run, is_renamed: bool) -> dict[str, Any]:
    """How that run was last started is not how this one is."""
    place, weights = origin.path.absolute(), origin.spec().initialize_from
    folder = {} if is_renamed else {"run_id": place.name, "results_dir": str(place.parent)}
    return folder | {"initialize_from": weights and str(weights)}


def _read_flags(flags: Mapping[str, Any], checker: ConfigChecker) -> tuple[dict[str, Any], dict[str, Any]]:
    """As changes to the config, and to each of its behaviours. Those that name the game are left."""
    sections, everywhere = defaultdict[str, dict](dict), attr.fields_dict(_ForEveryBehavior)
    for name in flags.keys() - everywhere.keys() - {"env_path", "env_args"}:
        if name not in FLAGS:
            raise UsageError(f"There is no flag {name}. {suggestion(name, [*FLAGS, *everywhere])}")
        sections[FLAGS[name][0]][FLAGS[name][1]] = flags[name]
    own = checker.conform({name: flags[name] for name in everywhere if name in flags}, _ForEveryBehavior, "")
    if own.pop("deterministic", False):
        own["network_settings"] = {"deterministic": True}
    return checker.config(sections), own


def _find_folder(saving: CheckpointSettings, resumes: bool) -> Run:
    name, run = Path(saving.run_id), Run(Path(saving.write_path))
    if not name.parts or name.anchor or ".." in name.parts:
        raise UsageError(f"--run-id cannot be {saving.run_id}. It names a folder inside --results-dir.")
    is_taken = run.exists() or any(run.results())
    if resumes and not is_taken:
        raise UsageError(f"The run {run.path} was not found. Check --run-id, or leave out --resume.")
    if is_taken and not (resumes or saving.force):
        raise UsageError(f"{run.path} holds a run. Give another --run-id, --resume to go on, or --force to replace it.")
    return run


def _choose_game(settings: Mapping[str, Any], run: Run | None, env: Any, args: Arguments, defaults: Defaults) -> Game:
    """`settings` are the config's `env_settings`. A `run` that is resumed or repeated keeps its game and options."""
    if not run:
        return find_game(env or settings.get("env_path") or defaults.env, settings.get("env_args") or (), args)
    game = run.spec().game
    if env:
        return trust.renamed(game, env, args)
    trust.require_game(game.native(), run.path)
    game = game if trust.is_trusted(game) else game.native()
    with suppress(UsageError):  # they may be another game's
        if game.with_args(settings.get("env_args") or ()) != game and not args:
            _log.warning(f"The run keeps its own game, {game}, not the config's. --env-args would change it.")
    return game.with_args(args)


def _check_origin(spec: RunSpec, stored: RunSpec | None, run: Run, checker: Checker) -> None:
    """Whether the weights that it starts from are there, and of its trainer."""
    if not stored:
        if spec.initialize_from and not spec.initialize_from.is_dir():
            checker.fault("", f"There is no run {spec.initialize_from} to initialize from. Check its id.")
        return
    for name in (path.parent.name for path in run.path.glob("*/checkpoint.pt")):
        before, now = (each.behaviors.get(name, each.defaults) for each in (stored, spec))
        if before and now and before.trainer_type != now.trainer_type:
            checker.fault("", f"{run.path} is from {before.trainer_type}. Resume with the config that it was made by.")
