"""Estimators and functions that exist only in the caller's session."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import ExtraTreeRegressor

import bvsweep
from bvsweep.sending.digest import Digest

ROWS = np.random.default_rng(0).normal(size=(60, 3))
TABLE = {"data": ROWS[:, :2], "target": ROWS[:, 2], "trials": 32}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::bvsweep.BvsweepWarning")]

# As in a notebook: the code is in __main__, and its temporary file does not exist.
NOTEBOOK = """
import linecache, os, sys
name, text = f"/tmp/ipykernel_{os.getpid()}/1.py", sys.argv[1]
linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
exec(compile(text, name, "exec"))
"""
SHRUNKEN_MEAN = """
import numpy as np, bvsweep
SHARE = 0.5
class Shrunken:
    def __init__(self, K):
        self.K = K
    def fit(self, X, y):
        self.mean = y.mean() * SHARE / (self.K if "a" in {"a", "b", "c"} else 1)
    def predict(self, X):
        return np.full(len(X), self.mean)
"""


@pytest.fixture(autouse=True)
def _environment(program, monkeypatch, tmp_path):
    monkeypatch.setenv("BVSWEEP_PROGRAM", program)
    monkeypatch.chdir(tmp_path)


def run_cell(text):
    command = [sys.executable, "-W", "ignore", "-c", NOTEBOOK, text]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_a_function_of_k_makes_a_pipeline_on_two_ranks():
    problem = {"truth": "sin(3*x)", "inputs": "uniform:-1:1", "K": [1, 3], "trials": 32}
    sent = bvsweep.run(
        estimator=lambda K, lambda_: make_pipeline(PolynomialFeatures(K), Ridge(lambda_)),
        lambda_=1e-9,
        ranks=2,
        **problem,
    )
    built_in = bvsweep.run(basis="polynomial", lambda_=0, **problem)
    np.testing.assert_allclose(sent["loss"], built_in["loss"], rtol=1e-6)
    assert "cannot repeat" in sent.attrs["study"]
    assert "cannot repeat" not in built_in.attrs["study"]
    assert os.listdir() == []


def test_a_fitted_estimator_gives_the_result_of_its_text_and_is_left_alone():
    tree = ExtraTreeRegressor().fit(ROWS[:, :1], ROWS[:, 1])
    sent = bvsweep.run(estimator=tree, **TABLE)
    typed = bvsweep.run(estimator="sklearn.tree.ExtraTreeRegressor()", **TABLE)
    assert sent["loss"].equals(typed["loss"])
    assert (tree.random_state, tree.n_features_in_) == (None, 1)


def test_a_function_is_the_truth_for_a_built_in_learner():
    slope = 0.25
    study = {"K": [1, 3], "lambda_": 0.1, "trials": 200, "at": [2, 5]}
    sent = bvsweep.run(truth=lambda X: np.sin(X) + slope * X, **study)
    typed = bvsweep.run(truth="sin(x) + 0.25*x", **study)
    for name in ("bias2", "variance", "pointwise/truth"):
        np.testing.assert_allclose(sent[name], typed[name], rtol=1e-9)


def test_another_session_resumes_the_same_class_and_refuses_a_changed_one():
    call = "bvsweep.run(estimator=Shrunken, K=[1, 2], output='a.h5', resume=True, trials={})"
    for cell in (SHRUNKEN_MEAN + call.format(32), "# moved\n" + SHRUNKEN_MEAN + call.format(64)):
        done = run_cell(cell)
        assert done.returncode == 0, done.stderr
    changed = run_cell(SHRUNKEN_MEAN.replace("0.5", "0.6") + call.format(96))
    assert "InputError: cannot resume" in changed.stderr
    assert bvsweep.open("a.h5").attrs["trials"] == 64


def test_a_traceback_shows_the_line_of_the_cell():
    call = "try: bvsweep.run(estimator=Shrunken, K=0)\nexcept bvsweep.RunError as e: print(e)"
    message = run_cell(SHRUNKEN_MEAN.replace("y.mean() * SHARE", "1") + call).stdout
    assert message.startswith("trial 0, K = 0: ZeroDivisionError")
    assert "Cell, line 8, in fit\n    self.mean = 1 /" in message
    assert "/tmp" not in message


def test_the_checksum_follows_all_that_a_function_uses():
    def digest(text):
        names = {"__name__": "__main__", "np": np}
        exec(text, names)
        return Digest(names["f"]).text

    base = "w = np.ones(3)\ndef g(n, a=1): return g(n - 1) if n else w\nf = lambda K: g(K) + 1"
    changes = [("ones", "zeros"), ("a=1", "a=2"), ("n - 1", "n - 2"), ("+ 1", "* 1"), ("K", "seed")]
    digests = [digest(base), *(digest(base.replace(*change)) for change in changes)]
    assert len(set(digests)) == len(digests)
    assert digest("unused = 1\n\n" + base) == digests[0]


def test_the_estimators_warnings_become_python_warnings():
    class Noisy:
        def fit(self, X, y):
            np.log(np.zeros(1))

        def predict(self, X):
            return X[:, 0]

    with pytest.warns(bvsweep.BvsweepWarning, match="divide by zero"):
        bvsweep.run(estimator=Noisy(), **TABLE)


LOCK = threading.Lock()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": lambda K: None}, "uses K, which is not given.* K="),
        ({"estimator": lambda: None, "K": [1, 2]}, "give a function of K"),
        ({"estimator": lambda depth: None}, "'depth' has no value"),
        ({"estimator": lambda: LOCK}, "estimator cannot be sent.*lock"),
        ({"truth": lambda X: X.T}, r"<function, \w+>.*shape \(1, 8\)"),
        ({"truth": lambda X: np.random.default_rng().normal(X)}, "must not be random"),
    ],
)
def test_slips_are_refused(options, message):
    with pytest.raises(bvsweep.InputError, match=message):
        bvsweep.run(**options)


@pytest.mark.parametrize(
    "objects",
    [
        "truth=lambda X: scipy.stats.norm.pdf(X[:, 0]), K=1, lambda_=1",
        "truth=lambda X, law=scipy.stats.gamma(2): law.cdf(X[:, 0]), K=1, lambda_=1",
        "estimator=lambda K, draw=np.random.normal: Shrunken(K + draw() ** 2), K=1",
    ],
)
def test_another_session_resumes_what_refers_to_a_global_generator(objects):
    call = "import scipy.stats\nbvsweep.run({}, output={!r}, resume=True, trials={})"
    for output, trials in (("a.h5", 32), ("a.h5", 64), ("whole.h5", 64)):
        done = run_cell(SHRUNKEN_MEAN + call.format(objects, output, trials))
        assert done.returncode == 0, done.stderr
    assert bvsweep.open("a.h5")["loss"].equals(bvsweep.open("whole.h5")["loss"])


@pytest.mark.parametrize(
    "statement",
    [
        "import own.level as module",
        "from own import level as module",
        "module = __import__('importlib').import_module('own.level')",
        "from own.through import module",
    ],
)
def test_a_resume_notices_a_change_in_a_module_that_a_fit_imports(statement, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "through.py").write_text("from . import level as module")
    cell = SHRUNKEN_MEAN.replace("self.mean = y", f"{statement}; self.mean = module.LEVEL + y")
    call = "bvsweep.run(estimator=Shrunken(1), output='a.h5', resume=True, trials={})"
    for source, trials in (("LEVEL = 0", 32), ("LEVEL = 0  # the same", 64), ("LEVEL = 100", 96)):
        (tmp_path / "own" / "level.py").write_text(source)
        done = run_cell(cell + call.format(trials))
    assert "InputError: cannot resume" in done.stderr
    assert bvsweep.open("a.h5").attrs["trials"] == 64
