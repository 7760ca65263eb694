"""What the benchmarks share."""

import itertools
import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

BIN = Path(__file__).resolve().parent.parent / "build/bin"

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
