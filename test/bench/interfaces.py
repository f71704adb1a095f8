"""Single-process scoring, for each form of the model argument and of the row argument."""

import re
import subprocess
from functools import partial

import daal4py
import xgboost
from ensembles import BOOST_OPTIONS, FOREST_OPTIONS
from harness import (
    CPU_COUNT,
    Database,
    Timer,
    format_target,
    make_timer,
    measure_interleaved,
    print_heading,
    print_row,
    report_ratio,
    report_speedup,
)
from sklearn.ensemble import RandomForestClassifier
from tables import Workload, filter_available, to_row_major
from training import MAX_DEPTH, WIDE, WORKLOADS

WIDE_SUBSET = "(SELECT * FROM wide LIMIT 100000)"
DEPTH_6_OPTIONS = {**BOOST_OPTIONS, "max_leaf_nodes": None, "max_depth": 6}
COLUMNS = ", ".join(f"x{i}" for i in range(28))


def make_scoring_timer(db: Database, models: str, rows: str = "wide") -> Timer:
    return db.make_timer(
        f"SELECT count(dtree.predict_proba((TABLE {models}), t, 'true')) FROM {rows} t"
    )


def time_boosting(db: Database) -> None:
    features, target = WIDE.load_data(db)
    rows = features.to_numpy().copy(order="C")
    options = {"objective": "binary:logistic", "max_depth": 6}
    booster = xgboost.train(options, xgboost.QuantileDMatrix(rows, target), 100)
    booster.set_param({"nthread": 1})
    db.replace_table("trained", WIDE.format_training_query(DEPTH_6_OPTIONS))
    names = COLUMNS.replace(", ", '", "')
    db.replace_table(
        "imported",
        f"SELECT dtree.from_xgboost($${booster.save_raw('json').decode()}$$,"
        f""" '{{"features": ["{names}"], "labels": [false, true]}}') AS model""",
    )
    daal4py.daalinit(1)
    converted = daal4py.mb.convert_model(booster)
    trained_seconds, imported_seconds, library_seconds, onedal_seconds = measure_interleaved(
        make_scoring_timer(db, "trained"),
        make_scoring_timer(db, "imported"),
        make_timer(partial(booster.inplace_predict, rows)),
        make_timer(partial(converted.predict_proba, rows)),
    )
    daal4py.daalinit(CPU_COUNT)
    for name, dtree_seconds in (("trained", trained_seconds), ("imported", imported_seconds)):
        report_speedup(
            f"100 boosted trees of depth 6, {name}", dtree_seconds, "XGBoost", library_seconds, 2
        )
    report_speedup(
        "100 boosted trees of depth 6, imported", imported_seconds, "oneDAL", onedal_seconds
    )

    subset = xgboost.DMatrix(rows[:5000])
    dtree_seconds, library_seconds = measure_interleaved(
        db.make_timer(
            "SELECT sum(contribution) FROM imported, (SELECT * FROM wide LIMIT 5000) t,"
            " dtree.contributions(model, t)"
        ),
        make_timer(lambda: booster.predict(subset, pred_contribs=True)),
        round_count=5,
    )
    report_speedup(
        "`contributions` of those trees, 5,000 rows", dtree_seconds, "XGBoost", library_seconds, 5
    )


def time_other_tables(db: Database) -> None:
    """Scores tables with float8, categorical and missing values. Each library uses its own model."""
    doubles = ", ".join(f"x{i}::float8" for i in range(28))
    db.replace_table("wide_doubles", f"SELECT {doubles}, y FROM wide LIMIT 300000")
    workloads = [Workload("wide_doubles", "y", is_classification=True), *WORKLOADS[-2:]]
    for workload in filter_available(db, workloads):
        features, target = workload.load_data(db)
        rows = to_row_major(features)
        objective = "binary:logistic" if workload.is_classification else "reg:squarederror"
        matrix = xgboost.QuantileDMatrix(rows, target, enable_categorical=True)
        booster = xgboost.train({"objective": objective, "max_depth": 6}, matrix, 100)
        booster.set_param({"nthread": 1})
        db.replace_table("models", workload.format_training_query(DEPTH_6_OPTIONS))
        dtree_seconds, library_seconds = measure_interleaved(
            db.make_timer(
                f"SELECT count(dtree.predict_raw((TABLE models), t)) FROM {workload.table} t"
                f" WHERE {workload.target} IS NOT NULL"
            ),
            make_timer(partial(booster.inplace_predict, rows)),
            round_count=5,
        )
        report_speedup(
            f"100 boosted trees, `{workload.table}`", dtree_seconds, "XGBoost", library_seconds
        )


def time_forest(db: Database) -> None:
    features, target = WIDE.load_data(db, WIDE_SUBSET)
    forest = RandomForestClassifier(min_samples_leaf=5, n_jobs=-1).fit(features, target)
    db.replace_table("forest", WIDE.format_training_query(FOREST_OPTIONS, WIDE_SUBSET))
    dtree_seconds, library_seconds = measure_interleaved(
        make_scoring_timer(db, "forest", WIDE_SUBSET),
        make_timer(partial(forest.set_params(n_jobs=1).predict_proba, features)),
    )
    report_speedup("a forest, 100,000 rows", dtree_seconds, "scikit-learn", library_seconds, 4)


def measure_transaction_seconds(query: str) -> float:
    """Returns the mean seconds per transaction over 10 s, including one initial load of the model."""
    output = subprocess.run(
        ["pgbench", "-n", "-M", "prepared", "-T", "10", "-f", "-"],
        input=f"\\set id random(1, 100000)\n{query};\n",
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    return 1 / float(re.findall(r"tps = ([\d.]+)", output)[0])


def time_single_row_lookup(db: Database) -> None:
    db.replace_table("keyed", f"SELECT row_number() OVER () AS id, * FROM {WIDE_SUBSET} t")
    db.execute("ALTER TABLE keyed ADD PRIMARY KEY (id)")
    megabytes = db.fetch_float("SELECT length(model) / 1e6 FROM forest")
    timers = [
        partial(measure_transaction_seconds, f"SELECT {result} FROM keyed t, forest WHERE id = :id")
        for result in ("dtree.predict(model, t)", "t.y")
    ]
    tps, baseline_tps = (1 / seconds for seconds in measure_interleaved(*timers, round_count=3))
    name = f"one row by key, a {megabytes:.0f} MB forest"
    target = format_target("at least 0.5x", tps >= baseline_tps / 2)
    print_row(
        name,
        f"{tps:.0f}/s",
        "no `predict`",
        f"{baseline_tps:.0f}/s",
        f"{tps / baseline_tps:.2f}x",
        target,
    )


def time_model_arguments(db: Database) -> None:
    db.replace_table("models", WIDE.format_training_query({"max_depth": MAX_DEPTH}))
    query_template = "SELECT count(dtree.predict({}, t)) FROM wide t"
    model = db.fetch_value("TABLE models")
    plpgsql_statement = query_template.format("m").replace("SELECT", "PERFORM")
    db.replace_table("grouped", "SELECT *, (random() * 1000)::integer AS g FROM wide")
    training = WIDE.format_training_query({"max_depth": 6}, "grouped").replace(
        "SELECT", "SELECT g,"
    )
    db.replace_table("group_models", f"{training} GROUP BY g")
    db.replace_table("sorted_by_group", "SELECT * FROM grouped ORDER BY g")
    group_query_template = (
        "SELECT count(dtree.predict(model, t)) FROM {} t JOIN group_models USING (g)"
    )
    timers = {
        "the model by a join": db.make_timer(query_template.format("model") + ", models"),
        "the model by a CTE": db.make_timer(
            f"WITH m AS MATERIALIZED (TABLE models) {query_template.format('model')}, m"
        ),
        "the model by a parameter": make_timer(
            lambda: db.connection.execute(query_template.format("%b"), [model])
        ),
        "the model by a PL/pgSQL variable": db.make_timer(
            f"DO $$DECLARE m bytea := (TABLE models); BEGIN {plpgsql_statement}; END$$"
        ),
        "1,000 models, rows in order of group": db.make_timer(
            group_query_template.format("sorted_by_group")
        ),
        "1,000 models, rows in mixed order": db.make_timer(group_query_template.format("grouped")),
    }
    subquery_seconds, scan_seconds, *times = measure_interleaved(
        db.make_timer(query_template.format("(TABLE models)")),
        db.make_timer(f"SELECT count(num_nulls({COLUMNS}, y)) FROM wide"),
        *timers.values(),
    )
    report_ratio("one tree", subquery_seconds, "`num_nulls` of the columns", scan_seconds, 1.3)
    for name, dtree_seconds in zip(timers, times, strict=True):
        report_ratio(name, dtree_seconds, "one model, by subquery", subquery_seconds, 2)


def time_row_arguments(db: Database) -> None:
    names = [f"x{i}" for i in range(10)]
    texts = ", ".join(f"'c' || floor({name} * 4) AS {name}" for name in names)
    numerics = ", ".join(f"round({name}::numeric, 3) AS {name}" for name in names)
    for kind, columns, read_template in (
        ("text categories", texts, "hashtext({})"),
        ("numeric columns", numerics, "hash_numeric({})"),
        ("jsonb rows", numerics, "j -> '{}'"),
    ):
        db.replace_table("typed", f"SELECT {columns}, y FROM wide LIMIT 300000")
        db.replace_table("models", WIDE.format_training_query({"max_depth": MAX_DEPTH}, "typed"))
        row_argument = "t"
        if kind == "jsonb rows":
            db.replace_table("documents", "SELECT to_jsonb(t) AS j FROM typed t")
            row_argument = "j"
        table = "documents" if row_argument == "j" else "typed"
        values = ", ".join(read_template.format(name) for name in names)
        dtree_seconds, read_seconds = measure_interleaved(
            db.make_timer(
                f"SELECT count(dtree.predict((TABLE models), {row_argument})) FROM {table} t"
            ),
            db.make_timer(f"SELECT count(num_nulls({values})) FROM {table}"),
        )
        report_ratio(kind, dtree_seconds, "reading the values", read_seconds, 2)


def run(db: Database) -> None:
    print_heading("Scoring through each interface")
    # JIT compilation is a fixed cost that would distort the ratios.
    db.execute("SET max_parallel_workers_per_gather = 0; SET jit = off; SET dtree.max_threads = 2")
    time_boosting(db)
    time_other_tables(db)
    time_forest(db)
    time_single_row_lookup(db)
    time_model_arguments(db)
    time_row_arguments(db)
    db.execute("RESET ALL")
