"""Runs the manual's examples and compares their output and pictures with the documented ones.

With UPDATE=1, the documented output and pictures are overwritten first.
"""

import json
import lzma
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
EXAMPLE_PATTERN = re.compile(r"```sql\n(.*?)```\n(?:```text\n(.*?)```\n)?", re.DOTALL)
END_MARKER = "=end of example="
DEFAULT_SETUP = (
    "SET client_min_messages = warning; CREATE EXTENSION dtree;\n\\i docs/tutorial-tables.sql\n"
)
# The SQL that a page assumes has already run. The cluster tests run scaling.md, which needs several
# servers.
PAGE_SETUP = {
    "tutorial.md": "",
    "importing.md": DEFAULT_SETUP + "CREATE TABLE models (name text, model bytea);",
}
PAGES = [page for page in [ROOT / "README.md", *DOCS.glob("*.md")] if page.name != "scaling.md"]


def run_examples(page, directory):
    """Returns the output of each SQL example on `page`. Pictures are written to `directory`."""
    (directory / "docs").symlink_to(DOCS)
    cases = json.loads(
        lzma.decompress((ROOT / "test/data/imports/xgboost-3.4.json.xz").read_bytes())
    )
    (directory / "model.json").write_text(next(iter(cases.values()))["model"])
    shutil.copy(ROOT / "test/data/imports/edge_cases/model.ubj", directory)
    examples = "".join(
        f"{sql}\\echo {END_MARKER}\n" for sql, _ in EXAMPLE_PATTERN.findall(page.read_text())
    )
    output = subprocess.run(
        ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-P", "footer=off", "manual"],
        input=PAGE_SETUP.get(page.name, DEFAULT_SETUP) + examples,
        stdout=subprocess.PIPE,
        text=True,
        cwd=directory,
        check=True,
    ).stdout
    return [re.sub(r" +\n", "\n", part).strip("\n") for part in output.split(END_MARKER)[:-1]]


def update_page(page, results, pictures):
    remaining = iter(results)

    def format_example(match):
        result = next(remaining)
        return f"```sql\n{match[1]}```\n" + (f"```text\n{result}\n```\n" if result else "")

    page.write_text(EXAMPLE_PATTERN.sub(format_example, page.read_text()))
    for picture in pictures:
        shutil.copy(picture, DOCS / "pictures")


class ManualTest(unittest.TestCase):
    maxDiff = None

    def check_page(self, page, directory):
        results = run_examples(page, directory)
        pictures = sorted(directory.glob("*.svg")) if page.parent == DOCS else []
        if os.environ.get("UPDATE"):
            update_page(page, results, pictures)
        for (sql, expected), result in zip(
            EXAMPLE_PATTERN.findall(page.read_text()), results, strict=True
        ):
            self.assertEqual(result, expected.strip("\n"), sql)
        for picture in pictures:
            expected_svg = (DOCS / "pictures" / picture.name).read_text()
            self.assertTrue(picture.read_text() == expected_svg, picture.name)
        for program in re.findall(r"```c\n(.*?)```", page.read_text(), re.DOTALL):
            (directory / "score.c").write_text(program)
            compile_command = "cc -Wall -Werror score.c $(pkg-config --cflags --libs libpq)"
            output = subprocess.check_output(
                f"{compile_command} && PGDATABASE=manual ./a.out", shell=True, cwd=directory
            )
            self.assertEqual(output, b"true\n")
        return pictures

    def test_examples_match_documented_output(self):
        picture_names = []
        for page in filter(lambda page: EXAMPLE_PATTERN.search(page.read_text()), PAGES):
            subprocess.run(["createdb", "manual"], check=True)
            with self.subTest(page.name), tempfile.TemporaryDirectory() as directory:
                picture_names += [
                    picture.name for picture in self.check_page(page, Path(directory))
                ]
            subprocess.run(["dropdb", "manual"], check=True)
        self.assertCountEqual(picture_names, os.listdir(DOCS / "pictures"))

    def test_links_resolve(self):
        for page in [*PAGES, DOCS / "scaling.md"]:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                text = (page.parent / (path or page.name)).read_text()
                headings = [
                    line.lower().replace(" ", "-") for line in re.findall(r"^#+ (.*)", text, re.M)
                ]
                self.assertIn(anchor, ["", *headings], (page.name, path))
