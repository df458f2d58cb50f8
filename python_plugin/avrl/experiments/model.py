"""Plays an exported model with onnxruntime, so a test sees what Unity would run."""

from pathlib import Path

import numpy as np
import onnxruntime
from mlagents_envs.base_env import ActionTuple, BehaviorSpec, DecisionSteps

from avrl.audio.format import AudioFormat, drop_audio
from avrl.errors import UsageError
from avrl.model_card import ModelCard


class ModelPlayer:
    """Works for stock trainers' models too. If `mute` audio is silent, and if `blind` cameras are black."""

    def __init__(self, path: Path, spec: BehaviorSpec, seed: int, mute: bool = False, blind: bool = False) -> None:
        self._session = _open(path, seed)
        self._spec, self._blind = spec, blind
        self._rng = np.random.default_rng(seed)
        self._inputs = {given.name: tuple(given.shape[1:]) for given in self._session.get_inputs()}
        self._memories: dict[int, np.ndarray] = {}
        sensors = spec.observation_specs
        card = ModelCard.from_metadata(self._session.get_modelmeta().custom_metadata_map)
        self._check_fit(path, card)
        named_audio = [index for index, s in enumerate(sensors) if AudioFormat.from_name(s.name, s.shape[0])]
        self._card = card or ModelCard([sensor.name for sensor in sensors], named_audio, 1.0, 0.0)
        self._audio_probability = 0.0 if mute else self._card.audio_probability

    def act(self, steps: DecisionSteps) -> ActionTuple:
        agents, actions = steps.agent_id.tolist(), self._spec.action_spec
        feed = {f"obs_{index}": self._perceived(index, seen) for index, seen in enumerate(steps.obs)}
        masks = steps.action_mask or [np.zeros((len(agents), size), bool) for size in actions.discrete_branches]
        wanted = ["continuous_actions"] if actions.continuous_size else []
        if masks:
            feed["action_masks"] = 1 - np.concatenate(masks, axis=1, dtype=np.float32)
            wanted.append("discrete_actions")
        if "recurrent_in" in self._inputs:
            blank = np.zeros(self._inputs["recurrent_in"], np.float32)
            feed["recurrent_in"] = np.array([self._memories.get(agent, blank) for agent in agents])
            wanted.append("recurrent_out")
        outputs = dict(zip(wanted, self._session.run(wanted, feed), strict=True))
        self._memories.update(zip(agents, outputs.get("recurrent_out", ()), strict=False))
        if self._card.test_epsilon:
            explores = self._rng.random(len(agents)) < self._card.test_epsilon
            at_random = np.stack([(self._rng.random(mask.shape) - mask).argmax(axis=1) for mask in masks], axis=1)
            outputs["discrete_actions"][explores] = at_random[explores]
        return ActionTuple(outputs.get("continuous_actions"), outputs.get("discrete_actions"))

    def forget(self, agents: list[int]) -> None:
        for agent in agents:
            self._memories.pop(agent, None)

    def _perceived(self, index: int, observation: np.ndarray) -> np.ndarray:
        if index in self._card.audio_inputs:
            return drop_audio(observation, self._audio_probability, self._rng)
        return np.zeros_like(observation) if self._blind and observation.ndim == 4 else observation

    def _check_fit(self, path: Path, card: ModelCard | None) -> None:
        sensors, actions = self._spec.observation_specs, self._spec.action_spec
        given = {f"obs_{index}": tuple(sensor.shape) for index, sensor in enumerate(sensors)}
        if actions.discrete_branches:
            given["action_masks"] = (sum(actions.discrete_branches),)
        wanted = {name: shape for name, shape in self._inputs.items() if name != "recurrent_in"}
        if wanted != given:
            raise UsageError(
                f"{path} takes {wanted}, but this game gives {given}. Use the run's own --env and --env-args."
            )
        for index in card.audio_inputs if card else ():
            assert card
            (size,), trained, found = sensors[index].shape, card.sensors[index], sensors[index].name
            if AudioFormat.from_name(trained, size) != AudioFormat.from_name(found, size):
                raise UsageError(f"{path} hears {trained}, but this game has {found}. Use the run's own --env-args.")


def _open(path: Path, seed: int) -> onnxruntime.InferenceSession:
    onnxruntime.set_seed(seed)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the game needs the cores in between
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise UsageError(f"{path} is not a model that can be run: {error}. Give a run's folder or its .onnx.") from None
