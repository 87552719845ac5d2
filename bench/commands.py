"""Times shell commands, and takes their peak memory."""

import subprocess
import time
from pathlib import Path

from measurement import Measurement


def shell(folder: Path, command: str) -> None:
    subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, check=True)


def timed(
    folder: Path, case: str, name: str, command: str, runs: int = 5, budget: float = 4
) -> Measurement:
    """The fastest of the runs that start within the budget of seconds.

    The command writes out.*, which is removed untimed before each run.
    """
    seconds: list[float] = []
    while len(seconds) < runs and sum(seconds) < budget:
        shell(folder, "rm -f out.*")
        start = time.perf_counter()
        shell(folder, command)
        seconds.append(time.perf_counter() - start)
    return Measurement(case, name, min(seconds), "seconds")


def peak_mebibytes(folder: Path, command: str) -> float:
    """Runs the command once. This is the resident memory of its largest process."""
    shell(folder, "rm -f out.*")
    # A child of this process would start with this one's peak.
    gauge = ["time", "-f", "%M", "-o", "peak"]
    subprocess.run([*gauge, "bash", "-o", "pipefail", "-c", command], cwd=folder, check=True)
    return int((folder / "peak").read_text()) / 1024
