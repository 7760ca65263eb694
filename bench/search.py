"""Times and checks a gallery of a million people, beside FAISS; see docs/performance.md."""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from common import (
    BIN,
    ROUNDS,
    ColdRun,
    Record,
    compare,
    fill_gallery,
    listed,
    run,
    share,
    show,
    spread,
)

Rows = Any
PLANTED = 9700
CHANCE = np.random.default_rng(1)


def unit(rows: Rows) -> Rows:
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def embed(photos: list[Path]) -> Rows:
    records = run("likeness", "embed", "--main-face", "--json", "--model", "standard", *photos)
    return unit(np.array([one["faces"][0]["embedding"] for one in records if one["faces"]]))


class Filler:
    """Made-up people, with the mean and covariance of real ones."""

    def __init__(self, real: Rows) -> None:
        self.mean = real.mean(axis=0)
        values, vectors = np.linalg.eigh(np.cov(real.T))
        self.mix = (vectors * np.sqrt(np.abs(values))).T.astype(np.float32)

    def __call__(self, count: int) -> Rows:
        return unit(
            CHANCE.standard_normal((count, len(self.mean)), np.float32) @ self.mix + self.mean
        )

    def at(self, rows: Rows, cosines: Rows) -> Rows:
        """For each row, one that has exactly that cosine with it."""
        other = self(len(rows))
        across = unit(other - (other * rows).sum(axis=1, keepdims=True) * rows)
        return unit(cosines[:, None] * rows + np.sqrt(1 - cosines**2)[:, None] * across)


class Gallery:
    def __init__(self, folder: Path) -> None:
        self.file, self.rows = folder / "gallery.db", folder / "rows"

    def __call__(self, job: str, rows: Rows) -> list[Record]:
        rows.tofile(self.rows)
        return run("large_gallery", job, self.file, self.rows)


def plant(filler: Filler, threshold: float) -> tuple[Rows, Rows]:
    """Probes, and people for them: one near the threshold or well over it, and often a rival."""
    probes = filler(5700)
    leads = np.concatenate([CHANCE.uniform(0.02, 0.16, 2000), CHANCE.uniform(-0.01, 0.02, 3700)])
    rivals = CHANCE.uniform(-0.01, 0.02, PLANTED - len(probes))
    first = filler.at(probes, threshold + leads)
    return probes, np.concatenate([first, filler.at(probes[: len(rivals)], threshold + rivals)])


def exact_decision(
    scores: Rows, people: Rows, threshold: float, lead: float
) -> tuple[str, str | None]:
    if scores[0] < threshold:
        return "unknown", None
    if scores[1] >= threshold and scores[0] - scores[1] < lead:
        return "ambiguous", None
    return "match", str(people[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds lfw/")
    parser.add_argument("--people", type=int, default=1_000_000)
    options = parser.parse_args()
    lfw = options.data / "lfw"
    enrolled, filler = embed(listed(lfw, "gallery")), Filler(embed(listed(lfw, "calibration")))
    real = embed(listed(lfw, "known") + listed(lfw, "strangers"))

    people = np.concatenate([enrolled, filler(options.people - len(enrolled) - PLANTED)])

    with tempfile.TemporaryDirectory() as scratch:
        gallery = Gallery(Path(scratch))
        people.tofile(gallery.rows)
        fill_gallery(gallery.file, gallery.rows)
        near, planted = plant(filler, gallery("search", real[:1])[0]["threshold"])
        gallery("fill", planted)
        probes = np.concatenate([real, near])
        peer = faiss.IndexFlatIP(people.shape[1])
        peer.add(np.concatenate([people, planted]))

        answers = gallery("search", probes)
        rule = answers[0]["threshold"], answers[0]["lead"]
        exact = [exact_decision(a, b, *rule) for a, b in zip(*peer.search(probes, 2), strict=True)]
        same = sum(
            (one["reason"], one["person"]) == right
            for one, right in zip(answers, exact, strict=True)
        )
        show(f"{options.people:,} people; the threshold", f"{rule[0]:.3f}")
        show("Exact decisions", str(dict(Counter(reason for reason, _ in exact))))
        show("The same decision", share(same, len(probes)))
        show("ms a search", spread([1000 * one["seconds"] for one in answers], ".1f"))

        faiss.omp_set_num_threads(1)

        def by_faiss() -> float:
            start = time.perf_counter()
            for probe in real[:10]:
                peer.search(probe[None], 2)
            return (time.perf_counter() - start) / 10

        compare(
            "One search: FAISS flat",
            lambda: float(np.mean([one["seconds"] for one in gallery("search", real[::20])])),
            by_faiss,
        )

        cold = ColdRun(
            BIN / "likeness", "identify", listed(lfw, "known")[0], "--gallery", gallery.file
        )
        show(
            "`identify` as a whole process, seconds", spread([cold() for _ in range(ROUNDS)], ".2f")
        )
        show("Its peak memory", f"{cold.peak_kilobytes / 1024:.0f} MB")

        changes = gallery("change", filler(200))
        for kind in ("add", "remove"):
            show(
                f"ms to {kind} a person, with searches running",
                spread([1000 * one[kind] for one in changes], ".1f"),
            )
        show(
            "In force at the next search", share(sum(one["right"] for one in changes), len(changes))
        )


if __name__ == "__main__":
    main()
