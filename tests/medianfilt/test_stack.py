"""--stack: composites, ranks, and what is refused."""

import resource
import subprocess

import numpy as np
import pytest
from osgeo import gdal
from rasters import assert_pixels, bands, create, noise, read, read_valid, scatter

GRID = (500000, 10, 0, 4000000, 0, -10)


def test_four_dates(medianfilt, tmp_path):
    for i, value in enumerate([100, 0, 9000, 120]):
        create(tmp_path / f"{i}.tif", np.uint16([[value]]), 0)
    medianfilt("--stack", *(f"{i}.tif" for i in range(4)), "-o", "out.tif")
    assert_pixels(tmp_path / "out.tif", np.uint16([[120]]))


@pytest.mark.parametrize("nodatas", [(7, 7, 7), (7, 8, None)])
def test_sort_gives_each_bands_ranks_with_invalid_last(medianfilt, tmp_path, nodatas):
    values = noise((3, 2, 20, 40), "uint8") % 4 + 6
    for i, nodata in enumerate(nodatas):
        create(tmp_path / f"{i}.tif", values[i], nodata)
    arguments = ["--stack", "--stat", "sort", "0.tif", "1.tif", "2.tif", "-o", "out.tif"]
    medianfilt(*arguments, env={"GEOKERNELS_BATCH": "300"})
    keyed = [np.where(v == n, 999, v.astype(int)) for v, n in zip(values, nodatas, strict=True)]
    expected = np.sort(keyed, axis=0).swapaxes(0, 1).reshape(6, 20, 40)
    path = tmp_path / "out.tif"
    np.testing.assert_array_equal(np.where(read_valid(path), read(path).astype(int), 999), expected)


def test_sort_across_chosen_bands(medianfilt, tmp_path):
    values = noise((6, 20, 40))
    create(tmp_path / "in.tif", values)
    medianfilt("--stack", "--stat", "sort", "-b", 6, "-b", 2, "-b", 3, "in.tif", "-o", "out.tif")
    assert_pixels(tmp_path / "out.tif", np.sort(values[[5, 1, 2]], axis=0))


def test_composite_with_coarser_class_masks(medianfilt, tmp_path):
    values = noise((5, 2, 40, 60), "uint16") // 2 + 1
    classes = noise((5, 21, 31), "uint8") % 10
    arguments = ["--stack", "--mask-values", "3,8,9", "--stat", "min", "-o", "out.tif"]
    for i in range(5):
        create(tmp_path / f"{i}.tif", values[i], 0, grid=GRID)
        create(tmp_path / f"m{i}.tif", classes[i], grid=(499990, 20, 0, 4000020, 0, -20))
        arguments += [f"{i}.tif", "--mask", f"m{i}.tif"]
    medianfilt(*arguments, env={"GEOKERNELS_BATCH": "300"})
    cloudy = np.isin(classes, [0, 3, 8, 9]).repeat(2, 1).repeat(2, 2)[:, None, 2:, 1:61]
    clear = np.ma.array(values, mask=np.broadcast_to(cloudy, values.shape))
    assert_pixels(tmp_path / "out.tif", clear.min(axis=0).filled(0))


def test_alpha_of_a_stack(medianfilt, tmp_path):
    for i, planes in enumerate([[[5, 6, 7], [255, 0, 0]], [[9, 3, 1], [255, 200, 0]]]):
        dataset = create(tmp_path / f"{i}.tif", np.uint8(planes)[:, None])
        bands(dataset)[1].SetColorInterpretation(gdal.GCI_AlphaBand)
    del dataset
    medianfilt("--stack", "0.tif", "1.tif", "-o", "out.tif")
    assert_pixels(tmp_path / "out.tif", np.uint8([[[7, 3, 0]], [[255, 200, 0]]]))


def test_a_thousand_inputs_with_few_descriptors(medianfilt, tmp_path):
    values = noise((1000, 20, 40), "int16") // 2
    values[scatter(values.shape)] = -32768
    names = [f"{i}.tif" for i in range(1000)]
    with_no_listing = ["--config", "GDAL_DISABLE_READDIR_ON_OPEN=TRUE"]
    for name, layer in zip(names, values, strict=True):
        create(tmp_path / name, layer, -32768)
    subprocess.run(
        [medianfilt.path, "--device=cpu", *with_no_listing, "--stack", *names, "-o", "out.tif"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40)),
        check=True,
    )
    expected = np.nanmedian(np.where(values == -32768, np.nan, values), axis=0)
    assert_pixels(tmp_path / "out.tif", expected.round().astype("int16"))


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"values": noise((4, 5))}, "size"),
        ({"values": noise((4, 4), "int32")}, "type, Float32 and Int32"),
        ({"values": noise((2, 4, 4))}, "bands"),
        ({"grid": (500005, *GRID[1:])}, "geotransform"),
        ({"epsg": 32611}, "CRS"),
        ({}, "scale"),
    ],
)
def test_unlike_inputs(refused, tmp_path, change, cause):
    same = {"values": noise((4, 4)), "grid": GRID, "epsg": 32610}
    create(tmp_path / "a.tif", **same)
    dataset = create(tmp_path / "b.tif", **same | change)
    dataset.GetRasterBand(1).SetScale(1 if change else 2)
    del dataset
    assert cause in refused("--stack", "a.tif", "b.tif", "-o", "out.tif")


def test_a_composite_keeps_only_the_labels_that_all_scenes_share(medianfilt, tmp_path):
    for i, date in enumerate(["May", "May", "June"]):
        dataset = create(tmp_path / f"{i}.tif", noise((2, 4, 4)))
        dataset.SetMetadata({"DATE": date, "SENSOR": "MSI"})
        dataset.SetMetadata({"CLOUDCOVER": str(i)}, "IMAGERY")
        for band, name in zip(bands(dataset), ["red", date], strict=True):
            band.SetDescription(name)
            band.SetMetadata({"SUN": date, "WAVELENGTH": "665"})
    del band, dataset
    medianfilt("--stack", "0.tif", "1.tif", "2.tif", "-o", "out.tif")
    result = gdal.Open(str(tmp_path / "out.tif"))
    assert result.GetMetadata() == {"SENSOR": "MSI"}
    assert result.GetMetadata("IMAGERY") == {}
    assert [band.GetDescription() for band in bands(result)] == ["red", ""]
    assert [band.GetMetadata() for band in bands(result)] == [{"WAVELENGTH": "665"}] * 2
