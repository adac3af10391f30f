"""Classification on a table: its classes, its stratified splits and its estimates."""

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

NAMES = np.array(["Barolo", "Grignolino, DOC", "Barbera"])
WINE = "--data wine.csv --target cultivar"


@pytest.fixture
def wine(cli):
    x, y = load_wine(return_X_y=True, as_frame=True)
    x.assign(cultivar=NAMES[y]).to_csv(cli.folder / "wine.csv", index=False)
    return x, NAMES[y]


def test_a_target_of_words_is_classified_with_no_other_option(cli, wine):
    result = cli.run(WINE)
    assert (result.attrs["learner"], result.attrs["metrics"]) == ("logistic", "kohavi-wolpert")
    assert sorted(result["class_"]) == sorted(NAMES)
    assert result.warnings == []
    assert_allclose(result["loss"], result["error_rate"])
    assert_allclose(result["loss"][:, 0], (result["bias2"] + result["variance"])[:, 0])
    assert result["loss"].min() < 0.04


def test_a_target_of_codes_is_regressed_with_a_word_on_how_to_classify_it(cli):
    load_wine(as_frame=True).frame.to_csv(cli.folder / "codes.csv", index=False)
    study = "--data codes.csv --target target --learner knn --trials 2"
    assert "3 values are taken as numbers" in cli.run(study).attrs["table_notes"]
    classified = cli.run(study, "--metric kohavi-wolpert")
    assert "taken as numbers" not in classified.attrs["table_notes"]
    assert "loss: the error rate" in classified.stdout


def test_one_trial_is_stratified_cross_validation(cli, wine):
    x, y = wine
    result = cli.run(WINE, "--lambda 3 --metric zero-one,brier,log --trials 1")
    folds = np.empty(len(y), int)
    folds[result["table/test_rows"].astype(int) - 1] = result["table/test_fold"]
    assert (np.ptp(pd.crosstab(folds, y).to_numpy(), axis=0) <= 1).all()
    model = make_pipeline(
        StandardScaler(), LogisticRegression(C=1 / 3, solver="newton-cg", tol=1e-12)
    )
    q = cross_val_predict(model, x, y, cv=PredefinedSplit(folds), method="predict_proba")
    truth = y[:, None] == np.unique(y)
    expected = (
        1 - truth[q == q.max(axis=1, keepdims=True)].mean(),
        np.sum((q - truth) ** 2) / 2 / len(y),
        log_loss(y, q),
    )
    assert_allclose(result["loss"][:, 0, 1].ravel(), expected, rtol=1e-6)
    assert np.isnan(result["variance"][:, 0, 0].ravel()).tolist() == [True, False, True]


@pytest.mark.slow
def test_halves_estimate_the_split_of_fresh_training_sets(cli):
    problem = "--learner knn -K 3 --metric brier,kohavi-wolpert --samples 200"
    fresh = cli.run(problem, "--probability '1/(1+exp(-3*x))' --inputs uniform:-1:1 --at -1,0,1")
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 20_000)
    y = np.where(random.random(len(x)) < 1 / (1 + np.exp(-3 * x)), "yes", "no")
    pd.DataFrame({"x": x, "y": y}).to_csv(cli.folder / "table.csv", index=False)
    table = cli.run(problem, "--data table.csv --target y --trials 20 --at -1,0,1 --keep-fits 2")
    for name, expected in [
        ("variance", fresh["variance"]),
        ("bias2", fresh["bias2"] + fresh["noise"]),
    ]:
        assert np.all(np.abs(table[name] - expected) < 4 * table[f"{name}_se"])
    assert_allclose(table["pointwise/variance"], fresh["pointwise/variance"], atol=0.05)
    assert_allclose(table["fits/prediction"].sum(axis=-2), 1)


@pytest.mark.slow
def test_the_bootstrap_gives_the_three_numbers_of_mlxtend(cli):
    from mlxtend.evaluate import bias_variance_decomp
    from sklearn.tree import DecisionTreeClassifier

    x, y = load_iris(return_X_y=True)
    split = train_test_split(x, y, test_size=0.3, random_state=123, stratify=y)
    for name, inputs, labels in [("train", *split[::2]), ("test", *split[1::2])]:
        pd.DataFrame(inputs, columns=list("abcd")).assign(y=labels).to_csv(
            cli.folder / name, index=False
        )
    study = "--data train --test-data test --target y --resample bootstrap --learner tree -K 50"
    result = cli.run(study, "--metric zero-one --trials 5000")
    own = [result[name].item() for name in ("loss", "bias2", "disagreement")]
    peer = bias_variance_decomp(
        DecisionTreeClassifier(), *split[::2], *split[1::2], num_rounds=1000, random_seed=0
    )
    assert_allclose(own[::2], peer[::2], atol=4 * 0.0012)  # the peer's own standard error
    assert_allclose(own, [0.0600, 1 / 45, 0.0387], atol=0.003)


def test_several_models_tuned_give_the_same_bits_on_two_ranks(cli, wine):
    study = (
        "run",
        WINE,
        "--learner logistic,forest --trees 3 --tune cv:2 --trials 3 --metric brier,zero-one",
    )
    assert cli.run(*study[1:]).differences(cli.run(*study[1:], ranks=2)) == []


@pytest.mark.slow
def test_an_estimator_gets_the_labels_that_its_user_knows(cli, wine):
    model = "sklearn.dummy.DummyClassifier(strategy='constant', constant='Barbera')"
    result = cli.run(WINE, f'--trials 1 --estimator "{model}"')
    assert_allclose(result["loss"], np.mean(wine[1] != "Barbera"))


@pytest.mark.parametrize(
    ("labels", "options", "classes"),
    [
        (["true", "false"], "--learner knn", None),
        (["true", "false"], "--learner logistic", 2),
        ([3, 5, 8], "--learner knn", None),
        ([3, 5, 8], "--learner knn --metric brier", 3),
        ([3, 5, 8], "--estimator 'sklearn.naive_bayes.GaussianNB()'", 3),
        (["common"] * 29 + ["rare"], "", 2),
    ],
)
@pytest.mark.slow(after=1)
def test_what_makes_a_study_classify(cli, labels, options, classes):
    table = pd.DataFrame({"x": np.sin(np.arange(60)), "y": np.resize(labels, 60)})
    table.to_csv(cli.folder / "table.csv", index=False)
    result = cli.run("--data table.csv --target y --trials 2", options)
    with h5py.File(result.path) as file:
        assert (len(file["class_"]) if "class_" in file else None) == classes
    assert np.isfinite(result["loss"]).all()


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        (["same"], "", "class"),
        ([7], "--learner logistic", "class"),
        (np.arange(3000) / 7, "--learner logistic", "2 to 200"),
        (np.arange(50) / 7, "--learner logistic", "measurement"),
        (["a", "b"], "--learner ridge", "regressor"),
        (["a", "b"], "--resample bootstrap --test-folds 3", "--test-folds"),
    ],
)
@pytest.mark.slow(after=4)
def test_a_bad_target_is_refused_by_name(cli, labels, options, cause):
    table = pd.DataFrame({"x": np.sin(np.arange(3000)), "y": np.resize(labels, 3000)})
    table.to_csv(cli.folder / "table.csv", index=False)
    assert cause in cli.refusal("run --data table.csv --target y", options)


def test_classes_that_are_spelled_nearly_alike_get_a_warning(cli, wine):
    path = cli.folder / "wine.csv"
    path.write_text(path.read_text().replace("Barolo", "barolo.", 1))
    (warning,) = cli.run(WINE, "--trials 2").warnings
    assert "'barolo.' and 'Barolo'" in warning
