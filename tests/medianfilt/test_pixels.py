"""The values that medianfilt writes, however the raster is stored and cut."""

import numpy as np
import pytest
from osgeo import gdal
from rasters import TILED, TYPES, assert_pixels, create, median, noise, read, scatter
from scipy import ndimage


def globe(width, west=-180):
    return {"epsg": 4326, "grid": (west, 360 / width, 0, 60, 0, -0.1)}


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("size", [3, 5, 9])
def test_every_type_with_holes_and_extremes(medianfilt, tmp_path, dtype, size):
    values = noise((37, 53), dtype)
    if values.dtype.kind == "f":
        nodata, limits = -9999, np.finfo(dtype)
        values[20:, 40:] = np.resize([np.inf, -np.inf, np.nan, 0.0, -0.0], (17, 13))
    else:
        limits = np.iinfo(dtype)
        nodata = limits.min + 1 if limits.min else limits.max - 1
    values[:6, :6], values[:6, 6:12] = limits.max, limits.min
    values[scatter(values.shape)] = nodata
    create(tmp_path / "in.tif", values, nodata)
    medianfilt("-s", size, "in.tif")
    assert_pixels(tmp_path / "in_median.tif", median(values, size, nodata=nodata))
    output = gdal.Open(str(tmp_path / "in_median.tif"))
    assert output.GetRasterBand(1).GetNoDataValue() == nodata


@pytest.mark.parametrize("width, height", [(3, 3), (5, 5), (1, 7), (13, 3)])
def test_interior_agrees_with_scipy(medianfilt, tmp_path, width, height):
    values = noise((600, 1100))
    create(tmp_path / "in.tif", values)
    medianfilt("-s", f"{width}x{height}", "in.tif", "out.tif")
    expected = ndimage.median_filter(values, (height, width))
    np.testing.assert_array_equal(read(tmp_path / "out.tif")[6:-6, 6:-6], expected[6:-6, 6:-6])


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (4, 5)])
@pytest.mark.parametrize("size", [1, 3, 41])
def test_tiny_rasters(medianfilt, tmp_path, shape, size):
    values = noise(shape, "int16")
    create(tmp_path / "in.tif", values)
    medianfilt("-s", size, "in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values, size))


STORAGE = [
    ["BLOCKYSIZE=1"],
    ["BLOCKYSIZE=7", "COMPRESS=LZW", "PREDICTOR=2"],
    ["BLOCKYSIZE=1000", "COMPRESS=DEFLATE", "INTERLEAVE=BAND"],
    [*TILED, "COMPRESS=DEFLATE"],
    [*TILED, "INTERLEAVE=BAND"],
    [*TILED, "COMPRESS=LZW", "SPARSE_OK=YES"],
]


@pytest.mark.parametrize("seed", range(36))
def test_any_storage_batch_and_thread_count(medianfilt, tmp_path, seed):
    pick = np.random.default_rng(seed).choice
    shape = (pick([1, 2, 6]), pick([17, 50, 97]), pick([33, 100, 259]))
    width, height = pick([1, 3, 5, 35]), pick([1, 3, 7])
    width, height = (width, height) if pick(2) else (height, width)
    wrap = bool(pick(2))
    values = noise(shape, pick(["uint8", "int16", "float32"]), seed)
    values[scatter(shape, pick([0, 0.001, 0.3]), seed)] = 7
    values[:, :48, 32:64] = 7
    where = globe(shape[2]) if wrap else {}
    create(tmp_path / "in.tif", values, 7, STORAGE[seed % len(STORAGE)], **where)
    batch = {"GEOKERNELS_BATCH": str(pick([1, 300, 3000, 30000]))}
    medianfilt("-s", f"{width}x{height}", "-j", pick([1, 2, 7]), "in.tif", "out.tif", env=batch)
    expected = median(values, width, height, nodata=7, wrap=wrap)
    assert_pixels(tmp_path / "out.tif", expected.squeeze())


@pytest.mark.parametrize("isa", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
def test_every_instruction_set(medianfilt, tmp_path, isa, dtype):
    values = noise((70, 150), dtype)
    values[scatter(values.shape, 0.002)] = 9
    create(tmp_path / "in.tif", values, 9)
    env = {"GEOKERNELS_ISA": isa, "GEOKERNELS_BATCH": "2000"}
    done = medianfilt("-s", 5, "in.tif", "out.tif", env=env, status=None)
    if "not an instruction set" in done.stderr:
        pytest.skip(f"this processor lacks {isa}")
    assert_pixels(tmp_path / "out.tif", median(values, 5, nodata=9))


def test_mosaic_has_no_seam(medianfilt, tmp_path):
    values = noise((600, 80))
    for i in range(2):
        part = values[:, 40 * i : 40 * i + 40]
        create(tmp_path / f"{i}.tif", part, options=TILED, grid=(40 * i, 1, 0, 0, 0, -1))
    gdal.BuildVRT(str(tmp_path / "in.vrt"), [str(tmp_path / f"{i}.tif") for i in range(2)])
    medianfilt("in.vrt", env={"GEOKERNELS_BATCH": "5000"})
    assert_pixels(tmp_path / "in_median.tif", median(values))


@pytest.mark.parametrize(
    "where, wraps",
    [
        (globe(7), True),
        (globe(7, west=0), True),
        ({"epsg": 4326, "grid": (-180, 51.4286, 0, 60, 0, -1)}, True),
        ({"epsg": 4807, "grid": (-200, 400 / 7, 0, 60, 0, -1)}, True),  # In grads.
        (globe(8), False),
        ({**globe(7), "epsg": 32633}, False),
        ({**globe(7), "epsg": None}, False),
    ],
)
@pytest.mark.parametrize("width", [3, 17])
def test_only_a_global_raster_wraps(medianfilt, tmp_path, where, wraps, width):
    values = noise((5, 7))
    create(tmp_path / "in.tif", values, **where)
    medianfilt("-s", f"{width}x3", "in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values, width, 3, wrap=wraps))


def test_undeclared_nan_stays_out_of_windows(medianfilt, tmp_path):
    create(tmp_path / "in.tif", np.float32([[np.nan, 2, 3, 4, 10]]))
    medianfilt("-s", "5x1", "in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", np.float32([[np.nan, 3, 3.5, 3.5, 4]]))


def test_a_hole_stays(medianfilt, tmp_path):
    create(tmp_path / "in.tif", np.float32([[1, 2, 3], [4, np.nan, 6], [7, 8, 9]]))
    medianfilt("in.tif", "out.tif")
    found = read(tmp_path / "out.tif")
    assert found[0, 0] == 2 and np.isnan(found[1, 1])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_values_are_not_rounded(medianfilt, tmp_path, dtype):
    create(tmp_path / "in.tif", (np.arange(49).reshape(7, 7) / 1000).astype(dtype))
    medianfilt("-s", 7, "in.tif", "out.tif")
    assert read(tmp_path / "out.tif")[3, 3] == np.dtype(dtype).type(0.024)


def test_large_window_over_five_bands(medianfilt, tmp_path):
    values = noise((5, 300, 300), "uint8")
    create(tmp_path / "in.tif", values)
    medianfilt("-s", 257, "in.tif", "out.tif")
    found = read(tmp_path / "out.tif")
    for y, x in [(0, 0), (150, 150), (299, 7), (255, 256), (256, 299)]:
        window = values[:, max(y - 128, 0) : y + 129, max(x - 128, 0) : x + 129]
        np.testing.assert_array_equal(found[:, y, x], np.round(np.median(window, axis=(1, 2))))
