"""Tables give the same bytes on a card, or on its double, as on the CPU."""

import random

import pytest

ROWS = 9000


def number(seeded, limit, style):
    value = seeded.uniform(-limit, limit)
    return {
        "fixed": f"{value:.6f}",
        "repr": repr(value),
        "numpy": f"{value:.18e}",
        "ties": repr(round(value * 32) / 32),
        "comma": f"{value:.5f}".replace(".", ","),
    }[style]


def plain(seeded, style="fixed", separator=","):
    return separator.join(number(seeded, limit, style) for limit in (80, 179, 9000))


def untidy(seeded):
    """Mostly usual rows, with every other kind among them."""
    point = plain(seeded)
    rare = [
        f'"two\n1,2,3,""lines",{point},x',
        "# a remark",
        "",
        "empty,,,,x",
        "angles,45d30'N,12.5W,3,x",
        f"long,0.{'1' * 30},1e-30,1,x",
        "far,1,2,2e9,x",
        "bad,91,0,0,x",
        f"wide,{point},{'x' * 5000}",
    ]
    return seeded.choice(rare) if seeded.random() < 0.004 else f'"a, b",{point},12"'


MERCATOR = "transform --from EPSG:4326 --to EPSG:3857"
TABLES = {
    "fixed": ("lla2ecef", "lat,lon,h", plain),
    "repr": ("lla2ecef -p full", "lat,lon,h", lambda seeded: plain(seeded, "repr")),
    "numpy": ("lla2aer --origin first", "# none", lambda seeded: plain(seeded, "numpy", " ")),
    "ties": (f"{MERCATOR} -p 0", "lat,lon,h", lambda seeded: plain(seeded, "ties")),
    "comma": (MERCATOR, "lat;lon;h\r", lambda seeded: plain(seeded, "comma", ";") + "\r"),
    "quoted": (
        "lla2ecef",
        '"lat","lon","h"',
        lambda seeded: '"' + plain(seeded, "fixed", '","') + '"',
    ),
    "two": ("lla2ecef --columns 1,2", "lat\tlon\tn", lambda seeded: plain(seeded, "ties", "\t")),
    "flat": (f"{MERCATOR} --columns 1,2", "lat,lon,n", plain),
    "untidy": ("lla2ecef --on-error keep", "name,lat,lon,h,note", untidy),
}


@pytest.fixture(params=["geoconv", "tests/geoconv_double"])
def on_gpu(request, program):
    command = program(request.param)
    if not command.path.exists():
        pytest.skip("this build has no CUDA")
    if request.param == "geoconv" and "gpu:0" not in command("--list-devices").text:
        pytest.skip("no GPU")
    return command


@pytest.mark.parametrize("name", TABLES)
def test_the_same_bytes(geoconv, on_gpu, tmp_path, name):
    arguments, header, row = TABLES[name]
    seeded = random.Random(name)
    (tmp_path / "in").write_bytes("\n".join([header, *(row(seeded) for _ in range(ROWS))]).encode())
    arguments = [*arguments.split(), "in", "-j3"]
    expected = geoconv(*arguments, "--device", "cpu")
    assert expected.text.count("\n") >= ROWS
    found = on_gpu(*arguments, "--device", "gpu", env={"GEOKERNELS_BATCH": "20000"})
    assert (found.stdout, found.stderr) == (expected.stdout, expected.stderr)
