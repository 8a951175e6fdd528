"""Kernel ridge and the elastic net beside scikit-learn, on simulated rows."""

from functools import partial

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.metrics import log_loss, r2_score
from sklearn.pipeline import make_pipeline

from bench.time_svm import FRESH_ROWS, simulate
from bench.timing import best_seconds, report
from tools.probe import Samples, fit


def kernel_ridge(rows: int, columns: int) -> None:
    x, y = simulate(rows + FRESH_ROWS, columns)
    peer = make_pipeline(Nystroem(n_components=1000, random_state=0), Ridge())
    train = partial(fit, "kernel-ridge", Samples(x[:rows], y[:rows]))
    ours, theirs = best_seconds(train, partial(peer.fit, x[:rows], y[:rows]))
    quality = f"R2 {r2_score(y[rows:], train().score(Samples(x[rows:]))):.4f} and {peer.score(x[rows:], y[rows:]):.4f}"
    report(f"Kernel ridge, {rows:,} x {columns}, 1,000 landmarks", ours, "scikit-learn", theirs, quality)


def elastic_net(rows: int, columns: int, strength: float) -> None:
    x, y = simulate(rows, columns)
    samples = Samples(x, y)
    peer = ElasticNet(strength, max_iter=100_000)
    train = partial(fit, "elastic-net", samples, f"lambda={strength}")
    ours, theirs = best_seconds(train, partial(peer.fit, x, y), rounds=2)
    quality = f"training R2 {r2_score(y, train().score(samples)):.5f} and {peer.score(x, y):.5f}"
    report(f"Elastic net, {rows:,} x {columns}", ours, "scikit-learn", theirs, quality)


def logistic(rows: int, columns: int, strength: float) -> None:
    x, measured = simulate(rows, columns)
    y = measured > np.quantile(measured, 0.94)
    samples = Samples(x, y)
    peer = LogisticRegression(C=1 / (strength * rows), l1_ratio=0.5, solver="saga", random_state=0)
    train = partial(fit, "elastic-net", samples, f"lambda={strength}")
    ours, theirs = best_seconds(train, partial(peer.fit, x, y), rounds=1)
    risks = 1 / (1 + np.exp(-train().score(samples)))
    quality = f"training log loss {log_loss(y, risks):.5f} and {log_loss(y, peer.predict_proba(x)):.5f}"
    report(f"Logistic elastic net, {rows:,} x {columns}", ours, "scikit-learn", theirs, quality)


if __name__ == "__main__":
    kernel_ridge(10_600, 14)
    elastic_net(270_000, 200, 1e-3)
    elastic_net(300, 600, 1e-3)
    logistic(270_000, 200, 1e-3)
