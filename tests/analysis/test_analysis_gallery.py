import re
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def test_the_gallery_runs_every_shipped_study():
    shown = re.findall(r"run jobs/studies/(\S+)", (CHECKOUT / "docs" / "gallery.md").read_text())
    assert set(shown) == {path.name for path in (CHECKOUT / "jobs" / "studies").glob("*.ini")}
