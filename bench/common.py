"""What the benchmarks share."""

import contextlib
import csv
import itertools
import json
import os
import sqlite3
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

BIN = Path(__file__).resolve().parent.parent / "build/bin"

ROUNDS = 7

Record = dict[str, Any]


def run(program: str, *arguments: str | Path) -> list[Record]:
    """Each line of output. A batch that refuses some photos ends with 2, and is not a failure."""
    done = subprocess.run(
        [BIN / program, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    records = [json.loads(line) for line in done.stdout.splitlines()]
    broken = any("error" in record and "photo" not in record for record in records)
    if broken or (done.returncode != 0 and not records):
        raise SystemExit(done.stderr)
    return records


def listed(lfw: Path, name: str) -> list[Path]:
    """The photos of one of the turnstile test's lists."""
    return [lfw / "images" / line for line in (lfw / f"open-set/{name}.txt").read_text().split()]


class Pair(NamedTuple):
    a: Path
    b: Path
    same: bool


Folds = list[list[Pair]]


def read_folds(lfw: Path, images: Path) -> Folds:
    def photo(name: str, number: str) -> Path:
        return images / name / f"{name}_{int(number):04}.jpg"

    rows = [line.split() for line in (lfw / "pairs.txt").read_text().splitlines()[1:]]
    pairs = [
        Pair(photo(*row[:2]), photo(row[0 if len(row) == 3 else 2], row[-1]), len(row) == 3)
        for row in rows
    ]
    return [list(fold) for fold in itertools.batched(pairs, 600, strict=True)]


def show(measure: str, value: str) -> None:
    print(f"  {measure:<52} {value}", flush=True)


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.2%})"


def spread(values: list[float], form: str) -> str:
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def compare(label: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    rounds = [(ours(), theirs()) for _ in range(ROUNDS)]
    ratios = [peer / own for own, peer in rounds]
    own_ms, peer_ms = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"{label:<52} {own_ms:7.1f} ms {peer_ms:7.1f} ms  {statistics.median(ratios):.2f}x"
        f" ({min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )


class ColdRun:
    """Times a whole process, and keeps its peak memory."""

    def __init__(self, *command: str | Path) -> None:
        self.command = command
        self.peak_kilobytes = 0

    def __call__(self) -> float:
        # A child's peak starts at its parent's, so a small process stands between.
        probe = (
            "import resource, subprocess, sys, time; start = time.perf_counter();"
            "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
            "print(time.perf_counter() - start,"
            "resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        output = subprocess.check_output([sys.executable, "-c", probe, *self.command], text=True)
        seconds, kilobytes = output.split()
        self.peak_kilobytes = max(self.peak_kilobytes, int(kilobytes))
        return float(seconds)


def overlap(a: Sequence[float], b: Sequence[float]) -> float:
    width, height = (
        max(0, min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i])) for i in (0, 1)
    )
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def group_recall(groups: Path, found: dict[str, list[Sequence[float]]]) -> tuple[int, int]:
    """Of the faces of 40 pixels or more, how many are among each photo's boxes, and of how many."""
    with (groups / "boxes.csv").open(newline="") as file:
        rows = [r for r in csv.DictReader(file) if r["invalid"] == "0" and int(r["width"]) >= 40]
    hits = 0
    for row in rows:
        box = [int(row[key]) for key in ("x", "y", "width", "height")]
        hits += any(overlap(box, other) > 0.5 for other in found[row["photo"]])
    return hits, len(rows)


def boxes(records: list[Record]) -> dict[str, list[Sequence[float]]]:
    return {Path(one["photo"]).name: [face["box"] for face in one["faces"]] for one in records}


def fill_gallery(gallery: Path, rows: Path) -> None:
    """A person for each embedding. One transaction of that size is far slower in WAL mode."""
    for source, then in ((Path(os.devnull), "DELETE"), (rows, "WAL")):
        run("large_gallery", "fill", gallery, source)
        with contextlib.closing(sqlite3.connect(gallery)) as file:
            file.execute(f"PRAGMA journal_mode = {then}")
