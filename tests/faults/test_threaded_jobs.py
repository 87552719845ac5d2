"""Each kind of job gives the same on several threads as on one. ThreadSanitizer runs these."""

import shutil

import pytest

pytestmark = pytest.mark.threads


def assert_same_on_threads(job):
    assert job.run() == 0, job.said
    alone = job.files()
    job.put({})
    assert job.run("-j4") == 0, job.said
    assert job.files() == alone


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setenv("GEOKERNELS_BATCH", "8000")


@pytest.mark.parametrize("kind", ["csv.gz", "las", "laz", "npy", "gpkg", "shp"])
def test_points_there_and_back(make_job, tmp_path, kind):
    job = make_job(
        f"geoconv transform --from=EPSG:4326 --to=EPSG:32632 ../in.csv out.{kind}", points=2000
    )
    assert_same_on_threads(job)
    for path in job.folder.iterdir():
        path.rename(tmp_path / path.name)
    job.command[-4:] = ["--from=EPSG:32632", "--to=EPSG:4326", f"../out.{kind}", f"back.{kind}"]
    assert_same_on_threads(job)


@pytest.mark.parametrize("writer", ["coordinates", "plain", "deflate", "counted"])
def test_rasters(make_job, writer):
    assert_same_on_threads(make_job(writer, side=200))


@pytest.mark.parametrize(
    "command, kind",
    [
        ("geoconv transform --from EPSG:4326 --to EPSG:32632 -f GPKG", "csv"),
        ("geoconv lla2ecef -f LAS", "tif"),
        ("medianfilt --co COMPRESS=DEFLATE", "tif"),
    ],
)
def test_many_files(make_job, tmp_path, command, kind):
    names = [f"../{i}.{kind}" for i in range(9)]
    job = make_job(" ".join([command, "--out-dir=.", *names]))
    for name in names:
        shutil.copy(tmp_path / f"in.{kind}", job.folder / name)
    assert_same_on_threads(job)
