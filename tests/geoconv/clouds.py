"""Makes and reads LAS files with laspy, whose LAZ coder is not LASzip."""

import struct
import sys
from pathlib import Path

import numpy as np
import pyproj
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.extend(map(str, ROOT.glob(".venv/laspy/lib/python*/site-packages")))
laspy = pytest.importorskip("laspy", reason="scripts/test installs laspy")
lazrs = pytest.importorskip("lazrs")

UTM = "EPSG:32632"
DIRECTIONS = ["x_t", "y_t", "z_t"]


def make(count=50, point_format=3, version=None, crs=UTM, centre=(5e5, 5.5e6, 300), **options):
    """A cloud whose fields are all random."""
    header = laspy.LasHeader(point_format=point_format, version=version)
    header.scales = np.array(options.get("scales", [0.01] * 3))
    header.offsets = np.array(centre, float)
    header.add_extra_dims(options.get("extras", []))
    if crs:
        header.add_crs(pyproj.CRS(crs))
    random = np.random.default_rng(count + point_format)
    dtype = header.point_format.dtype()
    array = np.frombuffer(random.bytes(count * dtype.itemsize), dtype).copy()
    for name in dtype.names:
        if dtype[name].base.kind == "f":
            array[name] = random.uniform(-1e-4, 1e-4, array[name].shape)
    for name in "XYZ":
        array[name] = random.integers(-9999, 9999, count)
    return laspy.LasData(header, laspy.PackedPointRecord(array, header.point_format))


def add_keys(cloud, keys, doubles=(), text=b""):
    """`keys` maps each id to its value, or to (record, count, place)."""
    entries = [(id, *(v if isinstance(v, tuple) else (0, 1, v))) for id, v in keys.items()]
    directory = b"".join(struct.pack("<4H", *e) for e in [(1, 1, 0, len(keys)), *entries])
    contents = {34735: directory, 34736: np.array(doubles, "<f8").tobytes(), 34737: text}
    for id, content in contents.items():
        if content:
            cloud.vlrs.append(laspy.VLR("LASF_Projection", id, record_data=content))


def add_wkt(cloud, wkt):
    cloud.vlrs.append(laspy.VLR("LASF_Projection", 2112, record_data=wkt.encode() + b"\0"))


def positions(cloud):
    return np.column_stack([cloud.x, cloud.y, cloud.z])


def transformed(points, source, target):
    transformer = pyproj.Transformer.from_crs(source, target, always_xy=True)
    return np.column_stack(transformer.transform(*points.T))


def assert_at(cloud, expected):
    assert (np.abs(positions(cloud) - expected) <= cloud.header.scales * 0.501).all()
    np.testing.assert_allclose(cloud.header.mins, positions(cloud).min(axis=0), rtol=1e-15)
    np.testing.assert_allclose(cloud.header.maxs, positions(cloud).max(axis=0), rtol=1e-15)


def assert_same_fields(result, original):
    assert result.points.array.dtype == original.points.array.dtype
    for name in set(original.points.array.dtype.names) - {*"XYZ", *DIRECTIONS}:
        assert result.points.array[name].tobytes() == original.points.array[name].tobytes(), name


def patch(path, place, layout, *values):
    data = bytearray(Path(path).read_bytes())
    struct.pack_into(layout, data, place, *values)
    Path(path).write_bytes(data)


def peek(path, place, layout):
    return struct.unpack_from(layout, Path(path).read_bytes(), place)[0]
