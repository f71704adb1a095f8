"""Timing utilities, and the Markdown tables in which the benchmarks report."""

import os
import statistics
import time
from collections.abc import Callable

import psycopg

CPU_COUNT = len(os.sched_getaffinity(0))
# A timer runs its workload once and returns the elapsed seconds.
Timer = Callable[[], float]


class Database:
    def __init__(self) -> None:
        self.connection = psycopg.connect(autocommit=True, prepare_threshold=None)

    def execute(self, sql: str) -> None:
        self.connection.execute(sql)

    def replace_table(self, name: str, query: str) -> None:
        self.execute(f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} AS {query}; ANALYZE {name}")

    def fetch_value(self, sql: str) -> object:
        return self.connection.execute(sql).fetchone()[0]

    def fetch_float(self, sql: str) -> float:
        return float(str(self.fetch_value(sql)))

    def measure_seconds(self, sql: str, setup: str = "", run_count: int = 5) -> float:
        return measure_seconds(
            lambda: self.execute(sql), setup=lambda: self.execute(setup), run_count=run_count
        )

    def make_timer(self, sql: str, setup: str = "") -> Timer:
        return lambda: self.measure_seconds(sql, setup, run_count=1)


def measure_seconds(
    function: Callable[[], object], setup: Callable[[], object] = lambda: None, run_count: int = 5
) -> float:
    """Returns the median time of `function`. `setup` runs before each call and is not timed.

    The repetitions stop after a call that takes over ten seconds.
    """
    times = []
    for _ in range(run_count):
        setup()
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
        if times[-1] > 10:
            break
    return statistics.median(times)


def make_timer(function: Callable[[], object]) -> Timer:
    return lambda: measure_seconds(function, run_count=1)


def measure_interleaved(*timers: Timer, round_count: int = 7) -> list[float]:
    """Returns each timer's median. The timers alternate, so that load changes affect all equally.

    A timer whose first run takes over twenty seconds is not repeated.
    """
    times: list[list[float]] = [[] for _ in timers]
    for _ in range(round_count):
        for timer, samples in zip(timers, times, strict=True):
            if not samples or samples[0] <= 20:
                time.sleep(0.25)  # The libraries' idle threads spin for 0.2 s before they sleep.
                samples.append(timer())
    return [statistics.median(samples) for samples in times]


def print_heading(title: str) -> None:
    print(f"\n## {title}\n\n| job | dtree | baseline | baseline value | ratio | target |")
    print("| --- | ---: | --- | ---: | ---: | --- |", flush=True)


def report_speedup(
    name: str,
    seconds: float,
    baseline: str,
    baseline_seconds: float,
    min_speedup: float | None = None,
) -> None:
    """Reports how many times as fast as `baseline` dtree is. `min_speedup` is the target."""
    speedup = baseline_seconds / seconds
    target = ""
    if min_speedup is not None:
        target = format_target(f"at least {min_speedup:g}x", speedup >= min_speedup)
    print_row(
        name,
        f"{seconds:.3g} s",
        baseline,
        f"{baseline_seconds:.3g} s",
        f"{speedup:.2f}x as fast",
        target,
    )


def report_ratio(
    name: str,
    value: float,
    baseline: str,
    baseline_value: float,
    max_ratio: float | None,
    unit: str = "s",
) -> None:
    """Reports dtree's `value` as a multiple of `baseline_value`. `max_ratio` is the target."""
    ratio = value / baseline_value
    target = ""
    if max_ratio is not None:
        target = format_target(f"at most {max_ratio:g}x", ratio <= max_ratio)
    print_row(
        name,
        f"{value:.4g} {unit}",
        baseline,
        f"{baseline_value:.4g} {unit}",
        f"{ratio:.2f}x",
        target,
    )


def format_target(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else '**missed**'}"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
