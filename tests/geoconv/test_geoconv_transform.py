"""geoconv transform: its results against cs2cs and published tables, and what it refuses."""

import io
import shlex
import subprocess

import numpy as np
import pyproj
import pytest

UTM = "--from EPSG:4258 --to EPSG:25832"
NZ = "--from EPSG:2193 --to EPSG:4167"
GAUSS = "--from EPSG:31467 --to EPSG:4314"
FEET = "--from EPSG:2263 --to EPSG:4269"
GEOID = "--from EPSG:4326+5773 --to EPSG:4979"
PLATE = "--from EPSG:7912 --to EPSG:7843"
BALLPARK = "--from '+proj=longlat +ellps=bessel' --to EPSG:4326"
EAST, NORTH = "723842.2602", "6100394.7568"
NZ_POINT = "-45.146392877 171.727967040"
# The false origins of two grids, by their definitions.
LONG_ISLAND, EQUATOR = "40.166666667,-74.000000000", "0.000000000,9.000000000"


def transform(geoconv, options, given, **rest):
    return geoconv("transform", *shlex.split(options), stdin=given, **rest)


def cs2cs(source, target, points):
    done = subprocess.run(
        ["cs2cs", "--no-ballpark", "-f", "%.12f", source, target],
        input="".join(" ".join(map(repr, row)) + "\n" for row in points.tolist()),
        capture_output=True,
        text=True,
        check=True,
    )
    return np.loadtxt(io.StringIO(done.stdout), ndmin=2)[:, :3]


def scattered(least, most):
    return np.random.default_rng(5).uniform(least, most, (400, len(least)))


@pytest.mark.parametrize(
    ("options", "given", "expected"),
    [
        (UTM, "55 12d30'", f"{EAST} {NORTH}"),
        (UTM, "55 12.5 7.25", f"{EAST} {NORTH} 7.2500"),
        (
            UTM,
            "id,lon,lat,n\n1,12.5,55,8\n2,,,9",
            f"id,easting,northing,n\n1,{EAST},{NORTH},8\n2,,,9",
        ),
        (UTM, "lat,lon,h_ft\n55,12.5,100", f"easting,northing,h\n{EAST},{NORTH},30.4800"),
        (UTM + " --radians", "55d 12d30'", f"{EAST} {NORTH}"),
        ("--from OGC:CRS84 --to EPSG:32632", "9 0", "500000.0000 0.0000"),
        ("--from EPSG:32632 --to OGC:CRS84", "500000 0", "9.000000000 0.000000000"),
        ("--from EPSG:32632 --to OGC:CRS84", "x,y\n500000,0", f"lat,lon\n{EQUATOR}"),
        ("--from EPSG:32632 --to EPSG:4326", "UTM_Y,UTM_X [km]\n0,500", f"lat,lon\n{EQUATOR}"),
        ("--from EPSG:4326 --to EPSG:4978", "0 0", "6378137.0000 0.0000 0.0000"),
        (NZ, "5000000 1500000", NZ_POINT),
        (NZ, "x,y\n1500000,5000000", "lat,lon\n" + NZ_POINT.replace(" ", ",")),
        (NZ, "# northing easting\n5000000 1500000", "# northing easting\n" + NZ_POINT),
        (NZ + " --columns 3,2", "P1 5000000 1500000", "P1 " + NZ_POINT),
        ("--from EPSG:4167 --to EPSG:2193", "0 173", "10000000.0000 1600000.0000"),
        (
            "--from EPSG:4167 --to EPSG:2193",
            "lat lon\n0 173",
            "easting northing\n1600000.0000 10000000.0000",
        ),
        (GAUSS, "E,N,H\n3500000,0,7", f"lat,lon,h\n{EQUATOR},7.0000"),
        (GAUSS, "N,E,Z\n0,3500000,7", f"lat,lon,h\n{EQUATOR},7.0000"),
        (GAUSS, "easting,northing,N\n3500000,0,7", f"lat,lon,N\n{EQUATOR},7"),
        (UTM, "lat,lon,h_msl\n55,12.5,3", f"easting,northing,h_msl\n{EAST},{NORTH},3.0000"),
        (UTM, "lat,lon,epoch\n55,12.5,noon", f"easting,northing,epoch\n{EAST},{NORTH},noon"),
        (GAUSS, "northing,easting\n0,3500000", f"lat,lon\n{EQUATOR}"),
        (GAUSS, "X (E),Y (N)\n3500000,0", f"lat,lon\n{EQUATOR}"),
        (GAUSS + " --columns y,x", "x,y\n0,3500000", f"lat,lon\n{EQUATOR}"),
        (FEET, "x,y\n984250,0", f"lat,lon\n{LONG_ISLAND}"),
        (FEET, "x_ft,y_ft\n984250,0", f"lat,lon\n{LONG_ISLAND}"),
        (FEET, "x_ift,y_ift\n984251.968504,0", f"lat,lon\n{LONG_ISLAND}"),
        (FEET, "x (m),y (m)\n300000,0", f"lat,lon\n{LONG_ISLAND}"),
        (
            FEET,
            "# coordinates in feet\nx,y\n984250,0",
            f"# coordinates in feet\nlat,lon\n{LONG_ISLAND}",
        ),
        (FEET, "x,y,z_ft\n984250,0,3937", f"lat,lon,h\n{LONG_ISLAND},1200.0000"),
        ("--from EPSG:4807 --to EPSG:27572", "52 0", "600000.0000 2200000.0000"),
        ("--from EPSG:4807 --to EPSG:27572", "46d48' 0", "600000.0000 2200000.0000"),
        (
            "--from EPSG:4807 --to EPSG:27572",
            "lat_deg lon\n46.8 0",
            "easting northing\n600000.0000 2200000.0000",
        ),
        ("--from EPSG:27572 --to EPSG:4807", "600000 2200000", "52.000000000 0.000000000"),
        (
            "--from EPSG:27572 --to EPSG:4807 --radians",
            "600000 2200000",
            "0.81681408993 0.00000000000",
        ),
        (GEOID, "51.5 -0.12 0", "51.500000000 -0.120000000 45.9516"),
        (GEOID, "lat,lon,alt_msl\n51.5,-0.12,0", "lat,lon,h\n51.500000000,-0.120000000,45.9516"),
        (GEOID + " --ignore-geoid", "51.5 -0.12 3", "51.500000000 -0.120000000 3.0000"),
        (BALLPARK + " --allow-ballpark", "12.5 55", "55.000000000 12.500000000"),
        ("--pipeline '+proj=utm +zone=32 +ellps=GRS80'", "12.5 55", f"{EAST} {NORTH}"),
        (
            "--pipeline '+proj=utm +zone=32' --inverse",
            "500000 0 1",
            "9.000000000 0.000000000 1.0000",
        ),
        ("--pipeline '+proj=cart +ellps=GRS80'", "90 0", "0.0000 6378137.0000 0.0000"),
    ],
)
def test_known_points(geoconv, options, given, expected):
    assert transform(geoconv, options, given + "\n").text == expected + "\n"


@pytest.mark.parametrize(
    ("options", "given", "cause"),
    [
        (NZ, "P1 5000000 1500000 9", ":1: the rows start with an id"),
        (NZ, "P1,5000000,1500000", "--columns 3,2 if the northing"),
        (NZ, "1 5000000.5 1500000.5 9", "--columns 3,2,4 if the northing"),
        (NZ, "1 5000000 1500000", "--columns 3,2 if the northing"),
        (NZ, "1 1000.5 2000.5\n2 1001.5 2001.5", "point numbers"),
        (NZ, "# easting northing\n1500000 5000000", "suggests other columns"),
        (NZ, "x(north),y(east)\n5000000,1500000", "--columns"),
        (NZ, "X(N),Y(E)\n5000000,1500000", "--columns"),
        (NZ, "lat,lon\n-45,171", "swap --from and --to"),
        (GAUSS, "X,Y\n5500000,3500000", ":1: this CRS calls its northing X"),
        (FEET, "# coordinates in metres\n300000 0", "another unit"),
        (FEET + " --height-unit m", "x,y,z_ft\n984250,0,9", "--height-unit says metres"),
        ("--from EPSG:2263 --to EPSG:4978", "984250 0 100", "--height-unit"),
        ("--from EPSG:4326 --to EPSG:4978", "lat,lon,depth\n1,2,3", ":2: there is no height"),
        ("--from OGC:CRS84 --to EPSG:3857", "50 120", "the order is longitude, latitude"),
        ("--from EPSG:4807 --to EPSG:27572", "101 0", "beyond 90 degrees (read as gon)"),
        ("--from EPSG:4258 --to EPSG:4936", "lat,lon,alt_msl\n55,12,3", "above sea level"),
        (UTM, "lat,lon,agl\n55,12,3", "above the ground"),
        ("--from EPSG:2053 --to EPSG:4148", "E,N\n1,2", "westing"),
        (GEOID, "lat,lon,h_ellipsoid\n55,12,3", "above the ellipsoid, not"),
        (GEOID, "lat,lon,agl\n55,12,3", "above the ground"),
        (BALLPARK, "12.5 55", "--allow-ballpark"),
        (PLATE, "-30 140 0", "--epoch"),
        (PLATE + " --columns 1,2,3,4", "-30 140 0 2020\n-30 140 0 20200131", ':2: epoch "2020'),
        (PLATE + " --columns 1,2,3,4", "-30,140,0,", ':1: epoch ""'),
        (PLATE + " --columns 1,2,3,3", "-30,140,0", "twice"),
        (UTM, "55 12.5\n# far\n0 99\n0 98", "standard input:3: "),
        ("--pipeline '+proj=ortho +ellps=GRS80'", "10 10\n170 10", "standard input:2: "),
    ],
)
def test_refused(geoconv, tmp_path, options, given, cause):
    assert cause in transform(geoconv, options + " - out.txt", given + "\n", status=1).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["transform " + GEOID, "lla2ecef --geoid egm96"])
def test_a_missing_geoid_is_refused(geoconv, without_grids, command):
    done = geoconv(*command.split(), stdin="51.5 -0.12 0\n", env=without_grids, status=1)
    assert "egm96" in done.stderr and "projsync" in done.stderr and done.text == ""


@pytest.mark.parametrize(
    ("source", "target", "column", "given", "expected"),
    [  # 3937 US survey feet are 1200 m.
        ("2263+6360", "26918", "z", 3937, 1200),
        ("2263+6360", "4269", "z", 3937, 1200),
        ("2263+6360", "26918", "z_m", 1200, 1200),
        ("2263+6360", "2260", "z", 3937, 3937),
        ("2263+6360", "2260", "z_m", 1200, 1200),
        ("2263", "2260", "z_ft", 3937, 3937),
        ("2263", "2260 --height-unit us-ft", "z", 3937, 3937),
        ("2263", "2260", "z", 3937, 3937),
    ],
)
def test_the_unit_of_heights_in_a_2d_crs(geoconv, source, target, column, given, expected):
    options = f"--from EPSG:{source} --to EPSG:{target}"
    done = transform(geoconv, options, f"x,y,{column}\n984250,194000,{given}\n")
    assert done.text.endswith(f",{expected}.0000\n")


@pytest.mark.parametrize("target", ["EPSG:4326", "enu --origin first"])
def test_a_point_outside_every_area_draws_one_note(geoconv, target):
    options = f"--from EPSG:4230 --to {target}"
    assert "outside" not in transform(geoconv, options, "48 2 0\n40 -3 0\n").stderr
    assert transform(geoconv, options, "2 48 0\n-3 40 0\n").stderr.count("outside the area") == 1


@pytest.mark.parametrize(
    ("options", "advice"),
    [("--from 4326 --to EPSG:32632", "write EPSG:4326"), (UTM + " --geoid egm96", "+5773")],
)
def test_wrong_usage_says_what_to_write(geoconv, options, advice):
    assert advice in transform(geoconv, options, "55 12\n", status=2).stderr


def test_a_table_in_2d_draws_no_note(geoconv):
    assert transform(geoconv, UTM, "lat,lon,n\n55,12.5,3\n").stderr == ""


@pytest.mark.parametrize(
    ("source", "target", "least", "most"),
    [
        (4326, 27700, [50.5, -5, 0], [57, 1, 900]),
        (4326, 28992, [51, 3.5, 0], [53, 7, 90]),
        (31467, 25832, [5.3e6, 3.42e6, 0], [6e6, 3.58e6, 900]),
        (21781, 2056, [5.5e5, 1.3e5, 0], [7.5e5, 2.5e5, 3000]),
    ],
)
def test_datum_shifts_agree_with_cs2cs(convert, source, target, least, most):
    points = scattered(least, most)
    found = convert(f"transform --from EPSG:{source} --to EPSG:{target}", points)
    assert np.abs(found - cs2cs(f"EPSG:{source}", f"EPSG:{target}", points)).max() < 1e-5
    assert convert.report["engine"] == "kernel"


def test_epochs_agree_with_cs2cs(convert):
    points = scattered([-38, 115, 0, 1995], [-15, 150, 900, 2030])
    tolerance = [1e-10, 1e-10, 1e-5]
    found = convert(f"transform {PLATE} --columns 1,2,3,4", points)
    assert (np.abs(found[:, :3] - cs2cs("EPSG:7912", "EPSG:7843", points)) < tolerance).all()
    assert (found[:, 3] == points[:, 3]).all()
    points[:, 3] = 2005.5
    found = convert(f"transform {PLATE} --epoch 2005.5", points[:, :3])
    assert (np.abs(found - cs2cs("EPSG:7912", "EPSG:7843", points)) < tolerance).all()


def test_each_point_gets_the_operation_of_its_own_area(convert):
    points = scattered([37, -9, 0], [60, 25, 900])
    found = convert("transform --from EPSG:4230 --to EPSG:4326", points)
    assert np.abs(found - cs2cs("EPSG:4230", "EPSG:4326", points)).max() < 1e-10
    assert convert.report["operation"].count("; ") >= 3


def test_an_unknown_step_runs_in_proj(convert):
    pipeline = "+proj=robin +lon_0=10 +ellps=WGS84"
    points = scattered([-170, -80], [170, 80])
    found = convert(f"transform --pipeline '{pipeline}'", points)
    expected = pyproj.Transformer.from_pipeline(pipeline).transform(*points.T)
    assert np.abs(found.T - expected).max() < 1e-7
    assert convert.report["engine"] == "proj"


def test_the_operation_and_its_accuracy_are_told(geoconv, convert):
    options = "--from EPSG:4326 --to EPSG:28992"
    said = transform(geoconv, options + " -v", "52 5\n").stderr
    for part in ["engine: kernel", "Amersfoort to WGS 84", "+proj=sterea", "accuracy: 1 m"]:
        assert part in said
    convert("transform " + options, [[52.5, 5]])
    assert convert.report["accuracy_m"] == 1 and "RD New" in convert.report["operation_name"]


def test_a_wrong_value_ends_with_status_3(program, tmp_path):
    given = "10 12 5\n" * 500 + "11 12 5\n"
    env = {"PLANTED_AT": "11", "PLANTED_ERROR": "1e-3"}
    done = transform(program("tests/geoconv_planted"), UTM + " - out.txt", given, env=env, status=3)
    assert "input:501: wrong result" in done.stderr
    assert not list(tmp_path.iterdir())


def test_published_stations(convert, samples):
    table = np.loadtxt(samples / "points" / "natadjust_rvs_example.dat", usecols=range(2, 12))
    assert len(table) == 109
    grid, zones, packed, height, ecef = (
        table[:, :2],
        table[:, 2],
        table[:, 3:5],
        table[:, 6],
        table[:, 7:],
    )
    # Half of a last printed digit, and of one in each of X, Y and Z.
    of_ecef = 0.5e-4 * 3**0.5
    digits = np.rint(np.abs(packed) * 1e9)  # DD.MMSSsssss
    seconds = digits // 1e9 * 3600 + digits % 1e9 // 1e7 * 60 + digits % 1e7 / 1e5
    lla = convert("ecef2lla --ellipsoid GRS80", ecef)
    assert np.abs(lla[:, :2] * 3600 - np.sign(packed) * seconds).max() < 0.5e-5 + of_ecef / 22
    assert np.abs(lla[:, 2] - height).max() < 0.5e-4 + of_ecef
    for zone in np.unique(zones):
        found = convert(f"transform --from EPSG:7842 --to EPSG:78{zone:.0f}", ecef[zones == zone])
        # The table's northings are up to 0.24 mm from PROJ's too, in the far south.
        assert (np.abs(found[:, :2] - grid[zones == zone]) < [0.5e-4 + of_ecef, 2.4e-4]).all()


@pytest.mark.parametrize(
    ("code", "base", "lat", "lon"), [(2053, 4148, -26, 28), (5513, 4156, 50, 15)]
)
def test_westings_and_southings_are_named_so(geoconv, code, base, lat, lon):
    west, south = np.abs(pyproj.Transformer.from_crs(base, code).transform(lat, lon))[
        :: 1 if code == 2053 else -1
    ]
    there = transform(
        geoconv, f"--from EPSG:{base} --to EPSG:{code}", f"lat,lon\n{lat},{lon}\n"
    ).text
    assert there == f"westing,southing\n{west:.4f},{south:.4f}\n"
    options = f"--from EPSG:{code} --to EPSG:{base} -p 1"
    assert transform(geoconv, options, there).text == f"lat,lon\n{lat:.6f},{lon:.6f}\n"
    refusal = transform(geoconv, options, "easting,northing\n1,2\n", status=1).stderr
    assert "no column for the westing" in refusal


def test_a_polar_grid_keeps_its_northing(geoconv):
    done = transform(geoconv, "--from EPSG:4326 --to EPSG:32661", "lat,lon\n90,0\n")
    assert done.text == "easting,northing\n2000000.0000,2000000.0000\n"


@pytest.mark.parametrize("target", ["25832", "25832+5715"])
def test_depths_are_named_so(geoconv, target):
    options = f"--from EPSG:4258+5715 --to EPSG:{target}"
    done = transform(geoconv, options, "lat,lon,depth\n55,12.5,30\n")
    assert done.text == f"easting,northing,depth\n{EAST},{NORTH},30.0000\n"


@pytest.mark.parametrize(
    ("source", "target", "near", "far", "end"),
    [
        (25832, 4258, "500000 5500000", "500000 55000000", "source"),
        (4326, 28992, "52 5", "5 52", "target"),
        (2193, 4167, "5000000 1500000", "1500000 5000000", "source"),
        (4326, 3832, "0 -170", "0 0", "target"),  # Across the antimeridian.
        (4326, 3031, "-90 0", "-20 45", "target"),
        (4326, 5482, "-90 0", "-20 45", "target"),
        (4805, 31281, "47 28", "47 60", "target"),  # Longitudes from Ferro.
    ],
)
def test_a_point_far_outside_a_grid_draws_one_note(geoconv, source, target, near, far, end):
    options = f"--from EPSG:{source} --to EPSG:{target}"
    assert "outside" not in transform(geoconv, options, f"{near}\n").stderr
    said = transform(geoconv, options, f"{near}\n{far}\n{far}\n").stderr
    assert said.count("outside") == 1
    assert f"input:2: the point lies far outside the area of use of the {end} CRS" in said


@pytest.mark.parametrize(
    ("option", "epoch"), [("", 1995), ("--columns 1,2,3", 1995), ("--epoch 2030", 2030)]
)
def test_a_column_named_epoch(geoconv, option, epoch):
    done = transform(geoconv, f"{PLATE} {option}", "lat,lon,h,Epoch\n-30,140,0,1995\n")
    found = np.loadtxt(io.StringIO(done.text), delimiter=",", skiprows=1)
    expected = cs2cs("EPSG:7912", "EPSG:7843", np.array([[-30, 140, 0, epoch]]))[0]
    assert np.abs(found[:2] - expected[:2]).max() < 1e-9 and found[3] == 1995


def test_a_refusal_calls_no_crs_unknown(geoconv):
    options = "--from '+proj=longlat +ellps=bessel' --to '+proj=utm +zone=32 +ellps=intl'"
    said = transform(geoconv, options, "9 50\n", status=1).stderr
    assert "ballpark operation from the source CRS to the target CRS" in said


@pytest.mark.parametrize(
    ("name", "remark"), [("h", "taken as ellipsoidal"), ("h_msl", "left in their vertical datum")]
)
def test_the_summary_says_how_passing_heights_were_taken(geoconv, name, remark):
    arguments = ["transform", "-v", "--from", "EPSG:4258", "--to", "EPSG:25832"]
    assert f"heights {remark}" in geoconv(*arguments, stdin=f"lat,lon,{name}\n55,9,1\n").stderr


@pytest.mark.parametrize(("point", "alaskan"), [("35 -106 0", False), ("61 -150 0", True)])
def test_a_refusal_names_the_grid_for_the_points_region(geoconv, point, alaskan):
    message = geoconv("lla2ecef", "--from", "EPSG:4269+5703", stdin=point, status=1).stderr
    grid = message.split("needs the grid ")[1].split(",")[0]
    assert any(sign in grid for sign in ("_ak", "2012ba", "1999a", "2009a")) == alaskan, grid


def test_a_refusal_names_every_grid_that_the_operation_lacks(geoconv):
    refused = geoconv("lla2ecef", "--from", "EPSG:2991+6360", stdin="194480 259240 420", status=1)
    assert refused.stderr.count("projsync --file") > 1


def test_heights_that_may_be_feet_draw_a_note_where_they_pass_into_a_metric_crs(geoconv):
    arguments = ["transform", "--from", "EPSG:2992", "--to", "EPSG:4269"]
    done = geoconv(*arguments, stdin="637000 849000 411.19\n")
    assert done.text.endswith(" 411.1900\n") and "--height-unit" in done.stderr
