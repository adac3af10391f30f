"""Standard errors against the spread of the estimates over seeds."""

import numpy as np
import pytest

# The spread of 200 values is itself uncertain by 5%, or by twice that for a squared quantity.
SEEDS = range(200)
STUDY = "-K 0,1,3 --lambda 0.1,3,30 --at 2.5,8.96"


@pytest.fixture(scope="module", params=[20, 2500])
def runs(request, module_cli):
    return [module_cli.run(STUDY, f"--trials {request.param} --seed {seed}") for seed in SEEDS]


@pytest.mark.slow
@pytest.mark.parametrize("group", ["", "pointwise/"])
@pytest.mark.parametrize("name", ["bias2", "variance", "loss"])
def test_the_standard_error_matches_the_spread(runs, group, name, record_property):
    spread = np.std([run[group + name] for run in runs], axis=0, ddof=1)
    ratios = np.mean([run[f"{group}{name}_se"] for run in runs], axis=0) / spread
    record_property("ratios", np.round(np.quantile(ratios, [0, 0.5, 1]), 2).tolist())
    assert np.all((ratios >= 0.8) & (ratios <= 1.25)), ratios.squeeze().round(2)


@pytest.mark.slow
def test_the_unbiased_bias_is_centred_on_the_exact_value(runs):
    values = [run.cell("pointwise/bias2_unbiased", K=0, lambda_=3)[1] for run in runs]
    assert abs(np.mean(values) - 5.877482) < 4 * np.std(values) / np.sqrt(len(values))


@pytest.mark.slow
@pytest.mark.parametrize("group", ["", "pointwise/"])
def test_the_unbiased_bias_takes_off_the_variance_of_the_mean(runs, group):
    run = runs[0]
    expected = run[f"{group}bias2"] - run[f"{group}variance"] / (run.attrs["trials"] - 1)
    np.testing.assert_allclose(run[f"{group}bias2_unbiased"], expected, rtol=1e-12, atol=1e-15)


def test_one_trial_allows_no_estimate(cli):
    result = cli.run(STUDY, "--trials 1")
    for name in ("bias2_se", "variance_se", "loss_se", "bias2_unbiased"):
        assert np.isnan(result[name]).all(), name
        assert np.isnan(result[f"pointwise/{name}"]).all(), name
    assert not result["variance"].any()


def test_identical_trials_have_no_variance_and_no_error(cli):
    result = cli.run(STUDY, "--inputs grid:0:10 --sigma 0 --trials 333")
    for name in ("variance", "bias2_se", "variance_se", "loss_se"):
        for path in (name, f"pointwise/{name}"):
            np.testing.assert_allclose(result[path], 0, atol=1e-14, err_msg=path)
    assert not result["caution"].any()
