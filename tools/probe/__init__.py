"""Calls assay's internal C functions from Python, for the oracles and benchmarks. `make probe` builds the library."""

import ctypes
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

BUILD = Path(__file__).resolve().parents[2] / "build"
LIBRARY = ctypes.CDLL(str(BUILD / "libprobe.so"))


def _as_c(argument: object) -> object:
    """Arrays and handles become pointers, strings UTF-8, whole numbers 64-bit integers and floats doubles."""
    if isinstance(argument, np.ndarray):
        return ctypes.c_void_p(argument.ctypes.data)
    if isinstance(argument, Handle):
        return ctypes.c_void_p(argument.pointer)
    if isinstance(argument, str):
        return argument.encode()
    if isinstance(argument, int):
        return ctypes.c_int64(argument)
    return ctypes.c_double(argument) if isinstance(argument, float) else argument


def call(name: str, *arguments: object, result: Any = None) -> Any:
    function = LIBRARY[name]
    function.restype = result
    return function(*map(_as_c, arguments))


class Handle:
    """Owns what the C function `make` returns, and raises its error if that is NULL."""

    def __init__(self, make: str, *arguments: object, free: str) -> None:
        self.pointer: int = call(make, *arguments, result=ctypes.c_void_p)
        if not self.pointer:
            raise RuntimeError(call("probe_error_message", result=ctypes.c_char_p).decode())
        weakref.finalize(self, call, free, ctypes.c_void_p(self.pointer))


class Samples(Handle):
    """Rows for a learner. Whole-number or boolean targets are pass/fail; `levels` marks the category columns."""

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike | None = None,
        *,
        weight: ArrayLike | None = None,
        levels: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> None:
        values = np.asfortranarray(x, np.float32)
        self.rows, self.columns = values.shape
        target = np.zeros(self.rows) if y is None else np.asarray(y)
        self._borrowed = (
            values,
            np.ascontiguousarray(np.zeros(self.columns) if levels is None else levels, np.uint32),
            np.ascontiguousarray(target, np.float32),
            None if weight is None else np.ascontiguousarray(weight, np.float32),
            None if time is None else np.ascontiguousarray(time, np.float64),
            np.arange(self.rows, dtype=np.uint32),
        )
        goal = int(target.dtype.kind == "f")
        super().__init__("probe_samples", goal, self.rows, self.columns, *self._borrowed, free="samples_free")


class Params(Handle):
    """The parameters of the method whose C symbol is given, such as svm_learner, with "name=value ..." applied."""

    def __init__(self, symbol: str, settings: str = "") -> None:
        super().__init__(
            "probe_params", ctypes.byref(ctypes.c_char.in_dll(LIBRARY, symbol)), settings, free="params_free"
        )


class Form(Handle):
    def score(self, samples: Samples) -> NDArray[np.float64]:
        out = np.empty(samples.rows)
        call("probe_score", self, samples, out)
        return out


def fit(learner: str, train: Samples, settings: str = "", seed: int = 0) -> Form:
    """Fits the learner to rows that are already in its coding."""
    params = Params(f"{learner.replace('-', '_')}_learner", settings)
    return Form("probe_fit", params, train, seed, free="probe_form_free")
