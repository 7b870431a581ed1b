"""Each record adds counts to an audit, from which all its figures are worked out at the end."""

from collections.abc import Iterable, Mapping
from typing import Any

from rulebound.records.naming import MODEL_CHECKED, SIGNED

Count = tuple[str, ...]
"""A count is named by a path of words that starts with what is measured, such as ("lf", "D1", "hit")."""

HIT, MISS = "hit", "miss"
OVERALL_FAULT = "overall_fault"
"""It is followed by the instrument, the stated overall judgement, and those of the domains."""
NO_GROUP = "(none)"
BY_FILE, BY_MODEL = "file", "model"


def hit(is_right: bool) -> str:
    return HIT if is_right else MISS


def group_of(by: str | None, file: str, meta: Mapping[str, Any]) -> str:
    """Gives the group that a record is counted in: its file, or its value for one key of `meta`."""
    if by is None:
        return NO_GROUP
    value = file if by == BY_FILE else meta.get(by)
    return NO_GROUP if value in (None, "") else str(value)


def model_counts(meta: Mapping[str, Any]) -> list[Count]:
    """A record may name the language model that made it."""
    if not meta.get("model"):
        return []
    return [("model", str(meta["model"])), *([(MODEL_CHECKED,)] if meta.get(MODEL_CHECKED) is True else [])]


def signed_departures(meta: Mapping[str, Any], codes: Iterable[str]) -> list[Count]:
    """To sign a record off confirms its departures."""
    return [("signed_departures",) for each in codes if each == "override"] if meta.get(SIGNED) else []


def override_counts(verdict: str, codes: list[str]) -> list[Count]:
    """A record that is consistent only by an override is counted as such too."""
    return [("by_override",)] if verdict == "consistent" and "override" in codes else []
