"""A small job's time is that of its start, so it opens nothing that it can do without."""

import subprocess

import pytest

TO_UTM = "transform --from EPSG:4326 --to EPSG:32632"


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        ("lla2ecef", set()),
        ("lla2enu --origin first in.csv out.csv.gz", set()),
        ("lla2ecef in.csv out.npy", set()),
        (TO_UTM, {"proj.db"}),
        (f"{TO_UTM} in.csv out.las", {"proj.db"}),
        (f"{TO_UTM} in.csv out.gpkg", {"proj.db", "libgdal"}),
    ],
)
def test_a_job_opens_only_what_it_needs(geoconv, tmp_path, arguments, needed):
    (tmp_path / "in.csv").write_text("55,12,40\n")
    strace = type(geoconv)("strace", tmp_path)
    trace = ("-f", "-z", "-e", "trace=%file", "-o", "trace")
    if subprocess.run(["strace", "-o", "/dev/null", "true"], check=False).returncode != 0:
        pytest.skip("tracing is not permitted")
    # The leak checker cannot work under a tracer.
    unchecked = {"LSAN_OPTIONS": "detect_leaks=0"}
    strace(*trace, geoconv.path, *arguments.split(), stdin="55 12 40\n", env=unchecked)
    opened = (tmp_path / "trace").read_text()
    watched = ("proj.db", "libgdal", "liblaszip", "libcuda.")
    assert {name for name in watched if name in opened} == needed


def test_grids_are_found_outside_an_activated_environment(geoconv, program):
    job = (geoconv.path, "lla2ecef", "--geoid", "egm96", "-p", "1")
    done = program("/usr/bin/env")("-u", "PROJ_DATA", *job, stdin="0 0 0\n")
    assert done.text.split()[0] == "6378154.2"  # EGM96 is 17.16 m above the ellipsoid there.
