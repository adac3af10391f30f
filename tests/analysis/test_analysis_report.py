import base64
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

import bvsweep
from bvsweep.findings import cautions, findings
from bvsweep.wording import with_error


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data * (self.cdata_elem != "script")


@pytest.fixture(scope="module")
def report(table_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    bvsweep.write_report(bvsweep.open(table_file), path)
    return path


def test_the_page_is_self_contained(report):
    page = Page(report.read_text("utf-8"))
    assert "link" not in page.tags
    assert len(page.addresses) >= 5
    for address in page.addresses:
        kind, _, image = address.partition(",")
        assert kind == "data:image/png;base64"
        assert base64.b64decode(image).startswith(b"\x89PNG")


def test_the_page_gives_the_study_and_provenance_as_text(report, table_file):
    page, attributes = Page(report.read_text("utf-8")), bvsweep.open(table_file).attrs
    assert not page.tags & {"b", "i"}
    for text in ("<i>prices.h5", "<b>cost</b> $^$ & tax", attributes["study"]):
        assert text in page.text
    assert attributes["data_sha256"] in page.text
    assert "bias² + noise" in page.text
    assert not re.search(r"bias²(?! \+ noise)", page.text)


@pytest.mark.heavy("Chromium")
def test_a_browser_reads_the_same_page(report, tmp_path):
    browser = shutil.which("chromium")
    if browser is None:
        pytest.skip("Chromium is not installed")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    command = [browser, *flags, f"--user-data-dir={tmp_path}", "--dump-dom", report.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    shown, written = Page(done.stdout), Page(report.read_text("utf-8"))
    words = iter(shown.text.split())  # the explorer adds its own
    assert all(word in words for word in written.text.split())
    assert shown.addresses == written.addresses


def test_findings_name_the_best_model(fourier):
    text = " ".join(findings(fourier, {"n": 50, "sigma": 0.8}))
    assert "the best model has K = 3, λ = " in text
    assert "Without a penalty, the best model has K = 3, λ = 0," in text
    assert "0.64" in text


def test_findings_admit_what_is_unknown(fourier):
    assert "none is the best" in findings(fourier.sel(K=13, lambda_=0), {"n": 50, "sigma": 0.8})[0]
    assert "tell from 0" in findings(fourier.sel(lambda_=0), {"n": 50, "sigma": 0.8})[1]


def test_findings_say_when_the_best_is_on_the_edge(make_file, fourier):
    cut_short = bvsweep.open(make_file("-K", "0:2", "--lambda=1", "--trials=100"))
    assert "largest" in " ".join(bvsweep.explain(cut_short))
    assert "largest" not in " ".join(bvsweep.explain(fourier))


def test_findings_say_what_a_penalty_on_the_intercept_costs(intercept):
    (text,) = [line for line in bvsweep.explain(intercept) if line.startswith("Penalizing")]
    loss = intercept["loss"].sel(lambda_=1000).squeeze()
    said = re.search(r"greatest at K = 1, λ = 1000: ([\d.]+) ±", text)
    assert float(said[1]) == pytest.approx(float(loss[1] - loss[0]), abs=0.06)


def test_findings_name_a_marked_cell_that_is_far_ahead(fourier):
    assert "passed over" not in " ".join(findings(fourier, {"n": 50, "sigma": 0.8}))
    data = fourier.to_dataset().sel(K=[0, 1, 3], lambda_=[0]).copy(deep=True)
    data["caution"].loc[{"K": 3}], data["loss_rank"].loc[{"K": 3}] = 2, 0
    text = " ".join(findings(data, {"n": 50, "sigma": 0.8}))
    assert "the best model has K = 1," in text
    assert "K = 3, λ = 0 shows a lower loss" in text


def test_findings_on_a_table_name_the_test_rows(table_file):
    data = bvsweep.open(table_file)
    assert "--test-folds" in data.attrs["notes"]
    assert set(data.attrs["notes"].splitlines()) <= set(
        findings(data, {"n": data["n"].item(), "sigma": 0})
    )


def test_warnings_are_passed_on(fourier):
    assert cautions(fourier) == fourier.attrs["warnings"].splitlines() != []


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (0.742213, 0.00021, "0.74221 ± 0.00021"),
        (1234.567, 12.3, "1235 ± 12"),
        (0.5, 0.0996, "0.50 ± 0.10"),
        (-0.00002, 0.013, "0.000 ± 0.013"),
        (98765.4, 1234, "98800 ± 1200"),
        (3.14159e-9, 2.5e-11, "3.142e-9 ± 0.025e-9"),
        (0.742213, float("nan"), "0.742 ± unknown"),
        (float("inf"), float("nan"), "∞"),
    ],
)
def test_digits_follow_the_error(value, error, text):
    assert with_error(value, error) == text
