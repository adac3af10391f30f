"""Where values go on the page: log axes with a place for 0, and limits that outliers cannot set."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import (
    Formatter,
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullLocator,
)

from bvsweep.cells import Floats
from bvsweep.plot.canvas import INK, is_narrow, width_in_points
from bvsweep.wording import number

YScale = Literal["linear", "log"]

# Matplotlib's tick arithmetic overflows near the ends of the range of a double.
_TINY, _HUGE = 1e-100, 1e100
_ROUNDING = 1e-24


def tick_label(value: float) -> str:
    """Plain digits near 1, and a power of ten for the decades beyond."""
    if value > 0 and not 1e-3 <= value <= 1e3:
        exponent = np.log10(value)
        if abs(exponent - round(exponent)) < 1e-9:
            return f"$10^{{{round(exponent)}}}$"
    return number(value)


def most_ticks(ax: Axes) -> int:
    return 5 if is_narrow(width_in_points(ax)) else 8


def label_log_axis(axis: Axis, ratio: float) -> None:
    """Enough plain labels for a log axis whose ends differ by `ratio`."""
    subs = (1, 1.5, 2, 3, 5, 7) if ratio < 8 else (1, 2, 5) if ratio < 100 else (1,)
    axis.set_major_locator(LogLocator(subs=subs))
    axis.set_major_formatter(FuncFormatter(lambda value, _: tick_label(value)))
    axis.set_minor_locator(NullLocator())


def _widest_gap(values: Floats) -> float:
    return float(np.diff(values).max() / np.ptp(values))


@dataclass(frozen=True)
class SweepAxis:
    """The horizontal axis for the sorted values of a setting, or for the places of its words."""

    values: Floats
    words: tuple[str, ...] = ()

    @property
    def is_ordinal(self) -> bool:
        """Whether the values are so extreme that they can only be spaced evenly."""
        positive = self.values[self.values > 0]
        return bool(((positive < _TINY) | (positive > _HUGE)).any())

    @property
    def is_log(self) -> bool:
        positive = self.values[self.values > 0]
        if self.words or self.is_ordinal or len(positive) < 2 or positive[-1] < 10 * positive[0]:
            return False
        return len(positive) == 2 or _widest_gap(np.log(positive)) < _widest_gap(positive)

    @property
    def has_detached_zero(self) -> bool:
        return self.is_log and bool(self.values[0] == 0)

    @property
    def positions(self) -> Floats:
        """The values, but with 0 a little left of the rest on a log axis."""
        if self.is_ordinal:
            return np.arange(len(self.values), dtype=float)
        if not self.has_detached_zero:
            return self.values
        span = np.log(self.values[-1]) - np.log(self.values[1])
        return np.concatenate([[self.values[1] * np.exp(-0.12 * span)], self.values[1:]])

    @property
    def edges(self) -> Floats:
        """The boundaries between neighbouring values, with the two ends of the axis."""
        places = np.log(self.positions) if self.is_log else self.positions
        margin = (0.4 if self.words else 0.035 * np.ptp(places)) or 0.5 * abs(places[0]) or 0.5
        middles = (places[1:] + places[:-1]) / 2
        edges = np.concatenate([[places[0] - margin], middles, [places[-1] + margin]])
        return np.exp(edges) if self.is_log else edges

    def label(self, value: float) -> str:
        return self.words[int(value)] if self.words else number(value)

    def place(self, values: Floats) -> Floats:
        """The positions of some of the axis's own values."""
        return self.positions[np.searchsorted(self.values, values)]

    def fractions(self, positions: Floats) -> Floats:
        """How far across the axes the positions lie, from 0 to 1."""
        places = np.append(positions, self.edges[[0, -1]])
        places = np.log(places) if self.is_log else places
        return np.asarray((places[:-2] - places[-2]) / (places[-1] - places[-2]))

    def apply(self, ax: Axes) -> None:
        ax.set_xscale("log" if self.is_log else "linear")
        if self.words:
            is_crowded = sum(map(len, self.words)) > 8 * most_ticks(ax)
            side = "right" if is_crowded else "center"
            ax.set_xticks(self.values, self.words, rotation=30 * is_crowded, ha=side)
        elif self.is_log:
            ax.xaxis.set_minor_locator(NullLocator())
            ticks = self._positive_ticks(most_ticks(ax))
            labels = [tick_label(tick) for tick in ticks]
            if self.has_detached_zero:
                gaps = self.fractions(np.array(ticks)) - self.fractions(self.positions[:1])
                crowds = int(gaps[:1].sum() * width_in_points(ax) < 25 and len(ticks) > 2)
                ticks, labels = [self.positions[0], *ticks[crowds:]], ["0", *labels[crowds:]]
                self._draw_break(ax)
            ax.set_xticks(ticks, labels)
        elif self.is_ordinal or len(self.values) <= 4:
            step = -(-len(self.values) // most_ticks(ax))
            ax.set_xticks(self.positions[::step], [tick_label(v) for v in self.values[::step]])
        elif (self.values % 1 == 0).all():
            ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        ax.set_xlim(self.edges[0], self.edges[-1])

    def _positive_ticks(self, most: int) -> list[float]:
        positive = self.values[self.values > 0]
        low, high = positive[0], positive[-1]
        locator = LogLocator(subs=(1, 2, 5) if high < 30 * most * low else (1,), numticks=most)
        ticks = locator.tick_values(low, high)
        return [float(tick) for tick in ticks if 0.999 * low <= tick <= 1.001 * high]

    def _draw_break(self, ax: Axes) -> None:
        ax.text(
            self.edges[1],
            0,
            "//",
            transform=ax.get_xaxis_transform(),
            ha="center",
            va="center",
            color=INK,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5},
        )


@dataclass(frozen=True)
class ErrorAxis:
    """The vertical axis for losses, or for their differences."""

    low: float
    high: float
    is_log: bool = False
    linear_within: float | None = None  # for differences: logarithmic beyond this, both ways

    @classmethod
    def around(cls, losses: Floats, parts: Floats, scale: YScale | None) -> "ErrorAxis":
        """Limits that hold the trusted `losses`, and the `parts` that are not far below them."""
        losses = losses[(losses > _TINY) & (losses < _HUGE)]
        if len(losses) == 0:
            return cls(0, 1)
        # An exact fit to noise-free data leaves only rounding, which is 0 for a figure's purposes.
        losses = losses[losses > _ROUNDING * losses.max()]
        least, most = float(losses.min()), float(losses.max())
        if scale == "linear" or (scale is None and most < 15 * least):
            return cls(-0.025 * most, 1.15 * most)
        lowest = max(float(parts[parts > 0].min(initial=least)), least / 300)
        margin = max((most / lowest) ** 0.06, 1.15)
        return cls(lowest / margin, most * margin, is_log=True)

    @classmethod
    def tightly_around(cls, losses: Floats) -> "ErrorAxis":
        """Limits that need not hold 0, for losses that are to be told apart."""
        losses = losses[(losses > _TINY) & (losses < _HUGE)]
        if len(losses) == 0 or not 1.000001 < losses.max() / losses.min() < 4:
            return cls.around(losses, losses, "log")
        margin = 0.08 * float(np.ptp(losses))
        return cls(float(losses.min()) - margin, float(losses.max()) + margin)

    @classmethod
    def around_zero(cls, changes: list[Floats], scale: YScale | None) -> "ErrorAxis":
        """Limits that hold every curve of `changes`, on a scale that shows the flattest too."""
        changes = [curve[np.abs(curve) < _HUGE] for curve in changes]
        everything = np.concatenate([[0], *changes])
        low, high = float(everything.min()), float(everything.max())
        if high - low < _TINY:
            return cls(-1, 1)
        flattest = min(size for c in changes if (size := float(np.abs(c).max(initial=0))) > 0)
        if scale == "linear" or (scale is None and high - low < 40 * flattest):
            return cls(low - 0.06 * (high - low), high + 0.06 * (high - low))
        within = 10.0 ** round(math.log10(max(flattest / 2, (high - low) / 1e3)))
        return cls(min(1.4 * low, low - 0.2 * within), max(1.4 * high, within), False, within)

    def clip(self, values: Floats) -> Floats:
        return np.clip(values, self.low, self.high)

    def bounded(self, values: Floats) -> Floats:
        """Values for a line: those off the scale stay off it, but near enough to be drawn."""
        reach = 1e3 * (self.high - self.low)
        return np.clip(values, self.low / 1e3 if self.is_log else -reach, self.high + reach)

    def is_visible(self, low: Floats, high: Floats) -> bool:
        """Whether any of these spans is taller than a line is thick."""
        ends = [self.clip(low), self.clip(high), np.array([self.low, self.high])]
        if self.is_log:
            ends = [np.log(end) for end in ends]
        elif self.linear_within:
            ends = [np.arcsinh(end / self.linear_within) for end in ends]
        return bool((ends[1] - ends[0] > 0.012 * np.ptp(ends[2])).any())

    def apply(self, ax: Axes) -> None:
        if self.linear_within:
            ax.set_yscale("symlog", linthresh=self.linear_within)
            ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: Formatter.fix_minus(number(y))))
        else:
            ax.set_yscale("log" if self.is_log else "linear")
        if self.is_log:
            label_log_axis(ax.yaxis, self.high / self.low)
        ax.set_ylim(self.low, self.high)
