"""What the plots show is gathered as the records pass. A review's are held until their consensus is known."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulebound.audits.audit import Audited
from rulebound.audits.consensus import settled
from rulebound.checks.findings import EVIDENTIAL, Finding
from rulebound.records import LoadedPack, Record
from rulebound.records.assessment import as_assessment
from rulebound.records.naming import MODEL_CHECKED, assessor_of

MAX_LIGHTS, MAX_KEPT = 500, 20_000


class Light(NamedTuple):
    """It is one result's row in the traffic-light plot."""

    id: str
    rules: LoadedPack
    values: dict[str, str]
    faulty: set[str | None]


def light_of(record: Record, findings: Iterable[Finding]) -> Light:
    errors = {each.subject for each in findings if each.severity == "error" and each.level != EVIDENTIAL}
    return Light(record.id, record.rules, record.stated, errors)


class Overview:
    def __init__(self) -> None:
        self.packs: dict[LoadedPack, None] = {}
        self.lights: list[Light] = []
        self.records: Counter[LoadedPack] = Counter()
        """It counts the results that have judgements to plot."""
        self.counts: dict[LoadedPack, Counter[tuple[str, str]]] = defaultdict(Counter)
        """It counts each pair of a domain and its stated judgement."""
        self.weights: dict[LoadedPack, dict[tuple[str, str], float]] = defaultdict(lambda: defaultdict(float))
        self.unweighted: set[LoadedPack] = set()
        """In each of these packs, some record has no weight."""
        self.review: list[Audited] | None = []
        """These are all the entries, for as long as they could be one review: people's assessments, and not too many."""

    def watch(self, entries: Iterable[Audited]) -> Iterator[Audited]:
        held: list[Audited] = []
        for entry in entries:
            item = entry.item
            if self.review is not None:
                self.review.append(entry)
                is_models = item.meta.get("model") and MODEL_CHECKED not in item.meta
                is_foreign = is_models or (isinstance(item, Record) and not item.stated)
                if is_foreign or len(self.review) > MAX_KEPT:
                    self.review = None
            if isinstance(item, Record):
                self.packs[item.rules] = None
                if self.review is not None or (item.stated and assessor_of(item)):
                    held.append(entry)
                else:
                    self._add(item, entry.result.findings)
            yield entry
        checked = (
            (as_assessment(each.item), each.result.findings) for each in held if isinstance(each.item, Record)
        )
        for record, findings, _ in settled(checked):
            self._add(record, findings)

    def _add(self, record: Record, findings: Iterable[Finding]) -> None:
        stated, weight = record.stated, record.weight
        if not stated:
            return
        self.records[record.rules] += 1
        self.counts[record.rules].update(stated.items())
        if weight is None:
            self.unweighted.add(record.rules)
        elif weight:
            for pair in stated.items():
                self.weights[record.rules][pair] += weight
        if len(self.lights) < MAX_LIGHTS:
            self.lights.append(light_of(record, findings))
