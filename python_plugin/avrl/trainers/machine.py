"""Fits the process to the machine: how many threads the networks get, and how memory is reused."""

import ctypes
import platform

import torch
from mlagents.torch_utils.cpu_utils import _get_num_available_cpus

from avrl.envs.doom.cores import usable_cores
from avrl.networks.agent import AgentNetwork
from avrl.networks.cameras import ConvolutionalEncoder

_MOST_THREADS = 8
_WORTH_SHARING = 1 << 19  # outputs of a dense layer; below it, threads gain little, and lose much on busy cores
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def threads_for(network: AgentNetwork, batch_size: int) -> int:
    if not network.encoder.has(ConvolutionalEncoder) and batch_size * network.blueprint.hidden_units < _WORTH_SHARING:
        return 1
    return max(min(len(usable_cores()), _get_num_available_cpus() or 1, _MOST_THREADS), 1)


def use_threads(count: int) -> None:
    torch.set_num_threads(count)
    # In LLVM's and Intel's OpenMP an idle thread spins for 200 ms, on a core that the game needs.
    if set_spin_ms := getattr(ctypes.CDLL(torch._C.__file__), "kmp_set_blocktime", None):
        set_spin_ms(1)


def reuse_freed_memory() -> None:
    """By default glibc hands a batch's tensors back to the kernel, and the next batch pays for each page again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)  # the most that it allows
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
