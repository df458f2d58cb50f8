"""How experience travels from the agents to a learner, and how it is stored."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from avrl.networks.agent import Percept

#: Arrays with a row for each decision: `input_0`..., `state`, `allowed`, `action`, `log_prob` and `reward`.
#: They may also have the `features` that the agent acted on.
Rows = dict[str, np.ndarray]
Columns = dict[str, Tensor]


@dataclass
class Segment:
    """Consecutive decisions of one agent in one episode, and one more row for what it perceived after them.

    In that last row only the inputs and the state mean anything.
    """

    agent: Hashable
    rows: Rows
    starts: bool  # it is the first of its episode
    done: bool  # it is the last
    ended: bool  # the game decided the episode, so nothing follows. A timeout is done but not ended

    @property
    def rewards(self) -> np.ndarray:
        return self.rows["reward"][:-1]

    def __len__(self) -> int:
        return len(self.rewards)


def percept_columns(percept: Percept, prefix: str = "") -> dict[str, Tensor]:
    inputs = {f"{prefix}input_{index}": prepared for index, prepared in enumerate(percept.inputs)}
    return inputs | {f"{prefix}state": percept.state}


def percept_of(columns: dict[str, Tensor], prefix: str = "") -> Percept:
    inputs = [column for name, column in columns.items() if name.startswith(f"{prefix}input_")]
    return Percept(inputs, columns[f"{prefix}state"])


def onto(device: torch.device, column: Tensor) -> Tensor:
    """From pinned memory, a copy does not wait for the GPU to finish its earlier work."""
    is_upload = column.is_cpu and device.type == "cuda"
    return column.pin_memory().to(device, non_blocking=True) if is_upload else column.to(device)


def as_tensor(array: np.ndarray, device: torch.device | str) -> Tensor:
    return torch.from_numpy(array).to(device, non_blocking=True)


def as_tensors(rows: Rows, device: torch.device | str) -> dict[str, Tensor]:
    return {name: as_tensor(column, device) for name, column in rows.items()}


def as_rows(columns: dict[str, Tensor]) -> Rows:
    """Waits for the GPU once, not once a column."""
    copies = {name: column.to("cpu", non_blocking=column.is_cuda) for name, column in columns.items()}
    if (any_column := next(iter(columns.values()))).is_cuda:
        torch.cuda.current_stream(any_column.device).synchronize()
        copies = {name: copy.clone() for name, copy in copies.items()}  # out of pinned memory, which is scarce
    return {name: copy.numpy() for name, copy in copies.items()}


class RowStore:
    """Preallocated rows. A column is made when it is first written, so frames take a byte a pixel."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.columns: Rows = {}

    def write(self, places: slice | np.ndarray, rows: Rows) -> None:
        for name, values in rows.items():
            if name not in self.columns:
                self.columns[name] = np.zeros((self.capacity, *values.shape[1:]), values.dtype)
            elif values.itemsize > self.columns[name].itemsize:  # a camera that bytes cannot hold after all
                self.columns[name] = self.columns[name].astype(values.dtype)
            self.columns[name][places] = values

    def read(self, places: slice | np.ndarray) -> Rows:
        return {name: column[places] for name, column in self.columns.items()}

    def grow(self, capacity: int) -> None:
        kept, self.columns = self.columns, {}
        places, self.capacity = slice(self.capacity), capacity
        self.write(places, kept)


class EpisodeTotals:
    """Sums an amount over each agent's episode."""

    def __init__(self) -> None:
        self._totals: dict[Hashable, float] = {}

    def add(self, segment: Segment, amount: float, carried: float = 1.0) -> float:
        """The episode's total so far. What earlier segments gave is multiplied by `carried`."""
        earlier = self._totals.pop(segment.agent, 0.0)
        total = amount if segment.starts else earlier * carried + amount
        if not segment.done:
            self._totals[segment.agent] = total
        return total
