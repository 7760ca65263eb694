"""Times Likeness beside its peers, in turns, on the same photos; see docs/performance.md."""

import argparse
import functools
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
import face_recognition
import numpy as np
import onnxruntime
from common import BIN, ROUNDS, ColdRun, boxes, compare, group_recall, listed, run

LIKENESS = BIN / "likeness"
PHOTOS = 24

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

    def detect(self, pixels: Pixels, scale: float) -> list[Pixels]:
        """Each face's box and landmarks."""
        reduced = cv2.resize(pixels, None, fx=scale, fy=scale)
        self.detector.setInputSize(reduced.shape[1::-1])
        faces = self.detector.detect(reduced)[1]
        return [] if faces is None else list(faces[:, :14] / scale)

    def embed_face(self, pixels: Pixels, face: Pixels) -> Pixels:
        warp, _ = cv2.estimateAffinePartial2D(
            face[4:].reshape(5, 2), self.pattern, method=cv2.LMEDS
        )
        aligned = cv2.warpAffine(pixels, warp, (112, 112))
        blob = cv2.dnn.blobFromImage(aligned, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        return self.embedder.run(None, {"input": blob})[0]

    def embed_pixels(self, pixels: Pixels) -> Pixels:
        faces = self.detect(pixels, min(1.0, 640 / max(pixels.shape)))
        return self.embed_face(pixels, max(faces, key=lambda face: face[2] * face[3]))

    def embed_group(self, photo: Path, scale: float) -> list[Sequence[float]]:
        """Like Likeness, it takes faces from 30 pixels, so as to miss none of 40."""
        pixels = cv2.imread(str(photo))
        faces = [face for face in self.detect(pixels, scale) if face[2] >= 30]
        for face in faces:
            self.embed_face(pixels, face)
        return [face[:4] for face in faces]


def by_face_recognition(photo: Path) -> object:
    return face_recognition.face_encodings(face_recognition.load_image_file(photo))


def seconds_each(work: Callable[[Path], object], photos: Sequence[Path]) -> float:
    work(photos[0])
    start = time.perf_counter()
    for photo in photos[1:]:
        work(photo)
    return (time.perf_counter() - start) / (len(photos) - 1)


def likeness_seconds_each(photos: Sequence[Path], *options: str, threads: int = 1) -> float:
    """From the first line of output to the last, which leaves out the start, as for the peer."""
    command: list[str | Path] = [LIKENESS, "embed", "--threads", str(threads), "--json", *options]
    with subprocess.Popen([*command, *photos], stdout=subprocess.PIPE) as process:
        lines = [(time.perf_counter(), line) for line in process.stdout or []]
    if "--main-face" in options and not all(json.loads(line).get("faces") for _, line in lines):
        raise SystemExit("A face was missed.")
    return (lines[-1][0] - lines[0][0]) / (len(photos) - 1)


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


def compare_embedding(peer: ReferencePeer, label: str, photos: Sequence[Path]) -> None:
    kilobytes = statistics.mean(photo.stat().st_size for photo in photos) / 1000
    compare(
        f"{label}, {kilobytes:,.0f} kB",
        lambda: likeness_seconds_each(photos, "--main-face"),
        lambda: seconds_each(peer.embed, photos),
    )


def compare_groups(peer: ReferencePeer, groups: Path) -> None:
    """The peer reduces each photo as far as it can and still find as many faces."""
    records = run("likeness", "detect", groups, "--json")
    photos = [Path(record["photo"]) for record in records]
    own, total = group_recall(groups, boxes(records))
    for scale in (0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.75, 1.0):
        found = {photo.name: peer.embed_group(photo, scale) for photo in photos}
        if (hits := group_recall(groups, found)[0]) >= own:
            break
    compare(
        f"Groups: {own} of {total}; peer {hits} at scale {scale}",
        lambda: likeness_seconds_each(photos),
        lambda: seconds_each(lambda photo: peer.embed_group(photo, scale), photos),
    )


def compare_face_recognition(portraits: Sequence[Path]) -> None:
    for options in (("standard", "--main-face"), ("dlib", "--main-face"), ("dlib",)):
        compare(
            f"250 x 250, {' '.join(options)}: face_recognition",
            functools.partial(likeness_seconds_each, portraits, "--model", *options),
            lambda: seconds_each(by_face_recognition, portraits),
        )


def compare_cold(first: Path, second: Path, scratch: Path) -> None:
    known = scratch / "known"
    known.mkdir()
    shutil.copy(first, known)
    for pack in ("standard", "dlib"):
        ours = ColdRun(LIKENESS, "verify", first, second, "--model", pack)
        theirs = ColdRun(Path(sys.executable).with_name("face_recognition"), known, second)
        compare(f"Cold `verify`, {pack}: face_recognition", ours, theirs)
        own_mb, peer_mb = ours.peak_kilobytes / 1024, theirs.peak_kilobytes / 1024
        print(f"{'  peak memory':<52} {own_mb:7.0f} MB {peer_mb:7.0f} MB")


def compare_sizes(peer: ReferencePeer, portraits: Sequence[Path], scratch: Path) -> None:
    for label, size, share, grain in (
        ("640 x 480", (640, 480), 1.0, 1.0),
        ("12 MP JPEG, clean", (4000, 3000), 1.0, 1.0),
        ("12 MP JPEG, grainy", (4000, 3000), 1.0, 4.0),
        ("12 MP JPEG, grainy, small face", (4000, 3000), 0.3, 4.0),
    ):
        photos = [scratch / f"{number}.jpg" for number in range(8 if size[0] > 640 else PHOTOS)]
        for photo, portrait in zip(photos, portraits, strict=False):
            pixels = enlarge(portrait, size, share, grain)
            cv2.imwrite(str(photo), pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])
        compare_embedding(peer, label, photos)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds lfw/ and groups/")
    parser.add_argument("--only", nargs="+", help="of small, sizes, groups, dlib, cores and cold")
    options = parser.parse_args()
    lfw = options.data / "lfw"
    folder = listed(lfw, "strangers")[:200]
    portraits = folder[:PHOTOS]
    first, second = sorted((lfw / "images/Abel_Pacheco").iterdir())[:2]
    peer = ReferencePeer()
    print(f"{os.cpu_count()} cores; medians of {ROUNDS} rounds\n{'':<54}Likeness {'peer':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        measures: dict[str, Callable[[], None]] = {
            "small": lambda: compare_embedding(peer, "250 x 250", portraits),
            "sizes": lambda: compare_sizes(peer, portraits, Path(scratch)),
            "groups": lambda: compare_groups(peer, options.data / "groups"),
            "dlib": lambda: compare_face_recognition(portraits),
            "cores": lambda: compare(
                "A folder on two cores: one core",
                lambda: likeness_seconds_each(folder, "--main-face", threads=2),
                lambda: likeness_seconds_each(folder, "--main-face"),
            ),
            "cold": lambda: compare_cold(first, second, Path(scratch)),
        }
        for name in options.only or measures:
            measures[name]()


if __name__ == "__main__":
    main()
