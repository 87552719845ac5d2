"""Every example in the README, docs/batches.md, the man pages and --help, taken from them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from geoconv import clouds
from osgeo import gdal

ROOT = Path(__file__).resolve().parent.parent
COMMANDS = ["geoconv", "medianfilt"]
# They install, build or need a cluster. test_batches.py runs examples/slurm.sh.
SET_UP = ("scripts/test", "cmake ", "cpack ", "sudo ", "examples/slurm.sh ")


def unescaped(roff):
    return roff.replace("\\-", "-").replace("\\(aq", "'").replace("\\e\n", "")


def examples_in(source, program):
    """Each is a list of command lines that share a folder."""
    if source in COMMANDS:
        block = re.search(r"\nExamples:\n(.*?)\n\n", program(source)("--help").text, re.S)[1]
        lines = block.replace("\\\n", "").splitlines()
        return [[line.strip().split("  ")[0]] for line in lines]  # A remark may follow.
    text = (ROOT / source).read_text()
    if source.endswith(".1"):
        blocks = re.findall(r"^\.EX\n(.*?)^\.EE", unescaped(text), re.S | re.M)
        return [block.splitlines() for block in blocks]
    assert "```" not in text, "examples are indented"
    lines = re.findall(r"^    (.*)", text.replace("\\\n", ""), re.M)
    return [[line] for line in lines if not line.startswith(SET_UP)]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A folder of the files that the examples name."""
    folder = tmp_path_factory.mktemp("inputs")
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name in ["scripts", "tiles", "scenes", "may", "june"]:
        (folder / name).mkdir()
    (folder / "scripts/run").symlink_to(shutil.which("env"))  # Without building.

    for name in ["in.csv", "stations.csv", "track.csv"]:
        (folder / name).write_text("name,lat,lon,h\nA,55.5,9.5,40\nB,55.6,9.4,41\n")
    (folder / "points.txt").write_text("55.5 9.5 40\n")
    (folder / "survey.txt").write_text("1 9.5 55.5 40\n")
    (folder / "pnez.txt").write_text("1 180000.25 530000.75 12.5\n")
    options = "-a_srs EPSG:4326 -oo X_POSSIBLE_NAMES=lon -oo Y_POSSIBLE_NAMES=lat"
    command = ["ogr2ogr", *options.split(), "stations.gpkg", "stations.csv"]
    subprocess.run(command, cwd=folder, check=True)
    for name in ["survey", "tiles/a", "tiles/b"]:
        clouds.make().write(folder / f"{name}.las")
        clouds.make().write(folder / f"{name}.laz")

    def raster(name, options=""):
        gdal.Translate(str(folder / name), str(ROOT / "examples/raster.tif"), options=options)

    for name in ["raster", "dem", "scenes/a", "scenes/b", "may/B04", "june/B04"]:
        raster(f"{name}.tif")
    for name in ["cover", "may/SCL", "june/SCL"]:
        raster(f"{name}.tif", "-ot Byte -a_nodata 0 -scale 600 2000 1 11 -outsize 50% 50%")
    raster("tiles/a.tif", "-srcwin 0 0 120 160")
    raster("tiles/b.tif", "-srcwin 120 0 120 160")
    ocean = gdal.Translate("", str(folder / "dem.tif"), format="MEM")
    ocean.GetRasterBand(1).SetMetadataItem("NETCDF_VARNAME", "sst")
    gdal.GetDriverByName("netCDF").CreateCopy(str(folder / "ocean.nc"), ocean)
    return folder


@pytest.mark.parametrize(
    "source", ["README.md", "docs/batches.md", "man/geoconv.1", "man/medianfilt.1", *COMMANDS]
)
def test_every_example_runs(source, program, inputs, tmp_path):
    examples = examples_in(source, program)
    assert sum(map(len, examples)) >= 4
    geoconv = program("geoconv")
    cloud = ".las" if "LASzip not built in" in geoconv("--version").text else ".laz"
    for number, lines in enumerate(examples):
        folder = shutil.copytree(inputs, tmp_path / str(number), symlinks=True)
        for line in lines:
            before = set(folder.rglob("*.*"))
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", line.replace(".laz", cloud)],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                cwd=folder,
                env={**os.environ, "PATH": f"{geoconv.path.parent}:{os.environ['PATH']}"},
                timeout=300,
            )
            assert done.returncode == 0, (line, done.stderr)
            assert done.stdout or set(folder.rglob("*.*")) > before, line


@pytest.mark.parametrize("name", COMMANDS)
def test_help_and_manual_list_the_same_options(name, program):
    def options(lines):
        return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(lines)))

    manual = unescaped((ROOT / "man" / f"{name}.1").read_text())
    section = re.search(r"^\.SH OPTIONS\n(.*?)^\.SH", manual, re.S | re.M)[1]
    in_help = options(re.findall(r"^ {2,6}((?:-\w, )?--[a-z-]+)", program(name)("-h").text, re.M))
    assert {"-j", "--out-dir"} < in_help
    assert options(re.findall(r"^\.T[PQ]\n(.*)", section, re.M)) == in_help
