"""The recipe for a stored prediction keeps the model private and its index correct."""

import re
import unittest
from pathlib import Path

from database import run_sql

RECIPES = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text()
RECIPE = re.search(r"## A stored prediction.*?```sql\n(.*?)```", RECIPES, re.DOTALL)[1]
SETUP = f"""
BEGIN;
CREATE TYPE color AS ENUM ('red', 'green', 'blue');
CREATE TABLE applications AS
SELECT (enum_range(NULL::color))[i % 3 + 1] AS color, i % 100 AS age,
       i % 3 = 0 AND i % 100 >= 50 AS approved FROM generate_series(1, 3000) i;
CREATE TABLE model_versions AS
SELECT true AS is_live, dtree.train_classifier(a, 'approved') AS model FROM applications a;
{RECIPE}
"""


class StoredPredictionTest(unittest.TestCase):
    def test_writer_cannot_read_model(self):
        output = run_sql(f"""{SETUP}
            CREATE ROLE writer; GRANT SELECT, INSERT ON applications TO writer; SET ROLE writer;
            INSERT INTO applications VALUES ('red', 70) RETURNING approval_probability > 0.9;
            SELECT has_table_privilege('model_versions', 'SELECT'),
                   has_function_privilege('score_application()', 'EXECUTE');
            SELECT count(*) FROM pg_proc WHERE prokind = 'f' AND pronamespace = 'public'::regnamespace
                AND pg_get_functiondef(oid) ~ '894454524545';  -- the magic bytes of a model
            ROLLBACK""")
        self.assertEqual(output.split(), ["t", "f|f", "0"])

    def test_index_agrees_with_scan_after_ddl(self):
        count_query = "SELECT count(*) FROM applications WHERE approval_probability > 0.5"
        output = run_sql(f"""{SETUP}
            ALTER TYPE color RENAME VALUE 'red' TO 'crimson';
            ALTER TABLE applications DROP age, ADD age integer DEFAULT 0;
            SET enable_seqscan = off; SELECT get_plan($${count_query}$$) ~ 'Index Cond'; {count_query};
            SET enable_seqscan = on; SET enable_indexscan = off; SET enable_bitmapscan = off;
            SELECT get_plan($${count_query}$$) ~ 'Seq Scan'; {count_query};
            ROLLBACK""")
        self.assertEqual(output.split(), ["t", "500", "t", "500"])
