"""--out-dir, --skip-existing and --part, in both commands."""

import json
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyproj
import pytest
from osgeo import gdal, gdal_array, ogr

COUNT = 13


@pytest.fixture(params=["geoconv", "medianfilt"])
def batch(request, program, tmp_path):
    """A command with its fixed arguments, and the names of its inputs."""
    (tmp_path / "in").mkdir()
    random = np.random.default_rng(5)
    names = [f"in/{i:02}.{'csv' if request.param == 'geoconv' else 'tif'}" for i in range(COUNT)]
    for i, name in enumerate(names):
        values = random.uniform(-80, 80, (3000 if i == 4 else 20 + i, 3))
        if request.param == "geoconv":
            np.savetxt(tmp_path / name, values, delimiter=",")
        else:
            gdal_array.SaveArray(values, str(tmp_path / name))
    command = program(request.param)
    fixed = ["lla2ecef"] if request.param == "geoconv" else ["-s5"]
    return lambda *arguments, **keywords: command(*fixed, *arguments, **keywords), names


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_each_file_is_as_if_done_alone(batch, tmp_path):
    run, names = batch
    (tmp_path / "alone").mkdir()
    for name in names:
        run(name, name.replace("in/", "alone/"))
    run("--out-dir", "new/folder", "-j3", "--report", "r.json", *names)
    assert contents(tmp_path / "new/folder") == contents(tmp_path / "alone")
    report = json.loads((tmp_path / "r.json").read_text())
    assert report["files"] == {"done": COUNT, "skipped": 0, "failed": 0}
    assert report["count"] % (3000 + sum(20 + i for i in range(COUNT) if i != 4)) == 0


@pytest.mark.parametrize("parts", [3, COUNT + 2])
def test_the_parts_share_out_every_file_once(batch, tmp_path, parts):
    run, names = batch
    for part in range(parts):
        run("--out-dir", "out", "--part", f"{part + 1}/{parts}", *names)
    assert sorted(contents(tmp_path / "out")) == [name[3:] for name in names]


@pytest.mark.parametrize("parts", [1, 3])
def test_an_archive_keeps_the_files_of_every_thread_and_part(batch, tmp_path, parts):
    run, names = batch
    run("--out-dir", "plain", *names)

    def run_part(part):
        run("--out-dir", "/vsizip/out.zip", "-j4", "--part", f"{part + 1}/{parts}", *names)

    with ThreadPoolExecutor(parts) as pool:
        list(pool.map(run_part, range(parts)))
    archive = zipfile.ZipFile(tmp_path / "out.zip")
    assert {name: archive.read(name) for name in archive.namelist()} == contents(tmp_path / "plain")


def test_a_failing_file_does_not_stop_the_rest_and_a_rerun_does_only_that(batch, tmp_path):
    run, names = batch
    broken = tmp_path / names[7]
    whole = broken.read_bytes()
    broken.write_bytes(b"91,0,0\n")
    failed = run("--out-dir", "out", "-j2", *names, status=1)
    assert names[7] in failed.stderr and f"1 of {COUNT} files failed" in failed.stderr
    assert len(contents(tmp_path / "out")) == COUNT - 1
    broken.write_bytes(whole)
    (tmp_path / "out" / names[0][3:]).write_text("kept")
    assert "exists" in run("--out-dir", "out", names[0], status=1).stderr
    run("--out-dir", "out", "--skip-existing", "--report", "r.json", *names)
    assert json.loads((tmp_path / "r.json").read_text())["files"]["done"] == 1
    assert contents(tmp_path / "out")[names[0][3:]] == b"kept"


def test_one_existing_output_is_skipped_but_never_the_input(batch, tmp_path):
    run, names = batch
    output = tmp_path / names[1]
    before = output.read_bytes()
    run("--skip-existing", names[0], names[1])
    assert output.read_bytes() == before
    assert "input" in run("--skip-existing", names[0], names[0], status=1).stderr
    run("--skip-existing", "--overwrite", names[0], names[1], status=2)


def test_clashing_names_are_refused_before_any_work(batch, tmp_path):
    run, names = batch
    twin = names[-1][3:]
    os.link(tmp_path / names[-1], tmp_path / twin)
    refused = run("--out-dir", "out", "--part", "1/5", *names, twin, status=2)
    assert "both" in refused.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize("option", ["--overwrite", "--skip-existing"])
def test_no_output_replaces_another_files_input(batch, tmp_path, option):
    run, names = batch
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / names[0][3:]).symlink_to(tmp_path / names[1])
    before = contents(tmp_path / "in")
    assert "also the input" in run("--out-dir", "out", option, *names, status=1).stderr
    assert contents(tmp_path / "in") == before


@pytest.mark.parametrize("part", ["0/2", "3/2", "1", "1/0", "a/b"])
def test_a_part_is_one_of_so_many(batch, part):
    run, names = batch
    assert "I/N" in run("--out-dir", "out", "--part", part, *names, status=2).stderr


def test_files_in_a_row_each_keep_their_own_crs_and_unit(geoconv, tmp_path):
    cases = [(32632, "m"), (32632, "m"), (32633, "m"), (32633, "ft"), (32633, "m")]
    for i, (code, unit) in enumerate(cases):
        raster = gdal.GetDriverByName("GTiff").Create(str(tmp_path / f"{i}.tif"), 1, 1)
        raster.SetGeoTransform((399999, 2, 0, 6000001, 0, -2))
        raster.SetProjection(pyproj.CRS(code).to_wkt())
        raster.GetRasterBand(1).Fill(100)
        raster.GetRasterBand(1).SetUnitType(unit)
        del raster
    geoconv("lla2ecef", "-j1", "-f", "GPKG", "--out-dir", "out", *(f"{i}.tif" for i in range(5)))
    for i, (code, unit) in enumerate(cases):
        to_ecef = pyproj.Transformer.from_crs(pyproj.CRS(code).to_3d(), 4978)
        expected = to_ecef.transform(400000, 6000000, 100 if unit == "m" else 30.48)
        written = ogr.Open(str(tmp_path / f"out/{i}.gpkg"))
        layer = written.GetLayer(0)
        feature = layer.GetNextFeature()
        assert feature.geometry().GetPoint(0) == pytest.approx(expected, abs=1e-6)
        assert layer.GetSpatialRef().GetAuthorityCode(None) == "4978"


def test_a_wrong_crs_is_one_refusal(geoconv):
    refused = geoconv("transform", "--to", "EPSG:1", "--out-dir", "out", "a", "b", status=2)
    assert refused.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "command",
    [
        "medianfilt --mask b.tif --mask out/a.tif a.tif b.tif",
        "medianfilt -f GTiff a.tif b.vrt",
        "geoconv lla2ecef -f GTiff --from EPSG:4326 a.tif b.vrt",
    ],
)
def test_no_output_replaces_what_another_file_is_read_from(program, tmp_path, command):
    (tmp_path / "out").mkdir()
    for name in "a.tif", "b.tif", "out/a.tif":
        gdal_array.SaveArray(np.ones((3, 3), "u1"), str(tmp_path / name))
    gdal.Translate(str(tmp_path / "b.vrt"), str(tmp_path / "out/a.tif"))
    before = contents(tmp_path / "out")
    name, *arguments = command.split()
    refused = program(name)(*arguments, "--overwrite", "--out-dir", "out", status=1)
    assert "also the input" in refused.stderr and contents(tmp_path / "out") == before
