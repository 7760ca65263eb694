"""Measures the gate's processor time and memory; see docs/performance.md."""

import argparse
import os
import re
import signal
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
from common import BIN, run, show
from speed import ReferencePeer

TOOLS = BIN.parent.parent / ".deps/build/bin"
ROUNDS = 5
PEER_FRAMES = 120
SERVER = """
logLevel: error
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
paths: {{camera: {{}}}}
"""


def ffmpeg(*arguments: str | Path) -> list[str | Path]:
    return [TOOLS / "ffmpeg", "-nostdin", "-loglevel", "error", *arguments]


@contextmanager
def running(command: list[str | Path], log: int | None = None) -> Iterator[subprocess.Popen[str]]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=log, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def gate(gallery: Path, *options: str | Path) -> list[str | Path]:
    return [BIN / "likeness", "gate", "--gallery", gallery, *options]


def gate_seconds(gallery: Path, camera: Path) -> float:
    """Processor time of the whole process, with its start."""
    with running(gate(gallery, "--camera", camera)) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"The gate failed on {camera}.")
    return usage.ru_utime + usage.ru_stime


def peer_seconds_each(peer: ReferencePeer, camera: Path) -> float:
    frames = sorted(camera.glob("*.jpg"))
    video = (
        None if frames else cv2.VideoCapture(camera, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    )
    start = time.process_time()
    for i in range(PEER_FRAMES):
        peer.embed_pixels(video.read()[1] if video else cv2.imread(str(frames[i])))
    return (time.process_time() - start) / PEER_FRAMES


def compare(peer: ReferencePeer, label: str, gallery: Path, camera: Path, frames: int) -> None:
    rounds = [
        (gate_seconds(gallery, camera) / frames, peer_seconds_each(peer, camera))
        for _ in range(ROUNDS)
    ]
    ratios = [theirs / ours for ours, theirs in rounds]
    own_ms, peer_ms = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
    spread = f"{statistics.median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})"
    show(label, f"{own_ms:.2f} ms a frame; peer {peer_ms:.1f} ms; {spread}")


def count_frames(video: Path) -> int:
    capture = cv2.VideoCapture(video)
    return sum(1 for _ in iter(capture.grab, False))


def measure_cost(clip: Path, nuaa: Path | None, gallery: Path, scratch: Path) -> None:
    peer = ReferencePeer()
    video, folder = scratch / "long.mkv", scratch / "frames"
    subprocess.run(ffmpeg("-stream_loop", "39", "-i", clip, "-c", "copy", video), check=True)
    compare(peer, "640 x 480 H.264, 30 a second", gallery, video, count_frames(video))
    folder.mkdir()
    subprocess.run(ffmpeg("-i", video, "-r", "10", "-q:v", "2", folder / "%05d.jpg"), check=True)
    compare(peer, "The same as JPEGs, 10 a second", gallery, folder, len([*folder.iterdir()]))
    if nuaa:
        folder = nuaa / "ClientRaw/0007"
        frames = sorted(folder.glob("*.jpg"))
        run("likeness", "enroll", "NUAA", frames[0], "--gallery", gallery, "--json")
        compare(peer, "NUAA's JPEGs of one person, 10 a second", gallery, folder, len(frames))


def process_field(process: int, field: str) -> str:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next((line.split()[1] for line in lines if line.startswith(field)), "0")


def measure_memory(people: Path, gallery: Path, scratch: Path) -> None:
    video = scratch / "endless.mkv"
    loops = 100_000 // count_frames(people)
    subprocess.run(
        ffmpeg("-stream_loop", str(loops), "-i", people, "-c", "copy", video), check=True
    )
    sizes = []
    with running(gate(gallery, "--camera", video), subprocess.DEVNULL) as process:
        while process.poll() is None:
            sizes.append(int(process_field(process.pid, "VmRSS")) / 1024)
            time.sleep(0.5)
    fifths = [sizes[len(sizes) * i // 5 : len(sizes) * (i + 1) // 5] for i in range(5)]
    peaks = ", ".join(f"{max(fifth):.1f}" for fifth in fifths)
    show(f"Peak MB in each fifth of {(loops + 1) * count_frames(people):,} frames", peaks)


def measure_two_cameras(people: Path, gallery: Path, scratch: Path, seconds: int = 40) -> None:
    video, server, config = scratch / "large.mkv", scratch / "server.yml", scratch / "gate.toml"
    enlarge = ("-vf", "scale=1920:1440,crop=1920:1080:0:0,noise=alls=6:allf=t", "-r", "15")
    encode = ("-c:v", "libx264", "-preset", "veryfast", "-b:v", "4M", "-g", "15", "-bf", "0")
    subprocess.run(ffmpeg("-i", people, *enlarge, *encode, video), check=True)
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
    address = f"rtsp://127.0.0.1:{port}/camera"
    server.write_text(SERVER.format(port=port))
    config.write_text(f'camera = "{address}"\n[[doors]]\ndoor = "a"\n[[doors]]\ndoor = "b"\n')
    feed = ("-re", "-stream_loop", "-1", "-i", video, "-c", "copy", "-rtsp_transport", "tcp")
    with ExitStack() as stack:
        for command in ([TOOLS / "mediamtx", server], ffmpeg(*feed, "-f", "rtsp", address)):
            stack.enter_context(running(list(command)))
            time.sleep(2)
        process = stack.enter_context(running(gate(gallery, "--config", config), subprocess.PIPE))
        time.sleep(seconds)
        process.send_signal(signal.SIGTERM)
        _, _, usage = os.wait4(process.pid, 0)
        counts = re.findall(r"(\d+) of the camera's (\d+)", process.communicate()[1])
    worked = " and ".join(f"{seen} of {total}" for seen, total in counts)
    cores = (usage.ru_utime + usage.ru_stime) / seconds
    show(f"Two 1080p RTSP cameras for {seconds} s", f"{cores:.2f} cores; worked on {worked} frames")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds videos/")
    parser.add_argument("--nuaa", type=Path, help="holds ClientRaw/")
    arguments = parser.parse_args()
    videos = arguments.data.resolve() / "videos"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        gallery, people = scratch / "gallery.db", scratch / "people.mkv"
        for clip in ("again", "book"):
            camera = ("--camera", videos / f"{clip}.mkv")
            run("likeness", "enroll", clip, *camera, "--gallery", gallery, "--json")
        measure_cost(videos / "yes.mkv", arguments.nuaa, gallery, scratch)
        # Two people take turns, so there is a decision every few seconds.
        clips = ("-i", videos / "yes.mkv", "-i", videos / "walk.mkv")
        subprocess.run(ffmpeg(*clips, "-filter_complex", "concat=n=2", people), check=True)
        measure_two_cameras(people, gallery, scratch)
        measure_memory(people, gallery, scratch)


if __name__ == "__main__":
    main()
