"""Fixtures for geoconv's tests."""

import io
import json
import shlex
from pathlib import Path

import numpy as np
import pyproj
import pytest


@pytest.fixture
def convert(geoconv, tmp_path):
    """convert("lla2ecef", points) is the array of results; convert.report is then the run's."""

    def run(command, points):
        text = "".join(" ".join(map(repr, row)) + "\n" for row in np.asarray(points).tolist())
        options = ["-p", "full", "--check", "all", "--report", "report.json"]
        done = geoconv(*shlex.split(command), *options, stdin=text)
        run.report = json.loads((tmp_path / "report.json").read_text())
        return np.loadtxt(io.StringIO(done.text), ndmin=2)

    return run


@pytest.fixture
def without_grids(tmp_path):
    """An environment in which PROJ has its database and nothing else."""
    folder = tmp_path / "proj"
    folder.mkdir()
    (folder / "proj.db").symlink_to(Path(pyproj.datadir.get_data_dir()) / "proj.db")
    return {"PROJ_DATA": str(folder), "XDG_DATA_HOME": str(folder), "PROJ_NETWORK": "OFF"}


@pytest.fixture
def in_own_folder(tmp_path, monkeypatch):
    """The test names files as the commands do."""
    monkeypatch.chdir(tmp_path)
