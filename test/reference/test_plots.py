"""The output of to_svg, to_dot and plot, as Graphviz and an XML parser read it."""

import itertools
import subprocess
import unittest
from xml.etree import ElementTree

from database import run_sql

SVG_NAMESPACE = "{http://www.w3.org/2000/svg}"
SPECIAL_STRINGS = ["O'Brien", "a\\b", "</text><script>", '"&lt;', "größe\\"]
SPECIAL_ROWS_SQL = f"""
    SELECT t AS "a""b <i>", n AS "distance, km", t AS y
    FROM unnest(ARRAY[{", ".join(f"$q${text}$q$" for text in SPECIAL_STRINGS)}]) WITH ORDINALITY v(t, n)"""


def render_dot(dot):
    return subprocess.run(
        ["dot", "-Tsvg"], input=dot, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def extract_text(svg):
    return " ".join(
        node.text or "" for node in ElementTree.fromstring(svg).iter(SVG_NAMESPACE + "text")
    )


class PlotTest(unittest.TestCase):
    def test_special_characters_are_escaped(self):
        model = f"fit_classifier($rows${SPECIAL_ROWS_SQL}$rows$)"
        for svg in [
            run_sql(f"SELECT dtree.to_svg({model})"),
            render_dot(run_sql(f"SELECT dtree.to_dot({model})")),
            run_sql(
                f"""SELECT dtree.plot({model}, t, 'a"b <i>', 'distance, km') FROM ({SPECIAL_ROWS_SQL}) t"""
            ),
        ]:
            self.assertNotIn("<script", svg)
            for text in [*SPECIAL_STRINGS, 'a"b <i>']:
                self.assertIn(text, extract_text(svg))

    def test_no_boxes_overlap(self):
        model = """fit_classifier('SELECT * FROM generate_random_rows(0.3, 2000)', '{"max_leaf_nodes": 200}')"""
        root = ElementTree.fromstring(run_sql(f"SELECT dtree.to_svg({model})"))
        boxes = [
            [float(box.get(name)) for name in ("x", "y", "width", "height")]
            for box in root.iterfind(f"{SVG_NAMESPACE}g/{SVG_NAMESPACE}rect")
        ]
        self.assertEqual(len(boxes), 399)
        for x, y, width, height in boxes:
            self.assertTrue(0 <= x <= float(root.get("width")) - width)
            self.assertTrue(0 <= y <= float(root.get("height")) - height)
        for (x1, y1, width1, height1), (x2, y2, width2, height2) in itertools.combinations(
            boxes, 2
        ):
            self.assertTrue(
                x1 > x2 + width2 or x2 > x1 + width1 or y1 > y2 + height2 or y2 > y1 + height1
            )

    def test_max_depth_reports_hidden_leaves(self):
        model = "fit_classifier('SELECT x, x AS y FROM generate_series(1, 10) x')"
        self.assertIn(
            "10 leaves hidden", extract_text(run_sql(f"SELECT dtree.to_svg({model}, 0, 0)"))
        )
        self.assertIn("10 leaves hidden", run_sql(f"SELECT dtree.to_dot({model}, max_depth => 0)"))

    def test_every_type_can_be_an_axis(self):
        plots = run_sql("""
            WITH t AS MATERIALIZED (SELECT * FROM generate_random_rows(0.4, 200)),
                 m AS (SELECT dtree.train_classifier(t, 'y', '{"max_depth": 9}') AS model FROM t
                       UNION ALL SELECT dtree.train_regressor(t, 'y', '{"max_depth": 9}') FROM t)
            SELECT replace(dtree.plot(model, t, name, y_axis), E'\\n', '')
            FROM m, dtree.features(model), unnest(ARRAY['y', 'small']) y_axis, t
            WHERE name <> y_axis GROUP BY model, name, y_axis""").splitlines()
        self.assertEqual(len(plots), 78)
        for svg in plots:
            self.assertIn("Held at", extract_text(svg))
            self.assertNotRegex(svg, r'[" MLHV]-?(nan|inf)\b')

    def test_plot_samples_a_large_input(self):
        rows = "SELECT sin(i) AS a, cos(i * 7) AS b, i % 3 AS y FROM generate_series(1, 200000) i"
        svg = run_sql(
            f"SELECT dtree.plot((SELECT fit_classifier('{rows}')), t, 'a', 'b') FROM ({rows}) t"
        )
        self.assertIn("A sample of 2000 from 200000 rows", extract_text(svg))
        self.assertLess(len(svg), 500_000)
