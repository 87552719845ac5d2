"""--mosaic: each tile is its rectangle of the filtered whole."""

import json
import resource
import subprocess

import numpy as np
import pytest
from osgeo import gdal
from rasters import PADDING, TILED, assert_pixels, create, median, noise, read, read_valid, scatter

MOSAIC = ["--mosaic", "--out-dir", "out"]


def places(shape, height, width, overlap=0):
    """The rows and columns of each tile, by its name."""
    return {
        f"{top:03}_{left:03}.tif": np.s_[
            ..., top : top + height + overlap, left : left + width + overlap
        ]
        for top in range(0, shape[-2] - overlap, height)
        for left in range(0, shape[-1] - overlap, width)
    }


def grid_of(place, pixel=10, west=500000, north=4000000):
    return (west + place[2].start * pixel, pixel, 0, north - place[1].start * pixel, 0, -pixel)


def cut(folder, values, tiles, **options):
    for name, place in tiles.items():
        create(folder / name, values[place], grid=grid_of(place), epsg=32633, **options)


def assert_tiles(folder, expected, tiles):
    assert sorted(path.name for path in (folder / "out").iterdir()) == sorted(tiles)
    for name, place in tiles.items():
        assert_pixels(folder / "out" / name, expected[place])


@pytest.mark.parametrize("edge", ["shrink", *PADDING])
@pytest.mark.parametrize("size", [3, 25])
def test_no_seam_shows(medianfilt, tmp_path, edge, size):
    values = noise((2, 23, 37), "int16")
    tiles = places(values.shape, 8, 9)
    cut(tmp_path, values, tiles)
    done = medianfilt(*MOSAIC, "-j", 3, "-s", size, "--edge", edge, *reversed(tiles))
    assert done.stderr == ""
    halo = size // 2
    if edge == "shrink":
        expected = median(values, size)
    else:
        padded = np.pad(values, [(0, 0), (halo, halo), (halo, halo)], PADDING[edge])
        expected = median(padded, size)[:, halo:-halo, halo:-halo]
    assert_tiles(tmp_path, expected, tiles)


def test_tiles_of_many_batches_and_bands(medianfilt, tmp_path):
    values = noise((5, 190, 280), "uint16")
    tiles = places(values.shape, 101, 150)
    cut(tmp_path, values, tiles, options=[*TILED, "COMPRESS=DEFLATE", "INTERLEAVE=BAND"])
    medianfilt(*MOSAIC, "--edge", "wrap", *tiles, env={"GEOKERNELS_BATCH": "512"})
    padded = np.pad(values, [(0, 0), (1, 1), (1, 1)], "wrap")
    assert_tiles(tmp_path, median(padded)[:, 1:-1, 1:-1], tiles)


def test_gaps_overlaps_rounded_corners_and_own_labels(medianfilt, tmp_path):
    values = noise((31, 31), "int16")
    tiles = places(values.shape, 10, 10, overlap=1)
    del tiles["000_000.tif"], tiles["010_010.tif"]
    covered, grids = np.zeros(values.shape, bool), {}
    for i, (name, place) in enumerate(tiles.items()):
        covered[place] = True
        grids[name] = grid_of(place, round(1 / 3600, 15), 7 + (-1) ** i * 1e-8, 46)
        tile = create(tmp_path / name, values[place], grid=grids[name], epsg=4326)
        tile.SetMetadataItem("SHEET", name)
        del tile
    medianfilt(*MOSAIC, "-s", 5, *tiles)
    assert_tiles(tmp_path, median(values, 5, valid=covered), tiles)
    for name in tiles:
        output = gdal.Open(str(tmp_path / "out" / name))
        assert output.GetGeoTransform() == grids[name]
        assert output.GetMetadataItem("SHEET") == name
        assert output.GetRasterBand(1).GetMaskFlags() == gdal.GMF_ALL_VALID
    medianfilt(*MOSAIC, "--overwrite", "--holes", "spread", *tiles)
    whole = np.ones(values.shape, bool)
    whole[:11, :11] = whole[10:21, 10:21] = False
    for name, place in tiles.items():
        np.testing.assert_array_equal(read_valid(tmp_path / "out" / name)[0], whole[place])


def test_where_tiles_differ_the_last_valid_one_counts(medianfilt, tmp_path):
    tiles = places((24, 24), 8, 8, overlap=8)
    for i, (name, place) in enumerate(tiles.items()):
        values = np.where(scatter((16, 16), 0.4, i), np.float32(-9999), noise((16, 16), seed=i))
        create(tmp_path / name, values, -9999, grid=grid_of(place))
    whole = gdal.BuildVRT("", [str(tmp_path / name) for name in tiles]).ReadAsArray()
    medianfilt(*MOSAIC, *tiles)
    assert_tiles(tmp_path, median(whole, nodata=-9999), tiles)


def test_each_tile_keeps_its_own_nodata(medianfilt, tmp_path):
    values, valid = noise((20, 20), "uint8").astype("int16"), ~scatter((20, 20))
    tiles = places(values.shape, 10, 10)
    valid[:10, :10] = True
    marks = dict(zip(tiles, [None, -9999, -32768, 999], strict=True))
    for name, place in tiles.items():
        stored = np.where(valid, values, np.int16(marks[name] or 0))[place]
        create(tmp_path / name, stored, marks[name], grid=grid_of(place))
    medianfilt(*MOSAIC, "-s", 5, *tiles)
    for name, place in tiles.items():
        expected = np.where(valid, median(values, 5, valid=valid), np.int16(marks[name] or 0))
        assert_pixels(tmp_path / "out" / name, expected[place])
        output = gdal.Open(str(tmp_path / "out" / name))
        assert output.GetRasterBand(1).GetNoDataValue() == marks[name]


@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_a_neighbours_value_is_not_taken_for_nodata(medianfilt, tmp_path, dtype):
    values = np.full((6, 12), 5, dtype)
    values[:, 6:] = values[2, 2] = 0
    valid = np.ones(values.shape, bool)
    valid[2, 2] = False
    tiles = places(values.shape, 6, 6)
    for (name, place), nodata in zip(tiles.items(), [0, -1], strict=True):
        create(tmp_path / name, values[place], nodata, grid=grid_of(place))
    medianfilt(*MOSAIC, "--stat", "min", *tiles)
    path = tmp_path / "out" / "000_000.tif"
    np.testing.assert_array_equal(read_valid(path)[0], valid[:, :6])
    assert read(path)[0].tolist() == [5, 5, 5, 5, 5, 0]


@pytest.mark.parametrize("kind", ["mask", "alpha", "file"])
def test_masked_pixels_of_neighbours_enter_no_window(medianfilt, tmp_path, kind):
    values, valid = noise((20, 20), "uint8"), ~scatter((20, 20))
    mask = valid * np.uint8(255)
    tiles = places(values.shape, 10, 10)
    for name, place in tiles.items():
        stored = np.array([values, mask]) if kind == "alpha" else values
        tile = create(tmp_path / name, stored[place], grid=grid_of(place))
        if kind == "alpha":
            tile.GetRasterBand(2).SetColorInterpretation(gdal.GCI_AlphaBand)
        elif kind == "mask":
            tile.CreateMaskBand(gdal.GMF_PER_DATASET)
            tile.GetRasterBand(1).GetMaskBand().WriteArray(mask[place])
        del tile
        create(tmp_path / f"mask{name}", mask[place], grid=grid_of(place))
    masks = [f"--mask=mask{name}" for name in tiles if kind == "file"]
    medianfilt(*MOSAIC, "-s", 5, *masks, *tiles)
    for name, place in tiles.items():
        found = read(tmp_path / "out" / name).reshape(-1, 10, 10)[0]
        np.testing.assert_array_equal(found, median(values, 5, valid=valid)[place])
        np.testing.assert_array_equal(read_valid(tmp_path / "out" / name)[0], valid[place])


def test_a_global_mosaic_wraps_at_its_own_edge(medianfilt, tmp_path):
    values = noise((18, 36))
    tiles = places(values.shape, 9, 12)
    for name, place in tiles.items():
        create(tmp_path / name, values[place], grid=grid_of(place, 10, -180, 90), epsg=4326)
    medianfilt(*MOSAIC, "-s", 5, *tiles)
    assert_tiles(tmp_path, median(values, 5, wrap=True), tiles)


def test_parts_and_a_resumed_run_still_see_every_tile(medianfilt, tmp_path):
    values = noise((20, 30))
    tiles = places(values.shape, 10, 10)
    cut(tmp_path, values, tiles)
    medianfilt(*MOSAIC, "--part", "2/3", *tiles)
    assert_tiles(tmp_path, median(values), dict(list(tiles.items())[2:4]))
    medianfilt(*MOSAIC, "--skip-existing", "--report", "report.json", *tiles)
    assert_tiles(tmp_path, median(values), tiles)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["files"] == {"done": 4, "skipped": 2, "failed": 0}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"grid": (500103, 10, 0, 4000000, 0, -10)}, "whole number of pixels"),
        ({"grid": (500100, 20, 0, 4000000, 0, -20)}, "resolution"),
        ({"grid": (500100, 10, 0, 3999900, 0, 10)}, "row order"),
        ({"grid": (5e10, 10, 0, 4000000, 0, -10)}, "limit"),
        ({"grid": None}, "no geotransform"),
        ({"epsg": 32634}, "CRS"),
        ({"values": noise((10, 10), "int16")}, "type"),
        ({"values": noise((2, 10, 10))}, "bands"),
        ({}, "scale"),
    ],
)
def test_an_unlike_tile_is_refused_by_name(refused, tmp_path, change, cause):
    tile = {"values": noise((10, 10)), "grid": (500000, 10, 0, 4000000, 0, -10), "epsg": 32633}
    create(tmp_path / "good.tif", **tile)
    odd = create(tmp_path / "odd.tif", **tile | change)
    odd.GetRasterBand(1).SetScale(1 if change else 2)
    del odd
    message = refused(*MOSAIC, "good.tif", "odd.tif")
    assert "odd.tif" in message
    assert cause in message


def test_wrong_usage_and_a_tile_of_unknown_place(refused, tmp_path):
    create(tmp_path / "good.tif", noise((9, 9)), grid=(0, 1, 0, 9, 0, -1))
    (tmp_path / "bad.tif").write_text("not a raster")
    assert "--out-dir" in refused("--mosaic", "good.tif", status=2)
    assert "piped" in refused(*MOSAIC, "good.tif", "-", status=2)
    assert "bad.tif" in refused(*MOSAIC, "--part", "1/2", "good.tif", "bad.tif")


@pytest.mark.parametrize("fault", ["cut short", "no mask"])
def test_a_bad_tile_fails_just_those_that_need_it(medianfilt, tmp_path, fault):
    values = noise((40, 200))
    tiles = places(values.shape, 40, 40)
    for name, place in tiles.items():
        tile = create("", values[place], driver="MEM", grid=grid_of(place))
        gdal.Translate(str(tmp_path / name), tile)
    bad = tmp_path / "000_040.tif"
    masks = [f"--mask={name.replace('040', 'gone')}" for name in tiles if fault == "no mask"]
    if not masks:
        bad.write_bytes(bad.read_bytes()[:3000])
    message = medianfilt(*MOSAIC, "-j", 3, *masks, *tiles, status=1).stderr
    assert "000_080.tif: needs its neighbour 000_040.tif" in message
    assert_tiles(tmp_path, median(values), dict(list(tiles.items())[3:]))


def test_more_neighbours_than_open_files(medianfilt, tmp_path):
    values = noise((20, 20))
    tiles = places(values.shape, 2, 2)
    cut(tmp_path, values, tiles)
    subprocess.run(
        [medianfilt.path, *MOSAIC, "-j", "4", "-s", "19", "--part", "6/12", *tiles],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)),
        check=True,
    )
    assert_tiles(tmp_path, median(values, 19), dict(list(tiles.items())[41:50]))


@pytest.mark.parametrize(
    ("step", "size", "notes"), [(10, 3, 1), (9, 3, 1), (10, 1, 0), (11, 3, 0), (0, 3, 0)]
)
def test_adjoining_tiles_draw_one_note(medianfilt, tmp_path, step, size, notes):
    names = [f"{i}.tif" for i in range(4)]
    for i, name in enumerate(names):
        create(tmp_path / name, noise((10, 10)), grid=(500 + 3 * step * i, 3, 0, 90, 0, -3))
    done = medianfilt("--out-dir", "out", "-s", size, *names)
    assert done.stderr.count("--mosaic") == notes
