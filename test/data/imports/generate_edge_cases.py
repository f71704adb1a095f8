"""Writes models that exercise version-specific parts of the file formats, with their predictions.

Usage: generate_edge_cases.py xgboost|lightgbm

Run it once in each environment. The output goes to edge_cases/LIBRARY-VERSION.json.xz. It must
run on the old Python versions that old releases of XGBoost require.
"""

import base64
import importlib
import json
import lzma
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

LIBRARY: Any = importlib.import_module(sys.argv[1])
VERSION = tuple(int(part) for part in LIBRARY.__version__.split(".")[:2])
RANDOM = np.random.RandomState(3)
ROW_COUNT = 300
FRAME = pd.DataFrame({"x": RANDOM.normal(size=ROW_COUNT), "flag": RANDOM.randint(0, 2, ROW_COUNT)})
TARGET = 2 * FRAME.x + FRAME.flag + RANDOM.normal(size=ROW_COUNT)
CASES = {}


def add_case(name: str, model: Any, frame: Any, expected: Any, suffix: str) -> None:
    """Stores the file that save_model writes, and `expected` for the first rows of `frame`."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / f"model.{suffix}"
        model.save_model(str(path))
        content = path.read_bytes()
    CASES[f"{name}.{suffix}"] = {
        "file": base64.b64encode(content).decode(),
        "rows": json.loads(frame.head(40).to_json(orient="records", double_precision=15)),
        "expected": np.asarray(expected)[:40].tolist(),
    }


def add_xgboost_case(name: str, model: Any, frame: Any, expected: Any) -> None:
    for suffix in ["json", "ubj"] if VERSION >= (1, 6) else ["json"]:
        add_case(name, model, frame, expected, suffix)


def add_booster_case(name: str, frame: Any, target: Any, **parameters: Any) -> None:
    is_categorical = any(str(dtype) == "category" for dtype in frame.dtypes)
    flags = {"enable_categorical": True} if is_categorical else {}
    matrix = LIBRARY.DMatrix(frame, target, **flags)
    booster = LIBRARY.train({"max_depth": 2, "nthread": 1, **parameters}, matrix, 3)
    # A new matrix bypasses the predictions that training cached.
    add_xgboost_case(name, booster, frame, booster.predict(LIBRARY.DMatrix(frame, **flags)))


def make_category_column(categories: Any, ordered: bool = False) -> Any:
    codes = RANDOM.randint(0, len(categories), ROW_COUNT)
    return pd.Categorical.from_codes(codes, categories, ordered=ordered)


def add_xgboost_1_cases() -> None:
    array = FRAME.to_numpy()
    frame = FRAME.set_axis(["f0", "f1"], axis=1)
    options = {"max_depth": 2, "n_jobs": 1}
    add_booster_case("logitraw", frame, TARGET > 0, objective="binary:logitraw", base_score=0.3)
    add_booster_case(
        "tiny base score", frame, TARGET > 0, objective="reg:logistic", base_score=1e-9
    )
    forest = LIBRARY.XGBRFRegressor(n_estimators=6, **options).fit(array, TARGET)
    add_xgboost_case("forest", forest, frame, forest.predict(array))
    classes = np.digitize(TARGET, [-1, 1])
    for name, target in (("forest regressor", TARGET), ("forest classifier", classes)):
        estimator = LIBRARY.XGBClassifier if target is classes else LIBRARY.XGBRegressor
        model = estimator(n_estimators=30, num_parallel_tree=3, subsample=0.7, **options)
        validation = [(array[:100], target[:100]), (array[:30], np.roll(target[:30], 1))]
        model.fit(array, target, eval_set=validation, early_stopping_rounds=2, verbose=False)
        predict = model.predict_proba if target is classes else model.predict
        add_xgboost_case(f"early-stopped {name}", model, frame, predict(array))
    for name, labels in (
        ("integer", [5, 10, 200]),
        ("digit string", ["10", "5", "7"]),
        ("text", ["no", "yes", "yes"]),
        ("boolean", [False, True, True]),
    ):
        model = LIBRARY.XGBClassifier(n_estimators=3, **options)
        model.fit(array, np.array(labels)[classes])
        add_xgboost_case(f"{name} labels", model, frame, model.predict(array))


def add_infinite_threshold_case() -> None:
    """Training writes -Infinity only rarely, so the roots are edited and loaded into XGBoost."""
    frame = FRAME.assign(x=FRAME.x.mask(RANDOM.rand(ROW_COUNT) < 0.3))
    matrix = LIBRARY.DMatrix(frame, TARGET)
    content = json.loads(LIBRARY.train({"max_depth": 2}, matrix, 3).save_raw("json"))
    trees = content["learner"]["gradient_booster"]["model"]["trees"]
    for i, (threshold, default_left) in enumerate([(-np.inf, 1), (-np.inf, 0), (np.inf, 0)]):
        trees[i]["split_conditions"][0] = threshold
        trees[i]["default_left"][0] = default_left
    booster = LIBRARY.Booster(model_file=bytearray(json.dumps(content).encode()))
    add_xgboost_case("infinite thresholds", booster, frame, booster.predict(matrix))


def add_xgboost_3_cases() -> None:
    for name, score in (("tiny", 1e-9), ("large", 0.9999999)):
        add_booster_case(
            f"{name} base score", FRAME, TARGET > 0, objective="reg:logistic", base_score=score
        )
    add_booster_case("logitraw", FRAME, TARGET > 0, objective="binary:logitraw", base_score=0.3)
    add_booster_case("dart", FRAME, TARGET, booster="dart", rate_drop=0.5)
    for name, categories in (
        ("non-ASCII", ["crème", "kiwi", "mango", "yuzu"]),
        ("uint16", np.array([7, 40000, 65535], dtype=np.uint16)),
        ("uint32", np.array([7, 3000000000], dtype=np.uint32)),
        ("int8", np.array([-100, -1, 7], dtype=np.int8)),
    ):
        if name.startswith("uint") and VERSION < (3, 4):
            continue  # XGBoost 3.2 fails to train on these types.
        frame = FRAME.assign(kind=make_category_column(categories))
        add_booster_case(f"{name} categories", frame, TARGET + 9 * frame.kind.cat.codes)

    early_stopping = {"early_stopping_rounds": 2, "verbose_eval": False}
    matrix = LIBRARY.DMatrix(FRAME, TARGET)
    validation = [(LIBRARY.DMatrix(FRAME, TARGET / 2), "validation")]
    parameters = {"max_depth": 2, "nthread": 1}
    booster = LIBRARY.train(parameters, matrix, 30, evals=validation, **early_stopping)
    booster = LIBRARY.train(
        parameters, matrix, 12 - booster.num_boosted_rounds(), xgb_model=booster
    )
    add_xgboost_case("continued", booster, FRAME, booster.predict(matrix))
    model = LIBRARY.XGBRegressor(max_depth=2, n_jobs=1, early_stopping_rounds=2)
    model.fit(FRAME, TARGET, eval_set=[(FRAME, TARGET / 2)], verbose=False)
    add_xgboost_case("early-stopped estimator", model, FRAME, model.predict(FRAME))

    frame = FRAME.clip(lower=-0.5).where(FRAME.x > -0.5, 0).set_axis(["f0", "f1"], axis=1)
    sparse = importlib.import_module("scipy.sparse").csr_matrix(frame.to_numpy())
    booster = LIBRARY.train(parameters, LIBRARY.DMatrix(sparse, TARGET + 9 * (frame.f0 == 0)), 3)
    add_xgboost_case("sparse", booster, frame, booster.predict(LIBRARY.DMatrix(sparse)))
    if VERSION >= (3, 4):
        add_booster_case(
            "expectile", FRAME, TARGET, objective="reg:expectileerror", expectile_alpha=0.8
        )
        add_infinite_threshold_case()


def add_lightgbm_case(name: str, columns: Any, categorical_feature: Any = "auto") -> None:
    frame = FRAME.assign(**columns)
    target = TARGET + sum(3 * (pd.factorize(frame[column])[0] % 3) for column in columns)
    dataset = LIBRARY.Dataset(frame, target, categorical_feature=categorical_feature)
    parameters = {"num_leaves": 12, "min_data_per_group": 5, "min_data_in_leaf": 5, "verbose": -1}
    booster = LIBRARY.train({"num_threads": 1, "learning_rate": 0.5, **parameters}, dataset, 4)
    add_case(name, booster, frame, booster.predict(frame), "txt")


def add_lightgbm_cases() -> None:
    category = make_category_column
    codes = RANDOM.randint(0, 3, ROW_COUNT)
    add_lightgbm_case("two lists", {"size": category([4, 8]), "shop": category([50, 60, 70])})
    add_lightgbm_case("list beside codes", {"code": codes, "size": category([4, 8])}, [2, 3])
    add_lightgbm_case("text beside range", {"count": codes, "kind": category(list("pqr"))})
    add_lightgbm_case("numbers beside range", {"count": codes, "shop": category([50, 60, 70])})
    add_lightgbm_case("codes as categories", {"count": codes, "shop": category([0, 1, 2])})
    add_lightgbm_case("true and false text", {"kind": category(["false", "true"])})
    add_lightgbm_case("booleans", {"kind": category([False, True])})
    add_lightgbm_case("constant column", {"same": category(["s"]), "kind": category(list("pqr"))})
    for name, min_code, max_code in (("first", 1, 3), ("last", 0, 2)):
        grade = pd.Categorical.from_codes(
            RANDOM.randint(min_code, max_code + 1, ROW_COUNT), [15, 25, 35, 45], ordered=True
        )
        add_lightgbm_case(f"ordered without {name} level", {"grade": grade, "code": codes}, [3])
    add_lightgbm_case(
        "ordered between lists",
        {
            "kind": category(list("pqr")),
            "grade": category([15, 25, 35], ordered=True),
            "size": category([4, 8]),
        },
    )


if __name__ == "__main__":
    if sys.argv[1] == "lightgbm":
        add_lightgbm_cases()
    elif VERSION < (2, 0):
        add_xgboost_1_cases()
    else:
        add_xgboost_3_cases()
    output_directory = Path(__file__).parent / "edge_cases"
    output_directory.mkdir(exist_ok=True)
    output_path = output_directory / f"{sys.argv[1]}-{VERSION[0]}.{VERSION[1]}.json.xz"
    output_path.write_bytes(lzma.compress(json.dumps(CASES).encode()))
    if sys.argv[1] == "xgboost" and VERSION >= (3, 4):
        # The example in docs/importing.md loads this file.
        (output_directory / "model.ubj").write_bytes(base64.b64decode(CASES["dart.ubj"]["file"]))
