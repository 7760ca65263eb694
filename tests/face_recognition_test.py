"""The way over from face_recognition, against that package itself."""

import pickle
from pathlib import Path

import likeness
import numpy as np
from PIL import Image

from conftest import ASTRONAUT, HOPPER, ROOT, lfw_people, link, needs_shared, records, run

PEERS = ROOT / ".deps/peers/bin"
ENCODE = """
import pickle, sys, face_recognition as fr
faces = [fr.face_encodings(fr.load_image_file(photo)) for photo in sys.argv[1:]]
rows = [one[0].tolist() if len(one) == 1 else None for one in faces]
pickle.dump(rows, open("faces.pickle", "wb"))
"""


def test_a_known_folder_gives_its_lines():
    link("known/Grace Hopper.JPG", HOPPER)
    Path("known/notes.txt").write_text("not a photo")
    Path("new").mkdir()
    Image.open(ASTRONAUT).crop((100, 0, 356, 256)).save("new/astronaut.png")
    Image.open(HOPPER).rotate(5).save("new/hopper.png")
    for name in ("new/wall.png", "known/wall.png"):
        Image.new("RGB", (200, 200)).save(name)

    def lines(*command):
        return sorted(
            line for line in run(*command).stdout.splitlines() if not line.startswith("WARNING")
        )

    ours = ("likeness", "identify", "--known", "known", "new", "--format", "csv")
    assert lines(*ours) == lines(PEERS / "face_recognition", "known", "new")
    assert lines(*ours) == [
        "new/astronaut.png,unknown_person",
        "new/hopper.png,Grace Hopper",
        "new/wall.png,no_persons_found",
    ]
    link("known/Grace 2.jpg", HOPPER)
    assert lines(*ours) == lines(PEERS / "face_recognition", "known", "new")
    assert not list(Path().rglob("*.db"))

    link("known/=1+1, Eileen.png", ASTRONAUT)
    assert lines(*ours)[0] == '''new/astronaut.png,"'=1+1, Eileen"'''
    Path("known/broken.jpg").write_text("cut off")
    assert "broken.jpg" in run(*ours, status=2).stderr


@needs_shared
def test_its_encodings_match_new_photos():
    people = lfw_people(50, 4)
    run(PEERS / "python", "-c", ENCODE, *(own[0] for own in people.values()))
    stored = {
        name: one
        for name, one in zip(people, pickle.loads(Path("faces.pickle").read_bytes()), strict=True)
        if one
    }
    np.save("faces.npy", np.array(list(stored.values())))
    Path("names.txt").write_text("\n".join(stored))
    assert "pickle" in run("likeness", "gallery", "import", "faces.pickle", status=2).stderr
    for added in (1, 0):
        imported = records("gallery", "import", "faces.npy", "--labels", "names.txt", "--force")
        assert [one["added"] for one in imported] == [added] * len(stored)

    def named(photos, *options):
        found = records("identify", "--main-face", *photos, *options)
        return [one["faces"][0]["person"] if one["faces"] else None for one in found]

    def right(*options):
        return sum(
            name == photo.parent.name
            for name, photo in zip(named(probes, *options), probes, strict=True)
        )

    probes = [photo for name in stored for photo in people[name][1:]]
    strangers = [own[0] for own in lfw_people(100, 4, skip=50).values()]
    for name in stored:
        link(f"known/{name}.jpg", people[name][0])
    lax = "--false-accept-rate=0.1"
    counts = (
        right(),
        right("--known=known", "--model=dlib"),
        right(lax),
        sum(map(bool, named(strangers, lax))),
    )
    print(
        len(stored),
        "people and",
        len(probes),
        "photos: imported, enrolled, lax, strangers:",
        counts,
    )
    assert counts[0] > 0.9 * counts[1] and counts[2] > 0.7 * len(probes) and counts[3] <= 10

    gallery = likeness.Gallery("other.db", model="dlib")
    gallery.import_encodings(list(stored), list(stored.values()), force=True)
    assert [gallery.identify(photo, main_face=True)[0].name for photo in probes[:6]] == named(
        probes[:6]
    )

    np.save("faces.npy", np.random.default_rng(1).normal(0, 0.09, (len(stored), 128)))
    assert (
        "not an encoding"
        in run(
            "likeness", "gallery", "import", "faces.npy", "--labels", "names.txt", status=2
        ).stderr
    )
