"""Refit a study of one input in decimal arithmetic, from features that were never rounded.

`refit_oracle` starts from features in double precision, so it shares the digits that those lose.
"""

import decimal
import math
from dataclasses import dataclass
from decimal import Decimal

import mpmath
import numpy as np
import refit_oracle as oracle

exact = np.frompyfunc(Decimal, 1, 1)
FIT_DIGITS, TEST_DIGITS = 200, 70
LEAST_PENALTY = Decimal("1e-130")  # stands for the minimum-norm limit


@dataclass
class ExactBasis:
    name: str
    low: float
    high: float
    period: float = 0.0
    width: float = 0.0  # of a Gaussian bump
    units: np.ndarray = None  # each ReLU's offset and slope, for inputs on [-3, 3]

    def position(self, x):
        """From -1/2 to 1/2 over the interval."""
        return (x - Decimal(self.low)) / (Decimal(self.high) - Decimal(self.low)) - Decimal("0.5")

    def design(self, inputs, k):
        return np.array([[Decimal(1), *self._features(x, k)] for x in inputs], dtype=object)

    def _features(self, x, k):
        t = self.position(x)
        if self.name in ("polynomial", "linear"):
            return [x**power for power in range(1, k + 1)]
        if self.name == "legendre":
            values = [Decimal(1), 2 * t]
            for j in range(1, k):
                values.append(((2 * j + 1) * 2 * t * values[j] - j * values[j - 1]) / (j + 1))
            return values[1 : k + 1]
        if self.name == "fourier":
            return _harmonics(x / Decimal(self.period), k)
        if self.name == "gaussian":
            rate = (Decimal(self.high) - Decimal(self.low)) / Decimal(self.width)
            return [(-(((t - centre) * rate) ** 2) / 2).exp() for centre in _centres(k)]
        if self.name == "bspline":
            knots = (t + Decimal("0.5")) * (k - 2)
            return [_cubic_bump(knots - j + 1) for j in range(k)]
        return [max(Decimal(0), b + 6 * a * t) for b, a in exact(self.units[:k])]

    def rule(self, k):
        """Gauss points that integrate any product of two features, and their weights."""
        span = self.high - self.low
        cuts, panels = [], 3
        if self.name == "relu":
            cuts = -self.units[:k, 0] / self.units[:k, 1] / 6
        elif self.name == "bspline":
            panels = k - 2
        elif self.name == "fourier":
            panels += math.ceil(k * span / self.period)
        elif self.name == "gaussian":
            panels += math.ceil(span / self.width / 3)
        points, weights = oracle.uniform_rule(-0.5, 0.5, cuts, panels)
        return Decimal(self.low) + exact(points[:, 0] + 0.5) * Decimal(span), exact(weights)


def _harmonics(turns, count):
    with mpmath.workdps(decimal.getcontext().prec):
        angle = 2 * mpmath.mpf(str(turns))
        sine, cosine = Decimal(str(mpmath.sinpi(angle))), Decimal(str(mpmath.cospi(angle)))
    values = [Decimal(0), Decimal(1)]
    for _ in range(count):
        last_sine, last_cosine = values[-2:]
        values += [last_sine * cosine + last_cosine * sine, last_cosine * cosine - last_sine * sine]
    return values[2:]


def _centres(count):
    if count == 1:
        return [Decimal(0)]
    return [Decimal(j) / (count - 1) - Decimal("0.5") for j in range(count)]


def _cubic_bump(offset):
    distance = abs(offset)
    return (max(Decimal(0), 2 - distance) ** 3 - 4 * max(Decimal(0), 1 - distance) ** 3) / 6


def _ridge(products, penalty, intercept):
    """From the design's products with itself and the targets; a column for each target."""
    terms = len(products)
    system = products.copy()
    if intercept == "none":
        system[0], system[:, 0] = Decimal(0), Decimal(0)
    for j in range(intercept == "free", terms):
        system[j, j] += max(Decimal(penalty), LEAST_PENALTY)
    for j in range(terms):
        system[j, j:] /= system[j, j]
        system[j + 1 :, j:] -= np.outer(system[j + 1 :, j], system[j, j:])
    fits = system[:, terms:]
    for j in reversed(range(terms)):
        fits[:j] -= np.outer(system[:j, j], fits[j])
    return fits


def exact_refit(result, basis, truth, *, on_grid, wanted):
    """Yields the index, bias² and variance of the cells in the mask `wanted`.

    The result has one intercept and one n. `truth` takes `ExactBasis.position`.
    """
    inputs = exact(result["fits/inputs"][0, :, :, 0])
    targets = exact(result["fits/targets"][0]).transpose(1, 2, 0)  # trial, sample, sigma
    for at_k, k in enumerate(map(int, result["K"])):
        penalties = np.flatnonzero(wanted[0, 0, :, at_k].any(axis=0))
        if not penalties.size:
            continue
        with decimal.localcontext(decimal.Context(prec=FIT_DIGITS)):
            designs = [basis.design(x, k) for x in inputs]
            products = [a.T @ np.hstack([a, y]) for a, y in zip(designs, targets, strict=True)]
            fits = [
                np.array([_ridge(p, penalty, result["intercept"][0]) for p in products])
                for penalty in result["lambda_"][penalties]
            ]
        with decimal.localcontext(decimal.Context(prec=TEST_DIGITS)):
            points, weights = basis.rule(k)
            if on_grid:
                points, weights = inputs[0], exact(oracle.even_rule(inputs[0])[1])
            test = np.column_stack([basis.design(points, k), truth(basis.position(points))])
            moments = (test.T * weights) @ test
            found = [
                ((0, 0, at_sigma, at_k, at_penalty), *_decompose(fit[..., at_sigma], moments))
                for at_penalty, fit in zip(penalties, fits, strict=True)
                for at_sigma in np.flatnonzero(wanted[0, 0, :, at_k, at_penalty])
            ]
        yield from found


def _decompose(fits, moments):
    mean = fits.sum(axis=0) / len(fits)
    bias, spread = np.append(mean, Decimal(-1)), fits - mean
    variance = (spread @ moments[:-1, :-1] * spread).sum() / len(fits)
    return float(bias @ moments @ bias), float(variance)
