"""What an agent remembers of its own actions."""

import torch
from torch import Tensor, nn

from avrl.networks.blueprint import Actions
from avrl.networks.layers import one_hot


class ActionHistory(nn.Module):
    """The last action, then a running mean of the actions at each rate.

    The means say which way it has been turning, so it can keep to a detour that leads away from a sound.
    """

    rates: Tensor
    gains: Tensor
    offsets: Tensor

    def __init__(self, actions: Actions, keeps_last: bool, rates: list[float]) -> None:
        super().__init__()
        self.actions, self.copies = actions, keeps_last + len(rates)
        # In a mean, a choice counts by how far it is from an even share, so that all columns are of a size.
        columns = [(1.0, 0.0)] * actions.continuous + [(size, -1.0) for size in actions.branches for _ in range(size)]
        table = [(1.0, 1.0, 0.0)] * len(columns) * keeps_last + [
            (rate, *column) for rate in rates for column in columns
        ]
        self.size = len(table)
        for name, values in zip(("rates", "gains", "offsets"), torch.tensor(table).reshape(-1, 3).T, strict=True):
            self.register_buffer(name, values.clone(), persistent=False)

    def forward(self, earlier: Tensor, actions: Tensor) -> Tensor:
        taken = torch.cat([one_hot(actions, self.actions)] * self.copies, dim=1) * self.gains + self.offsets
        return earlier * (1 - self.rates) + taken * self.rates
