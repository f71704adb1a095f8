"""Training one tree of depth 10, compared with one tree of each other library."""

import lightgbm
import xgboost
from harness import (
    CPU_COUNT,
    Database,
    Timer,
    make_timer,
    measure_interleaved,
    measure_seconds,
    print_heading,
    report_speedup,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tables import Workload, encode_categories, filter_available, to_row_major

MAX_DEPTH = 10
WIDE = Workload("wide", "y", is_classification=True)
WIDE_VALUES = Workload("wide_values", "y", is_classification=False)
WORKLOADS = [
    WIDE,
    WIDE_VALUES,
    Workload("wide_noise", "y", is_classification=True),
    Workload("wide_small", "y", is_classification=True),
    Workload("covertype_binary", "is_lodgepole", is_classification=True),
    Workload("flights", "arr_delay", is_classification=False, exclude=("arr_time",)),
]


def make_lightgbm_timer(
    features: object, target: object, objective: str, **extra_options: int
) -> Timer:
    options = {
        "objective": objective,
        "max_depth": MAX_DEPTH,
        "num_leaves": 2**MAX_DEPTH,
        "min_data_in_leaf": 1,
        "num_threads": CPU_COUNT,
        # This skips LightGBM's trial of both histogram layouts, which does not pay off for one tree.
        "force_col_wise": True,
        "verbose": -1,
        **extra_options,
    }
    return make_timer(lambda: lightgbm.train(options, lightgbm.Dataset(features, target), 1))


def compare_workload(db: Database, workload: Workload) -> None:
    features, target = workload.load_data(db)
    features = to_row_major(features)
    training = workload.format_training_query({"max_depth": MAX_DEPTH})
    dtree_seconds, lightgbm_seconds = measure_interleaved(
        db.make_timer(f"CREATE TABLE models AS {training}", "DROP TABLE IF EXISTS models"),
        make_lightgbm_timer(
            features, target, "binary" if workload.is_classification else "regression"
        ),
    )
    report_speedup(
        f"`{workload.table}`",
        dtree_seconds,
        "LightGBM",
        lightgbm_seconds,
        2 if workload is WIDE else 1,
    )

    xgboost_options = {
        "objective": "binary:logistic" if workload.is_classification else "reg:squarederror",
        "max_depth": MAX_DEPTH,
        "nthread": CPU_COUNT,
    }
    xgboost_seconds = measure_seconds(
        lambda: xgboost.train(
            xgboost_options, xgboost.QuantileDMatrix(features, target, enable_categorical=True), 1
        ),
        run_count=3,
    )
    report_speedup(f"`{workload.table}`", dtree_seconds, "XGBoost", xgboost_seconds)
    if workload.table not in ("wide_values", "wide_noise"):
        encoded = encode_categories(features) if hasattr(features, "dtypes") else features
        tree = DecisionTreeClassifier if workload.is_classification else DecisionTreeRegressor
        sklearn_seconds = measure_seconds(
            lambda: tree(max_depth=MAX_DEPTH).fit(encoded, target), run_count=3
        )
        report_speedup(
            f"`{workload.table}`",
            dtree_seconds,
            "scikit-learn",
            sklearn_seconds,
            40 if workload is WIDE else None,
        )
    if workload is WIDE:
        dtree_seconds = db.measure_seconds(f"INSERT INTO models {training}")
        report_speedup(
            "`wide`, as `INSERT ... SELECT`", dtree_seconds, "LightGBM", lightgbm_seconds, 1
        )


def run(db: Database) -> None:
    print_heading("Training a tree of depth 10")
    for workload in filter_available(db, WORKLOADS):
        compare_workload(db, workload)
