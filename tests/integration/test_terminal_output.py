"""--help, --version, --dry-run, --quiet, --force, the summary and show."""

import contextlib
import csv
import fcntl
import os
import platform
import pty
import re
import shlex
import socket
import struct
import subprocess
import termios
from pathlib import Path

import numpy as np
import pytest
from program_driver import AXES, STUDIES, WARNING, lines_starting

OPTIONS = """
    truth inputs sigma samples basis complexity lambda lambda-scale intercept trials seed at
    keep-fits output force dry-run quiet dim beta test-inputs test-size noise noise-scale period
    width standardize data target features test-data test-fraction resample drop-missing precision
    split-variance resume shard time-limit checkpoint-every
"""


@pytest.fixture(scope="module")
def result(module_cli):
    return module_cli.run("--trials 300 --intercept free,none --split-variance")


@pytest.mark.parametrize("words", ["--help", "-h", "run --help", "show --help", "merge --help"])
def test_help_has_examples(cli, words):
    process = cli.call(words)
    assert (process.returncode, process.stderr) == (0, "")
    assert "Example" in process.stdout


def test_the_help_of_run_lists_every_option(cli):
    assert set(OPTIONS.split()) <= set(re.findall(r"--([a-z-]+)", cli.call("run --help").stdout))


@pytest.mark.parametrize("ranks", [None, 2])
def test_the_version_is_the_one_in_results(cli, result, ranks):
    process = cli.call("--version", ranks=ranks)
    assert process.returncode == 0
    (line,) = process.stdout.splitlines()
    assert line.startswith(f"bvsweep {result.attrs['version']}")


def test_a_dry_run_sizes_the_study_and_writes_nothing(cli, tmp_path):
    process = cli.call("run --dry-run --trials 1e9")
    assert process.returncode == 0
    for words in ("448 cells", "1,000,000,000 trials", "Memory:", "Time:", "of set-up"):
        assert words in process.stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("output", ["absent/a.h5", ".", "taken.h5", "study.ini"])
@pytest.mark.slow(after=2)
def test_a_dry_run_warns_of_an_output_that_a_run_refuses(cli, tmp_path, output):
    (tmp_path / "study.ini").write_text("complexity = 1\nlambda = 1\n")
    (tmp_path / "taken.h5").write_text("kept")
    cause = cli.call("run study.ini -o", output).stderr.removeprefix("bvsweep: error: ")
    assert cause.startswith("--output")
    process = cli.call("run study.ini --dry-run -o", output)
    assert process.returncode == 0
    assert process.stderr == f"bvsweep: warning: a run here would refuse {cause}"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["study.ini", "taken.h5"]


def test_a_dry_run_of_a_resume_says_what_is_done(cli):
    cli.call("run -K 1 --lambda 1 --trials 1500 -o a.h5")
    process = cli.call("run -K 1 --lambda 1 --trials 9000 -o a.h5 --resume --dry-run")
    assert (process.returncode, process.stderr) == (0, "")
    assert "'a.h5' holds 1,500 trials already" in process.stdout


def test_standard_output_is_written_in_whole_lines(cli, result):
    # This kind of socket keeps each write apart.
    reader, writer = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with reader, subprocess.Popen([cli.executable, "show", result.path], stdout=writer):
        writer.close()
        writes = list(iter(lambda: reader.recv(1 << 16), b""))
    assert len(writes) > 10
    assert all(text.splitlines() == [text[:-1]] for text in writes)


def test_quiet_leaves_only_warnings(cli):
    result = cli.run("--quiet --trials 10")
    assert result.stdout == ""
    assert result.stderr.splitlines() == result.warnings != []


def test_a_log_holds_the_study_and_no_terminal_codes(result):
    assert "complexity" in result.stderr + result.stdout
    assert "\x1b" not in result.stderr + result.stdout


def test_force_replaces_an_output_and_leaves_nothing_else(cli, tmp_path):
    (tmp_path / "out.h5").write_text("earlier")
    assert cli.call("run --trials 3 -o out.h5 --force").returncode == 0
    assert "3 trials" in cli.call("show out.h5").stdout
    assert [path.name for path in tmp_path.iterdir()] == ["out.h5"]


def test_the_best_cell_is_the_sound_one_of_least_loss(result):
    loss = np.where(result["caution"] == 0, result["loss"], np.inf)
    i, _, _, k, penalty = np.unravel_index(np.argmin(loss), loss.shape)
    (line,) = lines_starting("Best cell", result.stdout)
    assert result["intercept"][i] in line
    numbers = re.search(r"K = (\d+), lambda = ([^:]+): loss (\S+)", line).groups()
    expected = [result["K"][k], result["lambda_"][penalty], loss.min()]
    assert [float(number) for number in numbers] == pytest.approx(expected, rel=5e-3)


def test_a_marked_cell_that_is_far_ahead_is_named(cli):
    # With 7 points a cubic's variance is infinite by the rule, and a line is far worse.
    study = "--truth 4*x^3-3*x --inputs uniform:-1:1 --basis polynomial -K 0,1,3 --sigma 0.01"
    result = cli.run(study, "--samples 7 --lambda 0 --trials 90")
    (line,) = lines_starting("  Passed over: K = 3, lambda = 0: loss ", result.stdout)
    assert f"loss {result.cell('loss', K=3):.3g} " in line
    assert "K = 3" not in lines_starting("Best cell", result.stdout)[0]
    assert "Passed over" not in cli.run(study, "--samples 200 --lambda 0 --trials 90").stdout


def test_the_summary_splits_the_variance_on_request(cli):
    result = cli.run("-K 2 --lambda 1 --trials 50 --split-variance")
    heading, row = (re.split(r"  +", line.strip()) for line in result.stdout.splitlines()[4:6])
    shown = dict(zip(heading, map(float, row), strict=True))
    assert shown["from inputs"] == pytest.approx(result.cell("variance_design"), rel=1e-3)
    assert shown["from noise"] == pytest.approx(result.cell("variance_noise"), rel=1e-3)


def test_the_best_loss_has_the_digits_that_its_error_allows(cli):
    study = "--truth x --basis linear -K 1 --lambda 0 --sigma 1 --samples 10000 --trials 1000"
    result = cli.run(study)
    shown = float(re.search(r"Best cell: .* loss (\S+) ±", result.stdout).group(1))
    assert shown == pytest.approx(result.cell("loss"), abs=result.cell("loss_se") / 10)


def test_a_table_run_says_what_its_trials_leave_out(cli):
    result = cli.run(STUDIES / "table.ini", "--resample bootstrap --samples 30,200")
    assert "from the test rows" in result.stdout
    assert "--test-folds" in result.stdout
    assert any("n = 200 is more than the table's 140" in line for line in result.warnings)


def test_show_repeats_the_study_summary_and_warnings(cli, result):
    process = cli.call("show", result.path)
    assert process.returncode == 0
    assert result.stdout.strip() in process.stdout
    assert all(line in process.stdout for line in result.attrs["study"].splitlines())
    stored = [WARNING + line for line in result.attrs["warnings"].splitlines()]
    assert process.stderr.splitlines() == stored != []


def test_show_as_csv_has_every_cell_with_all_its_digits(cli, result):
    rows = list(csv.DictReader(cli.call("show --csv", result.path).stdout.splitlines()))
    expected = dict(zip(AXES, np.meshgrid(*map(result.get, AXES), indexing="ij"), strict=True))
    assert [row["intercept"] for row in rows] == list(expected.pop("intercept").flat)
    for name in ("bias2", "variance", "variance_noise", "loss", "loss_se", "tail_shape", "caution"):
        expected[name] = result[name]
    expected["loss_q50"] = result["loss_quantile"][..., 2]
    for name, values in expected.items():
        assert [float(row[name]) for row in rows] == list(values.flat), name


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the wider paths are for x86-64")
def test_the_widest_vector_path_is_chosen(cli):
    flags = set(Path("/proc/cpuinfo").read_text().split())
    widest = "avx2" if {"avx2", "fma"} <= flags else "baseline"
    widest = "avx512" if {"avx512f", "avx512dq", "avx512bw", "avx512vl"} <= flags else widest
    assert cli.run("--trials 1").attrs["instruction_set"] == widest


def test_the_default_run_fits_a_screen_and_ends_with_its_answer(cli):
    result = cli.run("--trials 2000")
    assert result.warnings == []
    assert len((result.stderr + result.stdout).splitlines()) <= 45
    assert f"Heavy tails mark {(result['caution'] > 0).sum()} cells" in result.stderr
    assert result.stdout.splitlines()[-2].startswith("Best cell: K = 3")
    assert "the mean is unreliable" in cli.call("show", result.path).stderr


def on_terminal(cli, arguments, columns):
    """The lines that a terminal of this width is sent."""
    primary, secondary = pty.openpty()
    fcntl.ioctl(secondary, termios.TIOCSWINSZ, struct.pack("4H", 45, columns, 0, 0))
    command = [cli.executable, *shlex.split(arguments)]
    with subprocess.Popen(command, cwd=cli.folder, stdout=secondary, stderr=secondary) as process:
        os.close(secondary)
        sent = b""
        with contextlib.suppress(OSError):  # which is how a terminal says that all have left
            while piece := os.read(primary, 4096):
                sent += piece
    os.close(primary)
    assert process.returncode == 0, sent
    return [line.split("\r\033[K")[-1] for line in sent.decode().split("\r\n")]


@pytest.mark.parametrize("ranks", [1, 2])
def test_messages_wrap_to_the_terminal_and_tables_stay_whole(cli, ranks):
    study = "run -K 1,3 --lambda 1 --trials 20 --force"
    lines = on_terminal(cli, f"{study} --ranks {ranks}", 50)
    plain = cli.call(study)
    rows = [line for line in plain.stdout.splitlines() if line.count("  ") > 3]
    assert len(rows) == 3
    assert [line for line in lines if len(line) > 50] == [row for row in rows if len(row) > 50]
    (warning,) = [line for line in plain.stderr.splitlines() if "warning" in line]
    assert len(warning) > 100
    assert warning in " ".join(" ".join(lines).split())


def test_several_models_fit_a_screen_without_what_they_do_not_use(cli):
    study = f"run --data {STUDIES / 'houses.csv'} --target price --learner ridge,lasso,knn,tree"
    lines = on_terminal(cli, study, 100)
    assert len(lines) <= 45
    assert re.match(r"\w+ (wins|is ahead)", lines[-3])
    assert all("lambda" not in line for line in lines if re.match(r"\s*(tree|knn)\b", line))
    alone = cli.run("--learner tree --trials 100")
    assert "lambda" not in alone.stdout + alone.stderr
