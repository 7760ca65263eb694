"""Times calls of the Python module against the same calls in C++; see docs/python.md."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import likeness
import numpy as np
from common import BIN, listed, show
from PIL import Image

CALLS = 60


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
        assert native.stdout
        for label, name, call in calls:
            own, added = [], []
            for _ in range(CALLS):
                print(name, file=native.stdin, flush=True)
                own.append(float(native.stdout.readline()))
                start = time.perf_counter()
                call()
                added.append((time.perf_counter() - start) / own[-1] - 1)
            show(
                f"{image.width} x {image.height}: {label}",
                f"{1000 * statistics.median(own):6.1f} ms {statistics.median(added):+.1%}",
            )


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
