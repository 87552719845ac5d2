"""The installed completions, in interactive shells on a terminal."""

import os
import pty
import re
import select
import subprocess

import pytest

# Each shell lists all matches at a tab, and keeps the line as it is typed.
SHELLS = {
    "bash": (
        ["bash", "--norc", "-i"],
        ". /usr/share/bash-completion/bash_completion; bind 'TAB: possible-completions'",
    ),
    "zsh": (
        ["zsh", "-f", "-i"],
        'fpath=("$XDG_DATA_DIRS/zsh/site-functions" $fpath); autoload compinit; compinit -uD; '
        "bindkey -e; bindkey '^I' list-choices; unsetopt always_last_prompt",
    ),
}
FRAMES = ("lla", "ecef", "enu", "ned", "aer")
VERBS = {"transform"} | {f"{a}2{b}" for a in FRAMES for b in FRAMES if a != b}
FILES = {"dem.tif", "points.csv", "tiles", "out"}
OFFERS = {
    "geoconv ": VERBS,
    "geoconv -q --from EPSG:4326 -j 2 lla": {"lla2ecef", "lla2enu", "lla2ned", "lla2aer"},
    "geoconv lla2ecef ": FILES,
    "geoconv lla2ecef --on-error ": {"fail", "keep", "skip"},
    "geoconv lla2ecef --geoid ": {"egm96", "egm2008"} | FILES,
    "geoconv lla2ecef --epoch ": set(),
    "geoconv lla2ecef --out-dir ": {"tiles", "out"},
    "medianfilt ": FILES,
    "medianfilt --device ": {"auto", "cpu", "gpu"},
    "medianfilt --stat=m": {"median", "min", "max", "mode"},
    "medianfilt -o ": FILES,
}


@pytest.fixture(params=SHELLS)
def listing(request, installed, tmp_path):
    """listing("geoconv l") is what the shell shows at a tab."""
    folder = tmp_path / "work"
    (folder / "tiles").mkdir(parents=True)
    (folder / "out").mkdir()
    (folder / "dem.tif").touch()
    (folder / "points.csv").touch()
    arguments, setup = SHELLS[request.param]
    ours, theirs = pty.openpty()
    variables = {"PATH": os.defpath, "TERM": "dumb", "COLUMNS": "400", "LINES": "400", "PS1": "@"}
    variables |= {"HOME": str(tmp_path), "XDG_DATA_DIRS": str(installed / "share")}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shell = subprocess.Popen(["setsid", "--ctty", *arguments], cwd=folder, env=variables, **streams)

    def send(keys):
        os.write(ours, f"{keys}echo $((6*7))done\n".encode())
        shown = b""
        while b"@" not in shown.partition(b"42done")[2]:  # The prompt: it reads keys again.
            assert select.select([ours], [], [], 20)[0], shown
            shown += os.read(ours, 65536)
        return re.sub(r"\x1b\[[0-9?;]*[a-zA-Z]", "", shown.decode())

    def show(line):
        rows = send(f"{line}\t\x15").partition("42done")[0].split("\n")
        return "\n".join(row for row in rows if "6*7" not in row and line.split()[0] not in row)

    send(f"{setup}\n")
    yield show
    shell.kill()
    shell.wait()
    os.close(ours)
    os.close(theirs)


def test_a_tab_offers_commands_options_choices_and_files(listing, program):
    for line, expected in OFFERS.items():
        assert {word.rstrip("/") for word in listing(line).split()} == expected, line
    for command in ("geoconv", "medianfilt"):
        options = re.findall(r"^  (?:-., |    )(--[a-z-]+)", program(command)("--help").text, re.M)
        assert len(options) > 20
        assert set(re.findall(r"--[a-z][a-z-]+", listing(f"{command} --"))) == set(options)
