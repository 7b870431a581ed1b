"""An edit is one step's work on one record. It always sees the record as its last mark has left it."""

from typing import Any

from rulebound.errors import RuleboundError
from rulebound.records import Record, Unreadable
from rulebound.review.log import Conflict, Said, Step
from rulebound.workspace.space import Workspace


class Edit:
    def __init__(self, space: Workspace, step: Step, number: int) -> None:
        self.space, self.step, self.verifier = space, step, space.verifier
        self.held = space.reader.held(number)
        step.require_seen(number)
        if self.held.thing.input:
            step.require_seen(self.held.thing.input)
        if not self.held.thing.is_present:
            raise Conflict(f"{self.held.label} is no longer in the review. The log can bring it back.")

    @property
    def record(self) -> Record:
        if isinstance(self.held.item, Unreadable):
            raise RuleboundError(f"The record is unreadable: {self.held.item.cause}")
        return self.held.item

    def mark(
        self, field: str, value: Any, subject: str = "", part: str = "", was: str = "", now: str = ""
    ) -> None:
        self.step.mark(self.held.number, field, value, Said(self.held.label, part, was, now), subject)
        self.held = self.space.reader.held(self.held.number)

    def say(self, what: str) -> None:
        self.step.what = f"{self.held.label}: {what}"
