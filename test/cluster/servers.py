"""Runs SQL on the server that the PG* variables name, and starts additional temporary servers."""

import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

WITH_SERVER = Path(__file__).parents[2] / "scripts" / "with-server"


@dataclass
class Server:
    host: str = field(default_factory=lambda: os.environ["PGHOST"])
    database: str = "postgres"

    def run(self, sql):
        command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-h", self.host, self.database]
        script = f"SET client_min_messages = warning; {sql}"
        return subprocess.run(
            command, input=script, stdout=subprocess.PIPE, text=True, check=True
        ).stdout.strip()

    def create_database(self, name):
        self.run(f"CREATE DATABASE {name}")
        server = replace(self, database=name)
        server.run("CREATE EXTENSION dtree")
        return server


@contextmanager
def start_server(**environment):
    """Yields a temporary server. `environment` holds the variables of scripts/with-server."""
    # The server runs until cat exits, which happens when Popen closes its standard input.
    with subprocess.Popen(
        [WITH_SERVER, "sh", "-c", 'echo "$PGHOST"; cat'],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, **environment},
    ) as process:
        yield Server(process.stdout.readline().strip())
    assert process.returncode == 0
