"""Several commands open an ontology, or read records to work on them one by one."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rulebound.cli.progress import progress
from rulebound.errors import InputError
from rulebound.ontology.opening import GraphSource, graph_source
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.files import Inputs
from rulebound.readers.json_lines import decoded
from rulebound.records import Notice, Record, Unreadable
from rulebound.rules.diagnostics import suggest
from rulebound.wording import printable

if TYPE_CHECKING:
    from rulebound.checks.support import Support
    from rulebound.evidence.files import Sources
    from rulebound.ontology.sources import Ontologies


def ontologies_of(args: Namespace) -> "Ontologies | None":
    if not args.ontology:
        return None
    from rulebound.ontology.sources import Ontologies

    return Ontologies(tuple(args.ontology), tuple(args.umls_source), tuple(args.umls_language))


def graph_of(args: Namespace) -> GraphSource:
    """An ontology that is named is opened at once, so that a fault in it comes before any other work."""
    wanted = ontologies_of(args)
    if wanted is None:
        return graph_source(None)
    from rulebound.ontology.graph import open_graph

    graph = open_graph(wanted, progress)
    for source, text in graph.notices():
        print(printable(f"{source}: {text}"), file=sys.stderr)
    return lambda: graph


def support_of(args: Namespace) -> "Support | None":
    if not (args.support or args.entailer):
        return None
    from rulebound.encoders.support import DEFAULT, support_reader

    return support_reader(args.entailer or DEFAULT)


def sources_of(args: Namespace) -> "Sources | None":
    if not args.source:
        return None
    from pathlib import Path

    from rulebound.evidence.files import Sources

    return Sources(Path(args.source))


def read_selected(
    paths: list[str], catalogue: Catalogue, wanted: str | None = None
) -> Iterator[Record | Unreadable]:
    """Yields the records, or those with the wanted id or study. Notices go to standard error."""
    inputs = Inputs(paths)
    notices: set[Notice] = set()
    passed: list[str] = []
    readable, cause = False, ""
    for item in decoded(inputs.read(catalogue), catalogue):
        if isinstance(item, Notice):
            if item not in notices:
                print(printable(f"{item.where}: {item.message}"), file=sys.stderr)
            notices.add(item)
        elif wanted is None or wanted in (item.id, item.id.split("/")[0], item.where):
            readable |= isinstance(item, Record)
            if isinstance(item, Unreadable) and not cause:
                cause = f"{item.where}: {item.cause}"
            yield item
        elif len(passed) < 1000:
            passed.append(item.id)
    if inputs.failures or (cause and not readable):
        raise InputError(printable(next(iter(inputs.failures), cause)))
    if not readable:
        hint = suggest(wanted, passed, f"The first ones are {', '.join(passed[:5])}.")
        raise InputError(printable(f'no record has the id "{wanted}". {hint}'))
