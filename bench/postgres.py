"""A PostgreSQL server for a benchmark, on 127.0.0.1."""

import contextlib
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path


class Postgres:
    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder = folder
        folder.chmod(0o777)
        self.tool("initdb", "--username=doors", "--auth=trust", "--encoding=UTF8", "--locale=C")
        self.start()

    def tool(self, *command: str) -> None:
        """PostgreSQL refuses to run as root."""
        subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | {"PGDATA": "data", "PGHOST": "127.0.0.1", "PGPORT": str(self.port)},
            user=65534 if os.geteuid() == 0 else None,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def start(self) -> None:
        self.tool("pg_ctl", "start", "--log=log", "--options=-h 127.0.0.1 -k ''")

    def stop(self, mode: str) -> None:
        self.tool("pg_ctl", "stop", f"--mode={mode}")

    def create(self, name: str) -> str:
        self.tool("createdb", "--username=doors", name)
        return f"postgresql://doors@127.0.0.1:{self.port}/{name}"


@contextlib.contextmanager
def running() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        try:
            yield server
        finally:
            server.stop("immediate")
