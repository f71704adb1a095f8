"""The time to import large model files, and the time and accuracy of merging forests."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lightgbm
import xgboost
from harness import (
    CPU_COUNT,
    Database,
    format_target,
    make_timer,
    measure_interleaved,
    print_heading,
    print_row,
    report_ratio,
    report_speedup,
)
from tables import TrainTestSplit, filter_available
from training import WIDE, WORKLOADS


def time_import(db: Database, library: str, path: Path, load: Callable[[], object]) -> None:
    db.execute("DROP TABLE IF EXISTS files; CREATE TABLE files (content text)")
    db.execute("ALTER TABLE files ALTER content SET STORAGE EXTERNAL")
    db.connection.execute("INSERT INTO files VALUES (%s)", [path.read_text()])
    import_query = f"SELECT length(dtree.from_{library.lower()}(content)) FROM files"
    dtree_seconds, library_seconds = measure_interleaved(
        db.make_timer(import_query), make_timer(load)
    )
    report_speedup(
        f"importing {path.stat().st_size / 1e6:.0f} MB",
        dtree_seconds,
        library,
        library_seconds,
        1,
    )


def time_imports(db: Database) -> None:
    features, target = WIDE.load_data(db, "(SELECT * FROM wide LIMIT 20000)")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "model.json"
        options = {"max_depth": 10, "eta": 0.01, "nthread": CPU_COUNT}
        xgboost.train(options, xgboost.DMatrix(features, target), 650).save_model(path)
        time_import(db, "XGBoost", path, partial(xgboost.Booster, model_file=path))
        path = Path(directory) / "model.txt"
        options = {"num_leaves": 1000, "min_data_in_leaf": 5, "eta": 0.01, "verbose": -1}
        lightgbm.train(options, lightgbm.Dataset(features, target), 550).save_model(path)
        time_import(db, "LightGBM", path, partial(lightgbm.Booster, model_file=path))


def compare_shards(db: Database, split: TrainTestSplit) -> None:
    accuracy_sql = "dtree.evaluate(model, t) -> 'accuracy'"
    split.train({"method": "forest"})
    single_forest_accuracy = split.compute_test_metric(accuracy_sql)
    training = split.workload.format_training_query({"method": "forest"}, "training_rows")
    db.execute(
        f"DROP TABLE IF EXISTS shard_forests; CREATE TABLE shard_forests AS {training} GROUP BY abs(hashtid(ctid)) % 3"
    )
    merge_seconds = db.measure_seconds("SELECT length(dtree.merge(model)) FROM shard_forests")
    report_ratio(
        "merging three forests",
        merge_seconds,
        "reading the models",
        db.measure_seconds("SELECT md5(model) FROM shard_forests"),
        None,
    )
    for name, shard_key in (
        ("at random", "abs(hashtid(ctid)) % 3"),
        ("by area", "wilderness_area"),
    ):
        db.execute(
            "DROP TABLE models; CREATE TABLE models AS SELECT dtree.merge(model) AS model"
            f" FROM ({training} GROUP BY {shard_key}) forests"
        )
        merged_accuracy = split.compute_test_metric(accuracy_sql)
        description = f"accuracy, `{split.workload.table}` split {name}"
        if name == "by area":
            report_ratio(
                description, merged_accuracy, "one forest", single_forest_accuracy, None, ""
            )
        else:
            print_row(
                description,
                f"{merged_accuracy:.4f}",
                "one forest",
                f"{single_forest_accuracy:.4f}",
                "",
                format_target("within 2 points", merged_accuracy >= single_forest_accuracy - 0.02),
            )


def run(db: Database) -> None:
    print_heading("Importing and merging")
    time_imports(db)
    for workload in filter_available(db, WORKLOADS):
        if workload.table == "covertype_binary":
            compare_shards(db, TrainTestSplit(db, workload))
