"""What a signal leaves, and how the next run goes on from there."""

import itertools
import os
import shutil
import signal

import pytest

KILL = int(signal.SIGKILL)
MANY = {
    "csv": "geoconv lla2ecef -f LAS -j4 --out-dir .",
    "tif": "medianfilt -f COG -j4 --out-dir .",
}


@pytest.fixture(params=MANY)
def many(request, make_job, tmp_path):
    names = [f"../{i}.{request.param}" for i in range(12)]
    job = make_job(" ".join([MANY[request.param], *names]))
    for name in names:
        shutil.copy(tmp_path / f"in.{request.param}", job.folder / name)
    return job


def test_a_signal_leaves_the_older_files_and_a_killed_run_is_resumed(job):
    middle = (job.rehearse() + 1) // 2
    status = job.run("--overwrite", FAULT_ON="write", FAULT_AT=middle, FAULT=int(signal.SIGTERM))
    assert job.files() == job.older or job.files() == job.right  # It may have been too late.
    assert status == -signal.SIGTERM or (status == 0 and job.files() == job.right)
    job.put({})
    assert job.run(FAULT_ON="write", FAULT_AT=middle, FAULT=KILL) == -KILL
    assert job.files() and not job.files(hidden=False)
    assert job.run("--skip-existing") == 0 and job.files() == job.right


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGKILL])
def test_many_files_are_stopped_and_resumed(many, stop):
    assert many.run(FAULT_ON="name") == 0
    right, early = many.files(), many.calls // 3
    many.put({})
    assert many.run(FAULT_ON="name", FAULT_AT=early, FAULT=int(stop)) == -stop
    assert many.files(hidden=stop != signal.SIGKILL).items() < right.items()
    assert many.run("--skip-existing") == 0 and many.files() == right


@pytest.mark.parametrize(
    "job, replaces", [("shapefile", False), ("counted", True)], indirect=["job"]
)
def test_a_kill_between_the_renames_is_taken_back(job, replaces):
    job.rehearse()
    before = job.older if replaces else {}
    moved_some = False
    for place in itertools.count(3):
        job.put(before)
        if job.run("--overwrite", FAULT_ON="name", FAULT_AT=place, FAULT=KILL) == 0:
            break
        left = job.files(hidden=False)
        moved_some |= left not in (before, job.right)
        if left.get(job.output) == job.right[job.output]:
            assert left == job.right
        assert job.run("--skip-existing") == 0, job.said
        assert job.files() in (job.right, before or job.right)
    assert moved_some


@pytest.mark.parametrize("job", ["shapefile"], indirect=True)
def test_a_file_put_there_since_the_kill_is_not_taken_back(job):
    last_rename = job.rehearse("name") - 1  # Tidying up takes one more.
    job.put({})
    assert job.run(FAULT_ON="name", FAULT_AT=last_rename, FAULT=KILL) == -KILL
    assert set(job.files(hidden=False)) == set(job.right) - {"out.shp"}
    (job.folder / "out.dbf").write_bytes(b"mine")
    assert job.run("--skip-existing") == 1 and job.files() == {"out.dbf": b"mine"}


@pytest.mark.parametrize("job", ["text", "shapefile"], indirect=True)
@pytest.mark.parametrize("locks_are_shared", [True, False])
def test_a_second_run_spares_a_live_one_or_else_makes_it_fail_cleanly(job, locks_are_shared):
    job.rehearse()
    job.put({})
    first = job.start("--overwrite", FAULT_ON="write", FAULT_AT=1, FAULT=int(signal.SIGSTOP))
    try:
        os.waitpid(first.pid, os.WUNTRACED)
        assert job.run(**({} if locks_are_shared else {"FAULT_NO_LOCKS": 1})) == 0
    finally:
        first.send_signal(signal.SIGCONT)
    first.communicate(timeout=60)
    assert first.returncode == (0 if locks_are_shared else 1) and job.files() == job.right


@pytest.mark.parametrize("job", ["text"], indirect=True)
def test_an_earlier_report_never_blocks_the_rerun(job):
    assert job.run("--report=report.json") == 0
    for place in itertools.count(3):
        (job.folder / job.output).unlink()
        if job.run("--report=report.json", FAULT_ON="name", FAULT_AT=place, FAULT=KILL) == 0:
            break
        assert job.run("--report=report.json", "--skip-existing") == 0, job.said
        assert set(job.files()) == {job.output, "report.json"}
    assert place > 7
