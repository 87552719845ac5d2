"""Whole medianfilt commands with default options, files in the page cache, beside GDAL's copy."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from commands import shell, timed
from measurement import Measurement
from numpy.typing import NDArray

SIDE = 4096
LAYERS = 8
TILES = "-co TILED=YES"
DEFLATE = f"{TILES} -co COMPRESS=DEFLATE"
Pixels = NDArray[np.float32]


class Case(NamedTuple):
    name: str
    options: str = ""  # How gdal_translate makes the input, and its copy.
    window: int = 5
    shape: tuple[int, int, int] = (1, SIDE, SIDE)
    ours: str = "in.tif out.tif"
    copy: str = "in.tif out.tif"  # Empty for no copy.


CASES = [
    Case("strips"),
    Case("strips", window=31, copy=""),
    Case("strips, pipes", ours="- - <in.tif | cat >out.tif", copy=""),
    Case("tiles", TILES),
    Case("DEFLATE", DEFLATE),
    Case("DEFLATE", DEFLATE, window=31, copy=""),
    Case("ZSTD, predictor", f"{TILES} -co COMPRESS=ZSTD -co PREDICTOR=3"),
    Case(
        "COG", "-of COG -co COMPRESS=DEFLATE", shape=(1, 2048, 2048), ours="-f COG in.tif out.tif"
    ),
    Case("by pixel", shape=(4, 2048, 2048)),
    Case("by pixel", shape=(16, 1024, 1024)),
    Case("by band, DEFLATE", f"{DEFLATE} -co INTERLEAVE=BAND", shape=(16, 512, 1024)),
    Case("tiny", shape=(1, 16, 16)),
]


def terrain(shape: tuple[int, int, int]) -> Pixels:
    hills = np.outer(*(np.sin(np.arange(side) / 300) for side in shape[1:]))
    noise = np.random.default_rng(1).standard_normal(shape, np.float32)
    heights: Pixels = (500 * hills + noise).astype(np.float32)
    return heights


def save(folder: Path, heights: Pixels, options: str, name: str) -> None:
    bands, rows, columns = heights.shape
    heights.tofile(folder / "in.raw")
    (folder / "in.hdr").write_text(
        f"ENVI\nsamples = {columns}\nlines = {rows}\nbands = {bands}\n"
        "data type = 4\nbyte order = 0\ninterleave = bsq\n"
    )
    shell(folder, f"gdal_translate -q -a_ullr 0 {rows} {columns} 0 {options} in.raw {name}")


def load(folder: Path, shape: tuple[int, ...]) -> Pixels:
    shell(folder, "gdal_translate -q -of ENVI -ot Float32 -co INTERLEAVE=BSQ out.tif out.raw")
    return np.fromfile(folder / "out.raw", np.float32).reshape(shape)


def check(folder: Path, heights: Pixels, window: int) -> None:
    found = load(folder, heights.shape)
    ends = np.subtract(heights.shape, (0, window, window))
    for band, y, x in np.random.default_rng(1).integers(0, ends, (100, 3)):
        expected = np.median(heights[band, y : y + window, x : x + window])
        np.testing.assert_equal(found[band, y + window // 2, x + window // 2], expected)


def title(case: Case) -> str:
    bands, rows, columns = case.shape
    size = f"{columns}x{rows}" + (f"x{bands}" if bands > 1 else "")
    return f"{case.window}x{case.window}, {size} Float32, {case.name}"


def compare(folder: Path, case: Case, heights: Pixels) -> Iterator[Measurement]:
    yield timed(folder, title(case), "ours", f"medianfilt -s {case.window} {case.ours}")
    check(folder, heights, case.window)
    if not case.copy:
        return
    copy = f"gdal_translate -q {case.options} {case.copy}"
    yield timed(folder, title(case), "gdal_translate", copy)
    if "COMPRESS" in case.options:
        # GDAL 3.6 cannot decode separate bands on threads.
        setting = "-co NUM_THREADS=" if "BAND" in case.options else "--config GDAL_NUM_THREADS "
        threads = f"{setting}ALL_CPUS"
        yield timed(folder, title(case), "gdal_translate, threads", f"{copy} {threads}")


def single_files(folder: Path) -> Iterator[Measurement]:
    made = None
    for case in CASES:
        if made != (case.shape, case.options):
            made, heights = (case.shape, case.options), terrain(case.shape)
            save(folder, heights, case.options, "in.tif")
        yield from compare(folder, case, heights)
        if case == CASES[0] and shutil.which("gdal"):
            command = "gdal raster neighbors -q --method median --kernel equal --size 5"
            yield timed(folder, title(case), "gdal raster neighbors", f"{command} in.tif out.tif")
            check(folder, heights, case.window)


def mosaic(folder: Path) -> Iterator[Measurement]:
    files = "in.vrt out.tif"
    case = Case("VRT of 4", TILES, ours=f"--co COMPRESS=NONE {files}", copy=files)
    heights, half = terrain(case.shape), SIDE // 2
    save(folder, heights, "", "in.tif")
    for x, y in np.ndindex(2, 2):
        part = f"{DEFLATE} -srcwin {x * half} {y * half} {half} {half}"
        shell(folder, f"gdal_translate -q {part} in.tif part{x}{y}.tif")
    shell(folder, "gdalbuildvrt -q in.vrt part*.tif")
    yield from compare(folder, case, heights)


def stack(folder: Path) -> Iterator[Measurement]:
    heights = terrain((LAYERS, 2048, 2048))
    for i in range(LAYERS):
        save(folder, heights[i : i + 1], TILES, f"layer{i}.tif")
    case = f"stack of {LAYERS}, 2048x2048 Float32, tiles"
    yield timed(folder, case, "ours", "medianfilt --stack layer*.tif -o out.tif")
    found = load(folder, heights.shape[1:])
    np.testing.assert_allclose(found[::16], np.median(heights[:, ::16], axis=0), rtol=1e-6)
    shell(folder, "gdalbuildvrt -q -separate in.vrt layer*.tif")
    copy = f"gdal_translate -q {TILES} -co INTERLEAVE=BAND in.vrt out.tif"
    yield timed(folder, case, "gdal_translate", copy)


def measure() -> Iterator[Measurement]:
    for job in single_files, mosaic, stack:
        with tempfile.TemporaryDirectory() as folder:
            yield from job(Path(folder))
