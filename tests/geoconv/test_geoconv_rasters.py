"""Rasters as grids of heights."""

import gzip
import io

import numpy as np
import pyproj
import pytest
from osgeo import gdal, gdal_array, osr

gdal.UseExceptions()

ROTATED = (500000, 30, 4, 6100000, 5, -30)
HEIGHTS = np.random.default_rng(2).integers(-100, 3000, (37, 41)).astype("i2")
HOLES = HEIGHTS % 7 == 0


def save(path, values=HEIGHTS, crs="EPSG:32632", grid=ROTATED, options=()):
    """Returns the GeoTIFF, still open."""
    raster = gdal.GetDriverByName("GTiff").CreateCopy(
        str(path), gdal_array.OpenArray(values), options=list(options)
    )
    if grid:
        raster.SetGeoTransform(grid)
    if crs:
        reference = osr.SpatialReference()
        reference.SetFromUserInput(crs)
        raster.SetProjection(reference.ExportToWkt())
    return raster


def expected(heights, crs="EPSG:32632", grid=ROTATED):
    rows, columns = np.indices(heights.shape) + 0.5
    x = grid[0] + columns * grid[1] + rows * grid[2]
    y = grid[3] + columns * grid[4] + rows * grid[5]
    source = pyproj.CRS(crs).to_3d()
    return np.array(pyproj.Transformer.from_crs(source, 4978, True).transform(x, y, heights))


def points_of(geoconv, *arguments, **keywords):
    return np.load(io.BytesIO(geoconv("lla2ecef", "-f", "npy", *arguments, **keywords).stdout))


def assert_near(actual, desired):
    np.testing.assert_allclose(actual, desired, rtol=0, atol=1e-5)


@pytest.mark.parametrize("marking", ["nodata", "nan", "mask", "alpha"])
def test_valid_cells_become_points_row_by_row(geoconv, tmp_path, marking):
    values = {
        "nodata": np.where(HOLES, -9999, HEIGHTS).astype("i2"),
        "nan": np.where(HOLES, np.nan, HEIGHTS).astype("f4"),
        "mask": HEIGHTS,
        "alpha": np.array([HEIGHTS, ~HOLES * 255], "i2"),
    }[marking]
    options = ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"] + ["ALPHA=YES"] * (marking == "alpha")
    raster = save(tmp_path / "in.tif", values, options=options)
    band = raster.GetRasterBand(1)
    band.SetScale(0.5)
    band.SetOffset(20)
    if marking == "nodata":
        band.SetNoDataValue(-9999)
    if marking == "mask":
        raster.CreateMaskBand(gdal.GMF_PER_DATASET)
        band.GetMaskBand().WriteArray(~HOLES * 255)
    del band, raster
    points = points_of(geoconv, "in.tif", env={"GEOKERNELS_BATCH": "200"})
    assert_near(points, expected(HEIGHTS * 0.5 + 20)[:, ~HOLES].T)


@pytest.mark.parametrize(
    "output",
    [
        ["out.tif"],
        ["out.tif", "-f", "COG", "--co", "COMPRESS=ZSTD"],
        ["out.img"],
        ["-"],
    ],
)
def test_three_bands_on_the_same_grid(geoconv, tmp_path, output):
    save(tmp_path / "in.tif", np.where(HOLES, np.nan, HEIGHTS))
    name = output[0]
    if name == "-":
        name = "out.tif"
        content = (tmp_path / "in.tif").read_bytes()
        (tmp_path / name).write_bytes(geoconv("lla2ecef", "-f", "GTiff", stdin=content).stdout)
    else:
        geoconv("lla2ecef", "in.tif", *output, env={"GEOKERNELS_BATCH": "1000"})
    raster = gdal.Open(str(tmp_path / name))
    assert_near(raster.ReadAsArray(), np.where(HOLES, np.nan, expected(HEIGHTS)))
    assert_near(raster.GetGeoTransform(), ROTATED)
    assert raster.GetSpatialRef().GetUTMZone() == 32
    assert [raster.GetRasterBand(i).GetDescription() for i in (1, 2, 3)] == ["x", "y", "z"]


def test_a_very_wide_raster_is_taken_in_panels(geoconv, tmp_path):
    heights = np.arange(2 * 131100).reshape(2, -1).astype("f4") / 64
    grid = (10, 1e-4, 0, 50, 0, -1e-4)
    save(tmp_path / "in.tif", heights, "EPSG:4326", grid)
    geoconv("lla2ecef", "in.tif", "out.ers")
    results = gdal.Open(str(tmp_path / "out.ers")).ReadAsArray()
    assert_near(results, expected(heights, "EPSG:4326", grid))


def test_from_gives_the_grid_its_crs(geoconv, tmp_path):
    grid = (1500000, 10, 0, 5000000, 0, -10)
    save(tmp_path / "in.tif", crs=None, grid=grid)
    assert "--from" in geoconv("lla2ecef", "in.tif", status=1).stderr
    geoconv("transform", "--from", "EPSG:2193", "--to", "EPSG:4978", "in.tif", "out.tif")
    raster = gdal.Open(str(tmp_path / "out.tif"))
    assert raster.GetSpatialRef().GetAuthorityCode(None) == "2193"
    np.testing.assert_allclose(raster.ReadAsArray(), expected(HEIGHTS, 2193, grid), 0, 1e-3)


def test_the_unit_of_the_band(geoconv, tmp_path):
    for unit, metres in ("ft", 0.3048), ("US survey foot", 1200 / 3937), ("degC", None):
        raster = save(tmp_path / "in.tif")
        raster.GetRasterBand(1).SetUnitType(unit)
        del raster
        if not metres:
            assert "--height-unit" in geoconv("lla2ecef", "in.tif", status=1).stderr
        points = points_of(geoconv, "in.tif", *([] if metres else ["--height-unit", "m"]))
        assert_near(points, expected(HEIGHTS * (metres or 1)).reshape(3, -1).T)


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_vertical_datum_is_obeyed(geoconv, tmp_path, version):
    grid = (-0.125, 0.01, 0, 51.505, 0, -0.01)
    options = [f"GEOTIFF_VERSION={version}"]
    save(tmp_path / "in.tif", np.zeros((1, 1)), "EPSG:4326+5773", grid, options)
    done = geoconv("transform", "--to", "EPSG:4979", "in.tif")
    assert done.text == "lat,lon,h\n51.500000000,-0.120000000,45.9516\n"


def test_a_rounded_cell_size_stops_at_the_pole(geoconv, tmp_path):
    save(tmp_path / "in.tif", np.zeros((2, 1)), "EPSG:4326", (0, 1, 0, -88.5, 0, -1.000001))
    assert_near(points_of(geoconv, "in.tif")[1], [0, 0, -6356752.314245])


def test_refusals_name_the_cause(geoconv, tmp_path):
    def refusal(name):
        return geoconv("lla2ecef", name, "out.csv", status=1).stderr

    save(tmp_path / "bare.tif", grid=None)
    assert "no geotransform" in refusal("bare.tif")
    two = save(tmp_path / "two.tif", np.array([HEIGHTS] * 2), "EPSG:4326", (0, 1, 0, 92, 0, -1))
    gdal.Translate(str(tmp_path / "two.nc"), two)
    del two
    assert 'NETCDF:"two.nc":Band2' in refusal("two.nc")
    assert "row 0, column 0: the latitude" in refusal('NETCDF:"two.nc":Band2')
    (tmp_path / "noise.bin").write_bytes(bytes(range(256)))
    assert "noise.bin: is not text" in refusal("noise.bin")
    assert "No such file" in refusal("absent.tif")
    save(tmp_path / "whole.tif")
    (tmp_path / "cut.tif").write_bytes((tmp_path / "whole.tif").read_bytes()[:2000])
    assert "cut.tif" in refusal("cut.tif")
    assert not (tmp_path / "out.csv").exists()


def test_a_gzipped_raster_is_read_and_never_replaced(geoconv, tmp_path):
    save(tmp_path / "in.tif")
    (tmp_path / "in.tif.gz").write_bytes(gzip.compress((tmp_path / "in.tif").read_bytes()))
    assert_near(points_of(geoconv, "in.tif.gz"), expected(HEIGHTS).reshape(3, -1).T)
    refused = geoconv("lla2ecef", "--overwrite", "in.tif.gz", "in.tif.gz", status=1)
    assert "also an input" in refused.stderr


def test_a_rasters_degrees_are_never_taken_for_radians(geoconv, tmp_path):
    save(tmp_path / "in.tif", crs="EPSG:4326", grid=(0.1, 0.01, 0, 0.5, 0, -0.01))
    assert geoconv("lla2ecef", "--radians", "in.tif").text == geoconv("lla2ecef", "in.tif").text
    refused = geoconv("lla2ecef", "--radians", "--from", "EPSG:4326", "in.tif", status=2)
    assert "never radians" in refused.stderr
