"""One run of `rulebound audit` leads from its inputs, through one process or several, to the report's bytes."""

import os
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from rulebound.audits.outcomes import of_outcome
from rulebound.audits.overview import Overview
from rulebound.audits.parallel.job import Job
from rulebound.audits.summary import summary_of
from rulebound.checks.counts import BY_MODEL
from rulebound.cli import output
from rulebound.cli.progress import progress
from rulebound.cli.reading import graph_of, ontologies_of, support_of
from rulebound.errors import RuleboundError
from rulebound.readers import locations
from rulebound.readers.files import Inputs
from rulebound.readers.names.maps import load_map
from rulebound.records import Streamed
from rulebound.reports.formats import FORMATS, PAGE_GROUPS

if TYPE_CHECKING:
    from rulebound.audits.parallel.parts import Pool


class AuditRun:
    def __init__(self, args: Namespace) -> None:
        self.args, self.format, self.inputs = args, FORMATS[args.format], Inputs(args.files)
        by = args.by or (BY_MODEL if args.plots or self.format.has_plots else None)
        self.job = Job(
            args.rules, args.profile, ontologies_of(args), args.source, by, args.summary, load_map(args.map)
        )
        self.audit = self.job.audit(graph_of(args), support_of(args))
        self.audit.catalogue.keeps_tables = args.format == "xlsx"
        self.overview = Overview()
        self.protected = [*args.ontology, *(each.path for each in self.inputs.files), *self.audit.files()]
        """The run reads these files, so it never writes over one."""
        if args.gold:
            gold = Inputs([args.gold])
            self.audit.set_gold(gold.read(self.audit.catalogue), args.tau)
            self.protected += [each.path for each in gold.files]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """This is asked for only when every record has been checked."""
        return summary_of(self.audit, PAGE_GROUPS if self.args.format == "html" else None)

    def pool(self) -> AbstractContextManager["Pool | None"]:
        """Gives the workers, or None for an audit in this process."""
        args = self.args
        if args.jobs == 1 and not args.scheduler:
            return nullcontext()
        if cause := self._why_not_split():
            if args.scheduler:
                raise RuleboundError(f"This audit cannot run on a cluster: {cause}.")
            output.aside(output.lines([f"This audit runs in one process: {cause}."]))
            return nullcontext()
        from rulebound.audits.parallel import pools

        if not args.scheduler:
            return pools.processes(args.jobs)
        if args.source and not os.path.isabs(args.source):
            raise RuleboundError(
                "With --scheduler, give --source as an absolute path that every worker can read."
            )
        return pools.cluster(args.scheduler)

    def report(self, pool: "Pool | None") -> Iterator[bytes]:
        args = self.args
        with progress(self.inputs.size()) as advance:
            # A bar would garble results that stream to the same terminal.
            if args.summary or args.output or not sys.stdout.isatty():
                self.inputs.advance = advance
            if not args.summary:
                yield from self._with_records(pool)
                return
            self._count(pool)
        yield from self.format.write(None, lambda: self.summary)

    def write_plots(self) -> None:
        from rulebound.cli.figures import write_figures

        write_figures(self.summary, self.overview, self.args, self.protected)

    def _why_not_split(self) -> str:
        if any(locations.size(each.path) is None for each in self.inputs.files):
            return "a pipe can be read only once"
        if self.audit.support:
            return "the model of --support uses every core by itself"
        if self.args.gold or self.args.plots or self.args.outcome or self.format.shows_records:
            return "--gold, --plots, --outcome and formats that show the records need them in one place"
        return ""

    def _count(self, pool: "Pool | None") -> None:
        if pool:
            deque(self._in_parts(pool), maxlen=0)
        elif self.args.plots:
            deque(self._in_this_process(), maxlen=0)
        else:
            self.audit.count(self._items())

    def _with_records(self, pool: "Pool | None") -> Iterator[bytes]:
        if pool is None:
            return self.format.write(_begun(self._in_this_process()), lambda: self.summary)
        from rulebound.audits.parallel.parts import decoded_results

        blocks = _begun(self._in_parts(pool))
        if self.args.format == "jsonl":
            return blocks
        return self.format.write(decoded_results(blocks), lambda: self.summary)

    def _in_parts(self, pool: "Pool") -> Iterator[bytes]:
        from rulebound.audits.parallel.parts import in_parts

        return in_parts(self.job.portable(), self.audit, self.inputs, pool)

    def _items(self) -> Iterator[Streamed]:
        items = self.inputs.read(self.audit.catalogue)
        return of_outcome(items, self.args.outcome, self.audit.catalogue) if self.args.outcome else items

    def _in_this_process(self) -> Iterator[Any]:
        """Yields what the format takes: results, or records with their results."""
        items = self._items()
        if not (self.format.shows_records or self.args.plots):
            return self.audit.results(items)
        entries = self.audit.entries(items, self.format.repairs)
        if self.args.plots:
            entries = self.overview.watch(entries)
        return entries if self.format.shows_records else (entry.result for entry in entries)


def _begun(found: Iterator[Any]) -> Iterator[Any]:
    """Takes the first step at once, so that a file which gives nothing fails before there is any output."""
    return chain(list(islice(found, 1)), found)
