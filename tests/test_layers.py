"""scripts/check_includes notices each include that runs the wrong way."""

from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parent.parent / "scripts/check_includes"


@pytest.mark.parametrize(
    ("folder", "header", "status"),
    [
        ("core", "<proj.h>", 0),
        ("io", "<gdal.h>", 0),
        ("cli", '"gpu/device.h"', 0),
        ("core", '"io/output.h"', 1),
        ("core", '"core/../gpu/device.h"', 1),
        ("core", "<cpl_conv.h>", 1),
        ("core", "<cuda_runtime_api.h>", 1),
        ("io", '"gpu/device.h"', 1),
        ("io", '"cli/common/run.h"', 1),
        ("gpu", '"io/output.h"', 1),
        ("gpu", "<gdal.h>", 1),
    ],
)
def test_the_direction_of_an_include(program, tmp_path, folder, header, status):
    for layer in ("cli", "io", "gpu", "core"):
        (tmp_path / layer).mkdir()
    (tmp_path / folder / "file.c").write_text(f"#include {header}\n")
    assert (header in program(CHECK)(status=status).stderr) == bool(status)
