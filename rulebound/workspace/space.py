"""A workspace checks the records of one review, and keeps the review in order as it changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rulebound.api.verifier import Verifier
from rulebound.checks.findings import OFFICIAL, Result
from rulebound.checks.support import Support
from rulebound.ontology.opening import GraphSource
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.reviews.reader import Held, ReviewReader, study_key
from rulebound.review import log
from rulebound.review.file import ReviewFile
from rulebound.review.format import INPUT, RECORD
from rulebound.workspace.linking import link_by_name
from rulebound.workspace.rereading import read_again


class Checked(NamedTuple):
    held: Held
    result: Result

    @property
    def needs_attention(self) -> bool:
        if self.held.signed:
            # A report that was added later may show a quote to be wrong.
            return self.result.verdict == "inconsistent"
        return self.result.verdict != "consistent" or self.held.is_models


class Workspace:
    def __init__(
        self,
        file: ReviewFile,
        name: str,
        profile: str = OFFICIAL,
        graph: GraphSource | None = None,
        support: Support | None = None,
    ) -> None:
        self.file, self.name, self.reader = file, name, ReviewReader(file)
        self.verifier = Verifier(Catalogue(), profile, graph, support)
        self.warnings: list[str] = []
        """These came up as the review was opened."""
        self._records: tuple[int, list[Held]] = -1, []
        self._checked: dict[int, Checked] = {}

    def records(self) -> list[Held]:
        """The records are shared between calls, so they must not be changed."""
        with self.file.transaction():
            if self._records[0] != (now := self.file.last_step):
                self._records = now, self.reader.all()
            return self._records[1]

    def checked(self, held: Held) -> Checked:
        """Finding quotes is slow, so a result is kept for as long as its record stays the same."""
        known = self._checked.get(held.number)
        is_same = known and known.held.item == held.item
        result = known.result if known and is_same else self.verifier.new_audit().check(held.item).result
        self._checked[held.number] = found = Checked(held, result)
        return found

    @contextmanager
    def step(self, author: log.Author) -> Iterator[log.Step]:
        with log.step(self.file, author) as step:
            yield step
            for number, fields in list(step.touched.items()):
                self._follow_up(step, number, fields)

    def _follow_up(self, step: log.Step, number: int, fields: set[str]) -> None:
        """A change and its undoing have the same consequences, so those are drawn here, after either."""
        thing = self.file.thing(number)
        if thing.kind == INPUT:
            if fields & {"map", "rules", "gone"}:
                read_again(step, thing)
            things = [each for each in self.file.records_of(number) if each.is_present]
        elif thing.kind == RECORD and fields & {"detail", "rules", "gone"}:
            things = [thing]
        else:
            return
        records = [self.reader.alone(each) for each in things]
        for each in records:
            self.file.rows("UPDATE things SET study = ? WHERE number = ?", study_key(each), each.number)
        if not step.undoes:
            link_by_name(step, records)
