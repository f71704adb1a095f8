"""Compares a tree with logistic regression on the tutorial's split of the breast cancer data."""

import numpy as np
from harness import Database, print_heading, report_ratio
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import Workload


def run(db: Database) -> None:
    print_heading("A tree compared with a linear model")
    features, target = load_breast_cancer(return_X_y=True)
    is_test = np.arange(1, len(target) + 1) % 5 == 0
    linear = make_pipeline(StandardScaler(), LogisticRegression())
    linear_accuracy = linear.fit(features[~is_test], target[~is_test]).score(
        features[is_test], target[is_test]
    )

    columns = ", ".join(f"x{i} real" for i in range(features.shape[1]))
    db.execute(f"CREATE TEMP TABLE tumours (id integer, {columns}, y integer)")
    with db.connection.cursor().copy("COPY tumours FROM STDIN") as copy:
        for i, values in enumerate(features):
            copy.write_row([i + 1, *values, target[i]])
    workload = Workload("(SELECT * FROM tumours WHERE id % 5 <> 0)", "y", is_classification=True)
    tree_accuracy = db.fetch_float(
        f"SELECT dtree.evaluate(({workload.format_training_query({})}), t) -> 'accuracy'"
        " FROM tumours t WHERE id % 5 = 0"
    )
    report_ratio(
        "accuracy, breast cancer", tree_accuracy, "logistic regression", linear_accuracy, None, ""
    )
