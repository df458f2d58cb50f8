"""Finds the gradients of a batch that threads may share."""

import math
import warnings
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from avrl.algorithms.crew import Crew
from avrl.algorithms.cuda_graphs import Graphed
from avrl.algorithms.experience import Columns

LOSS = "loss"
#: Takes what the whole batch shares, and some of the batch's rows. Returns all that their loss needs, on the device.
Gather = Callable[[Columns, Columns], Columns]
#: Returns the mean `LOSS` of gathered rows, with any other figures.
LossFunction = Callable[[Columns], Columns]


class Gradients:
    """Each part of a batch has one flat vector of them, so summing, measuring and shortening take one operation each.

    Only the optimiser's first group is measured and shortened.
    """

    def __init__(
        self, gather: Gather, loss_of: LossFunction, owner: nn.Module, optimizer: torch.optim.Optimizer, is_fixed: bool
    ) -> None:
        """A loss that `is_fixed` does the same operations each time, on its argument and the tensors of `owner`."""
        groups = [[weight for weight in group["params"] if weight.requires_grad] for group in optimizer.param_groups]
        self._weights = [weight for group in groups for weight in group]
        self._first_size = sum(map(torch.numel, groups[0]))
        self._vectors: list[tuple[Tensor, list[Tensor]]] = []  # each with its pieces, shaped like the weights
        self._gather, self._loss_of, self._is_fixed = gather, loss_of, is_fixed
        self._state = (*owner.parameters(), *owner.buffers())
        self._traced: dict[tuple, Gather] = {}
        self._of_whole: LossFunction = lambda gathered: self._differentiate(loss_of(gathered), 0, 1)
        if is_fixed and self._weights[0].is_cuda:
            self._of_whole = Graphed(self._of_whole, self._weights[0].device)

    def find(self, shared: Columns, batch: Columns, parts: list[slice], crew: Crew) -> list[Columns]:
        """Sets each weight's `grad`, and returns each part's figures."""
        while len(self._vectors) < len(parts):
            self._vectors.append(self._make_vector())
        is_shared = len(parts) > 1
        stats = (
            self._of_parts(shared, batch, parts, crew) if is_shared else [self._of_whole(self._gather(shared, batch))]
        )
        (total, pieces), *others = self._vectors[: len(parts)]
        for vector, _ in others:
            total += vector
        for weight, piece in zip(self._weights, pieces, strict=True):
            weight.grad = piece
        return stats

    def shorten(self, most: float) -> Tensor:
        """Returns the length that they had."""
        vector = self._vectors[0][0][: self._first_size]
        norm = torch.linalg.vector_norm(vector)
        if not norm.is_cpu or norm > most:  # asking would wait for the GPU
            vector *= (most / norm).clamp(max=1) if most < math.inf else 1
        return norm

    def _of_parts(self, shared: Columns, batch: Columns, parts: list[slice], crew: Crew) -> list[Columns]:
        shares = [{name: column[part] for name, column in batch.items()} for part in parts]
        losses = [self._trace(shared, own) if self._is_fixed else self._loss_of_share for own in shares]

        def of_part(index: int) -> Columns:
            with torch.jit.optimized_execution(False):
                stats = losses[index](shared, shares[index])
            return self._differentiate(stats, index, (parts[index].stop - parts[index].start) / parts[-1].stop)

        return crew.map(of_part, range(len(parts)))

    def _loss_of_share(self, shared: Columns, own: Columns) -> Columns:
        return self._loss_of(self._gather(shared, own))

    def _differentiate(self, stats: Columns, part: int, share: float) -> Columns:
        """Fills that part's vector, and returns the other figures."""
        loss = stats.pop(LOSS)
        found = torch.autograd.grad(loss, self._weights, loss.new_full((), share), materialize_grads=True)
        with torch.no_grad():
            torch._foreach_copy_(self._vectors[part][1], found)
        return stats

    def _trace(self, shared: Columns, own: Columns) -> Gather:
        """A traced loss runs without Python, whose lock the threads would otherwise pass back and forth."""
        kind = len(next(iter(own.values()))), *(column.dtype for column in shared.values())
        if kind not in self._traced:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                # As arguments, the owner's tensors are read anew at each call.
                examples = self._state, shared, own
                traced = torch.jit.trace(
                    lambda _, *given: self._loss_of_share(*given), examples, check_trace=False, strict=False
                )
            self._traced[kind] = partial(traced, self._state)
        return self._traced[kind]

    def _make_vector(self) -> tuple[Tensor, list[Tensor]]:
        sizes = [weight.numel() for weight in self._weights]
        vector = self._weights[0].new_empty(sum(sizes))
        return vector, [piece.view_as(weight) for piece, weight in zip(vector.split(sizes), self._weights, strict=True)]
