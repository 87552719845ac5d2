"""Whole geoconv commands with default options, files in the page cache, beside the usual tools."""

import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import point_files as files
from commands import peak_mebibytes, shell, timed
from measurement import Measurement
from point_files import ECEF, LLA, UTM, Points

ROWS = 5_000_000
FEATURES = 1_000_000
SECONDS_EACH = 1.2
PEER = shlex.join([sys.executable, str(Path(__file__).resolve().with_name("point_peers.py"))])


def compare(
    folder: Path, job: str, commands: dict[str, str], expected: Points, rows: int = ROWS
) -> Iterator[Measurement]:
    """Each command but the copy writes the expected points to one file, out.*."""
    case = f"{job}, {rows // 10**6} M"
    for name, command in commands.items():
        if name == "PDAL" and not shutil.which("pdal"):
            print(f"{case}: PDAL is not installed, and is skipped", file=sys.stderr)
            continue
        yield timed(folder, case, name, command, budget=SECONDS_EACH)
        if name != "copy":
            (output,) = folder.glob("out.*")
            files.check(output, expected, rows)
        if name == "ours":
            yield Measurement(case, "our MiB", peak_mebibytes(folder, command), "seconds")


def table_commands(operands: str, before: str = "", after: str = "") -> dict[str, str]:
    programs = {"ours": "geoconv lla2ecef", "Polars": f"{PEER} Polars", "DuckDB": f"{PEER} DuckDB"}
    return {name: f"{before}{program} {operands}{after}" for name, program in programs.items()}


def tables(folder: Path) -> Iterator[Measurement]:
    expected = files.in_ecef(files.worldwide(), LLA)
    plain = table_commands("in.csv out.csv") | {"copy": "cat in.csv >out.csv"}
    files.save_worldwide(folder / "in.csv", ROWS)
    shell(folder, "tail -n +2 in.csv | tr , ' ' >in.txt")
    cct = "cct -c 2,1,3 -t 0 -d 4 -o out.txt +proj=cart +ellps=WGS84 in.txt"
    yield from compare(folder, "CSV", plain | {"cct": cct}, expected)
    piped = table_commands("- -", "cat in.csv | ", " | cat >out.csv")
    piped["copy"] = "cat in.csv | cat | cat >out.csv"
    yield from compare(folder, "CSV through pipes", piped, expected)
    zipping = table_commands("in.csv out.csv.gz")
    del zipping["DuckDB"]  # Several times slower than Polars, and too slow to wait for.
    yield from compare(folder, "CSV to gzip", zipping, expected)
    shell(folder, "gzip -1 in.csv")
    yield from compare(folder, "CSV from gzip", table_commands("in.csv.gz out.csv"), expected)
    for kind, job in ("quoted", "CSV with quotes"), ("wide", "CSV of 20 columns"):
        files.save_worldwide(folder / "in.csv", ROWS, kind)
        yield from compare(folder, job, plain, expected)


def pdal(source: str, target: str) -> str:
    offsets = " ".join(f"--writers.las.offset_{axis}=auto" for axis in "xyz")
    return (
        f"pdal translate {source} {target} reprojection --filters.reprojection.out_srs={ECEF} "
        f"--writers.las.forward=all {offsets} 2>/dev/null"
    )


def ogr2ogr(source: str, target: str) -> str:
    # Like ours, a FlatGeobuf keeps its order and so has no index.
    options = "-lco SPATIAL_INDEX=NO" if target.endswith(".fgb") else ""
    if source.endswith(".csv"):
        options += (
            f" -s_srs {UTM} -oo X_POSSIBLE_NAMES=easting -oo Y_POSSIBLE_NAMES=northing"
            " -oo Z_POSSIBLE_NAMES=h -oo KEEP_GEOM_COLUMNS=NO -oo AUTODETECT_TYPE=YES"
        )
    return f"ogr2ogr -t_srs {ECEF} {options} {target} {source}"


def pyproj(source: str, target: str) -> str:
    return f"{PEER} pyproj {source} {target}"


PEERS = {"PDAL": pdal, "ogr2ogr": ogr2ogr, "pyproj": pyproj}
FORMAT_JOBS = {
    ROWS: [
        ("LAS", "las", "las", "PDAL"),
        ("LAZ", "laz", "laz", "PDAL"),
        ("LAS to CSV", "las", "csv", "pyproj"),
        ("CSV to LAS", "csv", "las", "pyproj"),
        (".npy", "npy", "npy", "pyproj"),
    ],
    FEATURES: [
        ("GeoPackage", "gpkg", "gpkg", "ogr2ogr"),
        ("CSV to GeoPackage", "csv", "gpkg", "ogr2ogr"),
        ("FlatGeobuf", "fgb", "fgb", "ogr2ogr"),
    ],
}


def formats(folder: Path) -> Iterator[Measurement]:
    expected = files.in_ecef(files.scanned(), UTM)
    for rows, jobs in FORMAT_JOBS.items():
        shell(folder, "rm -f in.*")
        files.save_scanned(folder / "in.csv", rows)
        for job, kind, to_kind, peer in jobs:
            source, target = f"in.{kind}", f"out.{to_kind}"
            if not (folder / source).exists():
                shell(folder, f"geoconv transform -q --from {UTM} --to {UTM} in.csv {source}")
            crs = f"--from {UTM}" if kind in ("csv", "npy") else ""
            commands = {
                "ours": f"geoconv transform {crs} --to {ECEF} {source} {target}",
                peer: PEERS[peer](source, target),
                "copy": f"cat {source} >{target}",
            }
            yield from compare(folder, job, commands, expected, rows)


def one_line(folder: Path) -> Iterator[Measurement]:
    expected = files.in_ecef(np.array([[55.0, 12.0, 40.0]]), LLA)[0]
    jobs = {
        "lla2ecef": ("lla2ecef", ECEF, expected),
        # On the central meridian at the equator, UTM is its false origin.
        "transform": (f"transform --from {LLA} --to {UTM}", UTM, np.array([5e5, 0, 40])),
    }
    for job, (arguments, crs, result) in jobs.items():
        case, line = f"One line, {job}", "55 12 40" if crs == ECEF else "0 9 40"
        for name, program in ("ours", f"geoconv {arguments}"), ("cs2cs", f"cs2cs -d 4 {LLA} {crs}"):
            command = f"echo {line} | {program} >out.txt"
            yield timed(folder, case, name, command, runs=40)
            np.testing.assert_allclose(files.load(folder / "out.txt"), result, rtol=0, atol=1e-4)
            if name == "ours":
                yield Measurement(case, "our MiB", peak_mebibytes(folder, command), "seconds")


def measure() -> Iterator[Measurement]:
    for jobs in tables, formats, one_line:
        with tempfile.TemporaryDirectory() as folder:
            yield from jobs(Path(folder))
