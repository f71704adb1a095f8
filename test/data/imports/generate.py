"""Writes small models of the installed XGBoost and LightGBM, with those libraries' predictions.

Run it once in each environment, from this directory. The test rows have values at and next to the
split thresholds.
"""

import json
import lzma
import re
import tempfile
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost

Case = dict[str, Any]
RANDOM = np.random.default_rng(0)
ROW_COUNT = 400
FRAME = pd.DataFrame(
    {
        "a": RANDOM.normal(size=ROW_COUNT),
        "b": RANDOM.integers(-2, 3, ROW_COUNT).astype(float),
        "c": np.where(RANDOM.random(ROW_COUNT) < 0.2, np.nan, RANDOM.normal(size=ROW_COUNT)),
        "kind": pd.Categorical(RANDOM.choice(list("wxyzé"), ROW_COUNT), list("zyxwé")),
    }
)
FRAME.loc[::9, "kind"] = np.nan
SIGNAL = FRAME.a + FRAME.b.abs() + FRAME.c.fillna(2) + 2 * FRAME.kind.isin(["x", "é"]) - 2
CATEGORY_OPTIONS = {"categories": {"kind": list(FRAME.kind.cat.categories)}}
TARGETS = {
    "continuous": SIGNAL,
    "count": np.floor(np.exp(SIGNAL / 3)) + 1,
    "binary": (SIGNAL > 0).astype(int),
    "multiclass": pd.Series(np.digitize(SIGNAL, [-0.5, 1])),
}


def make_boundary_rows(thresholds: list[float]) -> pd.DataFrame:
    values = [0, -2, -2, 1e-36, -1e-36, np.nan, 1e30]
    for threshold in (t for t in thresholds if abs(t) < 1e30):
        rounded = np.float32(threshold)
        below = float(np.nextafter(rounded, np.float32(-np.inf)))
        midpoint = (below + float(rounded)) / 2
        values += [
            threshold,
            np.nextafter(threshold, 9),
            below,
            midpoint,
            np.nextafter(midpoint, -9),
        ]
    rows = FRAME.sample(120, random_state=1).reset_index(drop=True)
    for name in "abc":
        rows.loc[20:, name] = RANDOM.choice(values, 100)
    return rows


def make_case(
    model: str, rows: pd.DataFrame, outputs: dict[str, np.ndarray], **options: Any
) -> Case:
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")
    output_lists = {name: array.reshape(len(rows), -1).tolist() for name, array in outputs.items()}
    output_lists["contributions"] = output_lists["contributions"][:8]
    return {"model": model, "options": options, "rows": records, **output_lists}


def make_xgboost_case(
    target: str, early_stopping: bool = False, missing: float = np.nan, **parameters: Any
) -> Case:
    def make_matrix(rows: pd.DataFrame, label: object = None) -> xgboost.DMatrix:
        return xgboost.DMatrix(rows, label, missing=missing, enable_categorical=True)

    parameters = {"tree_method": "hist", "max_depth": 3, "max_cat_to_onehot": 1, **parameters}
    stopping_arguments: dict[str, Any] = {}
    if early_stopping:
        evals = [(make_matrix(FRAME, TARGETS[target].to_numpy()[::-1]), "other")]
        stopping_arguments = {"evals": evals, "early_stopping_rounds": 2, "verbose_eval": False}
    booster = xgboost.train(
        parameters, make_matrix(FRAME, TARGETS[target]), 4, **stopping_arguments
    )
    with tempfile.TemporaryDirectory() as directory:
        booster.save_model(f"{directory}/model.json")
        model = Path(f"{directory}/model.json").read_text()
    splits = re.findall(r'"split_conditions":(\[.*?\])', model)
    rows = make_boundary_rows([t for text in splits for t in json.loads(text)])
    iteration_range = (0, booster.best_iteration + 1 if early_stopping else 0)
    outputs = {
        "predicted": booster.predict(make_matrix(rows), iteration_range=iteration_range),
        "raw": booster.predict(
            make_matrix(rows), iteration_range=iteration_range, output_margin=True
        ),
        "contributions": booster.predict(
            make_matrix(rows), iteration_range=iteration_range, pred_contribs=True
        ),
    }
    options: dict[str, Any] = {} if '"cats"' in model else {**CATEGORY_OPTIONS}
    if early_stopping:
        options["n_trees"] = booster.best_iteration + 1
    return make_case(
        model, rows, outputs, **options, missing=None if np.isnan(missing) else missing
    )


def make_lightgbm_case(
    target: str, use_codes: bool = False, ordered: bool = False, **parameters: Any
) -> Case:
    def encode_categories(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(kind=rows.kind.cat.codes.replace(-1, np.nan)) if use_codes else rows

    parameters = {"num_leaves": 8, "min_data_per_group": 5, "verbose": -1, **parameters}
    training = lightgbm.Dataset(
        encode_categories(FRAME), TARGETS[target], categorical_feature=[] if ordered else ["kind"]
    )
    booster = lightgbm.train(parameters, training, 4)
    model = booster.model_to_string()
    splits = re.findall(r"^threshold=(.*)$", model, re.MULTILINE)
    rows = encode_categories(
        make_boundary_rows([float(t) for text in splits for t in text.split()])
    )
    outputs = {
        "predicted": np.asarray(booster.predict(rows)),
        "raw": np.asarray(booster.predict(rows, raw_score=True)),
        "contributions": np.asarray(booster.predict(rows, pred_contrib=True)),
    }
    return make_case(model, rows, outputs, **(CATEGORY_OPTIONS if ordered else {}))


def save_cases(library: Any, cases: dict[str, Case]) -> None:
    name = f"{library.__name__}-{'.'.join(library.__version__.split('.')[:2])}.json.xz"
    Path(name).write_bytes(lzma.compress(json.dumps(cases).encode()))


XGBOOST_OBJECTIVES = {
    "continuous": ["reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror"],
    "count": ["count:poisson", "reg:gamma", "reg:tweedie", "reg:squaredlogerror", "survival:cox"],
    "binary": ["binary:logistic", "binary:logitraw", "reg:logistic", "rank:pairwise"],
}
LIGHTGBM_OBJECTIVES = {
    "continuous": ["regression", "regression_l1", "huber", "fair", "quantile"],
    "count": ["poisson", "gamma", "tweedie", "mape"],
    "binary": ["binary", "cross_entropy"],
}

if __name__ == "__main__":
    multiclass_parameters = {"objective": "multi:softprob", "num_class": 3}
    save_cases(
        xgboost,
        {
            **{
                objective: make_xgboost_case(target, objective=objective)
                for target, objectives in XGBOOST_OBJECTIVES.items()
                for objective in objectives
            },
            "classes": make_xgboost_case("multiclass", False, np.nan, **multiclass_parameters),
            "forest": make_xgboost_case(
                "multiclass",
                True,
                np.nan,
                num_parallel_tree=3,
                subsample=0.6,
                **multiclass_parameters,
            ),
            "best iteration": make_xgboost_case("continuous", True),
            "missing": make_xgboost_case("continuous", missing=-2),
            "base score": make_xgboost_case("binary", objective="binary:logistic", base_score=0.2),
            "dart": make_xgboost_case("continuous", booster="dart", rate_drop=0.5),
            "pruned": make_xgboost_case("continuous", tree_method="approx", gamma=30),
        },
    )
    save_cases(
        lightgbm,
        {
            **{
                objective: make_lightgbm_case(target, objective=objective)
                for target, objectives in LIGHTGBM_OBJECTIVES.items()
                for objective in objectives
            },
            "classes": make_lightgbm_case("multiclass", objective="multiclass", num_class=3),
            "forest": make_lightgbm_case(
                "binary", objective="binary", boosting="rf", bagging_freq=1, bagging_fraction=0.6
            ),
            "sigmoid": make_lightgbm_case("binary", objective="binary", sigmoid=0.5),
            "zero as missing": make_lightgbm_case("continuous", zero_as_missing=True),
            "no missing": make_lightgbm_case("continuous", use_missing=False),
            "ordered": make_lightgbm_case("continuous", ordered=True),
            "codes": make_lightgbm_case("continuous", use_codes=True),
            "dart": make_lightgbm_case("continuous", boosting="dart", drop_rate=0.5),
            "one leaf": make_lightgbm_case("continuous", min_gain_to_split=1e9),
        },
    )
