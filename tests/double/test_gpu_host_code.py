"""The code that drives a card, run against a double of the CUDA runtime.

With DOUBLE_ON_CARD=1, the double passes the calls on to a real card.
"""

import itertools
import json
import os
import re

import numpy as np
import pytest
from osgeo import gdal

JOBS = {
    "text": "geoconv lla2ecef in.txt out.txt",
    "grid": "geoconv lla2ecef --geoid geoid.tif in.npy out.npy",
    "network": "medianfilt -s 5 --count count.tif in.tif out.tif",
    "selector": "medianfilt -s 21 --holes spread in.tif out.tif",
    "minimum": "medianfilt -s 9 --stat min --holes fill in.tif out.tif",
    "maximum": "medianfilt -s 3x181 --stat max in.tif out.tif",
    "mode": "medianfilt -s 13 --stat mode in.tif out.tif",
    "stack": "medianfilt --stack --stat sort in.tif -o out.tif --count count.tif",
}


def write_raster(path, values):
    bands, height, width = values.shape
    raster = gdal.GetDriverByName("GTiff").Create(str(path), width, height, bands, gdal.GDT_Float32)
    raster.SetGeoTransform((-90, 180 / width, 0, 90, 0, -180 / height))
    raster.SetProjection("EPSG:4326")
    raster.WriteArray(values)


class Job:
    """A command linked with the double, which must write what it does on the CPU, or nothing."""

    def __init__(self, name, program, folder):
        command, *self.arguments = JOBS[name].split()
        self.double = program(f"tests/{command}_double")
        if not self.double.path.exists():
            pytest.skip("this build has no CUDA")
        random = np.random.default_rng(3)
        points = random.uniform(-80, 80, (6001, 3))
        np.save(folder / "in.npy", points)
        rows = [f"{a:.9f} {b:.9f} {c:.3f}" for a, b, c in points]
        rows[3000:3000] = ["# a comment", "", "45d30' 12.5W 1"]
        (folder / "in.txt").write_text("\n".join(rows))
        write_raster(folder / "geoid.tif", random.normal(size=(1, 60, 60)))
        pixels = random.normal(size=(3 if name == "stack" else 1, 701, 70)).round(1)
        pixels[random.random(pixels.shape) < 0.002] = np.nan
        write_raster(folder / "in.tif", pixels)
        self.folder = folder
        self.inputs = set(folder.iterdir())
        self.use_batches(None)

    def use_batches(self, size):
        """Their size also shapes a GeoTIFF's tiles."""
        self.env = {"GEOKERNELS_BATCH": str(size)} if size else {}
        self.double("--device=cpu", *self.arguments, env=self.env)
        self.expected = self.take_outputs()

    def take_outputs(self):
        outputs = {path: path.read_bytes() for path in set(self.folder.iterdir()) - self.inputs}
        for path in outputs:
            path.unlink()
        return outputs

    def __call__(self, *options, status=None, **env):
        env = self.env | {name: str(value) for name, value in env.items()}
        done = self.double(*options, *self.arguments, env=env, status=status)
        assert self.take_outputs() == (self.expected if done.returncode == 0 else {})
        assert done.returncode == 0 or (done.returncode == 1 and "GPU" in done.stderr)
        return done

    def first_request(self):
        """The bytes that it asks the card for at first."""
        refusals = self("--device=gpu", "-j1", status=1, DOUBLE_MEMORY=0).stderr
        assert "out of memory" in refusals
        return int(re.search(r"refusing (\d+)", refusals)[1])


@pytest.fixture
def job(request, program, tmp_path):
    return Job(request.param, program, tmp_path)


@pytest.mark.parametrize("job", ["text", "network", "selector", "minimum"], indirect=True)
def test_each_failing_call_gives_an_error_and_no_output_or_else_the_right_one(job):
    failed = set()
    for call in itertools.count(1):
        done = job("--device=gpu", "-j1", "--check=off", DOUBLE_FAIL_AT=call)
        if not (match := re.search(r"failing cuda(\w+)", done.stderr)):
            break
        failed.add(match[1])
        # Pinning, which starts by setting the device, and tidying up may fail unnoticed.
        assert done.returncode == 1 or re.match("Host|SetDevice|Free|StreamDestroy", match[1])
    assert done.returncode == 0
    assert failed >= {"Malloc", "HostRegister", "MemcpyAsync", "LaunchKernel", "StreamSynchronize"}


@pytest.mark.parametrize("job", JOBS, indirect=True)
def test_short_memory_gives_the_same_bytes_in_pieces(job):
    # Text begins with a short batch, and printing it takes more memory than scanning.
    cap = int(job.first_request() * (1.8 if "in.txt" in job.arguments else 0.67))
    done = job("--device=gpu", "-j1", "--report=-", status=0, DOUBLE_MEMORY=cap)
    assert "refusing" in done.stderr and json.loads(done.text)["device"] == "gpu"


@pytest.mark.parametrize("job", ["grid"], indirect=True)
def test_workers_take_turns_where_memory_is_short_for_two(job):
    job.use_batches(8000)
    job("--device=gpu", "-j8", status=0, DOUBLE_MEMORY=25000)


@pytest.mark.skipif("DOUBLE_ON_CARD" in os.environ, reason="the job ends before a card starts")
@pytest.mark.parametrize("job", ["text", "selector"], indirect=True)
@pytest.mark.parametrize(
    "fault, device",
    [({}, "cpu+gpu"), ({"DOUBLE_MEMORY": 0}, "cpu"), ({"DOUBLE_FAIL_AT": 30}, "cpu+gpu")],
)
def test_auto_starts_the_gpu_midway_and_the_cpu_finishes_if_it_fails(job, fault, device):
    job.use_batches(8000)
    done = job("-j1", "--report=-", status=0, DOUBLE_SLOW_CPU=1, **fault)
    assert json.loads(done.text)["device"] == device
    assert done.stderr.count("the CPU finishes the job") == len(fault)
