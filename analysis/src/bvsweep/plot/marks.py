"""Draw one statistic along a sweep, with quiet marks that say how far to trust it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import offset_copy

from bvsweep.cells import Floats, Mask
from bvsweep.plot import canvas, labels
from bvsweep.plot.scales import ErrorAxis, SweepAxis
from bvsweep.trust import ERROR_BAR_UNRELIABLE

_FAINT = 0.3


@dataclass(frozen=True)
class Curve:
    """One statistic at the sorted values `x` of a sweep."""

    name: str
    x: Floats
    y: Floats
    caution: Floats
    colour: str
    marker: str = ""
    dashes: str = "-"
    weight: float = 1
    leads: bool = True  # whether the vertical axis must hold all of it
    starred: bool = False  # whether its least usable value is marked
    error: Floats | None = None
    is_paired: bool = False  # whether that is the error of the difference from the best cell
    whisker_shift: float | None = None  # in points; if set, whiskers show the error, and no band
    quartiles: tuple[Floats, Floats] | None = None
    median: Floats | None = None  # stands in where the mean is unreliable
    could_be_zero: Mask | None = None

    @property
    def reliable(self) -> Mask:
        return np.asarray(self.caution == 0)

    @property
    def usable(self) -> Mask:
        """A cell whose error bar alone is in doubt still has a mean."""
        return np.asarray(self.caution <= ERROR_BAR_UNRELIABLE)

    @property
    def vanishes(self) -> Mask:
        return np.zeros(len(self.y), bool) if self.could_be_zero is None else self.could_be_zero

    @property
    def least(self) -> int | None:
        candidates = np.flatnonzero(self.usable & np.isfinite(self.y))
        return int(candidates[self.y[candidates].argmin()]) if len(candidates) else None


class Frame:
    """Axes with a sweep across and a loss up. It notes which marks need a legend entry."""

    def __init__(self, ax: Axes, across: SweepAxis, up: ErrorAxis) -> None:
        self.ax, self.across, self.up = ax, across, up
        self.keys: dict[str, dict[str, Any]] = {}
        canvas.tidy_frame(ax)
        across.apply(ax)
        up.apply(ax)

    def draw(self, curve: Curve) -> None:
        x = self.across.place(curve.x)
        # Near the foot of a linear axis, a value that could be 0 already looks like 0.
        is_flat = (np.abs(curve.y) < 0.02 * self.up.high) & (not self.up.is_log)
        vanishes = curve.vanishes & ~is_flat
        self._bands(curve, x, vanishes)
        self._lines(curve, x, vanishes)
        if curve.marker:
            self._doubts(curve, x, vanishes)
        if curve.median is not None:
            self._median(curve, x, curve.median)
        if curve.starred and curve.least is not None:
            self.ax.plot(x[curve.least], self.up.clip(curve.y)[curve.least], **canvas.star())

    def _lines(self, curve: Curve, x: Floats, vanishes: Mask) -> None:
        """A faint line through every value, and a full one over those that can be trusted."""
        y = self.up.bounded(curve.y)
        style: dict[str, Any] = {"color": curve.colour, "ls": curve.dashes}
        style["linewidth"] = canvas.line_width(curve.weight)
        # A line through values that could be 0 would suggest a trend that is only noise.
        joined = ~vanishes | (np.convolve(~vanishes, [1, 1, 1])[1:-1] > 0) & curve.reliable
        self.ax.plot(x, np.where(joined, y, np.nan), alpha=_FAINT, **style)
        y = np.where(joined & curve.usable, y, np.nan)
        marked = self._spaced(x) & curve.reliable & ~vanishes
        if self.across.has_detached_zero and curve.x[0] == 0:
            x, y, marked = np.insert(x, 1, np.nan), np.insert(y, 1, np.nan), np.insert(marked, 1, 0)
        style |= {"marker": curve.marker, "markersize": canvas.marker_size()}
        self.ax.plot(x, y, markevery=marked.tolist(), label=curve.name or None, **style)

    def _bands(self, curve: Curve, x: Floats, vanishes: Mask) -> None:
        if curve.quartiles is not None:
            low, high = curve.quartiles
            self._band(x, low, high, curve.colour, ~np.isnan(low), "middle half of the trials")
        if curve.error is not None:
            known = curve.reliable & ~vanishes & np.isfinite(curve.error) & np.isfinite(curve.y)
            y, margin = np.where(known, curve.y, np.nan), 2 * curve.error
            if curve.whisker_shift is None:
                label = labels.TWO_ERRORS + " of the gap to the best" * curve.is_paired
                self._band(x, y - margin, y + margin, curve.colour, known, label)
            else:
                self._whiskers(curve, x, y - margin, y + margin)
            if np.isnan(curve.error[curve.reliable & np.isfinite(curve.y)]).any():
                self.keys["errors unknown"] = {"marker": "$?$", "color": canvas.GREY, "mew": 0}

    def _band(
        self, x: Floats, low: Floats, high: Floats, colour: str, where: Mask, label: str
    ) -> None:
        """A band, or bars at the points that have no neighbour to span one to."""
        if not self.up.is_visible(low[where], high[where]):
            return
        low, high, joined = self.up.bounded(low), self.up.bounded(high), where.copy()
        joined[0] &= not (self.across.has_detached_zero and x[0] == self.across.positions[0])
        self.ax.fill_between(x, low, high, where=joined.tolist(), color=colour, alpha=0.16, lw=0)
        padded = np.pad(joined, 1)
        alone = where & ~(joined & (padded[:-2] | padded[2:]))
        width = canvas.marker_size()
        self.ax.vlines(x[alone], low[alone], high[alone], color=colour, alpha=0.25, lw=width)
        self.keys[label] = {"color": "#D5D5D5", "ls": "-", "lw": width, "solid_capstyle": "butt"}

    def _whiskers(self, curve: Curve, x: Floats, low: Floats, high: Floats) -> None:
        shown = self._spaced(x) & ~np.isnan(low)
        if self.up.is_visible(low[shown], high[shown]):
            shift = offset_copy(
                self.ax.transData, self.ax.figure.figure, curve.whisker_shift or 0, 0, "points"
            )
            style: dict[str, Any] = {"color": curve.colour, "lw": canvas.line_width(0.6)}
            ends = self.up.clip(low[shown]), self.up.clip(high[shown])
            self.ax.vlines(x[shown], *ends, alpha=0.6, transform=shift, **style)
            key = {"marker": "|", "markersize": canvas.marker_size(1.5), "color": canvas.GREY}
            self.keys.setdefault(labels.TWO_ERRORS, key)

    def _doubts(self, curve: Curve, x: Floats, vanishes: Mask) -> None:
        """Hollow markers under caution, and triangles past the scale or where a value may be 0."""
        spaced, above, below = self._spaced(x), curve.y > self.up.high, curve.y < self.up.low
        plain = spaced & ~vanishes & ~np.isnan(curve.y)
        doubted = plain & ~curve.reliable & ~above & ~below
        hollow = _hollow(curve.marker, curve.colour)
        self._mark(x, curve.y, doubted & curve.usable, hollow)
        self._mark(x, curve.y, doubted & ~curve.usable, {**hollow, "alpha": 1.5 * _FAINT})
        if not curve.reliable.all():
            self.keys.setdefault("under caution", _hollow("o", canvas.GREY))
        for outside, arrow in ((above, "^"), (below, "v")):
            style = {"marker": arrow, "color": curve.colour, "mew": 0}
            self._mark(x, curve.y, plain & outside & curve.usable, style)
            self._mark(x, curve.y, plain & outside & ~curve.usable, {**style, "alpha": _FAINT})
        if self._mark(
            x, curve.y, spaced & vanishes & curve.usable & ~above, _hollow("v", curve.colour)
        ):
            self.keys["could be 0"] = _hollow("v", canvas.GREY)

    def _median(self, curve: Curve, x: Floats, median: Floats) -> None:
        shown = ~curve.usable & ~np.isnan(median)
        if shown.any():
            style: dict[str, Any] = {"color": curve.colour, "ls": ":"}
            style["linewidth"] = canvas.line_width(curve.weight)
            style |= {"marker": ".", "markersize": canvas.marker_size(0.9)}
            y = np.where(shown, self.up.bounded(median), np.nan)
            self.ax.plot(x, y, markevery=self._spaced(x).tolist(), **style)
            self.keys = {"median loss": {**style, "color": canvas.INK}} | self.keys

    def _mark(self, x: Floats, y: Floats, where: Mask, style: dict[str, Any]) -> bool:
        if where.any():
            style = {"ls": "none", "markersize": canvas.marker_size(), "zorder": 4, **style}
            self.ax.plot(x[where], self.up.clip(y[where]), clip_on=False, **style)
        return bool(where.any())

    def _spaced(self, x: Floats) -> Mask:
        """The points that get a marker: as many as have room without touching."""
        places = self.across.fractions(x) * canvas.width_in_points(self.ax)
        spaced, last, room = np.zeros(len(x), bool), -np.inf, canvas.marker_size(1.5)
        for index, place in enumerate(places):
            if place - last >= room:
                spaced[index], last = True, place
        return spaced


def _hollow(marker: str, colour: str) -> dict[str, Any]:
    return {"marker": marker, "mec": colour, "mfc": "white", "mew": canvas.line_width(0.55)}
