"""Vector files: geometries, attributes, layers and CRSs, read back by GDAL and checked by PROJ."""

import csv
import io
import re
import sqlite3
import zipfile

import numpy as np
import pyproj
import pytest
from osgeo import gdal, ogr, osr

TO_UTM = ("transform", "--to", "EPSG:32632")
RING = "9 50 1,10 50 2,10 51 3,9 50 1"
SHAPES = [
    "POINT Z (9 50 100)",
    "POINT (9 50)",
    "POINT ZM (9 50 100 7)",
    "LINESTRING M (9 50 7,10 51 8)",
    f"POLYGON Z (({RING}),(9.7 50.1 0,9.9 50.1 0,9.9 50.2 0,9.7 50.1 0))",
    "MULTIPOINT Z ((9 50 1),(10 51 2))",
    "COMPOUNDCURVE Z (CIRCULARSTRING Z (9 50 1,9.5 50.5 1,10 50 1),(10 50 1,9 50 1))",
    "MULTISURFACE Z (CURVEPOLYGON Z (CIRCULARSTRING Z (9 50 1,10 50 1,9 50 1)))",
    f"TIN Z ((({RING})))",
    f"POLYHEDRALSURFACE Z ((({RING})))",
    f"GEOMETRYCOLLECTION Z (POINT Z (9 50 1),MULTIPOLYGON Z ((({RING}))))",
    "POINT EMPTY",
    "POLYGON EMPTY",
    None,
]
GPX = """<?xml version="1.0"?>
<gpx version="1.1" creator="test" xmlns="http://www.topografix.com/GPX/1/1">
<trk><name>Ridge</name><trkseg>
<trkpt lat="50" lon="9"><ele>100.5</ele><time>2020-01-02T03:04:05Z</time></trkpt>
<trkpt lat="51" lon="10"><ele>200</ele><time>2020-01-02T03:04:06Z</time></trkpt>
</trkseg></trk></gpx>"""


def save(path, shapes, kind=ogr.wkbUnknown, *, name="marks", crs="EPSG:4326", fields=(), ids=None):
    """Adds a layer. Each field is a definition and a list of values."""
    drivers = {".shp": "ESRI Shapefile", ".fgb": "FlatGeobuf", ".geojsonl": "GeoJSONSeq"}
    driver = ogr.GetDriverByName(drivers.get(path.suffix, path.suffix[1:]))
    dataset = ogr.Open(str(path), 1) if path.exists() else driver.CreateDataSource(str(path))
    reference = osr.SpatialReference()
    reference.SetFromUserInput(crs)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    layer = dataset.CreateLayer(name, None if kind == ogr.wkbNone else reference, kind)
    for field, _ in fields:
        layer.CreateField(field)
    layer.StartTransaction()
    for i, shape in enumerate(shapes):
        feature = ogr.Feature(layer.GetLayerDefn())
        if shape:
            feature.SetGeometry(ogr.CreateGeometryFromWkt(shape))
        feature.SetFID(ids[i] if ids else -1)
        for j, (_, values) in enumerate(fields):
            feature[j] = values[i]
        layer.CreateFeature(feature)
    layer.CommitTransaction()
    return path


class Layer:
    def __init__(self, path, name=0):
        self.dataset = ogr.Open(str(path))
        self.layer = self.dataset.GetLayer(name)
        self.features = list(self.layer)
        self.crs = self.layer.GetSpatialRef()
        self.shapes = [f.geometry() and f.geometry().ExportToIsoWkt() for f in self.features]

    def values(self, field):
        return [feature[field] for feature in self.features]


def vertices(text):
    return [[float(n) for n in v.split()] for v in re.findall(r"-?\d[-\d.e ]*", text or "")]


def structure(text):
    return re.sub(r"\b(ZM|Z|M)\b|[-\d.e ]", "", text or "")


def expected(shape, target, source="EPSG:4979"):
    """The vertices of a geometry according to PROJ, with their M values."""
    transform = pyproj.Transformer.from_crs(source, target, always_xy=True).transform
    flat = " Z" not in (shape or "")
    rows = [[*v[:2], 0, *v[2:]] if flat else v for v in vertices(shape)]
    return [[*transform(*row[:3]), *row[3:]] for row in rows]


def assert_near(found, wanted, tolerance=1e-6):
    np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance)


def text_field(name, values):
    return ogr.FieldDefn(name, ogr.OFTString), values


def test_every_geometry_type_keeps_its_structure(geoconv, tmp_path):
    save(tmp_path / "in.gpkg", SHAPES)
    done = geoconv("lla2ecef", "in.gpkg", "out.gpkg")
    assert "taken as 0" in done.stderr
    out = Layer(tmp_path / "out.gpkg")
    assert out.crs.GetAuthorityCode(None) == "4978"
    for shape, found in zip(SHAPES, out.shapes, strict=True):
        assert structure(found) == structure(shape)
        assert_near(vertices(found), expected(shape, "EPSG:4978"))


def test_a_2d_transform_leaves_each_geometry_its_dimensions(geoconv, tmp_path):
    save(tmp_path / "in.gpkg", SHAPES[:4])
    geoconv(*TO_UTM, "in.gpkg", "out.gpkg")
    shapes = Layer(tmp_path / "out.gpkg").shapes
    assert [s.split("(")[0] for s in shapes] == [s.split("(")[0] for s in SHAPES[:4]]
    geoconv("lla2ecef", "--height", 30, "in.gpkg", "high.gpkg")
    found = Layer(tmp_path / "high.gpkg").shapes
    assert_near(vertices(found[1]), expected("POINT Z (9 50 30)", "EPSG:4978"))


@pytest.mark.parametrize("kind", [ogr.wkbPoint, ogr.wkbUnknown], ids=["rows", "features"])
def test_attributes_ids_and_layers_are_kept(geoconv, tmp_path, kind):
    path = tmp_path / "in.gpkg"
    name = 'it\'s "odd"; DROP TABLE x'
    code = ogr.FieldDefn("a \"b\" 'c' %s", ogr.OFTString)
    code.SetWidth(12)
    fields = [
        (code, ["Zürich", None]),
        (ogr.FieldDefn("big", ogr.OFTInteger64), [2**62 + 1, None]),
        (ogr.FieldDefn("real", ogr.OFTReal), [0.1 + 0.2, 1e-300]),
        (ogr.FieldDefn("when", ogr.OFTDateTime), ["2020-01-02T03:04:05.678Z", None]),
    ]
    save(path, ["POINT (9 50)", None], kind, name=name, fields=fields, ids=[5, 70])
    save(path, ["POINT (1e6 6e6)"], kind, name="web", crs="EPSG:3857")
    save(path, [None], ogr.wkbNone, name="notes", fields=[text_field("note", ["kept"])])
    dataset = gdal.OpenEx(str(path), gdal.OF_UPDATE)
    dataset.AddFieldDomain(ogr.CreateCodedFieldDomain("kinds", "", ogr.OFTString, 0, {"a": "A"}))
    field = ogr.FieldDefn("kind", ogr.OFTString)
    field.SetDomainName("kinds")
    dataset.GetLayer("web").CreateField(field)
    dataset.GetLayer("web").SetMetadataItem("OWNER", "survey")
    del dataset
    done = geoconv(*TO_UTM, "-v", "in.gpkg", "out.gpkg")
    assert ("SQLite is given" in done.stderr) == (kind == ogr.wkbPoint)
    before, after = Layer(path, name), Layer(tmp_path / "out.gpkg", name)
    assert [f.items() for f in after.features] == [f.items() for f in before.features]
    assert [f.GetFID() for f in after.features] == [5, 70]
    assert after.layer.schema[0].GetWidth() == 12
    assert after.shapes[1] is None
    web = Layer(tmp_path / "out.gpkg", "web")
    point = expected("POINT (1000000 6000000)", "EPSG:32632", "EPSG:3857")[0]
    assert_near(vertices(web.shapes[0]), [point[:2]])
    assert web.layer.schema[0].GetDomainName() == "kinds"
    assert web.layer.GetMetadataItem("OWNER") == "survey"
    assert Layer(tmp_path / "out.gpkg", "notes").values("note") == ["kept"]
    refusal = geoconv(*TO_UTM, "in.gpkg", "out.fgb", status=1).stderr
    assert "--layer" in refusal and "web" in refusal and name in refusal
    geoconv(*TO_UTM, "--layer", "web", "in.gpkg", "out.fgb")
    assert Layer(tmp_path / "out.fgb").shapes == web.shapes


@pytest.mark.parametrize("count", [1, 52, 3000])
def test_the_packed_index_is_sound_and_stays_so(geoconv, tmp_path, count):
    points = np.random.default_rng(count).uniform((8, 49), (10, 51), (count, 2))
    points[count // 2 :] = 9, 50
    points[count // 2 :] += np.random.default_rng(0).uniform(0, 1e-4, (count - count // 2, 2))
    shapes = [f"LINESTRING ({x} {y},{x + 1e-5} {y})" for x, y in points]
    save(tmp_path / "in.gpkg", [*shapes, None, "LINESTRING EMPTY"], ogr.wkbLineString)
    geoconv(*TO_UTM, "in.gpkg", "out.gpkg", env={"GEOKERNELS_BATCH": "20000"})
    dataset = ogr.Open(str(tmp_path / "out.gpkg"), 1)
    layer = dataset.GetLayer()
    assert layer.GetFeatureCount() == count + 2
    boxes = np.array([f.geometry().GetEnvelope() for f in layer if f.GetFID() <= count])
    least, most = boxes.min(axis=0), boxes.max(axis=0)
    assert_near(layer.GetExtent(), (least[0], most[1], least[2], most[3]))
    added = ogr.Feature(layer.GetLayerDefn())
    added.SetGeometry(ogr.CreateGeometryFromWkt("LINESTRING (0 0,1 1)"))
    layer.CreateFeature(added)
    del layer, dataset
    database = sqlite3.connect(tmp_path / "out.gpkg")
    assert database.execute("SELECT rtreecheck('rtree_marks_geom')").fetchall() == [("ok",)]
    index = np.array(database.execute("SELECT * FROM rtree_marks_geom ORDER BY id").fetchall())
    database.close()
    assert index[:, 0].tolist() == [*range(1, count + 1), count + 3]
    margins = (index[:-1, 1:] - boxes) * (-1, 1, -1, 1)
    assert margins.min() >= 0 and margins.max() < 2


@pytest.mark.parametrize("suffix", ["shp", "fgb", "geojson", "gml", "sqlite", "gdb", "shp.zip"])
def test_formats_keep_order_values_and_crs(geoconv, tmp_path, suffix):
    shapes = ["POINT Z (10 51 5)", "POINT Z (9 50 100.25)", "POINT Z (9.5 50.5 -3)"]
    names = ["Łódź", "b", "c"]
    save(tmp_path / "in.gpkg", shapes, ogr.wkbPoint25D, fields=[text_field("Name", names)])
    geoconv(*TO_UTM, "in.gpkg", f"out.{suffix}")
    geoconv("lla2ecef", f"out.{suffix}", "back.gpkg")
    back = Layer(tmp_path / "back.gpkg")
    assert back.values("Name") == names
    for shape, found in zip(shapes, back.shapes, strict=True):
        assert_near(vertices(found), expected(shape, "EPSG:4978"), 1e-4)


@pytest.mark.parametrize("suffix", ["geojson", "fgb"])
def test_geocentric_output_states_its_crs(geoconv, tmp_path, suffix):
    save(tmp_path / "in.gpkg", SHAPES[:1], ogr.wkbPoint25D)
    geoconv("lla2ecef", "in.gpkg", f"out.{suffix}")
    assert Layer(tmp_path / f"out.{suffix}").crs.IsGeocentric()


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("lla2ecef", "out.kml"),
        ("lla2ecef", "out.gpx"),
        ("lla2ecef", "out.shp"),
        ("transform --to EPSG:32632", "out.geojsonl"),
        ("transform --to EPSG:32632 --co RFC7946=YES", "out.geojson"),
        ("transform --to +proj=tmerc|+lon_0=9.1|+datum=WGS84", "out.geojson"),
        ("lla2enu --origin first", "out.geojson"),
    ],
)
def test_a_format_that_would_misstate_the_crs_is_refused(geoconv, tmp_path, command, output):
    save(tmp_path / "in.gpkg", SHAPES[:1], ogr.wkbPoint25D)
    words = [word.replace("|", " ") for word in command.split()]
    assert "misstate" in geoconv(*words, "in.gpkg", output, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.gpkg"]


def test_a_local_frame_is_not_called_geographic(geoconv, tmp_path):
    save(tmp_path / "in.gpkg", SHAPES[:1], ogr.wkbPoint25D)
    geoconv("lla2enu", "--origin", "50,9,0", "in.gpkg", "out.gpkg")
    out = Layer(tmp_path / "out.gpkg")
    assert out.crs.IsLocal()
    assert_near(vertices(out.shapes[0]), [[0, 0, 100]])
    geoconv("enu2lla", "--origin", "50,9,0", "out.gpkg", "back.geojsonl")
    assert_near(vertices(Layer(tmp_path / "back.geojsonl").shapes[0]), [[9, 50, 100]])


def test_what_a_driver_would_lose_is_refused(geoconv, tmp_path):
    save(tmp_path / "in.gpkg", SHAPES[:1], fields=[text_field("story", ["x" * 300])])
    assert "feature 1" in geoconv(*TO_UTM, "in.gpkg", "out.shp", status=1).stderr
    save(tmp_path / "high.gpkg", SHAPES[:1], fields=[text_field("name", "a")])
    assert "third coordinate" in geoconv(*TO_UTM, "high.gpkg", "out.mif", status=1).stderr
    assert "no such option" in geoconv(*TO_UTM, "--co", "A=B", "in.gpkg", "o.fgb", status=2).stderr
    assert not list(tmp_path.glob("o*"))


def test_a_shapefile_of_single_and_multiple_polygons(geoconv, tmp_path):
    parts = "((9 50,9 51,10 51,9 50)),((11 50,11 51,12 51,11 50))"
    save(tmp_path / "in.shp", ["POLYGON ((9 50,9 51,10 51,9 50))", f"MULTIPOLYGON ({parts})"])
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for suffix in "shp", "shx", "dbf", "prj":
            archive.write(tmp_path / f"in.{suffix}", f"in.{suffix}")
    for output in "out.fgb", "out.gpkg":
        geoconv(*TO_UTM, "in.zip", output)
        assert [structure(shape) for shape in Layer(tmp_path / output).shapes] == [
            "MULTIPOLYGON(((,,,)))",
            "MULTIPOLYGON(((,,,)),((,,,)))",
        ]
    rows = list(csv.reader(io.StringIO(geoconv(*TO_UTM, "in.shp").text)))
    assert rows[0][:5] == ["easting", "northing", "feature", "part", "ring"]
    assert [row[2:5] for row in rows[1::4]] == [["0", "1", "1"], ["1", "1", "1"], ["1", "2", "1"]]


def test_gpx_elevations_are_heights_both_ways(geoconv, tmp_path):
    (tmp_path / "in.gpx").write_text(GPX)
    first = next(csv.DictReader(io.StringIO(geoconv("lla2ecef", "in.gpx").text)))
    wanted = expected("POINT Z (9 50 100.5)", "EPSG:4978")[0]
    assert_near([float(first[axis]) for axis in "xyz"], wanted, 1e-4)
    assert first["time"] == "2020-01-02T03:04:05Z" and "ele" not in first
    geoconv("transform", "--to", "EPSG:4979", "--height-unit", "ft", "in.gpx", "out.gpx")
    points = Layer(tmp_path / "out.gpx", "track_points")
    assert_near(points.values("ele"), [100.5 * 0.3048, 200 * 0.3048])
    assert points.values("time")[1] == "2020/01/02 03:04:06+00"
    assert Layer(tmp_path / "out.gpx", "tracks").values("name") == ["Ridge"]


def test_text_becomes_points_and_streams_work(geoconv, tmp_path):
    text = "lat,lon,h,fid,geom\n50,9,100,A,x\n,,,A,y\n"
    (tmp_path / "out.gpkg").write_bytes(geoconv("lla2ecef", "-f", "GPKG", stdin=text).stdout)
    out = Layer(tmp_path / "out.gpkg")
    assert_near(vertices(out.shapes[0]), expected(SHAPES[0], "EPSG:4978"))
    assert out.shapes[1] is None
    assert (out.values("fid"), out.values("geom")) == (["A", "A"], ["x", "y"])
    done = geoconv("ecef2lla", "-f", "GeoJSON", stdin=(tmp_path / "out.gpkg").read_bytes())
    assert geoconv("lla2ecef", stdin=done.stdout).text == geoconv("lla2ecef", stdin=text).text


@pytest.mark.parametrize("kind", [ogr.wkbLineString, ogr.wkbUnknown], ids=["rows", "features"])
def test_a_bad_vertex_spoils_its_whole_feature(geoconv, tmp_path, kind):
    shapes = [f"LINESTRING (9 50,9 {latitude})" for latitude in (51, 95, 52)]
    save(tmp_path / "in.gpkg", shapes, kind, fields=[text_field("name", "abc")])
    refusal = geoconv("lla2ecef", "in.gpkg", "out.gpkg", status=1).stderr
    assert "in.gpkg, layer marks, feature 2: " in refusal
    geoconv("lla2ecef", "--on-error", "keep", "in.gpkg", "keep.gpkg")
    assert [bool(shape) for shape in Layer(tmp_path / "keep.gpkg").shapes] == [True, False, True]
    geoconv("lla2ecef", "--on-error", "skip", "in.gpkg", "skip.gpkg")
    skipped = Layer(tmp_path / "skip.gpkg")
    assert skipped.values("name") == ["a", "c"]
    assert_near(vertices(skipped.shapes[1]), expected(shapes[2], "EPSG:4978"))


@pytest.mark.parametrize("name", ["in.gpkg", "in.fgb", "in.shp", "in.dbf", "in.geojsonl"])
def test_an_input_cut_short_fails(geoconv, tmp_path, name):
    main = name.replace("dbf", "shp")
    fields = [text_field("name", ["x" * 50] * 999)]
    save(tmp_path / main, ["POINT (9 50)"] * 999, ogr.wkbPoint, fields=fields)
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 3 // 4])
    for output in {"out.gpkg", main.replace("in", "out").replace("geojsonl", "fgb")}:
        assert main in geoconv(*TO_UTM, main, output, status=1).stderr
        assert not (tmp_path / output).exists()


def test_several_geometry_fields(geoconv, tmp_path):
    dataset = ogr.GetDriverByName("SQLite").CreateDataSource(str(tmp_path / "in.sqlite"))
    layer = dataset.CreateLayer("marks", geom_type=ogr.wkbNone)
    for name in "a", "b":
        layer.CreateGeomField(ogr.GeomFieldDefn(name, ogr.wkbPoint25D))
    feature = ogr.Feature(layer.GetLayerDefn())
    shapes = ["POINT Z (9 50 1)", "POINT Z (10 51 2)"]
    for i, shape in enumerate(shapes):
        feature.SetGeomField(i, ogr.CreateGeometryFromWkt(shape))
    layer.CreateFeature(feature)
    del layer, dataset
    geoconv("lla2ecef", "in.sqlite", "out.sqlite")
    out = Layer(tmp_path / "out.sqlite")
    found = out.features[0].GetGeomFieldRef("b")
    assert_near(found.GetPoints(), expected(shapes[1], "EPSG:4978"))
    assert "one geometry" in geoconv("lla2ecef", "in.sqlite", "out.gpkg", status=1).stderr


def test_a_shapefile_keeps_its_table_and_loses_its_stale_index(geoconv, tmp_path):
    shapes = [f"POINT (9 5{i})" for i in range(4)]
    save(tmp_path / "in.shp", shapes, ogr.wkbPoint, fields=[text_field("name", "abcd")])
    dataset = gdal.OpenEx(str(tmp_path / "in.shp"), gdal.OF_UPDATE, open_options=["AUTO_REPACK=NO"])
    dataset.GetLayer().DeleteFeature(1)
    dataset.GetLayer().DeleteFeature(3)
    del dataset
    for stale in "out.shp", "out.qix", "out.cpg":
        (tmp_path / stale).write_text("old")
    geoconv(*TO_UTM, "--overwrite", "in.shp", "out.shp")
    assert sorted(p.suffix for p in tmp_path.glob("out.*")) == [".dbf", ".prj", ".shp", ".shx"]
    assert (tmp_path / "out.dbf").read_bytes() == (tmp_path / "in.dbf").read_bytes()
    out = Layer(tmp_path / "out.shp")
    assert out.values("name") == ["a", "c"]
    assert_near(vertices(out.shapes[1])[0], expected(shapes[2], "EPSG:32632")[0][:2])


def test_a_shapefile_in_an_unstated_encoding_is_not_garbled(geoconv, tmp_path):
    save(tmp_path / "in.shp", ["POINT (9 50)"], ogr.wkbPoint, fields=[text_field("name", ["ü"])])
    table = bytearray((tmp_path / "in.dbf").read_bytes())
    table[29] = 0  # The code page.
    (tmp_path / "in.dbf").write_bytes(table)
    assert "--encoding" in geoconv(*TO_UTM, "in.shp", "out.gpkg", status=1).stderr
    geoconv(*TO_UTM, "--encoding", "CP1252", "in.shp", "out.gpkg")
    assert Layer(tmp_path / "out.gpkg").values("name") == ["ü"]
    (tmp_path / "in.vrt").write_text(
        '<OGRVRTDataSource><OGRVRTLayer name="in"><SrcDataSource>in.shp</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    for arguments in (
        ("--encoding", "CP1252", "in.shp"),
        ("--encoding", "CP1252", "in.vrt"),
        ("--config", "SHAPE_ENCODING=CP1252", "in.shp"),
    ):
        geoconv(*TO_UTM, "--overwrite", *arguments, "out.shp")
        assert Layer(tmp_path / "out.shp").values("name") == ["ü"]


@pytest.mark.parametrize("suffix", ["gpx", "kml", "geojson.gz"])
def test_a_table_of_points_survives_formats_in_wgs_84(geoconv, suffix):
    text = "lat,lon,h,Name\n50.123456789,9.000000001,100.1234,a<b\n"
    geoconv("transform", "--from", "EPSG:4979", "--to", "EPSG:4979", "-", f"o.{suffix}", stdin=text)
    header, row = csv.reader(
        io.StringIO(geoconv("transform", "--to", "EPSG:4979", f"o.{suffix}").text)
    )
    assert row[:3] == ["50.123456789", "9.000000001", "100.1234"]
    assert "a<b" in row and "part" not in header


@pytest.mark.parametrize("suffix", ["shp", "gpkg"])
def test_a_measured_shapefile_gains_heights(geoconv, tmp_path, suffix):
    shape = "LINESTRING M (9 50 7,10 51 8)"
    fields = [(ogr.FieldDefn("day", ogr.OFTDate), ["2020-01-02"]), text_field("none", [None])]
    save(tmp_path / "in.shp", [shape], ogr.wkbLineStringM, fields=fields)
    geoconv(*TO_UTM, "--height", 0, "in.shp", f"out.{suffix}")
    out = Layer(tmp_path / f"out.{suffix}")
    assert_near(vertices(out.shapes[0]), expected(shape, "EPSG:32632"))
    assert out.features[0].items() == {"day": "2020/01/02", "none": None}


def test_the_epoch_is_written_and_read(geoconv, tmp_path):
    save(tmp_path / "in.gpkg", SHAPES[:1], ogr.wkbPoint25D, crs="EPSG:7912")
    geoconv("transform", "--to", "EPSG:7789", "--epoch", 2020.5, "in.gpkg", "out.gpkg")
    assert Layer(tmp_path / "out.gpkg").crs.GetCoordinateEpoch() == 2020.5
    geoconv("transform", "--to", "EPSG:7930", "out.gpkg", "etrf.gpkg")
    wanted = pyproj.Transformer.from_crs(7912, 7930).transform(50, 9, 100, 2020.5)
    assert_near(vertices(Layer(tmp_path / "etrf.gpkg").shapes[0]), [wanted[:3]], 1e-4)
