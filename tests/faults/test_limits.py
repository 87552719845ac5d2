"""Past a limit comes a refusal that needs little memory, and counts have 64 bits."""

import os
import resource
import struct

import numpy as np
import pytest

MIB = 1 << 20


def run_within(job, memory, *options):
    if b"san_init" in job.command[0].read_bytes():
        pytest.skip("a sanitizer reserves more than any cap")
    return job.run(
        *options, prepare=lambda: resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    )


def write_envi(folder, width, height, bands):
    header = f"ENVI\nsamples={width}\nlines={height}\nbands={bands}\ndata type=5\ninterleave=bsq\n"
    (folder / "big.hdr").write_text(header)
    (folder / "big.dat").touch()
    os.truncate(folder / "big.dat", 8 * width * height * bands)


def test_a_row_without_end(make_job, tmp_path):
    job = make_job("geoconv lla2ecef ../in.csv out.csv")
    os.truncate(tmp_path / "in.csv", 1 << 36)
    assert run_within(job, 200 * MIB) == 1 and job.files() == {}
    assert "longer than 16 MiB" in job.said


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        ("-s 1025 ../in.tif", 2, "1023"),
        ("--footprint ../wide.txt ../in.tif", 1, "1023"),
        ("--footprint ../endless.txt ../in.tif", 1, "too large"),
        ("--stack" + " x" * 65536, 1, "at most 65535 layers"),
        ("--stack ../big.dat", 1, "at most 65535 layers"),
    ],
    ids=["window", "footprint", "footprint file", "inputs", "bands"],
)
def test_windows_and_stacks(make_job, tmp_path, arguments, status, cause):
    job = make_job(f"medianfilt {arguments} -o out.tif")
    (tmp_path / "wide.txt").write_text("1 " * 1025)
    (tmp_path / "endless.txt").touch()
    os.truncate(tmp_path / "endless.txt", 1 << 36)
    write_envi(tmp_path, 8, 8, 65536)
    assert run_within(job, 400 * MIB) == status and cause in job.said and job.files() == {}


def test_running_out_of_memory(make_job, tmp_path):
    job = make_job("medianfilt -s 1023 ../big.dat out.tif")
    write_envi(tmp_path, 5000, 5000, 1)
    assert run_within(job, 100 * MIB) == 1 and "out of memory" in job.said and job.files() == {}


@pytest.mark.parametrize("kind", ["npy", "las"])
def test_a_count_past_32_bits_is_not_taken_for_its_remainder(make_job, tmp_path, kind):
    job = make_job(f"geoconv lla2ecef ../in.csv out.{kind}")
    assert job.run() == 0
    content = bytearray((job.folder / job.output).read_bytes())
    count = (1 << 32) + 300
    if kind == "las":
        assert struct.unpack_from("<Q", content, 247) == (300,)
        struct.pack_into("<Q", content, 247, count)
    else:
        assert np.load(job.folder / job.output).shape == (300, 3)
        content = content.replace(b"(300, 3), }" + b" " * 7, b"(%d, 3), }" % count)
    (tmp_path / f"big.{kind}").write_bytes(content)
    job.command[-3:] = ["ecef2lla", f"../big.{kind}", "back.csv"]
    assert job.run() == 1 and str(count) in job.said.replace(",", "")
