"""Resamplers beside imbalanced-learn's or beside one LightGBM fit, and the dragonfly search, on simulated records.

With no arguments, everything that is quick. The rest:

    adasyn borderline-smote --rows 270000
    symprod mcdc-mf-smote --rows 2700000 --scaling
    approximation --rows 270000 2700000
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import lightgbm
import numpy as np
import xgboost
from imblearn import over_sampling, under_sampling
from numpy.typing import NDArray

from bench.noisy_line import noisy_line
from bench.timing import best_seconds, report
from tools.probe import Samples
from tools.probe.resampling import Resampled, chosen_columns, neighbours

COLUMNS = 28
DEFECT_SHARE = 0.06
STATIONS = (30, 16, 80, 60)  # levels of the category columns
LEVELS = [0] * (COLUMNS - len(STATIONS)) + list(STATIONS)
EXACT_PAIRS = 1e10  # as in src/resample/growth.c

# imbalanced-learn's k-means SMOTE gives up unless some cluster is rich enough, so both are told to take any.
PEERS = {
    "random-over": ("", over_sampling.RandomOverSampler),
    "random-under": ("", under_sampling.RandomUnderSampler),
    "smote": ("", over_sampling.SMOTE),
    "kmeans-smote": ("richness=0.01", partial(over_sampling.KMeansSMOTE, cluster_balance_threshold=0.01)),
    "borderline-smote": ("", over_sampling.BorderlineSMOTE),
    "adasyn": ("", over_sampling.ADASYN),
}
UNMATCHED = ("symprod", "mcdc-mf-smote", "furthest-under")
SLOW = ("borderline-smote", "adasyn")


def with_stations(rows: int) -> tuple[Samples, NDArray[np.float32], NDArray[np.int64]]:
    """Timed rows whose last four columns are categories, with a few cells missing."""
    x, y = noisy_line(rows, COLUMNS, DEFECT_SHARE)
    rng = np.random.default_rng(1)
    x[:, -len(STATIONS) :] = rng.integers(STATIONS, size=(rows, len(STATIONS)))
    x[rng.random(x.shape, np.float32) < 0.003] = np.nan
    return Samples(x, y, levels=LEVELS, time=rng.exponential(38, rows).cumsum()), x, y


def against_imbalanced_learn(method: str, rows: int) -> None:
    x, y = noisy_line(rows, COLUMNS, DEFECT_SHARE)
    train = Samples(x, y)
    settings, peer = PEERS[method]
    ours, theirs = best_seconds(
        lambda: Resampled(method, train, settings),
        lambda: peer(random_state=0).fit_resample(x, y),
        rounds=9 if rows < 50_000 else 1 if method in SLOW else 3,
    )
    report(f"{method}, {rows:,} rows", ours, "imbalanced-learn", theirs)


def against_lightgbm(method: str, rows: int) -> None:
    train, x, y = with_stations(rows)
    booster = lightgbm.LGBMClassifier(verbose=-1)
    ours, theirs = best_seconds(lambda: Resampled(method, train), lambda: booster.fit(x, y), rounds=2)
    report(f"{method}, {rows:,} rows", ours, "one LightGBM fit", theirs)


def against_a_tenth(method: str, rows: int) -> None:
    large, small = with_stations(rows)[0], with_stations(rows // 10)[0]
    whole, tenth = best_seconds(lambda: Resampled(method, large), lambda: Resampled(method, small), rounds=1)
    print(f"{method}, {rows:,} rows: {whole:.2f} s, {whole / tenth:.1f} times the {tenth:.2f} s for a tenth of them")


def approximation(rows: int) -> None:
    """What the approximate search misses, among neighbours and among MCDC-MF-SMOTE's invalid proposals."""
    train, x, y = with_stations(rows)
    rng = np.random.default_rng(2)
    checked = rng.permutation(np.flatnonzero(y))[:2000]
    true_distances, true_rows = neighbours(train, checked, 5)
    distances, found = neighbours(train, checked, 5, pairs=EXACT_PAIRS * len(checked) / y.sum())
    recall = (found[:, :, None] == true_rows[:, None, :]).any(2).mean()
    excess = (distances / true_distances).mean() - 1
    print(f"neighbours, {rows:,} rows: {recall:.1%} of the 5 nearest found, distances {excess:.2%} longer")

    # An upper bound, since a good part that is no core or is beyond the radius may be nearest.
    made = rng.choice(Resampled("mcdc-mf-smote", train).read()[0][rows:], min(rows // 100, 2000))
    both = Samples(np.vstack([x, made]), levels=LEVELS)
    near = neighbours(both, rows + np.arange(len(made)), 50)[1]
    nearest_real = near[np.arange(len(made)), (near < rows).argmax(1)]
    print(f"mcdc-mf-smote, {rows:,} rows: {1 - y[nearest_real].mean():.1%} of new defects are nearest to a good part")


def dragonfly(rows: int = 900, columns: int = 470, folds: int = 5) -> None:
    x, y = noisy_line(rows, columns, 0.07)
    train = Samples(x, y)
    start, cpu_start = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(2) as pool:
        chosen = list(pool.map(partial(chosen_columns, "dragonfly", train, ""), range(folds)))
        cpu = time.process_time() - cpu_start
        list(pool.map(lambda kept: xgboost.XGBClassifier(n_jobs=1).fit(x[:, kept], y), chosen))
    seconds = time.perf_counter() - start
    print(f"dragonfly and XGBoost, {folds} x {rows} x {columns}: {seconds:.2f} s; {cpu / folds:.2f} core-s a search")


def main() -> None:
    jobs = [*PEERS, *UNMATCHED, "dragonfly"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(jobs)}, approximation")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 270_000])
    parser.add_argument("--scaling", action="store_true", help="compare with a tenth of the rows, not with a peer")
    options = parser.parse_args()
    for job in options.jobs or jobs:
        if job == "dragonfly":
            dragonfly()
            continue
        for rows in options.rows:
            if job == "approximation":
                approximation(rows)
            elif options.scaling:
                against_a_tenth(job, rows)
            elif job in UNMATCHED:
                against_lightgbm(job, rows)
            elif options.jobs or job not in SLOW or rows < 50_000:
                against_imbalanced_learn(job, rows)


if __name__ == "__main__":
    main()
