"""evaluate, threshold_curve and pruning agree with scikit-learn."""

import re
import unittest

import numpy as np
from database import fetch_rows, load_table, run_sql
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from test_trees import generate_data

PARALLEL_SETTINGS = "SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;"


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-9)


def train_model(aggregate, options, condition="true"):
    run_sql("DROP TABLE IF EXISTS fitted_model")
    run_sql(
        f"CREATE TABLE fitted_model AS SELECT dtree.{aggregate}(t, 'y', '{options}') AS model"
        f" FROM reference t WHERE {condition}"
    )


def evaluate_in_parallel():
    """Sets a tenth of the odd rows' targets to NULL, and evaluates those rows in parallel."""
    run_sql("UPDATE reference SET y = NULL WHERE id % 20 = 1; DROP TABLE IF EXISTS evaluation")
    plan = run_sql(
        f"{PARALLEL_SETTINGS} EXPLAIN (ANALYZE, TIMING OFF) CREATE TABLE evaluation AS"
        " SELECT dtree.evaluate((TABLE fitted_model), t) AS e FROM reference t WHERE id % 2 = 1"
    )
    assert re.search("Workers Launched: [1-9].*Partial Aggregate", plan, re.DOTALL), plan
    return fetch_rows("TABLE evaluation")[0]["e"]


def predict_test_rows(expressions):
    return fetch_rows(
        f"SELECT y, {expressions} FROM reference t, fitted_model WHERE id % 2 = 1 AND y IS NOT NULL"
    )


class EvaluationTest(unittest.TestCase):
    def test_classification_metrics_match_sklearn(self):
        # With 5 classes, the last class is absent from the training rows.
        for class_count in (2, 3, 5):
            load_table("reference", *generate_data(class_count, False))
            train_model("train_classifier", '{"max_depth": 5}', "id % 2 = 0 AND y < 4")
            result = evaluate_in_parallel()
            rows = predict_test_rows(
                "dtree.predict(model, t, 0) AS label, dtree.predict_proba(model, t) AS probabilities"
            )
            y_true, y_pred = ([row[name] for row in rows] for name in ("y", "label"))
            labels = [str(label) for label in range(class_count)]
            probabilities = np.array(
                [[row["probabilities"].get(name, 0) for name in labels] for row in rows]
            )

            self.assertEqual((result["rows"], result["rows_skipped"]), (900, 100))
            assert_close(result["accuracy"], metrics.accuracy_score(y_true, y_pred))
            assert_close(
                result["balanced_accuracy"], metrics.balanced_accuracy_score(y_true, y_pred)
            )
            assert_close(
                result["log_loss"], metrics.log_loss(y_true, probabilities, eps=np.finfo(float).eps)
            )
            scores = probabilities[:, 1] if class_count == 2 else probabilities
            assert_close(
                result["roc_auc"], metrics.roc_auc_score(y_true, scores, multi_class="ovr")
            )
            if class_count == 2:
                assert_close(result["brier"], metrics.brier_score_loss(y_true, scores))
            self.assertEqual(
                [[result["confusion"][true][predicted] for predicted in labels] for true in labels],
                metrics.confusion_matrix(y_true, y_pred).tolist(),
            )
            by_class = metrics.precision_recall_fscore_support(y_true, y_pred, zero_division=0)
            for metric, expected in zip(
                ("precision", "recall", "f1", "support"), by_class, strict=True
            ):
                assert_close([result["classes"][name][metric] or 0 for name in labels], expected)

    def test_regression_metrics_match_sklearn(self):
        load_table("reference", *generate_data(0, False))
        train_model("train_regressor", '{"max_depth": 5}', "id % 2 = 0")
        result = evaluate_in_parallel()
        rows = predict_test_rows("dtree.predict_value(model, t) AS value")
        pairs = [[row[name] for row in rows] for name in ("y", "value")]
        assert_close(result["mse"], metrics.mean_squared_error(*pairs))
        assert_close(result["rmse"], metrics.mean_squared_error(*pairs) ** 0.5)
        assert_close(result["mae"], metrics.mean_absolute_error(*pairs))
        assert_close(result["r2"], metrics.r2_score(*pairs))

    def test_threshold_curve_matches_roc_curve(self):
        features, target, _ = data = generate_data(2, False)
        load_table("reference", *data)
        curve = fetch_rows(
            "SELECT * FROM unnest((SELECT dtree.threshold_curve(x4, y = 1) FROM reference))"
        )[::-1]
        fpr, tpr, thresholds = metrics.roc_curve(target, features[:, 4], drop_intermediate=False)
        assert_close([point["threshold"] for point in curve], thresholds[1:])
        assert_close([point["tp"] / (point["tp"] + point["fn"]) for point in curve], tpr[1:])
        assert_close([point["fp"] / (point["fp"] + point["tn"]) for point in curve], fpr[1:])


class PruningTest(unittest.TestCase):
    def test_pruning_path_and_pruned_trees_match_sklearn(self):
        for class_count, weighted in [(0, False), (0, True), (3, True)]:
            data = generate_data(class_count, weighted)
            load_table("reference", *data)
            aggregate = "train_classifier" if class_count else "train_regressor"
            train_model(aggregate, '{"min_samples_leaf": 30, "weight": "w"}')
            estimator = DecisionTreeClassifier if class_count else DecisionTreeRegressor
            expected_path = estimator(min_samples_leaf=30).cost_complexity_pruning_path(*data)
            actual_path = fetch_rows("SELECT p.* FROM fitted_model, dtree.pruning_path(model) p")
            assert_close([entry["ccp_alpha"] for entry in actual_path], expected_path.ccp_alphas)
            assert_close([entry["impurity"] for entry in actual_path], expected_path.impurities)

            for entry in actual_path[3::8]:
                alpha = entry["ccp_alpha"] * 1.000001
                tree = estimator(min_samples_leaf=30, ccp_alpha=alpha).fit(*data)
                self.assertEqual(entry["leaves"], tree.get_n_leaves())
                rows = fetch_rows(
                    f"SELECT dtree.predict((SELECT dtree.prune(model, {alpha}) FROM fitted_model), t,"
                    " NULL::float8) AS value FROM reference t ORDER BY id"
                )
                assert_close([row["value"] for row in rows], tree.predict(data[0]))
