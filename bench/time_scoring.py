"""Scoring boosted trees beside the library that trained them: the same trees, rows and cores."""

import os
from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import xgboost
from numpy.typing import NDArray

from bench.noisy_line import noisy_line
from bench.timing import best_seconds, report
from tools import probe
from tools.probe import trees

CORES = len(os.sched_getaffinity(0))
TRAIN_ROWS, SCORED_ROWS, SINGLE_ROWS, COLUMNS, LEVELS = 50_000, 200_000, 2_000, 28, 30

Rows = NDArray[np.float32]


def compare(job: str, form: probe.Form, peer: str, predict: Callable[[Rows], Any], x: Rows) -> None:
    """Each side gets the rows in the order that it prefers: we by column, the libraries by row."""
    samples = probe.Samples(x)
    gap = np.abs(form.score(samples) - predict(x)).max()
    ours, theirs = best_seconds(lambda: form.score(samples), lambda: predict(x))
    report(job, ours, peer, theirs, f"margins within {gap:.0e}")


def compare_libraries(kind: str, x: Rows, y: NDArray[np.int64], categories: int) -> None:
    train, labels, scored = x[:TRAIN_ROWS], y[:TRAIN_ROWS], x[TRAIN_ROWS:]
    job = f"{SCORED_ROWS:,} x {COLUMNS} {kind}, 100 trees"

    dataset = lightgbm.Dataset(train, labels, categorical_feature=list(range(categories)))
    light = lightgbm.train({"objective": "binary", "verbosity": -1}, dataset, 100)
    form = trees.from_lightgbm(light)
    compare(job, form, "LightGBM", lambda rows: light.predict(rows, raw_score=True, num_threads=CORES), scored)

    types = ["c"] * categories + ["q"] * (COLUMNS - categories)
    matrix = xgboost.DMatrix(train, labels, feature_types=types, enable_categorical=True)
    extreme = xgboost.train({"objective": "binary:logistic", "nthread": CORES}, matrix, 100)
    form = trees.from_xgboost(extreme)
    compare(job, form, "XGBoost", lambda rows: extreme.inplace_predict(rows, predict_type="margin"), scored)

    few = probe.Samples(scored[:SINGLE_ROWS])
    (seconds,) = best_seconds(lambda: trees.score_singly(form, few))
    print(f"one row of those, XGBoost's trees: {seconds / SINGLE_ROWS * 1e6:.1f} microseconds")


if __name__ == "__main__":
    values, defects = noisy_line(TRAIN_ROWS + SCORED_ROWS, COLUMNS, 0.15)
    compare_libraries("numbers", values, defects, categories=0)

    rng = np.random.default_rng(1)
    values[:, :2] = rng.permutation(LEVELS)[np.digitize(values[:, :2], np.linspace(-2, 2, LEVELS - 1))]
    values[rng.random(values.shape) < 0.01] = np.nan
    compare_libraries("mixed", values, defects, categories=2)
