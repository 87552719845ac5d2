"""scripts/toolchain.sh selects supported tools, and installs only what is missing."""

import os
import shutil
from pathlib import Path

import pytest
from stubs import write_script

ROOT = Path(__file__).resolve().parents[2]
# Package installation is replaced by a log on standard output.
PRELUDE = f"""
set -euo pipefail
. "{ROOT}/scripts/common.sh"
install() {{ echo "install $*"; }}
is_in_apt() {{ true; }}
"""


@pytest.fixture
def run_shell(program, tmp_path):
    """Runs code after PRELUDE, with the test's directory first on the PATH."""
    bash = program(shutil.which("bash"))
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "WITH_CUDA": ""}
    return lambda code, status=0: bash("-c", PRELUDE + code, status=status, env=environment).text


@pytest.mark.parametrize(
    ("version", "status"), [("3.25.1", 1), ("4.3.9", 1), ("4.4.0", 0), ("4.10.1", 0), ("", 1)]
)
def test_cmake_version_is_compared_numerically(run_shell, tmp_path, version, status):
    write_script(tmp_path / "cmake", f"echo cmake version {version}")
    run_shell("is_supported_cmake cmake", status)


@pytest.mark.parametrize(
    ("supported", "expected"),
    [
        (["cc", "gcc-16"], "cc\n"),
        (["gcc-13", "gcc-15"], "gcc-15\n"),
        ([], "install clang-22\nclang-22\n"),
    ],
)
def test_first_supported_c_compiler_is_selected(run_shell, tmp_path, supported, expected):
    for name in ("cc", "gcc-13", "gcc-14", "gcc-15", "gcc-16"):
        write_script(tmp_path / name, f"exit {int(name not in supported)}")
    assert run_shell("install_c_compiler") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("echo 'gcc versions later than 15 are not supported!' >&2; exit 1", "install g++-15\n"),
        ("echo 'cicc: not found' >&2; exit 1", ""),
        ("", ""),
    ],
)
def test_host_compiler_is_installed_only_if_too_new(run_shell, tmp_path, body, expected):
    write_script(tmp_path / "nvcc", body)
    assert run_shell("install_cuda_host_compiler") == expected


def test_build_directory_with_unsupported_compiler_is_reconfigured(run_shell, tmp_path, c_compiler):
    wrapper = write_script(tmp_path / "old-cc", f'exec "{c_compiler}" "$@"')
    run_shell(f"CC='{wrapper}' WITH_CUDA=OFF configure build; is_configured build")
    run_shell("WITH_CUDA=ON is_configured build", status=1)
    write_script(wrapper, "exit 1")
    run_shell("is_configured build", status=1)
    run_shell(f"CC='{c_compiler}' WITH_CUDA=OFF configure build")
    assert run_shell("get_cache_value build CMAKE_C_COMPILER") == f"{c_compiler}\n"


def test_options_survive_a_run_of_an_unsupported_cmake(run_shell, tmp_path, c_compiler):
    run_shell(f"CC='{c_compiler}' WITH_CUDA=OFF configure build -DWITH_LASZIP=OFF")
    old_cmake = write_script(tmp_path / "old-cmake", "echo cmake version 3.25.1")
    run_shell(f"sed -i '/^CMAKE_COMMAND:/s|=.*|={old_cmake}|' build/CMakeCache.txt")
    run_shell("is_configured build", status=1)
    code = "configure build; is_configured build; get_cache_value build WITH_LASZIP"
    assert run_shell(code) == "OFF\n"
