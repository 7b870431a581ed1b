"""A slot says what a column or a key holds. It is worked out once, and then holds for every value there."""

from typing import NamedTuple

VALUE, OVERRIDE, QUOTE, REASON = "value", "override", "quote", "reason"
"""These are about one question or domain."""
FIELD, DETAIL, SELECTOR, TOOL = "field", "detail", "selector", "tool"
"""These are about the study: what identifies it, any other fact, the variant that applies, the instrument."""
DESIGN = "design"
"""It says how the study was designed, which may call for a variant of the instrument."""
ASIDE = "aside"
"""It is known to be no part of the assessment, as an algorithm's proposal or a prompt is."""
REPLY, FAILURE = "reply", "failure"
UNREAD, NOT_READ = "unread", "Not read by rulebound"
"""Under this header, a table that rulebound wrote lists what it could not read of the original, a line each."""
ITEM, ITEM_VALUE = "item", "item value"
"""A map may say which columns of a long table name the questions, and which hold their values."""
UNIT = "unit"
"""It holds the unit of a number that stands beside it."""
SHARED = "shared"
"""It may name the answers to several questions."""
STRAY = "stray"
"""It is named like a question or a domain, but the pack has no such one."""
UNKNOWN = "unknown"
OF_OUTCOME = "outcome: "
"""A qualifier that starts so names an outcome, word for word."""

ANSWER, MEMBER, CRITERION, EARNED, UNSURE = range(5)
"""Under a question's name there may stand its answer, one member of its list, whatever follows a label such as "Age ≥ 65",
the points that the answer earns, or the value of something else with a like name, such as "Direct bilirubin"."""

FAINT, WEAK, BORNE, EXACT, MAPPED = range(5)
"""A label may only hint at its subject, hold the name among other words, do so with its values or its
neighbours bearing it out, be the name and no more, or be given by the user's map."""


class Slot(NamedTuple):
    role: str
    label: str
    subject: str = ""
    """It is a question, a domain, or the name of a field. A label such as "Support" leaves it open."""
    strength: int = EXACT
    qualifier: str = ""
    """These are the label's other words, such as "reviewer 2" or "nrsi"."""
    is_worded: bool = False
    """The label names its subject in words of the instrument, and not by a bare id such as D1.

    Of a tool's column, it says that some row names a known instrument there.
    """
    written: str = ""
    """This is the header or key itself, if it has its subject from elsewhere."""
    setting: str = ""
    """This is the unit of the label's bare numbers, or the order of day and month in its dates."""
    giving: int = ANSWER

    def about(self, subject: str) -> "Slot":
        """Gives the slot of a label such as "Support" where it stands beside one question or domain."""
        return self._replace(subject=subject, label=f"{subject} {self.label}".strip(), written=self.label)

    @property
    def states(self) -> bool:
        return self.role == VALUE and bool(self.subject)
