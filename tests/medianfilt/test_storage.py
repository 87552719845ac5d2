"""How a GeoTIFF is stored decides how it is read and written, but never the result."""

import json

import numpy as np
import pytest
from osgeo import gdal
from rasters import TILED, assert_pixels, create, median, noise, read, scatter
from scipy import ndimage

LAYOUTS = [
    [],
    ["BLOCKYSIZE=7"],
    ["BLOCKYSIZE=1000", "INTERLEAVE=BAND"],
    ["BIGTIFF=YES", "BLOCKYSIZE=7", "INTERLEAVE=BAND"],
    ["BIGTIFF=YES", *TILED],
    ["ENDIANNESS=BIG", *TILED],
    ["SPARSE_OK=YES", *TILED],
]


@pytest.mark.parametrize("options", LAYOUTS)
@pytest.mark.parametrize("dtype, count", [("uint8", 3), ("int16", 5), ("float64", 2)])
def test_layouts(medianfilt, tmp_path, options, dtype, count):
    values = noise((count, 60, 700), dtype)
    values[:, :48, 32:64] = 7
    create(tmp_path / "in.tif", values, 7, options)
    medianfilt("in.tif", "out.tif", env={"GEOKERNELS_BATCH": "3000"})
    assert_pixels(tmp_path / "out.tif", median(values, nodata=7))


@pytest.mark.parametrize("options", [[], TILED, ["COMPRESS=LZW"]])
@pytest.mark.parametrize("edge", ["nearest", "reflect", "mirror", "wrap"])
def test_edges_of_many_batches(medianfilt, tmp_path, options, edge):
    values = noise((97, 1153))
    create(tmp_path / "in.tif", values, options=options)
    medianfilt("-s", "7x5", "--edge", edge, "in.tif", "out.tif", env={"GEOKERNELS_BATCH": "1500"})
    assert_pixels(tmp_path / "out.tif", ndimage.median_filter(values, (5, 7), mode=edge))


@pytest.mark.parametrize("interleave", ["PIXEL", "BAND"])
def test_chosen_bands(medianfilt, tmp_path, interleave):
    values = noise((4, 50, 70), "uint16")
    create(tmp_path / "in.tif", values, options=[*TILED, f"INTERLEAVE={interleave}"])
    medianfilt("-b", 4, "-b", 2, "in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values[[3, 1]]))


@pytest.mark.parametrize("dtype, bits", [("uint8", 4), ("uint16", 12), ("float32", 16)])
def test_packed_samples(medianfilt, tmp_path, dtype, bits):
    values = (noise((20, 30), "uint8") % 16).astype(dtype)
    create(tmp_path / "in.tif", values, options=[f"NBITS={bits}"])
    medianfilt("in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values))


@pytest.mark.parametrize("options", [[], TILED])
@pytest.mark.parametrize("interleave", ["PIXEL", "BAND"])
@pytest.mark.parametrize("name", ["in.tif", "in.vrt"])
def test_compressed_blocks_on_threads(medianfilt, refused, tmp_path, options, interleave, name):
    values, path = noise((2, 600, 900), "int16"), tmp_path / "in.tif"
    options = [*options, "COMPRESS=DEFLATE", f"INTERLEAVE={interleave}"]
    create(path, values, options=options, grid=(0, 1, 0, 0, 0, -1))
    gdal.BuildVRT(str(tmp_path / "in.vrt"), [str(path)])
    medianfilt("-j", 4, "-s", 1, name, "out.tif")
    assert_pixels(tmp_path / "out.tif", values)
    path.write_bytes(path.read_bytes()[:1500000])
    assert f"{name}: cannot read" in refused("-j", 4, name, "short.tif")


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
@pytest.mark.parametrize("count", [2, 3, 4])
def test_interleaved_bands_stay_apart(medianfilt, tmp_path, dtype, count):
    values = noise((count, 3, 391), dtype)
    create(tmp_path / "in.tif", values)
    medianfilt("-s", 1, "in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", values)


def test_second_image_of_a_file(medianfilt, tmp_path):
    values = noise((2, 20, 30))
    create(tmp_path / "in.tif", values[0])
    create(tmp_path / "in.tif", values[1], options=["APPEND_SUBDATASET=YES"])
    medianfilt("GTIFF_DIR:2:in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values[1]))


@pytest.mark.parametrize("shape", [(5, 5), (300, 520), (6, 300, 520)])
@pytest.mark.parametrize("bigtiff", ["YES", "NO"])
def test_gdal_can_update_the_output(medianfilt, tmp_path, shape, bigtiff):
    values = noise(shape, "uint8")
    create(tmp_path / "in.tif", values)
    medianfilt("--co", f"BIGTIFF={bigtiff}", "in.tif", "out.tif")
    assert (tmp_path / "out.tif").read_bytes()[:3] == (b"II+" if bigtiff == "YES" else b"II*")
    dataset = gdal.Open(str(tmp_path / "out.tif"), gdal.GA_Update)
    dataset.BuildOverviews("NEAREST", [2])
    dataset.SetMetadataItem("NOTE", "added later")
    del dataset
    assert_pixels(tmp_path / "out.tif", median(values))


@pytest.mark.parametrize("options", [[], ["COMPRESS=DEFLATE"]])
def test_same_bytes_on_any_threads(medianfilt, tmp_path, options):
    values = noise((700, 1300))
    values[scatter(values.shape, 0.01)] = 7
    create(tmp_path / "in.tif", values, 7, options)
    assert len({medianfilt("-j", threads, "in.tif", "-").stdout for threads in (1, 2, 7)}) == 1


def test_every_stage_is_reported(medianfilt, tmp_path):
    values = noise((300, 300))
    create(tmp_path / "in.tif", values)
    medianfilt("-j", 1, "-f", "COG", "--report", "report.json", "in.tif", "out.tif")
    stages = json.loads((tmp_path / "report.json").read_text())["stages"]
    assert min(stages.values()) > 0 and stages["work"] >= stages["kernel"]
    np.testing.assert_array_equal(read(tmp_path / "out.tif"), median(values))


@pytest.mark.skipif(not hasattr(gdal, "GDT_Float16"), reason="needs GDAL 3.11")
def test_a_nodata_that_half_precision_rounds(medianfilt, tmp_path):
    dataset = gdal.GetDriverByName("GTiff").Create(tmp_path / "in.tif", 3, 1, 1, gdal.GDT_Float16)
    dataset.GetRasterBand(1).SetNoDataValue(-9999)
    dataset.WriteArray(np.float32([[1, 2, -9999]]))
    del dataset
    medianfilt("--holes", "fill", "in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", np.float32([[1.5, 1.5, 2]]))
