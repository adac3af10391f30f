"""The explorer in headless Chromium: its controls, and its numbers beside the file's."""

import html
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bvsweep

HOSTILE = "a</script><b>&amp;<!--"
DRIVER = """
<script>const faults = [];
for (const kind of ["error", "securitypolicyviolation"])
  addEventListener(kind, (e) => faults.push(e.message ?? e.blockedURI));
addEventListener("load", () => {
  const look = () => ({
    rows: [...document.querySelectorAll("#readout tr")]
      .map((row) => [...row.cells].map((own) => own.textContent)),
    charts: Object.fromEntries([...document.querySelectorAll(".chart")]
      .map((own) => [own.id, own.hidden ? null : own.data])),
    legend: [...document.querySelectorAll("#tradeoff .legendtext")].map((own) => own.textContent),
  });
  const seen = [look()];
  for (const [name, place, property, value] of STEPS) {
    const control = document.getElementsByName(name)[place];
    control[property] = value;
    control.dispatchEvent(new Event("input"));
    seen.push(look());
  }
  const requests = performance.getEntriesByType("resource").map((own) => own.name);
  const overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
  const report = JSON.stringify({ seen, faults, requests, overflow });
  document.body.replaceChildren(document.createElement("pre"));
  document.body.firstChild.textContent = report;
});</script>
"""


@pytest.fixture
def drive(tmp_path):
    """Moves the controls in turn, and returns what the page shows before and after each."""
    if (browser := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")

    def run(data, *steps):
        driver = DRIVER.replace("STEPS", json.dumps(steps))
        page = tmp_path / "page.html"
        page.write_text(bvsweep.explore(data).html.replace("<body>", f"<body>{driver}", 1), "utf-8")
        flags = "--headless --no-sandbox --disable-gpu --disable-background-networking"
        flags += " --window-size=500,900"
        command = [
            browser,
            *flags.split(),
            f"--user-data-dir={tmp_path}",
            "--dump-dom",
            page.as_uri(),
        ]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=120, check=True
        )
        report = json.loads(html.unescape(re.search("<pre>(.*)</pre>", done.stdout)[1]))
        assert (report["faults"], report["requests"], report["overflow"]) == ([], [], 0)
        return report["seen"]

    return run


def curve(view, name, chart="tradeoff"):
    return next(trace for trace in view["charts"][chart] if trace["name"] == name)


def read_out(view, name, row=1):
    return view["rows"][row][view["rows"][0].index(name)]


@pytest.mark.heavy("Chromium")
def test_each_control_selects_the_numbers_of_the_file(drive, grid):
    start, _, _, held, along_n, best_again = drive(
        grid,
        ("lambda_", 0, "value", 2),
        ("intercept", 0, "selectedIndex", 1),
        ("sigma", 0, "value", 1),
        ("along", 0, "selectedIndex", 2),
        ("best lambda_", 0, "checked", True),
    )
    loss = grid["loss"].where(grid["caution"] < 2)
    assert_allclose(
        curve(start, "loss")["y"], loss.sel(n=60, sigma=1).min(["intercept", "lambda_"])
    )
    cell = grid.sel(intercept="none", sigma=0.5, lambda_=1)
    for name in ("loss", "variance", "noise"):
        assert_allclose(curve(held, name)["y"], cell[name].sel(n=60))
    assert_allclose(curve(held, "variance")["error_y"]["array"], 2 * cell["variance_se"].sel(n=60))
    best = cell.sel(n=60, K=cell["loss"].sel(n=60).idxmin("K"))
    value, error = map(float, read_out(held, "loss").split(" ± "))
    assert_allclose(value, best["loss"], atol=error / 10)
    assert_allclose(error, best["loss_se"], rtol=0.05)
    assert_allclose(curve(held, "variance", "bars")["y"], best["variance"])
    assert_allclose(curve(along_n, "loss")["y"], cell["loss"].min("K"))
    assert_allclose(
        curve(best_again, "loss")["y"], loss.sel(intercept="none", sigma=0.5).min(["K", "lambda_"])
    )


@pytest.mark.heavy("Chromium")
@pytest.mark.filterwarnings("ignore::bvsweep.BvsweepWarning")
def test_the_picture_follows_the_controls_and_shows_the_marks(drive):
    data = bvsweep.run(
        K=[1, 13], lambda_=[0, 1], at=np.arange(9), keep_fits=2, trials=100, quiet=True
    )
    *_, view = drive(data, ("K", 0, "value", 1), ("lambda_", 0, "value", 0))
    cell = data.sel(K=13, lambda_=0)
    expected = {
        "truth": cell["pointwise/truth"],
        "mean of all fits": cell["pointwise/mean_prediction"],
        "single fits": cell["fits/prediction"].isel(trial=1),
    }
    for name, values in expected.items():
        assert_allclose(curve(view, name, "picture")["y"], np.ravel(values), rtol=1e-6)
    assert read_out(view, "caution") == "mean unreliable"


@pytest.mark.heavy("Chromium")
def test_models_and_metrics_are_chosen_and_names_stay_text(drive):
    study = {"probability": "1/(1+exp(x1-2*x2))", "dim": 2, "inputs": "normal:0:1", "K": [1, 3]}
    study |= {"metric": "zero-one,brier", "at": np.arange(-2, 3), "trials": 20, "test_size": 99}
    runs = {
        name: bvsweep.run(learner=own, quiet=True, **study)
        for name, own in [(HOSTILE, "knn"), ("tree", "tree")]
    }
    start, brier, alone = drive(
        runs, ("metric", 0, "selectedIndex", 1), ("model", 0, "checked", False)
    )
    assert read_out(start, "model") == start["legend"][0] == HOSTILE
    assert_allclose(curve(brier, "tree")["y"], np.ravel(runs["tree"]["loss"].sel(metric="brier")))
    x = np.arange(-2, 3)
    assert_allclose(
        curve(start, "Bayes boundary", "picture")["z"], np.tanh(x[:, None] - x / 2), atol=1e-6
    )
    assert [row[0] for row in alone["rows"]] == ["model", "tree"]


def test_a_notebook_gets_the_page_in_a_frame(single_file):
    explorer = bvsweep.explore(bvsweep.open(single_file))
    assert html.unescape(re.search('srcdoc="([^"]*)"', explorer._repr_html_())[1]) == explorer.html
    assert len(repr(explorer)) < 100


@pytest.mark.slow
def test_the_largest_shipped_study_stays_under_ten_megabytes(fourier, tmp_path):
    bvsweep.write_report(fourier, tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 10e6


@pytest.mark.heavy("Chromium")
@pytest.mark.filterwarnings("ignore:tails cannot be judged")
def test_a_hundred_thousand_cells_can_be_explored(drive):
    data = bvsweep.run(K="0:19", lambda_="log:1e-2:1e2:1000", sigma="1:5", trials=8, quiet=True)
    _, _, view = drive(data, ("sigma", 0, "value", 1), ("lambda_", 0, "value", 700))
    assert_allclose(curve(view, "loss")["y"], data["loss"][0, 0, 1, :, 700], rtol=1e-5)
