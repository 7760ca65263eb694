"""What the tests in python/tests and tests share. ctest runs each file, and so can pytest."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent
BUILD = Path(os.environ.get("LIKENESS_BUILD", ROOT / "build"))
SHARED = Path(os.environ.get("LIKENESS_SHARED", ROOT / "../shared")).resolve()
HOPPER = BUILD / "share/likeness/portraits/grace_hopper.jpg"
ASTRONAUT = BUILD / "share/likeness/portraits/astronaut.png"
LFW = SHARED / "data/lfw"

sys.path.insert(0, str(BUILD / "python"))

needs_shared = pytest.mark.skipif(not LFW.exists(), reason=f"needs the data in {SHARED}")


def pytest_sessionfinish(session, exitstatus):
    """ctest takes 77 for a skip."""
    if exitstatus == 0 and session.config.pluginmanager.getplugin("terminalreporter").stats.get(
        "skipped"
    ):
        session.exitstatus = 77


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    """With nothing of the user's."""
    for name in [name for name in os.environ if name.startswith(("LIKENESS_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv(
        "PATH",
        os.pathsep.join([str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]),
    )
    monkeypatch.chdir(tmp_path)


def run(*command, status=0, **options):
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=False, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def records(*words, status=0):
    """Each line that the program prints with --json."""
    lines = run("likeness", *words, "--json", status=status).stdout.splitlines()
    return [json.loads(line) for line in lines]


def link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).symlink_to(target)
    return Path(name)


def lfw_people(count, photos, skip=0):
    """So many photos of each of so many people, by name."""
    people = {
        folder.name: sorted(folder.iterdir()) for folder in sorted((LFW / "images").iterdir())
    }
    enough = [(name, own[:photos]) for name, own in people.items() if len(own) >= photos]
    return dict(enough[skip : skip + count])
