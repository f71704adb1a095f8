"""Scoring `wide` in one process, with the model read from a table."""

from harness import Database, measure_interleaved, print_heading, report_ratio, report_speedup
from training import MAX_DEPTH, WIDE, WIDE_VALUES


def format_tree_as_case(db: Database) -> str:
    nodes = db.connection.execute(
        "SELECT feature, threshold, left_child, right_child, prediction"
        " FROM models, dtree.nodes(model) ORDER BY node"
    ).fetchall()

    def format_subtree(node: int) -> str:
        feature, threshold, left, right, prediction = nodes[node]
        if feature is None:
            return f"'{prediction}'"
        condition = f"{feature} <= '{threshold}'::real"
        return f"CASE WHEN {condition} THEN {format_subtree(left)} ELSE {format_subtree(right)} END"

    return format_subtree(0)


def run(db: Database) -> None:
    print_heading("Scoring a million rows")
    db.execute("DROP TABLE IF EXISTS models")
    db.execute(f"CREATE TABLE models AS {WIDE.format_training_query({'max_depth': MAX_DEPTH})}")
    db.execute("ANALYZE models")
    # JIT compilation of such a long CASE expression takes far more time than it saves.
    db.execute("SET max_parallel_workers_per_gather = 0; SET jit = off")

    db.execute(
        f"CREATE TEMP TABLE regressors AS {WIDE_VALUES.format_training_query({'max_depth': MAX_DEPTH})}"
    )
    db.execute("ANALYZE regressors")
    join_queries = {
        "`predict`": "SELECT count(dtree.predict(model, t)) FROM wide t, models",
        "`explain`": "SELECT count(dtree.explain(model, t)) FROM wide t, models",
        "`predict_proba`": "SELECT count(dtree.predict_proba(model, t)) FROM wide t, models",
        "`predict` as boolean": (
            "SELECT count(dtree.predict(model, t, NULL::boolean)) FROM wide t, models"
        ),
        "`predict_value`": "SELECT count(dtree.predict_value(model, t)) FROM wide t, regressors",
    }
    case_seconds, subquery_seconds, predict_seconds, *other_seconds = measure_interleaved(
        db.make_timer(f"SELECT count({format_tree_as_case(db)}) FROM wide"),
        db.make_timer("SELECT count(dtree.predict((TABLE models), t)) FROM wide t"),
        *map(db.make_timer, join_queries.values()),
    )
    report_speedup(
        "`predict`, by subquery", subquery_seconds, "the tree as `CASE`", case_seconds, 1
    )
    report_speedup("`predict`", predict_seconds, "the tree as `CASE`", case_seconds, 1)
    for name, dtree_seconds in zip(list(join_queries)[1:], other_seconds, strict=True):
        report_ratio(
            name, dtree_seconds, "`predict`", predict_seconds, 5 if name == "`explain`" else None
        )
    db.execute("RESET ALL")
