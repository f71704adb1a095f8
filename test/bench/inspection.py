"""The inspection functions on two tree sizes, and the statistics compared with plain GROUP BY."""

from harness import Database, measure_interleaved, print_heading, print_row, report_ratio
from training import WIDE

SAMPLE_ROWS = "(SELECT * FROM wide LIMIT 1000) t"
INSPECTION_QUERIES = {
    "nodes": "sum(pg_column_size(r)) FROM models, dtree.nodes(model) r",
    "rules": "sum(pg_column_size(r)) FROM models, dtree.rules(model) r",
    "to_text": "octet_length(dtree.to_text(model)) FROM models",
    "to_sql": "octet_length(dtree.to_sql(model)) FROM models",
    "to_dot": "octet_length(dtree.to_dot(model)) FROM models",
    "to_svg": "octet_length(dtree.to_svg(model)) FROM models",
    "info": "pg_column_size(dtree.info(model)) FROM models",
    "features": "sum(pg_column_size(r)) FROM models, dtree.features(model) r",
    "tuning": "count(*) FROM models, dtree.tuning(model)",
    "pruning_path": "sum(pg_column_size(r)) FROM models, dtree.pruning_path(model) r",
    "prune": "length(dtree.prune(model, 1e-5)) FROM models",
    "with_threshold": "length(dtree.with_threshold(model, true, 0.3)) FROM models",
    "to_json": "pg_column_size(dtree.to_json(model)) FROM models",
    "to_json and from_json": "length(dtree.from_json(dtree.to_json(model))) FROM models",
    "leaf, 1,000 rows": f"sum(pg_column_size(dtree.leaf(model, t))) FROM models, {SAMPLE_ROWS}",
    "predict_raw, 1,000 rows": (
        f"sum(pg_column_size(dtree.predict_raw(model, t))) FROM models, {SAMPLE_ROWS}"
    ),
    "contributions, 1,000 rows": (
        f"sum(pg_column_size(r)) FROM models, {SAMPLE_ROWS}, dtree.contributions(model, t) r"
    ),
    "plot, 1,000 rows": f"octet_length(dtree.plot(model, t, 'x0', 'x1')) FROM models, {SAMPLE_ROWS}",
    "explain_path, 1,000 rows": (
        f"sum(pg_column_size(r)) FROM models, {SAMPLE_ROWS}, dtree.explain_path(model, t) r"
    ),
    "counterfactual, 1,000 rows": (
        f"sum(pg_column_size(r)) FROM models, {SAMPLE_ROWS}, dtree.counterfactual(model, t, true) r"
    ),
}
SPLIT_CURVE_SQL = """
    SELECT min(l * (1 - (p / l) ^ 2 - (1 - p / l) ^ 2)) FROM (
      SELECT (sum(count(*)) OVER w)::float8 AS l, (sum(sum(y::int)) OVER w)::float8 AS p
      FROM wide GROUP BY {0} WINDOW w AS (ORDER BY {0})) s"""
LOW_CARDINALITY_FEATURE = "floor(x0 * 4)"
STATISTICS = {
    "`entropy`": ("SELECT dtree.entropy(y) FROM wide", "SELECT count(*) FROM wide GROUP BY y"),
    "`gini`": ("SELECT dtree.gini(y) FROM wide", "SELECT count(*) FROM wide GROUP BY y"),
    "`threshold_curve`": (
        "SELECT cardinality(dtree.threshold_curve(x0, y)) FROM wide",
        SPLIT_CURVE_SQL.format("x0"),
    ),
    "`information_gain`": (
        f"SELECT dtree.information_gain({LOW_CARDINALITY_FEATURE}, y) FROM wide",
        f"SELECT count(*) FROM wide GROUP BY {LOW_CARDINALITY_FEATURE}, y",
    ),
    "`split_curve`, 40 values": (
        f"SELECT cardinality(dtree.split_curve({LOW_CARDINALITY_FEATURE}, y)) FROM wide",
        SPLIT_CURVE_SQL.format(LOW_CARDINALITY_FEATURE),
    ),
    "`split_curve`, a million values": (
        "SELECT cardinality(dtree.split_curve(x0, y)) FROM wide",
        SPLIT_CURVE_SQL.format("x0"),
    ),
}


def run(db: Database) -> None:
    cells: dict[str, list[str]] = {name: [] for name in INSPECTION_QUERIES}
    for leaf_count in (10, 10_000):
        db.execute("DROP TABLE IF EXISTS models")
        db.execute(
            f"CREATE TABLE models AS {WIDE.format_training_query({'max_leaf_nodes': leaf_count})}"
        )
        db.execute("ANALYZE models")
        for name, query in INSPECTION_QUERIES.items():
            milliseconds = db.measure_seconds(f"SELECT {query}") * 1000
            cells[name] += [
                f"{milliseconds:.3g} ms",
                f"{db.fetch_float(f'SELECT {query}') / 1000:.0f} kB",
            ]
    print("\n## Inspecting a tree\n")
    print_row("function", "10 leaves", "output", "10,000 leaves", "output")
    print_row("---", *["---:"] * 4)
    for name, row_cells in cells.items():
        print_row(name, *row_cells)

    print_heading("Statistics of `wide`")
    for name, (dtree_query, group_by_query) in STATISTICS.items():
        dtree_seconds, group_by_seconds = measure_interleaved(
            db.make_timer(dtree_query), db.make_timer(group_by_query)
        )
        report_ratio(name, dtree_seconds, "`GROUP BY`", group_by_seconds, 1)
