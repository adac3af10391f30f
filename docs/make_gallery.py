"""Remakes the images of gallery.md by running that page's own commands.

Usage: python docs/make_gallery.py [IMAGE...]    such as `fourier`; by default all of them.
It needs bvsweep and bvsweep-plot on the PATH.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent
# The commands, then the figure that they write, then the image that shows it.
ENTRY = re.compile(r"```sh\n(.*?)```.*?`([\w./-]+\.png)`.*?\]\(images/([\w-]+)\.png\)", re.DOTALL)


def entries() -> dict[str, tuple[str, str]]:
    sections = (DOCS / "gallery.md").read_text().split("\n### ")[1:]
    found = filter(None, map(ENTRY.search, sections))
    return {entry[3]: (entry[1], entry[2]) for entry in found}


def remake(image: str, commands: str, figure: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "jobs").symlink_to(DOCS.parent / "jobs")
        subprocess.run(["bash", "-e", "-c", commands], cwd=folder, check=True)
        drawn = Image.open(Path(folder, figure)).convert("RGB")
    # Smaller, and in few colours, to keep the repository light.
    small = drawn.resize([round(0.7 * side) for side in drawn.size], Image.Resampling.LANCZOS)
    palette = small.quantize(96, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    palette.save(DOCS / "images" / f"{image}.png", optimize=True)


if __name__ == "__main__":
    known = entries()
    for name in sys.argv[1:] or known:
        remake(name, *known[name])
