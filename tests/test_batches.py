"""examples/parallel.sh and examples/slurm.sh, killed midway and resumed, against a single run.

GEOKERNELS_TILES=1000 gives 1000 LAZ tiles and a mosaic of 100. Slurm needs scripts/with-slurm.
"""

import contextlib
import math
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from geoconv import clouds
from osgeo import gdal

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
TILES = int(os.environ.get("GEOKERNELS_TILES", 16))
SIDE = max(4, math.isqrt(TILES // 10))
PARTS = max(3, TILES // 125)
OUT = "all $the 100% 'results'"

# Stands before the command on the PATH and logs each task. Where the file `doom` holds "PART N",
# that part gets SIGKILL as one of its threads is about to put its Nth output in place.
WATCHER = """#!/usr/bin/env bash
part=${{3%/*}}
echo "$part $CUDA_VISIBLE_DEVICES" >>tasks
export CUDA_VISIBLE_DEVICES=
read -r doomed when <doom
[[ $part == "$doomed" ]] || exec {command} "$@"
: >doom
strace -f -o trace -e trace=/^rename -e inject=/^rename:signal=KILL:when=$when {command} "$@"
(($? == 128 + 9)) || exit
echo >>killed
[[ ! -e hang ]] || sleep 300
exit 1
"""


class Batch:
    def __init__(self, scheduler, command, folder):
        self.scheduler, self.folder = scheduler, folder
        watcher = folder / "bin" / command.path.name
        watcher.parent.mkdir()
        watcher.write_text(WATCHER.format(command=shlex.quote(str(command.path))))
        watcher.chmod(0o755)

    def start(self, arguments, doom="", cards="5,7"):
        (self.folder / "tasks").write_text("")
        (self.folder / "doom").write_text(doom)
        path = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        return subprocess.Popen(
            [EXAMPLES / f"{self.scheduler}.sh", *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, "PATH": path, "CUDA_VISIBLE_DEVICES": cards, "CPUS_PER_TASK": "2"},
            start_new_session=True,
        )

    def tasks(self):
        """The part and the GPU of each."""
        lines = (self.folder / "tasks").read_text().splitlines()
        return [(int(part), card) for part, card in (line.split(" ") for line in lines)]

    def outputs(self):
        return {path.name: path for path in (self.folder / OUT).glob("[!.]*")}

    def kill(self, script):
        killed = set()
        while alive := set(processes_of(script.pid)) - killed:  # They may have started more.
            killed |= alive
            for process in alive:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
        script.wait()
        if self.scheduler == "slurm":
            subprocess.run(["scancel", "--name=geokernels"], check=True)
            wait_for(lambda: not subprocess.check_output(["squeue", "-h"]))

    def kill_and_resume(self, arguments, total):
        """Kills a task and then everything. Resumes, and kills that task again."""
        killed = self.folder / "killed"
        (self.folder / "hang").touch()
        script = self.start(arguments, doom=f"2 {math.ceil(total // PARTS / 4)}")
        try:
            wait_for(lambda: killed.exists() or script.poll() is not None)
            assert killed.exists()
            wait_for(self.outputs)
        finally:
            self.kill(script)
        (self.folder / "hang").unlink()
        kept = {path: path.stat().st_mtime_ns for path in self.outputs().values()}
        assert 0 < len(kept) < total

        began = time.monotonic()
        assert self.start(arguments, doom="2 1").wait(300) == 0
        print(f"killed at {len(kept)} of {total}, resumed in {time.monotonic() - began:.1f} s")
        assert killed.read_text() == "\n" * 2
        parts, cards = zip(*self.tasks(), strict=True)
        assert sorted(parts) == sorted([*range(1, PARTS + 1), 2])
        assert set(cards) == ({"0", "1"} if self.scheduler == "slurm" else {"5", "7"})
        assert {path: path.stat().st_mtime_ns for path in kept} == kept
        assert len(self.outputs()) == total
        assert not list((self.folder / OUT).glob(".partial*"))

    def assert_same_files(self, other):
        expected = {path.name: path.read_bytes() for path in (self.folder / other).iterdir()}
        assert {name: path.read_bytes() for name, path in self.outputs().items()} == expected


def processes_of(session):
    for process in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(process) == session:
                yield process


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(params=["parallel", "slurm"])
def scheduler(request):
    if request.param == "slurm" and "GEOKERNELS_SLURM" not in os.environ:
        pytest.skip("needs scripts/with-slurm")
    return request.param


@pytest.fixture
def dem(tmp_path):
    """dem.tif, with spikes and a void."""
    size = f"-outsize {SIDE * 64} {SIDE * 64} -r cubic -ot Float32"
    gdal.Translate(str(tmp_path / "dem.tif"), str(EXAMPLES / "raster.tif"), options=size)


def assert_same_raster(first, second):
    first, second = gdal.Open(str(first)), gdal.Open(str(second))
    np.testing.assert_allclose(first.GetGeoTransform(), second.GetGeoTransform(), rtol=1e-14)
    assert first.ReadRaster() == second.ReadRaster()


def test_laz_tiles(scheduler, geoconv, tmp_path):
    if "LASzip not built in" in geoconv("--version").text:
        pytest.skip("built without LASzip")
    # Together, a thousand of these names are too long for one argument of a shell.
    folder = tmp_path / ("it's a $urvey; {} " + "*" * 150)
    folder.mkdir()
    tiles = [f"{folder.name}/tile {i}.laz" for i in range(TILES)]
    for i, name in enumerate(tiles):
        centre = (5e5 + i % 32 * 200, 5.5e6 + i // 32 * 200, 300)
        clouds.make(1000 + i, centre=centre).write(tmp_path / name)
    arguments = ["transform", "-j2", "--to", "EPSG:32633", *tiles]
    geoconv(*arguments, "--out-dir", "single")
    batch = Batch(scheduler, geoconv, tmp_path)
    batch.kill_and_resume([PARTS, OUT, "geoconv", *arguments], TILES)
    batch.assert_same_files("single")


@pytest.mark.usefixtures("dem")
def test_a_mosaic(scheduler, medianfilt, tmp_path):
    corners = {f"tile {y} {x}.tif": (64 * x, 64 * y) for y, x in np.ndindex(SIDE, SIDE)}
    for name, corner in corners.items():
        gdal.Translate(str(tmp_path / name), str(tmp_path / "dem.tif"), srcWin=[*corner, 64, 64])
    arguments = ["-s7", "-j2", "--mosaic", *corners]
    medianfilt(*arguments, "--out-dir", "single")
    medianfilt("-s7", "dem.tif", "whole.tif")
    batch = Batch(scheduler, medianfilt, tmp_path)
    batch.kill_and_resume([PARTS, f"{OUT}.vrt", "medianfilt", *arguments], len(corners))
    batch.assert_same_files("single")
    assert_same_raster(tmp_path / f"{OUT}.vrt", tmp_path / "whole.tif")


@pytest.mark.usefixtures("dem")
def test_the_rows_of_one_raster(scheduler, medianfilt, tmp_path):
    medianfilt("-s7", "dem.tif", "whole.tif")
    batch = Batch(scheduler, medianfilt, tmp_path)
    batch.kill_and_resume(["--rows", PARTS, f"{OUT}.vrt", "medianfilt", "-s7", "dem.tif"], PARTS)
    assert_same_raster(tmp_path / f"{OUT}.vrt", tmp_path / "whole.tif")


@pytest.mark.usefixtures("dem")
def test_tiles_of_any_format_are_joined(medianfilt, tmp_path):
    for name, left in ("west.img", 0), ("east.img", SIDE * 32):
        window = [left, 0, SIDE * 32, SIDE * 64]
        gdal.Translate(str(tmp_path / name), str(tmp_path / "dem.tif"), srcWin=window)
    medianfilt("dem.tif", "whole.tif")
    arguments = [1, "out.vrt", "medianfilt", "--mosaic", "./west.img", "east.img"]
    assert Batch("parallel", medianfilt, tmp_path).start(arguments, cards="").wait(300) == 0
    assert_same_raster(tmp_path / "out.vrt", tmp_path / "whole.tif")


@pytest.mark.usefixtures("dem")
def test_rows_are_joined_without_those_of_an_earlier_batch(medianfilt, tmp_path):
    (tmp_path / "out").mkdir()
    medianfilt("-s7", "--part", "3/3", "dem.tif", "out/part-3-of-3.tif")
    medianfilt("dem.tif", "whole.tif")
    arguments = ["--rows", 2, "out.vrt", "medianfilt", "dem.tif"]
    assert Batch("parallel", medianfilt, tmp_path).start(arguments, cards="").wait(300) == 0
    assert_same_raster(tmp_path / "out.vrt", tmp_path / "whole.tif")


@pytest.mark.usefixtures("dem")
def test_nothing_is_joined_while_a_part_fails(scheduler, medianfilt, tmp_path, capfd):
    (tmp_path / "bad.tif").write_text("not a raster")
    batch = Batch(scheduler, medianfilt, tmp_path)
    script = batch.start([2, f"{OUT}.vrt", "medianfilt", "dem.tif", "bad.tif"], cards="")
    assert script.wait(300) == 1
    assert sorted(part for part, _ in batch.tasks()) == [1, 2, 2, 2]
    assert list(batch.outputs()) == ["dem.tif"] and not (tmp_path / f"{OUT}.vrt").exists()
    messages = capfd.readouterr().err
    assert "bad.tif" in messages and "Parts 2 failed" in messages
