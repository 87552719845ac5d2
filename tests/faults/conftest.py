"""A job for each kind of writer, and the means to make it go wrong."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from osgeo import gdal, gdal_array

TO_UTM = "geoconv transform --from EPSG:4326 --to EPSG:32632"
WRITERS = {
    "text": f"{TO_UTM} ../in.csv out.csv",
    "gzip": f"{TO_UTM} ../in.csv out.csv.gz",
    "las": f"{TO_UTM} ../in.csv out.las",
    "laz": f"{TO_UTM} ../in.csv out.laz",
    "npy": f"{TO_UTM} ../in.csv out.npy",
    "geopackage": f"{TO_UTM} ../in.csv out.gpkg",
    "shapefile": f"{TO_UTM} ../in.csv out.shp",
    "coordinates": "geoconv lla2ecef ../in.tif out.tif",
    "plain": "medianfilt ../in.tif out.tif",
    "deflate": "medianfilt --co COMPRESS=DEFLATE ../in.tif out.tif",
    "cog": "medianfilt -f COG ../in.tif out.tif",
    "counted": "medianfilt --count count.tif ../in.tif out.tif",
}
PLACES = int(os.environ.get("GEOKERNELS_FAULTS", 2))  # In a job, at which each fault is tried.


def write_inputs(folder, points=300, side=40):
    random = np.random.default_rng(8)
    rows = random.uniform((50, 8, 0, 0), (51, 9, 99, 9), (points, 4))
    np.savetxt(folder / "in.csv", rows, "%.7f", ",", header="lat,lon,h,code", comments="")
    heights = gdal_array.OpenArray(random.normal(size=(side, side)).astype("float32"))
    gdal.Translate(
        str(folder / "in.tif"), heights, outputSRS="EPSG:4326", outputBounds=(8, 51, 9, 50)
    )


class Job:
    """A command that runs in a folder of its own, which is also its TMPDIR."""

    def __init__(self, line, program, root):
        command, *arguments = line.split()
        self.command = [program(command).path, "--device=cpu", "-j1", *arguments]
        self.preload = str(program("tests/faulty_disk.so").path)
        self.output = arguments[-1]
        self.folder = root / "work"
        self.folder.mkdir()

    def start(self, *options, prepare=None, stdout=subprocess.PIPE, **faults):
        env = os.environ | {"TMPDIR": str(self.folder), "OGR_CURRENT_DATE": "2020-01-01T00:00:00Z"}
        if faults:
            env |= {name: str(value) for name, value in faults.items()}
            env["LD_PRELOAD"] = self.preload
            env["ASAN_OPTIONS"] = env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return subprocess.Popen(
            [*self.command, *options],
            cwd=self.folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            preexec_fn=prepare,
            errors="replace",
        )

    def run(self, *options, **keywords):
        """The exit status. The messages are then in `said`."""
        process = self.start(*options, **keywords)
        try:
            lines = process.communicate(timeout=60)[1].splitlines()
        finally:
            process.kill()
        self.said = "\n".join(line for line in lines if not line.startswith("faulty disk"))
        self.calls = sum(line.startswith("faulty disk") for line in lines)
        return process.returncode

    def files(self, hidden=True):
        return {
            str(name): path.is_file() and path.read_bytes()
            for path in self.folder.rglob("*")
            if not str(name := path.relative_to(self.folder)).count(".partial") or hidden
        }

    def put(self, files):
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        for name, content in files.items():
            (self.folder / name).write_bytes(content)

    def rehearse(self, kind="write"):
        """Finds the `right` files, puts `older` ones in their place, and counts a kind's calls."""
        assert self.run(FAULT_ON=kind) == 0, self.said
        self.right = self.files()
        self.older = {name: f"older {name}".encode() for name in self.right}
        self.older[f"{self.output}.aux.xml"] = b"<PAMDataset/>"
        self.put(self.older)
        return self.calls

    def places(self, kind):
        """Some of the calls, of which the last is one."""
        calls = self.rehearse(kind)
        return sorted({-(-calls * (i + 1) // PLACES) for i in range(PLACES)})


@pytest.fixture
def make_job(program, tmp_path):
    """make_job(WRITER or a command line, the arguments of write_inputs)"""

    def make(line, **sizes):
        write_inputs(tmp_path, **sizes)
        job = Job(WRITERS.get(line, line), program, tmp_path)
        if "laz" in line and "LASzip not built in" in program("geoconv")("--version").text:
            pytest.skip("this build has no LASzip")
        return job

    return make


@pytest.fixture(params=WRITERS)
def job(request, make_job):
    return make_job(request.param)
