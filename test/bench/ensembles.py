"""Forests and boosting at matching settings. Every fifth row is held out to compare quality."""

import itertools
import time
from collections.abc import Callable
from functools import partial

import daal4py
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from harness import (
    CPU_COUNT,
    Database,
    format_target,
    measure_interleaved,
    measure_seconds,
    print_heading,
    print_row,
    report_speedup,
)
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from tables import TrainTestSplit, Workload, encode_categories, filter_available, to_row_major
from training import WIDE, WORKLOADS

FOREST_OPTIONS: dict[str, object] = {
    "method": "forest",
    "min_samples_leaf": 5,
    "max_features": "sqrt",
}
BOOST_OPTIONS: dict[str, object] = {
    "method": "boost",
    "n_trees": 100,
    "max_leaf_nodes": 31,
    "learning_rate": 0.1,
    "min_samples_leaf": 20,
    "l2": 0,
    "max_features": "all",
    "subsample": 1,
    "early_stopping": False,
}
SEEDS = itertools.count()
# A trainer fits another library's model and returns a function that predicts for new rows.
Predictor = Callable[[pd.DataFrame], np.ndarray]
Trainer = Callable[[Workload, pd.DataFrame, pd.Series], Predictor]


def train_lightgbm(workload: Workload, features: pd.DataFrame, target: pd.Series) -> Predictor:
    options = {"objective": "binary" if workload.is_classification else "l2", "verbose": -1}
    model = lightgbm.train(
        {**options, "num_threads": CPU_COUNT}, lightgbm.Dataset(features, target)
    )
    return lambda rows: np.asarray(model.predict(rows))


def train_xgboost(workload: Workload, features: pd.DataFrame, target: pd.Series) -> Predictor:
    options = {
        "objective": "binary:logistic" if workload.is_classification else "reg:squarederror",
        "grow_policy": "lossguide",
        "max_leaves": 31,
        "max_depth": 0,
        "eta": 0.1,
        "nthread": CPU_COUNT,
    }
    rows = xgboost.QuantileDMatrix(features, target, enable_categorical=True)
    model = xgboost.train(options, rows, 100)
    return lambda rows: np.asarray(model.inplace_predict(rows))


def train_onedal_boosting(
    workload: Workload, features: pd.DataFrame, target: pd.Series
) -> Predictor:
    """oneDAL has no limit on leaves, so this uses depth 5, which allows 32."""
    options = {"fptype": "float", "maxIterations": 100, "maxTreeDepth": 5, "shrinkage": 0.1}
    column = np.asarray(target, "float32").reshape(-1, 1)
    if not workload.is_classification:
        model = daal4py.gbt_regression_training(**options).compute(features, column).model
        predict = daal4py.gbt_regression_prediction(fptype="float")
        return lambda rows: np.asarray(predict.compute(rows, model).prediction[:, 0])
    model = daal4py.gbt_classification_training(2, **options).compute(features, column).model
    return make_onedal_predictor(daal4py.gbt_classification_prediction, model)


def make_onedal_predictor(algorithm: type, model: object) -> Predictor:
    predict = algorithm(2, fptype="float", resultsToEvaluate="computeClassProbabilities")
    return lambda rows: np.asarray(predict.compute(rows, model).probabilities[:, 1])


def train_onedal_forest(_: Workload, features: pd.DataFrame, target: pd.Series) -> Predictor:
    training = daal4py.decision_forest_classification_training(
        2,
        fptype="float",
        method="hist",
        nTrees=100,
        minObservationsInLeafNode=5,
        maxBins=256,
        engine=daal4py.engines_mt2203(seed=next(SEEDS)),
    )
    model = training.compute(features, np.asarray(target, "float32").reshape(-1, 1)).model
    return make_onedal_predictor(daal4py.decision_forest_classification_prediction, model)


def train_sklearn_forest(_: Workload, features: pd.DataFrame, target: pd.Series) -> Predictor:
    model = RandomForestClassifier(min_samples_leaf=5, n_jobs=CPU_COUNT).fit(features, target)
    return lambda rows: np.asarray(model.set_params(n_jobs=1).predict_proba(rows)[:, 1])


def compare_training(
    split: TrainTestSplit,
    options: dict[str, object],
    trainers: dict[str, Trainer],
    round_count: int,
) -> None:
    """Reports training time and test quality, as the mean over rounds with different seeds."""
    workload = split.workload
    name = f"{options['method']}, `{workload.table}`"
    metric = "roc_auc" if workload.is_classification else "rmse"
    features, target, test_features, test_target = split.load_data()
    scores: dict[str, list[float]] = {library: [] for library in ("dtree", *trainers)}

    def time_dtree() -> float:
        elapsed = measure_seconds(
            lambda: split.train({**options, "seed": len(scores["dtree"])}), run_count=1
        )
        scores["dtree"].append(split.compute_test_metric(f"dtree.evaluate(model, t) -> '{metric}'"))
        return elapsed

    def time_library(library: str) -> float:
        encode = (
            encode_categories if trainers[library] is train_onedal_boosting else lambda frame: frame
        )
        training_rows, test_rows = (
            to_row_major(encode(features)),
            to_row_major(encode(test_features)),
        )
        start = time.perf_counter()
        predict = trainers[library](workload, training_rows, target)
        elapsed = time.perf_counter() - start
        predicted = predict(test_rows)
        scores[library].append(
            roc_auc_score(test_target, predicted)
            if workload.is_classification
            else np.sqrt(np.mean((predicted - test_target) ** 2))
        )
        return elapsed

    dtree_seconds, *times = measure_interleaved(
        time_dtree,
        *(partial(time_library, library) for library in trainers),
        round_count=round_count,
    )
    dtree_score = np.mean(scores["dtree"])
    for library, library_seconds in zip(trainers, times, strict=True):
        has_target = (
            library_seconds == min(times)
            and workload.table != "wide_small"
            and library != "scikit-learn"
        )
        report_speedup(name, dtree_seconds, library, library_seconds, 2 if has_target else None)
        library_score = np.mean(scores[library])
        is_no_worse = (
            dtree_score >= library_score - 0.002
            if workload.is_classification
            else dtree_score <= library_score * 1.002
        )
        print_row(
            f"test {metric}",
            f"{dtree_score:.4f}",
            library,
            f"{library_score:.4f}",
            "",
            format_target("no worse", is_no_worse),
        )


def run(db: Database) -> None:
    print_heading("Training ensembles of 100 trees")
    forest_split = TrainTestSplit(db, WIDE, row_limit=125_000)
    # oneDAL counts a row that the bootstrap draws twice as two rows, so its minimum leaf size of 5
    # corresponds to dtree's 3.
    compare_training(
        forest_split, {**FOREST_OPTIONS, "min_samples_leaf": 3}, {"oneDAL": train_onedal_forest}, 9
    )
    compare_training(forest_split, FOREST_OPTIONS, {"scikit-learn": train_sklearn_forest}, 9)
    boosters: dict[str, Trainer] = {
        "LightGBM": train_lightgbm,
        "XGBoost": train_xgboost,
        "oneDAL": train_onedal_boosting,
    }
    for workload in filter_available(db, WORKLOADS):
        if workload.table in ("wide", "wide_small", "covertype_binary", "flights"):
            compare_training(TrainTestSplit(db, workload), BOOST_OPTIONS, boosters, 3)
