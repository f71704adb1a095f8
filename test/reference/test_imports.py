"""Imported models reproduce the libraries' own predictions, which test/data/imports stores."""

import json
import lzma
import re
import subprocess
import unittest
from pathlib import Path

import numpy as np
from database import fetch_rows, run_sql

FIXTURE_PATHS = sorted((Path(__file__).parents[1] / "data" / "imports").glob("*.xz"))
CASES = {
    path.name.removesuffix(".json.xz"): json.loads(lzma.decompress(path.read_bytes()))
    for path in FIXTURE_PATHS
}
LATEST_CASES = {name.split("-")[0]: cases for name, cases in CASES.items()}


def format_import(library, model, options=None):
    return f"dtree.from_{library}($text${model}$text$, $text${json.dumps(options or {})}$text$)"


def get_error_output(sql):
    command = ["psql", "-XAtq", "-v", "VERBOSITY=verbose", "-f", "-"]
    return subprocess.run(command, input=sql, capture_output=True, text=True).stderr


class ImportTest(unittest.TestCase):
    def assert_matches_library(self, library, name, case):
        category_type = "float8" if name == "codes" else "text"
        rows_json = json.dumps([{"id": i, **row} for i, row in enumerate(case["rows"])])
        info, exported_sql = run_sql(f"""
            DROP TABLE IF EXISTS imported, test_rows;
            CREATE TABLE imported AS
            SELECT {format_import(library, case["model"], case["options"])} AS model;
            CREATE TABLE test_rows AS SELECT * FROM json_to_recordset('{rows_json}')
                t(id int, a float8, b float8, c float8, kind {category_type});
            SELECT dtree.info(model), dtree.to_sql(model) FROM imported""").split("|", 1)
        labels = json.loads(info)["labels"] or []
        # The libraries return one output for regression and for two classes, else one per class.
        output_labels = labels[1:] if len(labels) == 2 else labels
        label_arguments = [f", {label}" for label in output_labels] or [""]

        def format_outputs(template):
            return "ARRAY[" + ", ".join(map(template.format, label_arguments)) + "]"

        predict = "dtree.predict_proba" if labels else "dtree.predict_value"
        contributions = (
            "ARRAY(SELECT contribution FROM dtree.contributions(model, t{})"
            " ORDER BY feature NULLS LAST)"
        )
        rows = fetch_rows(f"""
            SELECT {format_outputs(predict + "(model, t{})")} AS predicted,
                   {format_outputs("dtree.predict_raw(model, t{})")} AS raw,
                   {format_outputs(contributions)} AS contributions,
                   {exported_sql} AS sql_prediction,
                   dtree.{"predict" if labels else "predict_value"}(model, t) AS prediction
            FROM test_rows t, imported ORDER BY id""")
        # dtree's raw score is always the log-odds. LightGBM's excludes its sigmoid parameter and,
        # for a forest, the division by the number of trees.
        raw_scale = {"sigmoid": 0.5, "forest": 0.25}.get(name, 1) if library == "lightgbm" else 1
        tolerance = 1e-5 if library == "xgboost" else 1e-12
        for output, scale in (("predicted", 1), ("raw", raw_scale), ("contributions", raw_scale)):
            expected = np.array(case[output]) * scale
            actual = np.array([row[output] for row in rows[: len(expected)]])
            np.testing.assert_allclose(
                actual.reshape(expected.shape), expected, tolerance, tolerance, err_msg=output
            )
        np.testing.assert_allclose(
            [float(row["sql_prediction"]) for row in rows],
            [float(row["prediction"]) for row in rows],
            1e-14,
        )
        self.assertEqual(
            run_sql("SELECT dtree.from_json(dtree.to_json(model)) = model FROM imported"), "t\n"
        )

    def test_predictions_match_the_libraries(self):
        self.assertEqual(len(CASES), 4)
        for version, cases in CASES.items():
            for name, case in cases.items():
                with self.subTest(version=version, name=name):
                    self.assert_matches_library(version.split("-")[0], name, case)

    def test_whitespace_and_byte_order_mark_are_ignored(self):
        for library, cases in LATEST_CASES.items():
            model = cases["classes"]["model"]
            spaced = model.replace("],", " ] ,\n  ") if library == "xgboost" else model + "\n"
            reformatted = "\ufeff" + spaced.replace("\n", "\r\n")
            self.assertEqual(
                run_sql(
                    f"SELECT {format_import(library, model)} = {format_import(library, reformatted)}"
                ),
                "t\n",
            )

    def test_file_with_4800_trees_is_parsed(self):
        case = LATEST_CASES["lightgbm"]["classes"]
        model = re.sub("tree_sizes=.*\n", "", case["model"])
        start, end = model.index("Tree=0"), model.index("end of trees")
        head, trees, tail = model[:start], model[start:end], model[end:]

        def format_large_import(last_trees):
            return (
                f"dtree.from_lightgbm($t${head}$t$ || repeat($t${trees}$t$, 399)"
                f" || $t${last_trees}{tail}$t$)"
            )

        row = json.dumps(case["rows"][0])
        scores = ", ".join(f"dtree.predict_raw(m, '{row}', {label})" for label in range(3))
        output = run_sql(f"SELECT {scores} FROM {format_large_import(trees)} m")
        raw = [float(score) for score in output.split("|")]
        np.testing.assert_allclose(raw, np.array(case["raw"][0]) * 400, 1e-12)
        invalid_import = format_large_import(trees.replace("leaf_value=", "leaf_value=x"))
        self.assertRegex(
            get_error_output(f"SELECT {invalid_import}"), '22P02.*tree 4788, key "leaf_value"'
        )

    def test_options_rename_features_and_labels(self):
        row = {"p": 1, "q": True, "r": None, "s": "x"}
        for name, labels in (("binary", ["yes", "no"]), ("classes", ["c", "a", "b"])):
            model = LATEST_CASES["lightgbm"][name]["model"]
            renamed = format_import(
                "lightgbm", model, {"features": list(row), "labels": labels, "target": "y"}
            )
            probabilities = fetch_rows(
                f"SELECT dtree.predict_proba({renamed}, '{json.dumps(row)}') AS renamed,"
                f" dtree.predict_proba({format_import('lightgbm', model)}, ROW(1, 1, NULL, 'x')) AS original"
            )[0]
            np.testing.assert_allclose(
                [probabilities["renamed"][label] for label in labels],
                list(probabilities["original"].values()),
            )

    def test_invalid_files_are_rejected(self):
        xgboost, lightgbm = (
            LATEST_CASES[library]["classes"]["model"] for library in ("xgboost", "lightgbm")
        )
        for library, model, pattern in [
            ("xgboost", xgboost[:2000], "22P02.*end of input at byte 2000"),
            ("xgboost", lightgbm, "22P02.*JSON syntax error"),
            ("xgboost", "[" * 9999, "22P02.*nested more than 32"),
            (
                "xgboost",
                xgboost.replace('"left_children":[1,', '"left_children":[0,'),
                "22P02.*tree 0, node 0: .* more than one path",
            ),
            (
                "xgboost",
                xgboost.replace('"left_children":[1,', '"left_children":[99,'),
                r"22P02.*trees\[0\].left_children\[0\]: expected .* got 99",
            ),
            (
                "xgboost",
                xgboost.replace('"size_leaf_vector":"1"', '"size_leaf_vector":"3"'),
                "0A000.*vector leaves",
            ),
            ("xgboost", xgboost.replace("multi:softprob", "binary:hinge"), "0A000.*binary:hinge"),
            ("lightgbm", lightgbm[:2000], "22P02.*end of input"),
            ("lightgbm", xgboost, "22P02.*first line"),
            (
                "lightgbm",
                re.sub(r"left_child=\S+", "left_child=77", lightgbm),
                '22P02.*tree 0, key "left_child": expected .* got 77',
            ),
            (
                "lightgbm",
                re.sub(r"split_feature=\d", "split_feature=9", lightgbm),
                "22P02.*tree 0, node 0: expected a feature index .* got 9",
            ),
            ("lightgbm", lightgbm.replace("is_linear=0", "is_linear=1"), "0A000.*linear leaves"),
        ]:
            self.assertRegex(get_error_output(f"SELECT {format_import(library, model)}"), pattern)
