"""No fit starts from what another fit or the user has trained: copy the estimator, or refuse it."""

import copy
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import cloudpickle
import numpy as np

from bvsweep.worker.failures import Mistake
from bvsweep.worker.parts import can_train, is_network, parts, trainable_weights, weight_values
from bvsweep.worker.rows import Rows
from bvsweep.worker.seeding import GLOBAL_GENERATORS

_KERAS_FUNCTION = """\
    def make():
        model = keras.Sequential([...])
        model.compile(...)
        return model"""
_TORCH_FUNCTION = """\
    def make():
        net = torch.nn.Sequential(...)
        return skorch.NeuralNetRegressor(net, ...)"""


def share_a_part(first: object, second: object) -> bool:
    """Whether fitting or seeding one of these estimators could change the other."""
    held = {id(part) for part in parts(first)} - set(map(id, GLOBAL_GENERATORS))
    return any(id(part) in held for part in parts(second))


def holds_a_fit(estimator: object) -> bool:
    return any(map(_is_fitted, parts(estimator)))


def unfitted_copy(estimator: Any) -> Any:
    """A copy in which each fitted estimator, at any depth, is as scikit-learn would clone it."""
    copied = _without_fit(estimator)
    if copied is estimator:
        copied = copy.deepcopy(estimator, {id(kept): kept for kept in GLOBAL_GENERATORS})
    for part in parts(copied):
        if (clone := _without_fit(part)) is not part:
            vars(part).clear()
            vars(part).update(vars(clone))
    return copied


def _without_fit(part: Any) -> Any:
    if _is_fitted(part):
        # A class that breaks scikit-learn's rules is left to `require_no_head_start`.
        with suppress(AttributeError, RuntimeError, TypeError):
            base = sys.modules.get("sklearn.base")
            return base.clone(part) if base else type(part)(**part.get_params())
    return part


def _is_fitted(part: Any) -> bool:
    if not hasattr(type(part), "get_params"):
        return False
    if hasattr(type(part), "is_fitted") and callable(part.is_fitted):  # CatBoost
        return bool(part.is_fitted())
    if hasattr(type(part), "initialize"):  # skorch, whose constructor sets such names as below
        return bool(getattr(part, "initialized_", False))
    return any(
        value is not None and (name == "_Booster" or (name[-1] == "_" and name[0] != "_"))
        for name, value in getattr(part, "__dict__", {}).items()
        if name != "lambda_"
    )


def require_new_networks(first: object, second: object, is_seed_fixed: bool) -> None:
    """Of two estimators that were built from different seeds.

    Only the code that made a network knows how to draw its weights, so none is reset here.
    """
    for one, other in zip(_networks(first), _networks(second), strict=False):
        held = set(map(id, trainable_weights(one)))
        if one is other or not held.isdisjoint(map(id, trainable_weights(other))):
            raise _refusal(one, "is one network for all fits, with the weights that it has now")
        values = weight_values(one)
        is_drawn = len(np.unique(values)) > 2  # and not just zeros and ones
        if is_drawn and not is_seed_fixed and np.array_equal(values, weight_values(other)):
            raise _refusal(one, "starts every fit from the same copied or loaded weights")


def _networks(root: object) -> list[Any]:
    return [part for part in parts(root) if is_network(part) and can_train(part)]


def has_networks(estimator: object) -> bool:
    return bool(_networks(estimator))


class OutsideModels:
    """The models that an estimator's code reaches by a global name or a closure, and no copy holds.

    They may be used, or fitted from scratch, but not trained further.
    """

    def __init__(self, estimator: object) -> None:
        own = set(map(id, parts(estimator)))
        self._states = [
            (part, _state(part))
            for part in parts(estimator, through_code=True)
            if id(part) not in own and (is_network(part) or hasattr(type(part), "fit"))
        ]

    def require_no_memory(self, make: Callable[[], Any], rows: Rows) -> None:
        """To be called after a fit."""
        for model, before in self._states:
            # A warm start that has all its trees already is not changed by a fit.
            is_warm = getattr(model, "warm_start", False) and _is_fitted(model)
            if is_warm or (_state(model) != before and _remembers(make, rows)):
                raise _refusal(model, "lives outside the estimator, and trains on from fit to fit")


def _state(model: Any) -> object:
    if is_network(model):
        return weight_values(model).tobytes()
    with suppress(TypeError):  # it holds a lock or the like
        return cloudpickle.dumps(model)
    return object()


def require_no_head_start(make: Callable[[], Any], rows: Rows) -> None:
    """For a copy of an object of the user's own class, whose attributes tell nothing.

    It is refused if it can predict before its fit, and if a fit goes on from the one before.
    """
    try:
        if not np.ptp(_numbers_predicted(make(), rows), axis=0).max() > 0:
            return
    except Exception:  # as an unfitted estimator should
        return
    if _remembers(make, rows, is_one_object=True):
        raise _refusal(make(), "has weights already, and its fit goes on from them")


def _numbers_predicted(estimator: Any, rows: Rows) -> Any:
    given = np.asarray(getattr(estimator, "predict_proba", estimator.predict)(rows.points()))
    return (
        given.astype(float)
        if given.dtype.kind in "biuf"
        else np.unique(given, return_inverse=True)[1]
    )


def _remembers(make: Callable[[], Any], rows: Rows, is_one_object: bool = False) -> bool:
    """Whether the predictions of a fit depend on the targets of the fit before."""

    def predictions_after(direction: int) -> Any:
        x, y = rows.training()
        earlier = make()
        earlier.fit(x, _in_order(y, direction))
        another = make()  # which also seeds the generators again
        later = earlier if is_one_object else another
        later.fit(*rows.training())
        return _numbers_predicted(later, rows)

    with warnings.catch_warnings(record=True):  # these fits are not the user's to count
        return not np.allclose(predictions_after(1), predictions_after(-1), 1e-9, 0, equal_nan=True)


def _in_order(targets: Any, direction: int) -> Any:
    if hasattr(targets, "iloc"):  # its labels must still be those of the rows
        return targets.iloc[::direction].set_axis(targets.index)
    return targets[::direction].copy() if isinstance(targets, np.ndarray) else targets[::direction]


def _refusal(model: object, fault: str) -> Mistake:
    name = type(model).__name__
    if not is_network(model):
        example = f"    def make():\n        return {name}(...)"
    else:
        example = _KERAS_FUNCTION if hasattr(model, "trainable_weights") else _TORCH_FUNCTION
    return Mistake(
        f"its {name} {fault}, so no fit would be a fresh one. Make it anew for each fit, within "
        f"a function that you give as the estimator:\n{example}"
    )
