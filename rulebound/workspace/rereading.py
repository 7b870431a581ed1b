"""An input is read by its map. When the map changes it is read again, and each record keeps its changes."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from typing import TypeVar

from msgspec.structs import replace

from rulebound.errors import InputError, RuleboundError
from rulebound.extras import MissingExtra
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.files import read_opened
from rulebound.readers.json_lines import decoded as decoded_items
from rulebound.readers.reviews.stored import stored
from rulebound.records import LoadedPack, Notice, Record, Streamed, Unreadable
from rulebound.review.file import ReviewFile
from rulebound.review.format import RECORD, Marks, StoredFile, StoredRecord, Thing, decoded, encoded
from rulebound.review.log import Step, insert
from rulebound.review.packs import keep, pack_of

MAX_RECORDS = 20_000
_MOST_NOTICES = 200
T = TypeVar("T", bound=Record | Unreadable | StoredRecord)
Place = tuple[str, str, int]


def catalogue_for(file: ReviewFile, input_: Thing) -> Catalogue:
    rules = pack_of(file, input_.marks.rules) if input_.marks.rules else None
    # A map's own pack could be a path.
    map_ = input_.marks.map and input_.marks.map | {"rules": None}
    return Catalogue(rules, decoded(input_.body, StoredFile).reads_packs, map_)


def reading(file: ReviewFile, input_: Thing, catalogue: Catalogue) -> Iterator[Streamed]:
    return read_opened(io.BytesIO(file.data(input_.number)), input_.name, catalogue)


def by_place(records: Iterable[T]) -> dict[Place, T]:
    """A record is known again by where it stands, since a map may change its name."""
    times, found = Counter[tuple[str, str]](), {}
    for each in records:
        place = each.where, str(each.meta.get("group") or "")
        times[place] += 1
        found[(*place, times[place])] = each
    return found


def earlier_records(file: ReviewFile, input_: Thing) -> dict[Place, Thing]:
    things = sorted(file.records_of(input_.number), key=lambda each: each.number)
    return dict(zip(by_place(decoded(each.body, StoredRecord) for each in things), things, strict=True))


def is_worked_on(record: Thing) -> bool:
    return replace(record.marks, report=None) != Marks()


def read_again(step: Step, input_: Thing) -> None:
    file, earlier = step.file, earlier_records(step.file, input_)
    file.rows("UPDATE things SET is_read = 0 WHERE input = ?", input_.number)
    if not input_.is_present:
        return
    records, notices, refusal = _read(file, input_)
    keys: dict[LoadedPack, str] = {}
    # A consensus takes the free position after its second assessor's.
    for position, (place, item) in zip(count(input_.position, 2), by_place(records).items(), strict=False):
        if isinstance(item, Record) and item.rules not in keys:
            keys[item.rules] = keep(step, item.rules)
        body, known = (
            stored(item, keys[item.rules] if isinstance(item, Record) else ""),
            earlier.pop(place, None),
        )
        if known and known.is_present and not body.rules and not known.marks.rules and is_worked_on(known):
            raise _would_lose(known, body.cause)
        number = known.number if known else insert(file, RECORD, item.where, {}, input_.number)
        sql = "UPDATE things SET body = ?, position = ?, is_read = 1 WHERE number = ?"
        file.rows(sql, encoded(body), position, number)
    for each in earlier.values():
        if each.is_present and is_worked_on(each):
            raise _would_lose(each, refusal)
    said = replace(decoded(input_.body, StoredFile), refusal=refusal, notices=notices)
    file.rows("UPDATE things SET body = ? WHERE number = ?", encoded(said), input_.number)


def _would_lose(record: Thing, cause: str) -> RuleboundError:
    return RuleboundError(
        f"Read in that way, the file would no longer give {record.name}, which has changes. {cause[:1].upper()}{cause[1:]}"
    )


def _read(file: ReviewFile, input_: Thing) -> tuple[list[Record | Unreadable], list[tuple[str, str]], str]:
    catalogue = catalogue_for(file, input_)
    room = MAX_RECORDS - file.value("SELECT count(*) FROM things WHERE kind = ? AND is_read", RECORD)
    records: list[Record | Unreadable] = []
    notices: dict[tuple[str, str], None] = {}
    try:
        for item in decoded_items(reading(file, input_, catalogue), catalogue):
            if isinstance(item, Notice):
                notices[item.where, item.message] = None
            elif len(records) < room:
                records.append(item)
            else:
                raise RuleboundError(
                    f"{input_.name}: a review holds at most {MAX_RECORDS:,} records. rulebound audit takes any number."
                )
    except (InputError, MissingExtra) as error:
        return records, [], str(error)
    more = [(input_.name, f"{len(notices) - _MOST_NOTICES:,} more notices are not shown.")]
    return records, list(notices)[:_MOST_NOTICES] + (more if len(notices) > _MOST_NOTICES else []), ""
