"""Blueprints and random observations for the tests of networks and learners."""

import torch
from avrl.audio.format import AudioFormat
from avrl.networks.blueprint import Actions, Blueprint, NetworkChoices, Sensor

EARS = Sensor("AudioSensor_2ch", (100,), AudioFormat())
PAPER_EAR = Sensor("AudioSensor_16000Hz", (100,), AudioFormat(100, 1, 1, 16_000))
LONG_EARS = Sensor("AudioSensor_2ch_x2_16000Hz", (4096,), AudioFormat(2048, 2, 2, 16_000))
CAMERA = Sensor("CameraSensor", (3, 42, 50))
VECTOR = Sensor("Vector", (5,))
EVERYTHING = (
    Sensor("AudioSensor_x3", (30,), AudioFormat(10, 1, 3)),
    EARS,
    CAMERA,
    Sensor("Tiny", (1, 2, 3)),
    VECTOR,
    Sensor("Goal", (2,), is_goal=True),
    Sensor("Entities", (4, 3), is_set=True),
)
FOUR = Actions(0, (4,))
HYBRID = Actions(2, (3, 2))


def blueprint(sensors=(EARS, CAMERA), actions=FOUR, choices=None, **network):
    return Blueprint(tuple(sensors), actions, NetworkChoices(precision="fp32", **choices or {}), 16, **network)


def shaken(network):
    """Fresh heads are near zero, which would hide most faults."""
    with torch.no_grad():
        for parameter in network.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    return network


def observe(sensors, batch):
    """As the policy passes them on: cameras as bytes."""
    return [
        torch.randint(256, (batch, *sensor.shape), dtype=torch.uint8)
        if sensor.is_camera
        else torch.rand(batch, *sensor.shape)
        for sensor in sensors
    ]


@torch.no_grad()
def decide(network, observations, allowed, memory, greedy=True):
    percept, kept = network.perceive(observations, memory)
    features, lstm = network.features(percept)
    actions = network.choose(features, allowed, greedy).actions
    return actions, network.next_memory(percept, kept, actions, lstm)
