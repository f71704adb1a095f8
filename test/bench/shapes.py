"""Training on tables of other sizes and shapes."""

from functools import partial

import numpy as np
from ensembles import BOOST_OPTIONS, FOREST_OPTIONS
from harness import (
    Database,
    make_timer,
    measure_interleaved,
    measure_seconds,
    print_heading,
    report_ratio,
    report_speedup,
)
from memory import measure_peak_memory
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier
from tables import Workload, to_row_major
from training import MAX_DEPTH, WIDE, make_lightgbm_timer


def format_transformed_table(expression: str) -> str:
    columns = ", ".join(f"{expression.format(f'x{i}')} AS x{i}" for i in range(28))
    return f"SELECT {columns}, y FROM wide LIMIT 200000"


THOUSAND_COLUMNS = ", ".join(f"(x{i % 28} + random())::real AS x{i}" for i in range(1000))
SHAPES = {
    "1,000 columns": f"SELECT {THOUSAND_COLUMNS}, y FROM wide LIMIT 20000",
    "100,000 categories": "SELECT 'c' || floor(x0 * 20000) AS c, x1, x2, x3, y FROM wide",
    "sorted columns": format_transformed_table("(row_number() OVER () + {} / 9)::real"),
    "constant columns": format_transformed_table("1").replace("1 AS x2,", "x2,"),
    "three-valued columns": format_transformed_table("sign(round({}))::integer"),
    "numeric columns": format_transformed_table("round({}::numeric, 4)"),
    "text columns": format_transformed_table("'c' || floor({} * 4)"),
    "timestamp columns": format_transformed_table(
        "timestamp '2020-01-01' + {} * interval '100 days'"
    ),
}


def time_shapes(db: Database) -> None:
    workload = Workload("shaped", "y", is_classification=True)
    classes = "floor(x0 * 2 + 100)::integer % 10 * 10 + floor(x1 * 2 + 100)::integer % 10"
    multiclass_query = format_transformed_table("{}").replace(", y FROM", f", {classes} AS y FROM")
    for name, query in {**SHAPES, "100 classes": multiclass_query}.items():
        db.replace_table("shaped", query)
        numeric_source = (
            f"({format_transformed_table('{}')})" if name.startswith("timestamp") else ""
        )
        features, target = workload.load_data(db, numeric_source)
        lightgbm_timer = make_lightgbm_timer(to_row_major(features), target, "binary")
        if query == multiclass_query:
            lightgbm_timer = make_lightgbm_timer(
                to_row_major(features), target, "multiclass", num_class=100
            )
        dtree_seconds, library_seconds = measure_interleaved(
            db.make_timer(workload.format_training_query({"max_depth": MAX_DEPTH})),
            lightgbm_timer,
            round_count=5,
        )
        report_speedup(name, dtree_seconds, "LightGBM", library_seconds, 1)


def time_small_tables(db: Database) -> None:
    db.replace_table(
        "grouped", "SELECT x0, x1, x2, x3, x4, y, row_number() OVER () % 10000 AS g FROM wide"
    )
    workload = Workload("grouped", "y", is_classification=True, exclude=("g",))
    features, target = workload.load_data(db)
    rows, labels = to_row_major(features), target.to_numpy()
    groups = [(rows[g::10000].copy(), labels[g::10000].copy()) for g in range(10000)]
    dtree_seconds, library_seconds = measure_interleaved(
        db.make_timer(
            f"SELECT count(model) FROM ({workload.format_training_query({'ccp_alpha': 0})} GROUP BY g) m"
        ),
        make_timer(lambda: [DecisionTreeClassifier().fit(*group) for group in groups]),
        round_count=3,
    )
    report_speedup(
        "10,000 groups of 100 rows", dtree_seconds, "a scikit-learn loop", library_seconds, 10
    )

    rows, labels = load_iris(return_X_y=True)
    values = ", ".join(str(tuple(row)) for row in np.column_stack([rows, labels]).tolist())
    db.replace_table("iris_rows", f"SELECT * FROM (VALUES {values}) t(a, b, c, d, y)")
    training = Workload("iris_rows", "y", is_classification=True).format_training_query(
        {"ccp_alpha": 0}
    )
    library_seconds = measure_seconds(
        lambda: DecisionTreeClassifier().fit(rows, labels), run_count=101
    )
    report_speedup(
        "iris",
        measure_seconds(partial(db.execute, training), run_count=101),
        "scikit-learn",
        library_seconds,
        1,
    )


def run(db: Database) -> None:
    print_heading("Training a tree on other shapes")
    time_shapes(db)
    time_small_tables(db)


def train_and_record_peak(
    options: dict[str, object], table: str, peaks_mb: dict[str, float]
) -> float:
    peaks_mb[table], elapsed = measure_peak_memory(0, WIDE.format_training_query(options, table))
    return elapsed


def run_large(db: Database) -> None:
    print_heading("Ten million rows")
    jittered = ", ".join(f"(x{i} + random() / 100)::real AS x{i}" for i in range(28))
    db.replace_table("huge", f"SELECT {jittered}, y FROM wide, generate_series(1, 10)")
    db.execute("VACUUM huge")
    tree_options: dict[str, object] = {"max_depth": MAX_DEPTH}
    for name, options in (
        ("a tree", tree_options),
        ("10 trees of a forest", {**FOREST_OPTIONS, "n_trees": 10}),
        ("boosting", BOOST_OPTIONS),
    ):
        peaks_mb: dict[str, float] = {}
        large_seconds, baseline_seconds = measure_interleaved(
            *(
                partial(train_and_record_peak, options, table, peaks_mb)
                for table in ("huge", "wide")
            ),
            round_count=3,
        )
        report_ratio(name, large_seconds, "a million rows", baseline_seconds, 12)
        report_ratio(
            f"{name}, peak memory", peaks_mb["huge"], "a million rows", peaks_mb["wide"], 10, "MB"
        )
    db.execute("DROP TABLE huge")
