"""The graph's edges in words."""

from rulebound.ontology import rows
from rulebound.ontology.graph import Edge, Graph

_VERBS = {
    rows.IS_A: "is a direct kind of",
    "associates": "is associated with",
    "covaries": "covaries with",
    "interacts": "interacts with",
    "localizes": "localizes to",
    "participates": "participates in",
    "presents": "presents with",
}


def verb(link: str) -> str:
    if link in _VERBS:
        return _VERBS[link]
    needs_is = link.endswith(("_of", "_to", "_with", "_by", "_in", "_than")) and not link.startswith(
        ("is_", "has_")
    )
    return "is " * (needs_is and not link.split("_")[0].endswith("s")) + link.replace("_", " ")


def statement(first: str, link: str, second: str) -> str:
    if link.startswith(rows.INVERSE):
        return statement(second, link.removeprefix(rows.INVERSE), first)
    return f"{first} {verb(link)} {second}."


def sentence(graph: Graph, edge: Edge) -> str:
    return statement(graph.label(edge[0]), edge[1], graph.label(edge[2]))


def noun(graph: Graph, id_: str) -> str:
    types = graph.targets(id_, rows.HAS_TYPE)
    return graph.label(types[0]).lower() if types else "term"


def steps_from(graph: Graph, id_: str) -> dict[tuple[str, str], list[str]]:
    """By relation, in either direction, and by the kind of thing that it leads to: where it leads."""
    symmetric = {link for (link,) in graph.traits.get("symmetric", ())}
    found: dict[tuple[str, str], list[str]] = {}
    for subject, link, target in graph.touching(id_):
        other = target if subject == id_ else subject
        found.setdefault(
            (link if subject == id_ or link in symmetric else rows.INVERSE + link, noun(graph, other)), []
        ).append(other)
    return {key: sorted(set(ids)) for key, ids in found.items()}
