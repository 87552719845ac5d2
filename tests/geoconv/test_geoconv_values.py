"""The numbers that come out, against GeographicLib's and PROJ's, and the check that guards them."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pyproj
import pytest

STATIONS = Path(__file__).resolve().parents[2] / "examples" / "stations.csv"


@pytest.mark.parametrize(
    ("command", "given", "expected"),
    [
        ("lla2ecef", "49.74761271 -113.2179781 0", "-1627906.5148 -3794901.4355 4844697.2783"),
        ("lla2ecef", "55,5;12,5;0", "3535028,6798;783696,9906;5233111,7551"),
        ("lla2ecef", "-0:30:00 10 0", "6281001.1981 1107509.9771 -55286.4503"),
        ("lla2ecef", "90 0 0", "0.0000 0.0000 6356752.3142"),
        ("lla2ecef", "0 180 0", "-6378137.0000 0.0000 0.0000"),
        ("lla2ecef", "0 270 0", "0.0000 -6378137.0000 0.0000"),
        ("ecef2lla", "6378136 0 0", "0.000000000 0.000000000 -1.0000"),
        ("ecef2lla", "-6378137 -0 0", "0.000000000 180.000000000 0.0000"),
        ("ecef2lla", "0 0 6356752.314245", "90.000000000 0.000000000 0.0000"),
        ("ecef2lla", "0 0 0", "90.000000000 0.000000000 -6356752.3142"),
        ("ecef2lla", "30000 30000 0", "6.483499054 45.000000000 -6335709.7257"),
        ("ecef2lla", "15000000 10000000 19000000", "46.550794707 33.690067526 19824717.9178"),
        ("ecef2lla -p 0", "0 6378147 0", "0.00000 90.00000 10"),
        ("ecef2lla --radians", "0 6378137 0", "0.00000000000 1.57079632679 0.0000"),
        ("lla2ecef --radians", "1.5707963267948966 0 0", "0.0000 0.0000 6356752.3142"),
        ("lla2ecef --radians", "90d 0 0", "0.0000 0.0000 6356752.3142"),
        ("lla2ecef --ellipsoid 1000,0", "30 90 0", "0.0000 866.0254 500.0000"),
        ("ecef2lla --ellipsoid 1000,2", "0 0 -600", "-90.000000000 0.000000000 100.0000"),
    ],
)
def test_known_points(geoconv, command, given, expected):
    assert geoconv(*command.split(), stdin=given + "\n").text == expected + "\n"


@pytest.mark.parametrize("ellipsoid", ["WGS84", "GRS80", "clrk66", "bessel", "sphere"])
def test_random_points_agree_with_proj_and_come_back(geoconv, ellipsoid):
    lla = np.random.default_rng(1).uniform([-90, -180, -1e4], [90, 180, 1e5], (2000, 3))
    text = "".join("{!r} {!r} {!r}\n".format(*row) for row in lla.tolist())
    options = ["-p", "full", "--ellipsoid", ellipsoid]
    ecef = geoconv("lla2ecef", *options, stdin=text).text
    cart = pyproj.Transformer.from_pipeline(f"+proj=cart +ellps={ellipsoid}")
    expected = np.transpose(cart.transform(lla[:, 1], lla[:, 0], lla[:, 2]))
    assert np.abs(np.loadtxt(io.StringIO(ecef)) - expected).max() < 1e-8
    back = np.loadtxt(io.StringIO(geoconv("ecef2lla", *options, stdin=ecef).text))
    assert (np.abs(back - lla) < [1e-13, 1e-13, 1e-8]).all()


def expect_converted(geoconv, path, first):
    given = list(csv.reader(path.read_text().splitlines()))
    found = list(csv.reader(geoconv("lla2ecef", path).text.splitlines()))
    place = slice(first, first + 3)
    assert found[0][place] == ["x", "y", "z"]
    lla, ecef = (np.array([row[place] for row in rows[1:]], float) for rows in (given, found))
    expected = pyproj.Transformer.from_crs(4979, 4978).transform(*lla.T)
    assert np.abs(ecef.T - expected).max() < 5.1e-5
    for row in given + found:
        del row[place]
    assert found == given


def test_the_example(geoconv):
    expect_converted(geoconv, STATIONS, 1)


def test_published_marks_need_no_options(geoconv, samples):
    expect_converted(geoconv, samples / "points" / "marks.csv", 4)


@pytest.mark.parametrize("error", ["1e-5", "nan", "inf"])
@pytest.mark.parametrize("command", ["lla2ecef", "ecef2lla"])
def test_a_wrong_value_ends_with_status_3_and_no_output(program, tmp_path, command, error):
    planted = program("tests/geoconv_planted")
    (tmp_path / "in.txt").write_text("# note\n" + "10 20 6e6\n" * 500 + "11 20 6e6\n10 20 6e6\n")
    env = {"PLANTED_AT": "11", "PLANTED_ERROR": error}
    done = planted(command, "in.txt", "out.txt", "--report", "r.json", env=env, status=3)
    assert "in.txt:502: wrong result" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]
    assert planted(command, "in.txt", env=env, status=3).stdout == b""
    assert planted(command, "in.txt", "--check", "off", env=env).text.count("\n") == 503


def test_a_large_input_is_sampled_to_its_end(program, tmp_path):
    planted = program("tests/geoconv_planted")
    (tmp_path / "in.txt").write_text("10.5 20 30\n" * 300_000 + "11 20 30\n" * 600)
    planted("lla2ecef", "in.txt", env={"PLANTED_AT": "11", "PLANTED_ERROR": "1"}, status=3)
    checked = {}
    for level in ("sample", "all", "off"):
        planted("lla2ecef", "in.txt", "--check", level, "--report", "r.json")
        checked[level] = json.loads((tmp_path / "r.json").read_text())["checked"]
    assert 0 == checked["off"] < checked["sample"] < checked["all"] == 300_600
