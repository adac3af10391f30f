"""The network learner against scikit-learn and known values, and what it says of its training."""

from itertools import product

import numpy as np
import pytest
from program_driver import STUDIES, public_data, write_table
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

SINE = "--learner network --truth sin(pi*x) --inputs uniform:-1:1 --sigma 0.3 --standardize=no"
LEARNER_PURPOSE = 6


def uniforms(seed, trial, stream, count):
    """A learner's stream, from NumPy's Philox, which adds 1 to its counter before each block."""
    counter = (trial << 64) + (LEARNER_PURPOSE << 128) + (stream << 192)
    bits = np.random.Philox(key=seed, counter=counter - 1).random_raw(count)
    return ((bits >> np.uint64(12)) + 0.5) / 2**52


class StartedAlike(MLPRegressor):
    """Draws from the program's streams, with `random_state` as the trial. The bounds of the start,
    the objective and the steps are scikit-learn's own."""

    def _initialize(self, y, layer_units, dtype):
        inputs, width, _ = layer_units
        units = uniforms(0, self.random_state, 0, width * (inputs + 2)).reshape(width, -1).T
        draws = iter([units[:-2], units[-2], units[-1], uniforms(0, self.random_state, 1, 1)])

        class Replay:
            def uniform(self, low, high, size):
                return low + (high - low) * next(draws).reshape(size)

        self._random_state = Replay()
        super()._initialize(y, layer_units, dtype)


def reference(trial, width, decay, samples, steps, activation="tanh", rate=0.01):
    return StartedAlike(
        hidden_layer_sizes=(int(width),),
        activation=activation,
        alpha=decay,
        batch_size=samples,
        learning_rate_init=rate,
        max_iter=steps,
        n_iter_no_change=steps,
        shuffle=False,
        random_state=trial,
    )


def standardized(model):
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), model), transformer=StandardScaler()
    )


@pytest.mark.parametrize(
    ("activation", "steps", "options"),
    [("tanh", 1, ""), ("tanh", 40, ""), ("relu", 15, "--lambda-scale mean")],
)
@pytest.mark.slow(after=1)
def test_steps_match_mlp_regressor(vector_cli, activation, steps, options):
    result = vector_cli.run(
        f"{SINE} -K 1,3,20 --lambda 0,0.1,2 --samples 70 --trials 2 --keep-fits 2 --at lin:-2:2:9",
        f"--activation {activation} --steps {steps} --learning-rate 0.02 {options}",
    )
    for (k, width), (position, decay), trial in product(
        enumerate(result["K"]), enumerate(result["lambda_"]), range(2)
    ):
        model = reference(trial, width, decay * (70 if options else 1), 70, steps, activation, 0.02)
        model.fit(result["fits/inputs"][0, trial], result["fits/targets"][0, 0, trial])
        expected = model.predict(np.linspace(-2, 2, 9)[:, None])
        found = result["fits/prediction"][0, 0, 0, k, position, trial]
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_standardized_table_matches_a_pipeline(vector_cli, tmp_path):
    random = np.random.default_rng(0)
    x = random.normal([1e9, 0, 5, 0.1], [1e3, 1e-4, 2, 0], (120, 4))
    y = 3e5 + 1e4 * (np.sin(x[:, 2]) + 1e4 * x[:, 1] + random.normal(size=120))
    rows, names = np.column_stack([x, y]), ["a", "b", "c", "constant", "y"]
    result = vector_cli.run(
        *("--data", write_table(tmp_path / "training.csv", names, rows[:80])),
        *("--test-data", write_table(tmp_path / "test.csv", names, rows[80:])),
        "--target y --samples 80 --learner network",
        "-K 5,50 --lambda 0.5 --steps 30 --trials 3",
    )
    # A table's inputs take their starting weights in the order of their values, not of the file.
    x = x[:, np.argsort((x[0] - x.min(axis=0)) / np.maximum(np.ptp(x, axis=0), 1e-300))]
    for width in result["K"]:
        models = [standardized(reference(trial, width, 0.5, 80, 30)) for trial in range(3)]
        errors = np.array([model.fit(x[:80], y[:80]).predict(x) - y for model in models]) ** 2
        assert result.cell("loss", K=width) == pytest.approx(errors[:, 80:].mean(), rel=1e-4)
        assert result.cell("train_loss", K=width) == pytest.approx(errors[:, :80].mean(), rel=1e-4)


def test_a_real_table_trains_with_the_default_settings(cli):
    source = ("--data", public_data("auto-mpg.csv"), "--target mpg --drop-missing --trials 2")
    features = "--features weight,horsepower,model_year --samples 350"
    line = cli.run(*source, features, "--lambda 0")
    network = cli.run(*source, features, "--learner network -K 8 --lambda 1")
    assert network.cell("loss") < 0.8 * line["loss"].min()
    assert network.cell("unfinished") < 0.5
    assert not any("diverged" in warning for warning in network.warnings)


@pytest.mark.parametrize(
    ("options", "is_saturated"),
    [
        ("--inputs uniform:1000:5000 --standardize=no", True),
        ("--inputs uniform:1000:5000", False),
        ("--inputs uniform:1000:5000 --activation relu --standardize=no", False),
        ("--inputs uniform:0:10 --standardize=no", False),
    ],
)
@pytest.mark.slow(after=2)
def test_inputs_that_saturate_the_units_are_named(cli, options, is_saturated):
    result = cli.run(f"--learner network --truth x/1000 -K 2,8 --steps 5 --trials 20 {options}")
    assert np.all((result["saturated"] > 0.5) == is_saturated)
    assert any("start flat" in warning for warning in result.warnings) == is_saturated


# From an independent simulation of 400 trials: bias², its error, the variance and its error.
KNOWN = {
    ("free", 0.1): (0.0014, 0.0001, 0.0104, 0.0004),
    ("penalized", 0.1): (0.0095, 0.0003, 0.0099, 0.0004),
    ("none", 0.1): (0.0808, 0.0002, 0.0105, 0.0004),
    ("free", 1): (0.0141, 0.0003, 0.0062, 0.0003),
    ("penalized", 1): (0.0637, 0.0007, 0.0085, 0.0003),
    ("none", 1): (0.1137, 0.0007, 0.0060, 0.0003),
}


@pytest.mark.slow
def test_the_study_of_biases_gives_the_known_values(cli):
    result = cli.run(STUDIES / "network-biases.ini", "--lambda 0.1,1")
    assert result.warnings == []
    for (intercept, decay), known in KNOWN.items():
        for name, value, error in (("bias2", *known[:2]), ("variance", *known[2:])):
            found, own_error = (
                result.cell(dataset, intercept=intercept, lambda_=decay)
                for dataset in (name, f"{name}_se")
            )
            assert abs(found - value) < 4 * np.hypot(error, own_error), (name, intercept, decay)


def test_decayed_biases_cost_nothing_for_a_step_at_the_origin(cli):
    result = cli.run(
        STUDIES / "network-biases.ini",
        "--truth tanh(2*x) --inputs uniform:-3:3 --lambda 1 --trials 100",
    )
    free, decayed, absent = result["loss"].ravel()
    assert absent < decayed < free


def test_width_removes_the_variance_from_the_start_and_not_that_from_the_data(cli):
    result = cli.run(STUDIES / "network-width.ini", "-K 10,128 --lambda 0 --trials 30")
    peak, wide = result["variance"].ravel()
    peak_from_start, wide_from_start = result["variance_learner"].ravel()
    assert wide < 0.6 * peak
    assert wide_from_start < 0.2 * peak_from_start
    assert wide_from_start < 0.3 * wide


def test_ranks_change_no_bit(cli):
    study = f"{SINE} -K 2,9 --intercept free,none --steps 60 --trials 75 --at 0 --keep-fits 3"
    assert cli.run(study, ranks=2).differences(cli.run(study)) == []


def test_a_cell_does_not_depend_on_the_rest_of_the_grid(vector_cli):
    study = f"{SINE} --trials 2 --keep-fits 2 --at lin:-1:1:5"
    alone = vector_cli.run(study, "-K 3 --lambda 0.01")["fits/prediction"]
    among = vector_cli.run(study, "-K 1,3,8 --lambda 0,0.01,1,2,3")["fits/prediction"]
    np.testing.assert_array_equal(alone[0, 0, 0, 0, 0], among[0, 0, 0, 1, 1])


@pytest.mark.parametrize(
    "options",
    ["--learning-rate 1000 --activation relu --steps 50", "--truth 1e25*x", "--truth 1e60*x"],
)
def test_divergence_is_marked_and_stays_finite(cli, options):
    result = cli.run(f"--learner network -K 4 --lambda 0.1 --trials 8 --standardize=no {options}")
    assert any("diverged" in warning for warning in result.warnings)
    assert np.isfinite(result["loss"]).all()


@pytest.mark.slow(after=2)
@pytest.mark.parametrize(
    ("options", "is_unfinished"),
    [
        ("--truth x --lambda 1", False),
        ("--truth x --lambda 0 --sigma 0", False),
        ("--truth 0 --lambda 1 --sigma 0", False),
        ("--truth 1e5+x --lambda 1 --standardize", False),
        ("--truth 1e5+x --lambda 1", True),
        ("--truth 1e12+x --lambda 1", True),
        ("--truth x --lambda 1 --steps 20", True),
        ("--truth x --lambda 1 --learning-rate 1e-6", True),
        ("--truth sin(9*x) --lambda 0 --sigma 0.1", True),
    ],
)
def test_unfinished_training_is_named(cli, options, is_unfinished):
    (cli.folder / "raw.ini").write_text("learner = network\nsteps = 1000\nstandardize = no\n")
    result = cli.run(f"raw.ini --inputs uniform:-1:1 -K 16 --trials 20 {options}")
    assert (result.cell("unfinished") > 0.5) == is_unfinished
    assert any("far from done" in warning for warning in result.warnings) == is_unfinished
    assert not any("diverged" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    "option",
    [
        "--activation sigmoid",
        "--steps 0",
        "--learning-rate 0",
        "--learning-rate=-1",
        "--complexity 0",
        "--complexity 20001",
        "--lambda 1e13",
        "--basis relu",
    ],
)
def test_bad_options_are_refused_by_name(cli, option):
    name = option.replace("=", " ").split()[0]
    assert name in cli.refusal(f"run --learner network {option}")
