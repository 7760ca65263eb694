"""Measures `likeness serve`: its speed against the command line, a long mixed load, and a flood."""

import argparse
import asyncio
import contextlib
import json
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

from common import BIN, Record, listed, run, show, spread

CLIENTS = 64


class Client:
    """One connection. It is lighter than http.client, as it shares the cores with the server."""

    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self.link: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, request: str, body: bytes = b"") -> tuple[int, bytes]:
        reader, writer = self.link = self.link or await asyncio.open_connection(
            "127.0.0.1", self.port
        )
        head = f"{request} HTTP/1.1\r\nX-Api-Key: {self.key}\r\nContent-Length: {len(body)}\r\n\r\n"
        writer.write(head.encode() + body)
        answer = (await reader.readuntil(b"\r\n\r\n")).decode()
        status = int(answer[9:12])
        if status == 503 and "Retry-After: " not in answer:
            raise SystemExit("a 503 had no Retry-After")
        return status, await reader.readexactly(
            int(re.findall(r"Content-Length: (\d+)", answer)[0])
        )

    async def metric(self, name: str) -> float:
        text = (await self.send("GET /metrics"))[1].decode()
        return sum(map(float, re.findall(rf"^likeness_{name}\S* (\S+)$", text, re.MULTILINE)))

    def close(self) -> None:
        if self.link:
            self.link[1].close()
        self.link = None


Connect = Callable[[], Client]


@contextlib.contextmanager
def serving(program: Path, gallery: Path | str, *options: str) -> Iterator[Connect]:
    key = run(
        "likeness",
        "keys",
        "add",
        str(time.time()),
        "--role",
        "admin",
        "--json",
        "--gallery",
        gallery,
    )[0]["key"]
    command: list[str | Path] = [
        program,
        "serve",
        "--json",
        "--port",
        "0",
        "--gallery",
        gallery,
        *options,
    ]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as server:
        assert server.stdout
        port = int(json.loads(server.stdout.readline())["address"].rsplit(":", 1)[1])
        try:
            yield lambda: Client(port, key)
        finally:
            server.terminate()
    if server.returncode != 0:
        raise SystemExit(f"the server ended with {server.returncode}")


async def identify_all(connect: Connect, photos: list[Path], clients: int) -> float:
    """Seconds for each photo."""
    waiting = list(photos)

    async def work() -> None:
        with contextlib.closing(connect()) as client:
            while waiting:
                status, text = await client.send("POST /v1/identify", waiting.pop().read_bytes())
                if status != 200:
                    raise SystemExit(text.decode())

    start = time.perf_counter()
    await asyncio.gather(*(work() for _ in range(clients)))
    return (time.perf_counter() - start) / len(photos)


def by_command(gallery: Path, photos: list[Path], *options: str) -> float:
    """Seconds for each photo, from its first line to its last, so without its start."""
    command: list[str | Path] = [
        BIN / "likeness",
        "identify",
        "--json",
        "--gallery",
        gallery,
        *options,
        *photos,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        times = [time.perf_counter() for _ in process.stdout]
    return (times[-1] - times[0]) / (len(times) - 1)


async def speed(program: Path, gallery: Path, photos: list[Path]) -> None:
    rates, shares, added, over_command = [], [], [], []
    with serving(program, gallery) as connect:
        await identify_all(connect, photos[:20], 8)
        for start in range(0, 1400, 200):
            batch = photos[start : start + 200]
            each = await identify_all(connect, batch, 8)
            rates.append(1 / each)
            shares.append(by_command(gallery, batch) / each)
    with serving(program, gallery, "--threads", "1") as connect:

        async def worked() -> float:
            with contextlib.closing(connect()) as client:
                return await client.metric("work_seconds_total")

        await identify_all(connect, photos[:20], 1)
        for start in range(0, 560, 80):
            batch = photos[start : start + 80]
            before = await worked()
            each = await identify_all(connect, batch, 1)
            added.append(1000 * (each - (await worked() - before) / len(batch)))
            over_command.append(1000 * (each - by_command(gallery, batch, "--threads", "1")))
    show("Photos a second over HTTP, 8 clients", spread(rates, ".0f"))
    show("As a share of the command's batch rate", spread(shares, ".1%"))
    show("One client: ms outside the server's worker", spread(added, ".2f"))
    show("One client: ms more than the command takes", spread(over_command, ".2f"))


def beyond_doubt(gallery: Path, photos: list[Path]) -> list[tuple[Path, str | None]]:
    """Each photo whose answer cannot turn as the threshold moves with the gallery's size."""
    answers = []
    for record in run(
        "likeness", "identify", "--json", "--main-face", "--gallery", gallery, *photos
    ):
        face: Record = (record["faces"] or [{}])[0]
        if face and face["reason"] != "ambiguous" and abs(face["score"] - face["threshold"]) > 0.05:
            answers.append((Path(record["photo"]), face["person"]))
    return answers


async def soak(
    connect: Connect, fixed: list[tuple[Path, str | None]], guests: list[Path], minutes: float
) -> None:
    """Each client enrols and removes a guest of its own, and between those identifies."""
    end = time.monotonic() + 60 * minutes
    statuses: Counter[int] = Counter()
    wrong: list[str] = []

    async def work(guest: Path) -> None:
        client = connect()
        chance = random.Random(guest.name)

        async def ask(request: str, body: bytes = b"") -> Any:  # noqa: ANN401
            while True:
                status, text = await client.send(request, body)
                statuses[status] += 1
                if status != 503:
                    return json.loads(text)
                await asyncio.sleep(1)

        async def expect(photo: Path, person: str | None) -> None:
            answer = await ask("POST /v1/identify?main_face=true", photo.read_bytes())
            if [face["person"] for face in answer.get("faces", [])] != [person]:
                wrong.append(f"{photo.name}: {answer}")

        while time.monotonic() < end:
            await ask(f"POST /v1/people?name={guest.stem}", guest.read_bytes())
            await expect(guest, guest.stem)
            for _ in range(3):
                await expect(*chance.choice(fixed))
            await ask(f"DELETE /v1/people/{guest.stem}")
            await expect(guest, None)
        client.close()

    async def memory() -> list[float]:
        megabytes = []
        for _ in range(10):
            await asyncio.sleep(6 * minutes)
            with contextlib.closing(connect()) as client:
                megabytes.append(await client.metric("resident_memory_bytes") / 1e6)
        return megabytes

    megabytes, _ = await asyncio.gather(memory(), asyncio.gather(*map(work, guests)))
    show(f"{len(guests)} clients for {minutes:g} minutes: statuses", str(dict(statuses)))
    show("Wrong answers", f"{len(wrong)} {' '.join(wrong[:3])}")
    show("MB after each tenth", " ".join(f"{one:.0f}" for one in megabytes))
    if wrong or statuses.keys() - {200, 201, 503}:
        raise SystemExit(1)


async def flood(connect: Connect, photos: list[Path], seconds: float) -> None:
    """Requests go by the clock, whatever is answered, on a free connection or a new one."""
    capacity = 1 / await identify_all(connect, photos[:200], 8)
    calm = await identify_all(connect, photos[:20], 1)
    bodies = [photo.read_bytes() for photo in photos[:200]]
    times: dict[int, list[float]] = {200: [], 503: []}
    free: list[Client] = []

    async def once(body: bytes) -> None:
        client = free.pop() if free else connect()
        start = time.perf_counter()
        status, _ = await client.send("POST /v1/identify", body)
        times[status].append(time.perf_counter() - start)
        free.append(client)

    sent: list[Awaitable[None]] = []
    start = time.perf_counter()
    while (passed := time.perf_counter() - start) < seconds:
        while len(sent) < 10 * capacity * passed:
            sent.append(asyncio.create_task(once(bodies[len(sent) % len(bodies)])))
        await asyncio.sleep(0.005)
    await asyncio.gather(*sent)
    drained = time.perf_counter() - start - seconds
    for client in free:
        client.close()
    show(f"Capacity {capacity:.0f} a second; sent in {seconds:g} s", f"{len(sent):,}")
    for status, taken in times.items():
        milliseconds = spread([1000 * one for one in taken], ".0f")
        show(f"Answered {status}", f"{len(taken):,}, in {milliseconds} ms")
    show("Seconds to answer the last", f"{drained:.1f}")
    show(
        "One client's ms before; after",
        f"{1000 * calm:.1f}; {1000 * await identify_all(connect, photos[:20], 1):.1f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--measure", nargs="+", default=["speed", "flood", "soak"])
    parser.add_argument("--minutes", type=float, default=10, help="of the soak")
    parser.add_argument("--program", type=Path, default=BIN / "likeness", help="the server")
    options = parser.parse_args()
    lfw = options.data.resolve() / "lfw"
    known, strangers = listed(lfw, "known"), listed(lfw, "strangers")

    with tempfile.TemporaryDirectory() as folder:
        gallery, people = Path(folder, "gallery.db"), Path(folder, "people")
        people.mkdir()
        for photo in listed(lfw, "gallery"):
            (people / f"{photo.parent.name}.jpg").symlink_to(photo)
        run("likeness", "enroll", "--from", people, "--json", "--gallery", gallery)
        if "speed" in options.measure:
            asyncio.run(speed(options.program, gallery, known))
        if "flood" in options.measure:
            with serving(options.program, gallery) as connect:
                asyncio.run(flood(connect, known, 20))
        if "soak" in options.measure:
            # Guests are strangers that can be enrolled together, and the answers must hold with all
            # of them in the gallery and with none.
            others = {
                photo.parent.name: photo
                for photo, person in beyond_doubt(gallery, strangers[:200])
                if not person
            }
            probes = known[::8] + strangers[400::16]
            fixed = set(beyond_doubt(gallery, probes))
            guests: list[Path] = []
            for photo in others.values():
                command: list[str | Path] = [
                    BIN / "likeness",
                    "enroll",
                    photo.stem,
                    photo,
                    "--gallery",
                    gallery,
                ]
                if (
                    len(guests) < CLIENTS
                    and subprocess.run(command, capture_output=True, check=False).returncode == 0
                ):
                    guests.append(photo)
            fixed &= set(beyond_doubt(gallery, probes))
            for photo in guests:
                run("likeness", "people", "remove", photo.stem, "--json", "--gallery", gallery)
            with serving(options.program, gallery) as connect:
                asyncio.run(soak(connect, sorted(fixed), guests, options.minutes))


if __name__ == "__main__":
    main()
