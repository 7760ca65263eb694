"""ITML beside metric-learn's, on the same pairs, order and bounds; and Sub-SML's time."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import read_folds, run, show
from PIL import Image
from sklearn.decomposition import PCA

# Neither has converged by then.
SWEEPS = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--metric-learn", help="a folder that holds the package, if not installed")
    arguments = parser.parse_args()
    if arguments.metric_learn:
        sys.path.insert(0, arguments.metric_learn)
    from metric_learn import ITML

    # Nine folds. metric-learn takes the true pairs first.
    folds = read_folds(arguments.data / "lfw", arguments.data / "lfw/images")
    pairs = sorted((pair for fold in folds[1:] for pair in fold), key=lambda pair: not pair.same)
    pixels = [
        np.asarray(Image.open(photo).convert("L").crop((65, 65, 185, 185)).reduce(3)).ravel() / 255
        for pair in pairs
        for photo in (pair.a, pair.b)
    ]
    points = PCA(400, random_state=0).fit_transform(pixels).astype("float32")
    ends = points.astype("float64").reshape(len(pairs), 2, -1)
    bounds = np.percentile(((ends[:, 0] - ends[:, 1]) ** 2).sum(axis=1), (5, 95))

    with tempfile.TemporaryDirectory() as scratch:
        files = Path(scratch, "points.npy"), Path(scratch, "labels.npy")
        np.save(files[0], points)
        np.save(files[1], [label for pair in pairs for label in (0, 0 if pair.same else 1)])
        ours, sub_sml = (
            run("fit_metric", *files, learner, *map(str, bounds), str(most))[0]
            for learner, most in (("itml", SWEEPS), ("sub-sml", 1000))
        )
    start = time.perf_counter()
    theirs = ITML(max_iter=SWEEPS).fit(
        ends, [1 if pair.same else -1 for pair in pairs], bounds=bounds
    )
    seconds = time.perf_counter() - start

    difference = np.abs(theirs.get_mahalanobis_matrix().ravel() - ours["distance"]).max()
    show("Pairs; dimensions", f"{len(pairs):,}; {points.shape[1]}")
    show("ITML", f"{ours['seconds']:.1f} s, {ours['iterations']} sweeps")
    show("metric-learn's", f"{seconds:.1f} s, {theirs.n_iter_ + 1} sweeps")
    show("Times as fast", f"{seconds / ours['seconds']:.1f}")
    show("Largest difference of the matrices", f"{difference:.1e}")
    effort = f"{sub_sml['seconds']:.1f} s, {sub_sml['iterations']} steps"
    show("Sub-SML", f"{effort}, to a duality gap of {sub_sml['residual']:.1e}")


if __name__ == "__main__":
    main()
