import argparse
import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

SUITES = (
    "audit",
    "reading",
    "instruments",
    "scores",
    "claims",
    "proofs",
    "quotes",
    "support",
    "models",
    "ontology",
    "questions",
    "retrieval",
    "outputs",
    "scale",
    "workspace",
    "fairness",
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)"
    )
    parser.add_argument("--records", type=int, default=1_000_000)
    args = parser.parse_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    met = True
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RULEBOUND_CACHE"] = folder
        for suite in args.suites or SUITES:
            for figure in import_module(f"benchmarks.{suite}").run(Path(folder), args.records):
                print(figure, flush=True)
                met &= figure.met
    return 0 if met else 1


sys.exit(main())
