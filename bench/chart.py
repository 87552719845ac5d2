#!/usr/bin/env python3
"""Draws our time beside the fastest peer's, from Markdown tables of seconds, as SVG.

    bench/chart.py docs/performance.md >docs/commands.svg

It takes each table with a column "ours". A copy counts as a peer only in a row with no other.
"""

import fileinput
import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from typing import NamedTuple

LABELS, BARS, FIGURES = 330, 330, 230  # Widths.
TOP, ROW, BAR = 40, 36, 13  # Heights.
OUR_COLOUR, PEER_COLOUR = "#0b6bcb", "#b4bac1"


class Job(NamedTuple):
    name: str
    ours: float
    peer: str
    theirs: float


def job_of(row: dict[str, str]) -> Job | None:
    name, *_ = row.values()
    times = {
        "ours" if title.lower() == "ours" else title: float(cell)
        for title, cell in row.items()
        if re.fullmatch(r"[\d.]+", cell) and "MiB" not in title
    }
    ours = times.pop("ours", None)
    peers = [title for title in times if title.lower() not in ("copy", "cat")] or list(times)
    if ours is None or not peers:
        return None
    fastest = min(peers, key=times.__getitem__)
    return Job(name, ours, fastest, times[fastest])


def read_jobs(lines: Iterable[str]) -> Iterator[Job]:
    for is_table, table in groupby(lines, lambda line: line.startswith("|")):
        if is_table:
            titles, _, *rows = (
                [cell.strip() for cell in line.replace("`", "").split("|")[1:-1]] for line in table
            )
            yield from filter(None, (job_of(dict(zip(titles, row, strict=True))) for row in rows))


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def draw(jobs: list[Job]) -> Iterator[str]:
    size = f'width="{LABELS + BARS + FIGURES}" height="{TOP + ROW * len(jobs)}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    yield f'<rect {size} fill="white"/>'
    yield text(LABELS, 22, "Time beside the fastest peer's; each job has its own scale")
    for index, job in enumerate(jobs):
        y = TOP + index * ROW
        yield text(LABELS - 10, y + BAR + 4, job.name, 'text-anchor="end"')
        for top, seconds, colour, words in (
            (y, job.ours, OUR_COLOUR, f"ours {job.ours:g} s, {job.theirs / job.ours:.1f}x"),
            (y + BAR + 1, job.theirs, PEER_COLOUR, f"{job.peer} {job.theirs:g} s"),
        ):
            width = BARS * seconds / max(job.ours, job.theirs)
            yield f'<path d="M{LABELS} {top}h{width:.0f}v{BAR}H{LABELS}z" fill="{colour}"/>'
            yield text(LABELS + width + 6, top + BAR - 2, words)
    yield "</svg>"


if __name__ == "__main__":
    with fileinput.input(encoding="utf-8") as markdown:
        found = list(read_jobs(markdown))
    if not found:
        raise SystemExit('No table has times in a column "ours" and in another.')
    print(*draw(found), sep="\n")
