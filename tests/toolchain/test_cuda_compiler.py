"""cmake/CudaCompiler.cmake finds a host compiler that nvcc accepts, or stops with the cause."""

import shutil
from pathlib import Path

import pytest
from stubs import write_script

ROOT = Path(__file__).resolve().parents[2]
CAUSE = "#error -- unsupported GNU version!"
PROJECT = f"""
cmake_minimum_required(VERSION 4.4)
project(probe NONE)
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
include("{ROOT}/cmake/CudaCompiler.cmake")
find_cuda_compiler(found)
message(STATUS "found=${{found}} host=${{CMAKE_CUDA_HOST_COMPILER}};")
"""


def write_nvcc(directory, accepted_arguments):
    """A stub that fails unless its arguments match the shell pattern `accepted_arguments`."""
    body = f'case "$*" in {accepted_arguments}) exit 0;; esac; echo "{CAUSE}" >&2; exit 1'
    return write_script(directory / "nvcc", body)


@pytest.fixture
def configure(program, tmp_path):
    """Configures PROJECT with only the directories `first` and `second` on the PATH."""
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    for name in ("first/g++", "second/g++", "second/g++-13"):
        write_script(tmp_path / name, "")
    environment = dict.fromkeys(("CUDACXX", "CUDAHOSTCXX", "CUDA_PATH"), "")
    environment["PATH"] = f"{tmp_path}/first:{tmp_path}/second"
    options = "-B", "build", "-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}"
    cmake = program(shutil.which("cmake"))
    return lambda *arguments, status=0, **variables: cmake(
        *options, *arguments, status=status, env=environment | variables
    )


def test_missing_nvcc_is_not_an_error(configure):
    assert "found=OFF host=;" in configure().text


def test_accepted_default_host_compiler_is_kept(configure, tmp_path):
    write_nvcc(tmp_path / "first", "*")
    assert "found=ON host=;" in configure().text


@pytest.mark.parametrize("host", ["second/g++", "second/g++-13"])
def test_rejected_default_host_compiler_is_replaced(configure, tmp_path, host):
    write_nvcc(tmp_path / "first", f'*"-ccbin={tmp_path / host} "*')
    assert f"found=ON host={tmp_path / host};" in configure().text


def test_cached_notfound_is_searched_again(configure, tmp_path):
    write_nvcc(tmp_path / "first", "*")
    assert "found=ON" in configure("-DCMAKE_CUDA_COMPILER=NOTFOUND").text


def test_specified_host_compiler_is_never_replaced(configure, tmp_path):
    write_nvcc(tmp_path / "first", "*second/g++*")
    stderr = configure(status=1, CUDAHOSTCXX=str(tmp_path / "first/g++")).stderr
    assert str(tmp_path / "first/g++") in stderr


@pytest.mark.parametrize("variable", ["CUDACXX", "CUDAHOSTCXX"])
def test_missing_program_is_named(configure, tmp_path, variable):
    write_nvcc(tmp_path / "first", "*")
    stderr = " ".join(configure(status=1, **{variable: "absent"}).stderr.split())
    assert variable in stderr and "absent, which is not an installed" in stderr


def test_each_rejected_compiler_is_listed_once(configure, tmp_path):
    write_nvcc(tmp_path / "first", "never")
    (tmp_path / "first/g++-13").symlink_to(tmp_path / "second/g++-13")
    # The default, and the three distinct files of the fixture.
    assert " ".join(configure(status=1).stderr.split()).count(CAUSE) == 4


def test_unusable_nvcc_stops_the_project_until_cuda_is_disabled(program, tmp_path, c_compiler):
    cmake = program(shutil.which("cmake"))
    environment = {"CUDACXX": str(write_nvcc(tmp_path, "never")), "CC": c_compiler}
    stderr = " ".join(cmake("-S", ROOT, "-B", "build", status=1, env=environment).stderr.split())
    assert CAUSE in stderr and "WITH_CUDA=OFF" in stderr
    result = cmake("-S", ROOT, "-B", "build", "-DWITH_CUDA=OFF", env=environment)
    assert "without GPU support" in result.text
