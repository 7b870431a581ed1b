"""The service is what the servers offer. A request chooses among the served packs by name, and never names a file."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from rulebound.api.verifier import Verifier
from rulebound.audits.summary import summary_of
from rulebound.checks.checkers import record_schema
from rulebound.checks.counts import BY_MODEL
from rulebound.checks.findings import KEEP_ANSWERS, STRICT, Result
from rulebound.checks.public_model import as_json
from rulebound.checks.support import Support
from rulebound.errors import InputError, PackError, RuleboundError
from rulebound.evidence.files import Sources, source_from_text
from rulebound.ontology.opening import GraphSource, graph_source
from rulebound.readers.catalogue import Catalogue, record_packs
from rulebound.readers.formats import read_stream
from rulebound.readers.given import read_given
from rulebound.readers.names.maps import GivenMap, load_map
from rulebound.records import LoadedPack, Notice, Record, Streamed, Unreadable, loaded_pack
from rulebound.reports.formats import FORMATS, PAGE_GROUPS
from rulebound.rules.describe import describe, overview
from rulebound.wording import excerpt, listed

MAX_RECORDS = 20_000
T = TypeVar("T")


class TooLarge(RuleboundError):
    """A request holds more records than one may."""


class NotServed(PackError):
    """A request names a pack that this service does not have."""


class Service:
    def __init__(
        self,
        rules: str | None = None,
        profile: str = STRICT,
        graph: GraphSource | None = None,
        map: GivenMap = None,
        support: Support | None = None,
    ) -> None:
        """`rules` is the pack for a request that names none. Without it, each record's own counts."""
        self.map, self.support = load_map(map), support
        rules = rules or self.map.rules or None
        self.rules, self.profile, self.graph = rules, profile, graph or graph_source(None)
        self.packs = {name: name for name in record_packs()}
        """It gives each served pack's name or path, by its name."""
        self._quick: set[str] = set()
        if rules:
            self.packs[loaded_pack(rules).pack.name] = rules
        # A pack or a profile that cannot be used stops the server before it starts.
        self._default = self._verifier(None, None).catalogue.default.pack.name

    def is_quick(self, record: dict[str, Any], rules: str | None) -> bool:
        """Tells whether the record's pack has been used already, and needs no solver."""
        name = rules or (self._default if self.rules else record.get("rules", self._default))
        return isinstance(name, str) and name in self._quick

    def verify(
        self, record: Any, rules: str | None = None, profile: str | None = None, source: str | None = None
    ) -> Result:
        sources = Sources(source_from_text(source)) if source else None
        result = self._verifier(rules, profile).verify(record, sources)
        if result.rules not in self._quick and result.rules in self.packs:
            pack = self._pack(result.rules).pack
            self._quick |= {result.rules} if pack.is_tabular and pack.judged else set()
        return result

    def batch(
        self, data: bytes | list[Any], rules: str | None, profile: str | None, notices: Iterable[Notice] = ()
    ) -> dict[str, Any]:
        """Audits a list of records, or the bytes of JSON Lines."""
        audit = self._verifier(rules, profile).new_audit()
        records = _bounded(audit.results(chain(notices, _batch_items(data, audit.catalogue))))
        if not records:
            raise InputError("There is nothing to audit.")
        return {"records": records, **summary_of(audit)}

    def report(self, data: bytes, name: str, rules: str | None, profile: str | None) -> bytes:
        """Audits the bytes of a file, and gives the HTML report. The file's name is only shown."""
        audit, page = self._verifier(rules, profile).new_audit(by=BY_MODEL), FORMATS["html"]
        try:
            entries = _bounded(
                audit.entries(read_stream(io.BytesIO(data), name, audit.catalogue), page.repairs)
            )
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        for entry in entries:
            entry.item.file = name
        return b"".join(page.write(iter(entries), lambda: summary_of(audit, PAGE_GROUPS)))

    def explain(self, record: Any, rules: str | None, profile: str | None = None) -> dict[str, Any]:
        verifier = self._verifier(rules, profile)
        return as_json(verifier.explain(_readable(verifier.read(record))))

    def repair(
        self, record: Any, rules: str | None, profile: str | None = None, keep: str | None = None
    ) -> dict[str, Any]:
        verifier = self._verifier(rules, profile)
        return as_json(verifier.repair(_readable(verifier.read(record)), keep or KEEP_ANSWERS))

    def next_question(
        self, answers: dict[str, Any], rules: str | None, decisive: bool = False
    ) -> dict[str, Any]:
        """Gives what `Pack.next_question` does, with the judgements that each domain may still have."""
        verifier = self._verifier(rules, None)
        record = verifier.read_answers(answers)
        if not record.rules.pack.questions:
            raise PackError(f'The pack "{record.rules.pack.name}" has no questions.')
        evaluation = verifier.evaluate(record)
        question = evaluation.next_question(decisive)
        domains = dict.fromkeys(each.domain for each in evaluation.questions.values())
        return {
            "question": question
            and {"id": question.id, "text": question.text, "choices": question.allowed}
            | ({} if question.allowed else {"expects": question.expects}),
            "possible": {domain: evaluation.possible[domain] for domain in domains},
            "not_understood": evaluation.not_understood,
        }

    def list_packs(self) -> list[dict[str, Any]]:
        return [
            overview(each.pack) | {"digest": each.compiled.digest} for each in map(self._pack, self.packs)
        ]

    def describe_pack(self, name: str) -> dict[str, Any]:
        rules = self._pack(name)
        return describe(rules.pack) | {"digest": rules.compiled.digest}

    def schema(self, name: str) -> dict[str, Any]:
        return record_schema(self._pack(name).pack)

    def _pack(self, name: str) -> LoadedPack:
        if name not in self.packs:
            raise NotServed(f'"{excerpt(name)}" is not served. Choose {listed(list(self.packs), "or")}.')
        return loaded_pack(self.packs[name])

    def _verifier(self, rules: str | None, profile: str | None) -> Verifier:
        catalogue = Catalogue(self._pack(rules) if rules else self.rules, reads_packs=False, map=self.map)
        return Verifier(catalogue, profile or self.profile, self.graph, self.support)


def _batch_items(data: bytes | list[Any], catalogue: Catalogue) -> Iterator[Streamed]:
    if isinstance(data, bytes):
        yield from read_stream(io.BytesIO(data), "request.jsonl", catalogue)
    else:
        for number, each in enumerate(data, 1):
            yield from read_given(each, f"record {number}", catalogue)


def _readable(item: Record | Unreadable) -> Record:
    if isinstance(item, Unreadable):
        raise InputError(f"The record is unreadable: {item.cause}")
    return item


def _bounded(items: Iterator[T]) -> list[T]:
    found = list(islice(items, MAX_RECORDS + 1))
    if len(found) > MAX_RECORDS:
        raise TooLarge(f"One request may hold {MAX_RECORDS:,} records. Split it, or use the command line.")
    return found
