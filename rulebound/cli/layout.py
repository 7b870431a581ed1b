"""`rulebound layout` shows how a file is read, and saves that as a map to correct."""

import os
from argparse import ArgumentParser, Namespace

from rulebound.cli import options, output
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.files import Inputs
from rulebound.readers.layout import layout_of
from rulebound.reports.layout import layout_document, layout_lines
from rulebound.rules.sources import is_name


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file in any format that audit reads")
    options.add_rules(parser)
    options.add_map(parser)
    options.add_format(parser)
    parser.add_argument(
        "--output", "-o", metavar="FILE", help="also save it as a map, to correct and give to --map"
    )


def run(args: Namespace) -> int:
    catalogue, inputs = Catalogue(args.rules, map=args.map), Inputs([args.file])
    layout = layout_of(inputs.read(catalogue), catalogue)
    if args.output:
        saved = layout.as_map(catalogue.map)
        rules = args.rules or saved["rules"]
        if rules and not is_name(rules):
            rules = os.path.relpath(rules, os.path.dirname(os.path.abspath(args.output)))
        protected = [*(each.path for each in inputs.files), *catalogue.files]
        output.write(output.document(saved | {"rules": rules}), args.output, protected)
    output.write(
        output.document(layout_document(layout))
        if args.format == "json"
        else output.lines(layout_lines(layout))
    )
    return 0
