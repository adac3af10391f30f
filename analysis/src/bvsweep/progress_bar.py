"""A bar in a notebook, which follows the program's lines of progress."""

import html
import re
import sys

_PROGRESS = re.compile(r"\s*(\d+)%  (.*)")
_MODEL = re.compile(r"Model \d+ of \d+: .*")


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class ProgressBar:
    """It appears with the first line of progress, so a quick run shows none."""

    def __init__(self) -> None:
        self._output = sys.modules["IPython.display"].DisplayHandle()
        self._is_shown = False
        self._model = ""

    def follow(self, line: str) -> bool:
        """Whether the line was one of progress."""
        if model := _MODEL.match(line):
            self._model = f"{model[0]}: "
        elif progress := _PROGRESS.match(line):
            label = html.escape(self._model + progress[2])
            self._show(
                f'<label><progress max="100" value="{progress[1]}"></progress> {label}</label>'
            )
        else:
            return False
        return True

    def close(self) -> None:
        if self._is_shown:
            self._show("")

    def _show(self, markup: str) -> None:
        send = self._output.update if self._is_shown else self._output.display
        send({"text/html": markup}, raw=True)
        self._is_shown = True
