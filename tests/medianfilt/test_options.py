"""The options that choose what is read, what is valid and how it is written."""

import os
import pty
import subprocess

import numpy as np
import pytest
from osgeo import gdal
from rasters import assert_pixels, bands, create, median, noise, read, read_valid, scatter

ONE_TO_NINE = np.arange(1, 10, dtype="float32").reshape(3, 3)
GRID = (0, 10, 0, 0, 0, -10)


def test_a_hole_is_filled(medianfilt, tmp_path):
    create(tmp_path / "in.tif", np.where(ONE_TO_NINE == 5, np.nan, ONE_TO_NINE))
    medianfilt("--holes", "fill", "in.tif", "out.tif")
    assert read(tmp_path / "out.tif")[1, 1] == 5


@pytest.mark.parametrize("options, corner", [([], 6), (["--edge", "shrink"], 5)])
def test_maximum_wraps_on_a_globe(medianfilt, tmp_path, options, corner):
    create(tmp_path / "in.tif", ONE_TO_NINE, grid=(-180, 120, 0, 90, 0, -60), epsg=4326)
    medianfilt("--stat", "max", *options, "in.tif")
    assert read(tmp_path / "in_max.tif")[0, 0] == corner


@pytest.mark.parametrize("text, nodata", [("3", 3), ("none", None)])
@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32"])
def test_nodata_is_overridden(medianfilt, tmp_path, dtype, text, nodata):
    values = (noise((9, 9), "uint8") % 6).astype(dtype)
    create(tmp_path / "in.tif", values, 1)
    medianfilt("--nodata", text, "in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values, nodata=nodata))
    np.testing.assert_array_equal(read_valid(tmp_path / "out.tif")[0], values != nodata)


def test_bands_with_their_own_nodata(medianfilt, tmp_path):
    values = noise((2, 9, 9), "uint8") % 4
    for i in range(2):
        create(tmp_path / f"{i}.tif", values[i], i, grid=GRID)
    parts = [str(tmp_path / f"{i}.tif") for i in range(2)]
    gdal.BuildVRT(str(tmp_path / "in.vrt"), parts, separate=True)
    medianfilt("in.vrt", "out.tif")
    valid = values != [[[0]], [[1]]]
    np.testing.assert_array_equal(read_valid(tmp_path / "out.tif"), valid)
    np.testing.assert_array_equal(
        read(tmp_path / "out.tif")[valid], median(values, 3, 3, valid)[valid]
    )


def test_chosen_bands_still_obey_alpha(medianfilt, tmp_path):
    values = noise((4, 20, 30), "uint8")
    values[3][scatter((20, 30))] = 0
    dataset = create(tmp_path / "in.tif", values)
    bands(dataset)[3].SetColorInterpretation(gdal.GCI_AlphaBand)
    bands(dataset)[2].SetDescription("third")
    del dataset
    medianfilt("-b", 3, "-b", 1, "in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values[[2, 0]], valid=values[3] > 0))
    assert (read_valid(tmp_path / "out.tif") == (values[3] > 0)).all()
    output = gdal.Open(str(tmp_path / "out.tif"))
    assert bands(output)[0].GetDescription() == "third"


@pytest.mark.parametrize(
    "holes, alpha", [("fill", [90, 255, 255, 0, 80, 80]), ("spread", [90, 0, 0, 0, 0, 0])]
)
def test_alpha_follows_the_holes(medianfilt, tmp_path, holes, alpha):
    dataset = create(
        tmp_path / "in.tif", np.uint8([[[4, 6, 0, 0, 0, 9]], [[90, 255, 0, 0, 0, 80]]])
    )
    bands(dataset)[1].SetColorInterpretation(gdal.GCI_AlphaBand)
    del dataset
    medianfilt("--holes", holes, "--count", "count.tif", "in.tif", "out.tif")
    assert read(tmp_path / "out.tif")[1].tolist() == [alpha]
    assert read(tmp_path / "count.tif").tolist() == [[2, 2, 1, 0, 1, 1]]


def test_mask_of_a_window_filter(medianfilt, refused, tmp_path):
    values, valid = noise((20, 30), "int16"), ~scatter((20, 30))
    create(tmp_path / "in.tif", values, grid=GRID)
    create(tmp_path / "mask.tif", valid.astype("uint8"), grid=GRID)
    create(tmp_path / "shifted.tif", valid.astype("uint8"), grid=(5, *GRID[1:]))
    assert "aligned" in refused("--mask", "shifted.tif", "in.tif")
    assert "also an input" in refused("--overwrite", "--mask", "mask.tif", "in.tif", "mask.tif")
    medianfilt("--mask", "mask.tif", "in.tif", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values, valid=valid))
    np.testing.assert_array_equal(read_valid(tmp_path / "out.tif")[0], valid)


def test_mode_keeps_the_classes_but_not_their_histogram(medianfilt, tmp_path):
    dataset = create(tmp_path / "in.img", np.uint8([[1, 1, 0, 1, 1]]), driver="HFA")
    colours, table = gdal.ColorTable(), gdal.RasterAttributeTable()
    colours.SetColorEntry(1, (0, 99, 0))
    table.CreateColumn("cover", gdal.GFT_String, gdal.GFU_Name)
    table.CreateColumn("Histogram", gdal.GFT_Real, gdal.GFU_PixelCount)
    table.SetValueAsString(0, 0, "water")
    table.SetValueAsString(1, 0, "forest")
    bands(dataset)[0].SetDefaultRAT(table)
    bands(dataset)[0].SetColorTable(colours)
    del dataset
    medianfilt("--stat", "mode", "in.img")
    output = gdal.Open(str(tmp_path / "in_mode.tif"))
    assert output.ReadAsArray().tolist() == [[1] * 5]
    assert bands(output)[0].GetColorTable().GetColorEntry(1)[:3] == (0, 99, 0)
    table = bands(output)[0].GetDefaultRAT()
    assert table.GetValueAsString(1, table.GetColOfUsage(gdal.GFU_Name)) == "forest"
    assert table.GetColOfUsage(gdal.GFU_PixelCount) < 0


def test_sample_of_land_cover(medianfilt, tmp_path, samples):
    medianfilt("--stat", "mode", "--check", "all", samples / "rasters/lc.tif", "out.tif")
    files = [gdal.Open(str(path)) for path in (samples / "rasters/lc.tif", tmp_path / "out.tif")]
    palettes = [bands(dataset)[0].GetColorTable() for dataset in files]
    before, after = ([table.GetColorEntry(i)[:3] for i in range(100)] for table in palettes)
    assert before == after


@pytest.mark.parametrize(
    "options, key, value, block",
    [
        ("-f COG --co BLOCKSIZE=128", "LAYOUT", "COG", [128, 128]),
        ("--co COMPRESS=ZSTD", "COMPRESSION", "ZSTD", [256, 256]),
        ("--co blockxsize=64 --co BLOCKYSIZE=32", "INTERLEAVE", "PIXEL", [64, 32]),
    ],
)
def test_creation_options(medianfilt, tmp_path, options, key, value, block):
    values = noise((2, 300, 300), "int16")
    create(tmp_path / "in.tif", values, 5, grid=GRID, epsg=32610)
    assert medianfilt(*options.split(), "in.tif").stderr == ""
    output = gdal.Open(str(tmp_path / "in_median.tif"))
    assert output.GetMetadataItem(key, "IMAGE_STRUCTURE") == value
    assert bands(output)[0].GetBlockSize() == block
    assert_pixels(tmp_path / "in_median.tif", median(values, nodata=5))
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("option", ["--oo=GEOREF_SOURCES=PAM", "--config=GDAL_GEOREF_SOURCES=PAM"])
def test_options_reach_gdal(medianfilt, tmp_path, option):
    create(tmp_path / "in.tif", ONE_TO_NINE, grid=GRID)
    medianfilt(option, "in.tif", "out.tif")
    assert gdal.Open(str(tmp_path / "out.tif")).GetGeoTransform(can_return_null=True) is None


@pytest.mark.parametrize("operands", [["-"], ["-", "-"], ["/dev/stdin", "-"]])
def test_standard_input(medianfilt, tmp_path, operands):
    values = noise((300, 200))
    create(tmp_path / "in.tif", values)
    done = medianfilt(*operands, stdin=(tmp_path / "in.tif").read_bytes(), env={"TMPDIR": "."})
    assert len(list(tmp_path.iterdir())) == 1
    (tmp_path / "out.tif").write_bytes(done.stdout)
    assert_pixels(tmp_path / "out.tif", median(values))


def test_standard_output_cannot_carry_a_sidecar(refused, tmp_path):
    create(tmp_path / "in.tif", noise((4, 4), "uint8"), grid=GRID)
    assert "name a file" in refused("-f", "PNG", "in.tif", "-")


def test_progress_on_a_terminal(medianfilt, tmp_path):
    create(tmp_path / "in.tif", ONE_TO_NINE)
    screen, terminal = pty.openpty()
    # The bar waits a moment before it shows, so the input comes late.
    script = '(sleep 1; cat in.tif) | "$0" - out.tif'
    subprocess.run(["sh", "-c", script, medianfilt.path], cwd=tmp_path, stderr=terminal, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"100%" in shown and b"pixels/s" in shown and b"left" in shown


@pytest.mark.parametrize(
    "text", ["0 1 1\n", "\ufeff0\t1\t1\r\n\r\n", "# east\n0,1,1", "0.0; 1.0; 1e0\r"]
)
def test_footprint_as_people_save_it(medianfilt, tmp_path, text):
    create(tmp_path / "in.tif", np.uint8([[5, 1, 9, 4]]))
    (tmp_path / "cells.txt").write_bytes(text.encode())
    medianfilt("--footprint", "cells.txt", "--stat", "max", "in.tif", "out.tif")
    assert read(tmp_path / "out.tif").tolist() == [[5, 9, 9, 4]]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("1 1", "odd"),
        ("1 1 1\r\n1 1\r\n", "cells.txt:2:"),
        ("1 2 1", '"2"'),
        ("001\n", '"001"'),
        ("0", "no 1"),
        ("", "no 1"),
        ("1 " * 1025, "1023"),
        ("1\0", "UTF-8"),
    ],
)
def test_bad_footprint(refused, tmp_path, text, cause):
    (tmp_path / "cells.txt").write_bytes(text.encode())
    assert cause in refused("--footprint", "cells.txt", "in.tif")


@pytest.mark.parametrize(
    "options, status, cause",
    [
        ("--stat p101", 2, "p100"),
        ("--stat p", 2, "p100"),
        ("--stat p-5", 2, "p100"),
        ("--stat sort", 2, "--stack"),
        ("--stack", 2, "-o"),
        ("--stack -s 3 -o out.tif", 2, "no window"),
        ("--shape circle -s 3x5", 2, "ellipse"),
        ("--despike nan", 2, "0 or more"),
        ("--min-valid 10", 2, "only 9"),
        ("--mask a --mask b", 2, "each input"),
        ("--mask-values 3", 2, "needs --mask"),
        ("--count in_median.tif", 2, "two outputs"),
        ("--co TILED", 2, "KEY=VALUE"),
        ("-f MEM", 2, "driver"),
        ("--nodata -9999", 1, "cannot hold"),
        ("-b 2", 1, "no band 2"),
    ],
)
def test_refused_options(refused, tmp_path, options, status, cause):
    create(tmp_path / "in.tif", noise((4, 4), "uint8"))
    assert cause in refused(*options.split(), "in.tif", status=status)
