"""gzip, and GDAL's /vsi paths."""

import gzip
import http.server
import io
import os
import select
import subprocess
import tarfile
import threading
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest

HEIGHTS = np.random.default_rng(3).integers(0, 10**6, 60000)
TABLE = ("lat,lon,h\n" + "".join(f"0,0,{h}\n" for h in HEIGHTS)).encode()
RESULT = ("x,y,z\n" + "".join(f"{6378137 + h}.0000,0.0000,0.0000\n" for h in HEIGHTS)).encode()
PACKED = gzip.compress(TABLE, 1)
RASTER = Path(__file__).resolve().parents[2] / "examples/raster.tif"


def test_members_names_and_padding(geoconv, tmp_path):
    with gzip.GzipFile(tmp_path / "in.csv.gz", "wb", 1) as file:
        file.write(TABLE[:1001])
    content = (tmp_path / "in.csv.gz").read_bytes()
    content += gzip.compress(b"") + gzip.compress(TABLE[1001:], 1) + bytes(100)
    (tmp_path / "in.csv.gz").write_bytes(content)
    for name in "in.csv.gz", "/vsigzip/in.csv.gz", "-", "/vsistdin/":
        assert geoconv("lla2ecef", name, "/vsistdout/", stdin=content).stdout == RESULT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PACKED[:7], "cut short"),
        (PACKED[:50000], "cut short"),
        (PACKED[:-1], "cut short"),
        (PACKED[:-8] + bytes(4) + PACKED[-4:], "corrupt"),
        (PACKED + b"0,0,0\n", "other data"),
    ],
    ids=["header", "body", "trailer", "checksum", "tail"],
)
def test_a_damaged_stream_leaves_no_output(geoconv, tmp_path, content, cause):
    assert cause in geoconv("lla2ecef", "-", "out.csv", stdin=content, status=1).stderr
    assert not list(tmp_path.iterdir())


def test_compressed_text_flows_even_a_byte_at_a_time(geoconv):
    packer = zlib.compressobj(wbits=31)
    with subprocess.Popen(
        [geoconv.path, "lla2ecef"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for height in range(3):
            for byte in packer.compress(b"0 0 %d\n" % height) + packer.flush(zlib.Z_SYNC_FLUSH):
                process.stdin.write(bytes([byte]))
                select.select([], [], [], 0.001)
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline() == b"%d.0000 0.0000 0.0000\n" % (6378137 + height)
        process.stdin.write(packer.flush())
    assert process.returncode == 0


def test_output_is_one_member(geoconv, tmp_path):
    for name in "out.csv.gz", "/vsigzip/out":
        geoconv("lla2ecef", "-", name, stdin=TABLE, env={"GEOKERNELS_BATCH": "20000"})
        content = (tmp_path / os.path.basename(name)).read_bytes()
        assert zlib.decompress(content, 31) == RESULT
        assert len(content) < len(RESULT) / 2


def test_formats_that_seek_are_compressed_too(geoconv, tmp_path):
    array = geoconv("lla2ecef", "-f", "npy", stdin=TABLE).stdout
    geoconv("lla2ecef", "-", "out.npy.gz", stdin=TABLE)
    assert gzip.decompress((tmp_path / "out.npy.gz").read_bytes()) == array
    geoconv("ecef2lla", "out.npy.gz", "out.tsv.gz")
    heights = np.loadtxt(tmp_path / "out.tsv.gz", delimiter="\t", skiprows=1)[:, 2]
    np.testing.assert_array_equal(heights, HEIGHTS)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.npy.gz", "out.tsv.gz"]


def test_inputs_in_archives(geoconv, tmp_path):
    (tmp_path / "in.csv.gz").write_bytes(PACKED)
    np.save(tmp_path / "in.npy", np.asfortranarray(np.outer(HEIGHTS, [0.0, 0, 1])))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as first:
        first.write(tmp_path / "in.npy", "in.npy")
        first.writestr("in.csv", TABLE)
    with tarfile.open(tmp_path / "a.tar", "w") as second:
        second.add(tmp_path / "in.csv.gz", "in.csv.gz")
    for name in "/vsizip/a.zip/in.csv", "/vsizip/a.zip/in.npy", "/vsitar/a.tar/in.csv.gz":
        assert geoconv("lla2ecef", name).stdout == RESULT
    assert "No such file" in geoconv("lla2ecef", "/vsizip/a.zip/absent.csv", status=1).stderr
    refused = geoconv(
        "lla2ecef", "-f", "csv", "--overwrite", "/vsizip/a.zip/in.csv", "a.zip", status=1
    )
    assert "also an input" in refused.stderr


def test_a_zip_keeps_its_other_members(geoconv, tmp_path):
    def members():
        with zipfile.ZipFile(tmp_path / "a.zip") as archive:
            return sorted((name, archive.read(name)) for name in archive.namelist())

    geoconv("lla2ecef", "-", "/vsizip/a.zip/a.csv", stdin=TABLE)
    geoconv("lla2ecef", "-", "/vsizip/a.zip/b.csv", stdin=TABLE)
    assert "--overwrite" in geoconv("lla2ecef", "-", "/vsizip/a.zip/b.csv", status=1).stderr
    geoconv("lla2ecef", "--overwrite", "-", "/vsizip/a.zip/b.csv", stdin="91 0 0\n", status=1)
    assert members() == [("a.csv", RESULT), ("b.csv", RESULT)]
    geoconv("lla2ecef", "--overwrite", "-p", 0, "-", "/vsizip/a.zip/b.csv", stdin="0 0 0\n")
    assert members() == [("a.csv", RESULT), ("b.csv", b"6378137 0 0\n")]
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]
    assert "cannot write" in geoconv("lla2ecef", "-", "/vsimem/lost.csv", status=1).stderr


def test_medianfilt_takes_the_same_paths(medianfilt, tmp_path):
    plain = medianfilt(RASTER, "/vsistdout/").stdout
    medianfilt("/vsistdin/", "/vsizip/a.zip/out.tif", stdin=gzip.compress(RASTER.read_bytes()))
    medianfilt(RASTER, "out.tif.gz")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.read("out.tif") == plain
    assert gzip.decompress((tmp_path / "out.tif.gz").read_bytes()) == plain


class Store(http.server.BaseHTTPRequestHandler):
    """As much of S3 as GDAL needs for small objects."""

    def answer(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    def do_GET(self):
        body = self.server.objects.get(self.path)
        self.answer(200 if body else 404, body or b"")

    do_HEAD = do_GET

    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if "locked" not in self.path:
            self.server.objects[self.path] = body
        self.answer(403 if "locked" in self.path else 200)


def test_a_remote_store(geoconv):
    with http.server.HTTPServer(("127.0.0.1", 0), Store) as server:
        server.objects = {"/b/in.csv": b"0 0 0\n"}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        env = {
            "AWS_S3_ENDPOINT": f"127.0.0.1:{server.server_port}",
            "AWS_HTTPS": "NO",
            "AWS_VIRTUAL_HOSTING": "FALSE",
            "AWS_NO_SIGN_REQUEST": "YES",  # So that no credentials are sought.
            "no_proxy": "127.0.0.1",
        }

        def run(name, *options, status=0):
            paths = "/vsis3/b/in.csv", f"/vsis3/b/{name}"
            return geoconv("lla2ecef", *paths, *options, env=env, status=status).stderr

        run("out.npy")
        assert np.load(io.BytesIO(server.objects["/b/out.npy"])).tolist() == [[6378137, 0, 0]]
        assert "--overwrite" in run("out.npy", status=1)
        run("out.npy", "--overwrite", "-f", "csv", "-p", 0)
        assert server.objects["/b/out.npy"] == b"6378137 0 0\n"
        assert "also an input" in run("in.csv", "--overwrite", status=1)
        assert "cannot write" in run("locked.csv", status=1)
        server.shutdown()
