"""The point files that commands are timed on, and the check of what they write."""

from pathlib import Path

import laspy
import numpy as np
import polars as pl
import pyogrio.raw
import pyproj
from numpy.typing import NDArray

Points = NDArray[np.float64]

# A file repeats one block of points, which is far longer than any compressor's memory.
BLOCK = 100_000
LLA, UTM, ECEF = "EPSG:4979", "EPSG:32632", "EPSG:4978"


def worldwide() -> Points:
    block = np.random.default_rng(1).uniform((-90, -180, -100), (90, 180, 9000), (BLOCK, 3))
    return np.column_stack([block[:, :2].round(9), block[:, 2].round(4)])


def scanned() -> Points:
    """Lines of a laser scan, in UTM."""
    line, step = np.divmod(np.arange(BLOCK), 400)
    grid = np.column_stack([5e5 + 0.7 * step, 5.5e6 + 0.7 * line, 200 + 9 * np.sin(step / 50)])
    noisy: Points = grid + np.random.default_rng(1).normal(0, 0.05, grid.shape)
    return noisy.round(3)


def in_ecef(points: Points, crs: str) -> Points:
    transformer = pyproj.Transformer.from_crs(pyproj.CRS(crs).to_3d(), ECEF)
    return np.column_stack(transformer.transform(*points.T))


def save_text(path: Path, header: str, lines: list[str], rows: int) -> None:
    block = "".join(f"{line}\n" for line in lines)
    with path.open("w") as file:
        file.write(header and f"{header}\n")
        for _ in range(rows // BLOCK):
            file.write(block)


def save_worldwide(path: Path, rows: int, kind: str = "narrow") -> None:
    names, rest = {
        "narrow": ("", ""),
        "wide": (
            "".join(f",field{i}" for i in range(17)),
            ",{0},7,0.25,fix,12,1.4,2024-05-01,3,A,0,{1},41,-2.5,ok,1,rtk,9",
        ),
        "quoted": (",name,remark", ',"P{0}","nail, 2"" deep"'),
    }[kind]
    lines = [
        f"{lat:.9f},{lon:.9f},{h:.4f}" + rest.format(i, i % 97)
        for i, (lat, lon, h) in enumerate(worldwide().tolist())
    ]
    save_text(path, f"lat,lon,h{names}", lines, rows)


def save_scanned(path: Path, rows: int) -> None:
    lines = [
        f"{x:.3f},{y:.3f},{z:.3f},{i * 7919 % 1000}"
        for i, (x, y, z) in enumerate(scanned().tolist())
    ]
    save_text(path, "easting,northing,h,intensity", lines, rows)


def load(path: Path) -> Points:
    if path.suffix in (".las", ".laz"):
        return np.asarray(laspy.read(path).xyz)
    if path.suffix == ".npy":
        return np.asarray(np.load(path))
    if path.suffix in (".gpkg", ".fgb"):
        geometries = b"".join(pyogrio.raw.read(path, columns=[])[2])
        return np.frombuffer(geometries, [("header", "V5"), ("xyz", "<f8", 3)])["xyz"]
    if path.suffix == ".txt":
        return np.loadtxt(path, usecols=(0, 1, 2))
    return np.asarray(pl.scan_csv(path).select("x", "y", "z").collect().to_numpy())


def check(path: Path, expected: Points, rows: int) -> None:
    """Every point of the file is that of the block, to the digits that its format holds."""
    found = load(path).reshape(rows // BLOCK, BLOCK, 3)
    error = np.abs(found - expected).max()
    if not error <= (1e-3 if path.suffix in (".las", ".laz") else 1e-4):
        raise AssertionError(f"{path.name} is wrong by {error} m")
