"""Plays an exported model with onnxruntime, so a test sees what Unity would run."""

from pathlib import Path

import numpy as np
import onnxruntime
from mlagents_envs.base_env import ActionTuple, BehaviorSpec, DecisionSteps

from avrl.audio.format import AudioFormat, draw_hearing, drop_audio
from avrl.envs.doom.cores import usable_cores
from avrl.errors import UsageError
from avrl.experiments.trials import Trial
from avrl.model_card import ModelCard

_MOST_THREADS = 4


class NotStereoError(UsageError):
    pass


class ModelPlayer:
    """Works for stock trainers' models too."""

    def __init__(self, path: Path, spec: BehaviorSpec, seed: int, trial: Trial) -> None:
        self._session = _open(path, seed)
        self._spec, self._trial = spec, trial
        self._rng = np.random.default_rng(seed)
        self._inputs = {given.name: tuple(given.shape[1:]) for given in self._session.get_inputs()}
        self._memories: dict[int, np.ndarray] = {}
        sensors = spec.observation_specs
        card = ModelCard.from_metadata(self._session.get_modelmeta().custom_metadata_map)
        self._check_fit(path, card)
        named_audio = [index for index, s in enumerate(sensors) if AudioFormat.from_name(s.name, s.shape[0])]
        self._card = card or ModelCard([sensor.name for sensor in sensors], named_audio, 1.0, 0.0)
        names = self._card.audio_names or [sensors[index].name for index in self._card.audio_inputs]
        self._audio = {
            index: AudioFormat.from_name(name, sensors[index].shape[0]) or AudioFormat(sensors[index].shape[0], 1)
            for index, name in zip(self._card.audio_inputs, names, strict=True)
        }
        if trial.needs_stereo and {audio.channels for audio in self._audio.values()} != {2}:
            raise NotStereoError(
                f"--ears {trial.ears} needs a game whose audio is stereo. Use --mute, or leave it out."
            )
        self._hearing = np.ones(0, bool)

    def act(self, steps: DecisionSteps) -> ActionTuple:
        agents, actions = steps.agent_id.tolist(), self._spec.action_spec
        masks = steps.action_mask or [np.zeros((len(agents), size), bool) for size in actions.discrete_branches]
        if self._trial.at_random:
            continuous = self._rng.uniform(-1, 1, (len(agents), actions.continuous_size))
            return ActionTuple(continuous, self._any_allowed(masks) if masks else None)
        self._hearing = draw_hearing(len(agents), self._card.audio_probability, self._rng)
        feed = {f"obs_{index}": self._perceived(index, seen) for index, seen in enumerate(steps.obs)}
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
            outputs["discrete_actions"][explores] = self._any_allowed(masks)[explores]
        return ActionTuple(outputs.get("continuous_actions"), outputs.get("discrete_actions"))

    def forget(self, agents: list[int]) -> None:
        for agent in agents:
            self._memories.pop(agent, None)

    def has_audio(self, row: int) -> bool:
        """Whether `audio_probability` let this row of the last decisions hear."""
        return bool(self._hearing[row])

    def _any_allowed(self, masks: list[np.ndarray]) -> np.ndarray:
        return np.stack([(self._rng.random(mask.shape) - mask).argmax(axis=1) for mask in masks], axis=1)

    def _perceived(self, index: int, observation: np.ndarray) -> np.ndarray:
        if index in self._audio:
            return self._trial.heard(drop_audio(observation, self._hearing), self._audio[index])
        return np.zeros_like(observation) if self._trial.blind and observation.ndim == 4 else observation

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
    # By default it would use cores that we were denied.
    options.intra_op_num_threads = min(len(usable_cores()), _MOST_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the game needs the cores in between
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise UsageError(f"{path} is not a model that can be run: {error}. Give a run's folder or its .onnx.") from None
