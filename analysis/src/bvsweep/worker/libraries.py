"""The state of whole libraries: their settings, joblib's processes and the boosters' seeds."""

import functools
import importlib
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from bvsweep.worker.parts import is_users
from bvsweep.worker.seeding import draw_seed

Settings = dict[str, Any]


def changed_settings() -> Settings:
    """What this session has changed in the libraries that it has loaded, and a fit depends on."""
    changed: Settings = {}
    if sklearn := sys.modules.get("sklearn"):
        with ThreadPoolExecutor(1) as pool:  # a new thread has the defaults
            defaults = pool.submit(sklearn.get_config).result()
        for name, value in sklearn.get_config().items():
            if value != defaults[name] and name not in ("display", "print_changed_only"):
                changed[f"sklearn.{name}"] = value
    if (torch := sys.modules.get("torch")) and torch.get_default_dtype() != torch.float32:
        changed["torch.default_dtype"] = str(torch.get_default_dtype()).removeprefix("torch.")
    if (keras := sys.modules.get("keras")) and keras.backend.floatx() != "float32":
        changed["keras.floatx"] = keras.backend.floatx()
    return changed


def apply_settings(settings: Settings) -> None:
    for key, value in settings.items():
        package, _, name = key.partition(".")
        library = importlib.import_module(package)
        if package == "sklearn":
            library.set_config(**{name: value})
        elif package == "torch":
            library.set_default_dtype(getattr(library, value))
        else:
            library.backend.set_floatx(value)


class Imports:
    """Notices the modules that the user's code imports as it runs."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._count = 0

    def take(self) -> list[str]:
        """Those that are new since the last call, and have generators or processes to tame."""
        if len(sys.modules) == self._count:
            return []
        self._count = len(sys.modules)
        new = sys.modules.keys() - self._known
        self._known |= new
        for name in new & _SET_UPS.keys():
            _SET_UPS[name](sys.modules[name])
        return sorted(
            name
            for name in new
            if name in (*_SET_UPS, "keras", "torch") or (_has_file(name) and is_users(name))
        )


def _has_file(module: str) -> bool:
    attributes = getattr(sys.modules[module], "__dict__", {})
    return attributes.get("__name__") == module != "__main__" and str(
        attributes.get("__file__")
    ).startswith("/")


def _keep_joblib_in_this_process(joblib: Any) -> None:
    """Its processes would draw from unseeded generators, and its threads in any order."""
    parallel = joblib.parallel

    class OneAtATime(parallel.BACKENDS["threading"]):  # type: ignore[misc,name-defined]
        supports_inner_max_num_threads = True

        def effective_n_jobs(self, n_jobs: int | None) -> int:
            return 1

    for name in ("loky", "multiprocessing", "threading"):
        parallel.register_parallel_backend(name, OneAtATime)


def _fit_within(kind: Any, context: Callable[[Any], Any]) -> None:
    fit = kind.fit

    @functools.wraps(fit)
    def wrapped(self: Any, *arguments: Any, **keywords: Any) -> Any:
        with context(self):
            return fit(self, *arguments, **keywords)

    kind.fit = wrapped


@contextmanager
def _drawn_random_state(model: Any) -> Iterator[None]:
    given = model.random_state
    model.random_state = draw_seed() if given is None else given
    try:
        yield
    finally:
        model.random_state = given


@contextmanager
def _catboost_defaults(model: Any) -> Iterator[None]:
    """It would also take every core, and write a folder. `set_params` refuses a fitted model."""
    given = model._init_params
    defaults = {"thread_count": 1}
    if given.keys().isdisjoint({"random_seed", "random_state"}):
        defaults["random_seed"] = draw_seed()
    if given.keys().isdisjoint({"train_dir", "save_snapshot"}):
        defaults["allow_writing_files"] = False
    model._init_params = defaults | given
    try:
        yield
    finally:
        model._init_params = given


# The boosters take a missing seed for a fixed one, also where a fit makes them and no part is seen.
_SET_UPS: dict[str, Callable[[Any], None]] = {
    "joblib": _keep_joblib_in_this_process,
    "catboost": lambda module: _fit_within(module.CatBoostRegressor, _catboost_defaults),
    "lightgbm.sklearn": lambda module: _fit_within(module.LGBMModel, _drawn_random_state),
    "xgboost.sklearn": lambda module: _fit_within(module.XGBModel, _drawn_random_state),
}
