"""KML's heights above sea level, and the types of its attributes."""

import zipfile
from xml.etree import ElementTree

import numpy as np
import pyproj
import pytest
from osgeo import ogr

TO_WGS_84 = ("transform", "--to", "EPSG:4326")
ABSOLUTE = "<altitudeMode>absolute</altitudeMode>"
POINT = f"<Point>{ABSOLUTE}<coordinates>9,50,100</coordinates></Point>"
SHAPES = {
    "point": POINT,
    "several": f"<MultiGeometry>{POINT}</MultiGeometry>",
    "track": f"<gx:Track>{ABSOLUTE}<when>2024-01-01T00:00:00Z</when><when>2024-01-01T00:00:01Z"
    "</when><gx:coord>9 50 100</gx:coord><gx:coord>9 50 100</gx:coord></gx:Track>",
}


def save_kml(path, *shapes):
    path.write_text(
        '<?xml version="1.0"?><kml xmlns="http://www.opengis.net/kml/2.2" '
        'xmlns:gx="http://www.google.com/kml/ext/2.2"><Document>'
        + "".join(f"<Placemark>{shape}</Placemark>" for shape in shapes)
        + "</Document></kml>"
    )


def first_row(done):
    return [float(cell) for cell in done.text.splitlines()[1].split(",")[:3]]


def from_sea_level(crs):
    transformer = pyproj.Transformer.from_crs("EPSG:4326+5773", crs, always_xy=True)
    return transformer.transform(9, 50, 100)


@pytest.mark.parametrize("shape", SHAPES)
def test_absolute_heights_are_above_sea_level(geoconv, tmp_path, shape):
    save_kml(tmp_path / "in.kml", SHAPES[shape])
    found = first_row(geoconv("lla2ecef", "in.kml"))
    np.testing.assert_allclose(found, from_sea_level("EPSG:4978"), rtol=0, atol=1e-3)
    ellipsoidal = first_row(geoconv("lla2ecef", "--from", "EPSG:4979", "in.kml"))
    assert np.linalg.norm(np.subtract(found, ellipsoidal)) == pytest.approx(48, abs=1)


def test_a_zipped_track_is_above_sea_level_too(geoconv, tmp_path):
    save_kml(tmp_path / "doc.kml", SHAPES["track"])
    with zipfile.ZipFile(tmp_path / "in.kmz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "doc.kml", "doc.kml")
    found = first_row(geoconv("lla2ecef", "in.kmz"))
    np.testing.assert_allclose(found, from_sea_level("EPSG:4978"), rtol=0, atol=1e-3)


@pytest.mark.parametrize(
    ("crs", "mode"), [("4326", "absolute"), ("4326+5773", "absolute"), ("4979", None)]
)
def test_heights_stay_absolute_only_while_above_sea_level(geoconv, tmp_path, crs, mode):
    save_kml(tmp_path / "in.kml", POINT)
    done = geoconv("transform", "--to", f"EPSG:{crs}", "in.kml", "out.kml")
    assert bool(done.stderr) == (mode is None)
    out = ElementTree.parse(tmp_path / "out.kml")
    assert out.findtext(".//{*}altitudeMode") == mode
    height = float(out.findtext(".//{*}coordinates").split(",")[2])
    assert height == pytest.approx(100 if mode else from_sea_level("EPSG:4979")[2], abs=1e-3)


def test_placemarks_become_waypoints(geoconv, tmp_path):
    save_kml(tmp_path / "in.kml", POINT)
    geoconv(*TO_WGS_84, "in.kml", "out.gpx")
    assert float(ElementTree.parse(tmp_path / "out.gpx").findtext("{*}wpt/{*}ele")) == 100


def test_the_geoid_is_not_added_to_heights_above_the_ground(geoconv, tmp_path):
    save_kml(tmp_path / "in.kml", POINT.replace("absolute", "relativeToGround"), POINT)
    done = geoconv("transform", "--to", "EPSG:4979", "in.kml", "out.kml", status=1)
    assert "above the ground" in done.stderr
    geoconv(*TO_WGS_84, "in.kml", "out.kml")


@pytest.mark.parametrize("wrapper", ["{}", "<gx:MultiTrack>{}</gx:MultiTrack>"])
def test_a_track_above_the_ground_is_refused_too(geoconv, tmp_path, wrapper):
    track = SHAPES["track"].replace("absolute", "relativeToGround")
    save_kml(tmp_path / "in.kml", wrapper.format(track))
    assert "above the ground" in geoconv("lla2ecef", "in.kml", status=1).stderr
    geoconv("lla2ecef", "--from", "EPSG:4979", "in.kml")
    geoconv(*TO_WGS_84, "in.kml", "out.gpkg")


@pytest.mark.parametrize("suffix", ["kml", "kmz"])
def test_each_layer_keeps_its_attributes_and_their_types(geoconv, tmp_path, suffix):
    layers = {
        "zinc": {"a count": 7, "text": '<Data name="x">\n <value>&</value>\n</Data>'},
        "bare": {},
        "alum": {"real": 0.25, "empty": "", "word": "Ærø"},
    }
    types = {int: ogr.OFTInteger, float: ogr.OFTReal, str: ogr.OFTString}
    source = ogr.GetDriverByName("GPKG").CreateDataSource(str(tmp_path / "in.gpkg"))
    for name, values in layers.items():
        layer = source.CreateLayer(name, geom_type=ogr.wkbPoint)
        for key, value in values.items():
            layer.CreateField(ogr.FieldDefn(key, types[type(value)]))
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometry(ogr.CreateGeometryFromWkt("POINT (9 50)"))
        for key, value in values.items():
            feature[key] = value
        layer.CreateFeature(feature)
    del feature, layer, source
    geoconv(*TO_WGS_84, "--from", "EPSG:4326", "in.gpkg", f"out.{suffix}")
    out = ogr.Open(str(tmp_path / f"out.{suffix}"))
    for name, values in layers.items():
        feature = out.GetLayerByName(name).GetNextFeature()
        assert {key: feature[key] or "" for key in values} == values
    assert {path.name for path in tmp_path.iterdir()} == {"in.gpkg", f"out.{suffix}"}
    if suffix == "kmz":
        assert zipfile.ZipFile(tmp_path / "out.kmz").namelist()[0] == "doc.kml"
