"""Runs the sharding examples of docs/scaling.md on a coordinator and three shard servers."""

import re
import unittest
from contextlib import ExitStack
from pathlib import Path

from servers import Server, start_server

PAGE = (Path(__file__).parents[2] / "docs" / "scaling.md").read_text()
EXAMPLES = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
LOCAL_MERGE_SQL, SHARD_SETUP_SQL, FOREIGN_TABLE_SQL, MERGE_SQL, SCORE_SQL = EXAMPLES
CREATE_LOANS_SQL = """CREATE TABLE loans AS SELECT id, hashint4(id) % 1000 AS income, 'town ' || id % 40 AS town,
    hashint4(id) % 1000 > id % 40 * 9 AS approved FROM generate_series(1, 6000) id WHERE {};"""


class ShardingTest(unittest.TestCase):
    def test_only_models_cross_the_network(self):
        coordinator = Server().create_database("coordinator")
        coordinator.run("CREATE EXTENSION postgres_fdw;" + CREATE_LOANS_SQL.format("id > 5000"))
        with ExitStack() as stack:
            for shard_id in (1, 2, 3):
                shard = stack.enter_context(start_server()).create_database("shard")
                shard.run(
                    CREATE_LOANS_SQL.format(f"id <= 5000 AND id % 3 = {shard_id - 1}")
                    + SHARD_SETUP_SQL
                )
                coordinator.run(
                    f"CREATE SERVER shard{shard_id} FOREIGN DATA WRAPPER postgres_fdw"
                    f" OPTIONS (host '{shard.host}', dbname 'shard');"
                    f" CREATE USER MAPPING FOR postgres SERVER shard{shard_id} OPTIONS (user 'postgres');"
                    + FOREIGN_TABLE_SQL.replace("shard1", f"shard{shard_id}")
                )
            plan = coordinator.run(f"EXPLAIN (VERBOSE) {MERGE_SQL}")
            self.assertEqual(plan.count("Async Foreign Scan"), 3)
            self.assertEqual(plan.count("Remote SQL: SELECT model FROM public.local_forest"), 3)
            row_count, accuracy = coordinator.run(
                f"{MERGE_SQL} SELECT dtree.info(model) -> 'rows', (SELECT dtree.evaluate(model, l)"
                " -> 'accuracy' FROM loans l) FROM merged"
            ).split("|")
            self.assertEqual(row_count, "5000")
            self.assertGreater(float(accuracy), 0.95)

            self.assertRegex(coordinator.run(SCORE_SQL), r"true\|\d+")
            plan = coordinator.run("EXPLAIN (VERBOSE) " + SCORE_SQL.split(";")[1])
            self.assertIn("SELECT decision, count(*) FROM public.local_decisions", plan)
        self.assertTrue(coordinator.run(LOCAL_MERGE_SQL).startswith("\\x894454524545"))
