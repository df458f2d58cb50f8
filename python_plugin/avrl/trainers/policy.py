"""ML-Agents' `Policy`, acting with one of our networks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from mlagents.trainers.action_info import ActionInfo
from mlagents.trainers.behavior_id_utils import get_global_agent_id
from mlagents.trainers.policy import Policy
from mlagents.trainers.settings import NetworkSettings
from mlagents.trainers.trajectory import Trajectory
from mlagents_envs.base_env import ActionTuple, BehaviorSpec, DecisionSteps
from numba import njit
from torch import Tensor

from avrl.algorithms.experience import Rows, Segment, as_rows, as_tensor, percept_columns
from avrl.audio.format import draw_hearing, drop_audio
from avrl.networks.agent import AgentNetwork
from avrl.trainers.sensor_watch import SensorWatch


class Decisions(NamedTuple):
    """One call's worth, as a learner will want them, so no observation is converted twice."""

    rows: Rows
    memory: np.ndarray  # after them
    starts: list[bool]  # which were the first of an episode


class _Outputs(dict):
    def __reduce__(self) -> tuple:
        """ML-Agents pickles these for the process that talks to the game, which never reads them."""
        return dict, ()


class AVPolicy(Policy):
    def __init__(self, network: AgentNetwork, seed: int, spec: BehaviorSpec, settings: NetworkSettings) -> None:
        super().__init__(seed, spec, settings)
        self.network = network
        self.use_recurrent = True  # so ML-Agents asks for `retrieve_previous_memories`
        #: An error from a threaded trainer, for the main thread to raise.
        self.failure: BaseException | None = None
        #: How many decisions the trainer waits for, where the moment of handing them over is ours to choose.
        self.steps_wanted = 1
        self._watch = SensorWatch(network.blueprint.sensors, network.encoder.used)
        self._latest: dict[str, tuple[Decisions, int]] = {}
        self._blank_memory = np.zeros(network.memory_size, np.float32)
        self._rng = np.random.default_rng([seed % 2**64, 1])

    @torch.inference_mode()
    def get_action(self, decision_requests: DecisionSteps, worker_id: int = 0) -> ActionInfo:
        if self.failure:
            raise self.failure
        if not len(decision_requests):
            return ActionInfo.empty()
        network, local_ids = self.network, decision_requests.agent_id.tolist()
        agents = [get_global_agent_id(worker_id, agent) for agent in local_ids]
        earlier = [self._latest.get(agent) for agent in agents]
        memory = np.array([last[0].memory[last[1]] if last else self._blank_memory for last in earlier])
        allowed = np.ones((len(agents), network.actions.choices), np.float32)
        if decision_requests.action_mask:
            allowed -= np.concatenate(decision_requests.action_mask, axis=1)

        self._watch.see(decision_requests.obs)
        percept, kept = network.perceive(self._tensors(decision_requests.obs), self._tensor(memory))
        features, lstm = network.features(percept)
        chosen, log_probs = network.choose(features, self._tensor(allowed), self.network_settings.deterministic)
        results = {"action": chosen, "log_prob": log_probs, "memory": network.next_memory(percept, kept, chosen, lstm)}
        rows = as_rows(percept_columns(percept) | results) | {"allowed": allowed}
        decisions = Decisions(rows, rows.pop("memory"), [not last for last in earlier])
        self._latest.update((agent, (decisions, row)) for row, agent in enumerate(agents))
        action = ActionTuple(*(part.numpy() for part in network.for_game(torch.from_numpy(rows["action"]))))
        self.check_nan_action(action)
        return ActionInfo(action, action, _Outputs(action=action, decisions=decisions), local_ids)

    @torch.inference_mode()
    def glimpse(self, observations: Sequence[np.ndarray], memory: np.ndarray) -> Rows:
        """The inputs and state of observations that close a segment."""
        return as_rows(percept_columns(self.network.perceive(self._tensors(observations), self._tensor(memory))[0]))

    def segment_of(self, trajectory: Trajectory) -> Segment:
        steps = trajectory.steps
        (first, first_row), (last, last_row) = steps[0].memory, steps[-1].memory
        closing = self.glimpse([seen[None] for seen in trajectory.next_obs], last.memory[None, last_row])
        rows = {
            name: np.array(
                [step.memory[0].rows[name][step.memory[1]] for step in steps]
                + [closing[name][0] if name in closing else column[last_row]]
            )
            for name, column in last.rows.items()
        }
        rows["reward"] = np.array([step.reward + step.group_reward for step in steps] + [0], np.float32)
        done = trajectory.done_reached
        return Segment(trajectory.agent_id, rows, first.starts[first_row], done, done and not trajectory.interrupted)

    def retrieve_previous_memories(self, agent_ids: list[str]) -> np.ndarray:
        """ML-Agents copies this into each step of a trajectory. Ours is the whole record of the decision."""
        records = np.empty((len(agent_ids), 2), object)
        for record, agent in zip(records, agent_ids, strict=True):
            record[0], record[1] = self._latest[agent]
        return records

    def remove_memories(self, agent_ids: list[str]) -> None:
        for agent in agent_ids:
            self._latest.pop(agent, None)

    def forget_episodes(self) -> None:
        self._latest.clear()

    def _tensors(self, observations: Sequence[np.ndarray]) -> list[Tensor]:
        blueprint, arrays = self.network.blueprint, []
        hearing = draw_hearing(len(observations[0]), blueprint.choices.audio_probability, self._rng)
        for index, (sensor, observation) in enumerate(zip(blueprint.sensors, observations, strict=True)):
            if sensor.audio:
                observation = drop_audio(observation, hearing)
            elif sensor.is_camera and index in self.network.encoder.used:
                observation = _as_pixels(observation)
            arrays.append(observation)
        self._watch.require_numbers(arrays)
        return list(map(self._tensor, arrays))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return as_tensor(array, self.network.log_prior.device)


def _as_pixels(frames: np.ndarray) -> np.ndarray:
    """From 0 to 255: as bytes if that loses nothing. An uncompressed grid or depth map may hold any number."""
    if frames.dtype == np.uint8:
        return frames
    pixels = np.empty(frames.shape, np.uint8)
    return frames * 255 if _round_to_bytes(frames.ravel(), pixels.ravel()) else pixels


@njit(cache=True, nogil=True)
def _round_to_bytes(values: np.ndarray, pixels: np.ndarray) -> bool:
    """True if that changed any of them."""
    changed = False
    for i in range(len(values)):
        exact = values[i] * np.float32(255)
        pixels[i] = np.uint8(np.int32(exact + np.float32(0.5)))
        changed |= not abs(exact - np.float32(pixels[i])) < np.float32(1e-3)
    return changed
