"""Figures of a result, or of several.

Each function draws into `ax` (a sequence of axes, if it has panels), or into a new pyplot figure,
and returns the axes. Keywords that name an axis, such as `K=3` or `lambda_=0.1`, choose the slice.
`title` is a text or False. `legend` is a place, such as "upper right", or False.
"""

from bvsweep.plot.bars import decomposition
from bvsweep.plot.classes import boundaries
from bvsweep.plot.curves import tallies, tradeoff, train_test, variance_parts
from bvsweep.plot.descent import double_descent
from bvsweep.plot.fitted import fits, fits_by_size, intercept_fits
from bvsweep.plot.heatmaps import heatmap, surfaces
from bvsweep.plot.learning import best_lambda, loss_by_samples
from bvsweep.plot.modes import intercept_cost, intercepts
from bvsweep.plot.plane import maps
from bvsweep.plot.pointwise import along_x
from bvsweep.plot.runs import compare_differences, compare_losses, compare_parts, compare_tradeoffs
from bvsweep.plot.tuning import choices, tuned_loss

__all__ = [
    "along_x",
    "best_lambda",
    "boundaries",
    "choices",
    "compare_differences",
    "compare_losses",
    "compare_parts",
    "compare_tradeoffs",
    "decomposition",
    "double_descent",
    "fits",
    "fits_by_size",
    "heatmap",
    "intercept_cost",
    "intercept_fits",
    "intercepts",
    "loss_by_samples",
    "maps",
    "surfaces",
    "tallies",
    "tradeoff",
    "train_test",
    "tuned_loss",
    "variance_parts",
]
