"""The tally counts what an audit has seen. Tallies add up, so the parts of an input can be audited apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from rulebound.checks.counts import Count, override_counts
from rulebound.checks.findings import Result
from rulebound.records import LoadedPack


class Tally:
    def __init__(self) -> None:
        self.has_sources = False
        """Some record was checked against a source."""
        self.groups: dict[str, Counter[Count]] = defaultdict(Counter)
        self.packs: dict[str, str] = {}
        """It gives the digest of each pack that checked a record, by the pack's name."""
        self.first_unreadable: Result | None = None
        """If nothing could be audited, this says why."""

    def add(self, group: str, result: Result, scores: Iterable[Count]) -> None:
        counts = self.groups[group]
        counts["verdict", result.verdict] += 1
        for finding in result.findings:
            counts["finding", finding.code] += 1
        counts.update(scores)
        counts.update(override_counts(result.verdict, [each.code for each in result.findings]))
        if result.verdict == "unreadable" and self.first_unreadable is None:
            self.first_unreadable = result

    def note_pack(self, rules: LoadedPack) -> None:
        self.packs[rules.pack.name] = rules.compiled.digest

    def absorb(self, later: "Tally") -> None:
        self.has_sources |= later.has_sources
        for group, counts in later.groups.items():
            self.groups[group].update(counts)
        self.packs |= later.packs
        self.first_unreadable = self.first_unreadable or later.first_unreadable

    def total(self) -> Counter[Count]:
        total: Counter[Count] = Counter()
        for counts in self.groups.values():
            total.update(counts)
        return total
