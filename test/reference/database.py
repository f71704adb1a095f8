"""Runs queries through psql, so that the tests need no database driver."""

import csv
import io
import json
import subprocess


def run_sql(sql, copy_rows=None):
    """Returns psql's output. `copy_rows` is the input of a COPY FROM STDIN in CSV format."""
    copy_input = io.StringIO()
    csv.writer(copy_input).writerows(copy_rows or [])
    command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", sql]
    return subprocess.run(
        command, input=copy_input.getvalue(), stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def fetch_rows(sql):
    """Returns the result of `sql` as one dictionary per row."""
    return json.loads(run_sql(f"SELECT coalesce(json_agg(q), '[]') FROM ({sql}) q"))


def load_table(table, features, target, weights):
    """Replaces `table` with the data, in the columns id, x0, x1, ..., y (target) and w (weight)."""
    columns = ", ".join(f"x{i} real" for i in range(features.shape[1]))
    run_sql(f"DROP TABLE IF EXISTS {table}")
    run_sql(f"CREATE TABLE {table} (id integer, {columns}, y float8, w float8)")
    rows = [[i, *features[i].tolist(), target[i], weights[i]] for i in range(len(target))]
    run_sql(f"COPY {table} FROM STDIN (FORMAT csv)", rows)
