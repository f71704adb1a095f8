"""Trees agree with scikit-learn's, except where two splits tie."""

import json
import unittest

import numpy as np
from database import fetch_rows, load_table
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

# Each limit keeps the nodes large enough that ties are rare, so nearly the whole tree is compared.
SIZE_LIMITS = [
    {"max_depth": 4},
    {"min_samples_leaf": 40},
    {"min_samples_leaf": 0.03},
    {"min_samples_split": 200},
    {"max_leaf_nodes": 12},
    {"min_impurity_decrease": 0.01},
    {"ccp_alpha": 0.01},
]


def generate_data(class_count, weighted):
    """Returns features, target and weights. A `class_count` of 0 gives a regression target."""
    random = np.random.default_rng(class_count)
    features = random.normal(size=(2000, 5)).astype(np.float32)
    features[:, 4] = features[:, 4].round()
    signal = features[:, 0] * features[:, 1] + features[:, 2] + features[:, 4]
    target = signal + random.normal(size=2000)
    if class_count:
        target = np.digitize(target, np.linspace(-1, 1, class_count - 1))
    return features, target, random.uniform(0.1, 3, 2000) if weighted else np.ones(2000)


class DecisionTreeTest(unittest.TestCase):
    def compare_trees(self, data, is_classifier, options):
        """Compares the trees node by node, and returns the fraction of nodes that were compared.

        The subtrees below a tie, where the libraries choose different splits, are skipped.
        """
        features, target, weights = data
        estimator = DecisionTreeClassifier if is_classifier else DecisionTreeRegressor
        expected_tree = estimator(random_state=0, **options).fit(features, target, weights).tree_
        aggregate = "train_classifier" if is_classifier else "train_regressor"
        actual_nodes = fetch_rows(
            f"SELECT n.* FROM (SELECT dtree.{aggregate}(t, 'y', "
            f"'{json.dumps({**options, 'weight': 'w'})}') m FROM reference t) t, dtree.nodes(m) n"
        )
        compared_count = 0
        pending = [(0, 0)]
        while pending:
            actual_index, expected_index = pending.pop()
            node = actual_nodes[actual_index]
            compared_count += 1
            self.assertEqual(node["samples"], expected_tree.n_node_samples[expected_index])
            self.assert_close(node["weight"], expected_tree.weighted_n_node_samples[expected_index])
            self.assert_close(node["impurity"], expected_tree.impurity[expected_index])
            value = expected_tree.value[expected_index, 0]
            if is_classifier:
                by_label = sorted(node["probabilities"].items(), key=lambda item: float(item[0]))
                self.assert_close([probability for _, probability in by_label], value / value.sum())
            else:
                self.assert_close(node["predicted_value"], value[0])

            children = [
                expected_tree.children_left[expected_index],
                expected_tree.children_right[expected_index],
            ]
            self.assertEqual(node["feature"] is None, children[0] < 0)
            if node["feature"] is None:
                continue
            child_impurity = np.average(
                expected_tree.impurity[children],
                weights=expected_tree.weighted_n_node_samples[children],
            )
            self.assert_close(node["gain"], expected_tree.impurity[expected_index] - child_impurity)
            if node["feature"] == f"x{expected_tree.feature[expected_index]}" and np.isclose(
                float(node["threshold"]),
                expected_tree.threshold[expected_index],
                rtol=1e-6,
                atol=1e-7,
            ):
                pending += [(node["left_child"], children[0]), (node["right_child"], children[1])]
        return compared_count / expected_tree.node_count

    def assert_close(self, actual, expected):
        np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-9)

    def test_every_size_limit_matches_sklearn(self):
        for class_count, weighted in [(0, False), (0, True), (2, False), (2, True), (5, False)]:
            data = generate_data(class_count, weighted)
            load_table("reference", *data)
            for criterion in ["gini", "entropy"] if class_count else ["squared_error"]:
                for limit in SIZE_LIMITS:
                    with self.subTest(
                        class_count=class_count, weighted=weighted, criterion=criterion, **limit
                    ):
                        compared_fraction = self.compare_trees(
                            data, class_count > 0, {"criterion": criterion, **limit}
                        )
                        self.assertGreater(compared_fraction, 0.8)

    def test_balanced_class_weights_match_sklearn(self):
        data = generate_data(5, True)
        load_table("reference", *data)
        options = {"class_weight": "balanced", "max_depth": 4}
        self.assertEqual(self.compare_trees(data, True, options), 1)

    def test_public_datasets_match_sklearn(self):
        for name in ["wine", "breast_cancer", "digits", "diabetes"]:
            features, target = getattr(datasets, f"load_{name}")(return_X_y=True)
            data = features.astype(np.float32), target, np.ones(len(target))
            load_table("reference", *data)
            with self.subTest(name):
                compared_fraction = self.compare_trees(data, name != "diabetes", {"max_depth": 3})
                self.assertGreater(compared_fraction, 0.4)
