"""Times the command line and the server at ten times the usual sizes; see docs/performance.md."""

import argparse
import asyncio
import contextlib
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from common import BIN, ColdRun, fill_gallery, listed, show
from PIL import Image

from server import Connect, serving

EVENTS = """
    WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < ?1),
      times AS (SELECT n, unixepoch() - 60 - (?1 - n) / 2 AS second FROM counter)
    INSERT INTO events (number, id, time, expires, door, mode, reason, detail, person, candidate)
    SELECT second * 1000 + 1 + (?1 - n + 1) % 2, printf('%036d', n),
      strftime('%Y-%m-%dT%H:%M:%fZ', second, 'unixepoch'), '9999', 'lobby', 'face', 'match', '',
      (SELECT id FROM people WHERE rowid = 1 + n % 1000), '' FROM times
"""


def by_command(label: str, *words: str | Path) -> None:
    cold = ColdRun(BIN / "likeness", *words, "--json")
    show(label, f"{cold():.2f} s, {cold.peak_kilobytes / 1024:.0f} MB")


async def by_http(connect: Connect, requests: list[tuple[str, Path | None]]) -> None:
    with contextlib.closing(connect()) as client:
        for request, photo in requests:
            start = time.perf_counter()
            status, text = await client.send(request, photo.read_bytes() if photo else b"")
            if status != 200:
                raise SystemExit(text.decode())
            show(f"{request} {photo.name if photo else ''}", f"{time.perf_counter() - start:.3f} s")


def make_photos(lfw: Path, scratch: Path, tenth: int) -> tuple[Path, Path, Path]:
    folder, crowd, heic = scratch / "folder", scratch / "crowd.jpg", scratch / "large.heic"
    folder.mkdir()
    photos = sorted((lfw / "images").glob("*/*.jpg"))
    for number in range(1000 * tenth):
        (folder / f"{number}.jpg").symlink_to(photos[number % len(photos)])
    portraits = listed(lfw, "strangers")
    sheet = Image.new("RGB", (2000, 200 * tenth))
    for number in range(10 * tenth):
        sheet.paste(
            Image.open(portraits[number]).crop((25, 25, 225, 225)),
            (number % 10 * 200, number // 10 * 200),
        )
    sheet.save(crowd, quality=92)
    vips = BIN.parent.parent / ".deps/build/bin/vips"
    scale = (5e6 * tenth) ** 0.5 / 250
    subprocess.run([vips, "resize", portraits[0], f"{heic}[effort=0]", str(scale)], check=True)
    return folder, crowd, heic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds lfw/")
    lfw = parser.parse_args().data.resolve() / "lfw"
    for tenth in (1, 10):
        print(f"{1000 * tenth:,} photos, {10 * tenth} faces, {5 * tenth} MP,", end=" ")
        print(f"{10_000 * tenth:,} people, {tenth} million events")
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            gallery, rows = scratch / "gallery.db", scratch / "rows"
            np.random.default_rng(1).standard_normal((10_000 * tenth, 512), np.float32).tofile(rows)
            fill_gallery(gallery, rows)
            with contextlib.closing(sqlite3.connect(gallery)) as file, file:
                file.execute("PRAGMA cache_size = -1000000")
                file.execute(EVENTS, (1_000_000 * tenth,))
            folder, crowd, heic = make_photos(lfw, scratch, tenth)
            at = ("--gallery", gallery)
            by_command("identify a folder", "identify", folder, *at)
            by_command("identify a crowd", "identify", crowd, *at)
            by_command("identify a HEIC", "identify", heic, *at)
            by_command("identify its main face", "identify", heic, "--main-face", *at)
            by_command("people list", "people", "list", *at)
            by_command("events --limit 100", "events", "--limit", "100", *at)
            by_command("events --since 1h", "events", "--since", "1h", *at)
            by_command("events --person", "events", "--person", "7", *at)
            by_command("events, with none that fit", "events", "--reason", "spoof", *at)
            queries = (
                "people",
                "people?search=777",
                "events",
                "events?person=7",
                "events?reason=spoof",
            )
            requests: list[tuple[str, Path | None]] = [
                (f"GET /v1/{query}", None) for query in queries
            ]
            with serving(BIN / "likeness", gallery) as connect:
                asyncio.run(
                    by_http(
                        connect,
                        [*requests, ("POST /v1/identify", crowd), ("POST /v1/identify", heic)],
                    )
                )


if __name__ == "__main__":
    main()
