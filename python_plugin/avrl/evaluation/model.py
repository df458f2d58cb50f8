"""Runs an exported model with onnxruntime, so a test sees what Unity would run. Stock trainers' models work too."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from mlagents_envs.base_env import ActionSpec, ActionTuple

from avrl.envs.doom.cores import usable_cores
from avrl.envs.translation import Translation
from avrl.errors import UsageError
from avrl.networks.model_card import ModelCard

_MOST_THREADS = 4


class Model:
    def __init__(self, path: Path, seed: int) -> None:
        onnxruntime.set_seed(seed)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # By default it would use cores that we were denied.
        options.intra_op_num_threads = min(len(usable_cores()), _MOST_THREADS)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the game needs the cores in between
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
            shapes = {given.name: tuple(given.shape[1:]) for given in self._session.get_inputs()}
            names = [output.name for output in self._session.get_outputs()]
            ones = {name: np.ones((1, *shape), np.float32) for name, shape in shapes.items()}
            outputs = dict(zip(names, self._session.run(names, ones), strict=True))
            self.card = ModelCard.from_metadata(self._session.get_modelmeta().custom_metadata_map)
            self.translation = Translation.from_json(own) if (own := self.card and self.card.translation) else None
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise UsageError(
                f"{path} is not a model that can be run: {error}. Give a run's folder or its .onnx."
            ) from None
        self.path = path
        self.shapes = [shape for name, shape in shapes.items() if name.startswith("obs_")]
        self.blank_memory = np.zeros(shapes.get("recurrent_in", 0), np.float32)
        sizes = (np.ravel(outputs.get(f"{kind}_action_output_shape", [])) for kind in ("continuous", "discrete"))
        self.actions = ActionSpec(int(next(sizes).sum()), tuple(map(int, next(sizes))))

    def decide(
        self,
        observations: Sequence[np.ndarray],
        masks: list[np.ndarray] | None,
        memory: np.ndarray,
        greedy: bool = False,
    ) -> tuple[ActionTuple, np.ndarray]:
        """Also returns the next memory. A mask is True where an action is not allowed."""
        feed = {f"obs_{index}": seen for index, seen in enumerate(observations)}
        prefix, wanted = "deterministic_" * greedy, {}
        if self.actions.continuous_size:
            wanted["continuous"] = f"{prefix}continuous_actions"
        if branches := self.actions.discrete_branches:
            feed["action_masks"] = np.ones((len(memory), sum(branches)), np.float32)
            feed["action_masks"] -= np.concatenate(masks, axis=1) if masks else 0
            wanted["discrete"] = f"{prefix}discrete_actions"
        if self.blank_memory.size:
            feed["recurrent_in"], wanted["memory"] = memory, "recurrent_out"
        outputs = dict(zip(wanted, self._session.run(list(wanted.values()), feed), strict=True))
        return ActionTuple(outputs.get("continuous"), outputs.get("discrete")), outputs.get("memory", memory)
