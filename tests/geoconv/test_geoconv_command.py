"""geoconv as a process: options, files, pipes and signals."""

import json
import re
import select
import signal
import subprocess

import numpy as np
import pytest

POINT, ANSWER = "0 0 0\n", "6378137.0000 0.0000 0.0000\n"
NO_CARD = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def many(tmp_path):
    lla = np.random.default_rng(2).uniform([-90, -180, -6e6], [90, 180, 1e6], (20_000, 3))
    np.savetxt(tmp_path / "many.csv", lla, "%.9f", ",", header="lat,lon,h", comments="")
    return "many.csv"


@pytest.fixture
def start(geoconv, tmp_path):
    started = []

    def run(*arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(
            subprocess.Popen([geoconv.path, *arguments], cwd=tmp_path, bufsize=0, **pipes)
        )
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


def next_line(pipe):
    assert select.select([pipe], [], [], 30)[0], "no answer"
    return pipe.readline().decode()


def test_an_existing_output_needs_overwrite(geoconv, tmp_path):
    out = tmp_path / "out.txt"
    out.write_text("older")
    assert "--overwrite" in geoconv("lla2ecef", "-", out, stdin=POINT, status=1).stderr
    geoconv("lla2ecef", "-", out, "--overwrite", stdin=POINT + "bad\n", status=1)
    assert out.read_text() == "older"
    geoconv("--overwrite", "lla2ecef", "-", out, stdin=POINT)
    assert out.read_text() == ANSWER


@pytest.mark.parametrize("rest", [["in.txt"], ["link.txt"], ["--report", "in.txt"]])
def test_the_input_is_never_the_output(geoconv, tmp_path, rest):
    (tmp_path / "in.txt").write_text(POINT)
    (tmp_path / "link.txt").symlink_to("in.txt")
    assert "also an input" in geoconv("lla2ecef", "in.txt", *rest, "--overwrite", status=1).stderr
    assert (tmp_path / "in.txt").read_text() == POINT


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_an_unreadable_input(geoconv, name):
    assert f"{name}: cannot read" in geoconv("lla2ecef", name, status=1).stderr


def test_a_report_replaces_an_earlier_one_but_no_other_file(geoconv, tmp_path):
    for count in 1, 2:
        geoconv("lla2ecef", "--report", "r.json", stdin="10.5 20 30\n" * count)
        assert json.loads((tmp_path / "r.json").read_text())["count"] == count
    (tmp_path / "survey.csv").write_text("10,20,30\n")
    done = geoconv("lla2ecef", "--report", "survey.csv", stdin="10.5 20 30\n", status=1)
    assert "survey.csv: exists" in done.stderr
    assert (tmp_path / "survey.csv").read_text() == "10,20,30\n"


def test_report(geoconv, tmp_path, many):
    assert geoconv("lla2ecef", many, "out.csv", "--report", "r.json").stderr == ""
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["count"], report["checked"], report["failed"]) == (20_000, 20_000, 0)
    assert (report["device"], report["engine"]) == ("cpu", "kernel")
    assert 0 < report["max_error_m"] < 1e-8
    assert "+proj=cart +a=6378137" in report["operation"]


def test_threads_batches_and_instruction_sets_give_the_same_bytes(geoconv, tmp_path, many):
    sets = ["baseline", "avx2", "avx512"]
    best = geoconv("--list-devices", env=NO_CARD).text.split()[1].rstrip(",")
    geoconv("lla2ecef", many, "ecef.csv", "-p", "full")
    for command, name in [("lla2ecef", many), ("ecef2lla", "ecef.csv")]:
        expected = geoconv(command, name, "-p", "full", "-j", 1).stdout
        settings = [("GEOKERNELS_ISA", isa) for isa in sets[: sets.index(best) + 1]]
        for key, value in [*settings, ("GEOKERNELS_BATCH", "100"), ("GEOKERNELS_BATCH", "9999")]:
            assert (
                geoconv(command, name, "-p", "full", "-j", 5, env={key: value}).stdout == expected
            )


def test_the_gpu_gives_the_same_bytes(geoconv, many):
    if "gpu:0" not in geoconv("--list-devices").text:
        pytest.skip("no GPU")
    ecef = geoconv("lla2ecef", many, "-p", "full", "--device", "cpu").stdout
    assert geoconv("lla2ecef", many, "-p", "full", "--device", "gpu").stdout == ecef
    back = [geoconv("ecef2lla", "-p", "full", "--device", d, stdin=ecef) for d in ("cpu", "gpu")]
    assert back[0].stdout == back[1].stdout


@pytest.mark.parametrize("threads", [1, 7])
def test_the_first_bad_row_is_the_one_reported(geoconv, threads):
    given = POINT * 50_000 + "91 0 0\n" + "bad\n" * 1000
    done = geoconv("lla2ecef", "-j", threads, stdin=given, status=1, env={"GEOKERNELS_BATCH": "99"})
    assert "standard input:50001: latitude" in done.stderr


@pytest.mark.parametrize("header", ["", "lat lon h\n"])
def test_a_row_is_answered_before_the_next_arrives(start, header):
    process = start("lla2ecef", "-j", "3")
    for given, expected in [(header, "x y z\n"), (POINT + "0 0", ANSWER), (" 0\n", ANSWER)]:
        if given:
            process.stdin.write(given.encode())
            assert next_line(process.stdout) == expected
    process.stdin.write(b"bad\n")
    assert process.wait(30) == 1  # Although its input is still open.


def test_the_first_point_is_answered_as_the_origin_arrives(start):
    process = start("transform", "--from", "EPSG:32633", "--to", "ned", "--origin", "first")
    for given, expected in [("x y z", "north east down"), ("5e5 0 1", "0.0000 0.0000 0.0000")]:
        process.stdin.write(f"{given}\n".encode())
        assert next_line(process.stdout) == expected + "\n"


def test_a_closed_pipe_ends_it_quietly(start, many):
    process = start("lla2ecef", many)
    assert next_line(process.stdout) == "x,y,z\n"
    process.stdout.close()
    assert process.wait(30) == -signal.SIGPIPE
    assert process.stderr.read() == b""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_nothing(start, tmp_path, stop):
    if signal.getsignal(stop) == signal.SIG_IGN:
        pytest.skip("the signal is ignored here")
    process = start("lla2ecef", "-", "out.txt")
    process.stdin.write(b"1 2\n")
    assert "note" in next_line(process.stderr)
    assert list(tmp_path.iterdir())
    process.send_signal(stop)
    assert process.wait(30) == -stop
    assert not list(tmp_path.iterdir())


def test_without_a_card(geoconv):
    done = geoconv("lla2ecef", "--device", "gpu", stdin=POINT, status=1, env=NO_CARD)
    assert "no usable GPU" in done.stderr and done.text == ""
    assert geoconv("lla2ecef", stdin=POINT, env=NO_CARD).text == ANSWER
    assert re.match(r"cpu .*\ngpu +no usable GPU", geoconv("--list-devices", env=NO_CARD).text)


def test_version(geoconv):
    versions = r"geoconv [\d.]+\nGDAL [\d.]+\nPROJ [\d.]+\nLASzip .+\nCUDA .+\n"
    assert re.fullmatch(versions, geoconv("--version").text)


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "lla2lla",
        "lla2ecef a b c",
        "lla2ecef --unknown",
        "lla2ecef -p 16",
        "lla2ecef --columns 1",
        "lla2ecef --columns 0,1,2",
        "lla2ecef --columns 1,2,3,4,5",
        "lla2ecef --to EPSG:4326",
        "lla2ecef --inverse",
        "lla2ecef --origin 1,2,3",
        "lla2ecef --height-unit yd",
        "lla2ecef --geoid egm96 --ignore-geoid",
        "lla2ecef --from EPSG:4326 --ellipsoid GRS80",
        "ecef2lla --height-unit ft",
        "lla2enu",
        "lla2enu --origin 1,2",
        "lla2enu --origin 91,2,3",
        "lla2enu --origin 2E,1N,3",
        "lla2enu --origin 45,12,0 --radians",
        "enu2lla --origin first",
        "enu2lla --origin 1,2,3 --from EPSG:4326",
        "transform",
        "transform --to EPSG:4326",
        "transform --from EPSG:4326",
        "transform --from EPSG:4326 --to aer",
        "transform --from EPSG:4326 --to EPSG:3857 --ellipsoid GRS80",
        "transform --from EPSG:4326 --to EPSG:3857 --geoid egm96",
        "transform --from EPSG:4326 --to EPSG:3857 --epoch soon",
        "transform --from EPSG:4326 --to EPSG:3857 --epoch 2020 --columns 1,2,3,4",
        "transform --from EPSG:4326 --to EPSG:1",
        "transform --pipeline +proj=merc --to EPSG:4326",
        "transform --pipeline +proj=potato",
        "lla2ecef --ellipsoid potato",
        "lla2ecef --ellipsoid 6378137,0.003",
        "lla2ecef --ellipsoid 6378137,6356752",
    ],
)
def test_wrong_usage(geoconv, arguments):
    assert "--help" in geoconv(*arguments.split(), status=2).stderr
