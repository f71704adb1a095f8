"""Version-specific and ambiguous model files, and the UBJSON reader.

The files in test/data/imports/edge_cases hold the libraries' own predictions. XGBoost 3.5 is
covered by minimal models with hand-computed predictions.
"""

import base64
import json
import lzma
import math
import struct
import subprocess
import unittest
from pathlib import Path

import numpy as np

FIXTURES = {
    path.name.removesuffix(".json.xz"): json.loads(lzma.decompress(path.read_bytes()))
    for path in (Path(__file__).parents[1] / "data" / "imports" / "edge_cases").glob("*.xz")
}
GRADES = {"categories": {"grade": [15, 25, 35, 45]}}
FRUITS = {"categories": {"kind": ["crème", "kiwi", "mango", "yuzu"]}}
# Each of these cases is refused without its options, with an error that matches the pattern.
AMBIGUOUS_CASES = {
    ("xgboost-3.2", "non-ASCII categories"): (FRUITS, '"categories" is required.* of "kind"'),
    ("xgboost-3.2", "continued"): ({"n_trees": 12}, '"n_trees" is required.* 12 rounds'),
    ("xgboost-3.4", "continued"): ({"n_trees": 12}, '"n_trees" is required.* 12 rounds'),
    ("lightgbm-4.7", "ordered without first level"): (GRADES, 'of "grade", "code" in'),
    ("lightgbm-4.7", "ordered without last level"): (GRADES, 'of "grade", "code" in'),
    ("lightgbm-4.7", "ordered between lists"): (
        {"categories": {"grade": [15, 25, 35]}},
        '"grade" in',
    ),
    ("lightgbm-4.7", "numbers beside range"): (
        {"categories": {"shop": [50, 60, 70]}},
        'of "count", "shop" in',
    ),
}


def run_sql(sql):
    command = ["psql", "-XAtq", "-v", "VERBOSITY=verbose", "-v", "ON_ERROR_STOP=1", "-f", "-"]
    return subprocess.run(command, input=sql, capture_output=True, text=True)


def query_json(sql):
    result = run_sql(sql)
    if result.returncode != 0:
        raise AssertionError(result.stderr)
    return json.loads(result.stdout)


def format_import(file, options=None, library="xgboost"):
    """Returns the call that imports `file`, as bytea if it is bytes and as text otherwise."""
    argument = f"'\\x{file.hex()}'::bytea" if isinstance(file, bytes) else f"$file${file}$file$"
    return f"dtree.from_{library}({argument}, $json${json.dumps(options or {})}$json$)"


def get_fixture_file(fixture, name):
    content = base64.b64decode(FIXTURES[fixture][name]["file"])
    return content if name.endswith(".ubj") else content.decode()


def predict_rows(model_sql, rows, expression="dtree.predict_value(model, t)"):
    """Scores typed columns, so that a feature with the wrong type is an error."""
    types = {str: "text", bool: "boolean", int: "bigint", float: "float8"}
    columns = {k: types[type(v)] for row in rows for k, v in row.items() if v is not None}
    definitions = ", ".join(f'"{name}" {type_name}' for name, type_name in columns.items())
    numbered_rows = json.dumps([{"id": i, **row} for i, row in enumerate(rows)])
    return query_json(
        f"SELECT json_agg({expression} ORDER BY id) FROM {model_sql} model,"
        f" json_to_recordset('{numbered_rows}') t(id int, {definitions})"
    )


def make_stump(objective="reg:squarederror", base_score="0", version=(3, 5, 0), encoding=None):
    """Returns a model that adds -1 if x < 0.5 and 2 otherwise, or with `encoding` 2 for code 1."""
    tree = {
        "tree_param": {},
        "left_children": [1, -1, -1],
        "right_children": [2, -1, -1],
        "split_indices": [0, 0, 0],
        "split_conditions": [0.5, -1.0, 2.0],
        "default_left": [1, 0, 0],
        "sum_hessian": [2.0, 1.0, 1.0],
    }
    booster = {"trees": [tree], "tree_info": [0], "iteration_indptr": [0, 1]}
    if encoding:
        tree |= {"split_type": [1, 0, 0], "categories": [1], "categories_nodes": [0]}
        tree |= {"categories_segments": [0], "categories_sizes": [1]}
        booster["cats"] = {"enc": [encoding]}
    learner = {
        "feature_names": ["x"],
        "gradient_booster": {"name": "gbtree", "model": booster},
        "learner_model_param": {"base_score": base_score, "num_feature": "1"},
        "objective": {"name": objective},
    }
    return json.dumps({"learner": learner, "version": version})


def encode_ubjson(value):
    """Uses the forms that XGBoost does not write: short lengths, counted objects and doubles."""
    if isinstance(value, dict):
        members = (encode_ubjson(k)[1:] + encode_ubjson(v) for k, v in value.items())
        return b"{#U" + bytes([len(value)]) + b"".join(members)
    if isinstance(value, list):
        return b"[" + b"".join(map(encode_ubjson, value)) + b"]"
    if isinstance(value, str):
        return b"SI" + struct.pack(">h", len(value.encode())) + value.encode()
    return (
        b"D" + struct.pack(">d", value)
        if isinstance(value, float)
        else b"l" + struct.pack(">i", value)
    )


class ImportEdgeCases(unittest.TestCase):
    def assert_error(self, model_sql, pattern):
        self.assertRegex(run_sql(f"SELECT {model_sql}").stderr, f"(?s){pattern}")

    def assert_library_predictions(self, fixture, name, options=None, file=None):
        case, library = FIXTURES[fixture][name], fixture.split("-")[0]
        model_sql = format_import(file or get_fixture_file(fixture, name), options, library)
        if "labels" in name:
            actual = predict_rows(model_sql, case["rows"], "dtree.predict(model, t)")
            self.assertEqual(actual, [str(label).lower() for label in case["expected"]])
            return
        if "classifier" in name:
            probabilities = predict_rows(model_sql, case["rows"], "dtree.predict_proba(model, t)")
            actual = [list(row.values()) for row in probabilities]
        else:
            actual = predict_rows(model_sql, case["rows"])
        # XGBoost sums in 32 bits. A tiny probability is compared only by its relative error.
        tolerance = 1e-5 if library == "xgboost" else 1e-12
        absolute_tolerance = 0 if "base score" in name else tolerance
        np.testing.assert_allclose(actual, case["expected"], tolerance, absolute_tolerance)

    def test_predictions_match_the_library(self):
        self.assertEqual(len(FIXTURES), 5)
        for fixture, cases in FIXTURES.items():
            for name in cases:
                with self.subTest(fixture=fixture, name=name):
                    options, _ = AMBIGUOUS_CASES.get((fixture, Path(name).stem), ({}, None))
                    if name.startswith("sparse"):
                        options = {"missing": 0}
                    self.assert_library_predictions(fixture, name, options)

    def test_ambiguous_files_are_refused(self):
        for (fixture, name), (_, pattern) in AMBIGUOUS_CASES.items():
            library = fixture.split("-")[0]
            file = get_fixture_file(fixture, name + (".json" if library == "xgboost" else ".txt"))
            with self.subTest(fixture=fixture, name=name):
                self.assert_error(format_import(file, None, library), f"22023.*{pattern}.*HINT")

    def test_partial_category_option_keeps_the_other_lists(self):
        for name, categories in [
            ("two lists", {"size": [4, 8]}),
            ("two lists", {"shop": [50, 60, 70]}),
            ("list beside codes", {"code": None}),
            ("ordered without first level", {"grade": [15, 25, 35, 45], "code": None}),
            ("true and false text", {"kind": ["false", "true"]}),
        ]:
            with self.subTest(name=name, categories=categories):
                self.assert_library_predictions(
                    "lightgbm-4.7", f"{name}.txt", {"categories": categories}
                )

    def test_partial_category_option_does_not_hide_an_ambiguity(self):
        file = get_fixture_file("lightgbm-4.7", "ordered without first level.txt")
        model_sql = format_import(file, {"categories": {"code": None}}, "lightgbm")
        self.assert_error(model_sql, '22023.*categories of "grade" in')

    def test_category_lists_that_fit_no_feature_are_refused(self):
        file = get_fixture_file("lightgbm-4.7", "two lists.txt").replace("[50, 60, 70]", "[50]")
        self.assert_error(format_import(file, None, "lightgbm"), '22023.*"size", "shop" in')

    def test_lightgbm_parameters_are_optional(self):
        file = get_fixture_file("lightgbm-4.7", "two lists.txt")
        head, tail = file[: file.index("\nparameters:")], file[file.index("\npandas_categorical") :]
        self.assert_library_predictions("lightgbm-4.7", "two lists.txt", file=head + tail)
        options = {"categories": {"size": [4, 8], "shop": [50, 60, 70]}}
        self.assert_library_predictions("lightgbm-4.7", "two lists.txt", options, head)
        truncated = file[: len(head) + 100]
        self.assert_error(format_import(truncated, None, "lightgbm"), "22P02.*end of parameters")

    def test_stored_labels_keep_their_type(self):
        for name, expected in [
            ("integer", ["5", "10", "200"]),
            ("digit string", ["10", "5", "7"]),
            ("boolean", ["false", "true"]),
        ]:
            file = get_fixture_file("xgboost-1.5", f"{name} labels.json")
            self.assertEqual(
                query_json(f"SELECT dtree.info({format_import(file)}) -> 'labels'"), expected
            )
        model_sql = format_import(file, {"labels": ["a", "b"]})
        self.assertEqual(query_json(f"SELECT dtree.info({model_sql}) -> 'labels'"), ["a", "b"])

    def test_n_trees_counts_the_rounds_of_a_version_1_forest(self):
        for name, expected in (("regressor", 6), ("classifier", 18)):
            file = get_fixture_file("xgboost-1.5", f"early-stopped forest {name}.json")
            model_sql = format_import(file, {"n_trees": 2})
            self.assertEqual(query_json(f"SELECT dtree.info({model_sql}) -> 'trees'"), expected)

    def test_infinite_thresholds_export_to_sql(self):
        case = FIXTURES["xgboost-3.4"]["infinite thresholds.json"]
        model_sql = format_import(get_fixture_file("xgboost-3.4", "infinite thresholds.json"))
        expression = query_json(f"SELECT to_json(dtree.to_sql({model_sql}))")
        actual = predict_rows(model_sql, case["rows"], expression)
        np.testing.assert_allclose(actual, case["expected"], 1e-5, 1e-5)

    def test_xgboost_3_5(self):
        rows = [{"x": 0}, {"x": 1}]
        log1p_file = make_stump("reg:squaredlog1perror", "[3E0]")
        model_sql = format_import(log1p_file)
        expected = [4 * math.exp(-1) - 1, 4 * math.exp(2) - 1]
        np.testing.assert_allclose(predict_rows(model_sql, rows), expected)
        expression = query_json(f"SELECT to_json(dtree.to_sql({model_sql}))")
        np.testing.assert_allclose(predict_rows(model_sql, rows, expression), expected)
        copy_sql = f"dtree.from_json(dtree.to_json({model_sql}))"
        np.testing.assert_allclose(predict_rows(copy_sql, rows), expected)
        self.assertEqual(query_json(f"SELECT dtree.info({model_sql}) -> 'format_version'"), 2)
        np.testing.assert_allclose(
            predict_rows(format_import(make_stump("count:poisson", "[0E0]")), rows),
            [1e-6 * math.exp(-1), 1e-6 * math.exp(2)],
        )
        encoding = {"offsets": [0, 2, 5], "utf8_bytes": list("éñu".encode())}
        model_sql = format_import(make_stump(encoding=encoding))
        self.assertEqual(predict_rows(model_sql, [{"x": "é"}, {"x": "ñu"}]), [-1, 2])
        encoding["offsets"] = [0, 1, 5]
        self.assert_error(format_import(make_stump(encoding=encoding)), '22023.*names of "x"')

    def test_every_encoding_gives_the_same_model(self):
        text = get_fixture_file("xgboost-3.4", "uint16 categories.json")
        ubjson = get_fixture_file("xgboost-3.4", "uint16 categories.ubj")
        for file in (ubjson, text.encode(), encode_ubjson(json.loads(text))):
            self.assertIs(
                query_json(f"SELECT to_json({format_import(file)} = {format_import(text)})"), True
            )

    def test_invalid_ubjson(self):
        prefix = b"{U\x01k"
        for file, pattern in [
            (
                prefix + b"[$d#L" + struct.pack(">q", 2**62),
                "length 4611686018427387904 does not fit",
            ),
            (prefix + b"[$d#U\x02" + bytes(7), "length 2 does not fit in the remaining 7 bytes"),
            (prefix + b"[#i\xff", "length -1 does not fit"),
            (prefix + b"SL" + struct.pack(">q", 2**32 + 1) + b"a}", "length 4294967297"),
            (prefix + b"[$Z#l\x7f\xff\xff\xff}", 'unsupported element type "Z"'),
            (prefix + b"[$U]}", "no count"),
            (prefix + b"[" * 9999, "nested more than 32"),
            (prefix + b"SU\x01\xc3}", "not valid UTF-8"),
            (prefix + b"SU\x01\x00}", "not valid UTF-8"),
            (prefix + b"?}", "at byte 5: unexpected type marker 0x3f"),
            (prefix + b"Z}Z", "after the root value"),
            (prefix + b"d\x00", "unexpected end of input"),
            (encode_ubjson(json.loads(make_stump().replace("0.5", "1e300"))), "32-bit"),
            (
                encode_ubjson(json.loads(make_stump().replace("[1, -1", "[1.5, -1"))),
                "left_children",
            ),
        ]:
            with self.subTest(pattern=pattern):
                self.assert_error(format_import(file), f"22P02.*{pattern}")

    def test_ubjson_counts_toward_max_memory(self):
        count = 20_000_000
        header = (b"{U\x01k[$U#l" + struct.pack(">i", count)).hex()
        file_sql = f"'\\x{header}'::bytea || convert_to(repeat('a', {count}) || '}}', 'UTF8')"
        result = run_sql(f"SET dtree.max_memory = '64MB'; SELECT dtree.from_xgboost({file_sql})")
        self.assertRegex(result.stderr, "53400.*max_memory")

    def test_other_formats_get_a_hint(self):
        for library, file, pattern in [
            ("xgboost", '[{"nodeid": 0, "leaf": 0.5}]', "dump_model.*HINT.*save_model"),
            ("xgboost", "booster[0]:\n0:leaf=0.5\n", "dump_model.*HINT.*save_model"),
            (
                "xgboost",
                '{"learner": {"learner_train_param": {}}}',
                "save_config.*HINT.*save_model",
            ),
            ("xgboost", b"binf\x00\x00", "legacy binary format.*HINT.*save_model"),
            ("xgboost", b"\x80\x04\x95", "pickle.*HINT.*save_model"),
            ("xgboost", b'{"\xff": 1}', "UTF-8 text .see byte 2.*HINT.*save_model"),
            ("xgboost", "\\x7b4c00", "HINT.*Cast the argument to bytea"),
            ("lightgbm", '{"tree_info": [{"tree_structure": {}}]}', "dump_model.*HINT.*save_model"),
        ]:
            with self.subTest(file=file):
                self.assert_error(format_import(file, None, library), f"22P02.*{pattern}")
