"""Many small rasters under --out-dir."""

import json

from osgeo import gdal
from rasters import TILED, assert_pixels, create, median, noise


def test_each_file_keeps_its_sidecars(medianfilt, tmp_path):
    worlds = {"a.tif": "a.tfw", "a.b.tif": "a.b.wld", "Mixed.TIF": "mIXED.Tfw", "ab.tif": None}
    for i, (name, world) in enumerate(worlds.items()):
        create(tmp_path / name, noise((9, 9)))
        if world:
            (tmp_path / world).write_text(f"2\n0\n0\n-2\n{100 * i + 1}\n-1\n")
    (tmp_path / "ab.tif.aux.xml").write_text(
        "<PAMDataset><GeoTransform>300,2,0,0,0,-2</GeoTransform></PAMDataset>"
    )
    medianfilt("--out-dir", "out", *worlds)
    for i, name in enumerate(worlds):
        assert gdal.Open(str(tmp_path / "out" / name)).GetGeoTransform()[:2] == (100 * i, 2)


def test_one_files_error_fails_no_other(medianfilt, tmp_path):
    values = noise((150, 150))
    create(tmp_path / "in.tif", values, options=[*TILED, "COMPRESS=LZW"])
    whole = (tmp_path / "in.tif").read_bytes()
    names = [f"{i}.tif" for i in range(40)]
    for i, name in enumerate(names):
        (tmp_path / name).write_bytes(whole[: -20000 if i % 2 else None])
    threads = ["-j", 4, "--oo", "NUM_THREADS=4", "--co", "NUM_THREADS=4"]
    medianfilt("--out-dir", "out", *threads, "--report", "report.json", *names, status=1)
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(names[::2])
    assert_pixels(tmp_path / "out" / "38.tif", median(values))
    report = json.loads((tmp_path / "report.json").read_text())
    assert 0 < report["checked"] < report["count"] / 10, "many small files are no small job"
