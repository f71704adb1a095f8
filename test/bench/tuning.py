"""The cost of tuning, automatic tree sizing and evaluation."""

from harness import (
    Database,
    make_timer,
    measure_interleaved,
    measure_seconds,
    print_heading,
    print_row,
    report_ratio,
    report_speedup,
)
from quality import PARAMETER_GRID, WORKLOADS, make_grid_search
from tables import Workload, encode_categories, filter_available
from training import MAX_DEPTH, WIDE


def time_grid_search(db: Database, workload: Workload) -> None:
    features, target = workload.load_data(db)
    encoded = encode_categories(features)
    dtree_seconds, sklearn_seconds = measure_interleaved(
        db.make_timer(workload.format_training_query({"tune": PARAMETER_GRID, "cv": 5})),
        make_timer(lambda: make_grid_search(workload).fit(encoded, target)),
        round_count=5,
    )
    report_speedup(
        f"16 candidates, 5 folds, `{workload.table}`",
        dtree_seconds,
        "`GridSearchCV`",
        sklearn_seconds,
        20,
    )


def compare_cv_schemes(db: Database, workload: Workload) -> None:
    """Compares the cross-validation estimate with the actual error in the following quarter."""
    last_quarter = "dteday >= '2012-10-01'"
    training_source = f"(SELECT * FROM {workload.table} WHERE NOT {last_quarter})"
    for name, options in (("shuffled folds", {}), ("`cv_time`", {"cv_time": "dteday"})):
        model = f"({workload.format_training_query(dict(options), training_source)})"
        estimated_rmse = db.fetch_float(f"SELECT dtree.info({model}) #> '{{cv,score}}'")
        actual_rmse = db.fetch_float(
            f"SELECT dtree.evaluate({model}, t) -> 'rmse' FROM {workload.table} t WHERE {last_quarter}"
        )
        description = f"RMSE by {name}, `{workload.table}`"
        print_row(
            description, f"{estimated_rmse:.1f}", "the next quarter", f"{actual_rmse:.1f}", "", ""
        )


def run(db: Database) -> None:
    print_heading("Tuning and evaluating a tree")
    unpruned_seconds = measure_seconds(
        lambda: db.execute(WIDE.format_training_query({"ccp_alpha": 0})), run_count=3
    )
    automatic_seconds = measure_seconds(
        lambda: db.execute(WIDE.format_training_query({})), run_count=3
    )
    report_ratio(
        "default options, `wide`", automatic_seconds, "an unpruned tree", unpruned_seconds, 5
    )
    for workload in filter_available(db, WORKLOADS):
        if workload.table in ("adult", "california_housing"):
            time_grid_search(db, workload)
        if workload.table == "bike_hour":
            compare_cv_schemes(db, workload)

    db.execute("DROP TABLE IF EXISTS models")
    db.execute(f"CREATE TABLE models AS {WIDE.format_training_query({'max_depth': MAX_DEPTH})}")
    dtree_seconds, scan_seconds = measure_interleaved(
        db.make_timer("SELECT dtree.evaluate((TABLE models), t) FROM wide t"),
        db.make_timer("SELECT count(t) FROM wide t"),
    )
    report_ratio("`evaluate`, `wide`", dtree_seconds, "`count(t)`", scan_seconds, 2)
