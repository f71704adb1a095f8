"""The guarantees in docs/reliability.md. FULL=1 runs each test at the documented size."""

import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from servers import Server, start_server

IS_FULL_SIZE = bool(os.environ.get("FULL"))
ROW_COUNT = 2_000_000 if IS_FULL_SIZE else 200_000
COLUMNS = ", ".join(f"random()::real AS x{i}" for i in range(24))
TRAIN_SQL = "SELECT dtree.train_classifier(t, 'y', '{}') AS model FROM {} t"
PRIVATE_MEMORY_MB_SQL = (
    "SELECT substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\\s*(\\d+)')::float8 / 1024"
)
THREAD_COUNT_SQL = "SELECT count(*) FROM pg_ls_dir('/proc/self/task')"
# The training under test is the only other query whose options contain "cv": 1000.
HAS_THREADS_SQL = (
    "SELECT count(*) > 1 FROM pg_stat_activity, pg_ls_dir('/proc/' || pid || '/task', true, false)"
    " WHERE query LIKE '%1000}%' AND pid <> pg_backend_pid()"
)
SERIAL_SETTINGS = (
    "SET max_parallel_workers_per_gather = 0; SET dtree.max_threads = 2; SET jit = off;"
)
LIGHTGBM_HEADER = (
    "tree\nnum_tree_per_iteration=1\nmax_feature_idx=0\nobjective=regression\nfeature_names=x\n"
)
LIGHTGBM_STUMP = (
    "Tree=0\nnum_leaves=2\nnum_cat=0\nsplit_feature=0\nthreshold=1\ndecision_type=2\n"
    "left_child=-1\nright_child=-2\nleaf_value=1 2\nleaf_count=1 1\n"
)
db = Server()


def setUpModule():
    global db
    db = db.create_database("reliability")
    db.run(
        f"CREATE TABLE big AS SELECT {COLUMNS}, 'c' || i % 9000 AS c, random() < 0.5 AS y"
        f" FROM generate_series(1, {ROW_COUNT}) i; ANALYZE big;"
        " CREATE TABLE small AS SELECT x0, x1, c, y FROM big LIMIT 60;"
    )


def run_ignoring_errors(sql, server=None):
    """Returns psql's standard output and error. The script continues after an error."""
    command = ["psql", "-XAtq", "-h", (server or db).host, (server or db).database]
    return subprocess.run(
        command, input=sql, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


class CancellationTest(unittest.TestCase):
    def run_with_timeout(self, query, timeout_ms):
        """Returns the SQLSTATE, the duration in milliseconds and whether the result was computed."""
        # A late cancel can fail a statement that has already computed its result. The sequence
        # detects that case, because a rollback does not reset it.
        output = run_ignoring_errors(
            f"{SERIAL_SETTINGS} CREATE TEMP SEQUENCE completed; SET statement_timeout = {timeout_ms};\n"
            "\\timing on\n"
            f"SELECT nextval('completed') FROM ({query}) q(result) WHERE result IS NOT NULL;\n"
            "\\timing off\n\\set query_sqlstate :SQLSTATE\n"
            # The timeout applies to RESET too, so it is repeated.
            + "RESET statement_timeout;" * 3
            + f"SELECT :'query_sqlstate', is_called, ({THREAD_COUNT_SQL}) FROM completed;"
        )
        sqlstate, is_completed, thread_count = output.splitlines()[-1].split("|")
        self.assertEqual(thread_count, "1", output)
        # At full size, the forest's SQL exceeds the limit on output.
        allowed = ["00000", "57014", *(["54000"] if IS_FULL_SIZE and "to_sql" in query else [])]
        self.assertIn(sqlstate, allowed, output)
        return sqlstate, float(re.findall(r"Time: ([\d.]+)", output)[0]), is_completed == "t"

    def assert_cancelled(self, query, timeout_ms):
        """Returns the cancellation latency in milliseconds.

        The machine's load varies, so a statement that finishes before `timeout_ms` is repeated
        with a shorter timeout.
        """
        for _ in range(5):
            sqlstate, duration_ms, is_completed = self.run_with_timeout(query, int(timeout_ms) + 1)
            if sqlstate == "57014" and not is_completed:
                return duration_ms - timeout_ms
            timeout_ms = min(timeout_ms, duration_ms) / 2
        return self.fail(f"never cancelled before its result was computed: {query}")

    def test_every_long_function_can_be_cancelled(self):
        subset = f"(SELECT * FROM big LIMIT {ROW_COUNT // 20})"
        db.run(
            "CREATE TABLE tree AS "
            + TRAIN_SQL.format('{"ccp_alpha": 0}', f"(SELECT * FROM big LIMIT {ROW_COUNT // 4})")
        )
        db.run("CREATE TABLE forest AS " + TRAIN_SQL.format('{"method": "forest"}', subset))
        db.run("CREATE TABLE json AS SELECT dtree.to_json(model) FROM tree")
        db.run(
            f"CREATE TABLE lightgbm AS SELECT E'{LIGHTGBM_HEADER}' || repeat(E'{LIGHTGBM_STUMP}', {ROW_COUNT // 20})"
            " || E'end of trees\\nend of parameters' AS content"
        )
        options = [
            "{}",
            '{"method": "forest"}',
            '{"method": "boost", "early_stopping": false}',
            '{"tune": {"max_depth": [4, 9]}, "metric": "roc_auc"}',
        ]
        for query in [
            f"SELECT length(model) FROM ({TRAIN_SQL.format(option_json, 'big')}) m"
            for option_json in options
        ] + [
            "SELECT sum(contribution) FROM forest, big t, dtree.contributions(model, t)",
            "SELECT dtree.evaluate(model, t) FROM forest, big t",
            "SELECT count(*) FROM tree, big t, dtree.counterfactual(model, t, true)",
            "SELECT length(dtree.plot(model, t, 'x0', 'x1')) FROM forest, big t",
            "SELECT length(dtree.from_lightgbm(content)) FROM lightgbm",
            "SELECT octet_length(dtree.to_sql(model)) FROM forest",
            "SELECT octet_length(dtree.to_svg(model)) FROM tree",
            "SELECT count(*) FROM tree, dtree.rules(model)",
            "SELECT count(*) FROM tree, dtree.pruning_path(model)",
            "SELECT pg_column_size(dtree.to_json(model)) FROM tree",
            "SELECT length(dtree.from_json(to_json)) FROM json",
            "SELECT length(dtree.merge(model)) FROM forest, generate_series(1, 2)",
            "SELECT cardinality(dtree.split_curve(x0, y)) FROM big",
        ]:
            duration_ms = self.run_with_timeout(query, 20_000 if IS_FULL_SIZE else 2000)[1]
            timeout_count = 6 if IS_FULL_SIZE else 2
            latency_ms = max(
                self.assert_cancelled(query, duration_ms * i / (timeout_count + 1))
                for i in range(1, timeout_count + 1)
            )
            if IS_FULL_SIZE:
                print(f"{latency_ms:5.0f} ms maximum cancellation latency: {query}", flush=True)

    def test_terminate_and_fast_shutdown_stop_training(self):
        with start_server() as server:
            server.run(
                "CREATE EXTENSION dtree; CREATE TABLE t AS SELECT random() AS x, random() < 0.5 AS y FROM generate_series(1, 200000)"
            )
            # The shutdown reaches this shell too, and its death would look like a crash in the log.
            fast_shutdown_sql = (
                "COPY (SELECT) TO PROGRAM $$trap '' TERM; kill -INT $(head -n 1 postmaster.pid)$$"
            )
            for terminate_sql in (
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE '%1000}%' AND pid <> pg_backend_pid()",
                fast_shutdown_sql,
            ):
                command = [
                    "psql",
                    "-Xq",
                    "-h",
                    server.host,
                    server.database,
                    "-c",
                    SERIAL_SETTINGS + TRAIN_SQL.format('{"cv": 1000}', "t"),
                ]
                with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as training:
                    # A second thread shows that the training has started.
                    while training.poll() is None and server.run(HAS_THREADS_SQL) != "t":
                        time.sleep(0.05)
                    run_ignoring_errors(terminate_sql, server)
                    self.assertIn("terminating connection", training.communicate()[1])


class MemoryTest(unittest.TestCase):
    def test_repeated_calls_do_not_leak(self):
        db.run(
            "CREATE TABLE large_models AS SELECT seed, dtree.train_classifier(t, 'y') AS model FROM"
            " (SELECT seed, repeat('a', 2000000) || seed AS y FROM generate_series(0, 59) seed) t GROUP BY seed"
        )
        iteration_count = 10_000 if IS_FULL_SIZE else 500
        options = "jsonb_build_object('method', (ARRAY['forest', 'boost'])[1 + i % 2], 'n_trees', 3, 'seed', i)"
        for body in [
            f"PERFORM dtree.train_classifier(t, 'y', {options}) FROM small t",
            "PERFORM dtree.train_classifier(t, 'y') FROM small t",
            "BEGIN PERFORM dtree.train_regressor(t, 'y') FROM (SELECT *, 1 / (x0 < 0.9)::integer AS y FROM (SELECT x0, c FROM small) s) t;"
            " EXCEPTION WHEN division_by_zero THEN NULL; END",
            "BEGIN PERFORM dtree.train_classifier(t, 'y') FROM (SELECT *, CASE WHEN x0 > 0.9 THEN pg_cancel_backend(pg_backend_pid()) END AS z FROM small) t;"
            " EXCEPTION WHEN query_canceled THEN NULL; END",
            "PERFORM count(dtree.explain(model, t)) FROM (SELECT model FROM small_models WHERE seed = i % 50) m, (SELECT * FROM big LIMIT 1000) t",
            # These models together exceed the size of the model cache.
            "PERFORM dtree.leaf(model, ROW(1)) FROM large_models WHERE seed = i % 60",
        ]:
            loop = f"DO $$BEGIN FOR i IN 1..{{}} LOOP {body}; END LOOP; END$$;"
            before_mb, after_mb = db.run(
                f"{SERIAL_SETTINGS} CREATE TABLE IF NOT EXISTS small_models AS SELECT seed, dtree.train_classifier(t, 'y', jsonb_build_object('seed', seed))"
                " AS model FROM small t, generate_series(0, 49) seed GROUP BY seed;"
                f"{loop.format(200)} {PRIVATE_MEMORY_MB_SQL}; {loop.format(iteration_count)} {PRIVATE_MEMORY_MB_SQL}"
            ).split()
            self.assertLess(float(after_mb) - float(before_mb), 2, body)

    def test_max_memory_limits_serial_and_parallel_plans(self):
        limit_mb = ROW_COUNT // 10_000
        parallel = "SET max_parallel_workers_per_gather = 2; SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;"
        training = TRAIN_SQL.format('{"max_depth": 3}', "big")
        for plan in (SERIAL_SETTINGS, parallel + "SET jit = off;"):
            for settings, query in (
                (plan, training),
                (f"{plan} SET enable_sort = off; SET work_mem = '4GB';", f"{training} GROUP BY c"),
            ):
                plan_text = db.run(f"{settings} EXPLAIN {query}")
                self.assertEqual("Gather" in plan_text, plan != SERIAL_SETTINGS, plan_text)
                self.assertEqual("Partial" in plan_text, plan != SERIAL_SETTINGS, plan_text)
                command = [
                    "psql",
                    "-XAtq",
                    "-h",
                    db.host,
                    db.database,
                    "-c",
                    "SELECT pg_backend_pid()",
                    "-c",
                    f"SET dtree.max_memory = '{limit_mb}MB'; {settings} {query}",
                ]
                with subprocess.Popen(
                    command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
                ) as client:
                    status = Path(f"/proc/{client.stdout.readline().strip()}/status")
                    rss_samples_mb = []
                    while matches := re.findall(
                        r"RssAnon:\s*(\d+)", status.read_text() if status.exists() else ""
                    ):
                        rss_samples_mb.append(int(matches[0]) / 1024)
                    self.assertIn("dtree.max_memory", client.communicate()[1])
                # The margin allows for PostgreSQL's own caches and hash table.
                self.assertLess(
                    max(rss_samples_mb) - rss_samples_mb[0], limit_mb * 1.1 + 8, (plan, query)
                )

    def test_large_partial_state_gives_the_serial_model(self):
        copy_count = 6 if IS_FULL_SIZE else 1
        training = TRAIN_SQL.format(
            '{"max_depth": 1}', f"(SELECT big.* FROM big, generate_series(1, {copy_count}))"
        )
        # A plan for one worker and no leader is never cheaper, so two are planned and one starts.
        one_worker = (
            "SET max_parallel_workers_per_gather = 2; SET max_parallel_workers = 1;"
            " SET parallel_leader_participation = off; SET min_parallel_table_scan_size = 0;"
            " SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;"
        )
        *plan, is_same_model, file_count = db.run(
            f"SET dtree.max_memory = '8GB'; {SERIAL_SETTINGS} CREATE TEMP TABLE serial_model AS {training};"
            f" {one_worker} BEGIN; EXPLAIN (ANALYZE, TIMING OFF) CREATE TEMP TABLE parallel_model AS {training};"
            " SELECT (TABLE serial_model) = (TABLE parallel_model); SELECT count(*) FROM pg_ls_dir('base/pgsql_tmp')"
        ).splitlines()
        self.assertRegex(
            " ".join(plan), "Finalize Aggregate.*Workers Launched: 1.*Partial Aggregate"
        )
        self.assertEqual((is_same_model, file_count), ("t", "0"))

    def test_state_files_are_limited_and_removed(self):
        training = TRAIN_SQL.format('{"max_depth": 1}', "partitioned")
        output = run_ignoring_errors(
            "CREATE TABLE partitioned (LIKE big) PARTITION BY LIST (y);"
            " CREATE TABLE positives PARTITION OF partitioned FOR VALUES IN (true); CREATE TABLE negatives PARTITION OF partitioned DEFAULT;"
            " INSERT INTO partitioned SELECT * FROM big LIMIT 60000; ANALYZE partitioned;"
            f" {SERIAL_SETTINGS} SET enable_partitionwise_aggregate = on; SET temp_file_limit = '5MB';"
            f" {training}; SELECT count(*) FROM pg_ls_dir('base/pgsql_tmp');"
        )
        self.assertRegex(output, r"exceed temp_file_limit.*\nHINT.*\n0\n$")


class ConcurrencyTest(unittest.TestCase):
    def test_concurrent_update_never_gives_a_stale_prediction(self):
        # Each model's predictions lie in [version * 1000, version * 1000 + 100), so a prediction
        # from a stale model makes the reader divide by zero.
        model = (
            '(SELECT dtree.train_regressor(t, \'y\', \'{"method": "forest", "n_trees": 9}\')'
            " FROM (SELECT x, version * 1000 + x % 100 AS y FROM generate_series(1, 20 + version % 2 * 900) x) t)"
        )
        db.run(
            f"CREATE TABLE current_model AS SELECT 1 AS version, NULL::bytea AS model; UPDATE current_model SET model = {model}"
        )
        with tempfile.TemporaryDirectory() as directory:
            clients = []
            for client_count, script in (
                (
                    8,
                    "SELECT 1 / (floor(dtree.predict_value(model, ROW(random() * 900)) / 1000 + 1e-9) = version)::integer FROM current_model",
                ),
                (
                    1,
                    f"BEGIN;\nUPDATE current_model SET version = version + 1;\nUPDATE current_model SET model = {model};\nCOMMIT;",
                ),
            ):
                path = Path(directory) / str(client_count)
                path.write_text(script)
                command = f"pgbench -n -M prepared -c {client_count} -T {300 if IS_FULL_SIZE else 3} -f {path} -h {db.host} {db.database}"
                clients.append(subprocess.Popen(command.split(), stdout=subprocess.DEVNULL))
            self.assertEqual([client.wait() for client in clients], [0, 0])
        self.assertGreater(int(db.run("SELECT version FROM current_model")), 10)

    def test_a_replica_scores(self):
        with start_server() as primary:
            primary.run("CREATE EXTENSION dtree")
            with start_server(PRIMARY=primary.host) as replica:
                primary.run(
                    "SET synchronous_commit = remote_apply; ALTER SYSTEM SET synchronous_standby_names = '*';"
                    " SELECT pg_reload_conf(), pg_sleep(0.3);"
                    " CREATE TABLE t AS SELECT x, x > 50 AS y FROM generate_series(1, 100) x;"
                    f""" CREATE TABLE m AS {TRAIN_SQL.format('{"method": "boost"}', "t")};"""
                    " CREATE VIEW scored AS SELECT count(*) FROM t, m WHERE dtree.predict(model, t, y) = y"
                )
                self.assertEqual(
                    replica.run("SELECT pg_is_in_recovery(), count FROM scored"), "t|100"
                )
