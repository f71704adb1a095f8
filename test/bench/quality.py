"""Test loss of a tree with default options, compared with a tuned scikit-learn tree."""

import statistics

import numpy as np
from harness import CPU_COUNT, Database, format_target, print_heading, print_row, report_ratio
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tables import TrainTestSplit, Workload, encode_categories, filter_available

WORKLOADS = [
    Workload("wdbc", "diagnosis", is_classification=True, exclude=("id",)),
    Workload("titanic", "survived", is_classification=True),
    Workload("german_credit", "class", is_classification=True),
    Workload("telco_churn", "churn", is_classification=True),
    Workload("adult", "income", is_classification=True, exclude=("is_test",)),
    Workload("letter", "letter", is_classification=True),
    Workload("auto_mpg", "mpg", is_classification=False),
    Workload("california_housing", "median_house_value", is_classification=False),
    Workload(
        "bike_hour", "cnt", is_classification=False, exclude=("instant", "casual", "registered")
    ),
    Workload("flights", "arr_delay", is_classification=False, exclude=("arr_time",)),
]
PARAMETER_GRID = {"min_samples_leaf": [1, 5, 20, 100], "max_depth": [3, 5, 10, None]}


def make_grid_search(workload: Workload) -> GridSearchCV:
    tree = DecisionTreeClassifier if workload.is_classification else DecisionTreeRegressor
    # The folds are shuffled, because several of the tables are sorted.
    folds = (StratifiedKFold if workload.is_classification else KFold)(
        5, shuffle=True, random_state=0
    )
    return GridSearchCV(tree(random_state=0), PARAMETER_GRID, cv=folds, n_jobs=CPU_COUNT)


def compute_losses(db: Database, workload: Workload, offset: int) -> tuple[float, float]:
    """Returns the error rate or RMSE of dtree and of scikit-learn."""
    split = TrainTestSplit(db, workload, offset)
    split.train({})
    dtree_score = split.compute_test_metric(
        f"dtree.evaluate(model, t) -> '{'accuracy' if workload.is_classification else 'rmse'}'"
    )
    features, target, test_features, test_target = split.load_data()
    search = make_grid_search(workload).fit(encode_categories(features), target)
    residuals = search.predict(encode_categories(test_features)) - test_target
    if workload.is_classification:
        return 1 - dtree_score, float(np.mean(residuals != 0))
    return dtree_score, float(np.sqrt(np.mean(residuals**2)))


def run(db: Database) -> None:
    print_heading("Test loss with default options")
    workloads = filter_available(db, WORKLOADS)
    ratios = []
    for workload in workloads:
        dtree_loss, sklearn_loss = compute_losses(db, workload, 0)
        ratios.append(dtree_loss / sklearn_loss)
        report_ratio(f"`{workload.table}`", dtree_loss, "tuned scikit-learn", sklearn_loss, 1.1, "")
    if not workloads:
        return
    other_split_ratios = [
        np.divide(*compute_losses(db, workload, offset))
        for workload in workloads
        for offset in (2, 4)
    ]
    for name, values in (
        ("geometric mean", ratios),
        ("geometric mean on two other splits", other_split_ratios),
    ):
        mean = statistics.geometric_mean(values)
        print_row(name, "", "", "", f"{mean:.3f}x", format_target("at most 0.97x", mean <= 0.97))
