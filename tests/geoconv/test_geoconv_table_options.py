"""The options for text tables, and rows that are not points."""

import csv
import io
import json
import os
import random
import subprocess

import numpy as np
import pyproj
import pytest

# 55.5 N, 12.5 E at height 0, and 10 N, 20 E at 1000 US survey feet.
X, Y, Z = "3535028.6798", "783696.9906", "5233111.7551"
CSV, BLANK = f"{X},{Y},{Z}", f"{X} {Y} {Z}"
HIGH = "5903311.6102,2148629.7097,1100301.4758"
NONE = '"" "" ""'
TO_UTM = ["transform", "--from", "EPSG:4258", "--to", "EPSG:25832"]
UTM = "723842.2602,6100394.7568"  # Of 55 N, 12.5 E.
FROM_UTM = ["transform", "--from", "EPSG:25832", "--to", "EPSG:4258"]

CASES = {
    "--append": [
        ("lat,lon,h\n55.5,12.5,0", f"lat,lon,h,x,y,z\n55.5,12.5,0,{CSV}"),
        ("x,y,Z,z_2\n12.5,55.5,0,a\n", f"x,y,Z,z_2,x_2,y_2,z_3\n12.5,55.5,0,a,{CSV}\n"),
        (
            "lat,lon,h,a,b\r\n55.5,12.5,0\r\n55.5,12.5,0,,\r\n,,,c,\r\n",
            f"lat,lon,h,a,b,x,y,z\r\n55.5,12.5,0,,,{CSV}\r\n55.5,12.5,0,,,{CSV}\r\n,,,c,,,,\r\n",
        ),
        ("lat,lon,h,\n55.5,12.5,0,\n", f"lat,lon,h,x,y,z,\n55.5,12.5,0,{CSV},\n"),
        ("lat,lon,n\n55.5,12.5,a,b\n", f"lat,lon,n,x,y,z\n55.5,12.5,a,{CSV},b\n"),
        ('55.5,12.5,0\n55.5,12.5,0,"a\nb"\n', f'55.5,12.5,0,,{CSV}\n55.5,12.5,0,"a\nb",{CSV}\n'),
        (
            "# job\n55.5 12.5 0 old gate\n55.5 12.5 0  # moved\n",
            f"# job\n55.5 12.5 0 old gate {BLANK}\n55.5 12.5 0 {BLANK}  # moved\n",
        ),
        (
            "lat lon h n\n55.5 12.5 0 #7\n55.5 12.5 0 # 7\n",
            f'lat lon h n x y z\n55.5 12.5 0 #7 {BLANK}\n55.5 12.5 0 "" {BLANK} # 7\n',
        ),
        ("55,5;12,5\r", "55,5;12,5;" + f"{X};{Y};{Z}\r".replace(".", ",")),
    ],
    "--delimiter :": [("lat:lon:h\n55.5:12.5:0\n", f"x:y:z\n{X}:{Y}:{Z}\n")],
    "--delimiter ,": [("1 2 3 4,55.5,12.5,0\n", f"1 2 3 4,{CSV}\n")],
    "--delimiter tab": [("P 7\t55.5\t12.5\n", f"P 7\t{X}\t{Y}\t{Z}\n")],
    "-f tsv": [("55.5,12.5,0\n", f"{CSV}\n")],
    "--height 0": [
        ("lat,lon,depth\n55.5,12.5,9\n", f"x,y,z,depth\n{CSV},9\n"),
        ("lat,lon,h\r\n55.5,12.5,\r\n,,\r\n", f"x,y,z\r\n{CSV}\r\n,,\r\n"),
        ("lat,lon,n,h\r\n55.5,12.5\r\n", f"x,y,n,z\r\n{X},{Y},,{Z}\r\n"),
        ("55.5,12.5,,a\n55.5,12.5,0,b\n", f"{CSV},a\n{CSV},b\n"),
        ("55.5 12.5\n55.5 12.5 0\n55.5 12.5\n", f"{BLANK}\n" * 3),
    ],
    "--height 1000": [("lat,lon,h_usft\n10,20,\n", f"x,y,z\n{HIGH}\n")],
    "--height 1000 --height-unit us-ft": [("10,20\n", f"{HIGH}\n")],
    "--height 0 --columns 2,3,4": [("1,55.5,12.5\n2,55.5,12.5,0\n", f"1,{CSV}\n2,{CSV}\n")],
    "--on-error keep --append": [
        ("lat,lon,h\n91,2,3\n1\n", "lat,lon,h,x,y,z\n91,2,3,,,\n1,,,,,\n"),
    ],
    "": [
        ("lat,lon\r\n,\r\n55.5,12.5\r\n", f"x,y,z\r\n,,\r\n{CSV}\r\n"),
        ("A,,\nB,55.5,12.5\n", f"A,,,\nB,{CSV}\n"),
        ("n\tlat\tlon\nP 7\t55.5\t12.5\n", f"n\tx\ty\tz\nP 7\t{X}\t{Y}\t{Z}\n"),
    ],
}

# The table, what keep makes of it, and the lines of its bad rows.
BAD = [
    ("n,lat,lon,h\na,91,2,3\nb,55.5,12.5,0\nc,1,x,3", f"n,x,y,z\na,,,\nb,{CSV}\nc,,,", [2, 4]),
    ("n,lat,lon,h\r\na,1\r\nb\r\nc,1,2,\r\n", "n,x,y,z\r\na,,,\r\nb,,,\r\nc,,,\r\n", [2, 3, 4]),
    ("lat,lon,n\n91,2,a\n# b\n55.5,12.5,c\n", f"x,y,z,n\n,,,a\n# b\n{CSV},c\n", [2]),
    ("55.5 abc 0 a\n55.5 12.5 0 b\n", f"{NONE} a\n{BLANK} b\n", [1]),
    ("4x5,12.5,0\n55.5,12.5,0\n", f",,\n{CSV}\n", [1]),
    ("55.5,12.5,abc\n55.5,12.5,0\n", f",,\n{CSV}\n", [1]),
    ("55.5 12.5\n55.5 12.5 0\n7\n", f"{NONE}\n{BLANK}\n{NONE}\n", [1, 3]),
    ("Job,12\na,55.4\nb,55.5,12.5,0\n", f"Job,12\na,,,\nb,{CSV}\n", [2]),
    ("a,n/a,n/a,n/a\nb,55.5,12.5,0\n", f"a,,,\nb,{CSV}\n", [1]),
    ("lat,lon,h\ndeg,deg,m\n55.5,12.5,0\n", f"x,y,z\n,,\n{CSV}\n", [2]),
    ('55.5,12.5,0,a\n1,2,3,"cut sh', f'{CSV},a\n,,,"cut sh', [2]),
]


@pytest.mark.parametrize(
    ("options", "given", "expected"),
    [(options, *case) for options, cases in CASES.items() for case in cases],
)
def test_options(geoconv, options, given, expected):
    assert geoconv("lla2ecef", *options.split(), stdin=given).text == expected


def test_appended_results_of_a_2d_transform(geoconv):
    done = geoconv(*TO_UTM, "--append", stdin="lat,lon\n55,12.5\n")
    assert done.text == f"lat,lon,easting,northing\n55,12.5,{UTM}\n"
    done = geoconv(*TO_UTM, "--append", stdin="lat,lon,h\n55,12.5,7\n")
    assert done.text == f"lat,lon,h,easting,northing,h_2\n55,12.5,7,{UTM},7.0000\n"


@pytest.mark.parametrize(("given", "kept", "bad"), BAD)
def test_bad_rows_are_kept_empty_or_dropped(geoconv, tmp_path, given, kept, bad):
    done = geoconv("lla2ecef", "--on-error", "keep", "--report", "r.json", stdin=given)
    assert done.text == kept and f":{bad[0]}: " in done.stderr
    assert json.loads((tmp_path / "r.json").read_text())["failed"] == len(bad)
    others = [line for n, line in enumerate(kept.splitlines(True), 1) if n not in bad]
    assert geoconv("lla2ecef", "--on-error", "skip", stdin=given).text == "".join(others)


def test_a_point_that_proj_rejects_is_a_bad_row(geoconv):
    given = 'n,lat,lon\n"a\nb",0,99\nc,55,12.5\n'
    for mode, rest in [("keep", '"a\nb",,\n'), ("skip", "")]:
        done = geoconv(*TO_UTM, "--on-error", mode, stdin=given)
        assert done.text == f"n,easting,northing\n{rest}c,{UTM}\n" and ":2: " in done.stderr


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("lat,lon,depth\n1,2,3\n", "--height"),
        ("1 2 a\n1 2 b\n1 2 3\n", "--columns"),
        ("A,45.5,12.5\n7,45.6,12.6\n", "--columns"),
        ("lat,ns,lon,ew,h\n95,S,1,W,0\n45.5,S,12.5,W,0\n", "hemispheres"),
        ('1,2,3,a\n1,2,3,"b\n1,2,3,c\n', "quote"),
        ("lat,lon,h\ndeg,deg,ft\n1,2,3\n", "--height-unit"),
        ("1 45.5 12.5 0\n2 45.6 12.5 0\n", "--columns 2,3,4"),
    ],
)
def test_an_ambiguous_table_is_refused_even_so(geoconv, given, cause):
    assert cause in geoconv("lla2ecef", "--on-error", "skip", stdin=given, status=1).stderr


@pytest.mark.parametrize("given", ["lat,lon,h\n1,2,\n", "1 2 3\n1 2\n", "lat,lon,n\n1,2,3\n"])
def test_refusals_name_height(geoconv, given):
    assert "--height" in geoconv("lla2ecef", stdin=given, status=1).stderr


@pytest.mark.parametrize("batch", ["1", "53", "4096"])
def test_options_agree_with_the_csv_module_wherever_a_batch_is_cut(geoconv, batch):
    pick = random.Random(2)
    points = [["55.5", "12.5", "0"], ["55.5", "12.5", ""], ["", "", ""], ["95", "1", "2"]]
    results = [[X, Y, Z], [X, Y, Z], [""] * 3, None]
    given, expected = [["a", "lat", "lon", "h", "b"]], [["a", "lat", "lon", "h", "b", *"xyz"]]
    for kind in pick.choices(range(4), k=5000):
        a, b = ("t" + "".join(pick.choices('"\n,é😀# ', k=4)) + "t" for _ in "ab")
        given.append([a, *points[kind], b])
        if results[kind]:
            expected.append(given[-1] + results[kind])

    def table(rows):
        out = io.StringIO()
        csv.writer(out).writerows(rows)
        return out.getvalue().encode("utf-16")

    options = ["--append", "--on-error", "skip", "--height", "0", "--encoding", "UTF-16"]
    done = geoconv("lla2ecef", *options, stdin=table(given), env={"GEOKERNELS_BATCH": batch})
    assert done.stdout == table(expected)


@pytest.mark.parametrize(
    ("name", "codec", "word"),
    [
        ("utf-16", "utf-16-le", "\ufeff😀"),
        ("UTF-16", "utf-16-be", "\ufeff😀"),
        ("UTF-16BE", "utf-16-be", "é"),
        ("CP1252", "cp1252", "€"),
        ("CP932", "cp932", "ポイント"),  # Its second byte is a bar.
    ],
)
def test_text_is_written_back_in_its_encoding(geoconv, name, codec, word):
    given = f"{word}|lat|lon\r\n{word}|55°30'|12.5\r\n".encode(codec)
    done = geoconv("lla2ecef", "--encoding", name, stdin=given)
    assert done.stdout == f"{word}|x|y|z\r\n{word}|{X}|{Y}|{Z}\r\n".encode(codec)


def test_a_character_may_be_split_between_reads(geoconv):
    given, expected = (f"{row} 😀\n".encode("utf-16-le") for row in ("55.5 12.5 0", BLANK))
    command = [geoconv.path, "lla2ecef", "--encoding", "UTF-16LE"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        os.write(process.stdin.fileno(), given + given[:-3])
        assert process.stdout.read(len(expected)) == expected
        assert process.communicate(given[-3:])[0] == expected


@pytest.mark.parametrize(
    ("name", "given", "status", "cause"),
    [
        ("UTF-8", b"1 2 3\n1 2 3 \xe9\n", 1, ":2: the text is not UTF-8"),
        ("UTF-16", "1 2 3\n1 2 3".encode("utf-16")[:-1], 1, ":2: the text is not UTF-16"),
        ("Klingon", b"1 2 3\n", 2, "iconv -l"),
    ],
)
def test_a_wrong_encoding_is_refused(geoconv, name, given, status, cause):
    assert cause in geoconv("lla2ecef", "--encoding", name, stdin=given, status=status).stderr


@pytest.mark.parametrize(
    "row",
    [
        "723,842.2602\t6,100,394.7568",
        "723.842,2602\t6.100.394,7568",
        "723'842.2602\t6'100'394.7568",
        "723\u00a0842,2602\t6\u00a0100\u00a0394,7568",
    ],
)
def test_thousands_are_read_where_nothing_else_can_be_meant(geoconv, row):
    done = geoconv(*FROM_UTM, "-p", "2", stdin=row)
    assert done.text.replace(",", ".") == "55.0000000\t12.5000000"


def test_a_row_of_sums_is_bad_but_a_point_named_total_is_not(geoconv):
    table = f"n,easting,northing\na,{UTM}\nb,{UTM}\nTotal,{UTM}\n"
    expected = geoconv(*FROM_UTM, stdin=table).text
    table += "Total,2171526.7806,18301184.2704\n"
    assert ':5: "Total" seems to hold the sums' in geoconv(*FROM_UTM, stdin=table, status=1).stderr
    assert geoconv(*FROM_UTM, "--on-error", "skip", stdin=table).text == expected


@pytest.mark.parametrize("first", [(55.5, 12.5), (0, 0)])
def test_a_row_of_sums_is_bad_where_the_signs_differ(geoconv, first):
    table = f"n,lat,lon\na,{first[0]},{first[1]}\nb,-33.25,-70.5\n"
    geoconv("lla2ecef", stdin=f"{table}Total,20.5,10.5\n")
    table += f"Total,{first[0] - 33.25},{first[1] - 70.5}\n"
    assert "hold the sums" in geoconv("lla2ecef", stdin=table, status=1).stderr


def test_navaids_need_a_height_for_their_blank_ones(geoconv, samples):
    path = samples / "points" / "navaids.csv"
    assert "--height" in geoconv("lla2ecef", path, status=1).stderr
    found = list(csv.reader(io.StringIO(geoconv("lla2ecef", path, "--height", "10").text)))
    given = list(csv.reader(io.StringIO(path.read_text())))
    assert [row[:6] + row[9:] for row in found] == [row[:6] + row[9:] for row in given]
    lat, lon, feet = np.array([[*row[6:8], row[8] or 10] for row in given[1:]], float).T
    expected = pyproj.Transformer.from_crs(4979, 4978).transform(lat, lon, feet * 0.3048)
    assert np.abs(np.array([row[6:9] for row in found[1:]], float).T - expected).max() < 5.1e-5


def test_published_stations_come_out_as_their_own_grid_coordinates(geoconv, samples):
    path = samples / "points" / "natadjust_rvs_example.dat"
    command = ["transform", "--from", "EPSG:7842", "--to", "EPSG:7855", "--append", path]
    lines = geoconv(*command, "--columns", "10,11,12", "--on-error", "skip").text.splitlines()
    rows = np.array([row[2:4] + row[-3:-1] for row in map(str.split, lines) if row[4] == "55"])
    published, found = np.hsplit(rows.astype(float), 2)
    assert len(rows) > 10 and np.abs(found - published).max() < 3e-4
