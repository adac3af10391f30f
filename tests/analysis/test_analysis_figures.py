import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from figure_probes import has_line, labelled, labels, stars

import bvsweep
from bvsweep import plot
from bvsweep.findings import findings
from bvsweep.plot.gallery import exhibits
from bvsweep.plot.slices import featured_points

# A warning from NumPy or Matplotlib would reach the user's terminal.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def test_the_fourier_tradeoff_is_least_at_the_true_size(fourier):
    _, given = plt.subplots()
    ax = plot.tradeoff(fourier, x=8.96, lambda_=0, ax=given)
    assert ax is given
    assert "x = 8.96" in ax.get_title()
    assert "λ = 0," in ax.get_title()
    point = fourier["pointwise"].sel(x=8.96, lambda_=0)
    assert stars(ax) == [[3, point["loss"].sel(K=3).item()]]
    assert has_line(ax, point["variance"])


def test_a_bias_that_could_be_zero_is_marked_on_a_log_scale(fourier):
    assert "could be 0" in labels(plot.tradeoff(fourier, yscale="log"))
    assert "could be 0" not in labels(plot.tradeoff(fourier.sel(K=[0, 1, 2]), yscale="log"))


def test_the_median_stands_in_for_an_unreliable_mean(fourier):
    ax, curve = plot.tradeoff(fourier, lambda_=0), fourier.to_dataset().sel(lambda_=0).squeeze()
    (dotted,) = [line for line in ax.lines if line.get_ls() == ":" and len(line.get_ydata())]
    expected = curve["loss_quantile"].sel(quantile=0.5).where(curve["caution"] > 1)
    np.testing.assert_array_equal(dotted.get_ydata(), expected)
    assert np.isfinite(expected).any()
    assert len(ax.get_legend().get_texts()) <= 8
    assert not ax.patches


def test_divergent_cells_are_marked_and_do_not_set_the_scale(fourier):
    data = fourier.to_dataset().copy(deep=True)
    for name in ("loss", "variance", "loss_se", "bias2", "bias2_se", "bias2_unbiased"):
        data[name].loc[{"K": 13, "lambda_": 0}] = np.inf
    ax = plot.tradeoff(data, lambda_=0)
    assert 3.2 < ax.get_ylim()[1] < 4
    assert any(line.get_marker() == "^" and 13 in line.get_xdata() for line in ax.lines)
    assert "under caution" in labels(ax)
    ax = plot.heatmap(data)
    assert ax.collections[0].norm.vmax <= data["loss"].where(data["caution"] == 0).max()
    marked = data["caution"].squeeze().transpose("K", "lambda_").values > 0
    hatched = (
        labelled(ax, "under caution").get_path().contains_points(list(np.ndindex(marked.shape)))
    )
    np.testing.assert_array_equal(hatched, marked.ravel())


def test_the_tradeoff_skips_a_penalty_at_which_nearly_all_sizes_diverge(fourier):
    data = fourier.sel(K=[3, 9, 10, 11, 12, 13], lambda_=[0, 1, 10])
    assert "λ = 1," in plot.tradeoff(data).get_title()
    assert "λ = 0," in plot.tradeoff(data, lambda_=0).get_title()


def test_a_split_variance_is_drawn_and_put_in_words(make_file):
    data = bvsweep.open(make_file("-K", "0:2", "--lambda=1", "--split-variance", "--trials=200"))
    assert has_line(plot.variance_parts(data), data["variance_design"])
    said = re.search(
        r"variance from the inputs is ([\d.]+)", " ".join(findings(data, {"n": 50, "sigma": 0.8}))
    )
    assert float(said[1]) == pytest.approx(data["variance_design"].sel(K=2).item(), rel=0.05)


def test_a_negative_part_of_the_variance_is_not_distinguishable_from_zero(make_file):
    study = "--truth=sin(2*pi*x) --inputs=uniform:0:1 --samples=30 --sigma=0.01 --basis=legendre"
    path = make_file(*study.split(), "-K", "1", "--lambda=0.1", "--split-variance", "--trials=200")
    data = bvsweep.open(path).to_dataset().copy(deep=True)
    data["variance_noise"][:] = -1e-5
    assert "noise is not distinguishable from 0" in " ".join(bvsweep.explain(data))
    assert "| ≈ 0 |" in bvsweep.to_markdown(bvsweep.table(data), ["variance_noise"])
    assert "could be 0" in labels(plot.variance_parts(data, yscale="log"))


def test_the_classic_pictures(fourier):
    plain = fourier.to_dataset().sel(K=range(5))
    ax = plot.train_test(plain)
    assert has_line(ax, plain["train_loss"].sel(lambda_=0))
    assert has_line(ax, plain["loss"].sel(lambda_=0))
    least = bvsweep.best_lambda(fourier)
    assert has_line(plot.best_lambda(fourier), least["loss"])
    assert has_line(plot.tradeoff(fourier, lambda_="best"), least["variance"])


def test_a_flat_tradeoff_is_drawn_as_changes(table_file):
    data = bvsweep.open(table_file).sel(K=1)
    ax = plot.tradeoff(data, "lambda_")
    origin = data.sel(lambda_=bvsweep.best(data)["lambda_"].item())
    for name in ("loss", "bias2_unbiased", "variance"):
        assert has_line(ax, data[name] - origin[name])
    assert has_line(plot.tradeoff(data, "lambda_", relative=False), data["loss"])


def test_unknown_errors_are_called_unknown(make_file):
    data = bvsweep.open(make_file("-K", "0:2", "--lambda=1", "--trials=1"))
    assert "errors unknown" in labels(plot.tradeoff(data))
    assert "± unknown" in bvsweep.explain(data)[0]


def test_lambda_zero_has_a_place_on_the_log_axis(fourier):
    ax = plot.tradeoff(fourier, "lambda_", K=3)
    assert ax.get_xscale() == "log"
    assert ax.get_xticklabels()[0].get_text() == "0"
    assert ax.get_xlim()[0] < ax.get_xticks()[0] < 1e-4


def test_the_heat_map_stars_the_best_cell(fourier):
    column, row = stars(plot.heatmap(fourier, "variance"))[0]
    starred = fourier.isel(K=int(column), lambda_=int(row))
    assert starred["loss"].item() == bvsweep.best(fourier)["loss"].item()


@pytest.mark.parametrize("along", ["n", "sigma"])
def test_tradeoff_along_the_problem_axes(grid, along):
    cell = {"intercept": "none", "n": 30, "sigma": 1, "K": 2, "lambda_": 1}
    del cell[along]
    assert has_line(plot.tradeoff(grid, along, **cell), grid["loss"].sel(cell))


def test_each_training_set_size_gets_its_own_optimum(grid):
    where = {"intercept": "free", "sigma": 1, "lambda_": 1}
    expected = bvsweep.best(grid, **where)[["K", "loss"]].values.tolist()
    assert stars(plot.loss_by_samples(grid, **where)) == expected
    assert len(expected) == 2


def test_every_size_is_fitted_to_the_chosen_training_set(fourier):
    axes = plot.fits_by_size(fourier, trial=1)
    kept = fourier["fits"].sel(trial=1, lambda_=0)
    assert len(axes) == 14
    for size, ax in enumerate(axes):
        assert has_line(ax, kept["prediction"].sel(K=size))
        assert has_line(ax, fourier["pointwise/truth"])
        samples = labelled(ax, "training data").get_offsets()
        np.testing.assert_array_equal(samples[:, 1], kept["targets"].values.ravel())


def test_curves_in_x_of_data_that_is_already_sliced(fourier):
    cell = fourier.sel(K=2, lambda_=0.1)
    assert has_line(plot.fits(cell), cell["pointwise/mean_prediction"])
    assert has_line(plot.along_x(cell), cell["pointwise/variance"])


def test_the_penalty_drags_the_line_toward_the_origin(intercept):
    ax = plot.intercept_fits(intercept)
    free, penalized = (labelled(ax, mode).get_ydata() for mode in ("free", "penalized"))
    nearest = np.abs(intercept["fits/x"].values).argmin()
    assert abs(penalized[nearest]) < 0.8 * abs(free[nearest])


def test_intercept_panels_share_a_scale(intercept):
    _, given = plt.subplots(1, 3)
    axes = plot.intercepts(intercept, ax=given)
    assert axes == list(given)
    assert len({ax.get_ylim() for ax in axes}) == 1


@pytest.mark.parametrize(("mode", "size"), [("none", 10), ("free", 9)])
def test_double_descent_counts_the_intercept(make_file, mode, size):
    study = "--basis=linear --dim=20 --beta=0.3 --inputs=normal:0:1 --samples=10 -K 1:20"
    path = make_file(*study.split(), "--lambda=0", f"--intercept={mode}", "--trials=300")
    data = bvsweep.open(path)
    ax = plot.double_descent(data)
    assert labelled(ax, "threshold").get_xdata()[0] == size
    assert has_line(ax, data["loss_quantile"].sel(quantile=0.5))
    assert "double-descent" in [exhibit.name for exhibit in exhibits(data, {})]


@pytest.mark.parametrize("resample", ["bootstrap", "subsample"])
def test_a_tables_threshold_lies_at_its_distinct_rows(make_file, resample):
    houses = Path(__file__).resolve().parents[2] / "jobs" / "studies" / "houses.csv"
    study = f"--target=price --standardize --basis=relu --samples=100 --resample={resample}"
    options = "-K 50,120 --lambda=1 --trials=40 --keep-fits=40"
    data = bvsweep.open(make_file(f"--data={houses}", *study.split(), *options.split()))
    counted = np.mean([len(np.unique(rows, axis=0)) for rows in data["fits/inputs"].values[0]])
    drawn = labelled(plot.double_descent(data), "threshold").get_xdata()[0]
    assert drawn + 1 == pytest.approx(counted, abs=2)


def test_bars_add_up_to_the_loss(single_file):
    data = bvsweep.open(single_file)
    widths = [bar.get_width() for bar in plot.decomposition(data).patches]
    assert sum(widths) == pytest.approx(data["loss"].item())


def test_a_tables_bias_includes_noise_and_its_names_stay_text(table_file):
    data = bvsweep.open(table_file)
    for draw in (plot.tradeoff, plot.decomposition):
        assert "bias² + noise" in labels(draw(data))
    assert plot.surfaces(data)[0].get_title().startswith("bias² + noise")
    ax = plot.fits(data)
    ax.figure.canvas.draw()
    assert (ax.get_xlabel(), ax.get_ylabel()) == (r"$\size_$ m", "<b>cost</b> $^$ & tax")
    with pytest.raises(bvsweep.SelectionError, match="no truth"):
        plot.tradeoff(data, x=0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    "study",
    [
        "-K 0,3 --lambda=0,1 --trials=1",
        "-K 12,13 --lambda=0 --samples=10 --trials=50 --at=0:4 --keep-fits=1",
        "-K 0,1 --lambda=0,1e-300,1e300 --truth=0 --sigma=0 --trials=50",
    ],
)
def test_degenerate_results_still_draw(make_file, study):
    figures = exhibits(bvsweep.open(make_file(*study.split())), {})
    assert figures
    for figure in figures:
        assert figure.render(["png"], 30)["png"].startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([*np.linspace(0, 10, 101), 8.96], [8.96]),
        ([*np.linspace(0, 1, 11), 5], [5]),
        (np.linspace(0, 10, 101), []),
        (np.logspace(0, 2, 20), []),
        ([1, 7], [1, 7]),
    ],
)
def test_featured_points(points, expected):
    assert featured_points(np.sort(points).astype(float)) == expected


def test_missing_data_names_the_remedy(grid):
    with pytest.raises(bvsweep.SelectionError, match="--at"):
        plot.along_x(grid)
    with pytest.raises(bvsweep.SelectionError, match="--keep-fits"):
        plot.fits_by_size(grid)
    with pytest.raises(bvsweep.SelectionError, match="runs along K"):
        plot.tradeoff(grid, K=2)


def test_the_first_figure_shows_only_means_that_hold(fourier):
    ax = plot.tradeoff(fourier)
    assert "median loss" not in labels(ax)
    assert np.isfinite(labelled(ax, "loss").get_ydata()).sum() == fourier.sizes["K"]


def test_a_tables_band_is_the_error_of_the_differences(table_file):
    data = bvsweep.open(table_file)
    best = bvsweep.best(data).iloc[-1]
    ax = plot.tradeoff(data, "K", curves=["loss"], lambda_=best["lambda_"])
    assert ax.get_ylabel() == r"squared error in <b>cost</b> \$^\$ & tax"
    corners = np.concatenate([path.vertices for path in ax.collections[0].get_paths()])
    for row in (
        bvsweep.table(data, n=best["n"], lambda_=best["lambda_"]).query("caution == 0").itertuples()
    ):
        height = np.ptp(corners[corners[:, 0] == row.K, 1])
        assert height == pytest.approx(4 * row.excess_loss_se, rel=1e-5, abs=1e-12)
