#!/usr/bin/env python3
"""Writes docs/before-after.png: raster.tif as shaded relief, beside what medianfilt makes of it.

Usage: make_picture.py [PATH_TO_MEDIANFILT]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal, gdal_array

ROOT = Path(__file__).resolve().parent.parent
DESPIKE = ["-s", "5", "--despike", "30"]
FILL = ["-s", "21", "--shape", "circle", "--holes", "fill", "--despike", "inf"]
TINTS = {550: (120, 170, 120), 900: (225, 215, 160), 1300: (205, 155, 115), 1800: (255, 250, 245)}
ZOOM, GAP = 2, 6


def relief(path: Path) -> NDArray[np.uint8]:
    dataset = gdal.Open(str(path))
    heights = dataset.ReadAsArray()
    shade = gdal.DEMProcessing("", dataset, "hillshade", format="MEM", computeEdges=True)
    tints = [np.interp(heights, list(TINTS), each) for each in zip(*TINTS.values(), strict=True)]
    colours = np.array(tints) * (0.2 + 0.8 * shade.ReadAsArray() / 255)
    colours[:, heights == dataset.GetRasterBand(1).GetNoDataValue()] = 255
    return np.asarray(colours // 4 * 4 + 3, np.uint8)  # Fewer shades compress better.


def main() -> None:
    gdal.UseExceptions()
    program = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build" / "medianfilt")
    source = ROOT / "examples" / "raster.tif"
    with tempfile.TemporaryDirectory() as folder:
        despiked, filled = Path(folder, "despiked.tif"), Path(folder, "filled.tif")
        subprocess.run([program, *DESPIKE, source, despiked], check=True)
        subprocess.run([program, *FILL, despiked, filled], check=True)
        before, after = relief(source), relief(filled)
    gap = np.full((*before.shape[:2], GAP), 255, np.uint8)
    picture = np.concatenate([before, gap, after], axis=2).repeat(ZOOM, 1).repeat(ZOOM, 2)
    target = ROOT / "docs" / "before-after.png"
    png = gdal.GetDriverByName("PNG")
    png.CreateCopy(str(target), gdal_array.OpenArray(picture), options=["ZLEVEL=9"])


if __name__ == "__main__":
    main()
