"""LAZ, against lazrs: an independent implementation of the same format."""

import io
import struct

import clouds
import numpy as np
import pytest
from clouds import assert_same_fields, laspy, lazrs, make, patch, peek

pytestmark = pytest.mark.usefixtures("in_own_folder")


@pytest.fixture(autouse=True)
def laszip(geoconv):
    if "LASzip not built in" in geoconv("--version").text:
        make().write("in.laz")
        assert "liblaszip-dev" in geoconv("lla2ecef", "in.laz", status=1).stderr
        pytest.skip("built without LASzip")


def write_chunks(cloud, path, counts):
    """With chunks of these sizes, as COPC has."""
    cloud.write(path)
    front = bytearray(path.read_bytes()[: peek(path, 96, "<I")])
    vlr = lazrs.LazVlr.new_for_compression(cloud.point_format.id, 0, True)
    record = vlr.record_data()
    front[-len(record) :] = record
    file = io.BytesIO()
    file.write(front)
    compressor = lazrs.LasZipCompressor(file, vlr)
    compressor.reserve_offset_to_chunk_table()
    for part in np.split(cloud.points.array, np.cumsum(counts)[:-1]):
        compressor.compress_many(part.tobytes())
        compressor.finish_current_chunk()
    compressor.done()
    path.write_bytes(file.getvalue())


def assert_reads_as(geoconv, cloud):
    geoconv("lla2ecef", "in.laz", "out.las", "--overwrite")
    assert_same_fields(laspy.read("out.las"), cloud)


@pytest.mark.parametrize("point_format", range(11))
def test_every_format_both_ways(geoconv, tmp_path, point_format):
    cloud = make(300, point_format, extras=[laspy.ExtraBytesParams("width", "u2")])
    cloud.write("in.las")
    geoconv("lla2ecef", "in.las", "ecef.las")
    geoconv("lla2ecef", "in.las", "ecef.laz")
    expected = laspy.read("ecef.las").points.array.tobytes()
    assert laspy.read("ecef.laz").points.array.tobytes() == expected
    for name in ("las", "laz"):
        geoconv("ecef2lla", f"ecef.{name}", f"from_{name}.las")
    assert (tmp_path / "from_laz.las").read_bytes() == (tmp_path / "from_las.las").read_bytes()


@pytest.mark.parametrize("point_format", [0, 6])
def test_chunks_do_not_depend_on_threads(geoconv, tmp_path, point_format):
    cloud = make(100_001, point_format)
    cloud.evlrs = laspy.vlrs.vlrlist.VLRList([laspy.VLR("mine", 8, "", b"last")][:point_format])
    cloud.write("in.laz")
    cloud.write("in.las")
    geoconv("lla2ecef", "in.laz", "a.laz", "-j", 3)
    geoconv("lla2ecef", "in.las", "b.laz", "-j", 1, env={"GEOKERNELS_BATCH": "9999"})
    assert (tmp_path / "a.laz").read_bytes() == (tmp_path / "b.laz").read_bytes()
    result = laspy.read("a.laz", laz_backend=laspy.LazBackend.LazrsParallel)  # It needs the table.
    assert_same_fields(result, cloud)
    assert [r.record_data for r in result.evlrs] == [r.record_data for r in cloud.evlrs]


@pytest.mark.parametrize("point_format", [1, 7])
def test_chunks_of_any_size(geoconv, tmp_path, point_format):
    counts = [*np.random.default_rng(1).integers(1, 4, 120), 600, 1]
    cloud = make(sum(counts), point_format)
    write_chunks(cloud, tmp_path / "in.laz", counts)
    assert_reads_as(geoconv, cloud)


def test_files_without_the_usual_table(geoconv, tmp_path):
    cloud = make()
    cloud.write("in.laz")
    path = tmp_path / "in.laz"
    whole, start = path.read_bytes(), peek(path, 96, "<I")
    table = peek(path, start, "<Q")
    path.write_bytes(whole + struct.pack("<Q", table))  # Written to a pipe.
    patch(path, start, "<q", -1)
    assert_reads_as(geoconv, cloud)
    path.write_bytes(whole[:table])  # Never finished.
    patch(path, start, "<Q", start)
    assert_reads_as(geoconv, cloud)
    path.write_bytes(whole[:start] + whole[start + 8 : table])  # From before there were chunks.
    patch(path, whole.index(b"laszip encoded") + 52, "<H", 1)
    assert_reads_as(geoconv, cloud)
    path.write_bytes(path.read_bytes()[:-40])
    assert "cut short" in geoconv("lla2ecef", "in.laz", "short.las", status=1).stderr


def test_no_points(geoconv):
    make(0).write("in.laz")
    geoconv("lla2ecef", "in.laz", "out.laz")
    assert len(laspy.read("out.laz").points) == 0
    assert len(geoconv("ecef2lla", "out.laz").text.split()) == 1


@pytest.mark.parametrize("point_format", [3, 6])
def test_damage_is_refused(geoconv, tmp_path, point_format):
    cloud = make(2000, point_format)
    cloud.write("in.laz")
    path = tmp_path / "in.laz"
    whole, start = path.read_bytes(), peek(path, 96, "<I")
    table = peek(path, start, "<Q")
    count_place = 107 if point_format < 6 else 247
    after_first_point = start + 8 + cloud.point_format.size
    for change in [
        (count_place, "<I", 1999),
        (count_place, "<I", 2001),
        (count_place, "<I", 2**32 - 1),
        (start, "<Q", 2**62),
        (table + 4, "<I", 2**32 - 1),
        (table + 8, "<I", 2**32 - 1),
        (after_first_point, "64s", b"\xff" * 64),
        (after_first_point + 900, "512s", b""),
    ]:
        path.write_bytes(whole)
        patch(path, *change)
        assert "damaged" in geoconv("lla2ecef", "in.laz", "out.las", status=1).stderr, change
    path.write_bytes(whole[: len(whole) // 2])
    assert "cut short" in geoconv("lla2ecef", "in.laz", "out.las", status=1).stderr
    assert list(tmp_path.iterdir()) == [path]


def test_public_samples(geoconv, samples):
    for path in sorted((samples / "las").iterdir()):
        geoconv("transform", "--pipeline", "+proj=noop", path, "out.laz", "--overwrite")
        original, result = laspy.read(path), laspy.read("out.laz")
        assert_same_fields(result, original)
        if len(result.points):
            clouds.assert_at(result, clouds.positions(original))
