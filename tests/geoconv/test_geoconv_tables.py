"""Tables as people save them: read rightly, or refused with the cause."""

import csv
import io
import random

import pytest

# 55.5 N, 12.5 E at height 0, and 10 N, 20 E at 1000 US survey feet.
X, Y, Z = "3535028.6798", "783696.9906", "5233111.7551"
CSV, BLANK = f"{X},{Y},{Z}", f"{X} {Y} {Z}"
COMMAS = f"{X};{Y};{Z}".replace(".", ",")
HIGH = "5903311.6102,2148629.7097,1100301.4758"

READ = [
    ("", ""),
    ("# only a comment\n\n", "# only a comment\n\n"),
    ("lat,lon,h\n", "x,y,z\n"),
    ("55.5 12.5 0", BLANK),
    ("5.55e1 +12.5 0e0\n", f"{BLANK}\n"),
    ("  55.5   12.5\t0  gate 4\n", f"  {X}   {Y}\t{Z}  gate 4\n"),
    ("P 1\t55.5\t12.5\t0\t\n", f"P 1\t{X}\t{Y}\t{Z}\t\n"),
    ("A|55.5|12.5|0\n", f"A|{X}|{Y}|{Z}\n"),
    ("55.5, 12.5, 0\r\n55.5,12.5,0\r\n", f"{X}, {Y}, {Z}\r\n{CSV}\r\n"),
    ("lat,lon,h\r55.5,12.5,0\r", f"x,y,z\r{CSV}\r"),
    ("55.5,12.5,0,seen 1 2 3 4\n", f"{CSV},seen 1 2 3 4\n"),
    ("55,5 12,5 0\n", COMMAS.replace(";", " ") + "\n"),
    ('"55,5","12,5",0\n', '"' + COMMAS.replace(";", '","') + '"\n'),
    ('"55.5","12.5","0"\n', f"{CSV}\n"),
    ("55°30'0\"N 12d30' 0\n", f"{BLANK}\n"),
    ('"55°30\'0""N",347.5W,0\n', f"{CSV}\n"),
    ("N1 55.5 12.5 0\n7 55.5 12.5 0\n", f"N1 {BLANK}\n7 {BLANK}\n"),
    ("55.5 12.5 0 7\n", f"{BLANK} 7\n"),
    ("55.5 12.5 # at 3\n", f"{BLANK} # at 3\n"),
    ("\ufefflatitude,longitude\n55.5,12.5\n", f"\ufeffx,y,z\n{CSV}\n"),
    ("\ufeff55.5,12.5,0\n", f"\ufeff{CSV}\n"),
    ("lat;lon;h;code (a,b)\n55,5;12,5;0;a,b\n", f"x;y;z;code (a,b)\n{COMMAS};a,b\n"),
    ("ALT,id,Lng,n,LAT\n0,7,12.5,8,55.5\n", f"x,id,y,n,z\n{X},7,{Y},8,{Z}\n"),
    ("x,y,z\n12.5,55.5,0\n", f"x,y,z\n{CSV}\n"),
    ("lat,lon,h,lat_error,h_acc\n55.5,12.5,0,1,2\n", f"x,y,z,lat_error,h_acc\n{CSV},1,2\n"),
    ("lat,lon,name\n55.5,12.5,A\n,,B\n", f"x,y,z,name\n{CSV},A\n,,,B\n"),
    ("id,lat,lon,h\nA,,,\n\n,,\nB,55.5,12.5,0\n", f"id,x,y,z\nA,,,\n\n,,\nB,{CSV}\n"),
    ("lat,lon,height (US survey ft)\n10,20,1000\n", f"x,y,z\n{HIGH}\n"),
    ("lat,lon,elevation_ft\n10,20,1000.002000004\n", f"x,y,z\n{HIGH}\n"),
    ("latDeg,Lon (°E),H [km]\n10,20,0.3048006096\n", f"x,y,z\n{HIGH}\n"),
    ("lat (rad),lon,h\n0.968657734856853,12.5,0\n", f"x,y,z\n{CSV}\n"),
    ('"a\nb",lat,lon,h\n"c,""\n",55.5,12.5,0\n', f'"a\nb",x,y,z\n"c,""\n",{CSV}\n'),
    ('55.5,12.5,0,6" nail\n% "odd\n55.5,12.5,0,\n', f'{CSV},6" nail\n% "odd\n{CSV},\n'),
    ("Job 12 5\nsep=,\nlat,lon,h\n55.5,12.5,0\n", f"Job 12 5\nsep=,\nx,y,z\n{CSV}\n"),
    ("Survey of 12 May 2024\n55.5 12.5 0\n", f"Survey of 12 May 2024\n{BLANK}\n"),
    ("# lat lon h\n55.5 12.5 0\n", f"# lat lon h\n{BLANK}\n"),
    ("lat_in,lon_in,h_in\n55.5,12.5,0\n", f"x,y,z\n{CSV}\n"),
    ("lat,lon,height in m\n55.5,12.5,0\n", f"x,y,z\n{CSV}\n"),
    ("# heights in feet\nlat,lon,h_usft\n10,20,1000\n", f"# heights in feet\nx,y,z\n{HIGH}\n"),
]

REFUSED = [
    ("-113.2179781 49.74761271 0\n", 1, 'latitude "-113.2179781" is beyond 90 degrees; the order'),
    ("1 2 3\n\n1 361 3\n91 2 3\n", 3, 'longitude "361" is beyond 360'),
    ("nan 12 100\n", 1, 'latitude "nan" is not a finite number'),
    ("1 2 1e999\n", 1, 'height "1e999" is not a finite number'),
    ("1 2 12:30\n", 1, 'height "12:30" is not a finite number'),
    ("4x5 12 100\n45 12 100\n", 2, "no height column"),
    ("45 abc def\n45 12 100\n", 1, 'longitude "abc"'),
    ("45,abc\n45,12,100\n", 1, "has no height"),
    ("45 12 100m\n", 1, 'holds "100m"'),
    ("Länge,Breite,Höhe,Art\n1,2,3\n", 1, "no column for the latitude"),
    ("45 abc 100\n", 1, "--columns"),
    ("1 2 3\n1 2\n", 2, "has no height"),
    ("1 2\n1 2 3\n", 2, "no height column"),
    ("12.5W 45N 0\n", 1, '"12.5W" is not a latitude'),
    ("45.5,S,12.5,W,0\n", 1, "--columns"),
    ("lat,ns,lon,ew,h\n45.5,S,12.5,W,0\n", 2, "hemispheres"),
    ('lat,lon,h,n\n1,2,3,"a\nb"\n1,2,,c\n', 4, "height is empty"),
    ('1,2,3,a\n1,2,3,"b\n1,2,3,c\n', 2, "quote"),
    ('1,2,3,a\n1,2,3,"b\n1,2,3,"c\n', 2, "quote"),
    ("lat,lon,h\n55,5,12,5,0\n", 2, "5 fields, not 3"),
    ("name lat lon h\nPoint 7 45 12 100\n", 2, "5 fields, not 4"),
    ("point name lat lon h code\nP1 45 12 10 7\n", 2, "5 fields, not 6"),
    ("lat (deg) lon (deg) h (ft)\n1 2 3 4 5 6\n", 1, '"(deg)"'),
    ('lat,lon,h\n45,12,"1,234"\n', 2, "thousands"),
    ("45,5;12,5;1.234\n", 1, "thousands"),
    ("lat,lon,h,alt\n1,2,3,4\n", 1, 'both "h" and "alt"'),
    ("lat,lon,alt_msl\n1,2,3\n", 1, "above sea level"),
    ("lat,lon,HeightAboveSeaLevel\n1,2,3\n", 1, "above sea level"),
    ("lat,lon,height_above_takeoff(feet)\n1,2,3\n", 1, "above the ground"),
    ("lat,lon,h (fathoms)\n1,2,3\n", 1, "no known unit"),
    ("x_m,y_m,z_m\n1,2,3\n", 1, "no known unit"),
    ("lat,lon,depth\n1,2,3\n", 2, "no height column"),
    ("Länge,Breite,Höhe\n1,2,3\n", 1, "no column for the latitude"),
    ("1 45.5 12.5 0\n2 45.6 12.5 0\n", 1, "--columns 2,3,4"),
    ("12:30:15 45.5 12.5 0\n", 1, "--columns 2,3,4"),
    ("# lon lat h\n12.5 55.5 0\n", 1, "--columns"),
    ("# lat lon h_ft\n12.5 55.5 0\n", 1, "--columns"),
    ("longitude/latitude\n12.5 55.5 0\n", 1, "--columns"),
    ("1,45.5,10.5\n2,45.6,10.6\n", 1, "--columns 2,3\n"),
    ("1,45,10\n2,45.6,10.6\n2,45.7,10.6\n7,45.8,10.6\n", 1, "--columns 2,3\n"),
    ("A 101 45.5 10.5\nB 102 45.5 10.6\n", 1, "--columns 3,4\n"),
    ("12:30:15 45.5 10.5\n12:30:16 45.6 10.6\n", 1, "--columns 2,3\n"),
    ("id,lat,lon,h\n#1,45,10,1\n#2,46,10,100\n", 2, "is a comment"),
    ("# job\n#1 45 10 1\n", 2, "is a comment"),
    ("lat,lon,height (in)\n1,2,3\n", 1, "no known unit"),
    ("lat,lon,height_in\n1,2,3\n", 1, "no known unit"),
    ("lat,lon,heightInches\n1,2,3\n", 1, "no known unit"),
    ("lat,lon,h (')\n1,2,3\n", 1, "no known unit"),
    ("# heights in feet\nlat,lon,h\n1,2,3\n", 1, "another unit"),
    ("lat,lon,h\n# Elevations are in US survey feet\n1,2,3\n", 2, "another unit"),
    ("Units: ft\n# job 7\n\n1,2,3\n", 1, "another unit"),
    ("# angles in radians\n1,2,3\n", 1, "another unit"),
    ("name lat lon h code\nA 45.4 10.4 99 pin\nBM 12 45.5 10.5 100\n", 3, "shifted"),
    (f"x,y,z\n{CSV}\n", 2, "use ecef2lla"),
    (f"X (m),Y (m),Z (m)\n{CSV}\n", 1, "use ecef2lla"),
    (f"{BLANK}\n", 1, "use ecef2lla"),
    ("45:61:00 10 0\n", 1, 'minutes of latitude "45:61:00" are 60 or more'),
    ("lat,lon,h\n45,10d5'75,0\n", 2, "seconds of longitude"),
    ("hello\nworld\n", 1, "no coordinates"),
]


@pytest.mark.parametrize("batch", ["1", "1000000"])
@pytest.mark.parametrize(("given", "expected"), READ)
def test_read(geoconv, given, expected, batch):
    assert geoconv("lla2ecef", stdin=given, env={"GEOKERNELS_BATCH": batch}).text == expected


@pytest.mark.parametrize(("given", "line", "cause"), REFUSED)
def test_refused(geoconv, tmp_path, given, line, cause):
    (tmp_path / "in.txt").write_bytes(given.encode())
    message = geoconv("lla2ecef", "in.txt", "out.txt", status=1).stderr
    assert f"in.txt:{line}: " in message and cause in message
    assert not (tmp_path / "out.txt").exists()


@pytest.mark.parametrize(
    ("columns", "given", "expected"),
    [
        ("3,2,4", "1 12.5 55.5 0\n", f"1 {BLANK}\n"),
        ("b,A,c", "a,b,c\n12.5,55.5,0\n", f"x,y,z\n{CSV}\n"),
        ("2,1,3", "a,b,c\n12.5,55.5,0\n", f"x,y,z\n{CSV}\n"),
        ("lat,lon", "lat,lon,msl\n55.5,12.5,9\n", f"x,y,z,msl\n{CSV},9\n"),
        ("1,2,top_usft", "lat,lon,top_usft,h\n10,20,1000,0\n", f"x,y,z,h\n{HIGH},0\n"),
    ],
)
def test_columns(geoconv, columns, given, expected):
    assert geoconv("lla2ecef", "--columns", columns, stdin=given).text == expected


@pytest.mark.parametrize(
    ("columns", "cause"), [("1,2,9", "column 9"), ("lat,lon,up", '"up"'), ("1,lat", "twice")]
)
def test_wrong_columns(geoconv, columns, cause):
    done = geoconv("lla2ecef", "--columns", columns, stdin="lat,lon,h\n1,2,3\n", status=1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    "given",
    [
        "1,45.5,10.5\n",
        "1,45,10.5\n2,45,10.6\n3,45,10.7\n",
        "1,45.5,410.5\n2,45.6,10.6\n",
        "".join(f"{lat} {lon} 9.5\n" for lon in (0.5, 1.5) for lat in range(9)),
        "".join(f"{lat} {lon} 9.5\n" for lat in range(9) for lon in (0.5, 1.5)),
        "name lat lon h code\nA 45.4 10.4 99 pin\nB 45 10.5 100 7\nC 12 45.5 100.5 7\n",
        "# heights in metres, sigma in mm\n# antenna height in feet\nlat,lon,h\n1,2,3\n",
        "# height accuracy 2 cm\n1 2 3\n# 4 5 6 were lost\n",
    ],
)
def test_honest_tables_convert_without_a_word(geoconv, given):
    done = geoconv("lla2ecef", stdin=given)
    assert done.stderr == ""
    assert done.text == geoconv("lla2ecef", "--columns", honest_columns(given), stdin=given).text


def honest_columns(table):
    return "lat,lon,h" if "lat" in table else "1,2,3"


@pytest.mark.parametrize("batch", ["1", "1000000"])
@pytest.mark.parametrize(
    ("given", "note"),
    [
        ("id,lat,lon,h\nA,45,10,1\n#2,46,10,100\n# remark\n", ":3: 1 row starts"),
        ("# 1 2 3\n4 5 6\n" + "%7 8 9\n" * 30_000, ":1: 30001 rows start"),
    ],
    ids=["id", "many"],
)
def test_comments_that_look_like_rows_are_counted(geoconv, given, note, batch):
    done = geoconv("lla2ecef", stdin=given, env={"GEOKERNELS_BATCH": batch})
    assert note in done.stderr and done.stderr.count("\n") == 1
    assert done.text.splitlines()[2:] == given.splitlines()[2:]


def test_columns_overrule_a_stated_unit_with_a_note(geoconv):
    done = geoconv("lla2ecef", "--columns", "1,2,3", stdin="# heights in feet\n55.5 12.5 0\n")
    assert ":1: the unit stated here is not applied" in done.stderr


def test_points_deep_underground_draw_one_note(geoconv):
    assert geoconv("ecef2lla", stdin=BLANK).stderr == ""
    given = f"{BLANK}\n573976.8 6132177.5 50\n" + "45.5 10.5 100\n" * 30_000
    note = geoconv("ecef2lla", stdin=given).stderr
    assert ":2: " in note and note.count("underground") == 1


def test_geodetic_columns_suggest_lla2ecef(geoconv):
    assert "use lla2ecef" in geoconv("ecef2lla", stdin="lat,lon,h\n45,10,1\n", status=1).stderr


def test_verbose_names_the_units(geoconv):
    said = geoconv("lla2ecef", "-v", "--radians", stdin="lat,lon_deg,h_usft\n1,2,3\n").stderr
    for unit in ["latitude, in radians", "longitude, in degrees", "height, in US survey feet"]:
        assert unit in said


def test_missing_heights_draw_a_note_but_a_missing_z_is_refused(geoconv):
    assert "heights are taken as 0" in geoconv("lla2ecef", stdin="1 2\n").stderr
    assert "no column for the z" in geoconv("ecef2lla", stdin="1 2\n", status=1).stderr


@pytest.mark.parametrize("batch", ["1", "37", "4096"])
@pytest.mark.parametrize("separator", ",;\t")
def test_quoted_text_survives_wherever_a_batch_is_cut(geoconv, separator, batch):
    pick = random.Random(1)

    def text():
        return "t" + "".join(pick.choices(['"', "\n", "\r\n", ",", ";", "\t", "#", " 1"], k=5))

    def table(header, point):
        pick.seed(1)
        out = io.StringIO()
        rows = ([text(), *point, text()] for _ in range(6000))
        csv.writer(out, delimiter=separator).writerows([["a", *header, "b"], *rows])
        return out.getvalue()

    given = table(["lat", "lon", "h"], [55.5, 12.5, 0])
    done = geoconv("lla2ecef", stdin=given, env={"GEOKERNELS_BATCH": batch})
    assert done.text == table("xyz", [X, Y, Z])


@pytest.mark.parametrize("rows_before", [0, 2])
def test_a_row_may_be_long_but_not_over_16_mib(geoconv, rows_before):
    start = "55.5 12.5 0 a\n" * rows_before + "55.5 12.5 0 "
    remark = "a" * (15 << 20) + "\n"
    assert geoconv("lla2ecef", stdin=start + remark).text.endswith(f"{BLANK} {remark}")
    done = geoconv("lla2ecef", stdin=start + "a" * (16 << 20) + "\n", status=1)
    assert f":{rows_before + 1}: the row is longer than 16 MiB" in done.stderr


@pytest.mark.parametrize(
    ("given", "cause"), [("1 2 3\n".encode("utf-16"), "UTF-16"), (b"\x1f\x8b\x08", "gzip")]
)
def test_what_is_not_text_is_refused(geoconv, given, cause):
    assert cause in geoconv("lla2ecef", stdin=given, status=1).stderr


@pytest.mark.parametrize("name", ["out.E57", "out.csv.bz2"])
def test_a_table_is_not_written_under_another_kinds_name(geoconv, tmp_path, name):
    assert name in geoconv("lla2ecef", "-", name, stdin="1 2 3\n", status=None).stderr
    assert not list(tmp_path.iterdir())


def test_quoted_numbers_read_as_bare_ones(geoconv):
    bare = geoconv("lla2ecef", stdin="55.5,12.5,1,a\n-1e1,2,3,b\n").text
    assert geoconv("lla2ecef", stdin='"55.5","12.5","1",a\n"-1e1"," 2",3,b\n').text == bare
    assert ":2: " in geoconv("lla2ecef", stdin='1.5,2,3\n1.5,"2""",3\n', status=1).stderr
