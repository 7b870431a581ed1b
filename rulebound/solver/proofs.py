"""What `rules check` proves about a pack, as questions for Z3."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from rulebound.rules.scope import readings
from rulebound.rules.tree import OVERALL, VIOLATION, Interchange, Pack, Subject
from rulebound.solver.smt import LOGIC, Encoding, Fields, Solver, comment, every, some, total

OUT_OF_REACH = "nothing"


class Obligation(NamedTuple):
    property: str
    subject: str
    claim: str
    formula: str
    wants: str
    """`unsat` when the formula describes a counterexample, `sat` when it describes a witness."""
    show: Sequence[str] = ()
    paired: bool = False
    """The counterexample is two records."""


class Prover:
    def __init__(self, pack: Pack, fields: Fields | None = None) -> None:
        self.pack, self.a, self.b = pack, Encoding(pack, "a", fields), Encoding(pack, "b", fields)
        self.inputs = {subject: [each.id for each in pack.inputs(subject)] for subject in pack.derived}

    def obligations(self) -> Iterator[Obligation]:
        a, pack = self.a, self.pack
        for subject, inputs in self.inputs.items():
            valid, gives = (
                a.valid(subject),
                {value: a.gives(subject, value) for value in pack.judged[subject].values},
            )
            none, several = f"(not {some(gives.values())})", f"(> {total(gives.values())} 1)"
            yield Obligation(
                "total", subject, "every path has a judgement", every([valid, none]), "unsat", inputs
            )
            yield Obligation(
                "deterministic",
                subject,
                "no path has two judgements",
                every([valid, several]),
                "unsat",
                inputs,
            )
            for value, formula in gives.items():
                yield Obligation(
                    "reachable", f"{subject}={value}", "some path gives it", every([valid, formula]), "sat"
                )
        for id_, question in pack.questions.items():
            yield Obligation(
                "askable",
                id_,
                "some path asks it",
                every([a.valid(question.domain), a.holds("asked", id_)]),
                "sat",
            )
        yield from self._rules()
        yield from self._never_below_worst()
        for interchange in pack.interchanges:
            yield from self._interchangeable(interchange)

    def _rules(self) -> Iterator[Obligation]:
        a = self.a
        bodies: dict[int, list[str]] = defaultdict(list)
        for clauses, _ in a.program.strata:
            for clause in clauses:
                bodies[clause.rule].append(a.formula(clause.body))
        reads = readings(a.program)
        paths = every(map(a.valid, self.inputs))
        # A property speaks of whole records, in which each domain is stated as its answers give it.
        stated = every(
            f"(=> {a.equals(domain, value)} {a.gives(domain, value)})"
            for domain in self.inputs
            if domain != OVERALL
            for value in self.pack.domains[domain].values
        )
        for index, rule in enumerate(self.pack.rules):
            fires = some(bodies[index])
            if rule.head.relation == VIOLATION:
                homes = {self.pack.subjects[each].domain or OVERALL for each in reads[VIOLATION, rule.name]}
                show = [id_ for home, inputs in self.inputs.items() if home in homes for id_ in inputs]
                yield Obligation(
                    "declared", rule.name, rule.description, every([paths, stated, fires]), "unsat", show
                )
            else:
                name = rule.name or f"{os.path.basename(rule.place.file)}:{rule.place.line}"
                # Hints and exclusions are about answers that are not a path.
                formula = fires if rule.head.relation in ("hint", "impossible") else every([paths, fires])
                yield Obligation("fires", name, "the rule can apply", formula, "sat")

    def _never_below_worst(self) -> Iterator[Obligation]:
        a, overall = self.a, self.pack.overall
        if overall and (
            alike := [id_ for id_, each in self.pack.domains.items() if each.enum == overall.enum]
        ):
            order = self.pack.enums[overall.enum].values
            below = some(
                every([some([a.gives(OVERALL, value), a.holds("permitted", value)]), a.equals(domain, worse)])
                for rank, value in enumerate(order)
                for domain, worse in product(alike, order[rank + 1 :])
            )
            claim = "the overall judgement is never better than the worst domain"
            yield Obligation("never-below-worst", OVERALL, claim, below, "unsat", self.inputs[OVERALL])

    def _interchangeable(self, interchange: Interchange) -> Iterator[Obligation]:
        a, b = self.a, self.b
        for subject, inputs in self.inputs.items():
            if subject != OVERALL:
                swapped = every(
                    some(
                        [
                            self._same(id_),
                            every(some(e.equals(id_, v) for v in interchange.values) for e in (a, b)),
                        ]
                    )
                    for id_ in inputs
                )
                same = every(
                    f"(= {a.gives(subject, v)} {b.gives(subject, v)})"
                    for v in self.pack.judged[subject].values
                )
                formula = every([a.valid(subject), swapped, f"(not (and {b.valid(subject)} {same}))"])
                name = f"{interchange.name} in {subject}"
                yield Obligation(
                    "declared", name, interchange.description, formula, "unsat", inputs, paired=True
                )

    def _same(self, id_: str) -> str:
        return f"(= {self.a.variables[id_]} {self.b.variables[id_]})"

    def monotonicity(self) -> Iterator[Obligation]:
        """Two paths that agree wherever both ask, but for one worse answer, which gets the better judgement."""
        a, b = self.a, self.b
        for subject, inputs in self.inputs.items():
            improves = some(
                every([a.gives(subject, worse), b.gives(subject, better)])
                for better, worse in _ranked_pairs(self.pack.judged[subject])
            )
            for each in (each for each in self.pack.inputs(subject) if each.ranks):
                worsens = some(
                    every([a.equals(each.id, x), b.equals(each.id, y)]) for x, y in _ranked_pairs(each)
                )
                rest = every(
                    some(
                        [self._same(id_), *(f"(not {e.holds('asked', id_)})" for e in (a, b) if each.domain)]
                    )
                    for id_ in inputs
                    if id_ != each.id
                )
                formula = every([a.valid(subject), b.valid(subject), worsens, rest, improves])
                claim = "a worse answer never improves the judgement"
                yield Obligation("monotonic", each.id, claim, formula, "unsat", inputs, paired=True)

    def prove(self, obligations: Sequence[Obligation], timeout: float) -> Iterator[dict[str, Any]]:
        solver = Solver([self.a, self.b], timeout)
        for each in obligations:
            shown = [(encoding, each.show) for encoding in (self.a, self.b)[: 1 + each.paired] if each.show]
            answer, examples = solver.ask(each.formula, shown)
            is_open = answer == "unknown" or each.wants == OUT_OF_REACH
            status = "unproved" if is_open else "proved" if answer == each.wants else "refuted"
            yield {
                "property": each.property,
                "subject": each.subject,
                "claim": each.claim,
                "status": status,
                **(
                    {"cause": "it speaks of facts that these proofs do not range over"}
                    if each.wants == OUT_OF_REACH
                    else {}
                ),
                "counterexample": examples if status == "refuted" else [],
            }

    def script(self, obligations: Sequence[Obligation]) -> Iterator[str]:
        yield comment(
            f"The proof obligations of the pack {self.pack.name}. Each check-sat follows what it must answer."
        )
        yield from (LOGIC, *self.a.lines, *self.b.lines)
        for each in obligations:
            yield comment(f"expect {each.wants}: {each.property} {each.subject}")
            yield f"(push 1) (assert {each.formula}) (check-sat) (pop 1)"


def _ranked_pairs(subject: Subject) -> list[tuple[str, str]]:
    """Each value with each that is worse."""
    tiers = subject.ranks
    return [
        pair
        for rank, tier in enumerate(tiers)
        for worse in tiers[rank + 1 :]
        for pair in product(tier, worse)
    ]
