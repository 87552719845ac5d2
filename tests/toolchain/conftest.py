"""Fixtures for the tests of the build's tools."""

import re

import pytest


@pytest.fixture
def c_compiler(program):
    """The path of the compiler that made the build under test."""
    cache = program("CMakeCache.txt").path.read_text()
    return re.search(r"^CMAKE_C_COMPILER:\w+=(.*)", cache, re.MULTILINE)[1]
