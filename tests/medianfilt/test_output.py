"""What the output keeps of the input, and how it is stored."""

import subprocess
import sys
import time

import numpy as np
import pytest
from osgeo import gdal
from rasters import assert_pixels, bands, create, crs, median, noise, read, read_valid

GRID = (500000, 30, 2, 4000000, 3, -30)


def description(path):
    dataset = gdal.Open(str(path))
    references = dataset.GetSpatialRef(), dataset.GetGCPSpatialRef()
    return {
        "grid": dataset.GetGeoTransform(),
        "crs": [r and r.ExportToProj4() for r in references],
        "gcps": [(p.GCPPixel, p.GCPLine, p.GCPX, p.GCPY, p.GCPZ) for p in dataset.GetGCPs()],
        "metadata": [dataset.GetMetadata(domain) for domain in ("", "RPC", "SURVEY")],
        "bands": [
            (
                (b.DataType, repr(b.GetNoDataValue()), b.GetMaskFlags(), b.GetDescription()),
                (b.GetScale() or 1, b.GetOffset() or 0, b.GetUnitType()),
                max(b.GetColorInterpretation(), gdal.GCI_GrayIndex),
                {k: v for k, v in b.GetMetadata().items() if not k.startswith("STATISTICS_")},
            )
            for b in bands(dataset)
        ],
    }


def structure(path):
    return gdal.Open(str(path)).GetMetadata("IMAGE_STRUCTURE")


def test_description_is_kept_without_statistics_or_overviews(medianfilt, tmp_path):
    dataset = create(tmp_path / "in.tif", noise((4, 40, 50), "uint8"), 3, grid=GRID, epsg=32610)
    dataset.SetMetadata({"AREA_OR_POINT": "Point", "SENSOR": "a<b & é"})
    dataset.SetMetadata({"CREW": "2"}, "SURVEY")
    colours = gdal.GCI_BlueBand, gdal.GCI_GreenBand, gdal.GCI_RedBand, gdal.GCI_Undefined
    for i, band in enumerate(bands(dataset)):
        band.SetDescription(f"channel {i}")
        band.SetScale(0.1 * (i + 1))
        band.SetOffset(-i)
        band.SetUnitType("K")
        band.SetMetadata({"WAVELENGTH": str(400 + i)})
        band.SetColorInterpretation(colours[i])
        band.ComputeStatistics(False)
    dataset.BuildOverviews("NEAREST", [2])
    del band, dataset
    medianfilt("in.tif", "out.tif")
    assert description(tmp_path / "out.tif") == description(tmp_path / "in.tif")
    output = gdal.Open(str(tmp_path / "out.tif"))
    for band in bands(output):
        assert list(band.GetMetadata()) == ["WAVELENGTH"] and band.GetOverviewCount() == 0


def test_control_points_are_kept(medianfilt, tmp_path):
    points = [gdal.GCP(10 + x, 50 - y, 7, x, y) for x, y in [(0, 0), (9, 0), (0, 9)]]
    create(tmp_path / "in.tif", noise((9, 9))).SetGCPs(points, crs(4326))
    medianfilt("in.tif", "out.tif")
    kept = description(tmp_path / "out.tif")
    assert len(kept["gcps"]) == 3 and kept == description(tmp_path / "in.tif")


@pytest.mark.parametrize(
    "driver, options, expected",
    [
        ("GTiff", [], (None, None)),
        ("GTiff", ["COMPRESS=LZW", "PREDICTOR=2"], ("LZW", "2")),
        ("GTiff", ["COMPRESS=PACKBITS"], ("PACKBITS", None)),
        ("GTiff", ["COMPRESS=JPEG"], ("DEFLATE", None)),
        ("GTiff", ["COMPRESS=LERC"], ("DEFLATE", None)),
        ("ENVI", [], ("DEFLATE", None)),
    ],
)
def test_compression_is_the_inputs_unless_lossy(medianfilt, tmp_path, driver, options, expected):
    create(tmp_path / "in.dat", noise((300, 600), "uint8"), options=options, driver=driver)
    assert medianfilt("in.dat").stderr == ""
    path = tmp_path / "in_median.tif"
    assert (structure(path).get("COMPRESSION"), structure(path).get("PREDICTOR")) == expected
    output = gdal.Open(str(path))
    assert output.GetRasterBand(1).GetBlockSize() == [256, 256]
    assert_pixels(path, median(read(tmp_path / "in.dat")))


@pytest.mark.parametrize("extension, driver", [("img", "HFA"), ("PNG", "PNG"), ("nc", "netCDF")])
def test_format_follows_the_extension(medianfilt, tmp_path, extension, driver):
    values = noise((30, 40), "uint16")
    grid = (500000, 30, 0, 4000000, 0, -30)
    create(tmp_path / "in.tif", values, 9, grid=grid, epsg=32610)
    medianfilt("in.tif", f"out.{extension}")
    output = gdal.Open(str(tmp_path / f"out.{extension}"))
    assert output.GetDriver().ShortName == driver and output.GetGeoTransform() == grid
    assert output.GetRasterBand(1).GetNoDataValue() == 9
    assert_pixels(tmp_path / f"out.{extension}", median(values, nodata=9))
    assert {path.name for path in tmp_path.iterdir()} <= {
        "in.tif",
        f"out.{extension}",
        f"out.{extension}.aux.xml",
    }


@pytest.mark.parametrize("name", ["out.jp2", "out.webp"])
def test_formats_that_can_be_lossless_are(medianfilt, tmp_path, name):
    values = noise((3, 200, 200), "uint8")
    create(tmp_path / "in.tif", values)
    medianfilt("in.tif", name)
    assert_pixels(tmp_path / name, median(values))


def test_bigtiff_where_compressed_pixels_might_pass_4_gb(medianfilt, tmp_path):
    options = ["COMPRESS=ZSTD", "TILED=YES", "SPARSE_OK=YES"]
    gdal.GetDriverByName("GTiff").Create(
        str(tmp_path / "in.tif"), 200000, 2700, 1, gdal.GDT_Float64, options
    )
    # The header is written first, so the run need not finish.
    with subprocess.Popen([medianfilt.path, "in.tif"], cwd=tmp_path) as process:
        header = b""
        while len(header) < 4 and process.poll() is None:
            header = b"".join(p.read_bytes()[:4] for p in tmp_path.glob(".*/*/in_median.tif"))
            time.sleep(0.01)
        process.terminate()
    assert header in (b"II+\0", b"MM\0+")
    assert [path.name for path in tmp_path.iterdir()] == ["in.tif"]


def test_memory_of_a_very_wide_raster(medianfilt, tmp_path):
    options = ["COMPRESS=PACKBITS", "SPARSE_OK=YES"]
    gdal.GetDriverByName("GTiff").Create(
        str(tmp_path / "in.tif"), 200000, 700, 1, gdal.GDT_Float32, options
    )
    command = [medianfilt.path, "--device=cpu", "-j", "64", "in.tif"]
    # From a small process, since a child's peak starts at its parent's.
    code = (
        "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    if b"__asan_init" in medianfilt.path.read_bytes():
        pytest.skip("AddressSanitizer has its own use of memory")
    peak_kib = int(subprocess.check_output([sys.executable, "-c", code, *command], cwd=tmp_path))
    assert peak_kib < 512 * 1024


def test_standard_output_gets_a_geotiff(medianfilt, tmp_path):
    values = noise((30, 40))
    create(tmp_path / "in.tif", values)
    (tmp_path / "out.tif").write_bytes(medianfilt("in.tif", "-").stdout)
    assert_pixels(tmp_path / "out.tif", median(values))


SAMPLES = [
    "N10W110.hgt.zip",
    "RGB.byte.tif",
    "RGBA.uint16.tif",
    "all-nodata.tif",
    "cog_fullearth.tif",
    "cog_gcps.tif",
    "cog_scale.tif",
    "cogeo.tif",
    "float_nan.tif",
    "float_raster_with_nodata.tif",
    "int64.tif",
    "lf_elev_220_mt_hood_utm.tif",
    "rotated.tif",
    "sample_bigtiff.tif",
    "test_rpcs.tif",
]


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(medianfilt, tmp_path, samples, name):
    path = samples / "rasters" / name
    medianfilt(path, "out.tif")
    values, valid = read(path), read_valid(path)
    dataset = gdal.Open(str(path))
    nodata = dataset.GetRasterBand(1).GetNoDataValue()
    wrap = name == "cog_fullearth.tif"
    expected = median(values, valid=valid.reshape(values.shape), nodata=nodata, wrap=wrap)
    if name == "RGBA.uint16.tif":
        expected[3] = values[3]
    assert_pixels(tmp_path / "out.tif", expected)
    np.testing.assert_array_equal(read_valid(tmp_path / "out.tif"), valid)
    kept, original = description(tmp_path / "out.tif"), description(path)
    for described in kept, original:
        described["metadata"][0].setdefault("AREA_OR_POINT", "Area")
    assert kept == original


def test_sample_subdataset_wraps_without_a_crs(medianfilt, tmp_path, samples):
    name = f'NETCDF:"{samples}/rasters/reduced.nc":sst'
    medianfilt(name, "out.tif")
    assert_pixels(tmp_path / "out.tif", median(read(name), nodata=-999, wrap=True))


@pytest.mark.parametrize(
    "name, cause", [("complex.tif", "complex"), ("lc.tif", "classes"), ("reduced.nc", ":sst")]
)
def test_sample_refusal(medianfilt, samples, name, cause):
    assert cause in medianfilt(samples / "rasters" / name, "out.tif", status=1).stderr
