"""Our boosted learners, trained and scored in C, against the margins of the libraries' own Python packages."""

import lightgbm
import numpy as np
import pytest
import xgboost

from tools import probe
from tools.probe import trees

ROWS = 3000
LEVELS = [0, 0, 0, 0, 0, 4, 254]
CATEGORIES = [5, 6]
TYPES = ["c" if levels else "q" for levels in LEVELS]
TOLERANCE = 1e-5


def awkward_table(goal, rows=ROWS):
    """Columns: with gaps; complete; tiny about zero; signs; huge; a small category; a large one with unseen levels."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(rows, 5))
    small, large = rng.integers(3, size=rows), rng.choice(np.r_[0:12, 120:135, 245:253], rows)
    effect = z.sum(axis=1) + small % 2 + large % 3 + rng.normal(size=rows)
    x = np.column_stack([z[:, 0], z[:, 1], z[:, 2] * 2e-6, np.sign(z[:, 3].round()), z[:, 4] * 1e30, small, large])
    for column in (0, 5, 6):
        lost = rng.random(rows) < 0.1
        x[lost, column] = np.nan
        effect[lost] += 2 - column / 2
    y = (effect > 2).astype(int) if goal == "pass-fail" else effect / effect.std()
    return x.astype(np.float32), y, rng.uniform(0.5, 2, rows).astype(np.float32)


def awkward_rows(x, splits):
    """Rows with one value replaced: by a threshold or its neighbour, any level, or a missing or tiny value."""
    cells = [(column, value) for column in range(len(LEVELS)) for value in [np.nan, *range(LEVELS[column])]]
    tiny = [(column, value) for column in range(5) for value in (0, 1e-35, -1e-35, -9.5e-7)]
    for column, threshold in splits + tiny:
        on = np.float32(np.clip(threshold, -3e38, 3e38))
        cells += [
            (column, value)
            for value in (on, np.nextafter(on, np.float32(np.inf)), np.nextafter(on, -np.float32(np.inf)))
        ]
    rows = np.resize(x, (5 * len(cells), x.shape[1]))
    for row, (column, value) in zip(rows, 5 * cells, strict=True):
        row[column] = value
    return rows


def assert_same_margins(form, x, splits, predict):
    assert any(-2e-6 < threshold < -1e-8 for _, threshold in splits)
    rows = awkward_rows(x, splits)
    samples = probe.Samples(rows, levels=LEVELS)
    ours = form.score(samples)
    np.testing.assert_allclose(ours, predict(rows), rtol=0, atol=TOLERANCE)
    np.testing.assert_array_equal(trees.score_singly(form, samples), ours)


@pytest.mark.parametrize("goal", ["pass-fail", "measurement"])
@pytest.mark.parametrize(
    ("learner", "settings", "theirs"),
    [
        ("lightgbm", "", {}),
        ("gbdt", "", {"max_depth": 3, "min_data_in_leaf": 1}),
        (
            "lightgbm",
            "leaves=300 min_leaf=3 l2=2 rate=0.2 min_hessian=0.1 path_smoothing=5 extra_trees=yes row_share=0.8 "
            "column_share=0.7 category_l2=1 category_smoothing=2 min_category=10",
            {"num_leaves": 300, "min_data_in_leaf": 3, "lambda_l2": 2, "learning_rate": 0.2, "min_hessian": 0.1}
            | {"path_smooth": 5, "extra_trees": True, "bagging_fraction": 0.8, "bagging_freq": 1}
            | {"feature_fraction": 0.7, "cat_l2": 1, "cat_smooth": 2, "min_data_per_group": 10},
        ),
    ],
)
def test_lightgbm(goal, learner, settings, theirs):
    x, y, weight = awkward_table(goal)
    params = {"objective": "binary" if goal == "pass-fail" else "l2", "seed": 0, "verbosity": -1, "num_threads": 1}
    params |= {"force_row_wise": True, "is_enable_sparse": False, "enable_bundle": False} | theirs
    booster = lightgbm.train(params, lightgbm.Dataset(x, y, weight=weight, categorical_feature=CATEGORIES), 30)
    nodes = booster.trees_to_dataframe().query("decision_type == '<='")
    splits = [(int(name[-1]), value) for name, value in zip(nodes.split_feature, nodes.threshold, strict=True)]

    train = probe.Samples(x, y, weight=weight, levels=LEVELS)
    form, gains = trees.fit_with_gains(learner, train, f"trees=30 bins=255 {settings}")
    assert_same_margins(form, x, sorted(set(splits)), lambda rows: booster.predict(rows, raw_score=True))
    np.testing.assert_allclose(gains, booster.feature_importance("gain"), rtol=1e-5)


@pytest.mark.parametrize("goal", ["pass-fail", "measurement"])
@pytest.mark.parametrize(
    ("settings", "theirs"),
    [
        ("", {}),
        (
            "depth=0 leaves=300 l2=3 rate=0.1 min_hessian=0.5 row_share=0.8 column_share=0.7",
            {"max_depth": 0, "max_leaves": 300, "lambda": 3, "eta": 0.1, "min_child_weight": 0.5, "subsample": 0.8}
            | {"colsample_bytree": 0.7, "seed_per_iteration": True},
        ),
    ],
)
def test_xgboost(goal, settings, theirs):
    x, y, weight = awkward_table(goal)
    params = {"objective": "binary:logistic" if goal == "pass-fail" else "reg:squarederror", "nthread": 1}
    params |= {"max_bin": 255, "base_score": np.average(y.astype(np.float32), weights=weight.astype(float))} | theirs
    matrix = xgboost.QuantileDMatrix(x, y, weight=weight, feature_types=TYPES, max_bin=255, nthread=1)
    booster = xgboost.train(params, matrix, 30)
    nodes = booster.trees_to_dataframe().dropna(subset="Split")
    splits = [(int(name[-1]), value) for name, value in zip(nodes.Feature, nodes.Split, strict=True)]

    train = probe.Samples(x, y, weight=weight, levels=LEVELS)
    form, gains = trees.fit_with_gains("xgboost", train, f"trees=30 bins=255 {settings}")
    assert_same_margins(form, x, sorted(set(splits)), lambda rows: booster.inplace_predict(rows, predict_type="margin"))
    np.testing.assert_allclose(gains, list(booster.get_score(importance_type="total_gain").values()), rtol=1e-4)


def test_xgboost_loses_nothing_by_placing_its_bins_on_a_sample():
    x, y, _ = awkward_table("measurement", 60_000)
    x[100:140:4, 6], y[100:140:4] = 253, 9
    booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(x[:50_000], y[:50_000], feature_types=TYPES), 20)
    form = probe.fit("xgboost", probe.Samples(x[:50_000], y[:50_000], levels=LEVELS), "trees=20")
    ours, theirs = form.score(probe.Samples(x)), booster.inplace_predict(x)
    assert np.std((ours - y)[50_000:]) < 1.01 * np.std((theirs - y)[50_000:])
    assert ours[100:140:4].mean() > 5
