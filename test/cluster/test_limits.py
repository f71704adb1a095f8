"""The limits in docs/reference.md, on a server with limited memory and a statement timeout."""

import json
import lzma
import unittest
from pathlib import Path

from servers import start_server

FIXTURE_PATH = Path(__file__).parents[1] / "data" / "imports" / "xgboost-3.4.json.xz"
SETUP = """
CREATE EXTENSION dtree;
ALTER DATABASE postgres SET statement_timeout = '20s';
CREATE TABLE t AS SELECT x, x % 2 AS y FROM generate_series(1, 2000) x;
CREATE FUNCTION try_query(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE query;
  RETURN 'ok';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
CREATE TABLE widest AS SELECT dtree.from_json(jsonb_set(json, '{features}', (
  SELECT jsonb_agg(json #> '{features,0}' || jsonb_build_object('name', 'x' || n)) FROM generate_series(1, 65000) n))) AS model
FROM (SELECT dtree.to_json(dtree.train_classifier(t, 'y', '{"max_depth": 1}')) AS json FROM t) exported;
CREATE TABLE xgboost AS SELECT $file${}$file$::jsonb AS file;
"""


def format_training(options, rows="t"):
    return f"dtree.train_classifier(r, 'y', ({options})::jsonb) FROM {rows} r"


def format_modified_import(path, value):
    return (
        f"dtree.from_xgboost(jsonb_set(file, '{{learner, {path}}}', '{value}')::text) FROM xgboost"
    )


# Each query exceeds a limit. The pattern matches the SQLSTATE and the error message.
OVER_LIMIT_CASES = [
    (format_training("'{}'", "(SELECT x, x AS y FROM generate_series(1, 1000000) x)"), "54000 .*1000 classes"),
    (format_training("""'{"max_depth": 1001}'"""), "22023 .*max_depth"),
    (format_training("""'{"cv": 1001}'"""), "22023 .*cv"),
    (format_training("""'{"method": "forest", "n_trees": 100001}'"""), "22023 .*n_trees"),
    (format_training("jsonb_build_object('tune', jsonb_build_object('max_leaf_nodes', ARRAY(SELECT generate_series(2, 1002))))"), "54000 .*1000 combinations"),
    (format_training("""'{"tune": ' || repeat('[', 32) || repeat(']', 32) || '}'"""), "54000 .*32 levels"),
    (format_training("jsonb_build_object('weight', repeat('w', 17000000))"), "54000 .*16 MB"),
    (format_training("""'{"min_category_rows": 1, "max_depth": 1}'""", "(SELECT repeat('a', 1000000) || x AS x, y FROM t LIMIT 270)"), "54000 .*256 MB"),
    ("dtree.train_regressor(r, 'y') FROM (SELECT 1 AS x, 1e101::float8 AS y) r", "22003 "),
    ("dtree.from_lightgbm(repeat('tree      ', 27000000))", "54000 .*256 MB"),
    ("dtree.from_xgboost(repeat('[', 10000000))", "22P02 .*32 levels deep"),
    ("dtree.from_xgboost('[' || repeat('0,', 120000000))", "53[24]00 "),
    (format_modified_import("learner_model_param, num_feature", '"2000000000"'), "22P02 .*num_feature"),
    (format_modified_import("learner_model_param, num_class", '"2000000000"'), "22P02 .*num_class"),
]  # fmt: skip

# This tree has the maximum depth, so the size of its rules is quadratic in its node count.
DEEPEST_TREE_SQL = format_training("""'{"ccp_alpha": 0}'""")
AT_LIMIT_QUERIES = [
    "dtree.explain(model, t) FROM t, deepest",
    "count(*) FROM t, deepest, dtree.contributions(model, t)",
    "count(*) FROM widest, dtree.contributions(model, (SELECT jsonb_object_agg(name, 1) FROM dtree.features(model)))",
    "count(*) FROM t, deepest, dtree.counterfactual(model, t, 1)",
    *(f"dtree.{name}(model) FROM deepest" for name in ("rules", "nodes", "pruning_path", "to_text", "to_sql", "to_svg", "to_dot", "to_json")),
]  # fmt: skip


class LimitsTest(unittest.TestCase):
    def test_queries_fail_above_a_limit_and_succeed_at_it(self):
        file = next(iter(json.loads(lzma.decompress(FIXTURE_PATH.read_bytes())).values()))["model"]
        with start_server(SERVER_PREFIX=f"prlimit --as={3 << 30}") as server:
            server.run(
                SETUP.replace("{}", file)
                + f"CREATE TABLE deepest (model) AS SELECT {DEEPEST_TREE_SQL}"
            )
            self.assertEqual(server.run("SELECT dtree.info(model) -> 'depth' FROM deepest"), "1000")
            for query, expected in OVER_LIMIT_CASES + [
                (query, "ok$") for query in AT_LIMIT_QUERIES
            ]:
                with self.subTest(query):
                    self.assertRegex(
                        server.run(f"SELECT try_query($$SELECT {query}$$)"), "^" + expected
                    )
