"""Inputs that end too soon, and outputs that are inputs."""

import os

import pytest
from osgeo import gdal


@pytest.mark.parametrize("output", ["out.csv", "out.tif"])
@pytest.mark.parametrize("fault", ["plain", "deflate", "mosaic"])
def test_part_of_a_raster_is_missing(make_job, tmp_path, fault, output):
    name = "in.vrt" if fault == "mosaic" else "cut.tif"
    job = make_job(f"geoconv lla2ecef ../{name} {output}", side=200)
    cut = tmp_path / "cut.tif"
    options = ["COMPRESS=DEFLATE"] if fault == "deflate" else []
    gdal.Translate(str(cut), str(tmp_path / "in.tif"), creationOptions=options)
    gdal.BuildVRT(str(tmp_path / "in.vrt"), [str(cut)])
    if fault == "mosaic":
        cut.unlink()
    else:
        os.truncate(cut, cut.stat().st_size - 100)
    assert job.run() == 1 and "cut.tif" in job.said and job.files() == {}


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("job", ["las", "geopackage", "coordinates", "counted"], indirect=True)
def test_an_output_is_the_input_through_a_link(job, tmp_path, link):
    source = (job.folder / job.command[-2]).resolve()
    content = source.read_bytes()
    name = "count.tif" if "--count" in job.command else job.output
    link(source, job.folder / name)
    assert job.run("--overwrite") == 1 and "also an input" in job.said
    assert job.files() == {name: content} and source.read_bytes() == content
