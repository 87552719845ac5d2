"""Fixtures for the tests of what is installed."""

import subprocess

import pytest


@pytest.fixture
def installed(program, tmp_path):
    """The prefix of an installation that has since been moved."""
    build = program(".").path
    subprocess.run(["cmake", "--install", build, "--prefix", tmp_path / "first"], check=True)
    return (tmp_path / "first").rename(tmp_path / "moved here")
