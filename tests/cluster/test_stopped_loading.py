"""A signal that arrives while a table is read."""

import os
import signal

import pytest
from cluster_tools import DONE, INCOMPLETE, assert_exit


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_signal_ends_the_reading_and_leaves_the_output_alone(work, ranks):
    assert_exit(work.run("--trials", 10), DONE)
    before = work.output.read_bytes()
    work.study.write_text("data = table.csv\ntarget = y\n")
    os.mkfifo(work.folder / "table.csv")
    run = work.start("--force", ranks=ranks)
    with open(work.folder / "table.csv", "w") as table:  # waits for the program to open it
        os.kill(run.ranks()[0] if ranks > 1 else run.process.pid, signal.SIGINT)
        table.write("x,y\n1,2\n3,4\n5,a fault that is never reached\n")
    assert_exit(run.finish(), INCOMPLETE)
    assert work.output.read_bytes() == before
