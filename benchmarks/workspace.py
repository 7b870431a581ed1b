"""An answer is saved, and its findings drawn, in a small review and in a large one."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import httpx

from benchmarks.measure import Figure, median
from benchmarks.records import generate
from tests.serving import serving

SMALL, LARGE, ROUNDS = 50, 5000, 100


def run(folder: Path, records: int) -> Iterator[Figure]:
    with ExitStack() as stack:
        saves = []
        for count in (LARGE, SMALL):
            url, _ = stack.enter_context(serving(table(folder, count), "--no-browser", command="open"))
            saves.append(
                saving(stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=120)))
            )
        large, small = median(*saves, rounds=ROUNDS)
    yield Figure(f"saving an answer, with its findings, {LARGE:,} results / {SMALL}", large, small, 1.5)


def table(folder: Path, count: int) -> Path:
    """Each study has five results."""
    rows = [
        {"Study": f"Trial {n // 5}", "Outcome": f"outcome {n % 5}", **each["answers"], **each["judgements"]}
        for n, each in enumerate(generate(count))
    ]
    with (path := folder / f"review-{count}.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def saving(client: httpx.Client) -> Callable[[], None]:
    """It does what the page does at a click. Both reviews start with the same results, and those are edited."""
    page = client.get("/").text
    client.headers["x-review"] = re.search(r'data-review="(\w+)"', page)[1]
    numbers = re.findall(r'id="row-(\d+)"', page)[:SMALL]
    changes = cycle((int(number), value) for value in ("N", "Y") for number in numbers)

    def save() -> None:
        number, value = next(changes)
        change = {"action": "set", "thing": number, "subject": "1.2", "value": value}
        client.post("/change", params={"seen": 1, "tab": "a"}, json=change).raise_for_status()
        assert f'value="{value}" aria-pressed="true"' in client.get(f"/records/{number}").text

    return save
