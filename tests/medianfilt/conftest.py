"""With GEOKERNELS_DEVICE set, these tests run medianfilt on that device."""

import os

import pytest


@pytest.fixture
def medianfilt(medianfilt):
    device = os.environ.get("GEOKERNELS_DEVICE")

    def run(*arguments, **options):
        return medianfilt(*(["--device", device] if device else []), *arguments, **options)

    run.path, run.folder = medianfilt.path, medianfilt.folder
    return run


@pytest.fixture
def refused(medianfilt, tmp_path):
    """Runs a command that must fail and change no file, and gives its message."""

    def run(*arguments, status=1, command=medianfilt, env=None):
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        message = command(*arguments, status=status, env=env).stderr
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
        return message

    return run
