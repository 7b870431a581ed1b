"""OBO 1.2 and 1.4.

Only the tags that the graph needs are parsed, so that a slip in a definition or cross-reference, for which a
full parser refuses the file, does not matter.
"""

import re
from collections.abc import Iterator

from rulebound import textfiles
from rulebound.errors import InputError
from rulebound.ontology import rows
from rulebound.ontology.rows import Row

_SYNONYM = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*(EXACT|NARROW|BROAD|RELATED)?')
_TRAILER = re.compile(r'\s+!.*$|\s+\{[^{}]*="[^{}]*\}\s*(?:!.*)?$')
_TAG = re.compile(r"[\w-]+")
_EDGES = {
    "is_a": rows.IS_A,
    "disjoint_from": rows.DISJOINT,
    "replaced_by": rows.REPLACED_BY,
    "consider": rows.CONSIDER,
}
_TRAITS = {"is_a": "sublink", "inverse_of": "inverse", "domain": "link_domain", "range": "link_range"}
_Stanza = list[tuple[str, str, int]]


def load(path: str, advance: textfiles.Advance) -> Iterator[Row]:
    related: list[tuple[str, str, str]] = []
    typedefs: dict[str, _Stanza] = {}
    for kind, start, stanza in _stanzas(path, advance):
        ids = [(value, number) for tag, value, number in stanza if tag == "id"]
        if not kind:
            yield from (
                rows.notice(f"The import {value} was not followed.")
                for tag, value, _ in stanza
                if tag == "import"
            )
        elif len(ids) != 1:
            cause = "has a second id: a [Term] line is missing" if ids else "has no id"
            raise InputError(f"{path}:{ids[1][1] if ids else start}: the stanza {cause}.")
        elif kind == "Term":
            yield from _term(path, _words(path, "id", *ids[0])[0], stanza, related)
        elif kind == "Typedef":
            typedefs[_words(path, "id", *ids[0])[0]] = stanza
    labels = {
        id_: _text(value) for id_, stanza in typedefs.items() for tag, value, _ in stanza if tag == "name"
    }

    def link(id_: str) -> str:
        return rows.link_name(labels.get(id_, id_))

    yield from (rows.edge(subject, link(id_), target) for subject, id_, target in related)
    # A relationship says "some": it holds of every subclass of its subject, and every superclass of its target.
    yield from (rows.trait("inherited", link(id_)) for id_ in {id_ for _, id_, _ in related})
    for id_, stanza in typedefs.items():
        yield rows.trait("named", link(id_), rows.link_name(id_))
        for tag, value, number in stanza:
            if tag in ("is_transitive", "is_symmetric") and value.startswith("true"):
                yield rows.trait(tag[3:], link(id_))
            elif tag in _TRAITS:
                other = _words(path, tag, value, number)[0]
                yield rows.trait(
                    _TRAITS[tag], link(id_), other if tag in ("domain", "range") else link(other)
                )


def _stanzas(path: str, advance: textfiles.Advance) -> Iterator[tuple[str, int, _Stanza]]:
    kind, start = "", 1
    stanza: _Stanza = []
    for number, line in textfiles.lines(path, advance):
        line = line.strip()
        if not line or line[0] == "!":
            continue
        if line[0] == "[" and (found := re.fullmatch(r"\[(\w+)\]\s*(?:!.*)?", line)):
            yield kind, start, stanza
            kind, start, stanza = found[1], number, []
            continue
        tag, colon, value = line.partition(":")
        if not colon or not _TAG.fullmatch(tag):
            raise InputError(
                f'{path}:{number}: expected "tag: value" or a stanza such as [Term], not "{line[:60]}".'
            )
        stanza.append((tag, value.strip(), number))
    yield kind, start, stanza


def _term(path: str, id_: str, stanza: _Stanza, related: list[tuple[str, str, str]]) -> Iterator[Row]:
    label, obsolete = "", False
    for tag, value, number in stanza:
        if tag in _EDGES:
            yield rows.edge(id_, _EDGES[tag], _words(path, tag, value, number)[0])
        elif tag.endswith("synonym"):
            if not (found := _SYNONYM.match(value)):
                raise InputError(f"{path}:{number}: a synonym stands between double quotes.")
            scope = found[2] or (tag[:-8] if tag[:-8] in rows.SCOPES else "related")
            yield rows.name(id_, _unescaped(found[1]), scope.lower())
        elif tag == "name":
            label = _text(value)
            yield rows.name(id_, label, rows.LABEL)
        elif tag == "alt_id":
            yield rows.alias(_words(path, tag, value, number)[0], id_)
        elif tag == "is_obsolete":
            obsolete = value.startswith("true")
        elif tag == "equivalent_to":
            other = _words(path, tag, value, number)[0]
            yield from (rows.edge(id_, rows.IS_A, other), rows.edge(other, rows.IS_A, id_))
        elif tag in ("relationship", "intersection_of"):
            first, *rest = _words(path, tag, value, number, 1 + (tag == "relationship"))
            if rest:
                related.append((id_, first, rest[0]))
            else:
                yield rows.edge(id_, rows.IS_A, first)
    yield rows.concept(id_, label or id_, obsolete, 0 if label else 9)


def _words(path: str, tag: str, value: str, number: int, least: int = 1) -> list[str]:
    words = value.partition("!")[0].partition("{")[0].split()
    if len(words) < least:
        raise InputError(
            f'{path}:{number}: "{tag}" needs {"a relation and an id" if least > 1 else "an id"}.'
        )
    return words


def _text(value: str) -> str:
    return _unescaped(_TRAILER.sub("", value) if "!" in value or "{" in value else value)


def _unescaped(text: str) -> str:
    return (
        re.sub(r"\\(.)", lambda found: " " if found[1] in "nWt" else found[1], text) if "\\" in text else text
    )
