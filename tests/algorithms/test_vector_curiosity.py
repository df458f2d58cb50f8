"""What curiosity about vectors pays."""

import numpy as np
import pytest
from algorithms.segments import segment
from avrl.algorithms.vector_curiosity import VectorCuriosity
from avrl.networks.blueprint import Sensor
from avrl.networks.fusion import FusionEncoder
from networks.building import blueprint


def paid(curiosity, values, **place):
    values = np.array(values, np.float32).reshape(len(values), -1)
    encoder = FusionEncoder(blueprint([Sensor("Vector", values.shape[1:])]))
    return curiosity.rewards(segment(values, np.zeros(len(values) - 1), **place), encoder)[:-1].tolist()


def test_either_direction_pays_and_no_ground_pays_twice():
    assert paid(VectorCuriosity(1), [0, 1, 0, -2, 1, 2]) == [0.25, 0, 0.5, 0, 0.25]


def test_values_that_never_change_neither_pay_nor_dilute_the_others():
    assert paid(VectorCuriosity(1), [[7, 0], [7, 3], [7, 4]]) == [0.75, 0.25]
    assert paid(VectorCuriosity(1), [7, 7, 7]) == [0, 0]


def test_a_range_is_remembered_for_one_episode_of_one_agent():
    curiosity = VectorCuriosity(1)
    assert paid(curiosity, [0, 4], done=False) == [1]
    assert paid(curiosity, [4, 3], agent=1) == [0.25]
    assert paid(curiosity, [4, 0], starts=False, done=False) == [0]
    assert paid(curiosity, [0, 2]) == [0.5]


@pytest.mark.parametrize("seed", range(5))
def test_units_change_nothing_and_covering_the_whole_range_earns_one(seed):
    rng = np.random.default_rng(seed)
    walk = rng.normal(size=(50, 6)).cumsum(axis=0)
    rewards = paid(VectorCuriosity(1), walk)
    assert min(rewards) >= 0 and sum(rewards) == pytest.approx(1)
    units = rng.choice([-1, 1], 6) * 10.0 ** rng.integers(-20, 20, 6)
    assert paid(VectorCuriosity(1), (walk + 3) * units) == pytest.approx(rewards, abs=1e-5)
