"""More cores, and the HTTP server under load."""

import asyncio
import json
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import RULEBOUND, Figure, best, process
from benchmarks.records import generate, write
from tests.serving import serving

REQUESTS, CLIENTS = 20_000, 32


def run(folder: Path, records: int) -> Iterator[Figure]:
    path = write(folder / f"{records}.jsonl", records)
    for flags in (["--summary"], ["--format", "jsonl"]):
        one, two = best(
            *(process(RULEBOUND, "audit", path, *flags, "--jobs", jobs) for jobs in (1, 2)), rounds=5
        )
        yield Figure(f"audit {' '.join(flags)}, one process / --jobs 2", one, two, 1.6, at_least=True)
    bodies = [json.dumps(each).encode() for each in generate(REQUESTS)]
    posts = [
        b"POST /v1/verify HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(each), each)
        for each in bodies
    ]
    gets = [b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"] * REQUESTS
    with serving() as (url, server):
        port, statuses, memory = int(url.rpartition(":")[2]), [], []

        def verify() -> None:
            asyncio.run(load(port, posts, statuses))
            memory.append(
                int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) / 1024
            )

        ours, empty = best(verify, lambda: asyncio.run(load(port, gets, [])))
    yield Figure(
        "POST /v1/verify / GET /healthz, requests a second",
        REQUESTS / ours,
        REQUESTS / empty,
        0.7,
        "/s",
        at_least=True,
    )
    yield Figure(
        f"errors in {len(statuses):,} requests from {CLIENTS} clients",
        len(statuses) - statuses.count(b"200"),
        1,
        0,
        "",
    )
    yield Figure(f"memory after them / after the first {REQUESTS:,}", memory[-1], memory[0], 1.02, "MiB")


async def load(port: int, requests: list[bytes], statuses: list[bytes]) -> None:
    """Bare sockets, so that the server is what is measured."""
    waiting = iter(requests)

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in waiting:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            statuses.append(head[9:12])
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
