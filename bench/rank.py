"""The rank kernels: beside their peers, over the whole matrix of cases, and at untuned shapes."""

import itertools
import re
from collections.abc import Iterable, Iterator

import rank_peers
from measurement import Measurement, from_program

WINDOWS = 3, 5, 7, 9, 11, 15, 21, 31, 101
BYTES = {"f64": 8, "f32": 4, "u16": 2, "u8": 1}
# Minima and maxima per pixel in the median's network, as the generated header states them.
OPERATIONS = {3: 19, 5: 60.6, 7: 118.9, 9: 209.1, 11: 299.8}
# An H100's min/max pipe, with a third of the work moved to the multiply-add pipe.
GPU_OPERATIONS_PER_NANOSECOND = 1.5 * 16_500


def measure(device: str, cases: Iterable[str]) -> list[Measurement]:
    return list(from_program("rank_kernels", device, *(" ".join(c.split()) for c in cases)))


def worst_texture(device: str, cases: Iterable[str]) -> dict[str, Measurement]:
    """Networks take the same time on any data; the rest are timed on noise and on terrain."""
    cases = list(cases)
    terrain = [
        f"{case} terrain"
        for case in cases
        if not re.match(r"\w+ (stack|[357]\b)", case) and not re.search("classes|max", case)
    ]
    # Cases with one input follow each other.
    ordered = sorted(cases + terrain, key=lambda c: ("terrain" in c, "classes" in c, c.split()[0]))
    worst: dict[str, Measurement] = {}
    for m in measure(device, ordered):
        case = m.case.removesuffix(" terrain")
        if case not in worst or m.rate < worst[case].rate:
            worst[case] = m._replace(case=case)
    return {case: worst[case] for case in (" ".join(c.split()) for c in cases)}


def limits(device: str) -> dict[str, float]:
    """Pixels per second of a plain copy, by type."""
    copies = measure(device, (f"copy {kind}" for kind in BYTES))
    return {m.case.split()[1]: m.rate for m in copies}


def limit_of(device: str, case: str, copy_rates: dict[str, float]) -> float:
    """What memory allows and, for the flat networks on an H100, what the min/max pipe does."""
    kind, size, *rest = case.split()
    layers = int(size.removeprefix("stack")) if size.startswith("stack") else 1
    moved = (layers + 1) * BYTES[kind] + layers * ("holed" in rest)
    limit = copy_rates[kind] * 2 * BYTES[kind] / moved
    if device == "gpu" and not rest and size.isdigit() and int(size) in OPERATIONS:
        lanes = {8: 0.5, 4: 1}.get(BYTES[kind], 2)
        limit = min(limit, GPU_OPERATIONS_PER_NANOSECOND * lanes / OPERATIONS[int(size)])
    return limit


def medians(device: str) -> Iterator[Measurement]:
    cases = [(kind, window) for window in WINDOWS for kind in rank_peers.TYPES]
    copy_rates = limits(device)
    for case, m in worst_texture(device, (f"{k} {w}" for k, w in cases)).items():
        yield m
        yield m._replace(implementation="limit", rate=limit_of(device, case, copy_rates))
    for kind, window in cases:
        yield from (rank_peers.on_gpu if device == "gpu" else rank_peers.on_cpu)(kind, window)


def table_by_type(device: str, rows: list[str]) -> Iterator[Measurement]:
    """A column of rates for each type, then one of each rate's share of its limit."""
    copy_rates = limits(device)
    results = worst_texture(device, (f"{kind} {row}" for kind in BYTES for row in rows))
    for case, m in results.items():
        kind, row = case.split(maxsplit=1)
        yield m._replace(case=row, implementation=kind)
    for case, m in results.items():
        kind, row = case.split(maxsplit=1)
        yield Measurement(
            row, f"{kind} %", 100 * m.rate / limit_of(device, case, copy_rates), m.unit
        )


def matrix(device: str) -> Iterator[Measurement]:
    statistics = "", "p25", "max", "mode classes"
    windows = itertools.product(map(str, WINDOWS), ("", "circle"), statistics, ("", "holed"))
    stacks = itertools.product((f"stack{n}" for n in (4, 8, 16, 32, 64, 256)), ("", "holed"))
    return table_by_type(device, [" ".join(words) for words in (*windows, *stacks)])


def untuned(device: str) -> Iterator[Measurement]:
    shapes = ["13", "17", "25", "51", "255", "3x15", "15x3"]
    sides = ["300", "4099x1021"] + (["30000"] if device == "gpu" else [])
    return table_by_type(device, shapes + [f"{w} @{side}" for w in (5, 31) for side in sides])
