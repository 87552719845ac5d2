"""scripts/check_vectorization.py fails for each marked loop that is not full-width vector code."""

import json
import platform
import re
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
AVX2 = "-O3 -DISA=avx2 -march=x86-64-v3"
AVX512 = "-O3 -DISA=avx512 -march=x86-64-v4 -mprefer-vector-width=512"
# Both loops of a macro call have one source location.
SOURCE = """#include "core/cpu.h"
#define DEFINE(name, value) \\
    void name(int *restrict a, int n) { FOR_VECTORIZED (int i = 1; i < (n); i++) a[i] = value; }
DEFINE(first, a[i] * 3) DEFINE(second, %s)
"""


@pytest.fixture
def gcc_major(program, c_compiler):
    macros = program(c_compiler)("-dM", "-E", "-").text
    if "__clang__" in macros or platform.machine() != "x86_64":
        pytest.skip("needs GCC for x86-64")
    return int(re.search(r"__GNUC__ (\d+)", macros)[1])


@pytest.fixture
def check(program, tmp_path, c_compiler, gcc_major):
    def run_check(source, flags, status, include_directory=ROOT):
        command = f"{c_compiler} -std=gnu2x '-I{include_directory}' {flags} -o a.o -c '{source}'"
        entry = {"directory": str(tmp_path), "file": str(source), "command": command}
        (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
        script = ROOT / "scripts/check_vectorization.py"
        return program(sys.executable)(script, tmp_path, status=status)

    return run_check


@pytest.mark.parametrize("flags", [AVX2, AVX512])
def test_vector_loops_pass(check, tmp_path, flags):
    (tmp_path / "a.c").write_text(SOURCE % "a[i] + 1")
    assert "All 2 marked loops" in check("a.c", flags, status=0).text


@pytest.mark.parametrize(
    ("value", "flags", "expected"),
    [
        ("a[i - 1] * 3", AVX2, ["second"]),
        ("a[i - 1] * 3", AVX512, ["second"]),
        ("a[i] + 1", f"{AVX2} -fno-tree-vectorize", ["first", "second"]),
        ("a[i] + 1", f"{AVX512} -mprefer-vector-width=256", ["first", "second"]),
    ],
)
def test_scalar_or_narrow_loops_are_named(check, tmp_path, value, flags, expected):
    (tmp_path / "a.c").write_text(SOURCE % value)
    assert re.findall(r"a\.c:4: in (\w+):", check("a.c", flags, status=1).stderr) == expected


def test_build_without_marked_loops_fails(check, tmp_path):
    (tmp_path / "a.c").write_text("int a;")
    assert "of 0 marked loops" in check("a.c", AVX2, status=1).stderr


def test_boolean_quadrant_test_fails_under_gcc_16(check, tmp_path, gcc_major):
    if gcc_major != 16:
        pytest.skip("other versions vectorise it")
    shutil.copytree(ROOT / "core", tmp_path / "core")
    header = tmp_path / "core/geodesy/maths.h"
    code, count = re.subn(
        r"bool swap = .*;", "bool swap = (quadrant & 1) != 0;", header.read_text()
    )
    assert count == 1
    header.write_text(code)
    flags = f"{AVX2} -fno-math-errno -fno-trapping-math"
    stderr = check("core/geodesy/simd/run_plan.c", flags, 1, include_directory=tmp_path).stderr
    assert "in run_to_ecef: the loop is scalar" in stderr
    assert "run_affine" not in stderr  # It calls no trigonometry.
