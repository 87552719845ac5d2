"""The CRS records of LAS files, as they are really written, and as geoconv writes them."""

import numpy as np
import pyproj
import pytest
from clouds import add_keys, add_wkt, assert_at, laspy, make, patch, positions, transformed

pytestmark = pytest.mark.usefixtures("in_own_folder")
US_FOOT = 1200 / 3937
LONG_ISLAND = {"crs": None, "centre": (1e6, 2e5, 100)}
TO_METRES = ["transform", "--to", "EPSG:32118", "in.las", "out.las"]


def wkt_of(crs):
    return pyproj.CRS(crs).to_wkt("WKT1_GDAL")


def assert_in_metres(cloud, crs):
    result = laspy.read("out.las")
    assert_at(result, positions(cloud) * US_FOOT)
    assert result.header.parse_crs().equals(pyproj.CRS(crs))


@pytest.mark.parametrize(
    ("keys", "crs"),
    [
        ({1024: 1, 3072: 2263, 4099: 9003}, "EPSG:32118"),
        ({3072: 32118, 2048: 4269, 3076: 9003, 4099: 9003, 0: 0}, "EPSG:32118"),
        ({1024: 1, 3072: 2263, 4096: 5030, 4099: 9003}, "EPSG:32118"),
        ({1024: 1, 3072: 2263, 4096: 6360}, "EPSG:32118+5703"),
        ({1024: 1, 3072: 2263, 4096: 5703, 4099: 9003}, "EPSG:32118+5703"),
        ({1024: 1, 3072: 2263, 4096: 5103, 4099: 9003}, "EPSG:32118+5703"),
        ({1024: 1, 3072: 2263, 4097: (34737, 14, 0), 4099: 9003}, "EPSG:32118+5703"),
    ],
)
def test_keys_in_feet(geoconv, keys, crs):
    cloud = make(**LONG_ISLAND)
    add_keys(cloud, keys, text=b"NAVD88 (Feet)|")
    cloud.write("in.las")
    geoconv(*TO_METRES)
    assert_in_metres(cloud, crs)


def test_vertical_crs_nested_in_wkt(geoconv):
    cloud = make(point_format=6, **LONG_ISLAND)
    datum = 'VERT_DATUM["NAVD 88",2005,AUTHORITY["EPSG","5103"]]'
    add_wkt(cloud, f'{wkt_of(2263)[:-1]},VERTCS["H",{datum},UNIT["US survey foot",1.0]]]')
    cloud.write("in.las")
    geoconv(*TO_METRES)
    assert_in_metres(cloud, "EPSG:32118+5703")


def test_user_defined_keys(geoconv):
    cloud = make(crs=None)
    keys = {1024: 1, 2048: 4326, 3072: 32767, 3074: 32767, 3075: 1, 3076: 9001}
    keys |= {id: (34736, 1, place) for place, id in enumerate([3080, 3081, 3082, 3083, 3092])}
    add_keys(cloud, {**keys, 1026: (34737, 99, 99)}, doubles=[10, 1, 4e5, 50, 0.9999])
    cloud.write("in.las")
    geoconv("lla2ecef", "in.las", "out.las")
    crs = "+proj=tmerc +lon_0=10 +lat_0=1 +x_0=4e5 +y_0=50 +k=0.9999 +datum=WGS84"
    assert_at(laspy.read("out.las"), transformed(positions(cloud), crs, "EPSG:4978"))


@pytest.mark.parametrize(("flag", "crs"), [(False, "EPSG:32632"), (True, "EPSG:32633")])
def test_the_header_settles_a_contradiction(geoconv, flag, crs):
    cloud = make(version="1.4", crs=None)
    add_keys(cloud, {1024: 1, 3072: 32632})
    add_wkt(cloud, wkt_of(32633))
    cloud.write("in.las")
    patch("in.las", 6, "<H", 16 * flag)
    assert ("its WKT says EPSG:32633" in geoconv("lla2ecef", "in.las", "out.las").stderr) != flag
    assert_at(laspy.read("out.las"), transformed(positions(cloud), crs, "EPSG:4978"))


def test_without_a_usable_crs(geoconv):
    cloud = make(crs=None)
    add_wkt(cloud, "PROJCS[broken")
    add_keys(cloud, {1024: 1, 2048: 4326})  # Projected, but it does not say how.
    cloud.write("in.las")
    assert "--from" in geoconv("lla2ecef", "in.las", "out.las", status=1).stderr
    assert geoconv("lla2ecef", "--from", "EPSG:32632", "in.las", "out.las").stderr == ""


@pytest.mark.parametrize("point_format", [3, 6])
def test_the_unit_of_heights_is_stated(geoconv, point_format):
    cloud = make(point_format=point_format, crs="EPSG:32118", centre=(3e5, 6e4, 100))
    cloud.write("in.las")
    geoconv("transform", "--to", "EPSG:2263", "in.las", "feet.las")
    geoconv("transform", "--to", "EPSG:4269", "feet.las", "out.las")
    np.testing.assert_allclose(laspy.read("out.las").z, cloud.z, atol=1e-9)


@pytest.mark.parametrize("crs", ["EPSG:4979", "EPSG:4326", "EPSG:3035", "EPSG:8857"])
def test_others_read_the_crs(geoconv, crs):
    cloud = make(point_format=6)
    cloud.write("in.las")
    geoconv("transform", "--to", crs, "in.las", "out.las")
    result = laspy.read("out.las")
    assert result.header.parse_crs().to_epsg() == int(crs[5:])
    assert_at(result, transformed(positions(cloud), "EPSG:32632", crs))


@pytest.mark.parametrize("point_format", [3, 6])
def test_heights_of_unknown_unit_never_become_metres(geoconv, point_format):
    cloud = make(point_format=point_format, **{**LONG_ISLAND, "crs": "EPSG:2263"})
    cloud.write("in.las")
    geoconv("transform", "--to", "EPSG:2260", "in.las", "feet.las")
    np.testing.assert_allclose(laspy.read("feet.las").z, cloud.z, atol=1e-9)
    assert "--height-unit" in geoconv("lla2ecef", "feet.las", status=1).stderr
    for crs in ["EPSG:4269", "EPSG:32118"]:
        refusal = geoconv("transform", "--to", crs, "in.las", "out.las", status=1)
        assert "--height-unit" in refusal.stderr
    geoconv(*TO_METRES, "--height-unit", "us-ft")
    assert_in_metres(cloud, "EPSG:32118")


def test_a_datum_under_its_former_name(geoconv):
    cloud = make(point_format=6, crs=None, centre=(194000, 259000, 100))
    wkt = wkt_of(2993).replace("Reference_Network", "Regional_Network")
    for code in (2993, 4152):
        wkt = wkt.replace(f',AUTHORITY["EPSG","{code}"]', "")
    add_wkt(cloud, wkt.replace("NAD83(HARN)", "GCS_North_American_1983_HARN"))
    cloud.write("in.las")
    geoconv("transform", "--to", "EPSG:3740", "in.las", "out.las")
    assert_at(laspy.read("out.las"), transformed(positions(cloud), "EPSG:2993", "EPSG:3740"))
