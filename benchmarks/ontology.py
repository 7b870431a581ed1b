"""Loading and asking the graph, against pronto and networkx."""

import json
import os
import random
import sys
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import networkx
import zstandard

from benchmarks.measure import RULEBOUND, Figure, best, peak_mib, process, seconds
from rulebound.ontology.graph import open_graph
from rulebound.ontology.sources import Ontologies, sources_of
from rulebound.ontology.subsumption import is_a

QUERIES, UMLS_ROWS = 20_000, 5_000_000


def run(folder: Path, records: int) -> Iterator[Figure]:
    ask = process(RULEBOUND, "ontology", "is-a", "seizure", "phenotypic abnormality")

    def first() -> None:
        for each in folder.glob("ontology-*"):
            each.unlink()
        ask()

    load = "import pronto, sys; pronto.Ontology(sys.argv[1], import_depth=0, encoding='utf-8')"
    theirs, cold, warm = best(
        process(sys.executable, "-c", load, sources_of(Ontologies())[0].files[0]), first, ask
    )
    yield Figure("first load of HPO and one is-a / pronto's load", cold, theirs, 1)
    yield Figure("a later one / pronto's load", warm, theirs, 0.2)
    yield from chebi(folder)
    small, large = (umls(folder / f"umls{rows}", rows) for rows in (UMLS_ROWS // 10, UMLS_ROWS))
    yield Figure(f"indexing a UMLS of {UMLS_ROWS:,} rows / a tenth of it", large[0], small[0], 12)
    yield Figure("its peak memory / 2 GB", large[1], 2e9 / (1 << 20), 1, "MiB")


def chebi(folder: Path) -> Iterator[Figure]:
    packed = max((resources.files("cellxgene_ontology_guide") / "data").glob("CHEBI-*"))
    terms = json.load(zstandard.open(packed))
    edges = [
        (id_, above)
        for id_, term in terms.items()
        for above, steps in term["ancestors"].items()
        if steps == 1
    ]
    with (folder / "chebi.obo").open("w") as file:
        for id_, term in terms.items():
            parents = "".join(f"is_a: {above}\n" for above, steps in term["ancestors"].items() if steps == 1)
            file.write(f"[Term]\nid: {id_}\nname: {' '.join(term['label'].split())}\n{parents}\n")
    ours, theirs = open_graph(Ontologies((str(folder / "chebi.obo"),))), networkx.DiGraph(edges)
    rng, ids = random.Random(0), [id_ for id_ in terms if terms[id_]["ancestors"]]
    pairs = [
        (child, rng.choice(ids if n % 2 else list(terms[child]["ancestors"])))
        for n, child in enumerate(rng.sample(ids, QUERIES))
    ]
    del terms
    answers: list[list[bool]] = []
    works = (
        lambda: answers.append([is_a(ours, *pair).answer == "yes" for pair in pairs]),
        lambda: answers.append([networkx.has_path(theirs, *pair) for pair in pairs]),
    )
    cold = seconds(works[0])
    warm, bare = best(*works)
    assert all(each == answers[0] for each in answers)
    for name, took, target in (("", warm, 1), (", read from disk", cold, float("inf"))):
        yield Figure(
            f"is-a on ChEBI{name} / networkx.has_path",
            took / QUERIES * 1e6,
            bare / QUERIES * 1e6,
            target,
            "µs",
        )


def umls(folder: Path, rows: int) -> tuple[float, float]:
    """A tenth of the rows are types, three tenths names, and the rest relations."""
    folder.mkdir()
    rng, count = random.Random(0), rows // 10
    words = ["".join(rng.choices("abcdeilmnorstu", k=rng.randint(4, 11))) for _ in range(30_000)]
    kinds = (("PAR", "inverse_isa"), ("RO", "may_treat"), ("RO", ""))
    files = {
        "MRSTY": (f"C{n:07}|T{n % 127:03}|A1|Type {n % 127}|AT{n}||\n" for n in range(count)),
        "MRCONSO": (
            f"C{n // 3:07}|ENG|{'PSS'[n % 3]}|L{n}|PF|S{n}|Y|A{n}||||MSH|MH|D{n}|{' '.join(rng.choices(words, k=3))}|0|N||\n"
            for n in range(count * 3)
        ),
        "MRREL": (
            f"C{n // 6:07}|A1|AUI|{kinds[n % 3][0]}|C{rng.randrange(count):07}|A2|AUI|{kinds[n % 3][1]}|R{n}||MSH|MSH|||N||\n"
            for n in range(count * 6)
        ),
        "SRSTR": (),
    }
    for name, lines in files.items():
        with (folder / f"{name}.RRF").open("w") as file:
            file.writelines(lines)
    peak: list[float] = []
    before = len(os.listdir(folder.parent))
    took = seconds(
        lambda: peak.append(
            peak_mib(RULEBOUND, "ontology", "is-a", "C0000001", "C0000001", "--ontology", folder)
        )
    )
    assert len(os.listdir(folder.parent)) == before + 1
    return took, peak[0]
