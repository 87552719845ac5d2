"""Text written from another kind of file."""

import csv
import io
import json

import numpy as np
import pytest


def array(*rows):
    stream = io.BytesIO()
    np.save(stream, np.array(rows, float))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("arguments", "separator"),
    [
        (["a.csv"], ","),
        (["a.TSV"], "\t"),
        (["a", "-f", "tsv"], "\t"),
        (["a.tsv", "--delimiter", ";"], ";"),
    ],
)
def test_separator(geoconv, tmp_path, arguments, separator):
    geoconv("ecef2lla", "-p", 1, "-", *arguments, stdin=array([6378136, 0, 0]))
    expected = "lat,lon,h\n0.000000,0.000000,-1.0\n".replace(",", separator)
    assert (tmp_path / arguments[0]).read_text() == expected


def test_empty_and_bad_points(geoconv):
    points = array([np.nan] * 3, [91, 0, 0], [0, 0, 0])

    def lines(*options):
        return geoconv("lla2ecef", "-p", 0, "--on-error", *options, stdin=points).text.splitlines()

    assert lines("keep") == ["x,y,z", ",,", ",,", "6378137,0,0"]
    assert lines("skip", "--delimiter", " ") == ["x y z", '"" "" ""', "6378137 0 0"]


def test_append_leaves_the_results_their_names(geoconv):
    done = geoconv("ecef2lla", "--append", "-p", "full", stdin=array([6378138, 0, 0]))
    assert done.text.splitlines()[0] == "source_x,source_y,source_z,lat,lon,h"
    values = np.loadtxt(io.StringIO(done.text), delimiter=",", skiprows=1)
    np.testing.assert_allclose(values, [6378138, 0, 0, 0, 0, 1], rtol=0, atol=1e-8)


def test_an_azimuth_never_rounds_to_the_full_circle(geoconv):
    done = geoconv("enu2aer", "-p", 0, stdin=array([-1e-9, 5, 0]))
    assert done.text == "az,el,range\n0.00000,0.00000,5\n"


def test_encoding(geoconv):
    points = array([0, 0, 0], [0, 0, 1])
    options = "lla2ecef", "-p", 0, "--encoding", "UTF-16"
    done = geoconv(*options, stdin=points, env={"GEOKERNELS_BATCH": "24"})
    assert done.stdout.decode("utf-16") == "x,y,z\n6378137,0,0\n6378138,0,0\n"


def features(*properties):
    point = {"type": "Point", "coordinates": [0, 0, 1]}
    items = [{"type": "Feature", "properties": each, "geometry": point} for each in properties]
    return json.dumps({"type": "FeatureCollection", "features": items})


@pytest.mark.parametrize("separator", [",", "\t", ";", " "])
def test_text_stays_text_and_reads_back(geoconv, separator):
    notes = ["1 2 3 4 5", "#a", "%b", 'say "c"', "d,e;f\tg|h", "two\nlines\r\n", " pad ", "", "Å"]
    given = features(*({"x": note, "source_x": 7, "lat;lon": 0.1} for note in notes))
    text = geoconv("lla2ecef", "-p", 0, "--delimiter", separator, stdin=given).text

    def rows(table):
        return list(csv.reader(io.StringIO(table, newline=""), delimiter=separator))

    assert rows(text)[0] == ["x", "y", "z", "source_source_x", "source_x", "lat;lon"]
    assert rows(text)[1:] == [["6378138", "0", "0", note, "7", "0.1"] for note in notes]
    back = geoconv("ecef2enu", "-p", 0, "--origin", "0,0,0", stdin=text).text
    assert rows(back)[1:] == [["0", "0", "1", note, "7", "0.1"] for note in notes]


def test_numbers_and_missing_values(geoconv):
    given = features(
        {"n": -(2**59) - 1, "r": 1e-30}, {"n": None, "r": 0.1 + 0.2}, {"n": 0, "r": None}
    )
    assert geoconv("lla2ecef", "-p", 0, stdin=given).text.splitlines()[1:] == [
        "6378138,0,0,-576460752303423489,1e-30",
        "6378138,0,0,,0.30000000000000004",
        "6378138,0,0,0,",
    ]
    assert "not n, r" in geoconv("lla2ecef", "-f", "npy", stdin=given).stderr
