"""Measures the figures of docs/accuracy.md, through the command line with default settings."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from common import Record, boxes, group_recall, listed, run, share, show


def measure_pairs(pack: str, lfw: Path) -> None:
    lists = ("--pairs", lfw / "pairs.txt", "--images", lfw / "images")
    [report] = run("likeness", "evaluate", *lists, "--model", pack, "--json")
    show("LFW, 10 folds", f"{report['accuracy']:.2%} +- {report['standard_error']:.2%}")
    show("LFW, pairs with a missed face", str(report["failed_pairs"]))
    verify = report["verify"]
    show("LFW, true pairs accepted", share(verify["true_accepts"], report["same_pairs"]))
    show("LFW, false pairs accepted", share(verify["false_accepts"], report["different_pairs"]))


def measure_turnstile(pack: str, lfw: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        staff = Path(scratch, "staff")
        staff.mkdir()
        for photo in listed(lfw, "gallery"):
            (staff / f"{photo.parent.name}.jpg").symlink_to(photo)
        options = ("--gallery", Path(scratch, "gallery.db"), "--model", pack, "--json")
        results = run("likeness", "enroll", "--from", staff, *options)
        known = run("likeness", "identify", "--main-face", *options, *listed(lfw, "known"))
        strangers = run("likeness", "identify", "--main-face", *options, *listed(lfw, "strangers"))

    def names(record: Record) -> list[str]:
        return [face["person"] for face in record["faces"] if face["person"]]

    refusals = Counter(result["error"]["code"] for result in results if "error" in result)
    right = sum(names(record) == [Path(record["photo"]).parent.name] for record in known)
    show("Turnstile, enrolled", f"{share(len(results) - refusals.total(), len(results))}")
    show("Turnstile, refusals", str(dict(refusals)))
    show("Turnstile, threshold", f"{known[0]['faces'][0]['threshold']:.3f}")
    show("Turnstile, named right", share(right, len(known)))
    show("Turnstile, named wrong", str(sum(bool(names(record)) for record in known) - right))
    show(
        "Turnstile, strangers named", share(sum(bool(names(r)) for r in strangers), len(strangers))
    )


def measure_groups(pack: str, groups: Path) -> None:
    records = run("likeness", "detect", groups, "--model", pack, "--json")
    show("Groups, faces of 40 px or more found", share(*group_recall(groups, boxes(records))))


def measure_site(pack: str, name: str, folder: Path) -> None:
    [report] = run("site_rates", pack, folder)
    show(f"{name}, pairs of different people accepted", f"{report['pairs_accepted']:.4%}")
    for gallery in report["galleries"]:
        show(
            f"{name}, {gallery['enrolled']} enrolled: strangers named; named right",
            f"{gallery['strangers_named']:.4%}; {gallery['named_right']:.1%}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds lfw/, orl/ and groups/")
    parser.add_argument("--nuaa", type=Path, help="holds ClientRaw/")
    parser.add_argument("--packs", nargs="+", default=["standard", "dlib"])
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    for pack in arguments.packs:
        print(pack)
        measure_pairs(pack, data / "lfw")
        measure_turnstile(pack, data / "lfw")
        measure_groups(pack, data / "groups")
        measure_site(pack, "ORL", data / "orl")
        if arguments.nuaa:
            measure_site(pack, "NUAA", arguments.nuaa / "ClientRaw")


if __name__ == "__main__":
    main()
