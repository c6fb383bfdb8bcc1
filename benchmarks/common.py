"""What the benchmarks share."""

from __future__ import annotations

import os
import platform
import time
from collections.abc import Callable, Iterable


def machine() -> str:
    return f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores"


def best_seconds(work: Callable[[], object], runs: int = 3) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(runs))


def print_table(headings: list[str], rows: Iterable[list[str]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print(f"| {' | '.join(headings)} |\n|{' --- |' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
