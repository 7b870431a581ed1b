"""An audit may take the results of one outcome alone."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rulebound.errors import InputError
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.json_lines import decoded
from rulebound.records import Notice, Record, Streamed
from rulebound.records.naming import study_and_outcome
from rulebound.wording import named, plural, printable


def of_outcome(items: Iterable[Streamed], wanted: str, catalogue: Catalogue) -> Iterator[Streamed]:
    """Keeps the results of one outcome, and whatever could not be read, since that may be one of them."""
    kept, others = 0, Counter[str]()
    for item in decoded(items, catalogue):
        outcome = study_and_outcome(item)[1] if isinstance(item, Record) else wanted
        if wanted.strip().casefold() in (outcome.casefold(), outcome.rpartition("/")[0].casefold()):
            kept += isinstance(item, Record)
            yield item
        else:
            others[outcome] += 1
    if not kept:
        names = list(filter(None, others))
        hint = f"The file has {named(names, len(names))}." if names else "The file names no outcome."
        raise InputError(printable(f'no result has the outcome "{wanted}". {hint}'))
    if others:
        yield Notice("", f"{plural(others.total(), 'record')} of other outcomes were left out.")
