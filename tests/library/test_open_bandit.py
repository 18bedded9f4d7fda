"""The shipped logs of the Open Bandit Dataset, against values computed from the source."""

from importlib.resources import files

import pandas as pd
import pytest

import lecture_lib as ll


@pytest.fixture(scope="module")
def logs():
    impressions = pd.read_csv(files("lecture_lib") / "data/open-bandit.csv.gz")
    return dict(list(impressions.groupby(["campaign", "policy"])))


@pytest.mark.parametrize(("campaign", "item_count"), [("men", 34), ("women", 46)])
def test_a_probability_is_that_of_one_item_in_one_position(logs, campaign, item_count):
    uniform, thompson = logs[campaign, "uniform"], logs[campaign, "thompson"]
    assert uniform["probability"].to_numpy() == pytest.approx(1 / item_count)
    for log in (uniform, thompson):
        assert len(log) == 10_000
        assert set(log["item"]) == set(range(item_count))
        assert set(log["position"]) == {1, 2, 3}
    # If it were the marginal over the three positions, the mean weight would be 1/3.
    weight = ll.mean(1 / (item_count * thompson["probability"]))
    assert abs(weight.value - 1) < 4 * weight.standard_error


@pytest.mark.parametrize(
    ("campaign", "item_count", "rates", "max_weight"),
    [
        ("men", 34, ["0.46 ± 0.07", "0.69 ± 0.08", "0.30 ± 0.08"], 178),
        ("women", 46, ["0.46 ± 0.07", "0.46 ± 0.07", "0.74 ± 0.41"], 21_739),
    ],
)
def test_reference_click_rates(logs, campaign, item_count, rates, max_weight):
    thompson = logs[campaign, "thompson"]
    weights = 1 / (item_count * thompson["probability"])
    clicks = logs[campaign, "uniform"]["click"], thompson["click"], weights * thompson["click"]
    means = [ll.mean(100 * column) for column in clicks]
    assert [f"{rate.value:.2f} ± {rate.standard_error:.2f}" for rate in means] == rates
    assert round(weights.max()) == max_weight
