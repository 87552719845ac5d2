#!/usr/bin/env python3
"""Writes raster.tif beside this script: an invented volcano, with spikes, pits and a void."""

from pathlib import Path

import numpy as np
from osgeo import gdal, osr

WIDTH, HEIGHT, NODATA = 240, 160, -32768


def main() -> None:
    gdal.UseExceptions()
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    distance, bearing = np.hypot(x - 140, y - 75), np.arctan2(y - 75, x - 140)
    gullies = 1 + 0.08 * np.sin(9 * bearing + distance / 15)
    cone = 1500 * np.exp(-distance * gullies / 45) - 600 * np.exp(-((distance / 9) ** 2))
    heights = 600 + cone + 25 * np.sin(x / 13) * np.cos(y / 17)

    generator = np.random.default_rng(1)
    blunders = generator.random(heights.shape) < 0.02
    heights[blunders] += generator.uniform(-400, 400, blunders.sum())
    heights[np.hypot(x - 45, 1.6 * (y - 115)) < 14] = NODATA

    path = Path(__file__).with_name("raster.tif")
    options = ["COMPRESS=DEFLATE", "PREDICTOR=2"]
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(path), WIDTH, HEIGHT, 1, gdal.GDT_Int16, options
    )
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(32610)
    dataset.SetSpatialRef(crs)
    dataset.SetGeoTransform((500000, 30, 0, 5000000, 0, -30))
    band = dataset.GetRasterBand(1)
    band.SetNoDataValue(NODATA)
    band.SetUnitType("m")
    band.WriteArray(heights.round().astype(np.int16))


if __name__ == "__main__":
    main()
