"""`avrl check --env`: what an agent in a game sees and hears, as the trainer will understand it."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from mlagents_envs.base_env import BaseEnv, BehaviorSpec
from rich.bar import Bar
from rich.live import Live
from rich.table import Table
from rich.text import Text

from avrl.audio.format import QUIETEST_DB, SILENCE, decibels, is_silent
from avrl.envs.builds import Launch
from avrl.envs.episodes import behavior_of
from avrl.envs.games import Game
from avrl.envs.teams import lockstep_of
from avrl.evaluation.player import random_actions
from avrl.networks.blueprint import Sensor
from avrl.training.learners import sensor_of


@dataclass
class Reading:
    """One sensor of a behaviour's first agent."""

    label: str
    sensor: Sensor
    latest: np.ndarray
    kept: np.ndarray  # the loudest window, or the most varied picture
    has_changed: bool = False

    def take(self, observation: np.ndarray) -> None:
        self.has_changed |= not np.array_equal(observation, self.latest)
        self.latest = observation
        if self._interest(observation) > self._interest(self.kept):
            self.kept = observation

    def ears(self, observation: np.ndarray) -> dict[str, np.ndarray]:
        """The newest window's samples, by ear."""
        audio = self.sensor.audio
        assert audio
        window = (observation.reshape(audio.history, audio.channels, -1)[-1] - SILENCE) * 2
        return dict(zip(("left", "right") if audio.channels == 2 else ("mono",), window, strict=True))

    def fault(self) -> str | None:
        if self.sensor.audio and is_silent(self.kept):
            return f"{self.label} was silent throughout. Check that something plays within earshot."
        if self.sensor.is_camera and not self.has_changed:
            return f"{self.label} never changed. A build renders nothing under -nographics."
        return None

    def _interest(self, observation: np.ndarray) -> float:
        return float(np.square([*self.ears(observation).values()]).mean() if self.sensor.audio else observation.std())


def listen(game: Game, seconds: float, picture: Path) -> bool:
    """Plays at random, in real time. False if a sensor showed nothing."""
    readings: dict[tuple[str, int], Reading] = {}
    with closing(game.open(1, 0, (), Launch(time_scale=1))) as world, Live(auto_refresh=False, transient=True) as live:
        if hasattr(world, "translation"):
            live.console.out(world, highlight=False)
        for behavior, observations in _play(world, seconds):
            if (behavior, 0) not in readings:
                live.console.out(_description(behavior, world.behavior_specs[behavior]), highlight=False)
            for index, (spec, seen) in enumerate(
                zip(world.behavior_specs[behavior].observation_specs, observations, strict=True)
            ):
                fresh = Reading(f"{behavior_of(behavior)}'s {spec.name}", sensor_of(spec, {}), seen, seen)
                readings.setdefault((behavior, index), fresh).take(seen)
            live.update(_meters(list(readings.values()), loudest=False), refresh=True)
    live.console.print(_meters(list(readings.values()), loudest=True))
    if shown := [reading for reading in readings.values() if reading.sensor.kind != "vector"]:
        figure = Figure((5 * len(shown), 4), layout="constrained")
        for axes, reading in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
            _plot(axes, reading)
        picture.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(picture)
        print(f"A frame and the loudest window are in {picture}")
    faults = [fault for reading in shown if (fault := reading.fault())]
    if not any(reading.sensor.audio for reading in shown):
        faults.append(
            "No agent has a sensor that is named as audio. Add an AudioSensorComponent, begin a Gymnasium key with "
            "audio, or set audio_sensors."
        )
    print(*(f"FAIL  {fault}\n" for fault in faults), sep="", end="")
    return not faults


def _play(world: BaseEnv, seconds: float) -> Iterator[tuple[str, list[np.ndarray]]]:
    world.reset()
    rng, end = np.random.default_rng(0), time.monotonic() + seconds
    while time.monotonic() < end:
        for behavior, spec in world.behavior_specs.items():
            if deciding := world.get_steps(behavior)[0]:
                yield behavior, [seen[deciding.agent_id.argmin()] for seen in deciding.obs]
                world.set_actions(behavior, random_actions(spec.action_spec, deciding, rng))
        world.step()
        if lockstep := lockstep_of(world):
            time.sleep(1 / lockstep.decisions_per_second)


def _description(behavior: str, spec: BehaviorSpec) -> str:
    actions = spec.action_spec
    lines = [
        f"{behavior}: {actions.continuous_size} continuous actions, and branches {list(actions.discrete_branches)}"
    ]
    for sensor in (sensor_of(observation, {}) for observation in spec.observation_specs):
        kind = "a set of entities" if sensor.is_set else "a goal" if sensor.is_goal else f"a {sensor.kind}"
        if audio := sensor.audio:
            window = f"consecutive samples at {audio.rate} Hz" if audio.rate else "peaks that span a decision"
            kind = f"audio, {('mono', 'stereo')[audio.channels - 1]}, {audio.per_ear} {window}, history {audio.history}"
        lines.append(f"  {sensor.name} {list(sensor.shape)}: {kind}")
    return "\n".join(lines)


def _meters(readings: list[Reading], loudest: bool) -> Table:
    table = Table.grid(padding=(0, 1))
    for reading in (reading for reading in readings if reading.sensor.audio):
        for ear, samples in reading.ears(reading.kept if loudest else reading.latest).items():
            level = float(decibels(np.sqrt(np.square(samples).mean())))
            text = f"{level:.0f} dB{' at the loudest' * loudest}" if not is_silent(samples / 2 + SILENCE) else "silent"
            table.add_row(Text(f"{reading.label}, {ear}"), Bar(-QUIETEST_DB, 0, level - QUIETEST_DB, width=20), text)
    return table


def _plot(axes: Axes, reading: Reading) -> None:
    axes.set_title(reading.label, parse_math=False)
    if reading.sensor.audio:
        for ear, samples in reading.ears(reading.kept).items():
            axes.plot(samples, label=ear)
        axes.set(xlabel="sample", ylabel="amplitude")
        axes.legend()
    else:
        frame = reading.kept
        axes.imshow(frame.transpose(1, 2, 0).clip(0, 1) if len(frame) == 3 else frame[-1], cmap="gray")
