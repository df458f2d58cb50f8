import numpy as np
import pytest
from avrl.evaluation.scores import student_interval, wilson_interval


def test_the_interval_matches_a_published_value():
    assert wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)


@pytest.mark.parametrize("rate", [0.03, 0.5, 0.97])
def test_the_interval_holds_the_true_rate_about_95_times_in_100(rate):
    samples = np.random.default_rng(0).binomial(200, rate, 2000) / 200
    intervals = [wilson_interval(sample, 200) for sample in samples]
    assert np.mean([low <= rate <= high for low, high in intervals]) == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (3, 4.303), (5, 2.776), (31, 2.042)])
def test_student_s_interval_matches_the_published_table(count, t):
    values = np.arange(count) ** 2.0
    radius = t * values.std(ddof=1) / np.sqrt(count)
    assert student_interval(values.tolist()) == pytest.approx(
        (values.mean() - radius, values.mean() + radius), rel=2e-3
    )
