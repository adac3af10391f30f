"""Estimators as users write them. The workers import this, so it loads little."""

import copy
import multiprocessing

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone

MODULES_GENERATOR = np.random.default_rng(0)


class Wrapper:
    def __init__(self, model):
        self.model = model

    def fit(self, X, y):
        self.model.fit(X, y)
        return self

    def predict(self, X):
        return self.model.predict(X)


class Descent:
    """Least squares by a few steps, from the weights that it has."""

    weights = 0.0

    def fit(self, X, y):
        for _ in range(3):
            self.weights = self.weights + 0.1 * X.T @ (y - self.predict(X)) / len(y)
        return self

    def predict(self, X):
        return (X * self.weights).sum(axis=1)


class Solved(Descent):
    def fit(self, X, y):
        self.weights = np.linalg.lstsq(X, y, rcond=None)[0]
        return self


class Draw(RegressorMixin, BaseEstimator):
    """Predicts one standard normal number, so the mean of K has the variance 1/K."""

    def __init__(self, source="random_state", random_state=None):
        self.source, self.random_state = source, random_state

    def fit(self, X, y):
        generator = {
            "random_state": np.random.default_rng(self.random_state),
            "global": np.random,
            "entropy": np.random.default_rng(),
            "module": MODULES_GENERATOR,
        }[self.source]
        self.level_ = generator.normal()
        return self

    def predict(self, X):
        return np.full(len(X), self.level_)


class Committee:
    def __init__(self, base, size, way="clone", random_state=None):
        self.base, self.size, self.way, self.random_state = base, size, way, random_state

    def fit(self, X, y):
        self.members = [self._member().fit(X, y) for _ in range(self.size)]

    def _member(self):
        if self.way == "handed on":
            return clone(self.base).set_params(random_state=self.random_state)
        if self.way == "parameters":
            return type(self.base)(**self.base.get_params())
        return {"clone": clone, "deepcopy": copy.deepcopy}[self.way](self.base)

    def predict(self, X):
        return np.mean([member.predict(X) for member in self.members], axis=0)


class Forking(Solved):
    def fit(self, X, y):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.apply(abs, [1])
        return super().fit(X, y)
