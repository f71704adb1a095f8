"""Runs the named benchmarks, or all of them, and prints Markdown."""

import sys

import defaults
import ensembles
import import_merge
import inspection
import interfaces
import linear
import memory
import quality
import scoring
import shapes
import tables
import training
import tuning
from harness import Database

BENCHMARKS = {
    "training": training.run,
    "scoring": scoring.run,
    "memory": memory.run,
    "inspection": inspection.run,
    "quality": quality.run,
    "tuning": tuning.run,
    "linear": linear.run,
    "ensembles": ensembles.run,
    "defaults": defaults.run,
    "import_merge": import_merge.run,
    "interfaces": interfaces.run,
    "shapes": shapes.run,
    "large": shapes.run_large,
}

if __name__ == "__main__":
    selected = [BENCHMARKS[name] for name in sys.argv[1:] or BENCHMARKS]
    db = Database()
    tables.create_tables(db)
    for benchmark in selected:
        benchmark(db)
