"""Notices, which the SQL tests cannot observe."""

import subprocess
import unittest


def collect_notices(*statements, level="NOTICE"):
    command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", "SET client_min_messages = debug1"]
    for statement in statements:
        command += ["-c", statement]
    errors = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return [line for line in errors.splitlines() if line.startswith(level)]


def make_query(target, label):
    """Returns a query in which two calls request `label` from two models that lack it."""
    return f"""
        WITH t AS (SELECT i % 2 AS g, i AS x, {target} AS y FROM generate_series(1, 20) i)
        SELECT dtree.predict_proba(model, t, {label}), dtree.predict_raw(model, t, {label})
        FROM t JOIN (SELECT g, dtree.train_classifier(t, 'y') AS model FROM t GROUP BY g) m
        USING (g)"""


class AbsentLabelTest(unittest.TestCase):
    def test_reported_once_per_statement(self):
        query = make_query("text 'yes'", "'yse'")
        expected = 'NOTICE:  the model has no label "yse", so its probability is 0'
        self.assertEqual(collect_notices(query, query), [expected, expected])

    def test_not_reported_for_boolean_or_enum(self):
        queries = make_query("false", "true"), make_query("mood 'sad'", "'glad'")
        self.assertEqual(collect_notices(*queries), [])

    def test_reported_for_text_that_the_enum_lacks(self):
        expected = 'NOTICE:  the model has no label "Glad", so its probability is 0'
        self.assertEqual(collect_notices(make_query("mood 'sad'", "'Glad'")), [expected])


class ScanProjectionTest(unittest.TestCase):
    def test_setting_controls_projection(self):
        message = 'DEBUG:  dtree reads stored tuples of "loans"'
        for setting, expected_count in [("on", 1), ("off", 0)]:
            messages = collect_notices(
                f"SET dtree.enable_scan_projection = {setting}",
                "SELECT dtree.train_classifier(l, 'approved') IS NULL FROM loans l",
                level="DEBUG",
            )
            self.assertEqual(messages.count(message), expected_count, setting)
