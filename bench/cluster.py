"""Measures one server and two gates on one PostgreSQL; see docs/postgresql.md."""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import random
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import postgres
from common import BIN, ColdRun, Record, listed, run, show, spread

from server import Connect, serving

TRIALS = 20
RESTARTS = 10
PEOPLE = 100_000


class Door:
    """A gate that takes badges, with a state folder of its own."""

    def __init__(self, gallery: str) -> None:
        self.state = tempfile.TemporaryDirectory()
        self.process = subprocess.Popen(
            [BIN / "likeness", "gate", "--mode", "badge", "--gallery", gallery],
            env=os.environ | {"XDG_STATE_HOME": self.state.name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def present(self, badge: str) -> Record:
        assert self.process.stdout
        print(badge, file=self.process.stdin, flush=True)
        decision: Record = json.loads(self.process.stdout.readline())
        return decision

    def copy_has(self, query: str) -> bool:
        file = next(Path(self.state.name).rglob("*.db"))
        with contextlib.closing(sqlite3.connect(file)) as copy:
            return bool(copy.execute(query).fetchall())

    def close(self) -> None:
        self.process.communicate()
        self.state.cleanup()


@contextlib.contextmanager
def two_doors(gallery: str) -> Iterator[list[Door]]:
    with contextlib.closing(Door(gallery)) as east, contextlib.closing(Door(gallery)) as west:
        yield [east, west]


def wait_until(condition: Callable[[], bool], pause: float = 0.002) -> None:
    while not condition():
        time.sleep(pause)


async def ask(connect: Connect, request: str, body: bytes = b"") -> tuple[int, Record]:
    with contextlib.closing(connect()) as client:
        status, text = await client.send(request, body)
    return status, json.loads(text)


def one_change(gallery: str, connect: Connect, photo: Path, change: list[str]) -> list[float]:
    """Seconds from the start of the command until all three refuse, and until both copies know."""
    run("likeness", "enroll", "Leaver", photo, "--force", "--gallery", gallery, "--json")
    run(
        "likeness",
        "people",
        "set",
        "Leaver",
        "--badge=9",
        "--resume",
        "--gallery",
        gallery,
        "--json",
    )
    admitted = "SELECT 1 FROM people WHERE badge = '9' AND suspension = 0"

    def verdicts() -> set[bool]:
        claim = asyncio.run(
            ask(connect, "POST /v1/claims?badge=9&liveness=false", photo.read_bytes())
        )[1]
        return {
            claim.get("decision") == "granted",
            *(d.present("9")["decision"] == "granted" for d in doors),
        }

    with two_doors(gallery) as doors:
        if verdicts() != {True}:
            raise SystemExit("the person was not let in before the change")
        wait_until(lambda: all(door.copy_has(admitted) for door in doors))
        start = time.perf_counter()
        run("likeness", "people", *change, "--gallery", gallery, "--json")
        wait_until(lambda: not any(door.copy_has(admitted) for door in doors))
        copied = time.perf_counter() - start
        wait_until(lambda: verdicts() == {False})
        return [time.perf_counter() - start, copied]


def changes(database: postgres.Postgres, photos: list[Path]) -> None:
    gallery = database.create("changes")
    run("likeness", "enroll", "First", photos[0], "--gallery", gallery, "--json")
    for change in (["set", "Leaver", "--suspend"], ["remove", "Leaver"]):
        times = []
        for _ in range(TRIALS):
            # A new server, since one slows a key that keeps giving unknown badges.
            with serving(BIN / "likeness", gallery) as connect:
                times.append(one_change(gallery, connect, photos[1], change))
        refused, copied = ([1000 * one for one in kind] for kind in zip(*times, strict=True))
        show(f"people {' '.join(change)}: all three refuse, ms", spread(refused, ".0f"))
        show("  both gates' standby copies have it, ms", spread(copied, ".0f"))


async def load(
    database: postgres.Postgres, connect: Connect, doors: list[Door], photos: list[Path]
) -> tuple[set[str], list[Record]]:
    enrolled: set[str] = set()
    decisions: list[Record] = []
    names = itertools.count()

    async def enrol() -> None:
        while not restarts.done():
            name = f"P{next(names)}"
            status, _ = await ask(
                connect,
                f"POST /v1/people?name={name}&force=true",
                random.choice(photos).read_bytes(),
            )
            if status < 300:
                enrolled.add(name)
            elif status == 503:
                await asyncio.sleep(0.02)
            elif status != 422:
                raise SystemExit(f"an enrolment gave {status}")

    def present(door: Door) -> None:
        while not restarts.done():
            decisions.append(door.present("1"))

    def restart() -> None:
        for mode in itertools.islice(itertools.cycle(["immediate", "fast"]), RESTARTS):
            time.sleep(random.uniform(1, 3))
            database.stop(mode)
            time.sleep(random.uniform(0, 2))
            database.start()
        time.sleep(2)

    restarts = asyncio.create_task(asyncio.to_thread(restart))
    await asyncio.gather(
        restarts, enrol(), enrol(), *(asyncio.to_thread(present, door) for door in doors)
    )
    return enrolled, decisions


def outages(database: postgres.Postgres, photos: list[Path]) -> None:
    gallery = database.create("outages")
    run("likeness", "enroll", "First", photos[0], "--gallery", gallery, "--json")
    run("likeness", "people", "set", "First", "--badge=1", "--gallery", gallery, "--json")
    with serving(BIN / "likeness", gallery) as connect, two_doors(gallery) as doors:
        enrolled, decisions = asyncio.run(load(database, connect, doors, photos))
    people = run("likeness", "people", "list", "--gallery", gallery, "--json")
    logged = Counter(
        one["event"] for one in run("likeness", "events", "--gallery", gallery, "--json")
    )
    lost = enrolled - {one["person"] for one in people}
    halves = sum(one["samples"] != 1 for one in people)
    show(
        f"{RESTARTS} restarts: acknowledged enrolments; lost; half",
        f"{len(enrolled):,}; {len(lost)}; {halves}",
    )
    granted = sum(one.get("decision") == "granted" for one in decisions)
    once = sum(logged[one.get("event")] == 1 for one in decisions)
    show(
        "  badges; granted; in the log once; the log",
        f"{len(decisions):,}; {granted:,}; {once:,}; {logged.total():,}",
    )


def join(gallery: str, photo: Path) -> None:
    cold = ColdRun(BIN / "likeness", "identify", photo, "--gallery", gallery)
    show("  identify, as a whole process", f"{cold():.2f} s, {cold.peak_kilobytes / 1024:.0f} MB")
    start = time.perf_counter()
    with serving(BIN / "likeness", gallery) as connect:
        named = asyncio.run(ask(connect, "POST /v1/identify", photo.read_bytes()))[1]["faces"][0]
        show(f"  a new server names {named['person']}", f"{time.perf_counter() - start:.2f} s")
    start = time.perf_counter()
    with contextlib.closing(Door(gallery)) as door:
        show(
            f"  a new gate has {door.present('1')['decision']}",
            f"{time.perf_counter() - start:.2f} s",
        )
        wait_until(lambda: door.copy_has("SELECT 1 FROM standby"), 0.1)
        size = sum(file.stat().st_size for file in Path(door.state.name).rglob("*.db"))
        show(
            "  its standby copy is whole",
            f"{time.perf_counter() - start:.1f} s, {size / 1e6:.0f} MB",
        )


def large(database: postgres.Postgres, photos: list[Path]) -> None:
    gallery = database.create("large")
    folder = database.folder
    np.random.default_rng(1).standard_normal((PEOPLE, 512), np.float32).tofile(folder / "rows")
    run("large_gallery", "fill", gallery, folder / "rows")
    run("likeness", "enroll", "First", photos[0], "--gallery", gallery, "--json")
    run("likeness", "people", "set", "First", "--badge=1", "--gallery", gallery, "--json")
    print(f"{PEOPLE:,} people")
    join(gallery, photos[0])

    def timed(*words: str | Path, at: str | Path = gallery) -> None:
        cold = ColdRun(BIN / "likeness", "gallery", *words, "--gallery", at)
        kind = "a file" if isinstance(at, Path) else "PostgreSQL"
        show(
            f"  gallery {words[0]}, on {kind}",
            f"{cold():.1f} s, {cold.peak_kilobytes / 1024:.0f} MB",
        )

    timed("backup", folder / "backup.db")
    timed("restore", folder / "backup.db", at=folder / "restored.db")
    timed("export", folder / "all.jsonl")
    timed("import", folder / "all.jsonl", at=database.create("imported"))
    timed("encrypt", "--key-file", folder / "key")
    print("The same, encrypted")
    os.environ["LIKENESS_KEY_FILE"] = str(folder / "key")
    join(gallery, photos[0])


def main() -> None:
    measures = {one.__name__: one for one in (changes, outages, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--measure", choices=measures, nargs="+", default=measures)
    arguments = parser.parse_args()
    with postgres.running() as database:
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = str(database.folder)
        for name in arguments.measure:
            measures[name](database, listed(arguments.data / "lfw", "gallery"))


if __name__ == "__main__":
    main()
