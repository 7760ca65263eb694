import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import likeness
import numpy as np
import pytest
from likeness.learn import ITML, SubSML
from PIL import Image
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from conftest import ASTRONAUT, HOPPER, lfw_people, link, needs_shared, records, run

pytestmark = pytest.mark.filterwarnings("ignore:using the weaker")


def embedding(photo):
    return likeness.embed(photo, main_face=True)[0].embedding


def test_gives_what_the_command_line_gives():
    result = likeness.verify(str(HOPPER), ASTRONAUT)
    assert not result and not result.match and likeness.verify(HOPPER, HOPPER)
    printed = records("verify", HOPPER, ASTRONAUT, status=1)[0]
    assert result.to_dict() | {"model": printed["model"]} == printed
    assert result.score < result.threshold
    face = likeness.detect(HOPPER)[0]
    assert face.to_dict() == records("detect", HOPPER)[0]["faces"][0]
    assert list(face.box) == face.to_dict()["box"] and len(face.landmarks) == 5


@pytest.mark.parametrize("mode", ["RGB", "L", "RGBA", "P", "CMYK"])
def test_takes_a_photo_in_every_form(mode):
    image = Image.open(ASTRONAUT).convert(mode)
    file = Path("photo.tiff" if mode == "CMYK" else "photo.png")
    image.save(file)
    forms = [file.read_bytes(), bytearray(file.read_bytes()), image]
    if mode in {"RGB", "L", "RGBA"}:
        forms += [np.asarray(image), np.asfortranarray(image)]
    for form in forms:
        np.testing.assert_array_equal(embedding(form), embedding(file))


def test_turns_a_pil_image_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(ASTRONAUT).rotate(90).save("turned.png", exif=exif)
    np.testing.assert_array_equal(embedding(Image.open("turned.png")), embedding(ASTRONAUT))


def test_raises_ordinary_exceptions():
    with pytest.raises(FileNotFoundError):
        likeness.verify("none.jpg", HOPPER)
    with pytest.raises(TypeError, match="a path"):
        likeness.detect(7)
    for photo, code in [
        (b"no image", "unreadable_image"),
        (np.zeros((99, 99, 3), np.uint8), "no_face"),
        (np.zeros((99, 99, 3)), "invalid_argument"),
        (np.zeros((3, 99, 99), np.uint8), "invalid_argument"),
        (np.zeros((0, 9), np.uint8), "invalid_argument"),
    ]:
        with pytest.raises(ValueError) as raised:
            likeness.verify(photo, HOPPER)
        assert pickle.loads(pickle.dumps(raised.value)).code == code
    with pytest.raises(LookupError):
        likeness.Engine("none")
    with pytest.raises(OSError, match="not a gallery"):
        likeness.Gallery(HOPPER)


def test_shares_a_gallery_with_the_command_line():
    gallery = likeness.Gallery("staff.db", passphrase="a passphrase for a test")
    assert gallery.people() == []
    person = gallery.enroll("Grace", HOPPER, np.asarray(Image.open(HOPPER))[:, ::-1])
    assert (person.name, person.samples) == ("Grace", 2)
    assert [face.name for face in gallery.identify(HOPPER)] == ["Grace"]
    assert not gallery.identify(ASTRONAUT, main_face=True)[0]
    assert gallery.verify_person("Grace", HOPPER)

    link("people/Eileen.png", ASTRONAUT)
    link("people/Twin.jpg", HOPPER)
    enrolled, refused = gallery.enroll_folder("people")
    assert [one.name for one in enrolled] == ["Eileen"]
    assert [one["error"]["code"] for one in refused] == ["duplicate_person"]

    assert gallery.set(gallery.rename("Grace", "Hopper").id, badge="7", suspended=True).suspended
    Path("key").write_text("a passphrase for a test")
    run("likeness", "gate", "--mode=badge", "--gallery=staff.db", "--key-file=key", input="7\n")
    assert [(one["person"], one["detail"]) for one in gallery.events()] == [("Hopper", "suspended")]
    gallery.backup("copy.db")
    gallery.remove("Hopper")
    with pytest.raises(LookupError):
        gallery.find("Hopper")
    assert len(likeness.Gallery("copy.db", key_file="key").people()) == 2


def test_lets_other_threads_run():
    engine = likeness.Engine(threads=1)
    alone = engine.embed(HOPPER)[0].embedding
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # A thread then runs only while the others have let go.
    try:
        inside, seen = [], []
        photo = HOPPER.read_bytes()
        caller = threading.Thread(
            target=lambda: (inside.append(1), engine.embed(photo), inside.clear())
        )
        caller.start()
        while caller.is_alive():
            seen += inside
            time.sleep(0.001)
    finally:
        sys.setswitchinterval(interval)
    assert seen
    with ThreadPoolExecutor(4) as pool:
        for faces in pool.map(engine.embed, [HOPPER] * 8):
            np.testing.assert_array_equal(faces[0].embedding, alone)


@needs_shared
def test_evaluates_as_the_command_line_does():
    photos = [
        link(f"people/{name}/{one.name}", one)
        for name, own in lfw_people(6, 3).items()
        for one in own
    ]
    found = likeness.evaluate("people", cache=False, report="report.html")
    assert found == records("evaluate", "people", "--no-cache")[0]
    assert "<svg" in Path("report.html").read_text()
    ready = likeness.evaluate_embeddings(
        [embedding(one) for one in photos], [one.parent.name for one in photos]
    )
    assert ready["people"] == 6 and ready["accuracy"] > 0.9


def noisy_people(seed, people=60, each=4):
    """Four columns tell people apart, and eight louder ones do not."""
    chance = np.random.default_rng(seed)
    names = np.repeat(np.arange(people), each)
    own = chance.normal(size=(people, 4))[names] + 0.1 * chance.normal(size=(len(names), 4))
    return np.hstack([own, 3 * chance.normal(size=(len(names), 8))]), names


def pairs_of(faces, names):
    first = np.arange(0, len(names), 2)
    rows = np.vstack(
        [np.stack([first, first + 1], 1), np.stack([first, (first + 5) % len(names)], 1)]
    )
    return faces[rows], np.where(names[rows[:, 0]] == names[rows[:, 1]], 1, -1)


@pytest.mark.parametrize("learner", [ITML(slack_weight=100), SubSML(regularization=1)])
def test_a_learner_tells_unseen_people_apart(learner):
    unseen, labels = pairs_of(*noisy_people(2))
    with pytest.raises(NotFittedError):
        clone(learner).predict(unseen)
    for training in (noisy_people(1), pairs_of(*noisy_people(1))):
        fitted = clone(learner).fit(*training)
        assert fitted.calibrate_threshold(*pairs_of(*noisy_people(3))).score(unseen, labels) > 0.9
    revived = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_allclose(
        revived.decision_function(unseen), fitted.decision_function(unseen), atol=0.01
    )
    for wrong in [
        (unseen, np.ones(len(labels))),
        (unseen, labels[1:]),
        (unseen[:, 0], np.zeros(len(labels))),
    ]:
        with pytest.raises(ValueError):
            clone(learner).fit(*wrong)
    with pytest.raises(ValueError):
        fitted.predict(unseen[:, :, 1:])


def test_itml_works_in_scikit_learn():
    faces, names = noisy_people(1)
    plain = KNeighborsClassifier(1).fit(faces[::2], names[::2]).score(faces[1::2], names[1::2])
    learned = make_pipeline(ITML(bounds=(1, 10)), KNeighborsClassifier(1)).fit(
        faces[::2], names[::2]
    )
    assert learned.score(faces[1::2], names[1::2]) > plain + 0.3
    pairs, labels = pairs_of(faces, names)
    order = np.random.default_rng(1).permutation(len(labels))
    search = GridSearchCV(ITML(), {"bounds": [None, (1, 10)]}, cv=2, error_score="raise")
    search.fit(pairs[order], labels[order])
    assert search.best_params_ == {"bounds": (1, 10)} and search.best_score_ > 0.8
