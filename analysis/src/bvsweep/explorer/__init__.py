"""An explorer of every slice of a result, for the report and for a notebook."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files

from bvsweep import page, study
from bvsweep.cells import Result
from bvsweep.comparison import Runs, one_or_several
from bvsweep.errors import SelectionError
from bvsweep.explorer.payload import payload

_SCRIPTS = ("slices.js", "charts.js", "controls.js")
_SKELETON = """\
<section id="explorer" hidden>
<h2>Explorer</h2>
<form id="controls"></form>
<div id="tradeoff" class="chart"></div>
<div class="panels"><div id="picture" class="chart"></div><div id="bars" class="chart"></div></div>
<div class="numbers"><table id="readout" aria-live="polite"></table></div>
<p class="summary">± is one standard error, and a whisker two. Hollow markers are under caution.</p>
</section>"""


@dataclass(frozen=True)
class Explorer:
    """A notebook shows it. `html` is a whole page, which works offline."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts" title="explorer" style="width:100%;height:75rem;border:0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


def explore(data: Runs) -> Explorer:
    """Controls and charts for one result, or for several as `standings` takes them."""
    runs = one_or_several(data)
    if not (body := section(runs)):
        raise SelectionError("the result holds no trials yet, so there is nothing to explore")
    return Explorer(page.document("bvsweep", [body]))


def section(runs: Result | Mapping[str, Result]) -> str:
    """Part of a page. It stays hidden without scripts, and is empty if there are no trials."""
    from plotly.offline import get_plotlyjs

    named = {study.name(runs): runs} if isinstance(runs, Result) else runs
    begun = {name: data for name, data in named.items() if int(data.attrs["trials"])}
    if not begun:
        return ""
    # No name of the user's can then end the element, or open a comment in it.
    numbers = json.dumps(payload(begun), allow_nan=False).replace("<", "\\u003c")
    own = "\n".join(files(__name__).joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    return "\n".join(
        [
            _SKELETON,
            f'<script id="payload" type="application/json">{numbers}</script>',
            f"<script>{get_plotlyjs()}</script>",
            f'<script type="module">\n{own}</script>',
        ]
    )
