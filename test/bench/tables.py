"""The benchmark tables, as SQL training input and as data frames for the other libraries."""

import io
import json
import os
import subprocess
from dataclasses import dataclass

import pandas as pd
from harness import Database

SIGNAL_SQL = (
    "x0*x1 + sin(2*x2) + abs(x3) - 0.8 + 0.5*x4 - 0.3*x5*x5 + 0.3*x6 + 0.3*x7*x8 + 0.2*x9"
    " + 2*random() - 1"
)


@dataclass(frozen=True)
class Workload:
    """A table, and the column to predict from its other columns."""

    table: str
    target: str
    is_classification: bool
    exclude: tuple[str, ...] = ()

    def format_training_query(self, options: dict[str, object], source: str = "") -> str:
        aggregate = "train_classifier" if self.is_classification else "train_regressor"
        options_json = json.dumps({**options, "exclude": self.exclude})
        return (
            f"SELECT dtree.{aggregate}(t, '{self.target}', '{options_json}') AS model"
            f" FROM {source or self.table} t"
        )

    def load_data(self, db: Database, source: str = "") -> tuple[pd.DataFrame, pd.Series]:
        """Returns the features and the target. Text columns become pandas categories."""
        query = f"SELECT * FROM {source or self.table} t WHERE {self.target} IS NOT NULL"
        with db.connection.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)") as copy:
            frame = pd.read_csv(
                io.BytesIO(b"".join(copy)), keep_default_na=False, na_values=[""], low_memory=False
            )
        target = frame.pop(self.target)
        frame = frame.drop(columns=list(self.exclude))
        for name in frame:
            is_numeric = pd.api.types.is_numeric_dtype(frame[name])
            frame[name] = frame[name].astype("float32" if is_numeric else "category")
        return frame, target.astype("category").cat.codes if self.is_classification else target


class TrainTestSplit:
    """Copies a workload's table into `training_rows` and `test_rows`.

    A row is a test row if its position modulo 5 equals `offset`.
    """

    def __init__(
        self, db: Database, workload: Workload, offset: int = 0, row_limit: int | None = None
    ) -> None:
        self.db = db
        self.workload = workload
        columns = db.fetch_value(
            "SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute"
            f" WHERE attrelid = '{workload.table}'::regclass AND attnum > 0"
        )
        for name, operator in (("training_rows", "<>"), ("test_rows", "=")):
            db.execute(
                f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} AS SELECT {columns} FROM"
                f" (SELECT *, row_number() OVER (ORDER BY ctid) AS row_position FROM {workload.table}"
                f" LIMIT {row_limit or 'ALL'}) t WHERE row_position % 5 {operator} {offset}"
            )
            db.execute(f"VACUUM ANALYZE {name}")

    def train(self, options: dict[str, object]) -> None:
        self.db.execute("DROP TABLE IF EXISTS models")
        self.db.execute(
            f"CREATE TABLE models AS {self.workload.format_training_query(options, 'training_rows')}"
        )

    def compute_test_metric(self, aggregate: str) -> float:
        """Evaluates the SQL `aggregate`, which can refer to the test row `t` and to `model`."""
        return self.db.fetch_float(f"SELECT {aggregate} FROM test_rows t, models")

    def load_data(self) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame, pd.Series]:
        """Returns the training features and target, then the test features and target.

        Both parts are read in one query, so that they have the same category and label codes.
        """
        features, target = self.workload.load_data(
            self.db,
            "(SELECT *, 0 AS held_out FROM training_rows UNION ALL SELECT *, 1 FROM test_rows)",
        )
        is_test = features.pop("held_out") == 1
        return features[~is_test], target[~is_test], features[is_test], target[is_test]


def to_row_major(frame: pd.DataFrame) -> pd.DataFrame:
    """Returns a row-major array, which the libraries read fastest, if all columns are numeric."""
    is_numeric = all(dtype == "float32" for dtype in frame.dtypes)
    return frame.to_numpy().copy(order="C") if is_numeric else frame


def encode_categories(frame: pd.DataFrame) -> pd.DataFrame:
    """Replaces categories by their integer codes, for libraries without categorical features."""
    return frame.apply(lambda column: column.cat.codes if column.dtype == "category" else column)


def create_wide_table(db: Database, name: str, row_count: int, target: str) -> None:
    normal = "(sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()))::real"
    columns = ", ".join(f"{normal} AS x{i}" for i in range(28))
    db.execute("SELECT setseed(0.25)")
    db.execute(
        f"CREATE TABLE {name} AS SELECT *, {target} AS y"
        f" FROM (SELECT {columns} FROM generate_series(1, {row_count})) features"
    )


def create_tables(db: Database) -> None:
    db.execute("CREATE EXTENSION dtree; SET synchronize_seqscans = off")
    create_wide_table(db, "wide", 1_000_000, f"{SIGNAL_SQL} > 0")
    create_wide_table(db, "wide_values", 1_000_000, f"({SIGNAL_SQL})::real")
    create_wide_table(db, "wide_noise", 1_000_000, "random() < 0.5")
    create_wide_table(db, "wide_small", 10_000, f"{SIGNAL_SQL} > 0")
    if loader := os.environ.get("LOAD_TABLES"):
        subprocess.run([loader], check=True)
    db.execute("VACUUM ANALYZE")
    db.execute("CHECKPOINT")


def filter_available(db: Database, workloads: list[Workload]) -> list[Workload]:
    """Returns the workloads whose tables exist. The program in LOAD_TABLES loads public datasets."""
    return [
        workload
        for workload in workloads
        if db.fetch_value(f"SELECT to_regclass('{workload.table}')")
    ]
