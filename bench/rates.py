"""Measures the figures of docs/calibration.md and docs/scores.md that come from `evaluate`."""

import argparse
import csv
import os
import subprocess
import tempfile
import time
from pathlib import Path

from common import BIN, Record, listed, run, show

# From a threshold that is guessed, on raw distance, upward. 0.6 is face_recognition's default.
GUESSES = (("euclidean", "0.6"), ("euclidean_l2", "0.6"), ("cosine", "0.5"))


def evaluate(pack: str, *arguments: str | Path) -> Record:
    return run("likeness", "evaluate", *arguments, "--model", pack, "--json")[-1]


def ranged(record: Record, key: str) -> str:
    low, high = record[f"{key}_interval"]
    return f"{record[key]:.2%} ({low:.2%} to {high:.2%})"


def measure_metrics(pack: str, lfw: Path) -> None:
    pairs = ("--pairs", lfw / "pairs.txt", "--images", lfw / "images")
    for metric, guess in GUESSES:
        report = evaluate(pack, *pairs, "--metric", metric, "--threshold", guess)
        show(f"LFW, {metric} at a guess of {guess}", ranged(report["given"], "accuracy"))
    report = evaluate(pack, *pairs)
    for row in (*report["metrics"], report):
        label = f"LFW, {row['metric'] or 'as verify scores'}, best at {row['best_threshold']:.3f}"
        show(label, ranged(row, "accuracy"))


def measure_open_set(pack: str, lfw: Path, scratch: Path) -> None:
    with (scratch / "turnstile.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(("photo", "person", "enrolled"))
        for name in ("gallery", "known", "strangers"):
            rows.writerows((p, p.parent.name, name == "gallery") for p in listed(lfw, name))
    whole = evaluate(pack, scratch / "turnstile.csv")["open_set"]["sizes"][-1]
    for point in whole["operating_points"]:
        label = f"Turnstile, named right with {point['false_accept_rate']:.1%} let in"
        show(label, ranged(point, "named_right"))


def measure_all_pairs(pack: str, lfw: Path) -> None:
    report = evaluate(pack, lfw / "images")
    start = time.perf_counter()
    command: list[str | Path] = [BIN / "likeness", "evaluate", lfw / "images", "--model", pack]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("`evaluate` failed on all the pairs.")
    cost = f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"
    show(f"All {report['pairs']:,} pairs, from the cache", cost)


def measure_asked(pack: str, name: str, folder: Path, *sizes: int) -> None:
    for row in run("asked_rates", pack, folder, *map(str, sizes)):
        usual, calibrated = (row[key] / row["asked"] for key in ("usual", "calibrated"))
        show(
            f"{name}, {row['enrolled']} enrolled, {row['asked']:.1%} asked",
            f"{usual:.2f} of that; calibrated {calibrated:.2f}, "
            f"of {row['unseen_photos'] * row['asked']:.1f} errors expected in a split",
        )


def lay_out_unfitted(lfw: Path, folder: Path) -> Path:
    """The turnstile's people, on whom no pack's curve was fitted."""
    for name in ("gallery", "known", "strangers"):
        for photo in listed(lfw, name):
            (folder / photo.parent.name).mkdir(parents=True, exist_ok=True)
            (folder / photo.parent.name / photo.name).symlink_to(photo)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds lfw/ and orl/")
    parser.add_argument("--nuaa", type=Path, help="holds ClientRaw/")
    parser.add_argument("--packs", nargs="+", default=["standard", "dlib"])
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        unfitted = lay_out_unfitted(data / "lfw", scratch / "unfitted")
        for pack in arguments.packs:
            print(pack)
            measure_metrics(pack, data / "lfw")
            measure_open_set(pack, data / "lfw", scratch)
            measure_all_pairs(pack, data / "lfw")
            measure_asked(pack, "LFW", unfitted, 10, 100, 1000)
            measure_asked(pack, "ORL", data / "orl", 1, 5, 10, 15)
            if arguments.nuaa:
                measure_asked(pack, "NUAA", arguments.nuaa / "ClientRaw", 1, 3, 5)


if __name__ == "__main__":
    main()
