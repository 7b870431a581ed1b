"""A record's id and `meta` say which study and outcome it is about, and who assessed it."""

import re
from collections.abc import Iterable

from rulebound.records.record import Record

CONSENSUS, UNNAMED_MODEL = "Consensus", "unnamed"
SIGNED, MODEL_CHECKED = "signed_off", "model_checked"
"""A review puts these in `meta`: who signed the record off and when; and, for a model's, whether anyone has."""
_SETTLED = re.compile(r"\b(?:consensus|final|agreed|adjudicated|reconciled|resolved)\b", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:doi:? ?)?10\.\d{4,9}/|https?://", re.IGNORECASE)


def assessor_of(record: Record) -> str:
    """A table names the assessor in a column, or in the headers of a group of columns."""
    return str(record.meta.get("assessor") or record.meta.get("group") or "").strip()


def is_consensus(record: Record) -> bool:
    return is_consensus_name(assessor_of(record))


def is_consensus_name(name: str) -> bool:
    return bool(_SETTLED.search(name.replace("_", " ")))


def result_id(record: Record) -> str:
    """Gives the id without the name of a group of columns."""
    return record.id.removesuffix(f"/{record.meta['group']}") if record.meta.get("group") else record.id


def agreed_weight(records: Iterable[Record]) -> str:
    """Where assessors give different weights, the text names both, and is no number."""
    weights = {each.weight: str(each.meta["weight"]) for each in records if each.meta.get("weight")}
    return " or ".join(weights.values())


def study_and_outcome(record: Record) -> tuple[str, str]:
    id_, meta = result_id(record), record.meta
    outcome = "/".join(str(meta[key]) for key in ("outcome", "timepoint") if meta.get(key))
    study = " ".join(str(meta.get("study") or "").split())
    if study and not id_.startswith(study):
        return study, outcome
    if study and outcome and id_.startswith(f"{study}/{outcome} ("):
        return study, outcome
    if outcome and id_.endswith(f"/{outcome}"):
        return id_.removesuffix(f"/{outcome}"), outcome
    # A record with no id of its own is named by its place, in which a slash only parts folders.
    if record.id == record.where or _ADDRESS.match(id_) or "/" not in id_.removeprefix(study):
        return id_, outcome
    rest, _, named = id_.removeprefix(study).partition("/")
    return study + rest, named
