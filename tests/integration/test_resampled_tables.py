"""--data: resampling, agreement with mlxtend, and tables as people save them."""

import hashlib
from collections import Counter

import h5py
import numpy as np
import pytest
import refit_oracle as oracle
from mlxtend.evaluate import bias_variance_decomp
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import BOOTSTRAP, STUDIES, public_data, write_table
from scipy import stats
from sklearn.linear_model import Ridge

HOUSES = STUDIES / "houses.csv"
CLEAN = """\
area,age in years,price
73.5,12,204.25
81.9,1.5,224.5
58.7,11,-130.75
74.9,33,1123.5
89.4,13,248
160.1,8,388.5
"""
SMALL = f"{BOOTSTRAP} --data table.csv --target price --lambda 0,1 --trials 20 --keep-fits 2"


class Replay(Ridge):
    """Fits the given training sets in turn, in place of mlxtend's own bootstrap samples."""

    def __init__(self, alpha, sets):
        super().__init__(alpha)
        self.sets = sets

    def fit(self, *_):
        return super().fit(*next(self.sets))


@pytest.fixture(scope="module")
def houses(module_cli):
    rows = np.loadtxt(HOUSES, delimiter=",", skiprows=1)
    train, test = rows[:60], rows[60:]
    for name, part in {"train": train, "test": test}.items():
        write_table(module_cli.folder / f"{name}.csv", "abcdefgy", part)
    return train[:, :-1], train[:, -1], test[:, :-1], test[:, -1]


def test_mlxtend_splits_the_same_fits_the_same_way(module_cli, houses):
    source = f"{BOOTSTRAP} --data train.csv --test-data test.csv --target y"
    result = module_cli.run(source, "-K 7 --lambda 30 --trials 25 --keep-fits 25")
    model = Replay(30, iter(oracle.training_sets(result)))
    expected = bias_variance_decomp(model, *houses, loss="mse", num_rounds=25, random_seed=0)
    assert_allclose([result.cell(name) for name in ("loss", "bias2", "variance")], expected, 1e-9)
    assert result.cell("noise") == 0


@pytest.mark.slow
def test_mlxtends_own_bootstrap_agrees_within_the_error_bars(module_cli, houses):
    source = f"{BOOTSTRAP} --data train.csv --test-data test.csv --target y"
    result = module_cli.run(source, "-K 7 --lambda 30 --trials 1000")
    expected = bias_variance_decomp(Ridge(30), *houses, loss="mse", num_rounds=1000, random_seed=0)
    for name, value in zip(("loss", "bias2", "variance"), expected, strict=True):
        assert abs(result.cell(name) - value) < 4 * np.sqrt(2) * result.cell(f"{name}_se"), name


def test_defaults_labels_and_checksum(cli):
    result = cli.run("--data", HOUSES, "--target price --resample bootstrap --trials 10")
    assert_array_equal(result["K"], [7])
    assert_array_equal(result["n"], [140])
    assert result.attrs["data_sha256"] == hashlib.sha256(HOUSES.read_bytes()).hexdigest()
    assert "bias² + noise" in result.stdout
    assert "bias2_plus_noise" in cli.call("show --csv", result.path).stdout
    with h5py.File(result.path) as file:
        assert "+ noise" in str(file["bias2"].attrs["long_name"])


def test_held_out_rows_are_never_trained_on(cli, tmp_path):
    y = np.arange(40.0) ** 2
    write_table(tmp_path / "table.csv", "xy", np.column_stack([np.arange(40), y]))
    study = f"{BOOTSTRAP} --data table.csv --target y --test-fraction 0.25"
    study += " -K 0 --lambda 0 --intercept none"
    held_out = []
    for seed in (0, 1):
        result = cli.run(study, f"--trials 50 --keep-fits 50 --seed {seed}")
        held_out.append(np.setdiff1d(y, result["fits/targets"]))
        assert len(held_out[-1]) == 10
        assert result.cell("loss") == pytest.approx(np.mean(held_out[-1] ** 2), rel=1e-12)
    assert not np.array_equal(*held_out)


@pytest.mark.parametrize(("scheme", "outcomes"), [("bootstrap", 125), ("subsample", 10)])
def test_every_sample_is_equally_likely(cli, tmp_path, scheme, outcomes):
    write_table(tmp_path / "t.csv", "xy", np.column_stack([np.arange(5), np.arange(5) + 10]))
    source = f"--data t.csv --test-data t.csv --target y --resample {scheme} --samples 3"
    result = cli.run(source, "-K 0 --lambda 0 --trials 4000 --keep-fits 4000")
    samples = result["fits/inputs"][0, :, :, 0]
    assert_array_equal(result["fits/targets"][0, 0], samples + 10)
    counts = Counter(map(tuple if scheme == "bootstrap" else frozenset, samples))
    assert len(counts) == outcomes
    assert stats.chisquare(list(counts.values())).pvalue > 1e-4


def test_features_are_taken_by_name_from_both_tables(cli, tmp_path):
    rows = np.random.default_rng(0).normal(size=(15, 4))
    write_table(tmp_path / "train.csv", "abcy", rows)
    write_table(tmp_path / "test.csv", "ycba", rows[:6, ::-1])
    source = f"{BOOTSTRAP} --data train.csv --test-data test.csv --target y --features c,a"
    result = cli.run(source, "--lambda 0,1 --trials 3 --keep-fits 3")
    assert np.isin(result["fits/inputs"][..., 0], rows[:, 2]).all()
    rule = oracle.even_rule(rows[:6, [2, 0]])
    oracle.assert_matches(result, oracle.refit(result, oracle.linear, lambda _: rows[:6, 3], rule))


def test_a_constant_column_is_left_alone_by_standardize(cli, tmp_path):
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    write_table(tmp_path / "table.csv", "xcy", np.column_stack([x, np.full(30, 0.1), y]))
    result = cli.run("--data table.csv --target y -K 1,2 --lambda 0,1")
    assert_allclose(result["loss"][..., 1, :], result["loss"][..., 0, :], rtol=1e-12)
    assert not result["caution"].any()


def each_line(change):
    return "".join(change(i, line) + "\n" for i, line in enumerate(CLEAN.splitlines()))


SAVED_AS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "quotes": each_line(lambda _, line: '"' + line.replace(",", '","') + '"'),
    "spaces": CLEAN.replace(",", " , "),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n") + ",,\n",
    "no last newline": CLEAN.rstrip(),
    "unnamed index": each_line(lambda i, line: f"{i or ''},{line}"),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "title": "House price, by area\n\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "capitals": CLEAN.upper(),
}


@pytest.fixture(scope="module")
def clean(module_cli):
    (module_cli.folder / "table.csv").write_text(CLEAN)
    return module_cli.run(SMALL)


@pytest.mark.slow(after=3)
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it(cli, tmp_path, clean, form):
    (tmp_path / "table.csv").write_bytes(SAVED_AS[form].encode())
    assert set(cli.run(SMALL).differences(clean)) <= {"table/features"}


def test_incomplete_rows_are_dropped_on_request_and_counted(cli, tmp_path, clean):
    (tmp_path / "table.csv").write_text(CLEAN + "1,,3\n4,5,NA\n")
    result = cli.run(SMALL, "--drop-missing")
    assert result.differences(clean) == []
    assert "2 incomplete rows" in result.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN + "1,,3\n", ["line 8", "age in years", "--drop-missing"]),
        (CLEAN + "1,2\n", ["line 8", "price", "--drop-missing"]),
        (CLEAN + "1,old,3\n", ["line 8", "age in years", "'old'", "--features"]),
        (CLEAN + "1,inf,3\n", ["line 8", "'inf'"]),
        (CLEAN + "1,2,3,4\n", ["line 8", "4 fields"]),
        (CLEAN + '1,"2,3\n', ["quot"]),
        ("a;price\n1.234;2\n3;4\n5;6\n", ["1.234", "ambiguous"]),
        (CLEAN.replace("area", "price"), ["price", "ambiguous"]),
        (CLEAN.replace("price", "cost"), ["--target", "area, age in years, cost"]),
        ("a,price\n", ["no complete row"]),
        ("a,price\n1,2\n", ["--test-fraction"]),
        ("", ["table.csv"]),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, list) else "",
)
@pytest.mark.slow(after=5)
def test_a_faulty_table_is_refused_with_the_cause(cli, tmp_path, text, words):
    (tmp_path / "table.csv").write_text(text)
    message = cli.refusal("run", SMALL)
    assert [word for word in words if word not in message] == [], message


def test_wine_quality(cli):
    path = public_data("winequality-red.csv")
    source = (BOOTSTRAP, "--data", path, "--test-data", path, "--target quality")
    result = cli.run(*source, "--lambda 0,1 --trials 3 --keep-fits 3")
    rows = np.loadtxt(path, delimiter=";", skiprows=1)
    rule = oracle.even_rule(rows[:, :-1])
    oracle.assert_matches(result, oracle.refit(result, oracle.linear, lambda _: rows[:, -1], rule))


def test_auto_mpg(cli):
    source = ("--data", public_data("auto-mpg.csv"), "--target mpg --groups none")
    assert "car_name" in cli.refusal("run", *source)
    assert "6 incomplete rows" in cli.refusal("run", *source, "--features weight,horsepower")
    result = cli.run(*source, "--features weight,horsepower --drop-missing")
    assert_array_equal(result["n"], [176, 352])
