"""The temporary files that hold large partial aggregate states are removed with their statement."""

import unittest

from servers import Server

SETUP = """
CREATE TABLE partitioned (id integer, a float8, b float8, c float8, y boolean) PARTITION BY LIST (y);
CREATE TABLE positives PARTITION OF partitioned FOR VALUES IN (true);
CREATE TABLE negatives PARTITION OF partitioned DEFAULT;
INSERT INTO partitioned SELECT i, i % 7, i % 11, i % 13, i % 2 = 0 FROM generate_series(1, 80000) i;
CREATE TABLE outer_rows WITH (parallel_workers = 2) AS SELECT generate_series(1, 1000) AS n;
ANALYZE;
CREATE FUNCTION count_files() RETURNS bigint PARALLEL SAFE
  RETURN (SELECT count(*) FROM pg_ls_dir('base/pgsql_tmp', true, false) name WHERE name LIKE '%.dtree%');
-- Returns the number of files that exist when the training has finished.
CREATE FUNCTION train_nested(n integer) RETURNS bigint LANGUAGE plpgsql PARALLEL SAFE AS $$
BEGIN
  RETURN (SELECT CASE WHEN dtree.train_classifier(t, 'y', '{"max_depth": 1}') IS NOT NULL
                      THEN count_files() END FROM partitioned t);
END $$;
CREATE FUNCTION fail_after_file(id integer) RETURNS integer LANGUAGE plpgsql PARALLEL SAFE AS $$
BEGIN
  FOR attempt IN 1..6000 LOOP
    IF count_files() > 0 THEN RAISE 'a file exists' USING ERRCODE = 'P0099'; END IF;
    PERFORM pg_sleep(0.01);
  END LOOP;
  RETURN id;
END $$;
"""
PARALLEL = """SET jit = off; SET max_parallel_workers_per_gather = 2; SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;"""
WORKERS_ONLY = PARALLEL + "SET parallel_leader_participation = off;"
PARTITIONWISE = "SET enable_partitionwise_aggregate = on;"
TRAINING = """dtree.train_classifier(t, 'y', '{"max_depth": 1}')"""
db = Server()


def setUpModule():
    global db
    db = db.create_database("temporary_files")
    db.run(SETUP)


class TemporaryFilesTest(unittest.TestCase):
    def assert_plan(self, settings, query, pattern):
        self.assertRegex(db.run(f"{settings} EXPLAIN (VERBOSE) {query}"), f"(?s){pattern}")

    def test_error_caught_at_a_savepoint(self):
        # One worker fails once the other has written its file. The sort keeps the leader from
        # calling any function of the aggregate before that.
        query = (
            f"SELECT {TRAINING} IS NULL FROM partitioned t"
            " WHERE CASE WHEN id = 1 THEN fail_after_file(id) > 0 ELSE true END GROUP BY id > 0"
        )
        settings = WORKERS_ONLY + "SET enable_gathermerge = off; SET enable_hashagg = off;"
        self.assert_plan(settings, query, "Finalize.*Sort.*Gather.*Partial")
        output = db.run(
            f"{settings} BEGIN; SAVEPOINT s;\n\\set ON_ERROR_STOP off\n\\set VERBOSITY sqlstate\n"
            f"{query};\n\\echo :SQLSTATE\nROLLBACK TO s; SELECT count_files(); COMMIT"
        )
        self.assertEqual(output.split(), ["P0099", "0"])

    def assert_nested_training_leaves_no_file(self, settings, query):
        count_during, count_after = db.run(
            f"{settings} BEGIN; {query}; SELECT count_files(); COMMIT"
        ).split()
        self.assertGreater(int(count_during), 0)
        self.assertEqual(count_after, "0")

    def test_partitionwise_training_nested_in_a_worker(self):
        settings = WORKERS_ONLY + PARTITIONWISE
        query = "SELECT train_nested(n) FROM outer_rows WHERE n = 1 AND train_nested(n) > 0"
        self.assert_plan(settings, query, "Gather.*Filter: .*train_nested")
        self.assert_nested_training_leaves_no_file(settings, query)

    def test_parallel_training_nested_in_a_leader(self):
        query = "SELECT train_nested(max(n)) FROM outer_rows"
        self.assert_plan(WORKERS_ONLY, query, "train_nested.*Gather")
        self.assert_nested_training_leaves_no_file(WORKERS_ONLY, query)

    def test_an_open_cursor_keeps_only_its_own_files(self):
        settings = "SET max_parallel_workers_per_gather = 0;" + PARTITIONWISE
        query = f"SELECT {TRAINING} IS NOT NULL FROM partitioned t GROUP BY id > 0"
        self.assert_plan(settings, query, "Finalize.*Partial")
        output = db.run(
            f"{settings} BEGIN; DECLARE models SCROLL CURSOR FOR {query}; FETCH models;"
            f" SAVEPOINT s; {query}; ROLLBACK TO s; SELECT count_files();"
            " FETCH FIRST models; CLOSE models; SELECT count_files(); COMMIT"
        )
        self.assertEqual(output.split(), ["t", "t", "2", "t", "0"])
