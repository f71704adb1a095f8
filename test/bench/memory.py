"""Peak memory of training on `wide`, over all of the server's processes."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from ensembles import BOOST_OPTIONS
from harness import Database, measure_seconds, print_heading, report_ratio
from training import MAX_DEPTH, WIDE

# The size of the raw values: a million rows of 28 reals and a boolean.
RAW_DATA_MB = 1_000_000 * (28 * 4 + 1) / 2**20


def get_private_memory_mb(postmaster: str) -> float:
    kilobytes = 0
    for child in Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text().split():
        # A parallel worker may exit at any moment.
        with contextlib.suppress(OSError, IndexError):
            status = Path(f"/proc/{child}/status").read_text()
            kilobytes += int(status.split("RssAnon:")[1].split()[0])
    return kilobytes / 1024


def measure_peak_memory(worker_count: int, query: str) -> tuple[float, float]:
    """Returns the peak growth of the server's private memory in MB, and the query's seconds."""
    db = Database()
    db.execute("SET dtree.max_memory = '8GB'")
    db.execute(f"SET max_parallel_workers_per_gather = {worker_count}; SET dtree.max_threads = 2")
    postmaster = str(db.fetch_value("SELECT pg_read_file('postmaster.pid')")).split()[0]
    peak_mb = idle_mb = get_private_memory_mb(postmaster)
    with ThreadPoolExecutor() as pool:
        training = pool.submit(measure_seconds, partial(db.execute, query), run_count=1)
        while not training.done():
            peak_mb = max(peak_mb, get_private_memory_mb(postmaster))
            time.sleep(0.005)
        return peak_mb - idle_mb, training.result()


def run(_: Database) -> None:
    print_heading("Peak memory of training on `wide`")
    tree_options: dict[str, object] = {"max_depth": MAX_DEPTH}
    for name, options, max_ratio in (("a tree", tree_options, 4), ("boosting", BOOST_OPTIONS, 2.5)):
        for worker_count, plan in ((0, "one process"), (2, "a parallel plan")):
            peak_mb = measure_peak_memory(worker_count, WIDE.format_training_query(options))[0]
            report_ratio(
                f"{name}, {plan}",
                peak_mb,
                "the raw data size",
                RAW_DATA_MB,
                max_ratio + worker_count,
                "MB",
            )
