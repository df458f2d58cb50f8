"""Writes a network as the ONNX model that ML-Agents runs inside Unity."""

import copy
import io
import warnings
from collections.abc import Mapping

import onnx
import torch
from torch import Tensor, nn

from avrl.audio import marks
from avrl.networks.agent import AgentNetwork
from avrl.networks.cameras import ConvolutionalEncoder
from avrl.networks.q_network import QNetwork

_OPSET = 9  # ML-Agents' own
_CONTRACT_VERSION = 3


def to_onnx(network: AgentNetwork, greedy: bool, metadata: Mapping[str, str]) -> bytes:
    """If `greedy`, the ordinary action outputs are the deterministic ones too."""
    file = io.BytesIO()
    # Tracing draws random actions, which must not shift the run's own.
    with torch.device("cpu"), torch.random.fork_rng(devices=[]), torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = _UnityModel(network, greedy)
        examples = tuple(torch.ones(1, *shape) for shape in model.input_shapes.values())
        outputs = list(model(*examples))
        batched = [*model.input_shapes, *(name for name in outputs if name not in model.constants)]
        torch.onnx.export(
            model,
            examples,
            file,  # type: ignore[arg-type]
            opset_version=_OPSET,
            dynamo=False,
            input_names=list(model.input_shapes),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in batched},
        )
    proto = onnx.load_from_string(file.getvalue())
    onnx.helper.set_model_props(proto, dict(metadata))
    return proto.SerializeToString()


class _UnityModel(nn.Module):
    def __init__(self, network: AgentNetwork, greedy: bool) -> None:
        super().__init__()
        self.network, self.greedy = copy.deepcopy(network).cpu(), greedy or isinstance(network, QNetwork)
        for module in self.network.modules():
            if isinstance(module, ConvolutionalEncoder):
                module.packs = module.bf16 = False
        self.sensors, actions = network.blueprint.sensors, network.actions
        self.input_shapes = {f"obs_{index}": sensor.shape for index, sensor in enumerate(self.sensors)}
        constants: dict[str, list] = {"version_number": [_CONTRACT_VERSION], "memory_size": [network.memory_size]}
        if actions.continuous:
            constants["continuous_action_output_shape"] = [actions.continuous]
        if actions.branches:
            self.input_shapes["action_masks"] = (actions.choices,)
            constants["discrete_action_output_shape"] = [actions.branches]
        if network.memory_size:
            self.input_shapes["recurrent_in"] = (1, network.memory_size)
        self.constants = nn.ParameterDict({name: torch.tensor(value).float() for name, value in constants.items()})

    def forward(self, *tensors: Tensor) -> dict[str, Tensor]:
        network, given = self.network, dict(zip(self.input_shapes, tensors, strict=True))
        nothing = tensors[0].flatten(1)[:, :0]
        memory = given["recurrent_in"].flatten(1) if network.memory_size else nothing
        for sensor, seen in zip(self.sensors, tensors, strict=False):
            if sensor.audio and network.memory_size:
                memory = memory * is_unmarked(seen, sensor.audio.samples)
        allowed = given.get("action_masks", nothing)
        observations = [
            seen * 255 if sensor.is_camera else seen for sensor, seen in zip(self.sensors, tensors, strict=False)
        ]
        percept, kept = network.perceive(observations, memory)
        features, lstm = network.features(percept)
        for index in set(range(len(self.sensors))) - set(network.encoder.used):
            features = features + 0 * tensors[index].flatten(1)[:, :1]  # Unity wants an input for every sensor

        outputs = dict(self.constants)
        chosen = network.choose(features, allowed, self.greedy).actions
        for prefix, actions in (("", chosen), ("deterministic_", network.choose(features, allowed, True).actions)):
            continuous, discrete = network.for_game(actions)
            if network.actions.continuous:
                outputs[prefix + "continuous_actions"] = continuous
            if network.actions.branches:
                outputs[prefix + "discrete_actions"] = discrete
        if network.memory_size:
            outputs["recurrent_out"] = network.next_memory(percept, kept, chosen, lstm).unsqueeze(1)
        return outputs


def is_unmarked(audio: Tensor, samples: int) -> Tensor:
    """[batch, 1]: 0 at an episode's first decision, where ML-Agents hands in the last episode's memory."""
    pattern = torch.from_numpy(marks.remainders(samples))
    steps = audio[:, -len(pattern) :] * marks.GRID
    misses = ((steps - steps.floor() - pattern).abs() > marks.TOLERANCE).float()
    return (misses.sum(dim=1, keepdim=True) > 0).float()
