"""Fixtures that run the program in a folder of its own."""

import pytest

pytest.register_assert_rewrite("program_driver", "refit_oracle")

from program_driver import VECTOR_PATHS, Program  # noqa: E402


@pytest.fixture
def cli(program, tmp_path):
    return Program(program, tmp_path)


@pytest.fixture(scope="module")
def module_cli(program, tmp_path_factory):
    """For the runs that several tests share."""
    return Program(program, tmp_path_factory.mktemp("shared"))


@pytest.fixture(scope="session", params=VECTOR_PATHS)
def vector_path(request, program, tmp_path_factory):
    probe = Program(program, tmp_path_factory.mktemp("probe"), request.param)
    if probe.call("run -K 0 --lambda 0 --trials 1").returncode == 2:
        pytest.skip(f"this processor has no {request.param}")
    if request.config.getoption("skip_heavy"):
        chosen = probe.on_path(None).run("-K 0 --lambda 0 --trials 1").attrs["instruction_set"]
        if request.param != chosen:
            pytest.skip(
                "repeats a test with an older processor's instructions; tests/run.sh --all adds it"
            )
    return request.param


@pytest.fixture
def vector_cli(cli, vector_path):
    """The program on each vector path that the machine has."""
    return cli.on_path(vector_path)
