"""Agreement with SciPy and GRASS, where their definitions are ours."""

import shutil
import subprocess

import numpy as np
import pytest
from rasters import assert_pixels, create, noise, read, scatter
from scipy import ndimage


@pytest.mark.parametrize("edge", ["nearest", "reflect", "mirror", "wrap"])
def test_scipy(medianfilt, tmp_path, edge):
    values = noise((70, 130))
    create(tmp_path / "in.tif", values)
    cells = np.array([[1, 1, 0, 0, 0], [1, 0, 1, 1, 0], [0, 1, 0, 1, 0]])
    np.savetxt(tmp_path / "cells.txt", cells)
    cases = [
        ("-s 5x9", ndimage.median_filter(values, (9, 5), mode=edge)),
        ("-s 7 --stat min", ndimage.minimum_filter(values, 7, mode=edge)),
        ("-s 5 --stat p25", ndimage.rank_filter(values, 6, 5, mode=edge)),
        ("--footprint cells.txt", ndimage.median_filter(values, footprint=cells, mode=edge)),
    ]
    for options, expected in cases:
        arguments = [*options.split(), "--edge", edge, "--overwrite", "in.tif", "out.tif"]
        medianfilt(*arguments, env={"GEOKERNELS_BATCH": "300"})
        assert_pixels(tmp_path / "out.tif", expected)


@pytest.mark.skipif(not shutil.which("grass"), reason="GRASS is not installed")
def test_grass(medianfilt, tmp_path):
    values = noise((40, 50), "float64")
    values[scatter(values.shape)] = -9999
    create(tmp_path / "in.tif", values, -9999, grid=(0, 1, 0, 40, 0, -1))
    methods = {"median": "median", "min": "minimum", "max": "maximum", "p25": "quart1"}
    cases = [(stat, shape) for stat in methods for shape in ("square", "circle")]
    script = ["r.in.gdal -o in.tif output=in", "g.region raster=in"]
    for stat, shape in cases:
        name, flag = stat + shape, "-c" if shape == "circle" else ""
        script.append(f"r.neighbors {flag} input=in output={name} size=7 method={methods[stat]}")
        script.append(f"r.out.gdal -c {name} output={name}.tif nodata=-9999")
    command = ["grass", "--tmp-location", "XY", "--exec", "sh", "-ec", ";".join(script)]
    env = {"HOME": str(tmp_path), "PATH": "/usr/local/bin:/usr/bin:/bin"}
    subprocess.run(command, cwd=tmp_path, env=env, check=True, capture_output=True)
    for stat, shape in cases:
        options = ["-s", 7, "--holes", "fill", "--stat", stat, "--shape", shape, "--overwrite"]
        medianfilt(*options, "in.tif", "out.tif")
        found, expected = read(tmp_path / "out.tif"), read(tmp_path / f"{stat}{shape}.tif")
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-11 if stat == "p25" else 0)
