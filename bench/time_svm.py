"""SVM and SVR training beside scikit-learn-intelex, on simulated parts whose classes overlap."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import r2_score
from sklearnex.svm import SVC, SVR

from bench.timing import best_seconds, report
from tools.probe import Samples, fit

FRESH_ROWS = 5000


def simulate(rows: int, columns: int) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Correlated settings, and a standardised response to eight of them, of which a fifth is noise."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 4)) @ rng.normal(scale=0.3, size=(4, columns)) + rng.normal(size=(rows, columns))
    x /= x.std(0)
    effect = (x[:, :3] ** 2).sum(1) / 2 + 1.6 * np.maximum(x[:, 3:6] - 0.6, 0).sum(1) + x[:, 6] + x[:, 0] * x[:, 7] / 2
    y = (effect - effect.mean()) / effect.std() + rng.normal(scale=0.5, size=rows)
    return x.astype(np.float32), y / y.std()


def compare(rows: int, columns: int, *, classify: bool, cost: float = 1, rounds: int = 3) -> None:
    x, measured = simulate(rows + FRESH_ROWS, columns)
    y = measured > np.median(measured) if classify else measured
    train = Samples(x[:rows], y[:rows])
    peer = (SVC if classify else SVR)(C=cost)
    train_ours = partial(fit, "svm", train, f"cost={cost} max_rows={rows}")
    ours, theirs = best_seconds(train_ours, partial(peer.fit, x[:rows], y[:rows]), rounds=rounds)

    outputs, truth = train_ours().score(Samples(x[rows:])), y[rows:]
    name, figure = ("accuracy", np.mean((outputs > 0) == truth)) if classify else ("R2", r2_score(truth, outputs))
    quality = f"{name} {figure:.4f} and {peer.score(x[rows:], truth):.4f}, {len(peer.support_):,} support vectors"
    job = f"{'SVM' if classify else 'SVR'} training, {rows:,} x {columns}, cost {cost}"
    report(job, ours, "scikit-learn-intelex", theirs, quality)


if __name__ == "__main__":
    compare(13_600, 10, classify=True)
    compare(40_000, 24, classify=True, rounds=2)
    compare(13_600, 10, classify=True, cost=100, rounds=1)
    compare(13_600, 10, classify=False, rounds=1)
