"""Tries each stated limit from both sides, under a cap on memory and time; see docs/security.md."""

import asyncio
import contextlib
import io
import json
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from common import BIN, show
from PIL import Image

from server import Connect, serving

MEMORY = 2_000_000_000
SECONDS = 60
# Past a limit, so much is the most that a refusal may take.
REFUSAL_SECONDS = 2
MB = 1_000_000
PORTRAIT = BIN / "../share/likeness/portraits/grace_hopper.jpg"


def report(label: str, outcome: str, expected: str, seconds: float, past: bool) -> bool:
    good = outcome == expected and seconds < (REFUSAL_SECONDS if past else SECONDS)
    show(label, f"{outcome} in {seconds:.2f} s{'' if good else f'  FAILED: expected {expected}'}")
    return good


def command(label: str, expected: str, *words: str | Path, past: bool = True) -> bool:
    start = time.perf_counter()
    done = subprocess.run(
        [BIN / "likeness", *words, "--json"], capture_output=True, timeout=SECONDS, check=False
    )
    seconds = time.perf_counter() - start
    first = json.loads(done.stdout.partition(b"\n")[0] or b'{"error": {"code": "a crash"}}')
    outcome = first.get("error", {}).get("code", "ok")
    return report(label, outcome, expected, seconds, past and expected != "ok")


def saved(name: str, content: bytes) -> Path:
    Path(name).write_bytes(content)
    return Path(name)


def padded(size: int) -> bytes:
    return PORTRAIT.read_bytes().ljust(size, b"\0")


def blank(width: int, height: int, kind: str) -> bytes:
    file = io.BytesIO()
    Image.new("L", (width, height), 128).save(file, kind)
    return file.getvalue()


def commands() -> list[bool]:
    head = b'{"type":"likeness-gallery","version":1,"model":null}'
    end = b'\n{"type":"end"}'
    rows = b"".join(
        b"P%d," % (row % 50) + b"0.12345678901234567," * 510 + b"%d\n" % row for row in range(9700)
    )
    columns = b"person," + b",".join(b"v%d" % column for column in range(511)) + b"\n"
    return [
        command("A photo of 100 MB", "ok", "detect", saved("photo", padded(100 * MB))),
        command("  and a byte", "image_too_large", "detect", saved("photo", padded(100 * MB + 1))),
        command("  with no end", "image_too_large", "detect", "/dev/zero"),
        *(
            command(
                f"A {kind} of 20,000 x {height:,}",
                outcome,
                "detect",
                "--main-face",
                saved("photo", blank(20_000, height, kind)),
            )
            for kind in ("JPEG", "PNG")
            for height, outcome in ((12_500, "ok"), (12_501, "image_too_large"))
        ),
        command("A list of 99 MB", "ok", "evaluate", saved("list.csv", columns + rows)),
        command(
            "  of 100 MB of commas",
            "invalid_data",
            "evaluate",
            saved("list.csv", b"," * 100 * MB),
            past=False,
        ),
        command(
            "  of 100 MB of short lines",
            "invalid_data",
            "evaluate",
            saved("list.csv", b"a\n" * 50 * MB),
            past=False,
        ),
        command(
            "  and a byte", "invalid_data", "evaluate", saved("list.csv", b"," * (100 * MB + 1))
        ),
        command(
            "  of 100 MB of short rows",
            "invalid_data",
            "evaluate",
            saved("list.csv", b"photo,person\n" + b"a,b\n" * 24 * MB),
            past=False,
        ),
        command(
            "  of 100 MB of short cells",
            "invalid_data",
            "evaluate",
            saved("list.csv", columns + (b"A" + b",0" * 511 + b"\n") * 97_000),
            past=False,
        ),
        command("A name of 200 characters", "ok", "enroll", "é" * 200, PORTRAIT),
        command("  and one", "invalid_name", "enroll", "é" * 201, PORTRAIT),
        command("A badge of 64 characters", "ok", "people", "add", "A", "--badge", "A" * 64),
        command("  and one", "invalid_argument", "people", "add", "B", "--badge", "B" * 65),
        command("1,024 threads", "ok", "identify", PORTRAIT, "--threads", "1024"),
        command("  and one", "invalid_argument", "identify", PORTRAIT, "--threads", "1025"),
        command(
            "An import's line of 4 MB",
            "ok",
            "gallery",
            "import",
            saved("all", head.ljust(4 * MB) + end),
        ),
        command(
            "  and a byte",
            "invalid_data",
            "gallery",
            "import",
            saved("all", head.ljust(4 * MB + 1) + end),
        ),
        command("  of brackets", "invalid_data", "gallery", "import", saved("all", b"[" * 4 * MB)),
        command(
            "  of a million objects",
            "invalid_data",
            "gallery",
            "import",
            saved("all", b"[" + b"{}," * MB + b"{}]"),
        ),
        command("  with no end", "invalid_data", "gallery", "import", "/dev/zero"),
        command(
            "A key file with no end",
            "gallery_locked",
            "gallery",
            "encrypt",
            "--key-file",
            "/dev/zero",
        ),
    ]


async def request(connect: Connect, label: str, expected: int, body: bytes) -> bool:
    start = time.perf_counter()
    with contextlib.closing(connect()) as client:
        status, _ = await asyncio.wait_for(client.send("POST /v1/detect", body), SECONDS)
    return report(label, str(status), str(expected), time.perf_counter() - start, expected != 200)


def requests(connect: Connect) -> list[bool]:
    trials = [
        ("An upload of 32 MB", 200, padded(32 * MB)),
        ("  and a byte", 413, padded(32 * MB + 1)),
        ("An upload of 8,000 x 8,000", 200, blank(8000, 8000, "PNG")),
        ("  and a row", 413, blank(8000, 8001, "PNG")),
        ("32 MB of JSON's brackets", 413, b"[" * 32 * MB),
        ("32 MB of JSON's values", 413, b'{"photo":[' + b"0," * 15 * MB + b"0]}"),
        ("32 MB of a form's fields", 413, b"a=1&" * 8 * MB),
    ]
    return [asyncio.run(request(connect, *trial)) for trial in trials]


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["LIKENESS_GALLERY"] = "gallery.db"
        results = commands()
        with serving(BIN / "likeness", Path("gallery.db")) as connect:
            results += requests(connect)
    print(f"{sum(results)} of {len(results)} as stated")
    raise SystemExit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
