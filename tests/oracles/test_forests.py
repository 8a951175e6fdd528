"""Our tree, forests and F-test against scikit-learn's."""

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.feature_selection import f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tools import probe
from tools.probe import trees


def table(rows, classifies, missing=0.0):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 9))
    effect = x[:, 0] + x[:, 1] ** 2 / 2 + x[:, 0] * x[:, 2] / 2 + rng.normal(scale=0.7, size=rows)
    x[rng.random(x.shape) < missing] = np.nan
    return x.astype(np.float32), (effect > 1).astype(int) if classifies else effect


def predict(model, x):
    return model.predict_proba(x)[:, 1] if hasattr(model, "predict_proba") else model.predict(x)


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("classifies", [True, False])
def test_a_tree_on_columns_of_under_256_values_is_scikit_learns(classifies, missing):
    x, y = table(6000, classifies, missing)
    train, y, fresh = np.round(x[:3000] * 16) / 16, y[:3000], x[3000:]
    weight = np.random.default_rng(1).uniform(0.5, 2, 3000)
    kind = DecisionTreeClassifier if classifies else DecisionTreeRegressor
    theirs = kind(max_depth=4, min_samples_leaf=25).fit(train, y, weight)
    ours, gains = trees.fit_with_gains("tree", probe.Samples(train, y, weight=weight), "depth=4 min_leaf=25")
    np.testing.assert_allclose(ours.score(probe.Samples(fresh)), predict(theirs, fresh), atol=1e-6)
    np.testing.assert_allclose(gains / gains.sum(), theirs.feature_importances_, atol=1e-5)


@pytest.mark.parametrize(
    ("learner", "settings", "theirs"),
    [
        ("forest", "", ensemble.RandomForestClassifier()),
        (
            "forest",
            "balanced=yes min_leaf=5",
            ensemble.RandomForestClassifier(class_weight="balanced", min_samples_leaf=5),
        ),
        ("forest", "", ensemble.RandomForestRegressor()),
        ("extra-trees", "", ensemble.ExtraTreesClassifier()),
        ("extra-trees", "", ensemble.ExtraTreesRegressor()),
    ],
)
def test_a_forest_explains_as_much_of_fresh_rows(learner, settings, theirs):
    x, y = table(8000, hasattr(theirs, "predict_proba"), missing=0.02)
    theirs.set_params(random_state=0).fit(x[:2000], y[:2000])
    ours = probe.fit(learner, probe.Samples(x[:2000], y[:2000]), settings).score(probe.Samples(x[2000:]))
    assert r2_score(y[2000:], ours) > r2_score(y[2000:], predict(theirs, x[2000:])) - 0.01


@pytest.mark.parametrize("classifies", [True, False])
def test_f_scores_are_those_of_the_mean_imputed_columns(classifies):
    x, y = table(500, classifies, missing=0.05)
    x[:, 3] += 3000
    x[:, 8] = 0.1
    expected, _ = f_regression(
        SimpleImputer().fit_transform(x[:, :8].astype(float)), y.astype(np.float32).astype(float)
    )
    np.testing.assert_allclose(trees.column_scores("f-test", probe.Samples(x, y), "count=1"), [*expected, 0], rtol=1e-6)


def test_a_categorys_score_follows_from_the_analysis_of_variance():
    x, y = table(500, classifies=False)
    codes = np.digitize(x[:, 0], [-1, 0, 1])
    (anova,), _ = f_classif(y[:, None], codes)
    samples = probe.Samples(np.where(codes == 3, np.nan, codes)[:, None], y, levels=[3])
    (score,) = trees.column_scores("f-test", samples, "count=1")
    assert score == pytest.approx((np.sqrt(3 * anova) - np.sqrt(2)) ** 2, rel=1e-6)
