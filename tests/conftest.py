"""Fixtures for the tests that drive the commands."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("GEOKERNELS_BUILD", ROOT / "build")).resolve()
os.environ.setdefault("TSAN_OPTIONS", f"suppressions={ROOT}/tests/faults/tsan.supp")


class Program:
    """Runs a built program in the test's own folder, and asserts its exit status."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def __call__(self, *arguments, stdin=b"", status=0, env=None):
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            timeout=300,
            check=False,
        )
        done.stderr = done.stderr.decode(errors="replace")
        done.text = done.stdout.decode(errors="replace")
        assert status is None or done.returncode == status, done.stderr
        return done


@pytest.fixture
def program(tmp_path):
    """program("tests/geoconv_double") is that program of the build folder."""
    return lambda name: Program(BUILD / name, tmp_path)


@pytest.fixture
def geoconv(program):
    return program("geoconv")


@pytest.fixture
def medianfilt(program):
    return program("medianfilt")


@pytest.fixture
def samples():
    """A folder of public sample files, which are not part of the project."""
    folder = os.environ.get("GEOKERNELS_SAMPLES")
    if not folder:
        pytest.skip("GEOKERNELS_SAMPLES is not set")
    return Path(folder).resolve()
