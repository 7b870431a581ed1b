"""Each command is a module with `arguments` and `run`, which is imported only when it is called."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module

from rulebound.cli.signals import unwinding_on_termination
from rulebound.errors import RuleboundError
from rulebound.version import __version__

COMMANDS = {
    "open": "check, correct and sign off a review in the browser",
    "audit": "check assessments, claims and answers against the rules",
    "layout": "show how a file is read, and save that as a map to correct",
    "explain": "show how each judgement of a record is derived",
    "repair": "propose the fewest changes that make each record consistent",
    "compare": "how far two assessors agree, and which disagreements matter",
    "sentences": "number the sentences of a trial report",
    "rules": "list, read, prove and compare rule packs",
    "conform": "test a function or a program against a pack, on every path",
    "ontology": "look up terms, link text and ask what is a kind of what",
    "assess": "have a model assess trial reports, with the rules in the loop",
    "claim": "have a model verify scientific claims through their premises",
    "bioasq": "answer and score BioASQ Task B questions",
    "multihop": "generate, perturb, answer and score multi-hop questions",
    "bench": "run the LogiMed-RoB experiments on your models and data",
    "local-model": "serve a small open model on this machine",
    "serve": "verify over HTTP, with a page to drop a workbook on",
    "mcp": "an MCP server on standard input and output",
    "demo": "audit the example that comes with rulebound",
}
_STOPPED_AT_ONCE = ("mcp", "local-model", "rules")
"""These servers see to signals themselves, and a proof leaves nothing behind but would not notice one for long."""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="rulebound",
        description="Says where an assessment breaks expert logic, why, and what would be right.",
        epilog="Exit status: 0 all holds, 1 something does not, 2 wrong call or nothing to check.",
    )
    parser.add_argument("--version", action="version", version=f"rulebound {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(
                name, help=summary, description=summary.capitalize() + ".", allow_abbrev=False
            )
            if words[:1] == [name]:
                module = import_module(f"rulebound.cli.{name.replace('-', '_')}")
                module.arguments(command)
                command.set_defaults(run=module.run)
        options = parser.parse_args(words)
        with nullcontext() if options.command in _STOPPED_AT_ONCE else unwinding_on_termination():
            status: int = options.run(options)
        sys.stdout.flush()
        return status
    except RuleboundError as error:
        # An error may quote an input, which must not steer the terminal.
        print(
            "rulebound:",
            "".join(each if each.isprintable() or each == "\n" else " " for each in str(error)),
            file=sys.stderr,
        )
        return 2
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(f"rulebound: {error.filename or 'output'}: {error.strerror}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        print("rulebound: there is not enough memory for this input.", file=sys.stderr)
        return 2
    except Exception:
        # Python would exit with 1, which says that a record is inconsistent.
        import traceback

        traceback.print_exc()
        print(
            "rulebound: this is a fault of rulebound, and says nothing of the input. Please report it.",
            file=sys.stderr,
        )
        return 2
