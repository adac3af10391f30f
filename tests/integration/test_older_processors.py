"""One build on processors that lack its wider vector paths, emulated by QEMU."""

import platform
import shutil

import numpy as np
import pytest
from program_driver import Program

STUDY = "-K 0,2,30 --lambda 0,1 --trials 9 --at 1 --keep-fits 1 --standardize"


@pytest.mark.heavy("QEMU")
@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"),
    reason="needs QEMU; tests/run.sh --all adds it",
)
@pytest.mark.parametrize(("processor", "path"), [("Nehalem", "baseline"), ("Haswell", "avx2")])
def test_the_program_takes_the_widest_path_that_it_can_run(cli, tmp_path, processor, path):
    emulator = tmp_path / "emulator"
    emulator.write_text(f'#!/bin/sh\nexec qemu-x86_64 -cpu {processor} "{cli.executable}" "$@"\n')
    emulator.chmod(0o755)
    emulated = Program(str(emulator), tmp_path).run(STUDY)
    assert emulated.attrs["instruction_set"] == path
    native = cli.on_path("baseline").run(STUDY)
    np.testing.assert_allclose(emulated.cell("loss", K=2, lambda_=0), native["loss"][0, 0, 0, 1, 0])
    np.testing.assert_allclose(emulated["loss"][..., 1], native["loss"][..., 1])
