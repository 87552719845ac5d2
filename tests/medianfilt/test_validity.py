"""Which pixels count as invalid."""

import numpy as np
import pytest
from osgeo import gdal
from rasters import TILED, assert_pixels, bands, create, median, noise, read_valid, scatter

SMALL_BATCHES = {"GEOKERNELS_BATCH": "500"}


@pytest.mark.parametrize(
    "dtype, declared, stored",
    [
        ("float32", -3.4e38, -3.4e38),
        ("float32", -3.402823e38, np.finfo("float32").min),
        ("float32", -3.40282346639e38, np.finfo("float32").min),
        ("float32", -np.inf, -np.inf),
        ("float32", np.nan, np.nan),
        ("float32", 0, -0.0),
        ("float64", -3.4e38, np.float32(-3.4e38)),
        ("float64", 0.1, 0.1),
    ],
)
def test_float_nodata_is_what_gdal_masks(medianfilt, tmp_path, dtype, declared, stored):
    values = noise((20, 30), dtype)
    holes = scatter(values.shape)
    values[holes] = stored
    create(tmp_path / "in.tif", values)
    dataset = gdal.Open(str(tmp_path / "in.tif"), gdal.GA_Update)
    dataset.GetRasterBand(1).SetNoDataValue(declared)
    del dataset
    medianfilt("in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values, valid=~holes))
    for name in "in.tif", "out.tif":
        np.testing.assert_array_equal(read_valid(tmp_path / name)[0], ~holes)


@pytest.mark.parametrize("dtype, nodata", [("uint8", -1), ("uint8", 256), ("int16", 65535)])
def test_nodata_out_of_range_matches_nothing(medianfilt, tmp_path, dtype, nodata):
    values = np.array([[-1, 0, 3, 0, -1, 50, -1]]).astype(dtype)
    create(tmp_path / "in.tif", values, nodata)
    medianfilt("in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values))


def test_64_bit_nodata_spares_its_neighbours(medianfilt, tmp_path):
    nodata = 2**62 + 1
    values = nodata + np.int64([[-1, 0, 1, 5, 1, 0, -1, -1]])
    create(tmp_path / "in.tif", values, nodata)
    medianfilt("in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", nodata + np.int64([[-1, 0, 3, 1, 3, 0, -1, -1]]))


@pytest.mark.parametrize("code", [gdal.GDT_Int16, gdal.GDT_Int64, gdal.GDT_Float32])
def test_unwritten_tiles_are_nodata(medianfilt, tmp_path, code):
    options = [*TILED, "COMPRESS=DEFLATE", "SPARSE_OK=YES"]
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(tmp_path / "in.tif"), 99, 99, 1, code, options
    )
    dataset.GetRasterBand(1).SetNoDataValue(-7)
    dataset.GetRasterBand(1).WriteArray(np.full((48, 32), 5))
    del dataset
    medianfilt("-j", 2, "in.tif", "out.tif")
    assert read_valid(tmp_path / "out.tif").sum() == 48 * 32


def test_a_mean_never_becomes_nodata(medianfilt, tmp_path):
    create(tmp_path / "in.tif", np.int16([[-1, 1]]), 0)
    medianfilt("in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", np.int16([[-1, -1]]))


def create_with_alpha(path, values, options=()):
    dataset = create("", values, driver="MEM")
    bands(dataset)[0].SetColorInterpretation(gdal.GCI_GrayIndex)
    bands(dataset)[-1].SetColorInterpretation(gdal.GCI_AlphaBand)
    gdal.GetDriverByName("GTiff").CreateCopy(str(path), dataset, options=list(options))


def test_transparent_pixels_stay_out(medianfilt, tmp_path):
    values = np.uint8([[[0, 0, 200]], [[0, 0, 255]]])
    create_with_alpha(tmp_path / "in.tif", values)
    medianfilt("in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", values)


@pytest.mark.parametrize("count", [2, 3, 4, 7])
@pytest.mark.parametrize("dtype, interleave", [("uint16", "PIXEL"), ("float32", "BAND")])
def test_alpha_masks_and_is_not_filtered(medianfilt, tmp_path, count, dtype, interleave):
    values = noise((count, 40, 70), dtype)
    values[-1] = np.abs(values[-1]) / 1000
    values[-1][scatter((40, 70))] = 0
    create_with_alpha(tmp_path / "in.tif", values, [f"INTERLEAVE={interleave}"])
    medianfilt("in.tif", "out.tif", env=SMALL_BATCHES)
    expected = np.concatenate([median(values[:-1], valid=values[-1] != 0), values[-1:]])
    assert_pixels(tmp_path / "out.tif", expected)
    output = gdal.Open(str(tmp_path / "out.tif"))
    assert bands(output)[-1].GetColorInterpretation() == gdal.GCI_AlphaBand


@pytest.mark.parametrize("count", [3, 6])
@pytest.mark.parametrize("kind", ["internal", "external", "per band"])
def test_masks_add_to_nodata_and_are_kept(medianfilt, tmp_path, monkeypatch, count, kind):
    monkeypatch.setenv("GDAL_TIFF_INTERNAL_MASK", "YES" if kind == "internal" else "NO")
    values = noise((count, 40, 70), "uint8")
    values[scatter(values.shape, seed=3)] = 5
    valid = ~scatter(values.shape if kind == "per band" else (1, 40, 70))
    dataset = create(tmp_path / "in.tif", values, 5)
    for band, plane in zip(bands(dataset), valid, strict=False):
        band.CreateMaskBand(0 if kind == "per band" else gdal.GMF_PER_DATASET)
        band.GetMaskBand().WriteArray(plane * np.uint8(255))
    del band, dataset
    medianfilt("in.tif", "out.tif", env=SMALL_BATCHES)
    assert_pixels(tmp_path / "out.tif", median(values, valid=valid, nodata=5))
    assert (read_valid(tmp_path / "out.tif") == valid).all()
    assert (tmp_path / "out.tif.msk").exists() == (kind == "per band")
