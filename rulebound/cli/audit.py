"""rulebound audit"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import chain, islice
from typing import Any

from rulebound.audits.readers.catalogue import Catalogue
from rulebound.audits.readers.files import Inputs
from rulebound.audits.reports.text import notice_lines, printable
from rulebound.audits.run import Audit
from rulebound.cli import options, output
from rulebound.cli.progress import progress
from rulebound.cli.reading import graph_of
from rulebound.errors import InputError, RuleboundError

# By format: its module in `reports`, and its function. The first four take results; the rest, records too.
REPORTS = {
    "text": ("text", "text_report"),
    "json": ("json", "json_document"),
    "jsonl": ("json", "json_lines"),
    "csv": ("csv", "csv_report"),
    "html": ("html", "html_report"),
    "xlsx": ("workbook", "annotated_workbook"),
    "robvis": ("exports", "robvis"),
    "revman": ("exports", "revman"),
    "methods": ("methods", "methods_report"),
}
_STREAMED = list(REPORTS)[:4]


def arguments(parser: ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add_profile(parser)
    parser.add_argument(
        "--source", metavar="FILE|DIR", help="check quotes against this trial report, or a folder of them"
    )
    parser.add_argument("--gold", metavar="FILE", help="score against these reference assessments")
    parser.add_argument(
        "--tau",
        type=options.fraction,
        default=0.8,
        help="the Jaccard threshold for good evidence (default: 0.8)",
    )
    parser.add_argument(
        "--by", metavar="KEY", help="also give the figures for each value of this meta key, or each file"
    )
    parser.add_argument("--format", choices=REPORTS, help="default: what --output's suffix names, else text")
    options.add_output(parser)
    parser.add_argument("--plots", metavar="DIR", help="also write the plots there, as SVG and PNG")
    parser.add_argument(
        "--summary", action="store_true", help="give the counts and rates, without the records"
    )


def run(args: Namespace) -> int:
    suffix = os.path.splitext(args.output or "")[1][1:].lower()
    args.format = args.format or (suffix if suffix in REPORTS else "text")
    if args.summary and args.format not in _STREAMED:
        raise RuleboundError(f"--summary does not go with --format {args.format}.")
    if args.format == "xlsx" and not args.output and sys.stdout.isatty():
        raise RuleboundError("A workbook cannot go to the terminal. Add --output FILE.")
    inputs = Inputs(args.files)
    is_full = args.source or args.gold or args.by or args.plots or args.format not in _STREAMED
    audit: Any
    catalogue = Catalogue(args.rules, graph_of(args))
    audit, protected = _full_audit(args, catalogue) if is_full else (Audit(catalogue, args.profile), [])
    protected += [
        *args.ontology,
        *(each.path for each in inputs.files),
        *audit.catalogue.named(audit.catalogue.default).pack.files,
    ]
    summary, first = cache(audit.summary), list[Any]()
    overview = import_module("rulebound.audits.reports.overview").Overview() if args.plots else None

    def report() -> Iterator[bytes]:
        module, function = REPORTS[args.format]
        write = getattr(import_module(f"rulebound.audits.reports.{module}"), function)
        # A bar would garble results that stream to the same terminal.
        quiet = not args.summary and not args.output and sys.stdout.isatty()
        with progress(inputs.size()) as advance:
            inputs.advance = inputs.advance if quiet else advance
            items = inputs.read(audit.catalogue)
            found = audit.entries(items) if is_full else audit.results(items, wanted=not args.summary)
            found = overview.watch(found) if overview else found
            # A file that gives nothing fails here, before any output.
            first.extend(islice(found, 1))
            found = chain(first, found)
            if not args.summary:
                yield from write(
                    (result for _, result in found) if is_full and args.format in _STREAMED else found,
                    summary,
                )
                return
            deque(found, maxlen=0)
        yield from write(None, summary)

    output.write(report(), args.output, protected)
    if args.format not in ("text", "json") or args.output:
        for line in notice_lines(summary()):
            print(line, file=sys.stderr)
    if overview:
        _write_plots(args.plots, summary(), overview, protected)
    verdicts = summary()["summary"]["verdicts"]
    if inputs.failures:
        raise InputError(printable(inputs.failures[0]))
    if set(verdicts) <= {"unreadable"}:
        causes = [
            f" {each.where}: {each.findings[0].message}" for each in (e[1] if is_full else e for e in first)
        ]
        raise InputError(printable(f"nothing could be audited.{''.join(causes)}"))
    if args.format in ("xlsx", "robvis", "revman") and set(verdicts) != {"consistent"}:
        print(
            "Not every record is consistent; the export has the judgements as they were stated.",
            file=sys.stderr,
        )
    return 0 if set(verdicts) == {"consistent"} else 1


def _full_audit(args: Namespace, catalogue: Catalogue) -> tuple[Any, list[str]]:
    """The audit, and the files that it reads beside the inputs."""
    from rulebound.audits.full import USUAL_GROUP, FullAudit
    from rulebound.audits.sources.files import Sources

    if args.source and not os.path.exists(args.source):
        raise InputError(f"{args.source}: there is no such file.")
    sources = Sources(args.source) if args.source else None
    audit = FullAudit(
        catalogue,
        args.profile,
        sources,
        args.by or (USUAL_GROUP if args.format == "html" or args.plots else None),
    )
    gold = Inputs([args.gold] if args.gold else [])
    if args.gold:
        audit.set_gold(gold.read(audit.catalogue), args.tau)
    return audit, [*(sources.files() if sources else ()), *(each.path for each in gold.files)]


def _write_plots(folder: str, report: dict[str, Any], overview: Any, protected: list[str]) -> None:
    from rulebound.audits.reports.plots import plots, png

    os.makedirs(folder, exist_ok=True)
    found = plots(report, overview)
    for suffix, encode in (("svg", str.encode), ("png", png)):
        for plot in found:
            output.write([encode(plot.svg)], os.path.join(folder, f"{plot.name}.{suffix}"), protected)
