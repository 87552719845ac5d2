"""Where writing fails, the command says so and leaves the older files, and nothing else."""

import ctypes
import itertools
import os
import resource

import pytest


def assert_all_or_nothing(job, status):
    assert status == 0 or (status == 1 and job.said), job.said
    assert job.files() == (job.older if status else job.right), job.said
    job.put(job.older)


@pytest.mark.parametrize("kind, faults", [("write", ["once", "full"]), ("close", ["once"])])
def test_a_failing_call(job, kind, faults):
    for place, fault in zip(job.places(kind), itertools.cycle(faults)):
        status = job.run("--overwrite", FAULT_ON=kind, FAULT_AT=place, FAULT=fault)
        assert job.calls >= place
        assert_all_or_nothing(job, status)


@pytest.mark.parametrize("job", ["text", "counted"], indirect=True)
def test_a_failing_rename_takes_back_those_before_it(job):
    job.rehearse()
    for place in itertools.count(1):
        status = job.run("--overwrite", FAULT_ON="name", FAULT_AT=place, FAULT="once")
        assert_all_or_nothing(job, status)
        if status == 0:
            break
    assert place > 4


def test_a_limit_on_file_size(job):
    job.rehearse()
    limit = max(map(len, job.right.values())) - 1
    status = job.run(
        "--overwrite", prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert status == 1 and job.output.split(".")[0] in job.said
    assert_all_or_nothing(job, status)


def obey_permissions():
    """Root otherwise writes anywhere."""
    pr_capbset_drop, cap_dac_override = 24, 1
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override) != 0:
        os._exit(77)


@pytest.mark.parametrize("job", ["text", "plain"], indirect=True)
def test_an_unwritable_folder(job):
    job.rehearse()
    job.folder.chmod(0o555)
    status = job.run("--overwrite", prepare=obey_permissions)
    job.folder.chmod(0o755)
    if status == 77:
        pytest.skip("root cannot give up its rights here")
    assert f"{job.output}: cannot write: Permission denied" in job.said
    assert_all_or_nothing(job, status)


STREAMS = [
    "geoconv lla2ecef ../in.csv -",
    "geoconv lla2ecef -f LAS ../in.csv -",
    "geoconv lla2ecef -f GPKG ../in.csv -",
    "medianfilt --count count.tif ../in.tif -",
]


@pytest.mark.parametrize("job", STREAMS, indirect=True)
def test_a_full_device_and_a_closed_pipe(job):
    with open("/dev/full", "wb") as full:
        assert job.run(stdout=full) == 1 and "No space left" in job.said
    reader, writer = os.pipe()
    os.close(reader)
    assert job.run(stdout=writer) == -13 and not job.said
    os.close(writer)
    assert job.files() == {}
