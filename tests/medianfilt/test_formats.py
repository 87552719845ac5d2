"""An output in any format states the result rightly, or is refused with the cause."""

import numpy as np
import pytest
from osgeo import gdal
from rasters import assert_pixels, create, crs, median, noise, read, read_valid, scatter

NORTH_UP = (500000, 30, 0, 4000000, 0, -30)
SOUTH_UP = (500000, 30, 0, 4000000, 0, 30)
ROTATED = (500000, 30, 2, 4000000, 3, -30)
EXTENSIONS = ["nc", "grd", "ers", "asc", "rst", "bil", "jp2", "grb2", "gpkg", "sdat", "xyz", "img"]


def make(path, trait):
    values = noise((20, 30), "float32" if trait == "fractions" else "int16")
    values[3, 4] = -99
    grid = {"rotated": ROTATED, "south-up": SOUTH_UP, "gcps": None}.get(trait, NORTH_UP)
    epsg = None if trait in ("gcps", "nodata") else 32610
    dataset = create(path, values, -99 if trait == "nodata" else None, grid=grid, epsg=epsg)
    if trait == "gcps":
        points = [gdal.GCP(10 + x, 50 - y, 7, x, y) for x, y in [(0, 0), (9, 0), (0, 9)]]
        dataset.SetGCPs(points, crs(4326))
    if trait == "scaled":
        dataset.GetRasterBand(1).SetScale(0.01)
    return values


def statement(path):
    """What a reader learns: each valid pixel's scaled value by its place, and the GCPs."""
    dataset = gdal.Open(str(path))
    band, grid = dataset.GetRasterBand(1), dataset.GetGeoTransform()
    values = band.ReadAsArray().astype(float) * (band.GetScale() or 1)
    places = {
        tuple(np.round(gdal.ApplyGeoTransform(grid, x + 0.5, y + 0.5), 1)): values[y, x]
        for y, x in np.argwhere(band.GetMaskBand().ReadAsArray())
    }
    return places, dataset.GetGCPCount(), dataset.GetSpatialRef() is None


@pytest.mark.parametrize("trait", ["rotated", "south-up", "gcps", "fractions", "scaled", "nodata"])
def test_right_or_refused(medianfilt, tmp_path, trait):
    make(tmp_path / "in.tif", trait)
    medianfilt("in.tif", "out.tif")
    expected = statement(tmp_path / "out.tif")
    written = []
    for extension in EXTENSIONS:
        path = tmp_path / f"{extension}.{extension}"
        done = medianfilt("in.tif", path, status=None)
        assert done.returncode == (0 if path.exists() else 1)
        if path.exists():
            found = statement(path)
            assert found[:2] == expected[:2], extension
            assert found[2] <= expected[2] or "CRS" in done.stderr, extension
            written.append(extension)
    assert "img" in written


@pytest.mark.parametrize(
    "trait, name, cause",
    [
        ("rotated", "o.asc", "rotation"),
        ("south-up", "o.bil", "geotransform"),
        ("scaled", "o.sdat", "scale"),
        ("nodata", "o.xyz", "nodata"),
    ],
)
def test_refusal_names_the_loss(medianfilt, tmp_path, trait, name, cause):
    make(tmp_path / "in.tif", trait)
    assert cause in medianfilt("in.tif", name, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.tif"]


def test_envi_stays_envi(medianfilt, tmp_path):
    values = noise((2, 9, 9))
    create(tmp_path / "in.dat", values, driver="ENVI")
    medianfilt("in.dat", "out.dat")
    assert gdal.Open(str(tmp_path / "out.dat")).GetDriver().ShortName == "ENVI"
    assert_pixels(tmp_path / "out.dat", median(values))


def test_bands_become_netcdf_variables(medianfilt, tmp_path):
    values = noise((2, 9, 9))
    create(tmp_path / "in.tif", values, grid=NORTH_UP, epsg=32610)
    medianfilt("in.tif", "out.nc")
    assert_pixels(f'NETCDF:"{tmp_path}/out.nc":Band2', median(values[1]))


def test_a_lossy_format_may_change_values(medianfilt, tmp_path):
    values = noise((40, 40), "uint8")
    create(tmp_path / "in.tif", values, grid=NORTH_UP, epsg=32610)
    medianfilt("in.tif", "out.jpg")
    assert 0 < np.abs(read(tmp_path / "out.jpg") - median(values).astype(int)).mean() < 10


@pytest.mark.parametrize(
    "arguments, wavelength, fwhm",
    [
        ([], "{450,550,650}", "{10,11,12}"),
        (["-b", 3, "-b", 1], "{650,450}", "{12,10}"),
        (["--stack"], None, None),
    ],
)
def test_envi_header_describes_the_bands_written(medianfilt, tmp_path, arguments, wavelength, fwhm):
    create(tmp_path / "in.dat", noise((3, 9, 9)), driver="ENVI")
    with open(tmp_path / "in.hdr", "a") as header:
        header.write("sensor type = AVIRIS\nwavelength = {450, 550,\n 650}\nfwhm = {10,11,12}\n")
    before = {path.name for path in tmp_path.iterdir()}
    medianfilt(*arguments, "in.dat", "-o", "out.dat")
    assert {path.name for path in tmp_path.iterdir()} <= before | {
        "out.dat",
        "out.hdr",
        "out.dat.aux.xml",
    }
    lines = (tmp_path / "out.hdr").read_text().replace("{\n", "{").splitlines()
    fields = dict(line.split(" = ") for line in lines if " = " in line)
    assert (fields.get("wavelength"), fields.get("fwhm")) == (wavelength, fwhm)
    assert (fields["sensor type"], fields["description"]) == ("AVIRIS", "{out.dat}")


def test_a_drivers_refusal_is_one_line(refused, tmp_path):
    create(tmp_path / "in.tif", noise((9, 9)))
    assert refused("in.tif", "out.png").count("\n") == 1


@pytest.mark.parametrize("count", [1, 12])
def test_zarr(medianfilt, tmp_path, count):
    values = noise((count, 9, 9), "int16")
    create(tmp_path / "in.tif", values, grid=NORTH_UP, epsg=32610)
    medianfilt("-f", "Zarr", "in.tif")
    assert "folder" in medianfilt("--overwrite", "in.tif", "in_median.zarr", status=1).stderr
    store = tmp_path / "in_median.zarr"
    has_array_per_band = (store / f"Band{count}").exists()  # Later versions of GDAL write a cube.
    if has_array_per_band:
        assert_pixels(f'ZARR:"{store}":/Band{count}', median(values[-1]))
    else:
        assert_pixels(store, median(values).squeeze())


@pytest.mark.parametrize("name", ["-", "older.zarr"])
def test_a_folder_replaces_no_file_or_stream(refused, tmp_path, name):
    create(tmp_path / "in.tif", noise((9, 9)))
    (tmp_path / "older.zarr").write_text("kept")
    assert "is a folder" in refused("-f", "Zarr", "--overwrite", "in.tif", name)


@pytest.mark.parametrize("name, note", [("out.png", "every band"), ("out.gpkg", "")])
def test_picture_with_nodata(medianfilt, tmp_path, name, note):
    values = noise((3, 300, 300), "uint8")
    create(tmp_path / "in.tif", values, 0, grid=NORTH_UP, epsg=32610)
    assert note in medianfilt("in.tif", name).stderr
    assert_pixels(tmp_path / name, median(values, nodata=0))


@pytest.mark.parametrize("name, note", [("out.gpkg", ""), ("out.zarr", "colour table")])
def test_palette(medianfilt, tmp_path, samples, name, note):
    assert note in medianfilt("--stat", "median", samples / "rasters/lc.tif", name).stderr
    assert_pixels(tmp_path / name, median(read(samples / "rasters/lc.tif")))


def test_alpha_as_an_ordinary_band(medianfilt, tmp_path):
    values = noise((4, 9, 9), "uint16")
    values[3] = np.where(scatter((9, 9)), 0, 65535)
    dataset = create(tmp_path / "in.tif", values)
    dataset.GetRasterBand(4).SetColorInterpretation(gdal.GCI_AlphaBand)
    del dataset
    assert "alpha" in medianfilt("in.tif", "out.img").stderr
    values[:3] = median(values[:3], valid=values[3] > 0)
    assert_pixels(tmp_path / "out.img", values)


def test_masked_integers_need_nodata_in_netcdf(medianfilt, refused, tmp_path):
    values, valid = noise((9, 9), "int16"), ~scatter((9, 9))
    dataset = create(tmp_path / "in.tif", values, grid=NORTH_UP, epsg=32610)
    dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
    dataset.GetRasterBand(1).GetMaskBand().WriteArray(valid * np.uint8(255))
    del dataset
    assert "--nodata" in refused("in.tif", "out.nc")
    medianfilt("--nodata=-99", "in.tif", "out.nc")
    assert_pixels(tmp_path / "out.nc", np.where(valid, median(values, valid=valid), np.int16(-99)))
    assert (read_valid(tmp_path / "out.nc") == valid).all()


def test_xyz_has_no_crs(medianfilt, tmp_path):
    values = make(tmp_path / "in.tif", "plain")
    assert "CRS" in medianfilt("in.tif", "out.xyz").stderr
    points = np.loadtxt(tmp_path / "out.xyz")
    assert points[0, :2].tolist() == [500015, 3999985]
    assert (points[:, 2] == median(values).ravel()).all()
