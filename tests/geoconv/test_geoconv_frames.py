"""The twenty commands between the five frames, against PROJ and GeographicLib."""

import io
import itertools
import re
import subprocess

import numpy as np
import pyproj
import pytest

HEADERS = {
    "lla": "lat,lon,h",
    "ecef": "x,y,z",
    "enu": "east,north,up",
    "ned": "north,east,down",
    "aer": "az,el,range",
}
ORIGIN = "-33.25,151.5,120.5"


@pytest.fixture(scope="module")
def points():
    """The same points in each frame."""
    lla = np.random.default_rng(3).uniform([-38, 146, -500], [-28, 156, 3e4], (300, 3)).round(9)
    local = subprocess.run(
        ["CartConvert", "-p", "9", "-l", *ORIGIN.split(",")],
        input="".join("{:.9f} {:.9f} {:.9f}\n".format(*row) for row in lla),
        capture_output=True,
        text=True,
        check=True,
    )
    east, north, up = np.loadtxt(io.StringIO(local.stdout)).T
    level = np.hypot(east, north)
    angles = np.degrees([np.arctan2(east, north) % (2 * np.pi), np.arctan2(up, level)])
    return {
        "lla": lla,
        "ecef": np.transpose(pyproj.Transformer.from_crs(4979, 4978).transform(*lla.T)),
        "enu": np.transpose([east, north, up]),
        "ned": np.transpose([north, east, -up]),
        "aer": np.transpose([*angles, np.hypot(level, up)]),
    }


def angle_factors(frame, factor):
    return np.array([factor, factor, 1] if frame in ("lla", "aer") else [1, 1, 1])


@pytest.mark.parametrize("radians", [False, True])
@pytest.mark.parametrize(("a", "b"), list(itertools.permutations(HEADERS, 2)))
def test_every_pair(convert, points, a, b, radians):
    degree = np.pi / 180 if radians else 1
    command = f"{a}2{b} --columns 1,2,3" + " --radians" * radians
    if {a, b} != {"lla", "ecef"}:
        origin = np.array(ORIGIN.split(","), float) * angle_factors("lla", degree)
        command += " --origin " + ",".join(map(str, origin))
    found = convert(command, points[a] * angle_factors(a, degree)) / angle_factors(b, degree)
    assert (np.abs(found - points[b]) < 1e-7 * angle_factors(b, 1e-3)).all()
    assert (convert.report["engine"], convert.report["checked"]) == ("kernel", 300)


@pytest.mark.parametrize(("a", "b"), list(itertools.permutations(HEADERS, 2)))
def test_a_header_is_read_in_any_order_and_renamed(geoconv, points, a, b):
    given = [HEADERS[a].upper().split(",")[::-1], map(str, points[a][0][::-1])]
    origin = ["--origin", ORIGIN] * ({a, b} != {"lla", "ecef"})
    done = geoconv(f"{a}2{b}", *origin, stdin="".join(",".join(row) + "\n" for row in given))
    header, row = done.text.splitlines()
    assert header == HEADERS[b]
    assert np.abs(np.array(row.split(","), float) - points[b][0]).max() < 5.1e-5


@pytest.mark.parametrize(
    ("command", "given", "expected"),
    [
        ("enu2ned", "1.5 2 3", "2.0000 1.5000 -3.0000"),
        ("enu2aer", "-1e-10 100 0", "0.000000000 0.000000000 100.0000"),
        ("enu2aer", "-1e-8 100 0", "359.999999994 0.000000000 100.0000"),
        ("enu2aer -p 0", "-1e-6 100 0", "0.00000 0.00000 100"),
        ("enu2aer -p full", "-1e-30 100 0", "0 0 100"),
        ("enu2aer --radians", "-1e-12 100 0", "0.00000000000 0.00000000000 100.0000"),
        ("aer2enu", "270d 0 5", "-5.0000 0.0000 0.0000"),
        ("lla2enu --origin 45:30N,12.5W,7", "45.5 -12.5 10", "0.0000 0.0000 3.0000"),
        ("lla2ned --origin 45,12,7 --height-unit ft", "45 12 100", "0.0000 0.0000 -23.4800"),
        ("lla2enu --origin 0,0,0 --ellipsoid 1000,0", "0 90 0", "1000.0000 0.0000 -1000.0000"),
        ("lla2ecef --height-unit us-ft", "10 20 1000", "5903311.6102 2148629.7097 1100301.4758"),
    ],
)
def test_known_points(geoconv, command, given, expected):
    assert geoconv(*command.split(), stdin=given + "\n").text == expected + "\n"


@pytest.mark.parametrize("batch", ["1", "1000000"])
@pytest.mark.parametrize("options", ["", "--geoid egm96", "--height-unit ft"])
def test_the_first_point_as_origin(geoconv, options, batch):
    given = "lat,lon,h\n,,\n# start\n45.5,12.25,100\n45.6,12.5,200\n"
    command = ["lla2enu", *options.split(), "--origin"]
    done = geoconv(*command, "first", stdin=given, env={"GEOKERNELS_BATCH": batch})
    assert done.text.splitlines()[3] == "0.0000,0.0000,0.0000"
    origin = re.search(r"input:4: .*--origin (\S+)", done.stderr)[1]
    height = 30.48 if "ft" in options else 100
    assert np.array(origin.split(","), float) == pytest.approx([45.5, 12.25, height], abs=1e-8)
    assert geoconv(*command, origin, stdin=given).text == done.text


def test_the_first_point_of_a_crs_or_of_none(geoconv):
    command = ["transform", "--from", "EPSG:32633", "--to", "enu", "--origin", "first"]
    done = geoconv(*command, stdin="500000 0 7\n500000 0 9\n")
    assert done.text == "0.0000 0.0000 0.0000\n0.0000 0.0000 2.0000\n"
    assert geoconv(*command, "--report", "r.json", stdin="x,y,z\n").text == "east,north,up\n"


def test_heights_above_the_geoid(convert):
    lla = np.random.default_rng(4).uniform([-89, -179, 0], [89, 179, 900], (200, 3))
    ecef = np.transpose(pyproj.Transformer.from_crs("EPSG:4326+5773", 4978).transform(*lla.T))
    assert np.abs(convert("lla2ecef --geoid egm96", lla) - ecef).max() < 1e-5
    assert np.abs(convert("ecef2lla --geoid egm96", ecef) - lla).max() < 1e-5


def test_from_gives_the_crs_of_a_pair(geoconv):
    done = geoconv("lla2ecef", "--from", "EPSG:32631", stdin="easting,northing,h\n500000,0,0\n")
    assert done.text == "x,y,z\n6369395.9849,333805.8989,0.0000\n"
