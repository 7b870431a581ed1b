"""Small requests are timed while the server works on the heaviest that its limits allow."""

import json
import random
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, repeat
from pathlib import Path

import httpx

from benchmarks.measure import Figure, seconds
from benchmarks.records import generate
from benchmarks.workspace import table
from rulebound.servers.http.guard import MAX_BODY
from rulebound.servers.service import MAX_RECORDS
from rulebound.solver.cache import compiled
from tests.serving import serving

IDLE_ROUNDS, PAUSE, LEAST_SECONDS = 300, 0.005, 3
RECORD = next(generate(1))
SMALL = {"record": json.dumps(RECORD), "reply": json.dumps(f"Here it is: {json.dumps(RECORD)}")}


def heavy_requests(folder: Path) -> dict[str, tuple[str, Iterator[str | bytes]]]:
    room = MAX_BODY - 2000
    quoted = RECORD | {"evidence": {"D1": {"quotes": ["The last words are these."]}}}
    source = " ".join(f"Sentence {n} says little." for n in range(room // 30)) + " The last words are these."
    premises = [{"holds": True, "stance": "supports", "negates": f"p{n}"} for n in range(2, 60)]
    same = {
        "a reply of 60,000 newlines": ("verify", json.dumps("D1: low" + "\n" * 60_000 + "D2: low")),
        "a reply of 16 MiB": ("verify", json.dumps("Domain 1 is at low risk.\n" * (room // 26))),
        "a source of 16 MiB": ("verify", json.dumps({"record": quoted, "source": source})),
        "a batch of 20,000": ("verify/batch", json.dumps(list(generate(MAX_RECORDS)))),
        "the report of 20,000": ("report", table(folder, MAX_RECORDS).read_bytes()),
        "a short claim's repair": ("repair", json.dumps({"verdict": "refuted", "premises": premises})),
        "an explanation by Z3": ("explain?rules=robins-i-v2", json.dumps(with_gaps(0))),
    }
    # The server remembers a short record's analysis, so each of these is another.
    unlike = ("verify?rules=robins-i-v2", (json.dumps(with_gaps(seed)) for seed in count()))
    return {name: (route, repeat(body)) for name, (route, body) in same.items()} | {"checks by Z3": unlike}


def with_gaps(seed: int) -> dict[str, dict[str, str]]:
    rng, questions = random.Random(seed), list(compiled("robins-i-v2").pack.questions.values())
    return {"answers": {each.id: rng.choice(each.values) for each in rng.sample(questions, 6)}}


def run(folder: Path, records: int) -> Iterator[Figure]:
    with serving() as (url, _), httpx.Client(base_url=url, trust_env=False, timeout=1800) as client:

        def small_times() -> list[float]:
            time.sleep(PAUSE)
            return [
                seconds(lambda body=body: client.post("/v1/verify", content=body).raise_for_status())
                for body in SMALL.values()
            ]

        def keep_busy(route: str, bodies: Iterator[str | bytes]) -> None:
            end = time.monotonic() + LEAST_SECONDS
            with httpx.Client(base_url=url, trust_env=False, timeout=1800) as other:
                while time.monotonic() < end:
                    other.post(f"/v1/{route}", content=next(bodies)).raise_for_status()

        idle = _medians([small_times() for _ in range(IDLE_ROUNDS)])
        for name, request in heavy_requests(folder).items():
            with ThreadPoolExecutor(1) as thread:
                heavy, times = thread.submit(keep_busy, *request), []
                while not heavy.done():
                    times.append(small_times())
                heavy.result()
            for kind, busy, alone in zip(SMALL, _medians(times), idle, strict=True):
                yield Figure(f"a small {kind} beside {name} / idle", busy, alone, 10)


def _medians(rounds: list[list[float]]) -> list[float]:
    return [statistics.median(each) for each in zip(*rounds, strict=True)]
