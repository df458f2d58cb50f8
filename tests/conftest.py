import pytest


@pytest.fixture
def seeded():
    import torch

    torch.manual_seed(0)
    torch.set_num_threads(1)
