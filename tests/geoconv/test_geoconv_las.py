"""LAS to LAS: what is kept, what is renewed, and what is refused."""

import re
import struct

import clouds
import numpy as np
import pytest
from clouds import UTM, assert_at, assert_same_fields, laspy, make, positions, transformed

ECEF = "EPSG:4978"
pytestmark = pytest.mark.usefixtures("in_own_folder")


@pytest.mark.parametrize("point_format", range(11))
def test_every_format_keeps_its_fields(geoconv, point_format):
    cloud = make(point_format=point_format, extras=[laspy.ExtraBytesParams("width", "3u2")])
    cloud.write("in.las")
    geoconv("lla2ecef", "in.las", "out.las")
    result = laspy.read("out.las")
    assert_at(result, transformed(positions(cloud), UTM, ECEF))
    assert_same_fields(result, cloud)
    assert result.header.parse_crs().to_epsg() == 4978
    assert str(result.header.version) == "1.4" and result.header.global_encoding.wkt
    counts = np.bincount(cloud.return_number, minlength=16)[1:]
    assert list(result.header.number_of_points_by_return) == list(counts)
    assert clouds.peek("out.las", 107, "<I") == (50 if point_format < 6 else 0)


@pytest.mark.parametrize("minor", [0, 1, 2, 3])
def test_version_stays_where_keys_suffice(geoconv, minor):
    make(point_format=1, version=f"1.{max(minor, 1)}").write("in.las")
    clouds.patch("in.las", 25, "B", minor)
    geoconv("transform", "--to", "EPSG:32633", "in.las", "out.las")
    header = laspy.read("out.las").header
    assert header.version.minor == minor and header.parse_crs().to_epsg() == 32633


def test_records_are_kept_or_dropped(geoconv):
    cloud = make(point_format=6)
    cloud.header.extra_header_bytes, cloud.header.extra_vlr_bytes = b"head", b"gap"
    for user, id in [("mine", 7), ("liblas", 2112), ("LAStools", 10)]:
        cloud.vlrs.append(laspy.VLR(user, id, "about", b"content"))
    big = bytes(range(256)) * 1000
    extended = [laspy.VLR("LAStools", 30, "", b"index"), laspy.VLR("mine", 8, "", big)]
    cloud.evlrs = laspy.vlrs.vlrlist.VLRList(extended)
    cloud.write("in.las")
    geoconv("lla2ecef", "in.las", "out.las")
    result = laspy.read("out.las")
    assert [(r.user_id, r.record_id) for r in result.vlrs] == [
        ("mine", 7),
        ("LASF_Projection", 2112),
    ]
    assert (result.vlrs[0].description, result.vlrs[0].record_data) == ("about", b"content")
    assert [r.record_data for r in result.evlrs] == [big]
    assert (result.header.extra_header_bytes, result.header.extra_vlr_bytes) == (b"head", b"gap")


@pytest.mark.parametrize("target", [ECEF, "EPSG:4326"])
def test_waveforms_follow(geoconv, tmp_path, target):
    cloud = make(point_format=4, version="1.3")
    cloud.write("in.las")
    points = (tmp_path / "in.las").read_bytes()
    packets = struct.pack("<H16sHQ32s", 0, b"LASF_Spec", 65535, 5, b"") + b"waves"
    (tmp_path / "in.las").write_bytes(points + packets)
    clouds.patch("in.las", 6, "<H", 2)
    clouds.patch("in.las", 227, "<Q", len(points))
    geoconv("transform", "--to", target, "in.las", "out.las")
    assert (tmp_path / "out.las").read_bytes()[clouds.peek("out.las", 227, "<Q") :] == packets
    before, after = (
        np.column_stack([c[name] for name in clouds.DIRECTIONS])
        for c in (cloud, laspy.read("out.las"))
    )
    base, tip = (transformed(positions(cloud) + t * before, UTM, target) for t in (0, 1e4))
    expected = (tip - base) / 1e4
    assert (np.abs(after - expected) < 1e-5 * np.abs(expected).max(axis=0)).all()


def test_a_waveform_file_is_copied(geoconv, tmp_path):
    make(point_format=9).write("in.las")
    clouds.patch("in.las", 6, "<H", 16 | 4)
    assert ".wdp" in geoconv("lla2ecef", "in.las", "lone.las").stderr
    (tmp_path / "in.wdp").write_bytes(b"waves")
    assert geoconv("lla2ecef", "in.las", "out.las").stderr == ""
    assert (tmp_path / "out.wdp").read_bytes() == b"waves"


@pytest.mark.parametrize(
    ("source", "centre", "scales", "target", "expected"),
    [
        (UTM, (5e5, 5.5e6, 0), (0.01, 0.01, 0.001), ECEF, (0.001, 0.001, 0.001)),
        (UTM, (5e5, 5.5e6, 0), (0.01, 0.01, 0.001), "EPSG:4326", (1e-8, 1e-8, 0.001)),
        (UTM, (5e5, 5.5e6, 0), (0.025, 0.025, 0.25), "EPSG:32633", (0.025, 0.025, 0.25)),
        (UTM, (5e5, 5.5e6, 0), (1e-6, 1e-6, 1e-6), ECEF, (1e-4, 1e-4, 1e-4)),
        ("EPSG:4326", (9, 60, 0), (1e-7, 1e-7, 0.01), UTM, (0.001, 0.001, 0.01)),
        ("EPSG:2263", (1e6, 2e5, 0), (0.01, 0.01, 0.01), "EPSG:32118", (0.001, 0.001, 0.001)),
    ],
)
def test_resolution_is_never_coarser(geoconv, source, centre, scales, target, expected):
    make(crs=source, centre=centre, scales=scales).write("in.las")
    unit = ["--height-unit", "us-ft"] if source == "EPSG:2263" else []
    geoconv("transform", "--to", target, *unit, "in.las", "out.las")
    np.testing.assert_allclose(laspy.read("out.las").header.scales, expected, rtol=1e-12)


@pytest.mark.parametrize(("longitude", "option"), [(40, "--offset"), (170, "--scale")])
def test_advice_on_what_does_not_fit_works(geoconv, tmp_path, longitude, option):
    table = f"lat,lon,h\n0,0,0\n0,{longitude},0\n"
    message = geoconv("lla2ecef", "-", "out.las", stdin=table, status=1).stderr
    assert not list(tmp_path.iterdir())
    advice = re.search("give (.*)", message)[1].split()
    assert advice[0] == option
    geoconv("lla2ecef", "-", "out.las", *advice, stdin=table)
    points = np.array([[0, 0, 0], [longitude, 0, 0]])
    assert_at(laspy.read("out.las"), transformed(points, "EPSG:4979", ECEF))


def test_bounds_centre_a_wide_cloud_but_may_be_false(geoconv):
    cloud = make(count=2, crs="EPSG:3857", centre=(0, 0, 0), scales=[1e-4] * 3)
    cloud.x = np.array([-2e5, 2e5])
    cloud.write("wide.las")
    geoconv("transform", "--to", "EPSG:3395", "wide.las", "out.las")
    assert_at(laspy.read("out.las"), transformed(positions(cloud), "EPSG:3857", "EPSG:3395"))
    cloud = make()
    cloud.write("false.las")
    for bound in (0, 1e300, np.nan):
        clouds.patch("false.las", 179, "<6d", *[bound] * 6)
        geoconv("lla2ecef", "false.las", "out.las", "--overwrite")
        assert_at(laspy.read("out.las"), transformed(positions(cloud), UTM, ECEF))


def test_bad_points(geoconv):
    cloud = make(crs="EPSG:4326", centre=(9, 50, 0), scales=(1e-7, 1e-7, 0.01))
    cloud.Y[[0, 7]] = 2**30
    cloud.write("in.las")
    assert "in.las: point 1: " in geoconv("lla2ecef", "in.las", "out.las", status=1).stderr
    refusal = geoconv("lla2ecef", "in.las", "out.las", "--on-error", "keep", status=2)
    assert "--on-error skip" in refusal.stderr
    geoconv("lla2ecef", "in.las", "out.las", "--on-error", "skip", env={"GEOKERNELS_BATCH": "1"})
    cloud.points = cloud.points[np.delete(np.arange(50), [0, 7])]
    assert_same_fields(laspy.read("out.las"), cloud)


def test_streams_and_empty_clouds(geoconv, tmp_path):
    for count in (0, 50):
        make(count).write("in.las")
        geoconv("lla2ecef", "in.las", "out.las", "--overwrite")
        piped = geoconv("lla2ecef", "-f", "LAS", stdin=(tmp_path / "in.las").read_bytes())
        assert piped.stdout == (tmp_path / "out.las").read_bytes()
        assert len(laspy.read("out.las").points) == count
    assert "COPC" in geoconv("lla2ecef", "in.las", "out.copc.laz", status=2).stderr


@pytest.mark.parametrize(
    ("place", "layout", "value", "words"),
    [
        (0, "4s", b"LASX", "not a LAS file"),
        (25, "B", 9, "only 1.0 to 1.4"),
        (94, "<H", 20, "impossible"),
        (96, "<I", 2**31, "cut short"),
        (100, "<I", 2**32 - 1, "runs into the points"),
        (104, "B", 11, "point format 11"),
        (104, "B", 0x86, "LASzip"),
        (105, "<H", 29, "too short"),
        (107, "<I", 49, "both 49 and 50"),
        (131, "<d", 0, "scale of zero"),
        (163, "<d", np.nan, "not a finite number"),
        (243, "<I", 1, "extended records"),
        (247, "<Q", 2**62, "has room for 50"),
        (247, "<Q", 0, "but it holds 50"),
    ],
)
def test_inconsistent_headers(geoconv, tmp_path, place, layout, value, words):
    make(point_format=6).write("in.las")
    clouds.patch("in.las", place, layout, value)
    assert words in geoconv("lla2ecef", "in.las", "out.las", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.las"]


@pytest.mark.parametrize("point_format", [0, 3, 6, 8])
def test_fields_survive_a_table(geoconv, point_format):
    cloud = make(point_format=point_format)
    cloud.write("in.las")
    geoconv("lla2ecef", "in.las", "table.csv")
    geoconv("transform", "--from", ECEF, "--to", UTM, "table.csv", "out.las")
    result = laspy.read("out.las")
    assert_same_fields(result, cloud)
    assert_at(result, positions(cloud))


def test_extra_bytes_are_attributes(geoconv):
    scaled = {"scales": np.array([0.01]), "offsets": np.array([5.0]), "no_data": [-1]}
    extras = [laspy.ExtraBytesParams("depth", "i2", **scaled), laspy.ExtraBytesParams("n", "2u8")]
    cloud = make(count=2, point_format=0, extras=extras)
    cloud.points.array["depth"] = [-125, -1]
    cloud.points.array["n"] = [[1, 2**64 - 1], [3, 4]]
    cloud.write("in.las")
    rows = [line.split(",")[-3:] for line in geoconv("lla2ecef", "in.las").text.split()]
    assert rows == [["depth", "n_1", "n_2"], ["3.75", "1", str(2**64 - 1)], ["", "3", "4"]]


def test_columns_find_their_fields(geoconv):
    table = (
        "lat,lon,h,ReturnNumber,Classification,ScanAngleRank,GpsTime,Red,Intensity,name,pdop,ns\n"
        "44.9,1,9,2,40,-7.5,300000000.25,513,0.5,oak,1.5,1700000000123456789\n"
        ",,,,,,,,,,,\n"
        "45.0,1,9,3,,3,300000001,7,0.25,ash,,1700000000123456791\n"
    )
    notes = geoconv("lla2ecef", "-", "out.las", stdin=table).stderr
    assert "name is left out" in notes and "left out 1 without coordinates" in notes
    result = laspy.read("out.las")
    assert list(result.header.scales) == [0.001] * 3
    assert_at(result, transformed(np.array([[1, 44.9, 9], [1, 45, 9]]), "EPSG:4979", ECEF))
    assert result.header.global_encoding.gps_time_type == 1
    expected = {
        "return_number": [2, 3],
        "classification": [40, 0],
        "scan_angle": [-1250, 500],
        "gps_time": [300000000.25, 300000001],
        "red": [513, 7],
        "Intensity_2": [0.5, 0.25],
        "pdop": [1.5, np.nan],
        "ns": [1700000000123456789, 1700000000123456791],
    }
    for name, values in expected.items():
        np.testing.assert_array_equal(result[name], values)
    table = "lat,lon,h,intensity\n1,2,3,4\n1,2,3,70000\n"
    assert ":3: its intensity" in geoconv("lla2ecef", "-", "b.las", stdin=table, status=1).stderr


def test_a_comma_in_an_attribute_follows_the_table(geoconv):
    geoconv("lla2ecef", "-", "commas.las", stdin="lat;lon;h;n\n45,5;7;1;1,234\n")
    assert list(laspy.read("commas.las").n) == [1.234]
    table = 'lat,lon,h,n\n45.5,7,1,999\n45.5,7,1,"1,234"\n'
    assert "left out 1 of" in geoconv("lla2ecef", "-", "points.las", stdin=table).stderr
    np.testing.assert_array_equal(laspy.read("points.las").n, [999, np.nan])


def test_a_long_identifier_is_never_rounded(geoconv):
    header, short, long = "lat,lon,h,id\n", "45,7,1,1\n", "45,7,1,12345678901234567\n"
    refusal = geoconv("lla2ecef", "-", "out.las", stdin=header + short + long, status=1)
    assert "its id would lose digits" in refusal.stderr
    geoconv("lla2ecef", "-", "out.las", stdin=header + long + short)
    assert list(laspy.read("out.las").id) == [12345678901234567, 1]


def test_the_advice_for_a_track_with_gps_weeks_works(geoconv):
    track = "2200 345600.000 35.1 139.2 45.3 1 8\n"
    assert "--columns 3,4,5" in geoconv("lla2ecef", "-", "out.las", stdin=track, status=1).stderr
    geoconv("lla2ecef", "--columns", "3,4,5", "-", "out.las", stdin=track)
    expected = transformed(np.array([[139.2, 35.1, 45.3]]), "EPSG:4979", ECEF)
    assert_at(laspy.read("out.las"), expected)
