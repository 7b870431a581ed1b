"""An audit takes what the readers yield, gives each record its result, and keeps the counts on the way."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from rulebound.audits.notices import Notices
from rulebound.audits.tally import Tally
from rulebound.checks.checked import Checked
from rulebound.checks.checkers import checker_for
from rulebound.checks.counts import BY_FILE, BY_MODEL, group_of, model_counts, signed_departures
from rulebound.checks.findings import KEEP_ANSWERS, LEVELS, OFFICIAL, Result, require_profile, unreadable
from rulebound.checks.protocol import Checker, LineChecker
from rulebound.ontology.opening import GraphSource, graph_source
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.json_lines import decoded, read_lines
from rulebound.records import Batch, Lines, LoadedPack, Notice, Record, Streamed, Unreadable

if TYPE_CHECKING:
    from rulebound.audits.metrics.gold import Gold
    from rulebound.checks.proposals import Repair
    from rulebound.checks.support import Support
    from rulebound.evidence.files import Sources

_READ_AHEAD = 256
_FEW_LINES = 8
"""A block with fewer lines than this does not repay setting up a line checker."""


class Audited(NamedTuple):
    """A report that shows the records themselves is handed one of these for each."""

    item: Record | Unreadable
    result: Result
    repair: "Repair | None" = None


class Audit:
    def __init__(
        self,
        catalogue: Catalogue,
        profile: str = OFFICIAL,
        *,
        graph: GraphSource | None = None,
        sources: "Sources | None" = None,
        by: str | None = None,
        support: "Support | None" = None,
    ) -> None:
        """With `by`, the counts are also kept apart for each file, or for each value of that key of `meta`."""
        require_profile(profile)
        self.catalogue, self.profile, self.sources, self.by = catalogue, profile, sources, by
        self.graph, self.support = graph or graph_source(None), support
        self.gold: Gold | None = None
        self.tally, self.notices = Tally(), Notices()
        self._line_checkers: dict[LoadedPack, LineChecker] = {}

    def set_gold(self, items: Iterable[Streamed], tau: float) -> None:
        from rulebound.audits.metrics.gold import Gold

        self.gold = Gold(self._records(items), self.sources, tau, self.graph)
        for each in self.gold.partners.unreadable:
            self.notices.add(Notice(each.where, f"This gold record is unreadable: {each.cause}"))

    def check(self, item: Record | Unreadable) -> Audited:
        """Checks one record's logic, then its evidence, then scores it against gold, and counts the result."""
        if isinstance(item, Unreadable):
            result, scores = unreadable(item), []
        else:
            if self._looks_beyond_logic or item.sources:
                item, checked = self._with_evidence_and_gold(item)
            else:
                checked = self._checker(item.rules).check(item)
            result, scores = checked.result(item, self.profile), checked.counts + model_counts(item.meta)
            scores += signed_departures(item.meta, (each.code for each in result.findings))
            self.tally.note_pack(item.rules)
        self.tally.add(group_of(self.by, item.file, item.meta), result, scores)
        return Audited(item, result)

    def entries(self, items: Iterable[Streamed], repairs: int = 0) -> Iterator[Audited]:
        """Yields each record with its result. The first few that break the logic also get a repair."""
        for entry in map(self.check, self._read_ahead(self._records(items))):
            if repairs and isinstance(entry.item, Record) and _breaks_logic(entry.result):
                repairs -= 1
                entry = entry._replace(
                    repair=self._checker(entry.item.rules).repair(entry.item, KEEP_ANSWERS)
                )
            yield entry

    def results(self, items: Iterable[Streamed]) -> Iterator[Result]:
        """Yields the results that `entries` would. With no records to hand on, it can take a shortcut."""
        yield from (each.result for each in self.entries(items)) if self.support else self._results(items)
        self._take_line_counts()

    def count(self, items: Iterable[Streamed]) -> None:
        """Counts what `results` would, and makes as few results as it can."""
        if self.support:
            deque(self.entries(items), maxlen=0)
            return
        self._count(items)
        self._take_line_counts()

    def _results(self, items: Iterable[Streamed]) -> Iterator[Result]:
        for item in items:
            if not isinstance(item, Lines | Batch):
                yield from (self.check(record).result for record in self._records([item]))
                continue
            checker = self._line_checker_for(item)
            results = checker.results(item) if checker else [None] * _size(item)
            start = 0
            for is_left, run in groupby(results, lambda result: result is None):
                found = list(run)
                end = start + len(found)
                yield from self._results(self._read(item, start, end)) if is_left else filter(None, found)
                start = end

    def _count(self, items: Iterable[Streamed]) -> None:
        for item in items:
            if isinstance(item, Notice):
                self.notices.add(item)
            elif not isinstance(item, Lines | Batch):
                self.check(item)
            else:
                checker = self._line_checker_for(item)
                left = checker.count(item) if checker else range(_size(item))
                for _, run in groupby(enumerate(left), lambda pair: pair[1] - pair[0]):
                    indices = [index for _, index in run]
                    self._count(self._read(item, indices[0], indices[-1] + 1))

    def _read(self, block: Lines | Batch, start: int, end: int) -> Iterable[Streamed]:
        """Hands back to the readers what a line checker has left."""
        if isinstance(block, Lines):
            return read_lines(block.part(start, end), self.catalogue)
        return chain.from_iterable(map(block.one, range(start, end)))

    def files(self) -> list[str]:
        """Lists what the audit reads beside its inputs."""
        return [*self.catalogue.files, *(self.sources.files() if self.sources else ())]

    def _records(self, items: Iterable[Streamed]) -> Iterator[Record | Unreadable]:
        for item in decoded(items, self.catalogue):
            if isinstance(item, Notice):
                self.notices.add(item)
            else:
                yield item

    def _checker(self, rules: LoadedPack) -> Checker[Any]:
        return checker_for(rules, self.profile, self.graph)

    @property
    def _looks_beyond_logic(self) -> bool:
        return bool(self.sources or self.gold or self.support)

    def _with_evidence_and_gold(self, record: Record) -> tuple[Record, Checked]:
        from rulebound.checks.evidence import add_evidence
        from rulebound.checks.observing import observed
        from rulebound.checks.support import takes_support

        sources = self.sources or record.sources
        self.tally.has_sources |= sources is not None
        record, grounding = observed(record, sources, self.support)
        checked = self._checker(record.rules).check(record)
        add_evidence(checked, record, grounding, sources is not None, self.profile)
        for notice in checked.notices:
            self.notices.add(notice)
        if self.support and not takes_support(record):
            name = record.rules.pack.name
            self.notices.add(
                Notice(record.file, f"Support is read for claims only, so it was not checked for {name}.")
            )
        if self.gold:
            self.gold.score(record, checked)
        return record, checked

    def _read_ahead(self, records: Iterator[Record | Unreadable]) -> Iterator[Record | Unreadable]:
        """A model is faster on many texts at once, and it remembers them."""
        if not self.support:
            yield from records
            return
        from rulebound.checks.support import pairs_of

        while batch := list(islice(records, _READ_AHEAD)):
            self.support.read([pair for each in batch if isinstance(each, Record) for pair in pairs_of(each)])
            yield from batch

    def _line_checker_for(self, block: Lines | Batch) -> LineChecker | None:
        """A line checker knows only the logic, so an audit with a source or gold does without it."""
        if self._looks_beyond_logic or not self.catalogue.takes_shortcuts:
            return None
        if isinstance(block, Batch) and self.by not in (None, BY_FILE, BY_MODEL):
            return None
        rules = block.rules if isinstance(block, Batch) else self.catalogue.default.rules
        is_worth_it = _size(block) >= _FEW_LINES and rules not in self._line_checkers
        if is_worth_it and (shortcuts := self._checker(rules).shortcuts):
            self._line_checkers[rules] = shortcuts.line_checker(self.by)
        return self._line_checkers.get(rules)

    def _take_line_counts(self) -> None:
        for rules, checker in self._line_checkers.items():
            for group, counts in checker.take_counts():
                self.tally.groups[group].update(counts)
                self.tally.note_pack(rules)


def _size(block: Lines | Batch) -> int:
    return len(block.members if isinstance(block, Batch) else block.lines)


def _breaks_logic(result: Result) -> bool:
    return any(each.level in LEVELS and each.severity != "note" for each in result.findings)
