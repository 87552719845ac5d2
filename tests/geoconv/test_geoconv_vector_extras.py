"""What vector files hold besides geometries and attributes, and what GDAL alone would lose."""

import json
import sqlite3
import zipfile
from xml.etree import ElementTree

import pytest
from osgeo import gdal, ogr

TO_UTM = ("transform", "--to", "EPSG:32632")
TO_WGS_84 = ("transform", "--to", "EPSG:4979")
GPX = """<?xml version="1.0"?>
<gpx version="1.1" creator="watch" xmlns="http://www.topografix.com/GPX/1/1" xmlns:x="urn:watch">
<metadata><name>Trip</name><bounds minlat="0" minlon="0" maxlat="1" maxlon="1"/></metadata>
<trk><name>Ridge</name><desc>Up &amp; over Ærø</desc><trkseg>
<trkpt lat="50" lon="9"><ele>100</ele><extensions>
<x:TrackPointExtension><x:hr>120</x:hr></x:TrackPointExtension></extensions></trkpt>
<trkpt lat="51" lon="10"><name>Top</name></trkpt>
</trkseg></trk></gpx>"""
KML = """<?xml version="1.0"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document>
<Style id="s"><LineStyle><color>ff0000ff</color></LineStyle></Style>
<Placemark><styleUrl>#s</styleUrl><LineString><altitudeMode>relativeToGround</altitudeMode>
<coordinates>9,50,10 9.1,50,10</coordinates></LineString></Placemark></Document></kml>"""


def save_geojson(path, geometry, ids=(0,)):
    features = [{"type": "Feature", "id": i, "properties": {}, "geometry": geometry} for i in ids]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def save_grid(path, driver):
    grid = gdal.GetDriverByName("MEM").Create("", 2, 2, 1, gdal.GDT_Float32)
    grid.SetGeoTransform([9, 0.1, 0, 50, 0, -0.1])
    grid.SetProjection("EPSG:4326")
    grid.GetRasterBand(1).Fill(7)
    gdal.GetDriverByName(driver).CreateCopy(str(path), grid)


def test_gpx_keeps_its_whole_document(geoconv, tmp_path):
    (tmp_path / "in.gpx").write_text(GPX, encoding="utf-8")
    done = geoconv(*TO_WGS_84, "--height-unit", "ft", "--height", "10", "in.gpx", "out.gpx")
    assert not done.stderr
    out = ElementTree.parse(tmp_path / "out.gpx")
    assert out.findtext("{*}metadata/{*}name") == "Trip"
    assert float(out.find(".//{*}bounds").get("maxlat")) == 51
    assert out.findtext("{*}trk/{*}desc") == "Up & over Ærø"
    assert out.findtext(".//{urn:watch}hr") == "120"
    heights = [float(point[0].text) for point in out.findall(".//{*}trkpt")]
    assert heights == pytest.approx([30.48, 3.048])


def test_a_heart_rate_reaches_a_table(geoconv, tmp_path):
    (tmp_path / "in.gpx").write_text(GPX, encoding="utf-8")
    done = geoconv("lla2ecef", "in.gpx")
    assert "<x:hr>120</x:hr>" in done.text and "incompletely" not in done.stderr


def test_kml_keeps_styles_and_heights_above_the_ground(geoconv, tmp_path):
    (tmp_path / "in.kml").write_text(KML)
    assert "above the ground" in geoconv("lla2ecef", "in.kml", status=1).stderr
    geoconv("lla2ecef", "--from", "EPSG:4979", "in.kml")
    geoconv(*TO_WGS_84, "in.kml", "out.kml")
    out = ElementTree.parse(tmp_path / "out.kml")
    assert out.findtext(".//{*}Style[@id='s']//{*}color") == "ff0000ff"
    assert out.findtext(".//{*}altitudeMode") == "relativeToGround"


@pytest.mark.parametrize("ids", [[0, 1, 77], ["way/1", "way/2"]])
def test_geojson_ids_stay_members_of_their_features(geoconv, tmp_path, ids):
    save_geojson(tmp_path / "in.geojson", {"type": "Point", "coordinates": [9, 50]}, ids)
    geoconv(*TO_UTM, "in.geojson", "out.geojson")
    features = json.loads((tmp_path / "out.geojson").read_text())["features"]
    assert [feature.get("id") for feature in features] == ids
    assert not any(feature["properties"] for feature in features)


def test_a_polygon_keeps_its_heights_in_dxf(geoconv, tmp_path):
    ring = [[9, 50, 1], [9.1, 50, 5], [9.1, 50.1, 2], [9, 50.1, 9], [9, 50, 1]]
    save_geojson(tmp_path / "in.geojson", {"type": "Polygon", "coordinates": [ring]})
    geoconv(*TO_UTM, "in.geojson", "out.dxf")
    dataset = ogr.Open(str(tmp_path / "out.dxf"))
    feature = dataset.GetLayer(0).GetNextFeature()
    assert [point[2] for point in feature.geometry().GetPoints()] == [1, 5, 2, 9, 1]


def test_a_flat_polygon_stays_one_in_dxf_after_a_file_with_heights(geoconv, tmp_path):
    ring = [[9, 50], [9.1, 50], [9.1, 50.1], [9, 50]]
    for name, points in ("a", [[*point, 7] for point in ring]), ("b", ring):
        save_geojson(tmp_path / f"{name}.geojson", {"type": "Polygon", "coordinates": [points]})
    geoconv(*TO_UTM, "-j1", "-f", "DXF", "--out-dir", "out", "a.geojson", "b.geojson")
    for name, shape in ("a", "LINESTRING"), ("b", "POLYGON"):
        dataset = ogr.Open(str(tmp_path / f"out/{name}.dxf"))
        feature = dataset.GetLayer(0).GetNextFeature()
        assert feature.geometry().GetGeometryName() == shape


def test_what_a_geopackage_leaves_behind_is_noted(geoconv, tmp_path):
    path = tmp_path / "in.gpkg"
    save_grid(path, "GPKG")
    dataset = gdal.OpenEx(str(path), gdal.OF_UPDATE | gdal.OF_VECTOR | gdal.OF_RASTER)
    dataset.CreateLayer("remarks", None, ogr.wkbNone)
    dataset = None
    assert len(geoconv("lla2ecef", "in.gpkg").text.splitlines()) == 5  # A table hides no grid.
    dataset = gdal.OpenEx(str(path), gdal.OF_UPDATE | gdal.OF_VECTOR | gdal.OF_RASTER)
    dataset.CreateLayer("marks", gdal.Open(str(path)).GetSpatialRef(), ogr.wkbPoint)
    dataset = None
    database = sqlite3.connect(path)
    database.execute("ALTER TABLE remarks ADD mark INTEGER REFERENCES marks(fid)")
    database.close()
    notes = geoconv(*TO_UTM, "in.gpkg", "out.gpkg").stderr
    assert "rasters are left out" in notes and "relationship marks_remarks" in notes


def test_a_grid_becomes_kml_points_and_no_picture(geoconv, tmp_path):
    save_grid(tmp_path / "in.tif", "GTiff")
    assert "a .tif for three" in geoconv("lla2ecef", "in.tif", "out.vrt", status=1).stderr
    geoconv(*TO_WGS_84, "in.tif", "out.kmz")
    dataset = ogr.Open(str(tmp_path / "out.kmz"))
    assert [feature.geometry().GetZ() for feature in dataset.GetLayer(0)] == [7] * 4


def test_a_geopackage_of_version_1_4_may_be_piped(geoconv, tmp_path):
    save_geojson(tmp_path / "in.geojson", {"type": "Point", "coordinates": [9, 0]})
    gdal.VectorTranslate(str(tmp_path / "in.gpkg"), str(tmp_path / "in.geojson"))
    database = sqlite3.connect(tmp_path / "in.gpkg")
    database.execute("PRAGMA user_version = 10400")
    database.close()
    geoconv(*TO_UTM, "-", "out.gpkg", stdin=(tmp_path / "in.gpkg").read_bytes())
    dataset = ogr.Open(str(tmp_path / "out.gpkg"))
    assert [round(feature.geometry().GetX()) for feature in dataset.GetLayer(0)] == [500000]


def test_a_property_named_like_the_id_leaves_it_alone(geoconv):
    point = {"type": "Point", "coordinates": [9, 50]}
    feature = {"type": "Feature", "id": 5, "properties": {"ID": "k"}, "geometry": point}
    text = json.dumps({"type": "FeatureCollection", "features": [feature]})
    (found,) = json.loads(geoconv(*TO_UTM, "-f", "GeoJSON", stdin=text).text)["features"]
    assert (found["id"], found["properties"]) == (5, {"ID": "k"})


POINT = {"type": "Point", "coordinates": [9, 50, 100]}


def save_features(path, *members, **collection):
    features = [{"type": "Feature", "properties": {}, "geometry": POINT, **m} for m in members]
    path.write_text(json.dumps({"type": "FeatureCollection", **collection, "features": features}))


@pytest.mark.parametrize("suffix", ["gpkg", "sqlite"])
@pytest.mark.parametrize("ids", [[1, None, 0, None], [None, 0], [7, 7]])
def test_geojson_ids_that_clash_become_an_attribute(geoconv, tmp_path, suffix, ids):
    save_features(tmp_path / "in.geojson", *({} if i is None else {"id": i} for i in ids))
    geoconv(*TO_UTM, "in.geojson", f"out.{suffix}")
    rows = sqlite3.connect(tmp_path / f"out.{suffix}").execute('SELECT id FROM "in"')
    assert [row[0] for row in rows] == ids


def test_geojson_keeps_foreign_members_but_no_stale_ones(geoconv, tmp_path):
    stale = {"crs": {"type": "name", "properties": {"name": "EPSG:4326"}}, "bbox": [9, 50, 9, 50]}
    first = {"id": "a", "title": {"crs": 'a,"}'}, **stale, "geometry": {**stale, **POINT, "by": 1}}
    save_features(tmp_path / "in.geojson", first, {}, licence="CC0", **stale)
    geoconv(*TO_UTM, "in.geojson", "out.geojson")
    out = json.loads((tmp_path / "out.geojson").read_text())
    one, other = out["features"]
    assert (out["licence"], one["title"], one["geometry"]["by"]) == ("CC0", first["title"], 1)
    assert one["id"] == "a" and "id" not in other and not one["properties"]
    assert "4326" not in json.dumps(out)
    for part in out, one, one["geometry"]:
        assert part.get("bbox", [500000])[0] == pytest.approx(500000)


def test_kml_heights_are_absolute_only_above_sea_level(geoconv, tmp_path):
    save_features(tmp_path / "in.geojson", {})
    assert "on the ground" in geoconv(*TO_WGS_84, "in.geojson", "ellipsoid.kml").stderr
    assert "altitudeMode" not in (tmp_path / "ellipsoid.kml").read_text()
    sea = ("transform", "--from", "EPSG:4326+5773", "--to", "EPSG:4326+5773")
    assert "on the ground" not in geoconv(*sea, "in.geojson", "sea.kml").stderr
    out = ElementTree.parse(tmp_path / "sea.kml")
    assert out.findtext(".//{*}Point/{*}altitudeMode") == "absolute"


@pytest.mark.parametrize(
    ("suffix", "value", "note"),
    [("gmt", None, "null"), *((s, 0.1 + 0.2, "15 digits") for s in ("gml", "kml", "gpx"))],
)
def test_a_changed_value_is_noted(geoconv, tmp_path, suffix, value, note):
    for second in value, 0.3:
        save_features(tmp_path / "in.geojson", *({"properties": {"r": r}} for r in (0.1, second)))
        done = geoconv(*TO_WGS_84, "in.geojson", f"out{second}.{suffix}")
        assert (note in done.stderr) == (second == value)


def test_a_shapefile_without_its_table_is_noted(geoconv, tmp_path):
    save_features(tmp_path / "in.geojson", {})
    geoconv(*TO_UTM, "in.geojson", "in.shp")
    assert ".dbf" not in geoconv("lla2ecef", "in.geojson").stderr
    assert ".dbf" not in geoconv(*TO_WGS_84, "in.shp", "whole.gpkg").stderr
    (tmp_path / "in.dbf").unlink()
    assert ".dbf is missing" in geoconv(*TO_WGS_84, "in.shp", "out.gpkg").stderr


def test_gpx_layers_out_of_order_get_advice(geoconv, tmp_path):
    route = '<rte><rtept lat="1" lon="2"/><rtept lat="1" lon="3"/></rte><trk>'
    (tmp_path / "in.gpx").write_text(GPX.replace("<trk>", route), encoding="utf-8")
    geoconv(*TO_WGS_84, "in.gpx", "all.gpkg")
    assert "--layer" in geoconv(*TO_WGS_84, "all.gpkg", "out.gpx", status=1).stderr
    geoconv(*TO_WGS_84, "--layer", "track_points", "all.gpkg", "out.gpx")


def test_kmz_takes_a_layer_name_outside_ascii(geoconv, tmp_path):
    save_features(tmp_path / "in.geojson", {}, name="Höhe é")
    geoconv(*TO_WGS_84, "in.geojson", "out.kmz")
    with zipfile.ZipFile(tmp_path / "out.kmz") as out:
        assert any("<name>Höhe é</name>" in out.read(name).decode() for name in out.namelist())


def test_netcdf_dates_read_back(geoconv, tmp_path):
    dates = {"day": "2020-01-02", "at": "2020-01-02T03:04:05Z"}
    save_features(tmp_path / "in.geojson", {"properties": dates})
    geoconv(*TO_WGS_84, "in.geojson", "out.nc")
    geoconv(*TO_WGS_84, "out.nc", "back.geojson")
    assert json.loads((tmp_path / "back.geojson").read_text())["features"][0]["properties"] == dates


@pytest.mark.parametrize("suffix", ["png", "grd", "bil", "pdf"])
def test_a_format_that_cannot_hold_a_grid_gets_advice(geoconv, tmp_path, suffix):
    save_grid(tmp_path / "in.tif", "GTiff")
    assert "write a ." in geoconv("lla2ecef", "in.tif", f"out.{suffix}", status=1).stderr


@pytest.mark.parametrize(
    "ids",
    [
        [{"id": 1, "properties": {"id": 1}}, {"id": 2, "properties": {"id": 9}}],
        [{"id": "a", "properties": {}}, {"id": 3, "properties": {}}],
        [{"id": "a", "properties": {"id": "b"}}, {"properties": {"id": "c"}}],
    ],
)
def test_geojson_ids_stay_members_or_properties(geoconv, tmp_path, ids):
    save_features(tmp_path / "in.geojson", *ids)
    geoconv(*TO_UTM, "in.geojson", "out.geojson")
    out = json.loads((tmp_path / "out.geojson").read_text())["features"]
    assert [{key: one[key] for key in ("id", "properties") if key in one} for one in out] == ids
