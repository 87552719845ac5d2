"""Random combinations of the options, against a plain sort in exact arithmetic."""

import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from rasters import PADDING, TILED, TYPES, create, noise, read, read_valid, scatter

STORAGE = [TILED, ["BLOCKYSIZE=3"], [*TILED, "COMPRESS=LZW"], ["BLOCKYSIZE=3", "COMPRESS=LZW"]]
PERCENTS = {"median": "50", "min": "0", "max": "100"}
STATISTICS = ["median", "median", "min", "max", "mode", "p25", "p2.5", "p99.999", "p70"]


def blend(low, high, share, dtype):
    """The value, and how far floating-point interpolation may stray from it."""
    if dtype.kind != "f":
        return round(low + (high - low) * share), 0
    if math.isinf(low) or math.isinf(high):
        return (low if math.isinf(low) else high), 0
    exact = Fraction(low) + (Fraction(high) - Fraction(low)) * share
    slack = 0 if share == 0.5 else 2 * float(np.finfo(dtype).eps) * max(abs(low), abs(high))
    return float(dtype.type(float(exact))), slack


def statistic(ordered, centre, name, method, dtype, nodata):
    if name == "mode":
        counts = Counter(ordered)
        tied = [value for value, count in counts.items() if count == max(counts.values())]
        return (centre if centre in tied else tied[0]), 0
    position = Fraction(PERCENTS.get(name, name[1:])) / 100 * (len(ordered) - 1)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    if method != "linear" or low == high:
        return (high if method == "higher" else low), 0
    value, slack = blend(low, high, position % 1, dtype)
    return (low, 0) if value == nodata else (value, slack)


def awkward(pick, shape, dtype, nodata, seed):
    """Values with ties, extremes and holes, and which of them are valid."""
    values = noise(shape, dtype, seed)
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        special = [np.inf, -np.inf, 0.0, -0.0, limits.max, limits.min, 6, 8, np.nan]
    else:
        limits = np.iinfo(dtype)
        special = [limits.min, limits.max, limits.min + 1, limits.max - 1, 0, 6, 8]
    chosen = np.random.default_rng(seed).choice(np.array(special, dtype), shape)
    values = np.where(scatter(shape, pick([0, 0.3, 1]), seed + 1), chosen, values)
    if nodata is not None:
        values[scatter(shape, pick([0, 0.02, 0.5]), seed + 2)] = nodata
    return values, ~np.isnan(values) & (values != nodata)


def choose_options(pick):
    options = {"--stat": pick(STATISTICS), "--method": pick(["linear", "lower", "higher"])}
    return options | {"--holes": pick(["keep", "fill", "spread"]), "-j": pick([1, 3])}


def run(medianfilt, pick, options, *operands):
    arguments = [word for pair in options.items() for word in pair]
    arguments += ["--count", "count.tif", "-o", "out.tif", *operands]
    env = {"GEOKERNELS_BATCH": str(pick([1, 700, 10**6]))}
    isa = {"GEOKERNELS_ISA": pick(["baseline", "avx2", "avx512"])}
    done = medianfilt(*arguments, env=env | isa, status=None)
    if "not an instruction set" in done.stderr:
        done = medianfilt(*arguments, env=env)
    assert done.returncode == 0, (arguments, done.stderr)


def assert_results(folder, options, cells, holes, outside, centres, nodata):
    """`cells`, `holes` and `outside` have a last axis of each result's values."""
    shape = cells.shape[:-1]
    found = read(folder / "out.tif").reshape(shape)
    valid = read_valid(folder / "out.tif").reshape(shape) & ~np.isnan(found)
    counts = read(folder / "count.tif").reshape(shape)
    assert found.dtype == cells.dtype
    for at in np.ndindex(shape):
        ordered = sorted(cells[at][~holes[at] & ~outside[at]].tolist())
        centre = None if centres is None else centres[at]
        is_hole = centres is not None and centre is None and options["--holes"] != "fill"
        spreads = options["--holes"] == "spread" and holes[at].any()
        assert counts[at] == len(ordered), (options, at)
        expected = len(ordered) >= options["--min-valid"] and not is_hole and not spreads
        assert valid[at] == expected, (options, at)
        if expected:
            how = options["--stat"], options["--method"], cells.dtype, nodata
            value, slack = statistic(ordered, centre, *how)
            if centre is not None and not abs(centre - value) > options.get("--despike", -1):
                value = centre
            result = found[at].item()
            assert result == value or abs(result - value) <= slack, (options, at, ordered)


def choose_window(pick, folder, seed):
    kind = pick(["square", "rectangle", "circle", "footprint"])
    width = pick([1, 3, 5, 7, 13])
    height = width if kind in ("square", "circle") else pick([1, 3, 9])
    y, x = np.mgrid[:height, :width]
    if kind == "circle":
        inside = (x - width // 2) ** 2 + (y - width // 2) ** 2 <= (width // 2) ** 2
        return inside, {"-s": width, "--shape": "circle"}
    if kind == "footprint":
        inside = scatter(x.shape, 0.5, seed) | (x + y == 0)
        np.savetxt(folder / "cells.txt", inside, "%d")
        return inside, {"--footprint": "cells.txt"}
    return x >= 0, {"-s": f"{width}x{height}"}


@pytest.mark.parametrize("seed", range(120))
def test_windows(medianfilt, tmp_path, seed):
    pick = random.Random(seed).choice
    dtype, nodata = np.dtype(TYPES[seed % 10]), pick([None, 7])
    shape = pick([(1, 1), (1, 9), (8, 1), (2, 3), (35, 17), (18, 50)])
    values, valid = awkward(pick, shape, dtype, nodata, seed)
    create(tmp_path / "in.tif", values, nodata, pick(STORAGE))
    inside, options = choose_window(pick, tmp_path, seed)
    edge = pick(["shrink", *PADDING])
    options |= choose_options(pick) | {"--edge": edge}
    options["--min-valid"] = pick([1, 1, (inside.sum() + 1) // 2, inside.sum()])
    if dtype.kind != "f" and pick([False, True]):
        options["--despike"] = pick([0, 2, 100])
    run(medianfilt, pick, options, "in.tif")

    def windows(plane):
        margins = [(side // 2,) * 2 for side in inside.shape]
        padded = np.pad(plane, margins, PADDING.get(edge, "constant"))
        return sliding_window_view(padded, inside.shape)[..., inside]

    outside = ~windows(np.ones(shape, bool))
    centres = np.where(valid, values.astype(object), None)
    assert_results(tmp_path, options, windows(values), windows(~valid), outside, centres, nodata)


@pytest.mark.parametrize("seed", range(50))
def test_stacks(medianfilt, tmp_path, seed):
    pick = random.Random(seed).choice
    dtype, depth, one_file = np.dtype(TYPES[seed % 10]), pick([2, 3, 8, 37]), pick([False, True])
    shape = (1 if one_file else pick([1, 2, 5]), *pick([(1, 1), (18, 5), (3, 35)]))
    choices = pick([[None], [7]] + ([] if one_file else [[None, 7, 8]]))
    nodatas = [pick(choices) for _ in range(depth)]
    layers = [awkward(pick, shape, dtype, n, 100 * seed + i) for i, n in enumerate(nodatas)]
    values, valid = (np.array(planes) for planes in zip(*layers, strict=True))
    names = [f"{i}.tif" for i in range(1 if one_file else depth)]
    for name, layer, nodata in zip(names, values, nodatas, strict=False):
        create(tmp_path / name, values if one_file else layer, nodata, pick(STORAGE))
    options = choose_options(pick) | {"--min-valid": pick([1, 2])}
    run(medianfilt, pick, options, "--stack", *names)
    cells, holes = np.moveaxis(values, 0, -1), np.moveaxis(~valid, 0, -1)
    common = nodatas[0] if len(set(nodatas)) == 1 else None
    assert_results(tmp_path, options, cells, holes, np.zeros_like(holes), None, common)
