"""Times kernels and whole commands beside their peers, checks the outputs, and prints tables."""

import argparse
from collections.abc import Callable, Iterable

import point_commands
import rank
import raster_commands
import scaling
from measurement import Measurement, from_program, print_table

SUITES: dict[str, Callable[[str], Iterable[Measurement]]] = {
    "geodesy": lambda device: from_program(f"geodesy_{device}"),
    "medians": rank.medians,
    "untuned": rank.untuned,
    "matrix": rank.matrix,
    "commands": lambda _: point_commands.measure(),
    "rasters": lambda _: raster_commands.measure(),
    "scaling": lambda _: scaling.measure(),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--device", choices=("cpu", "gpu"), default="cpu", help="for the kernels")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    arguments = parser.parse_args()
    for unknown in set(arguments.suites) - set(SUITES):
        parser.error(f"no suite {unknown}")
    for name in arguments.suites or SUITES:
        print_table(f"{name}, {arguments.device}", SUITES[name](arguments.device))


if __name__ == "__main__":
    main()
