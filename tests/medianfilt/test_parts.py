"""--part: a share of one raster's rows."""

import numpy as np
import pytest
from osgeo import gdal
from rasters import (
    PADDING,
    TILED,
    assert_pixels,
    create,
    crs,
    median,
    noise,
    read,
    read_valid,
    scatter,
)

GRID = (500000, 10, 0, 4000000, 0, -10)


def in_parts(medianfilt, count, *arguments, counts=False, env=None):
    """Runs every part, and joins them into out.vrt and count.vrt."""
    for part in range(1, count + 1):
        more = ["--count", f"count{part}.tif"] if counts else []
        medianfilt(*arguments, *more, "--part", f"{part}/{count}", "-o", f"out{part}.tif", env=env)
    for stem in ["out", "count"][: 1 + counts]:
        parts = [str(medianfilt.folder / f"{stem}{i + 1}.tif") for i in range(count)]
        gdal.BuildVRT(str(medianfilt.folder / f"{stem}.vrt"), parts)


@pytest.mark.parametrize("edge", ["shrink", *PADDING])
@pytest.mark.parametrize("options", [[], [*TILED, "COMPRESS=LZW"]], ids=["plain", "packed"])
def test_parts_join_into_the_whole(medianfilt, tmp_path, edge, options):
    values = noise((61, 90), "int16")
    create(tmp_path / "in.tif", values, options=options, grid=GRID)
    arguments = ["in.tif", "-s", "3x45", "--edge", edge]
    in_parts(medianfilt, 3, *arguments, env={"GEOKERNELS_BATCH": "512"})
    if edge == "shrink":
        expected = median(values, 3, 45)
    else:
        expected = median(np.pad(values, [(22, 22), (1, 1)], PADDING[edge]), 3, 45)[22:-22, 1:-1]
    assert_pixels(tmp_path / "out.vrt", expected)
    assert gdal.Open(str(tmp_path / "out.vrt")).GetGeoTransform() == GRID
    assert [len(read(tmp_path / f"out{part}.tif")) for part in (1, 2, 3)] == [20, 20, 21]


@pytest.mark.parametrize("kind", ["mask", "alpha", "file"])
def test_parts_keep_what_is_invalid_and_count(medianfilt, tmp_path, kind):
    values, valid = noise((50, 40), "uint8"), ~scatter((50, 40))
    mask = valid * np.uint8(255)
    dataset = create(
        tmp_path / "in.tif", np.array([values, mask]) if kind == "alpha" else values, grid=GRID
    )
    if kind == "alpha":
        dataset.GetRasterBand(2).SetColorInterpretation(gdal.GCI_AlphaBand)
    elif kind == "mask":
        dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
        dataset.GetRasterBand(1).GetMaskBand().WriteArray(mask)
    del dataset
    create(tmp_path / "mask.tif", mask, grid=GRID)
    more = ["--mask", "mask.tif"] if kind == "file" else []
    in_parts(medianfilt, 3, "in.tif", *more, counts=True)
    np.testing.assert_array_equal(read_valid(tmp_path / "out.vrt")[0], valid)
    found = read(tmp_path / "out.vrt").reshape(-1, 50, 40)[0]
    np.testing.assert_array_equal(found[valid], median(values, valid=valid)[valid])
    padded = np.pad(valid, 1).astype("uint8")
    counts = sum(padded[y : y + 50, x : x + 40] for y in range(3) for x in range(3))
    assert_pixels(tmp_path / "count.vrt", counts)


@pytest.mark.parametrize("options", [[], [*TILED, "COMPRESS=LZW"]], ids=["plain", "packed"])
def test_parts_of_a_stack(medianfilt, tmp_path, options):
    layers = noise((3, 200, 40))
    for i, layer in enumerate(layers):
        create(tmp_path / f"{i}.tif", layer, options=options, grid=GRID)
    arguments = ["--stack", "0.tif", "1.tif", "2.tif"]
    in_parts(medianfilt, 3, *arguments, env={"GEOKERNELS_BATCH": "4096"})
    assert_pixels(tmp_path / "out.vrt", np.median(layers, axis=0))


def test_more_parts_than_rows_each_have_a_file_and_still_join(medianfilt, tmp_path):
    values = noise((3, 20))
    create(tmp_path / "in.tif", values, grid=GRID)
    in_parts(medianfilt, 5, "in.tif")
    assert_pixels(tmp_path / "out.vrt", median(values))


def test_a_part_keeps_its_place_on_the_ground(medianfilt, tmp_path):
    values = noise((40, 30))
    create(tmp_path / "rotated.tif", values, grid=(1000, 8, 6, 2000, 6, -8))
    points = [gdal.GCP(7 + x / 64, 50 - y / 64, 0, x, y) for x, y in [(0, 0), (30, 0), (0, 40)]]
    create(tmp_path / "gcps.tif", values).SetGCPs(points, crs(4326))
    model = {f"{name}_OFF": "15" for name in ["LINE", "SAMP", "LAT", "LONG", "HEIGHT"]}
    model |= {key.replace("OFF", "SCALE"): "20" for key in model}
    for name, term in [("LINE_NUM", 2), ("LINE_DEN", 0), ("SAMP_NUM", 1), ("SAMP_DEN", 0)]:
        model[f"{name}_COEFF"] = " ".join(str(int(i == term)) for i in range(20))
    create(tmp_path / "rpcs.tif", values).SetMetadata(model, "RPC")

    def ground(name, row):
        dataset = gdal.Open(str(tmp_path / name))
        done, point = gdal.Transformer(dataset, None, []).TransformPoint(0, 5, row)
        assert done
        return point

    for name in ["rotated.tif", "gcps.tif", "rpcs.tif"]:
        medianfilt("--part", "4/4", "--overwrite", name, "out.tif")
        assert ground("out.tif", 2) == pytest.approx(ground(name, 32), abs=1e-9)


def test_a_part_reads_only_the_rows_that_it_needs(medianfilt, tmp_path):
    values = noise((90, 20))
    for i in range(3):
        rows = values[[0, 28, 62][i] : [28, 62, 90][i]]
        grid = (0, 1, 0, -[0, 28, 62][i], 0, -1)
        create(tmp_path / f"{i}.tif", rows, grid=grid)
    gdal.BuildVRT(str(tmp_path / "in.vrt"), [str(tmp_path / f"{i}.tif") for i in range(3)])
    (tmp_path / "0.tif").unlink()
    (tmp_path / "2.tif").unlink()
    medianfilt("-s", "5", "--edge", "wrap", "--part", "2/3", "in.vrt", "out.tif")
    assert_pixels(tmp_path / "out.tif", median(values, 5, wrap=True)[30:60])
    medianfilt("-s", "7", "--part", "2/3", "in.vrt", "wider.tif", status=1)


def test_a_part_needs_a_name(refused, tmp_path):
    create(tmp_path / "in.tif", noise((9, 9)))
    assert "output name" in refused("--part", "1/2", "in.tif", status=2)
