"""Fails if a FOR_VECTORIZED loop (core/cpu.h) is not compiled to full-width AVX2 or AVX-512 code.

Each kernel file is compiled again with the build's own command, and the compiler's vectorisation
report is read. Nothing is run or timed, so any x86-64 machine checks both instruction sets.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

VECTOR_BYTES = {"avx2": 32, "avx512": 64}
MARKER_DEFINITION = "-DFOR_VECTORIZED=for_vectorized_at(__FILE__, __LINE__)"
MARKER = re.compile(r'for_vectorized_at\("([^"]*)", (\d+)\)')
FUNCTION_HEAD = re.compile(r"\b(?!(?:if|for|while|switch)\b)(\w+)\([^()]*\)\s*\{")
# GCC gives one of these for every copy of a loop that inlining or unswitching made. Epilogues,
# which are narrower on purpose, are reported in other words from GCC 16.
REPORT_LINE = re.compile(
    r"^<stdin>:(\d+):\d+: \w+: +"
    r"(?:loop vectorized using (?:masked )?(\d+) byte|couldn't vectorize)",
    re.MULTILINE,
)


class Unit(NamedTuple):
    """One compilation of a kernel file."""

    flags: list[str]  # With the compiler first, and without the input and the output.
    source: str
    directory: str
    variant: str  # For example "KEY_BITS=8 ISA=avx2".
    vector_bytes: int


def read_units(database: Path) -> Iterator[Unit]:
    for entry in json.loads(database.read_text()):
        if isa := re.search(r"-DISA=(avx2|avx512)\b", entry["command"]):
            arguments = shlex.split(entry["command"])
            variant = " ".join(re.findall(r"-D(ISA=\w+|\w+_BITS=\d+)", entry["command"]))
            flags = arguments[: arguments.index("-o")]
            yield Unit(flags, entry["file"], entry["directory"], variant, VECTOR_BYTES[isa[1]])


def run_compiler(unit: Unit, *arguments: str, code: str = "") -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        [*unit.flags, *arguments], input=code, cwd=unit.directory, capture_output=True, text=True
    )
    if result.returncode:
        sys.exit(f"{unit.source} ({unit.variant}) does not compile:\n{result.stderr}")
    return result


def find_header_end(code: str) -> int:
    """Returns the index after the parenthesis that closes the first one in `code`."""
    depth = 0
    for parenthesis in re.finditer(r"[()]", code):
        depth += 1 if parenthesis[0] == "(" else -1
        if depth == 0:
            return parenthesis.end()
    raise ValueError("unbalanced parentheses after FOR_VECTORIZED")


def isolate_loops(preprocessed: str) -> tuple[str, dict[int, str]]:
    """Returns the code with each marked loop's header on its own line, and those lines' labels.

    In the source, all loops that one macro call expands to share a line, and so a report location.
    """
    code, *parts = MARKER.split(preprocessed)
    labels = {}
    for path, line, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        function = FUNCTION_HEAD.findall(code)[-1]
        end = find_header_end(text)
        code += "\n"
        labels[code.count("\n") + 1] = f"{path}:{line}: in {function}"
        code += "for" + text[:end].replace("\n", " ") + "\n" + text[end:]
    return code, labels


def check_unit(unit: Unit) -> tuple[int, list[str]]:
    """Returns the number of marked loops, and an error message for each that is not vectorised."""
    preprocessed = run_compiler(unit, "-E", "-P", MARKER_DEFINITION, unit.source).stdout
    code, labels = isolate_loops(preprocessed)
    if not labels:
        return 0, []
    options = "-w", "-fopt-info-vec-optimized-missed", "-S", "-o", os.devnull, "-x", "c", "-"
    report = REPORT_LINE.findall(run_compiler(unit, *options, code=code).stderr)
    errors = []
    for line, label in labels.items():
        widths = [int(width or 0) for number, width in report if int(number) == line]
        if 0 in widths:
            errors.append(f"{label}: the loop is scalar ({unit.variant})")
        elif unit.vector_bytes not in widths:
            errors.append(f"{label}: no {unit.vector_bytes}-byte vector loop ({unit.variant})")
    return len(labels), errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build_directory", type=Path, help="a finished Release build by GCC")
    units = read_units(parser.parse_args().build_directory / "compile_commands.json")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check_unit, units))
    loop_count = sum(count for count, _ in results)
    errors = [error for _, unit_errors in results for error in unit_errors]
    if errors or not loop_count:
        sys.exit("\n".join([*errors, f"{len(errors)} of {loop_count} marked loops failed."]))
    print(f"All {loop_count} marked loops are vectorised.")


if __name__ == "__main__":
    main()
