"""The kernel and linear learners against scikit-learn, on simulated rows."""

from functools import partial

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC, SVR

from tools.probe import Samples, fit

KERNELS = {"rbf": "rbf", "linear": "linear", "polynomial": "poly"}


def simulate(rows, columns, shared=0.5, seed=0):
    """Correlated columns that float32 holds exactly, a standardised measurement, and row weights."""
    rng = np.random.default_rng(seed)
    x = np.sqrt(1 - shared) * rng.normal(size=(rows, columns)) + np.sqrt(shared) * rng.normal(size=(rows, 1))
    y = x[:, 0] - x[:, 1] / 2 + x[:, 2] ** 2 / 2 + rng.normal(scale=0.5, size=rows)
    arrays = x, (y - y.mean()) / y.std(), rng.uniform(0.2, 3, rows)
    return [a.astype(np.float32).astype(float) for a in arrays]


def ridge_outputs(kernel, strength, x, y, weight, fresh):
    """KernelRidge has no intercept, but a large constant in its kernel acts as one with no penalty."""
    between = partial(pairwise_kernels, Y=x, metric=KERNELS[kernel], filter_params=True, gamma=0.2, degree=2)
    return KernelRidge(strength, kernel="precomputed").fit(between(x) + 1e6, y, weight).predict(between(fresh) + 1e6)


def linear_terms(form, columns):
    outputs = form.score(Samples(np.vstack([np.zeros(columns), np.eye(columns)])))
    return outputs[0], outputs[1:] - outputs[0]


@pytest.mark.parametrize("kernel", KERNELS)
def test_svm_outputs(kernel):
    x, y, weight = simulate(900, 6)
    same = {"kernel": KERNELS[kernel], "degree": 2, "coef0": 1, "tol": 1e-5}
    ours = fit("svm", Samples(x, y > 0.8, weight=weight), f"kernel={kernel}").score(Samples(x))
    np.testing.assert_allclose(ours, SVC(**same).fit(x, y > 0.8, weight).decision_function(x), rtol=1e-2, atol=1e-2)
    ours = fit("svm", Samples(x, y > 0.8), f"kernel={kernel} balanced=yes").score(Samples(x))
    np.testing.assert_allclose(
        ours, SVC(**same, class_weight="balanced").fit(x, y > 0.8).decision_function(x), rtol=1e-2, atol=1e-2
    )
    ours = fit("svm", Samples(x, y, weight=weight), f"kernel={kernel} cost=0.3").score(Samples(x))
    np.testing.assert_allclose(ours, SVR(**same, C=0.3).fit(x, y, weight).predict(x), rtol=1e-2, atol=1e-2)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classify", [False, True])
def test_kernel_ridge(kernel, classify):
    x, y, weight = simulate(700, 6)
    target = np.where(y > 0.8, 1, -1) if classify else y
    train = Samples(x, y > 0.8 if classify else y, weight=weight)
    fresh = simulate(200, 6, seed=1)[0]
    ours = fit("kernel-ridge", train, f"kernel={kernel} lambda=0.5 gamma=0.2").score(Samples(fresh))
    np.testing.assert_allclose(ours, ridge_outputs(kernel, 0.5, x, target, weight, fresh), atol=1e-3)


@pytest.mark.parametrize("kernel", KERNELS)
def test_landmarks_that_span_the_rows_give_the_exact_fit(kernel):
    x, y, weight = simulate(1100, 6)
    x = x[np.arange(1100) % 20]
    form = fit(
        "kernel-ridge", Samples(x, y, weight=weight), f"kernel={kernel} lambda=3 gamma=0.2 exact_rows=1 landmarks=319"
    )
    np.testing.assert_allclose(form.score(Samples(x)), ridge_outputs(kernel, 3, x, y, weight, x), atol=1e-4)


@pytest.mark.parametrize(
    ("rows", "columns", "shared", "strength", "ratio", "positive"),
    [
        (1000, 12, 0.5, 0.02, 0.5, False),
        (1000, 12, 0.5, 0.02, 1.0, True),
        (1000, 6, 0.995, 1e-4, 0.5, False),
        (1000, 6, 0.995, 1e-4, 0.5, True),
        (100, 200, 0.3, 0.01, 0.9, False),
    ],
)
def test_elastic_net(rows, columns, shared, strength, ratio, positive):
    x, y, weight = simulate(rows, columns, shared)
    peer = ElasticNet(strength, l1_ratio=ratio, positive=positive, tol=1e-12, max_iter=10**6).fit(x, y, weight)
    settings = f"lambda={strength} l1_ratio={ratio} positive={'yes' if positive else 'no'}"
    bias, weights = linear_terms(fit("elastic-net", Samples(x, y, weight=weight), settings), columns)
    np.testing.assert_allclose([bias, *weights], [peer.intercept_, *peer.coef_], atol=1e-5)
    np.testing.assert_array_equal(weights == 0, peer.coef_ == 0)


@pytest.mark.parametrize(("rows", "columns", "ratio"), [(600, 8, 0.0), (600, 8, 0.5), (600, 8, 1.0), (6000, 40, 0.5)])
def test_logistic_elastic_net(rows, columns, ratio):
    x, y, weight = simulate(rows, columns)
    peer = LogisticRegression(C=1 / (0.01 * weight.sum()), l1_ratio=ratio, solver="saga", tol=1e-9, max_iter=10**4)
    peer.fit(x, y > 0.8, weight)
    form = fit("elastic-net", Samples(x, y > 0.8, weight=weight), f"lambda=0.01 l1_ratio={ratio}")
    bias, weights = linear_terms(form, columns)
    np.testing.assert_allclose([bias, *weights], [*peer.intercept_, *peer.coef_[0]], atol=1e-5)


def test_naive_bayes():
    x, y, weight = simulate(500, 9)
    x = ((x - x.min(0)) / np.ptp(x, axis=0)).astype(np.float32).astype(float)
    joint = MultinomialNB(alpha=0.7).fit(x, y > 0.8, weight).predict_joint_log_proba(x)
    ours = fit("naive-bayes", Samples(x, y > 0.8, weight=weight), "smoothing=0.7").score(Samples(x))
    np.testing.assert_allclose(ours, joint[:, 1] - joint[:, 0], atol=1e-10)
