"""Runs each page's `likeness` and `curl` commands in order, and its Python, on real photos."""

import contextlib
import itertools
import pickle
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import likeness
import numpy as np
import pytest
from PIL import Image

from conftest import BUILD, HOPPER, LFW, ROOT, SHARED, lfw_people, link, needs_shared, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# What stands in for a camera, a network, a system's folders and a long training.
# `verify` may say no.
STAND_INS = {
    r"--camera 0": "--camera clip.mkv",
    r"--host 0\.0\.0\.0": "--host 127.0.0.1",
    r"localhost:8000": "localhost:$PORT",
    r"(likeness serve)": r"\1 --port $PORT",
    r"(curl.*/stream)": r"\1 --max-time 0.3 || [ $? = 28 ]",
    r"^(likeness verify .*)": r"\1 || [ $? = 1 ]",
    r"^curl": "curl --fail --noproxy '*'",
    r"/(etc/likeness|var/lib/likeness|srv/hr)/": "",
    r"(likeness train (siamese|triplet|liveness) .*)": r"\1 --steps 2",
    r"(likeness models get standard)": rf"\1 --from {SHARED}/models",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [
        re.sub(" +#.*", "", line)
        for line in lines
        if re.match(r"(\w+=\$\()?(likeness|curl) ", line)
    ]


def lay_out_photos():
    people = lfw_people(33, 3)
    del people["Alastair_Campbell"]  # One photo of his is side-on.
    for index, (name, photos) in enumerate(people.items()):
        for number, photo in enumerate(photos, 1):
            file = f"{name}/{name}_{number:04}.jpg"
            for folder in ["lfw/images", "staff", "frames/live", *["people"] * (index < 12)]:
                link(f"{folder}/{file}", photo)
            Path(f"frames/attack/{name}").mkdir(parents=True, exist_ok=True)
            Image.open(photo).convert("L").save(f"frames/attack/{file}")
        link(f"known/{name}.jpg", photos[0])
    Path("lfw/pairs.txt").write_text(
        "".join(f"{a} 1 2\n{a} 1 {b} 1\n" for a, b in itertools.pairwise(people))
    )
    for name in ["site", "visitors", "unknown"]:
        link(name, "people")
    for name in ["you", "passport", "a"]:
        link(f"{name}.jpg", LFW / "images/Colin_Powell/Colin_Powell_0040.jpg")
    for name in ["party", "selfie", "b", "door"]:
        link(f"{name}.jpg", LFW / "images/Colin_Powell/Colin_Powell_0133.jpg")
    link("ada.jpg", HOPPER)
    link("clip.mkv", SHARED / "data/videos/yes.mkv")


def lay_out_files():
    for name in ["arcface.onnx", "MobileFaceNet.onnx"]:
        link(name, SHARED / "models/MobileFaceNet.onnx")
    photos = sorted(Path("known").iterdir())[:4] * 2
    faces = [likeness.embed(photo, model="dlib", main_face=True)[0].embedding for photo in photos]
    faces = np.array(faces) + np.random.default_rng(1).normal(0, 0.01, np.shape(faces))
    names = [photo.stem for photo in photos]
    np.save("faces.npy", faces)
    Path("names.txt").write_text("\n".join(names))
    Path("encodings.pickle").write_bytes(pickle.dumps({"names": names, "encodings": faces}))
    Path("staff.csv").write_text("id,name,badge,photo\n1042,Ann,7,\n")
    Path("gate.toml").write_text('camera = "clip.mkv"\non_grant = "./open-door"\n')
    link("open-door", shutil.which("true"))
    run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ed25519",
        "-nodes",
        "-subj",
        "/CN=localhost",
        "-keyout",
        "key.pem",
        "-out",
        "cert.pem",
    )


@contextlib.contextmanager
def serving(command):
    with subprocess.Popen(
        ["bash", "-c", "exec " + command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert "Listening" in server.stdout.readline(), command
            yield
        finally:
            server.terminate()


@needs_shared
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if commands(page) or blocks(page, "python")],
    ids=lambda page: page.stem,
)
def test_the_commands_of(page, monkeypatch):
    lay_out_photos()
    lay_out_files()
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("PORT", str(free.getsockname()[1]))
    if page.stem in {"backup", "gate", "security", "server", "calibration", "training"}:
        run("likeness", "enroll", "Ada", "ada.jpg")

    script = []
    for command in commands(page):
        for pattern, stand_in in STAND_INS.items():
            command = re.sub(pattern, stand_in, command)
        if command.startswith("likeness serve"):
            with serving(command):
                pass
        else:
            script.append(command)
    with (
        serving("likeness serve --port $PORT") if page.stem == "http" else contextlib.nullcontext()
    ):
        run("bash", "-exc", "\n".join(script), stdin=subprocess.DEVNULL)
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"))
    run(sys.executable, "-c", "".join(blocks(page, "python")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_of(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings
            ], file
