"""Several copies of a Unity build, or the Editor, as one environment. A copy that dies is started again."""

import logging
import math
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import attr
import numpy as np
from mlagents_envs.base_env import ActionTuple, BaseEnv, BehaviorSpec, DecisionSteps, TerminalSteps
from mlagents_envs.exception import UnityCommunicatorStoppedException, UnityException
from mlagents_envs.side_channel import IncomingMessage, SideChannel
from mlagents_envs.side_channel.engine_configuration_channel import EngineConfig, EngineConfigurationChannel

from avrl.envs.unity import LocalUnityEnvironment, any_free_port
from avrl.errors import UsageError

Steps = TypeVar("Steps", DecisionSteps, TerminalSteps)
_LOG_LINES = 8
_log = logging.getLogger(__name__)


@attr.frozen
class Launch:
    """How Unity is started. The names and meanings are those of `mlagents-learn`'s flags."""

    num_envs: int = 1
    base_port: int | None = None  # None takes any free ports
    timeout_wait: int = 60
    max_lifetime_restarts: int = 10
    restarts_rate_limit_n: int = 1
    restarts_rate_limit_period_s: int = 60
    width: int = 84
    height: int = 84
    quality_level: int = 5
    time_scale: float = 20
    target_frame_rate: int = -1
    capture_frame_rate: int = 60
    no_graphics: bool = False
    no_graphics_monitor: bool = False
    log_folder: Path | None = None  # None is a temporary one


class Builds(BaseEnv):
    """Agents' and groups' ids differ between the copies, and between the lives of one."""

    def __init__(
        self, path: str | None, args: list[str], areas: int, seed: int, channels: Sequence[SideChannel], launch: Launch
    ) -> None:
        #: Whether the last step started every agent afresh, because a copy had died.
        self.was_reset = False
        self._path, self._args, self._areas, self._seed, self._launch = path, args, areas, seed, launch
        self._scratch = tempfile.TemporaryDirectory(prefix="avrl-logs-")
        self._logs = (launch.log_folder or Path(self._scratch.name)).absolute()
        engine = EngineConfigurationChannel()
        engine.set_configuration(EngineConfig(*(getattr(launch, name) for name in EngineConfig._fields)))
        self._channels, self._sent = [*channels, engine], [[] for _ in range(len(channels) + 1)]  # type: ignore[var-annotated]
        self._copies: dict[int, LocalUnityEnvironment] = {}
        self._taps: dict[int, list[_Tap]] = {}
        self._deaths: list[list[float]] = [[] for _ in range(launch.num_envs)]
        self._threads = ThreadPoolExecutor(launch.num_envs)
        try:
            self._require(self._on_each(self._start, range(launch.num_envs)))
        except BaseException:
            self.close()
            raise

    @property
    def behavior_specs(self) -> Mapping[str, BehaviorSpec]:
        return {name: spec for copy in self._copies.values() for name, spec in copy.behavior_specs.items()}

    def reset(self) -> None:
        self._require(self._exchange(LocalUnityEnvironment.reset))

    def step(self) -> None:
        failures = self._exchange(LocalUnityEnvironment.step)
        self.was_reset = bool(failures)
        for index, error in failures.items():
            self._restart(index, error)
        if failures:
            self.reset()

    def get_steps(self, behavior_name: str) -> tuple[DecisionSteps, TerminalSteps]:
        parts = {index: copy.get_steps(behavior_name) for index, copy in self._playing(behavior_name).items()}
        offsets = [(len(self._deaths[index]) * len(self._deaths) + index) << 32 for index in parts]
        deciding, finished = (_joined(steps, offsets) for steps in zip(*parts.values(), strict=True))
        return deciding, finished

    def set_actions(self, behavior_name: str, action: ActionTuple) -> None:
        start = 0
        for copy in self._playing(behavior_name).values():
            rows = slice(start, start := start + len(copy.get_steps(behavior_name)[0]))
            copy.set_actions(behavior_name, ActionTuple(action.continuous[rows], action.discrete[rows]))

    def set_action_for_agent(self, behavior_name: str, agent_id: int, action: ActionTuple) -> None:
        life, agent = divmod(agent_id, 1 << 32)
        self._copies[life % len(self._deaths)].set_action_for_agent(behavior_name, agent, action)

    def close(self) -> None:
        self._threads.shutdown()
        for copy in self._copies.values():
            with suppress(UnityException):
                copy.close()
        self._scratch.cleanup()

    def _playing(self, behavior: str) -> dict[int, LocalUnityEnvironment]:
        return {index: copy for index, copy in sorted(self._copies.items()) if behavior in copy.behavior_specs}

    def _start(self, index: int) -> None:
        launch = self._launch
        if self._path is None:
            print("Waiting for the Unity Editor. Press Play.", file=sys.stderr)
        self._taps[index] = taps = [_Tap(*pair) for pair in zip(self._channels, self._sent, strict=True)]
        self._copies[index] = LocalUnityEnvironment(
            self._path,
            index,
            (launch.base_port or any_free_port() - index) if self._path else None,
            self._seed + index,
            launch.no_graphics,
            launch.no_graphics_monitor,
            launch.timeout_wait,
            self._args,
            list(taps),
            str(self._logs),
            self._areas,
        )

    def _restart(self, index: int, error: UnityException) -> None:
        launch, deaths, now = self._launch, self._deaths[index], time.monotonic()
        recent = sum(now - death < launch.restarts_rate_limit_period_s for death in deaths)
        limits = (len(deaths), launch.max_lifetime_restarts), (recent, launch.restarts_rate_limit_n)
        has_stopped = isinstance(error, UnityCommunicatorStoppedException)
        if any(count >= (math.inf if most == -1 else most) for count, most in limits):
            raise error if has_stopped else self._failure(index, error)
        _log.warning(f"The game has gone, and is started again. {error}")
        with suppress(UnityException, OSError):
            self._copies.pop(index).close()
        deaths.append(now)
        failures = self._on_each(self._start, [index])
        if failures and has_stopped and self._path is None:  # Play was not pressed again
            raise error
        self._require(failures)

    def _exchange(self, call: Callable[[LocalUnityEnvironment], None]) -> dict[int, UnityException]:
        for channel, sent in zip(self._channels, self._sent, strict=True):
            sent += channel.message_queue
            channel.message_queue = []
        for tap in (tap for taps in self._taps.values() for tap in taps):
            tap.catch_up()
        failures = self._on_each(lambda index: call(self._copies[index]), sorted(self._copies))
        for tap in (tap for _, taps in sorted(self._taps.items()) for tap in taps):
            tap.deliver()
        return failures

    def _on_each(self, work: Callable[[int], None], indices: Sequence[int]) -> dict[int, UnityException]:
        def attempt(index: int) -> UnityException | None:
            try:
                work(index)
            except UnityException as error:
                return error
            return None

        errors = (self._threads.map if len(indices) > 1 else map)(attempt, indices)
        return {index: error for index, error in zip(indices, errors, strict=True) if error}

    def _require(self, failures: dict[int, UnityException]) -> None:
        for index, error in failures.items():
            raise self._failure(index, error)

    def _failure(self, index: int, error: UnityException) -> UsageError:
        log = self._logs / f"Player-{index}.log"
        lines = log.read_text(errors="replace").splitlines()[-_LOG_LINES:] if self._path and log.is_file() else []
        heading = f"The game's log, {log}, ends:" if self._launch.log_folder else "The game's log ends:"
        return UsageError("\n  ".join([f"{error} {heading if lines else ''}".strip(), *lines]))


class _Tap(SideChannel):
    """One copy's end of a caller's channel. A copy that starts late is sent all that the others were."""

    def __init__(self, channel: SideChannel, sent: list[bytearray]) -> None:
        super().__init__(channel.channel_id)
        self._channel, self._sent, self._passed_on = channel, sent, 0
        self._received: list[IncomingMessage] = []

    def catch_up(self) -> None:
        self.message_queue += self._sent[self._passed_on :]
        self._passed_on = len(self._sent)

    def on_message_received(self, msg: IncomingMessage) -> None:
        self._received.append(msg)

    def deliver(self) -> None:
        """Copy by copy, so that statistics keep the order of the agents."""
        received, self._received = self._received, []
        for message in received:
            self._channel.on_message_received(message)


def _joined(parts: Sequence[Steps], offsets: list[int]) -> Steps:
    if offsets == [0]:
        return parts[0]
    filled = [pair for pair in zip(parts, offsets, strict=True) if len(pair[0])] or [(parts[0], 0)]
    first, columns = filled[0][0], dict[str, Any]()
    for name in (name for name in vars(first) if not name.startswith("_")):
        values = [getattr(part, name) for part, _ in filled]
        if name in ("agent_id", "group_id"):  # group 0 is none
            ids = [np.asarray(value, np.int64) for value in values]
            values = [own + at * ((own != 0) | (name == "agent_id")) for own, (_, at) in zip(ids, filled, strict=True)]
        if name in ("obs", "action_mask"):
            columns[name] = values[0] and [np.concatenate(group) for group in zip(*values, strict=True)]
        else:
            columns[name] = np.concatenate(values)
    return type(first)(**columns)
