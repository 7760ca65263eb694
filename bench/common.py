"""What the benchmarks share."""

import json
import subprocess
from pathlib import Path
from typing import Any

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


def show(measure: str, value: str) -> None:
    print(f"  {measure:<52} {value}", flush=True)


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.2%})"
