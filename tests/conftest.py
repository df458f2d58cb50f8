import signal

import pytest

# A shell's background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def seeded():
    import torch

    torch.manual_seed(0)
    torch.set_num_threads(1)
