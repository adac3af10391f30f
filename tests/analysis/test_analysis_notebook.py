"""`bvsweep.run` in a real Jupyter kernel."""

import re

import pytest
from jupyter_client.manager import start_new_kernel

RUN = "import bvsweep; data = bvsweep.run(program={!r}, trials=10**9, time_limit='1.5s'{})"


@pytest.fixture(scope="module")
def execute():
    manager, client = start_new_kernel()

    def outputs(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        return messages

    yield outputs
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def shown(messages):
    return [own["content"]["data"]["text/html"] for own in messages if "display" in own["msg_type"]]


@pytest.mark.slow
def test_a_bar_follows_the_run_and_then_goes(execute, program):
    messages = execute(RUN.format(str(program), ""))
    *bars, last = shown(messages)
    counts = [float(re.search(r"> ([\d.,]+) of", bar)[1].replace(",", "")) for bar in bars]
    assert all("<progress" in bar for bar in bars)
    assert counts == sorted(counts) != []
    assert last == ""
    printed = "".join(own["content"].get("text", "") for own in messages)
    assert "Study" not in printed
    assert "unreliable" not in printed  # of cells that nobody would choose


@pytest.mark.slow
def test_the_bar_can_be_switched_off(execute, program):
    assert shown(execute(RUN.format(str(program), ", progress=False"))) == []
