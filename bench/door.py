"""Measures the figures of docs/liveness.md, through `likeness gate` with default settings."""

import argparse
import math
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from os import cpu_count
from pathlib import Path

from common import Record, run, share, show
from PIL import Image

APPROACH = 20  # Frames in two seconds.

Frames = dict[str, list[Path]]  # By person.
Edit = Callable[[Path], Image.Image]


def list_frames(folder: Path) -> Frames:
    def numbers(frame: Path) -> list[int]:
        return [int(digits) for digits in re.findall(r"\d+", frame.name)]

    return {p.name: sorted(p.glob("*.jpg"), key=numbers) for p in sorted(folder.iterdir())}


def enrol(gallery: Path, live: Frames) -> Path:
    for person, frames in live.items():
        run("likeness", "enroll", person, frames[len(frames) // 2], "--gallery", gallery, "--json")
    return gallery


def watch(gallery: Path, camera: Path, *options: str) -> list[Record]:
    return run("likeness", "gate", "--camera", camera, "--gallery", gallery, *options)


def granted(events: Sequence[Record]) -> list[str]:
    return [event["person"] for event in events if event["decision"] == "granted"]


def play(
    gallery: Path, people: Frames, length: int, edit: Edit | None = None, *options: str
) -> list[tuple[str, list[Record]]]:
    """Each run of `length` frames goes to a new gate, so that no earlier refusal slows it."""

    def one(job: tuple[str, Sequence[Path]]) -> tuple[str, list[Record]]:
        with tempfile.TemporaryDirectory() as folder:
            for number, frame in enumerate(job[1]):
                if edit:
                    edit(frame).save(Path(folder, f"{number}.jpg"), quality=92)
                else:
                    Path(folder, f"{number}.jpg").symlink_to(frame)
            return job[0], watch(gallery, Path(folder), *options)

    jobs = [(p, part) for p, all in people.items() for part in batched(all, length, strict=False)]
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(one, jobs))


def report(label: str, runs: Sequence[tuple[str, list[Record]]]) -> None:
    right = sum(person in granted(events) for person, events in runs)
    wrong = sum(name != person for person, events in runs for name in granted(events))
    reasons = Counter(event["reason"] for _, events in runs for event in events)
    show(label, f"granted {share(right, len(runs))}; as another {wrong}; {dict(reasons)}")


class Editor:
    """Makes new attacks from NUAA's frames."""

    def __init__(self, frames: Sequence[Path]) -> None:
        found = [
            record
            for part in batched(frames, 2000, strict=False)
            for record in run("likeness", "detect", "--main-face", "--json", *part)
        ]
        self.boxes = {Path(record["photo"]): record["faces"][0]["box"] for record in found}

    def zoom(self, frame: Path, sizes: float) -> Image.Image:
        """Until the frame is `sizes` times as high as the face is large."""
        x, y, width, height = self.boxes[frame]
        image = Image.open(frame)
        high = min(image.height, math.sqrt(width * height) * sizes)
        wide = high * image.width / image.height
        left = min(max(x + (width - wide) / 2, 0), image.width - wide)
        top = min(max(y + (height - high) / 2, 0), image.height - high)
        return image.resize(image.size, box=(left, top, left + wide, top + high))

    def beside(self, frame: Path, stranger: Path) -> Image.Image:
        """The stranger's head is right beside the print, and a little further from the camera."""
        x, y, width, _ = self.boxes[frame]
        other_x, other_y, other_width, _ = self.boxes[stranger]
        other = Image.open(stranger)
        other = other.crop((other_x - other_width // 10, 0, other.width, other.height))
        scale = 0.8 * width / other_width
        other = other.resize((round(other.width * scale), round(other.height * scale)))
        image = Image.open(frame).crop((0, 0, 960, 480))
        image.paste(other, (x + width * 11 // 10, round(y - other_y * scale)))
        return image


def measure_frames(nuaa: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("ClientRaw", "ImposterRaw"):
            Path(folder, name).symlink_to(nuaa / name)
        [result] = run("likeness", "evaluate", "--liveness", folder, "--json")
    live, prints = result["live"], result["attacks"]["ImposterRaw"]
    show("Single frames, prints accepted", share(prints["accepted"], prints["photos"]))
    show("Single frames, live rejected", share(live["photos"] - live["accepted"], live["photos"]))


def measure_nuaa(nuaa: Path, scratch: Path) -> None:
    live, prints = list_frames(nuaa / "ClientRaw"), list_frames(nuaa / "ImposterRaw")
    whole = max(len(frames) for frames in [*live.values(), *prints.values()])
    everyone = enrol(scratch / "everyone.db", live)
    report("Live, whole", play(everyone, live, whole))
    report("Live, two-second approaches", play(everyone, live, APPROACH))
    report("Prints, whole", play(everyone, prints, whole))
    report("Prints, whole, --liveness off", play(everyone, prints, whole, None, "--liveness=off"))
    report("Prints, two-second approaches", play(everyone, prints, APPROACH))

    strangers = [frames[0] for frames in live.values()]
    editor = Editor([*strangers, *(frame for frames in prints.values() for frame in frames)])
    # The first is too close for liveness; the second is as close as it allows.
    report("Prints, zoomed to 1.4", play(everyone, prints, APPROACH, lambda f: editor.zoom(f, 1.4)))
    report("Prints, zoomed to 1.8", play(everyone, prints, APPROACH, lambda f: editor.zoom(f, 1.8)))

    left_out, beside = [], []
    for half in (0, 1):
        inside = {person: live[person] for person in list(live)[half::2]}
        outside = {person: frames for person, frames in live.items() if person not in inside}
        gallery = enrol(scratch / f"half{half}.db", inside)
        left_out += play(gallery, outside, whole) + play(gallery, outside, APPROACH)
        for person, frames in zip(inside, [*outside.values()] * 2, strict=False):

            def join(frame: Path, stranger: Path = frames[0]) -> Image.Image:
                return editor.beside(frame, stranger)

            beside += play(gallery, {person: prints.get(person, [])}, APPROACH, join)
    report("Live but not enrolled, whole and in approaches", left_out)
    report("Prints beside a live stranger", beside)


def measure_videos(videos: Path, scratch: Path) -> None:
    clips = ("again", "yes", "book", "walk")
    for enrolled in clips:
        gallery = scratch / f"{enrolled}.db"
        camera = ("--camera", videos / f"{enrolled}.mkv")
        run("likeness", "enroll", enrolled, *camera, "--gallery", gallery, "--json")
        others = [videos / f"{clip}.mkv" for clip in clips if clip != enrolled]
        grants = {
            video.stem[:10]: [e["frame"] for e in watch(gallery, video) if granted([e])]
            for video in [*others, videos / "one-by-one-person-detection.mp4"]
        }
        show(f"Enrolled from {enrolled}: frames of grants", str(grants))


def measure_stills(liveness: Path, scratch: Path) -> None:
    for still in sorted(liveness.glob("*.jpg")):
        gallery = scratch / f"{still.stem}.db"
        run("likeness", "enroll", still.stem, still, "--gallery", gallery, "--json")
        report(f"{still.name}, enrolled from itself", play(gallery, {still.stem: [still] * 40}, 40))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds videos/ and liveness/")
    parser.add_argument("--nuaa", type=Path, help="holds ClientRaw/ and ImposterRaw/")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure_videos(arguments.data.resolve() / "videos", Path(folder))
        measure_stills(arguments.data.resolve() / "liveness", Path(folder))
        if arguments.nuaa:
            measure_frames(arguments.nuaa.resolve())
            measure_nuaa(arguments.nuaa.resolve(), Path(folder))


if __name__ == "__main__":
    main()
