"""The manual's map from the options of cs2cs, cct and CartConvert, against those tools."""

import shlex
import subprocess

import pytest

UTM = "+proj=utm +zone=32"
DRIFT = "+proj=helmert +dx=0.1 +t_epoch=2000"
TO_UTM = "transform --from EPSG:4326 --to EPSG:32632"
LLA, LON_FIRST, ECEF = "55.5 12.5 40.5", "12.5 55.5 40.5", "3535000.5 783700.5 5233200.5"


@pytest.mark.parametrize(
    ("theirs", "ours", "row"),
    [
        ("cs2cs -d 6 EPSG:4326 EPSG:32632", TO_UTM, LLA),
        ("cs2cs -f %.6f -I EPSG:32632 EPSG:4326", TO_UTM, LLA),
        ("cs2cs -d 6 -r EPSG:4326 EPSG:32632", f"{TO_UTM} --columns 2,1,3", LON_FIRST),
        ("cs2cs -d 6 -E EPSG:4326 EPSG:32632", f"{TO_UTM} --append", LLA),
        (
            "cs2cs -d 6 EPSG:7789 EPSG:4936",
            "transform --from EPSG:7789 --to EPSG:4936 --columns 1,2,3,4",
            f"{ECEF} 2024.5",
        ),
        (f"cct -d 6 {UTM}", f"transform --pipeline '{UTM}'", LON_FIRST),
        (f"cct -d 11 -I {UTM}", f"transform --pipeline '{UTM}' --inverse", "7e5 6e6 40.5"),
        (f"cct -d 6 -c 2,1,3,4 {UTM}", f"transform --pipeline '{UTM}' --columns 1,2,3", LLA),
        ("cct -d 6 -z 9 +proj=cart", "transform --pipeline +proj=cart --height 9", "12.5 55.5"),
        (f"cct -d 6 -t 2020 {DRIFT}", f"transform --pipeline '{DRIFT}' --epoch 2020", ECEF),
        ("CartConvert", "lla2ecef", LLA),
        ("CartConvert -r", "ecef2lla", ECEF),
        ("CartConvert -l 55 12 9", "lla2enu --origin 55,12,9", LLA),
        ("CartConvert -r -l 55 12 9", "enu2lla --origin 55,12,9", "100.5 200.5 30.5"),
        ("CartConvert -e 6378388 1/297", "lla2ecef --ellipsoid 6378388,297", LLA),
        ("CartConvert -w", "lla2ecef --columns 2,1,3", LON_FIRST),
    ],
)
def test_the_same_numbers(geoconv, theirs, ours, row):
    expected = subprocess.check_output(theirs.split(), input=row + "\n", text=True).split()
    if theirs.startswith("cct"):
        del expected[3:]  # It always prints a time.
    found = geoconv(*shlex.split(ours), "-p6", stdin=row + "\n").text.split()
    assert list(map(float, found)) == pytest.approx(list(map(float, expected)), abs=1.1e-6, rel=0)
