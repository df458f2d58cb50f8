"""Works out which run is asked for, and refuses it now if it cannot work. Flags rule over the config, and that over the
record of a run that is resumed."""

import logging
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import attr
from mlagents.trainers.settings import CheckpointSettings, EngineSettings, EnvironmentSettings

from avrl.config.behaviors import is_ours, mismatch, require_plain_name, unsupported
from avrl.config.checker import ConfigChecker
from avrl.config.files import SHIPPED, find_config, in_every_section, merged, read_yaml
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
    checker, flags = ConfigChecker(), dict(flags)
    env, args = flags.pop("env_path", None), flags.pop("env_args", None) or ()
    known = [*FLAGS, *attr.fields_dict(_ForEveryBehavior)]
    for name in flags.keys() - known:
        raise UsageError(f"There is no flag {name}. {suggestion(name, known)}")
    path = None if config is None or isinstance(config, Mapping) else find_config(os.fspath(config))
    given = {} if config is None else checker.config(read_yaml(path) if path else config)
    record = Run(path.parent) if path and path.name == CONFIGURATION and Run(path.parent).logs.is_dir() else None
    if record:  # how that run was started is not how this one is
        own = {} if "run_id" in flags else {"run_id": record.path.absolute().name}
        own |= {"results_dir": str(record.path.absolute().parent)} if own else {}
        origin = record.spec().initialize_from
        given["checkpoint_settings"] = own | {"initialize_from": origin and str(origin)}
    changes = _changes(flags, checker)
    saving = CheckpointSettings(**merged(given, changes).get("checkpoint_settings", {}))
    resumes = (saving.resume or saving.load_model) and ("resume" in flags or "initialize_from" not in flags)
    run, source = Run(Path(saving.write_path)), path or "these settings"
    with checker.noting():
        _check_folder(run, saving, resumes)
    if checker.faults and (resumes or config is None):
        checker.finish(source)

    stored = run.spec() if resumes and run.exists() else None
    base = {"env_settings": {"num_areas": defaults.num_areas, "seed": -1, "base_port": defaults.base_port}}
    if stored:
        kept = ("env_settings", "engine_settings", "torch_settings") if config is not None else stored.as_config()
        port = {"env_settings": {"base_port": defaults.base_port}}  # the last trainer's may still be taken
        base = merged(base, {key: stored.as_config()[key] for key in kept}, port)
        changes = merged(changes, {"checkpoint_settings": stored.as_config()["checkpoint_settings"]})
    elif config is None:
        given = checker.config(read_yaml(path := find_config("av_ppo.yaml")))
    game = find_game(EDITOR)
    with checker.noting():
        earlier = (stored.game, run) if stored else (record.spec().game, record) if record else None
        if config is not None and not (record or defaults.keeps_game):
            env = env or given.get("env_settings", {}).get("env_path") or defaults.env
        game = _choose_game(given.get("env_settings", {}), earlier, env, args, defaults)
    if path and not (stored and stored.behaviors):  # a run that began with them needs them
        given = without_misleading_aids(given, path, game, was_named=config is not None)

    everywhere = checker.conform({name: flags[name] for name in flags.keys() - FLAGS.keys()}, _ForEveryBehavior, "")
    if everywhere.pop("deterministic", False):
        everywhere["network_settings"] = {"deterministic": True}
    spec = RunSpec.from_config(in_every_section(merged(base, given, changes), everywhere), checker, game)
    spec = attr.evolve(spec, seed=secrets.randbelow(10_000)) if spec.seed == -1 else spec
    if record or (stored and config is None):
        trust.require_encoders(spec, (record or run).path)
    if not checker.faults or spec.sections():
        check_spec(spec, checker)
    if stored:
        _check_trainers(stored, spec, run, checker)
    elif spec.initialize_from and not spec.initialize_from.is_dir():
        checker.fault("", f"There is no run {spec.initialize_from} to initialize from. Check its id.")
    checker.finish(source)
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
    if game.env == EDITOR and spec.launch.num_envs > 1:
        checker.fault("--num-envs", "there is only one Editor. Leave this out, or train a build.")
    if (names := game.parameter_names()) is not None:
        for name in sorted(spec.parameters.keys() - set(names)):
            cure = suggestion(name, names) if names else "It has none."
            checker.fault(f"environment_parameters.{name}", f"{game.env} has no such parameter. {cure}")


def without_misleading_aids(config: dict[str, Any], path: Path, game: Game, was_named: bool = True) -> dict[str, Any]:
    """The general configs keep a section of aids for our searches, whose behaviour's name other games may share."""
    native = game.native()
    if native.is_search or (was_named and not native.behavior):
        return config
    is_general = read_yaml(path) in map(read_yaml, SHIPPED.glob("av_*.yaml"))
    return config | {"behaviors": {}} if is_general else config


def _changes(flags: Mapping[str, Any], checker: ConfigChecker) -> dict[str, Any]:
    sections: dict[str, dict[str, Any]] = {}
    for name in flags.keys() & FLAGS.keys():
        sections.setdefault(FLAGS[name][0], {})[FLAGS[name][1]] = flags[name]
    return checker.config(sections)


def _check_folder(run: Run, saving: CheckpointSettings, resumes: bool) -> None:
    name = Path(saving.run_id)
    if not name.parts or name.anchor or ".." in name.parts:
        raise UsageError(f"--run-id cannot be {saving.run_id}. It names a folder inside --results-dir.")
    is_taken = run.exists() or any(run.results())
    if resumes and not is_taken:
        raise UsageError(f"The run {run.path} was not found. Check --run-id, or leave out --resume.")
    if is_taken and not (resumes or saving.force):
        raise UsageError(f"{run.path} holds a run. Give another --run-id, --resume to go on, or --force to replace it.")


def _choose_game(
    settings: Mapping[str, Any], earlier: tuple[Game, Run] | None, env: Any, args: Arguments, defaults: Defaults
) -> Game:
    """`settings` are the config's `env_settings`. A run that is resumed or repeated keeps its own game and options."""
    if not earlier:
        return find_game(env or settings.get("env_path") or defaults.env, settings.get("env_args") or (), args)
    game, run = earlier
    if env:
        return trust.renamed(game, env, args)
    trust.require_game(game.native(), run.path)
    game = game if trust.is_trusted(game) else game.native()
    with suppress(UsageError):  # they may be another game's
        if game.with_args(settings.get("env_args") or ()) != game and not args:
            _log.warning(f"The run keeps its own game, {game}, not the config's. --env-args would change it.")
    return game.with_args(args)


def _check_trainers(stored: RunSpec, spec: RunSpec, run: Run, checker: Checker) -> None:
    for name in (path.parent.name for path in run.path.glob("*/checkpoint.pt")):
        before, now = (each.behaviors.get(name, each.defaults) for each in (stored, spec))
        if before and now and before.trainer_type != now.trainer_type:
            checker.fault("", f"{run.path} is from {before.trainer_type}. Resume with the config that it was made by.")
