"""The peers of the lasso and of leave-one-out tuning. Each saves its losses and their errors.

Usage: lasso_peer.py spams_lars|numpy_loo SIZE TRIALS OUTPUT.npy
"""

import sys
from types import ModuleType

import numpy as np
from numpy_peer import Design
from workloads import REFERENCE

SAMPLES, RHO, SLOPES = 100, 0.35, 5
LASSO_LAMBDAS = {50: np.geomspace(1e-3, 1, 50), 500: np.geomspace(1e-2, 1, 50)}
RIDGE_LAMBDAS = np.array(REFERENCE.lambdas[1:])


def lars_weights(
    spams: ModuleType, x: np.ndarray, y: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """The weights at each penalty, as (input, penalty), between the knots of one exact path."""
    _, path = spams.lasso(
        y[:, None],
        D=x,
        return_reg_path=True,
        lambda1=penalties[0],
        max_length_path=400,
        numThreads=1,
    )
    path = path[:, : np.flatnonzero(path.any(axis=0))[-1] + 1]
    # A knot's penalty is the correlation of any active input with the residuals.
    active = np.abs(path[:, np.r_[1, 1 : path.shape[1]]]).argmax(axis=0)
    inputs, which = np.unique(active, return_inverse=True)
    correlations = (y @ x[:, inputs])[:, None] - (x[:, inputs].T @ x) @ path
    knots = np.abs(correlations[which, np.arange(len(which))])
    place = np.interp(-penalties, -knots, np.arange(len(knots)))
    before = np.minimum(place.astype(int), len(knots) - 2)
    return path[:, before] + (place - before) * (path[:, before + 1] - path[:, before])


def spams_lars(inputs: int, trials: int) -> np.ndarray:
    """The squared errors, as (trial, lambda)."""
    import spams
    from scipy.signal import lfilter

    rng = np.random.default_rng(0)
    scales = np.r_[1, np.full(inputs - 1, np.sqrt(1 - RHO**2))]
    errors = []
    for _ in range(trials):
        x = lfilter([1], [1, -RHO], rng.standard_normal((SAMPLES, inputs)) * scales)
        y = x[:, :SLOPES].sum(axis=1) + rng.standard_normal(SAMPLES)
        means = x.mean(axis=0)
        centred = np.asfortranarray(x - means)
        weights = lars_weights(spams, centred, y - y.mean(), SAMPLES * LASSO_LAMBDAS[inputs])
        intercepts = y.mean() - means @ weights
        weights[:SLOPES] -= 1
        errors.append(
            intercepts**2 + scales**2 @ lfilter([1], [1, -RHO], weights[::-1].T).T[::-1] ** 2
        )
    return np.array(errors) + 1


def numpy_loo(largest: int, trials: int) -> np.ndarray:
    """The squared errors of each trial's pick, as (trial, K). The surfaces are summed as well."""
    design = Design(REFERENCE, range(largest + 1))
    rng, n, batch = np.random.default_rng(0), REFERENCE.samples, 25
    tuned = np.empty((trials, largest + 1))
    surfaces = [[0, 0] for _ in design.sizes]
    for first in range(0, trials, batch):
        features, y = design.draw(rng, min(batch, trials - first))
        means, y_mean = features[:, 1:].mean(axis=-1, keepdims=True), y.mean(axis=-1, keepdims=True)
        features, y = features[:, 1:] - means, (y - y_mean)[:, None]
        gram = features @ features.transpose(0, 2, 1)
        for k in design.sizes:
            p = 2 * k
            values, vectors = np.linalg.eigh(gram[:, :p, :p])
            turned = vectors.transpose(0, 2, 1) @ features[:, :p]
            inverses = 1 / (values[:, None] + RIDGE_LAMBDAS[:, None])
            rotated = inverses * (y @ turned.transpose(0, 2, 1))
            left_out = (y - rotated @ turned) / (1 - 1 / n - inverses @ turned**2)
            picks = np.einsum("tli,tli->tl", left_out, left_out).argmin(axis=1)
            slopes = rotated @ vectors.transpose(0, 2, 1)
            fits = np.concatenate([y_mean[..., None] - slopes @ means[:, :p], slopes], axis=-1)
            gaps = fits @ design.factor[: p + 1, : p + 1].T - design.factor[: p + 1, -1]
            errors = np.einsum("tlj,tlj->tl", gaps, gaps) + np.sum(design.factor[p + 1 :, -1] ** 2)
            surfaces[k][0] += gaps.sum(axis=0)
            surfaces[k][1] += errors.sum(axis=0)
            tuned[first : first + batch, k] = errors[np.arange(len(picks)), picks]
    return tuned + REFERENCE.sigma**2


def main(function: str, size: str, trials: str, output: str) -> None:
    losses = {"spams_lars": spams_lars, "numpy_loo": numpy_loo}[function](int(size), int(trials))
    np.save(output, [losses.mean(axis=0), losses.std(axis=0) / np.sqrt(len(losses))])


if __name__ == "__main__":
    main(*sys.argv[1:])
