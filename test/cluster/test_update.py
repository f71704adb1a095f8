"""ALTER EXTENSION UPDATE gives the catalog of a new installation, and keeps users' objects."""

import re
import unittest
from pathlib import Path

from servers import Server

ROOT = Path(__file__).parents[2]
CATALOG_QUERY = """
SELECT pg_describe_object(classid, objid, 0), obj_description(objid, classid::regclass::text),
       CASE WHEN prokind = 'f' THEN pg_get_functiondef(p.oid) END, proacl, proparallel,
       pg_get_function_arguments(p.oid), to_jsonb(a) - 'aggtranstype'
FROM pg_depend LEFT JOIN pg_proc p ON p.oid = objid LEFT JOIN pg_aggregate a ON aggfnoid = objid
WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'dtree') AND deptype = 'e'
ORDER BY 1
"""
SYMBOL_PATTERN = re.compile(r"'dtree_\w+'")


def install_released_script(server, version):
    """Copies a released script to the server. PostgreSQL requires every C symbol in a script to
    exist, so those that the library no longer has are replaced by one that it has."""
    symbols = {
        symbol
        for path in ROOT.glob("sql/*.sql")
        for symbol in SYMBOL_PATTERN.findall(path.read_text())
    }
    name = f"dtree--{version}.sql"
    script = SYMBOL_PATTERN.sub(
        lambda match: match[0] if match[0] in symbols else "'dtree_info'",
        (ROOT / "test" / "data" / name).read_text(),
    )
    share_directory = server.run("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'")
    (Path(share_directory) / "extension" / name).write_text(script)


class UpdateTest(unittest.TestCase):
    maxDiff = None

    def test_update_from_0_1_0(self):
        expected = Server().create_database("fresh_install").run(CATALOG_QUERY)
        self.assertIn("dtree.predict", expected)

        install_released_script(Server(), "0.1.0")
        Server().run("CREATE DATABASE updated_install")
        server = Server(database="updated_install")
        server.run("""
            CREATE EXTENSION dtree VERSION '0.1.0';
            CREATE TABLE items AS SELECT x, x > 5 AS y FROM generate_series(1, 10) x;
            CREATE VIEW model AS SELECT dtree.train_classifier(i, 'y') AS model FROM items i;
            CREATE VIEW scored AS SELECT y, dtree.predict(model, i, y) FROM items i, model;
            ALTER EXTENSION dtree UPDATE""")
        self.assertEqual(server.run(CATALOG_QUERY).splitlines(), expected.splitlines())
        self.assertEqual(server.run("SELECT count(*) FROM scored WHERE predict = y"), "10")
