"""Any ViZDoom `.cfg` as an environment, with its own buttons, rewards and timeout."""

from collections.abc import Sequence
from pathlib import Path

import attr
import numpy as np
import vizdoom
from mlagents_envs.base_env import ActionSpec, ActionTuple
from mlagents_envs.side_channel import SideChannel

from avrl.envs.doom.config import INSTALLED, Config
from avrl.envs.doom.engine import Start
from avrl.envs.doom.env import DoomEnv, DoomOptions
from avrl.envs.lockstep import IDLE
from avrl.errors import UsageError
from avrl.fields import setting
from avrl.names import suggestion

_DELTA_RANGE = 10.0  # degrees or map units a tic, for a full continuous action
_NO_TIMEOUT = 2**62
_ALWAYS_REPORTED = ("KILLCOUNT", "HEALTH")


@attr.frozen(slots=False)
class ScenarioOptions(DoomOptions):
    buttons: str = setting(
        "one", "one to press a single button or none, any to press any of them together", choices=("one", "any")
    )
    map: str = setting("", "a map in place of the .cfg's, or several with commas between, drawn for each episode")
    variables: str = setting("", "game variables to observe, with commas between, or cfg for those that the .cfg lists")


def find_config(name: str) -> Path:
    """A file, or else the scenario of that name that comes with ViZDoom."""
    if Path(name).is_file():
        return Path(name).resolve()
    if name.lower() in vizdoom.configs:
        return Path(vizdoom.scenarios_path, name.lower())
    raise UsageError(f"There is no file {name}. Give the path of a .cfg, or one of: {', '.join(vizdoom.configs)}.")


def files_of(cfg: Path) -> list[Path]:
    """The .cfg, then the files that it makes the engine load, but for those that come with ViZDoom."""
    return [cfg, *(file for file in Config(cfg).files if not file.is_relative_to(INSTALLED))]


class ScenarioEnv(DoomEnv[ScenarioOptions]):
    """On-off buttons are discrete actions and delta buttons are continuous ones, each in the file's order."""

    def __init__(
        self, path: Path, options: ScenarioOptions, num_agents: int, seed: int, side_channels: Sequence[SideChannel]
    ) -> None:
        config = Config(path)
        game, self._maps = config.game, config.checked_maps(_names(options.map))
        self._timeout = game.get_episode_timeout() or _NO_TIMEOUT
        self.has_timeout = self._timeout != _NO_TIMEOUT
        self._is_delta = np.array([vizdoom.is_delta_button(button) for button in game.get_available_buttons()])
        switches = int(np.sum(~self._is_delta))
        branches = (switches + 1,) if options.buttons == "one" and switches else (2,) * switches
        names = [button.name for button in game.get_available_buttons() if not vizdoom.is_delta_button(button)]
        self.action_names = (
            [[*names, IDLE]] if options.buttons == "one" and switches else [[IDLE, name] for name in names]
        )
        actions = ActionSpec(int(self._is_delta.sum()), branches)
        listed = [variable.name for variable in game.get_available_game_variables()]
        observed = _observed_variables(options.variables, listed)
        changes, files = config.for_engines()
        variables = tuple(dict.fromkeys([*observed, *listed, *_ALWAYS_REPORTED]))
        settings = options.engine_settings(config.text, changes | {"doom_map": self._maps[0]}, files, variables)
        super().__init__(settings, actions, options, num_agents, seed, side_channels, len(observed))
        self._presses = np.eye(switches + 1, switches)

    def readings(self) -> dict[str, np.ndarray]:
        return dict(zip(map(str.lower, self.settings.variables), self._reports.variables.T.copy(), strict=True))

    def _plan(self, agent: int, rng: np.random.Generator, options: ScenarioOptions) -> tuple[Start, int]:
        seed = int(rng.integers(2**31))
        return Start(seed, map=str(rng.choice(self._maps)) if len(self._maps) > 1 else ""), self._timeout

    def _buttons(self, actions: ActionTuple) -> np.ndarray:
        buttons = np.empty((self.num_agents, len(self._is_delta)))
        buttons[:, self._is_delta] = np.clip(actions.continuous, -1, 1) * _DELTA_RANGE
        single = self.options.buttons == "one" and actions.discrete.size
        buttons[:, ~self._is_delta] = self._presses[actions.discrete[:, 0]] if single else actions.discrete
        return buttons

    def _outcome(self, agent: int, ended: bool) -> None:
        return None

    def _figures(self, agents: list[int], ended: np.ndarray) -> dict[int, dict[str, float]]:
        return {agent: {name: float(values[agent]) for name, values in self.readings().items()} for agent in agents}


def _names(text: str) -> list[str]:
    return text.upper().replace(",", " ").split()


def _observed_variables(text: str, listed: list[str]) -> list[str]:
    names, known = _names(text), vizdoom.GameVariable.__members__
    if "CFG" in names and not listed:
        raise UsageError("The .cfg lists no available_game_variables. Name those to observe, such as health,ammo2.")
    for name in names:
        if name != "CFG" and name not in known:
            raise UsageError(f"There is no game variable {name}. {suggestion(name, known)}")
    return list(dict.fromkeys(variable for name in names for variable in (listed if name == "CFG" else [name])))
