"""What `rules check` proves about a pack with open relations: its properties, on all records up to a size.

The graph stands in as what it may say of each premise or hop: entailed, excluded or neither. What the triples of
several premises entail together is not part of these proofs.
"""

from collections import defaultdict
from collections.abc import Iterator

from rulebound.rules.tree import ANSWER, CLAIM, VIOLATION, Fact, Pack
from rulebound.solver.proofs import OUT_OF_REACH, Obligation, Prover
from rulebound.solver.smt import Fields, every, some

ABSENT = "none"
PARTS = {CLAIM: "premises", ANSWER: "hops and snippets"}


def _one_of(pack: Pack, enum: str, *fact: str) -> dict[str, list[Fact]]:
    values = pack.enums[enum].values if enum in pack.enums else ()
    return {ABSENT: [], **{value: [(*fact, value)] for value in values}}


def _graph_says(part: str) -> dict[str, list[Fact]]:
    return {
        ABSENT: [],
        "entailed": [("backed", part), ("confirmed", part)],
        "excluded": [("ruled_out", part)],
    }


def _claim_fields(pack: Pack, size: int) -> Fields:
    ids = [f"p{n}" for n in range(1, size + 1)]
    fields = {"verdict": _one_of(pack, "Verdict", "verdict")}
    for id_ in ids:
        fields[id_] = _one_of(pack, "Truth", "holds", id_)
        fields[f"{id_}.stance"] = _one_of(pack, "Stance", "stance", id_)
        fields[f"{id_}.role"] = _one_of(pack, "Role", "role", id_)
        fields[f"{id_}.negates"] = {
            ABSENT: [],
            **{other: [("negates", id_, other)] for other in ids if other != id_},
        }
        fields[f"{id_}.graph"] = _graph_says(id_)
    return fields


def _answer_fields(pack: Pack, size: int) -> Fields:
    names = ("x", "y", "z")
    fields = {"answer": _one_of(pack, "Reply", "says")}
    fields["answer"].update((name, [("entity", "a1", 1, name)]) for name in names)
    for n in range(1, size + 1):
        after: list[Fact] = [("precedes", f"h{n - 1}", f"h{n}")] if n > 1 else []
        fields[f"h{n}"] = {
            ABSENT: [],
            **{f"{a}-{b}": [("hop", f"h{n}", a, b), *after] for a in names for b in names},
        }
        fields[f"h{n}.graph"] = _graph_says(f"h{n}")
        stances = _one_of(pack, "Stance", "stance", f"s{n}")
        fields[f"s{n}"] = {
            k: [*v, ("snippet", f"s{n}"), ("cites", "answer", f"s{n}")] if v else v
            for k, v in stances.items()
        }
        fields[f"s{n}"]["lacking"] = [("cites", "answer", f"s{n}")]
    return fields


class BoundedProver(Prover):
    def __init__(self, pack: Pack, size: int) -> None:
        fields = {CLAIM: _claim_fields, ANSWER: _answer_fields}.get(pack.kind)
        super().__init__(pack, fields(pack, size) if fields else {})

    def obligations(self) -> Iterator[Obligation]:
        a = self.a
        # A part that is absent has no fields.
        valid = every(
            f"(=> {a.equals(field.partition('.')[0], ABSENT)} {a.equals(field, ABSENT)})"
            for field in a.values
            if "." in field
        )
        bodies: dict[int, list[str]] = defaultdict(list)
        for clause in (clause for clauses, _ in a.program.strata for clause in clauses):
            bodies[clause.rule].append(a.formula(clause.body))
        for index, rule in enumerate(self.pack.rules):
            fires = every([valid, some(bodies[index])])
            if rule.head.relation == VIOLATION:
                # With no clause, it speaks of something that these records lack, and would hold emptily.
                wants = "unsat" if bodies[index] else OUT_OF_REACH
                yield Obligation("declared", rule.name, rule.description, fires, wants, list(a.values))
            elif bodies[index] and self.pack.relations[rule.head.relation].reports:
                yield Obligation("fires", rule.name, "the rule can apply", fires, "sat")
