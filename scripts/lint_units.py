"""Keeps one compile command per C file, and prints the files: lint_units.py IN.json OUT.json"""

import json
import re
import sys
from pathlib import Path

GCC_ONLY_FLAGS = r" (-fsched|--param)\S*"


def preference(entry: dict[str, str]) -> int:
    return sum(flag in entry["command"] for flag in ("-DISA=avx512", "-DKEY_BITS=32"))


def main(source: Path, target: Path) -> None:
    entries = sorted(json.loads(source.read_text()), key=preference)
    units = {entry["file"]: entry for entry in entries if entry["file"].endswith(".c")}
    for entry in units.values():
        entry["command"] = re.sub(GCC_ONLY_FLAGS, "", entry["command"])
    target.parent.mkdir(exist_ok=True)
    target.write_text(json.dumps(list(units.values())))
    print(*units, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
