"""Curves along one axis of the sweep, from one or more runs or slices, on shared scales."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from bvsweep.cells import Floats
from bvsweep.errors import SelectionError
from bvsweep.plot import canvas, labels
from bvsweep.plot.labels import Choice
from bvsweep.plot.marks import Curve, Frame
from bvsweep.plot.scales import ErrorAxis, SweepAxis, YScale
from bvsweep.wording import symbol

_DASHES = ("-", "--", "-.", ":")


@dataclass(frozen=True)
class Layer:
    """What one call draws."""

    what: str
    context: tuple[str, ...]
    along: str
    xlabel: str
    ylabel: str
    curves: Sequence[Curve]
    words: tuple[str, ...] = ()  # the values along, if they are no numbers
    signed: bool = False  # whether the curves are differences
    tight: bool = False  # whether the vertical axis may leave out 0
    yscale: YScale | None = None
    label: str | None = None
    colour: str | None = None
    keys: Mapping[str, dict[str, Any]] = field(default_factory=dict)  # further legend entries
    rules: Mapping[str, float] = field(default_factory=dict)  # vertical lines, by their labels


# A further layer changes both scales, so all are drawn again. Each artist remembers its layers.
_LAYERS: WeakKeyDictionary[Artist, tuple[Layer, ...]] = WeakKeyDictionary()


def layers_on(ax: Axes | None) -> tuple[Layer, ...]:
    artists = ax.get_children() if ax else []
    return next((_LAYERS[artist] for artist in artists if artist in _LAYERS), ())


def draw(ax: Axes | None, added: Sequence[Layer], title: Choice, legend: Choice) -> Axes:
    """Draw the layers, together with any that `ax` already shows."""
    layers = (*layers_on(ax), *added)
    first = layers[0]
    for layer in layers:
        if (layer.along, layer.words, layer.signed) != (first.along, first.words, first.signed):
            raise SelectionError(
                f"these axes show {first.ylabel} against {first.along}, "
                f"so they cannot show {layer.ylabel} against {layer.along} too"
            )
    ax = canvas.one_axes(ax)
    for artist in ax.get_children():
        if artist in _LAYERS:
            artist.remove()
    others = set(ax.get_children())
    _draw_layers(ax, layers, _error_axis(layers), name_best=len(layers) == 1)
    _LAYERS.update(dict.fromkeys(set(ax.get_children()) - others, layers))
    return labels.finish(ax, labels.heading(first.what, _shared_context(layers)), title, legend)


def draw_panels(
    ax: Iterable[Axes] | None, what: str, layers: Mapping[str, Layer], title: Choice, legend: Choice
) -> list[Axes]:
    """One panel for each layer, under its name, all on one vertical scale."""
    axes = canvas.panels(ax, len(layers), 2 if len(layers) == 4 else 3, (3.4, 3.2))
    up = _error_axis(list(layers.values()))
    for panel, (name, layer) in zip(axes, layers.items(), strict=True):
        _draw_layers(panel, [layer], up, name_best=False)
        labels.set_title(panel, name)
        place = panel.get_subplotspec()
        if place and not place.is_first_col():
            panel.set_ylabel("")
    text = labels.heading(what, _shared_context(list(layers.values())))
    return labels.finish_panels(axes, text, title, legend, own_figure=ax is None)


def _draw_layers(ax: Axes, layers: Sequence[Layer], up: ErrorAxis, *, name_best: bool) -> None:
    first, curves = layers[0], list(_told_apart(layers))
    across = SweepAxis(np.unique(np.concatenate([curve.x for curve in curves])), first.words)
    frame = Frame(ax, across, up)
    ax.set_xlabel(_agreed([layer.xlabel for layer in layers], symbol(first.along)))
    ax.set_ylabel(_agreed([layer.ylabel for layer in layers], "loss"))
    if first.signed:
        ax.axhline(0, color=canvas.GREY, linewidth=canvas.line_width(0.5))
    # The bands of rival losses would lie on top of each other.
    are_rivals = len(curves) > 1 and (first.tight or len(curves) == len(layers))
    for index, curve in enumerate(curves):
        shift = canvas.line_width() * (index - (len(curves) - 1) / 2)
        frame.draw(replace(curve, whisker_shift=shift) if are_rivals and curve.marker else curve)
    stars = [curve.x[curve.least] for curve in curves if curve.starred and curve.least is not None]
    if stars:
        name = symbol(first.along)
        name = name if name == first.xlabel else name.replace("_", " ")
        place = f", {name} = {across.label(stars[0])}" * (name_best and len(stars) == 1)
        labels.key(ax, f"best{place}", **canvas.star())
    for layer in layers:
        for label, position in layer.rules.items():
            ax.axvline(position, color=canvas.INK, ls="--", lw=canvas.line_width(0.6), label=label)
        frame.keys = {**layer.keys, **frame.keys}
    for label, style in frame.keys.items():
        labels.key(ax, label, **style)


def _agreed(texts: Sequence[str], otherwise: str) -> str:
    return texts[0] if len(set(texts)) == 1 else otherwise


def _shared_context(layers: Sequence[Layer]) -> list[str]:
    return [fact for fact in layers[0].context if all(fact in layer.context for layer in layers)]


def _told_apart(layers: Sequence[Layer]) -> Iterator[Curve]:
    """All layers' curves. Lone curves differ in colour, and sets of curves in their dashes."""
    shared = _shared_context(layers)
    same_curve = len({curve.name for layer in layers for curve in layer.curves}) == 1
    for index, layer in enumerate(layers):
        name = layer.label or ", ".join(fact for fact in layer.context if fact not in shared)
        if not name and len(layers) > 1:
            name = f"run {index + 1}"
        for curve in layer.curves:
            if name and curve.name:
                curve = replace(curve, name=name if same_curve else f"{name}: {curve.name}")
            if len(layers) > 1 and same_curve:
                colour, marker = canvas.rival(index)
                curve = replace(curve, colour=colour, marker=marker, weight=1)
            elif index and not layer.colour:
                curve = replace(curve, dashes=_DASHES[index % len(_DASHES)])
            yield replace(curve, colour=layer.colour or curve.colour)


def _error_axis(layers: Sequence[Layer]) -> ErrorAxis:
    scale = next((layer.yscale for layer in reversed(layers) if layer.yscale), None)
    curves = [curve for layer in layers for curve in layer.curves]
    if layers[0].signed:
        return ErrorAxis.around_zero([_extent(curve) for curve in curves], scale)
    leading = [curve for curve in curves if curve.leads] or curves
    parts = [_extent(curve) for curve in curves]
    parts += [curve.quartiles[0] for curve in curves if curve.quartiles]
    held = np.concatenate([_extent(curve) for curve in leading])
    if layers[0].tight and scale is None:
        return ErrorAxis.tightly_around(held)
    every = np.concatenate(parts)
    if scale != "log" and every.min(initial=0) < -1e-3 * held.max(initial=0):  # a 0-1 variance
        return ErrorAxis.around_zero([every], "linear")
    return ErrorAxis.around(held, every, scale)


def _extent(curve: Curve) -> Floats:
    """The values that the axis should hold. Unreliable means count only if there is no other."""
    held = curve.usable & np.isfinite(curve.y) & ~curve.vanishes
    if not curve.usable.any():
        values = curve.y if curve.median is None else curve.median
        return np.asarray(values[np.isfinite(values)])
    if curve.error is None:
        return np.asarray(curve.y[held])
    margin = np.where(curve.reliable & np.isfinite(curve.error), 2 * curve.error, 0)[held]
    y = curve.y[held]
    return np.concatenate([y, y + margin, np.where(margin < 0.5 * y, y - margin, y)])
