"""NumPy arrays in and out."""

import gzip
import io

import numpy as np
import pyproj
import pytest

POINTS = np.random.default_rng(1).uniform([-90, -180, -100], [90, 180, 9000], (500, 3))


def to_ecef(points):
    return np.column_stack(pyproj.Transformer.from_crs(4979, 4978).transform(*points.T))


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("dtype", "order", "version"),
    [("<f8", "C", 1), (">f8", "F", 2), ("<f4", "F", 3), (">f4", "C", 1)],
)
def test_layouts_from_files_and_pipes(geoconv, tmp_path, dtype, order, version):
    array = np.asarray(POINTS, dtype, order)
    content = saved(array, (version, 0))
    (tmp_path / "in.npy").write_bytes(content)
    geoconv("lla2ecef", "in.npy", "out.npy")
    results = np.load(tmp_path / "out.npy")
    np.testing.assert_allclose(results, to_ecef(array.astype(float)), rtol=0, atol=1e-6)
    for stdin in content, gzip.compress(content):
        piped = geoconv("lla2ecef", "-f", "npy", stdin=stdin, env={"GEOKERNELS_BATCH": "500"})
        assert piped.stdout == saved(results)


def test_empty_and_bad_rows(geoconv):
    content = saved(np.array([[0, 0, 0], [np.nan] * 3, [91, 0, 0], [0, 0, np.nan]]))
    assert "standard input[2]: " in geoconv("lla2ecef", stdin=content, status=1).stderr
    first, nothing, last = [6378137, 0, 0], [np.nan] * 3, [6378142, 0, 0]
    for choice, rows in ("keep", [first, nothing, nothing, last]), ("skip", [first, nothing, last]):
        done = geoconv("lla2ecef", "-f", "npy", "--height", 5, "--on-error", choice, stdin=content)
        np.testing.assert_array_equal(np.load(io.BytesIO(done.stdout)), rows)


def test_no_rows(geoconv):
    content = saved(np.empty((0, 3)))
    assert geoconv("lla2ecef", "-f", "npy", stdin=content).stdout == content


def test_columns_are_in_the_order_of_the_crs(geoconv):
    content = saved(np.array([[5000000, 1500000, 7.0]]))
    done = geoconv("transform", "--from", "EPSG:2193", "--to", "EPSG:4167", stdin=content)
    assert done.text == "lat,lon,h\n-45.146392877,171.727967040,7.0000\n"


GOOD = saved(POINTS)
FAULTS = [
    (GOOD[:40], "cut short within"),
    (GOOD[:-1], "499 of its 500 rows"),
    (GOOD + GOOD, "more follows"),
    (GOOD.replace(b"(500, 3), }" + b" " * 12, b"(500000000000000, 3), }"), "cut short"),
    (GOOD.replace(b"(500, 3), }" + b" " * 20, b"(5" + b"0" * 22 + b", 3), }"), "more rows"),
    (GOOD.replace(b"descr", b"other"), "damaged"),
    (GOOD[:6] + b"\x04" + GOOD[7:], "version 4"),
    (saved(POINTS.T), "transpose"),
    (saved(POINTS[:, :2]), "(500, 2), not N x 3"),
    (saved(POINTS.reshape(-1, 3, 1)), "not N x 3"),
    (saved(POINTS.astype(int)), "'<i8', not float32"),
    (saved(np.zeros(3, "f8,f8,f8")), "records"),
]


@pytest.mark.parametrize(("content", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_faults_leave_no_output(geoconv, tmp_path, content, cause):
    (tmp_path / "in.npy").write_bytes(content)
    for name in "in.npy", "-":
        assert cause in geoconv("lla2ecef", name, "out.npy", stdin=content, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.npy"]
