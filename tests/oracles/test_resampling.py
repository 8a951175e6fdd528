"""Neighbours and DBSCAN against scikit-learn, and synthetic rows against a booster that looks for them."""

import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

from tools.probe import Samples
from tools.probe.resampling import Resampled, dbscan, neighbours


def mixed(rows, numbers, categories):
    """Samples, and the same rows as points whose Euclidean distance is the mixed-type one."""
    rng = np.random.default_rng(rows)
    x = rng.standard_t(4, size=(rows, numbers)) * 10.0 ** rng.integers(-3, 4, numbers)
    x = np.hstack([x, rng.integers(3, size=(rows, categories))]).astype(np.float32)
    if numbers > 2:
        x[rng.random(x.shape) < 0.05] = np.nan
    values = x[:, :numbers].astype(float)
    standard = np.nan_to_num((values - np.nanmean(values, 0)) / np.nanstd(values, 0))
    one_hot = [np.eye(4)[np.nan_to_num(codes, nan=3).astype(int)] / np.sqrt(2) for codes in x[:, numbers:].T]
    return Samples(x, levels=[0] * numbers + [3] * categories), np.hstack([standard, *one_hot])


@pytest.mark.parametrize("shape", [(3000, 2, 0), (3000, 13, 3), (500, 300, 1)])
def test_neighbours(shape):
    samples, points = mixed(*shape)
    distances, rows = neighbours(samples, np.arange(len(points)), 7)
    expected_distances, expected_rows = NearestNeighbors(n_neighbors=7).fit(points).kneighbors()
    np.testing.assert_allclose(distances, expected_distances, rtol=1e-5, atol=1e-6)
    assert (rows == expected_rows).mean() > 0.999


@pytest.mark.parametrize(("shape", "radius", "least"), [((4000, 2, 0), 0.06, 4), ((3000, 4, 2), 0.7, 3)])
def test_dbscan(shape, radius, least):
    samples, points = mixed(*shape)
    labels, core = dbscan(samples, radius, least)
    peer = DBSCAN(radius, min_samples=least).fit(points)
    assert peer.labels_.max() > 5
    np.testing.assert_array_equal(np.flatnonzero(core), peer.core_sample_indices_)
    np.testing.assert_array_equal(labels[core], peer.labels_[core])
    np.testing.assert_array_equal(labels < 0, peer.labels_ < 0)

    # scikit-learn gives a border point to whichever cluster comes first, and we to the nearest.
    border = ~core & (labels >= 0)
    nearest = NearestNeighbors(n_neighbors=1).fit(points[core]).kneighbors(points[border])[1][:, 0]
    np.testing.assert_array_equal(labels[border], labels[core][nearest])


@pytest.mark.parametrize("method", ["symprod", "mcdc-mf-smote", "smote", "borderline-smote", "adasyn", "kmeans-smote"])
def test_gaps_and_flags_do_not_give_synthetic_rows_away(method):
    """Plain interpolation is caught at once: it is never missing, and makes fractions of flags."""
    rng = np.random.default_rng(0)
    y = rng.random(6000) < 0.3
    settings = rng.normal(size=(6000, 12)) + y[:, None]
    telltales = np.where(rng.random((6000, 4)) < 0.2, np.nan, rng.integers(2, size=(6000, 4)))
    x, _ = Resampled(method, Samples(np.hstack([settings, telltales]), y), "ratio=1").read()
    defects = np.vstack([x[:6000][y], x[6000:]])[:, 12:]
    synthetic = np.arange(len(defects)) >= y.sum()
    booster = HistGradientBoostingClassifier(max_iter=10).fit(defects[::2], synthetic[::2])
    assert roc_auc_score(synthetic[1::2], booster.decision_function(defects[1::2])) < 0.75


def test_mcdc_weighs_sampled_classes_as_it_would_whole_ones():
    """Two squares of 12,000 defects. One also holds 24,000 good parts, so Q is 12,000 and 4,000, and W is 5 to 3."""
    x = np.random.default_rng(0).random((72_000, 2))
    x[12_000:48_000, 0] += 10
    x[48_000:, 0] += 20
    y = np.arange(72_000) < 24_000
    made = Resampled("mcdc-mf-smote", Samples(x, y), "radius=0.1").read()[0][72_000:]
    assert len(made) == 24_000
    assert (made[:, 0] <= 1).mean() == pytest.approx(5 / 8, abs=0.005)
