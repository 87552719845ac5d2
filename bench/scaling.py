"""Time and peak memory at one and ten times the input."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import point_files as files
import raster_commands as rasters
from commands import peak_mebibytes, shell, timed
from measurement import Measurement
from point_files import ECEF, LLA, UTM

POINTS = 2_000_000
ROWS, COLUMNS = 2048, 4096

# A job makes its input, and returns its command and the check of that one's output.
Job = tuple[str, Callable[[], None]]


def table(folder: Path, times: int) -> Job:
    files.save_worldwide(folder / "in.csv", times * POINTS)
    expected = files.in_ecef(files.worldwide(), LLA)
    check = partial(files.check, folder / "out.csv", expected, times * POINTS)
    return "geoconv lla2ecef in.csv out.csv", check


def cloud(folder: Path, times: int) -> Job:
    files.save_scanned(folder / "in.csv", times * POINTS)
    shell(folder, f"geoconv transform -q --from {UTM} --to {UTM} in.csv in.las && rm in.csv")
    expected = files.in_ecef(files.scanned(), UTM)
    check = partial(files.check, folder / "out.las", expected, times * POINTS)
    return f"geoconv transform --to {ECEF} in.las out.las", check


def raster(folder: Path, times: int) -> Job:
    heights = rasters.terrain((1, times * ROWS, COLUMNS))
    rasters.save(folder, heights, rasters.TILES, "in.tif")
    return "medianfilt -s 5 in.tif out.tif", partial(rasters.check, folder, heights, 5)


JOBS = {
    f"CSV, {POINTS // 10**6} M": table,
    f"LAS, {POINTS // 10**6} M": cloud,
    f"GeoTIFF, {COLUMNS}x{ROWS}": raster,
}


def measure() -> Iterator[Measurement]:
    for case, make in JOBS.items():
        for times in 1, 10:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                command, check = make(folder, times)
                yield timed(folder, case, f"{times}x", command)
                check()
                yield Measurement(case, f"{times}x", peak_mebibytes(folder, command), "MiB")
