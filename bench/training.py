"""Measures one figure of docs/training-results.md, through the command line."""

import argparse
import csv
import itertools
import math
import os
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from common import BIN, Folds, Record, read_folds, run, share, show
from PIL import Image

# LFW's folds share no people. The last two are for testing, and no choice was made on them.
TRAINING_FOLDS = 8


def photos_of(folds: Folds) -> list[Path]:
    return sorted({photo for fold in folds for pair in fold for photo in (pair.a, pair.b)})


def recordings(person: Path) -> list[list[Path]]:
    """A NUAA person's frames, in the order in which each recording was made."""
    frames = sorted((f.stem.rsplit("_", 1), f) for f in person.glob("*.jpg"))
    return [
        [frame for _, frame in sorted(group, key=lambda named: int(named[0][1]))]
        for _, group in itertools.groupby(frames, key=lambda named: named[0][0])
    ]


def search(
    groups: Sequence[list[Path]], gallery: Sequence[str | Path]
) -> tuple[list[list[float]], float]:
    """Each photo's best score in the gallery, by group; and the threshold of `identify`."""
    photos = itertools.chain(*groups)
    answers = run("likeness", "identify", *photos, *gallery, "--main-face", "--json")
    faces = {Path(a["photo"]): a["faces"][0] for a in answers if a.get("faces")}
    scores = [[faces[p]["score"] if p in faces else -math.inf for p in group] for group in groups]
    return scores, next(iter(faces.values()))["threshold"]


def balanced_accuracy(own: list[float], others: list[float], threshold: float) -> float:
    accepted = statistics.mean(score >= threshold for score in own)
    return (accepted + statistics.mean(score < threshold for score in others)) / 2


def fit_threshold(own: list[float], others: list[float]) -> float:
    """The best, in the middle of the gap that it lies in."""
    scores = sorted(filter(math.isfinite, own + others))
    middles = [(low + high) / 2 for low, high in itertools.pairwise(scores)]
    return max(middles, key=lambda threshold: balanced_accuracy(own, others, threshold))


class Bench:
    def __init__(self, data: Path, nuaa: Path | None, scratch: Path) -> None:
        self.data = data
        self.lfw = read_folds(data / "lfw", data / "lfw/images")
        self.nuaa_folder = nuaa
        self.scratch = scratch
        self.numbers = itertools.count()
        self.newest = ""
        os.environ["XDG_CACHE_HOME"] = str(scratch)
        os.environ["LIKENESS_MODELS"] = str(scratch / "models")
        (scratch / "models").mkdir()
        (scratch / "models/standard").symlink_to(BIN / "../share/likeness/models/standard")

    @property
    def nuaa(self) -> Path:
        if self.nuaa_folder is None:
            raise SystemExit("This measure needs NUAA: a folder with ClientRaw and ImposterRaw.")
        return self.nuaa_folder

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
        path = self.scratch / f"{next(self.numbers)}.csv"
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    def listing(self, photos: list[Path]) -> Path:
        return self.table(("photo", "person"), ((photo, photo.parent.name) for photo in photos))

    def train(self, method: str, source: Path | list[Path], *options: str) -> Record:
        if isinstance(source, list):
            source = self.listing(source)
        name = self.newest = f"pack{next(self.numbers)}"
        return run("likeness", "train", method, source, "--name", name, *options, "--json")[-1]

    def evaluate(self, pack: str, folds: Folds) -> Record:
        """Each fold is scored at the best threshold of the others. A missed face is an error."""
        rows = ((*pair, number) for number, fold in enumerate(folds) for pair in fold)
        pairs = self.table(("a", "b", "same", "fold"), rows)
        return run("likeness", "evaluate", "--pairs", pairs, "--model", pack, "--json")[-1]

    def on_unseen(self, label: str, folds: Folds, method: str, *options: str) -> float:
        trained = self.train(method, photos_of(folds[:TRAINING_FOLDS]), *options)
        result = self.evaluate(trained["name"], folds[TRAINING_FOLDS:])
        low, high = result["accuracy_interval"]
        effort = f"trained for {trained['seconds']:.0f} s"
        show(label, f"{result['accuracy']:.2%} ({low:.1%} to {high:.1%}); {effort}")
        return float(result["accuracy"])

    def head(self) -> None:
        accuracies = []
        for k in range(len(self.lfw)):
            others = photos_of(self.lfw[:k] + self.lfw[k + 1 :])
            pack = self.train("siamese", others, "--from", "standard")["name"]
            accuracies.append(self.evaluate(pack, self.lfw)["folds"][k]["accuracy"])
        error = statistics.stdev(accuracies) / len(accuracies) ** 0.5
        show("Head on standard, 10 folds", f"{statistics.mean(accuracies):.2%} +/- {error:.2%}")
        show("standard by its cosine", f"{self.evaluate('standard', self.lfw)['accuracy']:.2%}")

    def compact(self) -> None:
        for label, method in (
            ("Compact, by pairs", "siamese"),
            ("Compact, by triplets", "triplet"),
        ):
            self.on_unseen(label, self.lfw, method)
            self.show_rate(self.newest)

    def metric(self) -> None:
        self.on_unseen("Sub-SML on the default descriptors", self.lfw, "metric")
        self.show_rate(self.newest)

    def show_rate(self, pack: str) -> None:
        """Whether the pack keeps its stated rate: on all pairs of the test folds, and elsewhere."""
        unseen = self.listing(photos_of(self.lfw[TRAINING_FOLDS:]))
        for name, source in (("LFW", unseen), ("ORL", self.data / "orl")):
            result = run("likeness", "evaluate", source, "--model", pack, "--json")[-1]
            verify = result["verify"]
            false = verify["false_accepts"] / result["different_pairs"]
            true = verify["true_accepts"] / result["same_pairs"]
            label = f"  at its stated {verify['false_accept_rate']:.2%}, on {name}"
            show(label, f"false pairs {false:.3%}, true pairs {true:.1%}")

    def mining(self) -> None:
        for mining in ("random", "semi-hard", "batch-hard"):
            options = ("triplet", "--mining", mining, "--steps", "400", "--seed")
            results = [self.on_unseen(f"{mining}, seed {s}", self.lfw, *options, s) for s in "123"]
            show(f"{mining}, mean", f"{statistics.mean(results):.2%}")

    def koch(self) -> None:
        pairs = [pair for fold in self.lfw for pair in fold]
        random.Random(1).shuffle(pairs)
        shuffled = [list(fold) for fold in itertools.batched(pairs, 600, strict=True)]
        for split, folds in (("person", self.lfw), ("pair", shuffled)):
            for augment in ((), ("--no-augment",)):
                label = f"Koch, split by {split}, {'plain' if augment else 'augmented'}"
                options = ("--network", "koch", "--steps", "120", *augment)
                self.on_unseen(label, folds, "siamese", *options)

    def tuning(self) -> None:
        noise = np.random.default_rng(1)
        poor = read_folds(self.data / "lfw", self.scratch / "poor")
        for clean, photo in zip(photos_of(self.lfw), photos_of(poor), strict=True):
            # A face's box is about 130 pixels high in LFW's 250, and so 24 in 46.
            small = Image.open(clean).convert("L").resize((46, 46), Image.Resampling.BOX)
            pixels = (np.asarray(small) + noise.normal(0, 8, (46, 46))).clip(0, 255)
            photo.parent.mkdir(parents=True, exist_ok=True)
            enlarged = Image.fromarray(pixels.astype("uint8")).resize((250, 250))
            enlarged.save(photo, quality=95)
        before = self.evaluate("standard", poor[TRAINING_FOLDS:])
        show("standard", f"{before['accuracy']:.2%}; {before['failed_pairs']} pairs lack a face")
        after = self.on_unseen("Fine-tuned", poor, "triplet", "--from", "standard")
        show("Fewer errors", f"{1 - (1 - after) / (1 - before['accuracy']):.0%}")

    def unlock(self) -> None:
        people = sorted((self.nuaa / "ClientRaw").iterdir())
        unseen = people[4::5]
        clips = {person.name: recordings(person) for person in people if person not in unseen}

        def frames(person: str, start: int, end: int) -> list[Path]:
            """Those from `start` to `end` percent of each recording."""
            return [
                frame
                for clip in clips[person]
                for frame in clip[len(clip) * start // 100 : len(clip) * end // 100]
            ]

        early = [frame for person in clips for frame in frames(person, 0, 60)]
        trained = self.train("siamese", early, "--network", "koch")
        strangers = [f for person in unseen for clip in recordings(person) for f in clip[::3]]
        untrained = trained["validation"]["people"] + trained["held_out"]["people"]
        rivals = [frame for person in untrained for frame in frames(person, 0, 100)[::25]]
        balanced: dict[str, list[float]] = {"fitted": [], "the head's 0.5": [], "calibrated": []}
        for owner in trained["training"]["people"]:
            gallery = ("--gallery", self.scratch / f"{owner}.db", "--model", trained["name"])
            enrolled = frames(owner, 0, 60)
            enrolled = enrolled[:: len(enrolled) // 20]
            run("likeness", "enroll", owner, *enrolled, *gallery, "--force", "--json")
            groups = frames(owner, 60, 70), rivals, frames(owner, 70, 100), strangers
            (middle, fitting, later, others), calibrated = search(groups, gallery)
            thresholds = fit_threshold(middle, fitting), 0, calibrated
            for rule, threshold in zip(balanced, thresholds, strict=True):
                balanced[rule].append(balanced_accuracy(later, others, threshold))
            own, other = (sum(s >= thresholds[0] for s in scores) for scores in (later, others))
            counts = f"{share(own, len(later))}; strangers {share(other, len(others))}"
            show(f"Owner {owner} let in, at the fitted {thresholds[0]:.2f}", counts)
        for rule, results in balanced.items():
            show(f"Balanced accuracy; threshold: {rule}", f"{statistics.mean(results):.2%}")

    def liveness(self) -> None:
        for kind, folder in (("live", "ClientRaw"), ("attack", "ImposterRaw")):
            for frame, fold in itertools.product((self.nuaa / folder).glob("*/*.jpg"), range(3)):
                part = "test" if int(frame.parent.name) % 3 == fold else "train"
                # Neighbouring frames are near copies.
                if part == "test" or int(frame.stem.rsplit("_", 1)[1]) % 3 == 0:
                    link = self.scratch / f"{part}{fold}" / kind / frame.parent.name / frame.name
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(frame)
        for options, folds in ((("standard", "--alone"), 3), (("standard",), 1), (("dlib",), 1)):
            live: Counter[str] = Counter()
            attacks: Counter[str] = Counter()
            for fold in range(folds):
                pack = self.train("liveness", self.scratch / f"train{fold}", "--from", *options)
                test = ("--liveness", self.scratch / f"test{fold}", "--model", pack["name"])
                result = run("likeness", "evaluate", *test, "--json")[-1]
                live.update(result["live"])
                attacks.update(result["attacks"]["attack"])
            rejected = live["photos"] - live["accepted"]
            mean = (attacks["accepted"] / attacks["photos"] + rejected / live["photos"]) / 2
            show(f"From {' '.join(options)}, {folds} of 3 folds", f"{mean:.2%}")
            show("  attacks accepted (APCER)", share(attacks["accepted"], attacks["photos"]))
            show("  live frames rejected (BPCER)", share(rejected, live["photos"]))
            show("  of those, with no face found", f"{live['without_face']:,}")

    def speed(self) -> None:
        photos = photos_of(self.lfw[:2])
        for network, steps, command in (
            ("compact", "100", ("triplet",)),
            ("koch", "16", ("siamese", "--network", "koch")),
            ("standard", "16", ("triplet", "--from", "standard")),
        ):
            whole = self.train(command[0], photos, *command[1:], "--steps", steps)
            ours = whole["images_per_second"]
            bare = run("bare_network", network, steps)[0]["images_per_second"]
            show(f"Images a second, {network}", f"{ours:.1f}; bare {bare:.1f} ({ours / bare:.0%})")

    def softmax(self) -> None:
        for row in run("softmax", self.data / "orl"):
            show(f"Softmax, {row['photos']} of each person", share(row["right"], row["probes"]))
        rows = (
            (photo, photo.parent.name, photo.stem == "1")
            for photo in sorted((self.data / "orl").glob("*/*.pgm"))
            if int(photo.stem) not in range(2, 6)
        )
        one_shot = self.table(("photo", "person", "enrolled"), rows)
        for label, pack in (
            ("Compact, by triplets on LFW", self.train("triplet", photos_of(self.lfw))["name"]),
            ("standard", "standard"),
        ):
            result = run("likeness", "evaluate", one_shot, "--model", pack, "--json")[-1]
            show(f"{label}, 1 of each person", f"{result['one_shot']['rank'][0]['accuracy']:.1%}")


def main() -> None:
    measures = (
        "head",
        "unlock",
        "koch",
        "compact",
        "mining",
        "tuning",
        "liveness",
        "speed",
        "softmax",
        "metric",
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--measure", choices=measures, required=True)
    parser.add_argument("--nuaa", type=lambda folder: Path(folder).resolve())
    arguments = parser.parse_args()
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        getattr(Bench(arguments.data.resolve(), arguments.nuaa, Path(scratch)), arguments.measure)()
    show("Minutes in all", f"{(time.monotonic() - start) / 60:.1f}")


if __name__ == "__main__":
    main()
