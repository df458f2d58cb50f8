"""Any ViZDoom `.cfg` as an environment, with its own buttons, rewards and timeout."""

from collections.abc import Sequence
from pathlib import Path

import attr
import numpy as np
import vizdoom
from mlagents_envs.base_env import ActionSpec, ActionTuple
from mlagents_envs.side_channel import SideChannel

from avrl.envs.doom.engine import Start
from avrl.envs.doom.env import DoomEnv, DoomOptions
from avrl.errors import UsageError
from avrl.fields import setting
from avrl.files import read_text

_DELTA_RANGE = 10.0  # degrees or map units a tic, for a full continuous action
_NO_TIMEOUT = 2**62


@attr.frozen(slots=False)
class ScenarioOptions(DoomOptions):
    buttons: str = setting(
        "one", "one to press a single button or none, any to press any of them together", choices=("one", "any")
    )


def find_config(name: str) -> Path:
    """A file, or else the scenario of that name that comes with ViZDoom."""
    if Path(name).is_file():
        return Path(name).resolve()
    if name.lower() in vizdoom.configs:
        return Path(vizdoom.scenarios_path, name.lower())
    raise UsageError(f"There is no file {name}. Give the path of a .cfg, or one of: {', '.join(vizdoom.configs)}.")


class ScenarioEnv(DoomEnv[ScenarioOptions]):
    """On-off buttons are discrete actions and delta buttons are continuous ones, each in the file's order."""

    def __init__(
        self, path: Path, options: ScenarioOptions, num_agents: int, seed: int, side_channels: Sequence[SideChannel]
    ) -> None:
        config = read_text(path, errors="replace")
        game = _checked_game(config, path)
        self._timeout = game.get_episode_timeout() or _NO_TIMEOUT
        self.has_timeout = self._timeout != _NO_TIMEOUT
        self._is_delta = np.array([vizdoom.is_delta_button(button) for button in game.get_available_buttons()])
        switches = int(np.sum(~self._is_delta))
        branches = (switches + 1,) if options.buttons == "one" and switches else (2,) * switches
        actions = ActionSpec(int(self._is_delta.sum()), branches)
        settings = options.engine_settings(config, path.parent, {})
        super().__init__(settings, actions, options, num_agents, seed, side_channels)
        self._presses = np.eye(switches + 1, switches)

    def _plan(self, agent: int, rng: np.random.Generator, options: ScenarioOptions) -> tuple[Start, int]:
        return Start(int(rng.integers(2**31))), self._timeout

    def _buttons(self, actions: ActionTuple) -> np.ndarray:
        buttons = np.empty((self.num_agents, len(self._is_delta)))
        buttons[:, self._is_delta] = np.clip(actions.continuous, -1, 1) * _DELTA_RANGE
        single = self.options.buttons == "one" and actions.discrete.size
        buttons[:, ~self._is_delta] = self._presses[actions.discrete[:, 0]] if single else actions.discrete
        return buttons

    def _outcome(self, agent: int, ended: bool) -> None:
        return None


def _checked_game(config: str, path: Path) -> vizdoom.DoomGame:
    game = vizdoom.DoomGame()
    if not game.set_config(config):
        raise UsageError(f"ViZDoom cannot read every line of {path}. Correct those that it names above.")
    if not game.get_available_buttons():
        raise UsageError(f"{path} gives the agent nothing to press. List its buttons under available_buttons.")
    return game
