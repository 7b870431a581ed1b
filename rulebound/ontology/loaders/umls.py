"""The UMLS Metathesaurus in Rich Release Format, and the Semantic Network."""

from collections.abc import Collection, Iterator, Mapping

from rulebound import textfiles
from rulebound.errors import InputError
from rulebound.ontology import rows
from rulebound.ontology.rows import Row

COLUMNS = {"MRCONSO": 18, "MRSTY": 6, "MRREL": 16, "MRCUI": 7, "SRDEF": 10, "SRSTR": 4}
"""The files that are read, with their number of columns."""

_SCHEME = "umls"
_SUPPRESSED = ("O", "E", "Y")
_VAGUE = {
    "CHD": rows.IS_A,
    "PAR": "inverse_is_a",
    "RN": "narrower_than",
    "RB": "inverse_narrower_than",
    "RO": "related_to",
}
"""What a row means when it has no RELA. The other values of REL, such as siblings, give no edge."""


def load(
    files: Mapping[str, str], sources: Collection[str], languages: Collection[str], advance: textfiles.Advance
) -> Iterator[Row]:
    def fields(name: str) -> Iterator[list[str]]:
        for number, line in textfiles.lines(files[name], advance) if name in files else ():
            found = line.rstrip("\n").split("|")
            if len(found) == COLUMNS[name] + 1 or (len(found) == COLUMNS[name] and found[-1]):
                yield found
            elif line.strip():
                count = len(found) - (not found[-1])
                raise InputError(
                    f"{files[name]}:{number}: a row of {name} has {COLUMNS[name]} fields, and this has {count}."
                )

    kept: set[str] = set()
    offered: set[str] = set()
    yield from _atoms(fields("MRCONSO"), sources, languages, kept, offered)
    if lacking := sorted(set(sources) - offered):
        raise InputError(
            f"{files['MRCONSO']}: it has no source {lacking[0]}. It has {', '.join(sorted(offered)[:40])}."
        )
    if not kept:
        raise InputError(
            f"{files['MRCONSO']}: it has no atom in {', '.join(languages)} that is not suppressed."
        )
    types = {}
    for cui, tui, _, label, *_ in fields("MRSTY"):
        if cui in kept:
            types[tui] = label
            yield rows.edge(cui, rows.HAS_TYPE, tui)
    yield from _relations(fields("MRREL"), sources, kept)
    for old, _, relation, _, _, new, *_ in fields("MRCUI"):
        if new in kept and old not in kept:
            yield rows.concept(old, old, obsolete=True)
            yield rows.edge(old, rows.REPLACED_BY if relation == "SY" else rows.CONSIDER, new)
    yield from _network(list(fields("SRDEF")), fields("SRSTR"), types)
    yield from (
        rows.notice(f"There is no {name} file beside MRCONSO.")
        for name in ("MRREL", "MRSTY", "SRSTR")
        if name not in files
    )


def _atoms(
    found: Iterator[list[str]],
    sources: Collection[str],
    languages: Collection[str],
    kept: set[str],
    offered: set[str],
) -> Iterator[Row]:
    last, best, texts = "", 0, set[str]()
    for row in found:
        cui, text = row[0], row[14]
        offered.add(row[11])
        if row[16] in _SUPPRESSED or row[1] not in languages or (sources and row[11] not in sources):
            continue
        rank = (row[2] != "P") * 4 + (row[4] != "PF") * 2 + (row[6] != "Y")
        if cui != last:
            last, best, texts = cui, 8, set()
            kept.add(cui)
        if rank < best:
            best = rank
            yield rows.concept(cui, text, rank=rank)
        if text not in texts:
            texts.add(text)
            yield rows.name(cui, text, rows.EXACT if rank else rows.LABEL)


def _relations(found: Iterator[list[str]], sources: Collection[str], kept: set[str]) -> Iterator[Row]:
    links: dict[str, str] = {}
    for row in found:
        first, second, written = row[0], row[4], row[7] or _VAGUE.get(row[3])
        if not written or first == second or row[14] in _SUPPRESSED or (sources and row[10] not in sources):
            continue
        if first in kept and second in kept:
            link = links.get(written) or links.setdefault(written, rows.link_name(written))
            # A row gives the relation of its second concept to its first.
            yield (
                rows.edge(first, link.removeprefix(rows.INVERSE), second)
                if link.startswith(rows.INVERSE)
                else rows.edge(second, link, first)
            )


def _network(
    definitions: list[list[str]], structure: Iterator[list[str]], types: dict[str, str]
) -> Iterator[Row]:
    types |= {row[1]: row[2] for row in definitions if row[0] == "STY"}
    ids = {label: tui for tui, label in types.items()}
    links = {row[2] for row in definitions if row[0] == "RL"}
    for tui, label in types.items():
        yield from rows.semantic_type(tui, label, _SCHEME)
    for row in definitions:
        if row[0] == "RL" and row[9] and row[2] != "isa":
            yield rows.trait("inverse", rows.link_name(row[2]), rows.link_name(row[9]))
    for first, relation, second, status, *_ in structure:
        if relation == "isa" and first in links and second:
            yield rows.trait("sublink", rows.link_name(first), rows.link_name(second))
        elif first in ids and second in ids and status != "B":
            if relation == "isa":
                yield rows.edge(ids[first], rows.IS_A, ids[second])
            else:
                yield rows.trait("signature", rows.link_name(relation), ids[first], ids[second])
