"""What every group of tests needs to run the built program."""

import os
import shutil
import sys
import tempfile
from collections import Counter

import pytest

# These are variables and not options of mpirun, which other MPIs would refuse.
OPEN_MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # More ranks than cores, in Open MPI 4 and 5, and other tests beside them.
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    # All ranks share one machine, and a search for fast networks doubles a short launch.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # or mpirun lingers after every status but 0
}


def pytest_addoption(parser):
    parser.addoption("--skip-heavy", action="store_true", help="skip heavy and slow tests")


def pytest_collection_modifyitems(config, items):
    cases = Counter()
    for item in items:
        if "slurm" in item.fixturenames:
            item.add_marker(pytest.mark.heavy("SLURM"))
        # Each vector path counts its own cases, since only one path is going to run.
        path = item.callspec.params.get("vector_path") if hasattr(item, "callspec") else None
        test = item.path, item.originalname, path
        cases[test] += 1
        if config.getoption("skip_heavy") and (reason := reason_to_skip(item, cases[test])):
            item.add_marker(pytest.mark.skip(reason=f"{reason}; tests/run.sh --all adds it"))


def reason_to_skip(item, case_number):
    if heavy := item.get_closest_marker("heavy"):
        return f"needs {heavy.args[0]}"
    slow = item.get_closest_marker("slow")
    return "slow" if slow and case_number > slow.kwargs.get("after", 0) else None


def pytest_terminal_summary(terminalreporter):
    """Gives a line to each reason for skipping, where `-rs` would give one to each test."""
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[-1].removeprefix("Skipped: ") for report in skipped)
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"SKIPPED [{count}] {reason}")


@pytest.fixture(scope="session", autouse=True)
def open_mpi_settings():
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        # Launches side by side would race to make and remove Open MPI's one folder for a user.
        patch.setenv("TMPDIR", folder)
        for name, value in OPEN_MPI_SETTINGS.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session", autouse=True)
def python_of_the_workers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BVSWEEP_PYTHON", sys.executable)
        yield


@pytest.fixture(scope="session")
def program():
    found = shutil.which(os.environ.get("BVSWEEP_PROGRAM", "bvsweep"))
    if found is None:
        pytest.fail("set BVSWEEP_PROGRAM to the built program")
    return os.path.abspath(found)
