"""The manual against the product: its commands run, its lists are whole and its links lead on."""

import os
import re
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

import bvsweep

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (CHECKOUT / "docs" / page).read_text()


@pytest.fixture(autouse=True)
def _installed(program, monkeypatch):
    for executable in (sys.executable, program):
        monkeypatch.setenv("PATH", str(Path(executable).parent), prepend=os.pathsep)


def call(command, folder):
    done = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
    return done.stdout


def follow(page, folder):
    (folder / "jobs").symlink_to(CHECKOUT / "jobs")
    interpreters = {"sh": ["bash", "-e", "-c"], "python": [sys.executable, "-c"]}
    for language, code in FENCE.findall(text_of(page)):
        if language in interpreters:
            call([*interpreters[language], code], folder)


def has_examples(page):
    """The gallery's are whole studies, which make_gallery.py runs."""
    languages = {language for language, _ in FENCE.findall(page.read_text())}
    return page.parent.name == "docs" and page.name != "gallery.md" and languages & {"sh", "python"}


@pytest.mark.slow
@pytest.mark.parametrize("page", [page.name for page in PAGES if has_examples(page)])
def test_the_examples_run_and_make_the_files_that_the_page_names(tmp_path, page):
    follow(page, tmp_path)
    for name in re.findall(r"`([\w-]+/[\w.-]+\.png|[\w-]+\.html)`", FENCE.sub("", text_of(page))):
        assert (tmp_path / name).exists(), name


@pytest.mark.slow
def test_the_example_in_the_readme_runs(tmp_path):
    (example,) = [code for _, code in FENCE.findall(PAGES[0].read_text()) if "houses" in code]
    (tmp_path / "jobs").symlink_to(CHECKOUT / "jobs")
    assert "ridge wins" in call(["bash", "-e", "-c", example], tmp_path)
    assert (tmp_path / "houses.html").exists()


@pytest.mark.slow
def test_the_answer_on_the_table_is_the_one_shown(tmp_path):
    (_, commands), (_, answer), *_ = FENCE.findall(text_of("your-table.md"))
    (tmp_path / "jobs").symlink_to(CHECKOUT / "jobs")
    assert answer in call(["bash", "-e", "-c", commands], tmp_path)


def test_every_function_of_the_package_is_documented():
    words = set(re.findall(r"\w+", text_of("python.md")))
    assert {*bvsweep.__all__, *bvsweep.plot.__all__} - words <= {"__version__"}


def test_every_option_is_documented(tmp_path):
    offered = re.findall(
        r"^  (?:-\w, )?(--[\w-]+)", call(["bvsweep", "run", "--help"], tmp_path), re.MULTILINE
    )
    listed = re.findall(r"^\| (?:`-\w`, )?`(--[\w-]+)", text_of("options.md"), re.MULTILINE)
    assert set(offered) == set(listed) != set()


@pytest.mark.parametrize(
    "options",
    [
        "--basis relu --redraw-features=no -K 2 --at 1 --keep-fits 1 --split-variance",
        "--learner lasso --beta 1,0 --tune=cv:2 --trials 8 --keep-fits 1",
        "--learner network -K 2 --steps 5 --trials 2",
        f"--data {CHECKOUT}/jobs/studies/houses.csv --target price --groups rooms --test-folds 3",
    ],
    ids=["ridge", "tuned lasso", "network", "table"],
)
def test_every_dataset_and_attribute_is_documented(tmp_path, options):
    call(["bvsweep", "run", *options.split()], tmp_path)
    with h5py.File(tmp_path / "bvsweep.h5") as file:
        paths = list(file.attrs)
        file.visit(paths.append)
    names = {path.split("/")[-1] for path in paths if not path.endswith("_index")}
    quoted = " ".join(re.findall(r"`([^`]+)`", text_of("file-format.md")))
    assert {name for name in names if name[0] != "_"} <= set(re.findall(r"\w+", quoted))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)# ]*)#?([^) ]*)", FENCE.sub("", page.read_text())):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]
