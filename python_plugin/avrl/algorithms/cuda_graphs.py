"""Runs many small operations on a GPU as one launch. Started one by one from Python, they would leave it idle."""

from collections.abc import Callable
from typing import NamedTuple

import torch

from avrl.algorithms.experience import Columns

_REHEARSALS = 2  # in which cuDNN and cuBLAS allocate what they may not while a graph is recorded


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: Columns
    names: list[str]
    figures: torch.Tensor


class Graphed:
    """`function` returns single numbers. It must never wait for the GPU, and must bear being called more than once."""

    def __init__(self, function: Callable[[Columns], Columns], device: torch.device) -> None:
        self._function, self._device = function, device
        self._recordings: dict[tuple, _Recording] = {}

    def __call__(self, given: Columns) -> Columns:
        kind = tuple((column.shape, column.dtype) for column in given.values())
        with torch.cuda.device(self._device):
            if kind not in self._recordings:
                self._recordings[kind] = self._record({name: column.clone() for name, column in given.items()})
            graph, inputs, names, figures = self._recordings[kind]
            for name, column in given.items():
                inputs[name].copy_(column)
            graph.replay()
        return dict(zip(names, figures.clone(), strict=True))

    def _record(self, inputs: Columns) -> _Recording:
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(_REHEARSALS):
                self._function(inputs)
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            results = self._function(inputs)
            figures = torch.stack([result.detach() for result in results.values()])
        return _Recording(graph, inputs, list(results), figures)
