"""One measured rate, and tables of them."""

import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple


class Measurement(NamedTuple):
    case: str
    implementation: str
    rate: float
    unit: str


def from_program(*command: str) -> Iterator[Measurement]:
    """Runs a program that prints measurements as tab-separated lines, and fails if it does."""
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    for line in output.splitlines():
        case, implementation, rate, unit = line.split("\t")
        yield Measurement(case, implementation, float(rate), unit)


def best_seconds(action: Callable[[], object], budget: float) -> float:
    """The fastest of as many runs as fit in the budget, after one to warm up."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def print_table(title: str, measurements: Iterable[Measurement]) -> None:
    """A Markdown table: a row per case, a column per implementation."""
    rows: dict[tuple[str, str], dict[str, float]] = {}
    for case, implementation, rate, unit in measurements:
        rows.setdefault((case, unit), {})[implementation] = rate
    columns = list(dict.fromkeys(name for rates in rows.values() for name in rates))
    lines = [["case", "unit", *columns]]
    for (case, unit), rates in rows.items():
        cells = (f"{float(f'{rates[name]:.3g}'):g}" if name in rates else "" for name in columns)
        lines.append([case, unit, *cells])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n## {title}\n")
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|", flush=True)
