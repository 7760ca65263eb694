"""Times Likeness beside its peers, in turns, on the same photos; see docs/performance.md."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
from common import BIN

LIKENESS = BIN / "likeness"
ROUNDS = 7
PHOTOS = 12

Pixels = Any


class ReferencePeer:
    """The standard pack's models, as a user would join them with OpenCV and ONNX Runtime."""

    def __init__(self) -> None:
        listing = subprocess.check_output([LIKENESS, "models", "list", "--json"], text=True)
        packs = {pack["name"]: pack for pack in map(json.loads, listing.splitlines())}
        if not packs["standard"]["installed"]:
            raise SystemExit("Run `likeness models get standard` first.")
        folder = Path(packs["standard"]["folder"])
        manifest = json.loads((folder / "manifest.json").read_text())
        self.pattern = np.array(manifest["alignment"]["points"], np.float32)
        cv2.setNumThreads(1)
        self.detector = self.load_detector(folder / "detector.onnx")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.embedder = onnxruntime.InferenceSession(folder / "embedder.onnx", options)

    @staticmethod
    def load_detector(model: Path) -> cv2.FaceDetectorYN:
        """OpenCV reads no open sizes, so it gets a copy in which they are fixed."""
        options = onnxruntime.SessionOptions()
        for name, size in (("batch", 1), ("height", 640), ("width", 640)):
            options.add_free_dimension_override_by_name(name, size)
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        with tempfile.NamedTemporaryFile(suffix=".onnx") as fixed:
            options.optimized_model_filepath = fixed.name
            onnxruntime.InferenceSession(model, options)
            return cv2.FaceDetectorYN.create(fixed.name, "", (640, 640), 0.6)

    def embed(self, photo: Path) -> Pixels:
        return self.embed_pixels(cv2.imread(str(photo)))

    def embed_pixels(self, pixels: Pixels) -> Pixels:
        scale = min(1.0, 640 / max(pixels.shape))
        reduced = cv2.resize(pixels, None, fx=scale, fy=scale)
        self.detector.setInputSize(reduced.shape[1::-1])
        face = max(self.detector.detect(reduced)[1], key=lambda found: found[2] * found[3])
        landmarks = face[4:14].reshape(5, 2) / scale
        warp, _ = cv2.estimateAffinePartial2D(landmarks, self.pattern, method=cv2.LMEDS)
        aligned = cv2.warpAffine(pixels, warp, (112, 112))
        blob = cv2.dnn.blobFromImage(aligned, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        return self.embedder.run(None, {"input": blob})[0]

    def seconds_each(self, photos: Sequence[Path]) -> float:
        self.embed(photos[0])
        start = time.perf_counter()
        for photo in photos[1:]:
            self.embed(photo)
        return (time.perf_counter() - start) / (len(photos) - 1)


def likeness_seconds_each(photos: Sequence[Path]) -> float:
    """From the first line of output to the last, which leaves out the start, as for the peer."""
    command: list[str | Path] = [LIKENESS, "embed", "--main-face", "--threads", "1", "--json"]
    times = []
    with subprocess.Popen([*command, *photos], stdout=subprocess.PIPE) as process:
        for line in process.stdout or []:
            times.append(time.perf_counter())
            if not json.loads(line).get("faces"):
                raise SystemExit(f"No face: {line!r}")
    return (times[-1] - times[0]) / (len(photos) - 1)


def enlarge(portrait: Path, size: tuple[int, int], share: float, grain: float) -> Pixels:
    """A camera-sized frame in which the portrait takes `share` of the height."""
    width, height = size
    side = int(height * share)
    frame = cv2.resize(cv2.blur(cv2.imread(str(portrait))[:40], (25, 25)), size)
    top, left = (height - side) // 2, (width - side) // 2
    frame[top : top + side, left : left + side] = cv2.resize(
        cv2.imread(str(portrait)), (side, side), interpolation=cv2.INTER_CUBIC
    )
    noise = np.random.default_rng(0).normal(0, grain, (height, width, 1))
    return np.clip(frame + noise, 0, 255).astype(np.uint8)


def compare(label: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    rounds = [(ours(), theirs()) for _ in range(ROUNDS)]
    ratios = [peer / own for own, peer in rounds]
    own_ms, peer_ms = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"{label:<44} {own_ms:7.1f} ms {peer_ms:7.1f} ms  {statistics.median(ratios):.2f}x"
        f" ({min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )


def compare_embedding(peer: ReferencePeer, label: str, photos: Sequence[Path]) -> None:
    kilobytes = statistics.mean(photo.stat().st_size for photo in photos) / 1000
    compare(
        f"{label}, {kilobytes:,.0f} kB",
        lambda: likeness_seconds_each(photos),
        lambda: peer.seconds_each(photos),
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


def compare_cold(first: Path, second: Path, scratch: Path) -> None:
    known = scratch / "known"
    known.mkdir()
    shutil.copy(first, known)
    for pack in ("standard", "dlib"):
        ours = ColdRun(LIKENESS, "verify", first, second, "--model", pack)
        theirs = ColdRun(Path(sys.executable).with_name("face_recognition"), known, second)
        compare(f"Cold `verify`, {pack}: face_recognition", ours, theirs)
        own_mb, peer_mb = ours.peak_kilobytes / 1024, theirs.peak_kilobytes / 1024
        print(f"{'  peak memory':<44} {own_mb:7.0f} MB {peer_mb:7.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds lfw/")
    lfw = parser.parse_args().data / "lfw"
    names = (lfw / "open-set/strangers.txt").read_text().split()[:PHOTOS]
    portraits = [lfw / "images" / name for name in names]
    peer = ReferencePeer()
    print(f"{os.cpu_count()} cores; medians of {ROUNDS} rounds\n{'':<46}Likeness {'peer':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        for label, size, share, grain in (
            ("12 MP JPEG, clean", (4000, 3000), 1.0, 1.0),
            ("12 MP JPEG, grainy", (4000, 3000), 1.0, 4.0),
            ("12 MP JPEG, grainy, small face", (4000, 3000), 0.3, 4.0),
            ("640 x 480", (640, 480), 1.0, 1.0),
        ):
            photos = [Path(scratch, f"{number}.jpg") for number in range(PHOTOS)]
            for photo, portrait in zip(photos, portraits, strict=True):
                pixels = enlarge(portrait, size, share, grain)
                cv2.imwrite(str(photo), pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])
            compare_embedding(peer, label, photos)
        compare_embedding(peer, "250 x 250", portraits)
        first, second = sorted((lfw / "images/Abel_Pacheco").iterdir())[:2]
        compare_cold(first, second, Path(scratch))


if __name__ == "__main__":
    main()
