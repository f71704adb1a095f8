"""Ensembles with default options, compared with the other libraries at their defaults."""

import statistics
import time
from functools import partial

import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from harness import (
    CPU_COUNT,
    Database,
    format_target,
    measure_seconds,
    print_heading,
    print_row,
    report_ratio,
    report_speedup,
)
from quality import WORKLOADS
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from tables import TrainTestSplit, encode_categories, filter_available

# Each method's baseline library, and the target for the geometric mean of the loss ratios.
BASELINES = {"forest": ("scikit-learn", 0.97), "boost": ("CatBoost", 1.0)}


def compute_dtree_loss(split: TrainTestSplit) -> float:
    """Returns the log loss, with probabilities clipped at 0.001, or the RMSE."""
    if not split.workload.is_classification:
        return split.compute_test_metric("dtree.evaluate(model, t) -> 'rmse'")
    probability = f"dtree.predict_proba(model, t, {split.workload.target})"
    return split.compute_test_metric(f"avg(-ln(greatest(0.001, least(0.999, {probability}))))")


def measure_baseline(split: TrainTestSplit, method: str) -> tuple[float, float]:
    """Returns the test loss and the training seconds of the baseline library for `method`."""
    features, target, test_features, test_target = split.load_data()
    is_classification = split.workload.is_classification
    if method == "forest":
        forest = RandomForestClassifier if is_classification else RandomForestRegressor
        model = forest(n_jobs=CPU_COUNT, random_state=0)
    else:
        model = (CatBoostClassifier if is_classification else CatBoostRegressor)(
            cat_features=list(features.select_dtypes("category")),
            thread_count=CPU_COUNT,
            verbose=False,
            allow_writing_files=False,
        )
    features, test_features = encode_categories(features), encode_categories(test_features)
    start = time.perf_counter()
    model.fit(features, target)
    elapsed = time.perf_counter() - start
    if not is_classification:
        return float(np.sqrt(np.mean((model.predict(test_features) - test_target) ** 2))), elapsed
    probabilities = model.predict_proba(test_features)[np.arange(len(test_target)), test_target]
    return float(np.mean(-np.log(np.clip(probabilities, 0.001, 0.999)))), elapsed


def compare_method(db: Database, method: str) -> None:
    library, max_ratio = BASELINES[method]
    ratios = []
    dtree_seconds = baseline_seconds = 0.0
    for workload in filter_available(db, WORKLOADS):
        split = TrainTestSplit(db, workload)
        dtree_seconds += measure_seconds(partial(split.train, {"method": method}), run_count=1)
        baseline_loss, elapsed = measure_baseline(split, method)
        baseline_seconds += elapsed
        dtree_loss = compute_dtree_loss(split)
        ratios.append(dtree_loss / baseline_loss)
        report_ratio(f"{method}, `{workload.table}`", dtree_loss, library, baseline_loss, None, "")
    if ratios:
        mean = statistics.geometric_mean(ratios)
        target = format_target(f"at most {max_ratio:g}x", mean <= max_ratio)
        print_row(f"{method}, geometric mean", "", library, "", f"{mean:.3f}x", target)
        report_speedup(
            f"{method}, total training time",
            dtree_seconds,
            library,
            baseline_seconds,
            5 if method == "boost" else None,
        )


def run(db: Database) -> None:
    print_heading("Ensembles with default options")
    for method in BASELINES:
        compare_method(db, method)
