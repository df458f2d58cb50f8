"""Things that go wrong, for `forking.start` to set off in the fork."""

import resource
import signal

import numpy as np
import torch
from avrl.envs.rooms import env
from mlagents.plugins import trainer_type


def fill_the_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


def spoil(what, value):
    """Has Rooms give a bad number, some checkpoints into the run."""
    advance, count = env.RoomsEnv._advance, iter(range(10**9))

    def spoilt(self, actions):
        result = advance(self, actions)
        if next(count) >= 100:
            (result.rewards if what == "reward" else result.observations[0])[3] = value
        return result

    env.RoomsEnv._advance = spoilt


def black_out():
    env.render = lambda world, agents, size: np.zeros((len(agents), 3, size, size), np.uint8)


def break_the_exporter():
    def export(*args, **kwargs):
        raise ModuleNotFoundError("No module named 'onnxscript'")

    torch.onnx.export = export


def hide_the_plugin():
    trainer_type.register_trainer_plugins = trainer_type.get_default_trainer_types
