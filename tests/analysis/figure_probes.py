"""Read back what a figure shows."""

import numpy as np


def labelled(ax, start):
    handles, labels = ax.get_legend_handles_labels()
    return next(h for h, label in zip(handles, labels, strict=True) if label.startswith(start))


def labels(ax):
    return " | ".join(ax.get_legend_handles_labels()[1]).replace("\n", " ")


def stars(ax):
    return [
        xy for line in ax.lines if line.get_marker() == "*" for xy in line.get_xydata().tolist()
    ]


def has_line(ax, values):
    drawn = (line.get_ydata() for line in ax.lines)
    return any(
        len(y) == np.size(values) and np.allclose(y, np.ravel(values), 1e-12, 0) for y in drawn
    )
