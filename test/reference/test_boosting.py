"""Ensembles agree with scikit-learn, where no binning or random draw differs."""

import json
import unittest

import numpy as np
from database import fetch_rows, load_table
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeRegressor
from test_trees import generate_data

TREE_LIMITS = {"max_leaf_nodes": 8, "min_samples_leaf": 30}
SHARED_OPTIONS = {**TREE_LIMITS, "learning_rate": 0.2, "early_stopping": False}
DTREE_OPTIONS = {
    **SHARED_OPTIONS,
    "method": "boost",
    "n_trees": 10,
    "l2": 1,
    "subsample": 1,
    "max_features": "all",
    "weight": "w",
}
MONOTONE_CONSTRAINTS = [1, -1, 1, 0, -1]


def generate_discrete_data(class_count, weighted=False):
    """Returns features with fewer distinct values than bins, and weights with a mean of 1."""
    features, target, weights = generate_data(class_count, weighted)
    return (features * 8).round(), target, weights / weights.mean()


def build_training_query(options, task="regressor"):
    return f"(SELECT dtree.train_{task}(t, 'y', '{json.dumps(options)}') m FROM reference t) m"


def predict_with_dtree(data, class_count=0, **options):
    load_table("reference", *data)
    model = build_training_query(
        {**DTREE_OPTIONS, **options}, "classifier" if class_count else "regressor"
    )
    call = "predict_proba(m, t, 1)" if class_count else "predict_value(m, t)"
    rows = fetch_rows(f"SELECT dtree.{call} AS p FROM reference t, {model} ORDER BY id")
    return np.array([row["p"] for row in rows])


def predict_with_sklearn(data, class_count=0, **options):
    estimator = HistGradientBoostingClassifier if class_count else HistGradientBoostingRegressor
    model = estimator(**{**SHARED_OPTIONS, "max_iter": 10, "l2_regularization": 1, **options})
    model.fit(*data)
    return model.predict_proba(data[0])[:, 1] if class_count else model.predict(data[0])


def compute_weighted_quantile(values, weights, quantile):
    order = np.argsort(values)
    return values[order][np.searchsorted(np.cumsum(weights[order]), quantile * weights.sum())]


def predict_quantile_by_definition(data, quantile):
    """Friedman's algorithm: fits a tree to the gradients, then takes each leaf's quantile."""
    features, target, weights = data
    scores = np.full(len(target), compute_weighted_quantile(target, weights, quantile))
    for _ in range(10):
        residuals = target - scores
        gradients = np.where(residuals == 0, 0, quantile - (residuals < 0))
        tree = DecisionTreeRegressor(random_state=0, **TREE_LIMITS)
        leaves = tree.fit(features, gradients, weights).apply(features)
        for leaf in np.unique(leaves):
            rows = leaves == leaf
            scores[rows] += 0.2 * compute_weighted_quantile(
                residuals[rows], weights[rows], quantile
            )
    return scores


def fit_monotone_tree(features, residuals, depth, low=-np.inf, high=np.inf):
    """Returns each row's leaf value, by brute force. Leaf values stay within low and high."""
    values = np.full(len(residuals), np.clip(residuals.mean(), low, high))
    min_loss, best_split = np.sum((residuals - values) ** 2) - 1e-9, None
    for column, direction in zip(
        features.T, MONOTONE_CONSTRAINTS if depth > 0 else [], strict=False
    ):
        for threshold in np.unique(column):
            is_left = column <= threshold
            if min(is_left.sum(), (~is_left).sum()) < TREE_LIMITS["min_samples_leaf"]:
                continue
            left, right = np.clip(
                [residuals[is_left].mean(), residuals[~is_left].mean()], low, high
            )
            loss = np.sum((residuals - np.where(is_left, left, right)) ** 2)
            if direction * (right - left) >= 0 and loss < min_loss:
                min_loss, best_split = loss, (is_left, direction, (left + right) / 2)
    if best_split is None:
        return values
    is_left, direction, midpoint = best_split
    for rows, side in [(is_left, -direction), (~is_left, direction)]:
        bounds = (midpoint if side > 0 else low, midpoint if side < 0 else high)
        values[rows] = fit_monotone_tree(features[rows], residuals[rows], depth - 1, *bounds)
    return values


def assert_close(actual, expected, tolerance=1e-6):
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


class GradientBoostingTest(unittest.TestCase):
    def test_log_loss_and_squared_error_match_sklearn(self):
        for class_count in [0, 2, 4]:
            for weighted in [False, True]:
                with self.subTest(class_count=class_count, weighted=weighted):
                    data = generate_discrete_data(class_count, weighted)
                    assert_close(
                        predict_with_dtree(data, class_count),
                        predict_with_sklearn(data, class_count),
                    )

    def test_poisson_loss_matches_sklearn(self):
        for weighted in [False, True]:
            features, target, weights = generate_discrete_data(0, weighted)
            data = features, np.floor(3 * np.exp(target / 9)), weights
            # dtree divides the Poisson loss by the mean target, which changes what l2 means.
            l2 = np.average(data[1], weights=weights)
            assert_close(
                predict_with_dtree(data, loss="poisson"),
                predict_with_sklearn(data, loss="poisson", l2_regularization=l2),
            )

    # Random weights prevent ties between splits. The unit tests cover unweighted rows.
    def test_absolute_error_and_quantile_match_the_definition(self):
        data = generate_discrete_data(0, True)
        for quantile, options in [
            (0.5, {"loss": "absolute_error"}),
            (0.8, {"loss": "quantile", "quantile": 0.8}),
        ]:
            with self.subTest(**options):
                assert_close(
                    predict_with_dtree(data, l2=0, **options),
                    predict_quantile_by_definition(data, quantile),
                    1e-12,
                )

    # Where a bound clamps a leaf, scikit-learn's gain is not the decrease of the loss, and it may
    # choose another split. No bound applies to the children of the root.
    def test_monotone_stumps_match_sklearn(self):
        options = {"max_leaf_nodes": 2}
        monotone = {f"x{i}": direction for i, direction in enumerate(MONOTONE_CONSTRAINTS)}
        for class_count in [0, 2]:
            data = generate_discrete_data(class_count)
            assert_close(
                predict_with_dtree(data, class_count, monotone=monotone, **options),
                predict_with_sklearn(
                    data, class_count, monotonic_cst=MONOTONE_CONSTRAINTS, **options
                ),
            )

    def test_monotone_bounds_match_brute_force(self):
        features, target, weights = generate_discrete_data(0)
        features[:, 4] *= -1
        expected = np.full(len(target), target.mean())
        for _ in range(10):
            expected += 0.2 * fit_monotone_tree(features, target - expected, 3)
        monotone = {f"x{i}": direction for i, direction in enumerate(MONOTONE_CONSTRAINTS)}
        data = features, target, weights
        assert_close(predict_with_dtree(data, l2=0, max_depth=3, monotone=monotone), expected)

    # On evenly spaced values, both libraries make bins of equal size.
    def test_max_bins_matches_sklearn(self):
        random = np.random.default_rng(0)
        features = np.column_stack([random.permutation(2000) % 40 for _ in range(3)])
        target = np.sin(features / 6).sum(axis=1) + random.normal(size=2000)
        data = features.astype(float), target, np.ones(2000)
        for max_bins in [2, 4, 8, 40]:
            with self.subTest(max_bins=max_bins):
                assert_close(
                    predict_with_dtree(data, max_bins=max_bins),
                    predict_with_sklearn(data, max_bins=max_bins),
                )


class RandomForestTest(unittest.TestCase):
    # Only x0 predicts the target, so a stump splits on it whenever it is among the features tried.
    def test_max_features_matches_sklearn(self):
        features = np.random.default_rng(0).normal(size=(100, 15)).astype(np.float32)
        target = np.sign(features[:, 0])
        load_table("reference", features, target, np.ones(100))
        for max_features in ["sqrt", 1, 0.5, 1.0]:
            with self.subTest(max_features=max_features):
                reference = RandomForestRegressor(1, max_features=max_features)
                expected = reference.fit(features, target).estimators_[0].max_features_ / 15
                options = {"method": "forest", "n_trees": 5000, "max_depth": 1, "weight": "w"}
                model = build_training_query({**options, "max_features": max_features})
                [row] = fetch_rows(
                    f"SELECT avg((feature = 'x0')::integer) AS fraction"
                    f" FROM {model}, dtree.nodes(m) WHERE node = 0"
                )
                # One feature more or fewer would change the fraction by 0.067.
                self.assertAlmostEqual(row["fraction"], expected, delta=0.025)
