import ctypes
import itertools

import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score, specificity_score
from sklearn import metrics

from tools import probe


def our_scores(actual, scores, threshold):
    every = (probe.call("probe_metric_name", m, result=ctypes.c_char_p) for m in itertools.count())
    names = [name.decode() for name in itertools.takewhile(bool, every)]
    out = np.empty(len(names))
    probe.call("probe_scores", len(actual), actual, scores, threshold, out)
    return dict(zip(names, out, strict=True))


@pytest.mark.parametrize("decimals", [1, 12], ids=["tied", "distinct"])
@pytest.mark.parametrize("rows", [30, 5000])
def test_metrics_match_scikit_learn(rows, decimals):
    rng = np.random.default_rng(rows)
    actual = rng.normal(-1, 1, rows)
    risk = np.round(1 / (1 + np.exp(-actual - rng.normal(size=rows))), decimals)
    defect, marked = actual > 0, risk >= 0.5
    expected = {
        "pr_auc": metrics.average_precision_score(defect, risk),
        "roc_auc": metrics.roc_auc_score(defect, risk),
        "recall": metrics.recall_score(defect, marked),
        "false_alarm_rate": 1 - specificity_score(defect, marked),
        "precision": metrics.precision_score(defect, marked),
        "f1": metrics.f1_score(defect, marked),
        "g_mean": geometric_mean_score(defect, marked),
        "accuracy": metrics.accuracy_score(defect, marked),
        "inspected": marked.mean(),
        "brier": metrics.brier_score_loss(defect, risk),
        "mae": metrics.mean_absolute_error(actual, risk),
        "mse": metrics.mean_squared_error(actual, risk),
        "rmse": metrics.root_mean_squared_error(actual, risk),
        "r2": metrics.r2_score(actual, risk),
    }
    ours = our_scores(actual, risk, 0.5)
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-12)
