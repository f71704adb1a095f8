"""The first statement of a connection loads the library, after planning has begun."""

import unittest

from database import run_sql

QUERY = """SELECT count(*) FROM {source}, reversed_model
           WHERE dtree.predict(model, {row})::boolean = (f1 > 50)"""


class FirstStatementTest(unittest.TestCase):
    def test_matches_fields_by_name_or_position(self):
        run_sql("""
            CREATE TABLE numbered AS
            SELECT i AS f1, 100 - i AS f2, i > 50 AS y FROM generate_series(1, 100) i;
            CREATE TABLE reversed_model AS
            SELECT fit_classifier('TABLE numbered', '{"features": ["f2", "f1"]}') AS model""")
        for row, source in [("s", "(SELECT f1, f2 FROM numbered) s"), ("ROW(f2, f1)", "numbered")]:
            self.assertEqual(run_sql(QUERY.format(row=row, source=source)), "100\n", row)
