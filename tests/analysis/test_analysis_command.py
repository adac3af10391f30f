import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import bvsweep
from bvsweep.cli import main
from bvsweep.plot.gallery import exhibits

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


@pytest.fixture(autouse=True)
def _scratch_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_draws_the_fourier_study(fourier_file, capsys):
    assert main([str(fourier_file), "--dpi=40"]) == 0
    written = {Path(line) for line in capsys.readouterr().out.splitlines()}
    assert written == set(Path("fourier-figures").iterdir())
    assert {path.stem for path in written} == {
        *("tradeoff-K-at-8.96", "tradeoff-K", "tradeoff-lambda", "surfaces"),
        *("train-test", "best-lambda", "along-x", "fits", "fits-by-size"),
    }


@pytest.mark.slow
def test_the_installed_command_needs_no_display(single_file):
    command = Path(sys.executable).with_name("bvsweep-plot")
    subprocess.run(
        [command, single_file, "-o", "new/folder", "--format", "PNG,pdf,svg"],
        env={**os.environ, "MPLBACKEND": "tkagg", "DISPLAY": ""},
        check=True,
    )
    for extension, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
        assert Path(f"new/folder/decomposition.{extension}").read_bytes().startswith(start)


@pytest.mark.slow
def test_the_slice_reaches_the_figures(grid_file):
    choice = "--intercept none -n 30 --sigma 0.5 -K 2 --lambda 0.01 --format svg -o out"
    assert main([str(grid_file), *choice.split()]) == 0
    assert "no intercept, n = 30, σ = 0.5, λ = 0.01" in Path("out/tradeoff-K.svg").read_text()
    assert "no intercept, σ = 0.5, K = 2, λ = 0.01" in Path("out/tradeoff-n.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--lambda=0.3"], "no lambda = 0.3"), (["--x=11"], "no x = 11"), (["--trial=999"], "trial")],
)
def test_a_bad_slice_writes_nothing(fourier_file, capsys, arguments, message):
    assert main([str(fourier_file), "--html=report.html", "-o", "out", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert os.listdir() == []


def test_figures_for_a_column(single_file):
    assert main([str(single_file), "--width=3.3", "--no-title", "--format=svg", "-o", "out"]) == 0
    image = Path("out/decomposition.svg").read_text()
    assert 'width="237.6pt"' in image
    assert "The parts of the loss" not in image


def test_writes_the_main_table(fourier_file):
    assert main([str(fourier_file), "--table", "paper/best.tex"]) == 0
    assert os.listdir() == ["paper"]
    assert Path("paper/best.tex").read_text().count(r"\\") >= 15


@pytest.mark.slow
def test_compares_several_files(grid_file, make_file, capsys):
    other = make_file(
        "--basis=legendre",
        "-K",
        "2:5",
        "--lambda=1",
        "--samples=30,60",
        "--sigma=1",
        "--trials=400",
        name="<b>$x$.h5",
    )
    files = [str(grid_file), str(other)]
    assert main([*files, "--html=both.html", "--table=both.md", "-o", "out", "--dpi=40"]) == 0
    assert {path.stem.removeprefix("compare-") for path in Path("out").iterdir()} == {
        *("parts", "differences", "losses-n", "losses-sigma", "tradeoffs")
    }
    page = Path("both.html").read_text()
    assert "&lt;b&gt;$x$ (K = " in page
    assert "<b>" not in page
    assert len(Path("both.md").read_text().split("\n\n")[0].splitlines()) == 6
    assert main([*files, "-K", "3"]) == main([*files, "--x=1"]) == main([*files, "--sigma=0"]) == 2
    assert "can fix only n and sigma" in capsys.readouterr().err


@pytest.mark.slow
def test_a_large_grid_gives_a_small_svg(make_file):
    path = make_file("-K", "0:9", "--lambda=log:1e-6:1:500", "--trials=8")
    (surfaces,) = [e for e in exhibits(bvsweep.open(path), {}) if e.name == "surfaces"]
    assert len(surfaces.render(["svg"], 100)["svg"]) < 400_000


@pytest.mark.slow
def test_any_name_of_a_result_gives_a_valid_svg(single_file):
    names = ["a\x1b[1m--.h5", "b\uffff.h5"]
    for name in names:
        Path(name).write_bytes(single_file.read_bytes())
    assert main([*names, "--format=svg", "-o", "out"]) == 0
    assert {ElementTree.parse(path).getroot().tag[-3:] for path in Path("out").iterdir()} == {"svg"}


def test_bad_files_get_one_line(single_file, capsys):
    Path("text.h5").write_text("hello")
    assert main(["text.h5"]) == main(["absent.h5"]) == 2
    assert main([str(single_file), "--html", str(single_file)]) == 2
    assert main([str(single_file), "-o", "text.h5"]) == 1
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == 4
    assert all(line.startswith("bvsweep-plot: error: ") for line in lines)


def test_a_file_with_no_trials_gets_a_report_but_no_figures(single_file, edited, capsys):
    def empty(file):
        file.attrs.modify("trials", 0)
        file.attrs["status"] = "partial"
        for name in ("bias2", "variance", "loss"):
            file[name][...] = np.nan

    assert main([str(edited(single_file, empty)), "-o", "out", "--html", "report.html"]) == 0
    assert "no figures" in capsys.readouterr().err
    assert "no trials yet" in Path("report.html").read_text()
    assert not Path("out").exists()
