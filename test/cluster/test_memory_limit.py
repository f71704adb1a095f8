"""A backend's private memory grows by at most 1.1 * dtree.max_memory + 8 MB."""

import json
import os
import re
import unittest

from servers import Server

IS_FULL_SIZE = bool(os.environ.get("FULL"))
LIMITS_MB = (16, 32, 64, 128, 256) if IS_FULL_SIZE else (32,)
SERIAL_SETTINGS = (
    "SET max_parallel_workers_per_gather = 0; SET dtree.max_threads = 2; SET jit = off;"
)
SETUP = """
CREATE FUNCTION get_sqlstate(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE query;
  RETURN '00000';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE;
END $$;
CREATE FUNCTION generate_integers(row_count integer) RETURNS TABLE (i integer) LANGUAGE sql STABLE
  AS 'SELECT generate_series(1, row_count)';
CREATE FUNCTION generate_samples(row_count integer, class_count integer)
  RETURNS TABLE (x integer, z integer, y integer) LANGUAGE sql STABLE
  AS 'SELECT hashint4(i), hashint4(-i), i % class_count FROM generate_integers(row_count)';
CREATE TABLE boosted AS SELECT dtree.train_classifier(s, 'y',
  '{"method": "boost", "n_trees": 1, "max_leaf_nodes": 4, "min_samples_leaf": 1, "max_features": 2,
    "early_stopping": false}') AS model FROM generate_samples(2000, 1000) s;
CREATE TABLE forest AS SELECT dtree.train_regressor(s, 'y', '{"method": "forest", "n_trees": 5}') AS model
  FROM generate_samples(5000, 1000) s;
"""
db = Server()


def setUpModule():
    global db
    db = db.create_database("memory_limit")
    db.run(SETUP)


def format_training(rows, function="train_classifier", **options):
    return f"SELECT dtree.{function}(s, 'y', '{json.dumps(options)}') FROM {rows} s"


def build_queries(scale):
    """Returns queries that each need at least about `scale` MB, in different data structures."""
    texts = "(SELECT rpad((i / {})::text, 900, 'x') AS note, i % 2 AS y FROM generate_integers({}))"
    wide_row = ", ".join(f"i AS x{n}" for n in range(200))
    return {
        "long texts": format_training(texts.format(1, 3000 * scale)),
        "long categories in the model": format_training(texts.format(1, 600 * scale), min_category_rows=1, max_depth=1),
        "short texts": format_training(f"(SELECT i::text AS x, i % 2 AS y FROM generate_integers({40_000 * scale}))"),
        "deep tree": format_training(f"generate_samples({5000 * scale}, 1000)", "train_regressor", ccp_alpha=0),
        "tree with many classes": format_training(f"generate_samples({2500 * scale}, 1000)", ccp_alpha=0),
        "cross-validated AUC": format_training(f"generate_samples({2000 * scale}, 100)", ccp_alpha=0, cv=2, metric="roc_auc"),
        "forest": format_training(f"generate_samples({500 * scale}, 100)", method="forest", n_trees=20),
        "boosting with many classes": format_training(f"generate_samples({200 * scale}, 1000)", method="boost", n_trees=1),
        "options for each group": f"SELECT dtree.train_regressor(s, 'y', jsonb_build_object('seed', y, 'max_depth', 1))"
        f" FROM (SELECT {wide_row}, i AS y FROM generate_integers({40 * scale})) s GROUP BY y",
        "small groups": f"SELECT dtree.gini(rpad(i::text, 200)) FROM generate_integers({5000 * scale}) GROUP BY i % {200 * scale}",
        "entropy while counting": f"SELECT dtree.entropy(rpad(i::text, 900)) FROM generate_integers({3000 * scale})",
        "entropy's final function": f"SELECT dtree.entropy(rpad(i::text, 900)) FROM generate_integers({800 * scale})",
        "information_gain": f"SELECT dtree.information_gain(rpad(i::text, 900), i % 2) FROM generate_integers({800 * scale})",
        "split_curve": f"SELECT dtree.split_curve(x, y) FROM generate_samples({6000 * scale}, 2)",
        "threshold_curve": f"SELECT dtree.threshold_curve(x, y = 1) FROM generate_samples({8000 * scale}, 2)",
        "evaluate": f"SELECT dtree.evaluate((TABLE boosted), s) FROM generate_samples({300 * scale}, 1000) s",
        "evaluate's final function": f"SELECT dtree.evaluate((TABLE boosted), s) FROM generate_samples({100 * scale}, 1000) s",
        "merge": f"SELECT dtree.merge(model) FROM forest, generate_integers({scale // 2})",
    }  # fmt: skip


def measure_query(query, limit_mb):
    """Returns the SQLSTATE and the peak growth of a new backend's private memory in MB."""
    status = "SELECT pg_read_file('/proc/self/status');"
    output = db.run(
        f"{SERIAL_SETTINGS} SET enable_sort = off; SET work_mem = '1GB'; SET dtree.max_memory = '{limit_mb}MB';"
        # The model cache is not training memory, so it is filled first.
        " SELECT dtree.predict(model, s) FROM boosted, generate_samples(1, 1) s;"
        f" {status} SELECT 'SQLSTATE: ' || get_sqlstate($${query}$$); {status}"
    )

    def get_values(name):
        return re.findall(rf"{name}:\s*(\w+)", output)

    peak_kb = int(get_values("VmHWM")[1]) - sum(
        int(get_values(name)[1]) for name in ("RssFile", "RssShmem")
    )
    return get_values("SQLSTATE")[0], (peak_kb - int(get_values("RssAnon")[0])) / 1024


class MemoryLimitTest(unittest.TestCase):
    def test_peak_memory_is_within_the_limit(self):
        for limit_mb in LIMITS_MB:
            for name, query in build_queries(limit_mb).items():
                with self.subTest(name, limit_mb=limit_mb):
                    sqlstate, growth_mb = measure_query(query, limit_mb)
                    if IS_FULL_SIZE:
                        print(f"{growth_mb:4.0f} of {limit_mb} MB, {sqlstate}: {name}", flush=True)
                    self.assertIn(sqlstate, ("00000", "53400"))
                    self.assertLessEqual(growth_mb, 1.1 * limit_mb + 8)

    def test_evaluate_needs_about_8_bytes_for_each_probability(self):
        # This is the ratio of 100,000 rows to 1 GB, half of the default limit.
        row_count, limit_mb = (100_000, 1024) if IS_FULL_SIZE else (5000, 51)
        query = (
            f"SELECT dtree.evaluate((TABLE boosted), s) FROM generate_samples({row_count}, 1000) s"
        )
        sqlstate, growth_mb = measure_query(query, limit_mb)
        self.assertEqual(sqlstate, "00000")
        self.assertGreater(growth_mb, limit_mb / 2, "the predictions must be distinct")

    def test_scoring_ignores_the_limit(self):
        scoring = (
            "SELECT sum(dtree.predict(model, s, 0)), sum(length(dtree.predict_proba(model, s)::text))"
            " FROM boosted, generate_samples(20, 1000) s"
        )
        failed_training = format_training("generate_samples(500, 100)", method="forest")
        output = db.run(
            f"SET dtree.max_memory = '64kB'; SELECT get_sqlstate($${failed_training}$$); {scoring}"
        )
        self.assertEqual(output.split(), ["53400", db.run(scoring)])
