"""Refusals, failures and the check: each names its cause and leaves no output."""

import gzip
import json
import resource
import subprocess
import zipfile

import numpy as np
import pytest
from osgeo import gdal
from rasters import TILED, create, noise, read_valid


@pytest.mark.parametrize("size", ["4", "0", "-3", "1025", "3x", "3x4", "x3", "3.0", "3x3x3", ""])
def test_bad_size(refused, size):
    assert "odd" in refused("-s", size, "in.tif", status=2)


@pytest.mark.parametrize("operands", [[], ["a", "b", "c"]])
def test_operand_count(refused, operands):
    assert "input" in refused(*operands, status=2)


def test_missing_or_unreadable_input(refused, tmp_path):
    assert "No such file" in refused("in.tif")
    (tmp_path / "in.tif").write_text("not a raster")
    assert "in.tif: cannot open" in refused("in.tif")


def test_complex(refused, tmp_path):
    create(tmp_path / "in.tif", np.ones((3, 3), np.complex64))
    assert "complex" in refused("in.tif")


@pytest.mark.parametrize("kind", ["colours", "categories", "table"])
def test_classes(refused, tmp_path, kind):
    dataset = create("", noise((3, 3), "uint8"), driver="MEM")
    band = dataset.GetRasterBand(1)
    if kind == "colours":
        colours = gdal.ColorTable()
        colours.SetColorEntry(1, (0, 0, 255))
        band.SetColorTable(colours)
    elif kind == "categories":
        band.SetCategoryNames(["water", "forest"])
    else:
        table = gdal.RasterAttributeTable()
        table.CreateColumn("cover", gdal.GFT_String, gdal.GFU_Name)
        table.SetValueAsString(0, 0, "water")
        band.SetDefaultRAT(table)
    gdal.GetDriverByName("GTiff").CreateCopy(str(tmp_path / "in.tif"), dataset)
    assert "--stat mode" in refused("in.tif")


def test_subdatasets_are_listed(refused, medianfilt, tmp_path):
    create(tmp_path / "in.nc", noise((2, 4, 5)), driver="netCDF", grid=(0, 1, 0, 0, 0, -1))
    name = refused("in.nc").split()[-1]
    assert name == 'NETCDF:"in.nc":Band2'
    assert "needs an output name" in refused(name, status=2)
    medianfilt(name, "out.tif")


def test_bands_that_differ_in_type(refused, medianfilt, tmp_path):
    grid = (0, 1, 0, 0, 0, -1)
    create(tmp_path / "a.tif", noise((4, 4), "uint8"), 1, grid=grid)
    create(tmp_path / "b.tif", noise((4, 4), "int16"), 1, grid=grid)
    parts = [str(tmp_path / name) for name in ("a.tif", "b.tif")]
    gdal.BuildVRT(str(tmp_path / "in.vrt"), parts, separate=True)
    assert "differ in type" in refused("in.vrt")
    medianfilt("-b", 2, "in.vrt")


@pytest.mark.parametrize("name, status", [("o.what", 2), ("o.vrt", 2), ("o.png", 1), ("o.gif", 1)])
def test_format_that_cannot_hold_the_result(refused, tmp_path, name, status):
    create(tmp_path / "in.tif", noise((4, 4)))
    assert name in refused("in.tif", name, status=status)


def test_format_without_signed_bytes(refused, tmp_path):
    create(tmp_path / "in.tif", noise((4, 4), "int8"))
    assert "out.png" in refused("in.tif", "out.png")


def test_no_file_of_the_input_is_replaced(refused, tmp_path):
    create(tmp_path / "part.tif", noise((4, 4)), grid=(0, 1, 0, 0, 0, -1))
    gdal.BuildVRT(str(tmp_path / "in.vrt"), [str(tmp_path / "part.tif")])
    gdal.BuildVRT(str(tmp_path / "outer.vrt"), [str(tmp_path / "in.vrt")])
    for name in "part.tif", "in.vrt", "outer.vrt":
        assert "also an input" in refused("--overwrite", name, "part.tif")


def test_an_archive_that_holds_the_input_is_not_replaced(refused, tmp_path):
    create(tmp_path / "in.tif", noise((4, 4)))
    (tmp_path / "packed").write_bytes(gzip.compress((tmp_path / "in.tif").read_bytes()))
    assert "also an input" in refused("--overwrite", "/vsigzip/packed", "packed")


def test_existing_output_needs_overwrite(refused, medianfilt, tmp_path):
    create(tmp_path / "in.tif", noise((4, 4)))
    medianfilt("in.tif")
    assert "--overwrite" in refused("in.tif")
    (tmp_path / "in_median.tif.ovr").write_text("stale")
    medianfilt("in.tif", "--overwrite")
    assert not (tmp_path / "in_median.tif.ovr").exists()


@pytest.mark.parametrize("options", [[], ["COMPRESS=DEFLATE"], [*TILED, "COMPRESS=LZW"]])
@pytest.mark.parametrize("threads", [1, 3])
def test_truncated_input(refused, tmp_path, options, threads):
    path = tmp_path / "in.tif"
    create(path, noise((600, 300)), options=options)
    path.write_bytes(path.read_bytes()[:500000])
    assert "in.tif: cannot read" in refused("-j", threads, "in.tif")


def test_mosaic_with_a_missing_part(refused, tmp_path):
    create(tmp_path / "part.tif", noise((4, 4)), grid=(0, 1, 0, 0, 0, -1))
    gdal.BuildVRT(str(tmp_path / "in.vrt"), [str(tmp_path / "part.tif")])
    (tmp_path / "part.tif").unlink()
    assert "part.tif" in refused("in.vrt")


@pytest.mark.parametrize("driver", ["GTiff", "COG"])
@pytest.mark.parametrize("options", [[], ["COMPRESS=DEFLATE"]])
@pytest.mark.parametrize("missing_bytes", [1, 10, 200000])
def test_full_disk(medianfilt, tmp_path, driver, options, missing_bytes):
    create(tmp_path / "in.tif", noise((700, 700)), options=options)
    limit = len(medianfilt("-f", driver, "in.tif", "-").stdout) - missing_bytes
    done = subprocess.run(
        [medianfilt.path, "-f", driver, "in.tif", "out.tif"],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        check=False,
    )
    assert done.returncode == 1 and b"out.tif: cannot write" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.tif"]


@pytest.mark.parametrize(
    "shape, options, env",
    [
        ((50, 60), [], {}),
        ((600, 600), ["--check", "all"], {}),
        ((600, 600), [], {"WRONG_EVERYWHERE": "1"}),
    ],
)
def test_a_wrong_result_is_caught(refused, program, tmp_path, shape, options, env):
    create(tmp_path / "in.tif", noise(shape))
    wrong = program("tests/medianfilt_wrong")
    assert "band 1" in refused("--device=cpu", *options, "in.tif", status=3, command=wrong, env=env)
    wrong("--device=cpu", "--check", "off", "in.tif", env=env)


@pytest.mark.parametrize(
    "side, check, least, most",
    [(50, "sample", 2500, 2500), (900, "sample", 100, 8100), (50, "off", 0, 0)],
)
def test_report_counts_what_was_checked(medianfilt, tmp_path, side, check, least, most):
    create(tmp_path / "in.tif", noise((side, side)))
    medianfilt("in.tif", "--check", check, "--report", "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["count"] == side * side and least <= report["checked"] <= most


def test_large_windows_are_checked_in_many_places(medianfilt, tmp_path):
    create(tmp_path / "in.tif", noise((1200, 1200), "uint8"))
    medianfilt("-s", 41, "in.tif", "--report", "report.json")
    assert 35 <= json.loads((tmp_path / "report.json").read_text())["checked"] <= 200


@pytest.mark.parametrize("value", ["300", "-1", "2.5"])
def test_mask_value_that_cannot_match(refused, tmp_path, value):
    create(tmp_path / "in.tif", noise((9, 9), "uint8"))
    assert f"hold {value}" in refused("--mask=in.tif", f"--mask-values=3,{value}", "in.tif")


def test_mask_value_is_rounded_like_the_mask(medianfilt, tmp_path):
    create(tmp_path / "in.tif", np.float32([[0.1, 0.2]]))
    medianfilt("--mask=in.tif", "--mask-values=0.1", "--nodata=-9", "in.tif", "out.tif")
    assert read_valid(tmp_path / "out.tif").ravel().tolist() == [False, True]


def test_piped_mask(refused):
    assert "cannot be piped" in refused("--mask", "-", "in.tif", status=2)


@pytest.mark.parametrize("name", ["in.tif.gz", "in.zip"])
def test_hint_for_an_archive_works(medianfilt, refused, tmp_path, name):
    create(tmp_path / "in.tif", noise((9, 9)))
    (tmp_path / "in.tif.gz").write_bytes(gzip.compress((tmp_path / "in.tif").read_bytes()))
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.write(tmp_path / "in.tif", "in.tif")
    hint = refused(name, "out.tif").split()[-1]
    assert hint.startswith("/vsi")
    medianfilt(hint.replace("FILE", "in.tif"), "out.tif")
