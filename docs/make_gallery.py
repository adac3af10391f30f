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
# The commands, then the image, whose title is the figure that they write.
ENTRY = re.compile(r'```sh\n(.*?)```.*?\(images/([\w-]+)\.png "(.*?)"\)', re.DOTALL)


def entries() -> dict[str, tuple[str, str]]:
    found = ENTRY.findall((DOCS / "gallery.md").read_text())
    return {image: (commands, figure) for commands, image, figure in found}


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
