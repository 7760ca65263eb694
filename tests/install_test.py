"""`cmake --install`, and what it installs."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from conftest import ASTRONAUT, BUILD, HOPPER, ROOT, link, records, run


@pytest.fixture
def prefix():
    """It is moved after it is installed."""
    run("cmake", "--install", BUILD, "--prefix", Path("first").absolute())
    return Path("first").rename("prefix").absolute()


def test_the_example_builds_against_it(prefix):
    shutil.copytree(ROOT / "examples/identify", "example")
    flags = re.findall(r"CMAKE_CXX_FLAGS:STRING=(.*)", (BUILD / "CMakeCache.txt").read_text())[0]
    run(
        "cmake",
        "-GNinja",
        "-Sexample",
        "-Bbuilt",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        f"-DCMAKE_CXX_COMPILER={sys.prefix}/bin/g++",
        f"-DCMAKE_CXX_FLAGS={flags}",
    )
    run("cmake", "--build", "built")
    assert run("built/identify", "Grace", HOPPER, HOPPER).stdout == "Grace\n"
    assert run("built/identify", "Grace", HOPPER, ASTRONAUT).stdout == "unknown\n"


def test_its_headers_need_nothing_but_eigen(prefix):
    headers = list((prefix / "include/likeness").iterdir())
    included = {
        name
        for header in headers
        for name in re.findall(r'#include [<"](.*)[>"]', header.read_text())
    }
    others = {name for name in included if not re.fullmatch("[a-z_]+", name)}
    assert others - {f"likeness/{header.name}" for header in headers} == {"Eigen/Core"}


def test_its_program_uses_its_own_packs_and_modules(prefix):
    program = prefix / "bin/likeness"
    packs = [
        json.loads(line) for line in run(program, "models", "list", "--json").stdout.splitlines()
    ]
    assert [Path(pack["folder"]) for pack in packs if pack["installed"]] == [
        prefix / "share/likeness/builtin/dlib"
    ]
    assert re.search(
        "ok +video", run(program, "doctor", "--camera", link("frames/1.jpg", HOPPER).parent).stdout
    )

    (prefix / "lib/likeness/ffmpeg.so").unlink()
    (prefix / "share/likeness/builtin/dlib/embedder.onnx").write_text("damaged")
    lines = run(program, "doctor", "--camera", "none.mp4", "--json", status=2).stdout.splitlines()
    assert [one["check"] for one in map(json.loads, lines) if one["status"] == "failed"] == [
        "pack",
        "video",
        "camera",
    ]


def test_the_doctor_finds_a_damaged_or_open_gallery():
    link("frames/1.jpg", HOPPER)

    def verdict(status):
        found = records("doctor", "--gallery", "g.db", "--camera", "frames", status=status)
        return next(
            f"{one['status']} {one['message']}" for one in found if one["check"] == "gallery"
        )

    assert re.match("note .*likeness enroll", verdict(0))
    records("enroll", "Grace", HOPPER, "--gallery", "g.db")
    assert re.match("(ok|note) .* is whole", verdict(0))
    gallery = Path("g.db")
    gallery.chmod(0o644)
    assert re.match("failed .*600", verdict(2))
    gallery.write_bytes(gallery.read_bytes()[:-3072] + bytes(3072))
    assert re.match("failed .*damaged.*backup", verdict(2))


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("gal", "gallery"),
        ("gallery re", "restore reembed"),
        ("people remove Ada --y", "--yes"),
        ("verify a", ""),
    ],
)
def test_bash_completes(prefix, typed, offered):
    script = f"""source {prefix}/share/bash-completion/completions/likeness
        COMP_WORDS=(likeness {typed}) COMP_CWORD={len(typed.split())}
        _likeness; echo "${{COMPREPLY[*]}}" """
    assert run("bash", "-c", script).stdout.strip() == offered


def test_the_man_page_has_every_command_and_option(prefix):
    page = (prefix / "share/man/man1/likeness.1").read_text().replace("\\-", "-").replace("\\&", "")
    for command in ["verify", "gate", "gallery encrypt", "train triplet"]:
        section = page.split(f".SS likeness {command}\n")[1].split(".SS")[0] + page.split(".SS")[0]
        options = re.findall(
            r"^ +(--[a-z-]+) ", run("likeness", *command.split(), "--help").stdout, re.MULTILINE
        )
        assert options and all(f"\\fB{option}\\fR" in section for option in options)
