"""Exported models, run by onnxruntime, against the torch policy and Unity's contract."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from avrl.audio.marks import marked
from avrl.networks.actor_critic import ActorCritic
from avrl.networks.blueprint import Actions
from avrl.networks.export import to_onnx
from avrl.networks.q_network import QNetwork
from networks.building import EVERYTHING, HYBRID, LONG_EARS, PAPER_EAR, VECTOR, blueprint, decide, observe, shaken

pytestmark = pytest.mark.usefixtures("seeded")

# Each has an importer in Sentis 2.1.
UNITY_OPERATORS = set(
    "Abs Add ArgMax Cast Clip Concat Constant ConstantOfShape Conv Div Exp Expand Flatten Floor Gather Gemm Greater "  # noqa: SIM905
    "Identity LSTM Log LogSoftmax MatMul MaxPool Mul Multinomial Neg Pow RandomNormalLike ReduceMean ReduceSum "
    "Relu Reshape Shape Sigmoid Slice Softmax Split Sqrt Squeeze Sub Tanh Transpose Unsqueeze".split()
)
AIDS = {"camera_grid": [3, 7], "remember_action": True, "action_traces": [0.3, 0.1], "action_prior": [3, 1, 2, 2]}
NETWORKS = {
    "default": lambda: ActorCritic(blueprint(), 1, False),
    "aids": lambda: ActorCritic(blueprint(choices=AIDS), 1, False),
    "general": lambda: ActorCritic(blueprint(EVERYTHING, HYBRID, {"light_cnn": True}), 2, False),
    "paper": lambda: ActorCritic(blueprint(choices={"audio_encoder": "raw"}), 2, True),
    **{
        f"{encoder}-{sensor.name}": lambda e=encoder, s=sensor: ActorCritic(
            blueprint([s], choices={"audio_encoder": e}), 1, False
        )
        for encoder in ("conv", "spectrogram", "mel")
        for sensor in (PAPER_EAR, LONG_EARS)
    },
    "vision": lambda: ActorCritic(blueprint(choices={"senses": "vision"}, vis_encode_type="resnet"), 1, False),
    "audio": lambda: ActorCritic(blueprint(choices={"senses": "audio"}, memory_size=8), 1, False),
    "continuous": lambda: ActorCritic(blueprint([VECTOR], Actions(3, ()), normalize=True), 1, False),
    "everything": lambda: ActorCritic(
        blueprint(EVERYTHING, HYBRID, memory_size=8, vis_encode_type="nature_cnn"), 1, False
    ),
    "dqn": lambda: QNetwork(blueprint(actions=Actions(0, (3, 2))), dueling=True, is_curious=True),
}


def feed(network, observations, allowed, memory):
    given = {f"obs_{i}": seen / 255 if seen.dtype == torch.uint8 else seen for i, seen in enumerate(observations)}
    given |= {"action_masks": allowed} if network.actions.branches else {}
    given |= {"recurrent_in": memory[:, None]} if network.memory_size else {}
    return {name: tensor.numpy() for name, tensor in given.items()}


def run(session, inputs):
    return dict(zip((output.name for output in session.get_outputs()), session.run(None, inputs), strict=True))


@pytest.mark.parametrize("name", NETWORKS)
def test_the_export_acts_like_the_policy_and_keeps_the_contract(name):
    network = shaken(NETWORKS[name]())
    actions, model = network.actions, to_onnx(network, name == "aids", {})
    proto, session = onnx.load_from_string(model), onnxruntime.InferenceSession(model)
    onnx.checker.check_model(proto)
    assert proto.opset_import[0].version == 9
    assert {node.op_type for node in proto.graph.node} <= UNITY_OPERATORS
    assert all(isinstance(size, int) for given in session.get_inputs() for size in given.shape[1:])

    for batch in (1, 8):
        memory = exported_memory = torch.zeros(batch, network.memory_size)
        for _ in range(4):
            observations = observe(network.blueprint.sensors, batch)
            allowed = (torch.rand(batch, actions.choices) < 0.6).float()
            allowed[:, np.cumsum(actions.branches, dtype=int) - 1] = 1
            inputs = feed(network, observations, allowed, exported_memory)
            assert list(inputs) == [given.name for given in session.get_inputs()]
            outputs = run(session, inputs)
            chosen, memory = decide(network, observations, allowed, memory)
            continuous, discrete = network.for_game(chosen)
            if actions.continuous:
                np.testing.assert_allclose(outputs["deterministic_continuous_actions"], continuous, atol=1e-4)
                assert outputs["continuous_actions"].shape == continuous.shape
                assert outputs["continuous_action_output_shape"].tolist() == [actions.continuous]
            if actions.branches:
                np.testing.assert_array_equal(outputs["deterministic_discrete_actions"], discrete)
                sampled = outputs["discrete_actions"]
                assert sampled.dtype.kind == "i" and sampled.shape == discrete.shape
                assert np.take_along_axis(allowed.numpy(), sampled + np.cumsum((0, *actions.branches[:-1])), 1).all()
                assert outputs["discrete_action_output_shape"].tolist() == [list(actions.branches)]
            if network.memory_size:
                exported_memory = torch.from_numpy(outputs["recurrent_out"][:, 0])
                np.testing.assert_allclose(exported_memory, memory, atol=1e-4)
            if name == "dqn":
                np.testing.assert_array_equal(outputs["discrete_actions"], discrete)
    assert outputs["version_number"].tolist() == [3] and outputs["memory_size"].tolist() == [network.memory_size]
    assert all(value.dtype == np.float32 for key, value in outputs.items() if "discrete_actions" not in key)

    zeros = {key: np.zeros_like(value) for key, value in inputs.items()}  # Unity's first run of a model
    assert all(np.isfinite(value).all() for value in run(session, zeros).values())


def test_the_export_samples_with_the_policy_s_probabilities():
    network = shaken(ActorCritic(blueprint([VECTOR], choices={"action_prior": [8, 1, 4, 2]}), 1, False))
    observations, allowed, memory = [torch.ones(20_000, 5)], torch.ones(20_000, 4), torch.zeros(20_000, 0)
    session = onnxruntime.InferenceSession(to_onnx(network, False, {}))
    exported = run(session, feed(network, observations, allowed, memory))["discrete_actions"][:, 0]
    own = decide(network, observations, allowed, memory, greedy=False)[0][:, 0].long()
    np.testing.assert_allclose(np.bincount(exported) / 20_000, np.bincount(own) / 20_000, atol=0.025)
    assert np.bincount(exported).min() > 100


@pytest.mark.parametrize("name", NETWORKS)
def test_an_episode_s_first_decision_is_the_same_with_the_last_one_s_memory_as_with_none(name):
    network = shaken(NETWORKS[name]())
    if name == "vision":  # it hears nothing, and must still forget
        network = shaken(ActorCritic(blueprint(choices={"senses": "vision"} | AIDS, memory_size=8), 1, False))
    session, sensors = onnxruntime.InferenceSession(to_onnx(network, True, {})), network.blueprint.sensors
    later, allowed = observe(sensors, 8), torch.ones(8, network.actions.choices)
    first = [
        torch.from_numpy(marked(seen.numpy(), sensor.audio.samples)) if sensor.audio else seen
        for sensor, seen in zip(sensors, later, strict=True)
    ]
    stale = torch.rand(8, network.memory_size)
    carried, clean = (run(session, feed(network, first, allowed, memory)) for memory in (stale, 0 * stale))
    np.testing.assert_equal(carried, clean)
    if network.memory_size:
        going_on = run(session, feed(network, later, allowed, stale))
        assert not np.allclose(going_on["recurrent_out"], clean["recurrent_out"], atol=1e-3)
