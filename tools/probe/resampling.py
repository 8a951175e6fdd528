"""Neighbours, DBSCAN, resamplers and selectors. Distances are between standardised rows."""

import ctypes

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tools.probe import Handle, Params, Samples, call


def _checked(name: str, *arguments: object, result: object = ctypes.c_bool) -> int:
    if not (returned := call(name, *arguments, result=result)):
        raise RuntimeError(call("probe_error_message", result=ctypes.c_char_p).decode())
    return int(returned)


def neighbours(
    samples: Samples, queries: ArrayLike, k: int, pairs: float = 0.0
) -> tuple[NDArray[np.float32], NDArray[np.uint32]]:
    """Distances and rows of the k nearest others to each listed row; approximate beyond `pairs`, unless that is 0."""
    listed = np.ascontiguousarray(queries, np.uint32)
    rows, squares = np.empty((len(listed), k), np.uint32), np.empty((len(listed), k), np.float32)
    _checked("probe_neighbours", samples, listed, len(listed), k, float(pairs), rows, squares)
    return np.sqrt(squares), rows


def dbscan(samples: Samples, radius: float, least: int) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Each row's cluster, or -1, and whether it is a core."""
    labels, core = np.empty(samples.rows, np.int32), np.empty(samples.rows, np.bool_)
    _checked("probe_dbscan", samples, float(radius), least, labels, core)
    return labels, core


class Resampled(Handle):
    def __init__(self, method: str, train: Samples, settings: str = "", seed: int = 0) -> None:
        params = Params(f"{method.replace('-', '_')}_resampler", settings)
        super().__init__("probe_resample", params, train, seed, free="samples_free")
        self.shape = (call("probe_resampled_rows", self, result=ctypes.c_size_t), train.columns)

    def read(self) -> tuple[NDArray[np.float32], NDArray[np.uint32]]:
        """The rows, and the origin of each."""
        x, origin = np.empty(self.shape, np.float32, order="F"), np.empty(self.shape[0], np.uint32)
        call("probe_resampled_read", self, x, origin)
        return x, origin


def chosen_columns(method: str, train: Samples, settings: str = "", seed: int = 0) -> NDArray[np.uint32]:
    params = Params(f"{method.replace('-', '_')}_selector", settings)
    columns = np.empty(train.columns, np.uint32)
    return columns[: _checked("probe_chosen_columns", params, train, seed, columns, result=ctypes.c_size_t)]
