"""cmake --install and cpack give commands that work with no checkout."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = ("geoconv", "medianfilt")


def output_of(*arguments, **options):
    return subprocess.check_output(arguments, text=True, **options)


def assert_holds(prefix, *patterns):
    files = {str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.is_file()}
    bundled = {name for name in files if name.startswith("lib/geokernels/liblaszip.so")}
    if bundled:
        license_file = "share/doc/geokernels/LICENSE.LASzip"
        text = (prefix / license_file).read_text()
        assert re.search("GNU LESSER GENERAL PUBLIC LICENSE|Apache License", text)
        bundled.add(license_file)
    assert files - bundled == {
        pattern.format(command)
        for pattern in ("bin/{}", "share/bash-completion/completions/{}", *patterns)
        for command in COMMANDS
    }


def run_main_jobs(prefix, program, tmp_path):
    """Gives the paths of the libraries that geoconv loaded."""
    geoconv, medianfilt = (program(prefix / "bin" / name) for name in COMMANDS)
    versions = program("geoconv")("--version").text
    assert geoconv("--version").text == versions
    cloud = "out.laz" if re.search(r"LASzip \d", versions) else "out.las"
    logged = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(tmp_path / "loaded")}
    geoconv("lla2ecef", "-", cloud, stdin="0 90 10\n", env=logged)
    geoconv("transform", "--to", "EPSG:4978", cloud, "out.gpkg", env=logged)
    assert "0.0000,6378147.0000,0.0000" in geoconv("transform", "--to", "EPSG:4978", cloud).text

    medianfilt(ROOT / "examples/raster.tif", "installed.tif")
    program("medianfilt")(ROOT / "examples/raster.tif", "built.tif")
    assert (tmp_path / "installed.tif").read_bytes() == (tmp_path / "built.tif").read_bytes()

    log = "".join(path.read_text() for path in tmp_path.glob("loaded.*"))
    libraries = {Path(name).resolve() for name in re.findall(r"calling init: (.*)", log)}
    assert not [path for path in libraries if path.is_relative_to(ROOT)]
    return libraries


def test_an_installed_tree_can_be_moved(installed, program, tmp_path):
    assert_holds(installed, "share/man/man1/{}.1", "share/zsh/site-functions/_{}")
    run_main_jobs(installed, program, tmp_path)


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's tools")
def test_the_debian_package_declares_what_it_loads(program, tmp_path):
    uncompressed = ("-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none")
    configuration = program("CPackConfig.cmake").path
    output_of("cpack", "-G", "DEB", "--config", configuration, *uncompressed, cwd=tmp_path)
    (package,) = tmp_path.glob("geokernels_*.deb")
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root/usr"
    assert_holds(prefix, "share/man/man1/{}.1.gz", "share/zsh/vendor-completions/_{}")

    libraries = run_main_jobs(prefix, program, tmp_path)
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    declared = {entry.split()[0] for entry in depends.split(",")}
    needed = [
        path
        for path in libraries
        if re.match(r"lib(gdal|proj|isal|sqlite3|laszip)\.", path.name)
        and not path.is_relative_to(prefix)
    ]
    assert len(needed) >= 4
    owners = output_of("dpkg-query", "--search", *needed).splitlines()
    assert {line.split(":")[0] for line in owners} <= declared
