"""Times calls of the Python module against the same calls in C++; see docs/python.md."""

import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import likeness
import numpy as np
from common import BIN, listed, show
from PIL import Image

TURNS = 21


def measure(gallery: Path, photo: Path) -> None:
    engine = likeness.Gallery(gallery, threads=1)
    engine.enroll("Someone", photo, force=True)
    data, image = photo.read_bytes(), Image.open(photo)
    array = np.asarray(image)
    calls: list[tuple[str, str, Callable[[], object]]] = [
        ("verify two paths", "verify", lambda: engine.verify(photo, photo)),
        ("identify a path", "identify", lambda: engine.identify(photo)),
        ("detect in a path", "detect", lambda: engine.detect(photo, main_face=True)),
        ("embed bytes", "embed bytes", lambda: engine.embed(data, main_face=True)),
        ("embed an array", "embed pixels", lambda: engine.embed(array, main_face=True)),
        ("embed a PIL image", "embed pixels", lambda: engine.embed(image, main_face=True)),
    ]
    command = [BIN / "engine_calls", gallery, photo]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as native:
        for label, name, call in calls:

            def in_cpp(name: str = name) -> float:
                assert native.stdout
                print(name, file=native.stdin, flush=True)
                return float(native.stdout.readline())

            def in_python(call: Callable[[], object] = call) -> float:
                return timeit.timeit(call, number=1)

            # A turn's first call finds the caches cold, so each turn counts its best.
            turns = [
                [min(side() for _ in range(4)) for side in (in_cpp, in_python)]
                for _ in range(TURNS)
            ]
            own = 1000 * statistics.median(cpp for cpp, _ in turns)
            added = statistics.median(python / cpp - 1 for cpp, python in turns)
            show(f"{image.width} x {image.height}: {label}", f"{own:6.1f} ms {added:+.1%}")


def main() -> None:
    os.sched_setaffinity(0, {0})  # Cores differ in speed.
    portrait = Image.open(listed(Path(sys.argv[1]) / "lfw", "gallery")[0])
    with tempfile.TemporaryDirectory() as folder:
        for side in (250, 3464):
            photo = Path(folder, f"{side}.jpg")
            portrait.resize((side, side)).save(photo)
            measure(Path(folder, f"{side}.db"), photo)


if __name__ == "__main__":
    main()
