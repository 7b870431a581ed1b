"""Each judgement is explained by its derivation with the working, by what suffices for it, and by what would flip it."""

from collections.abc import Iterator
from itertools import groupby

from rulebound.checks.explanations import Derivation, Flip, JudgementExplanation, RuleStep
from rulebound.checks.typed.analysis import Analysis
from rulebound.checks.typed.evaluation import matters
from rulebound.checks.typed.possible import possible_in
from rulebound.checks.typed.situation import Situation
from rulebound.checks.typed.working import Working
from rulebound.records import Assessment
from rulebound.records.amounts import canonical
from rulebound.rules.arithmetic import shown
from rulebound.rules.tree import OVERALL, Value
from rulebound.rules.typed.dependencies import STATED
from rulebound.rules.typed.terms import negated
from rulebound.rules.typed.unfold import Entry, Way
from rulebound.solver.typed.cells import Cells, few_values

_DEEPEST, _MOST_FACTS = 30, 500


def explained(analysis: Analysis, record: Assessment) -> list[JudgementExplanation]:
    mapped = [id_ for id_ in analysis.pack.judged if analysis.model.judged[id_].is_mapped]
    return [_judgement(analysis, id_, record) for id_ in mapped or analysis.pack.judged]


def _judgement(analysis: Analysis, id_: str, record: Assessment) -> JudgementExplanation:
    judged, possible = analysis.model.judged[id_], analysis.possible[id_]
    gaps = analysis.gaps(id_)
    decisive = [each for each in gaps if matters(analysis, each, id_)]
    is_settled = possible.only is not None
    return JudgementExplanation(
        subject=id_,
        title=judged.subject.description,
        stated=record.value(id_).shown,
        derived=possible.texts[0] if is_settled else None,
        possible=list(possible.texts),
        gaps=gaps,
        sufficient=_sufficient(analysis, id_) if is_settled else {},
        flips=list(_flips(analysis, id_)) if is_settled else [],
        next=next(iter(decisive), None),
        cannot_matter=[each for each in gaps if each not in decisive],
        derivation=derivations(analysis.situation, id_),
    )


def derivations(situation: Situation, id_: str) -> list[Derivation]:
    judged, working = situation.model.judged[id_], Working(situation)
    holding = [each for each in (*judged.derived, *judged.permitted) if working.holding([each])]
    return [_Tree(working).of(each, _DEEPEST) for each in holding]


class _Tree:
    def __init__(self, working: Working) -> None:
        self.working, self._seen = working, set[Entry]()

    def of(self, entry: Entry, depth: int) -> Derivation:
        """The root shows every rule, and a fact below it the first. A fact that was shown is only named again."""
        is_shown = depth > 0 and entry not in self._seen and len(self._seen) < _MOST_FACTS
        self._seen.add(entry)
        ways = self.working.holding([entry])[: None if depth == _DEEPEST else 1] if is_shown else []
        return Derivation(fact=self.working.fact(entry), by=[self._step(way, depth) for way in ways])

    def _step(self, way: Way, depth: int) -> RuleStep:
        working = self.working
        absent = (each for each in way.absent if working.of(each.holds) is False)
        return RuleStep(
            rule=way.rule.name or None,
            description=working.described(way),
            reference=way.rule.reference,
            premises=[self.of(each, depth - 1) for each in working.premises(way)],
            absent=list(dict.fromkeys(map(working.fact, absent))),
            working=[*working.steps(way), *working.absences(way, set())],
        )


def _inputs(analysis: Analysis, id_: str) -> list[str]:
    """Gives what the record says that a judgement rests on. A stated domain hides its own answers."""
    found, waiting, reads = set[str](), [id_], analysis.model.dependencies.reads
    while waiting:
        for each in reads[waiting.pop()] - found:
            found.add(each)
            if not (each.startswith(STATED) and analysis.situation.is_usable(each[1:])):
                waiting.append(each.removeprefix(STATED))
    asked = [
        each for each, standing in analysis.standings.items() if each in found and standing.asked is not False
    ]
    stated = [each for each in analysis.pack.domains if STATED + each in found]
    return [each for each in (*asked, *stated) if analysis.situation.is_usable(each)]


def _sufficient(analysis: Analysis, id_: str) -> dict[str, str]:
    value = analysis.possible[id_].only
    assert value is not None, "only a settled judgement has something that suffices"
    situation, inputs = analysis.situation, _inputs(analysis, id_)
    kept = situation.with_reads({each: situation.read(each) for each in inputs})
    for each in inputs[::-1]:
        fewer = kept.without([each])
        wrong = negated(fewer.model.judged[id_].allows(value))
        if each not in fewer.unbounded and not fewer.search.find(*fewer.valid, wrong):
            kept = fewer
    return {each: Working(situation).said(analysis.pack.subjects[each]) for each in kept.reads}


def _flips(analysis: Analysis, id_: str) -> Iterator[Flip]:
    situation = analysis.situation
    for each in _inputs(analysis, id_):
        outcomes: dict[tuple[str, ...], list[str]] = {}
        for words, value in _alternatives(situation, each):
            other = situation.with_reads(
                {**situation.reads, each: value if isinstance(value, str) else canonical(value)}
            )
            gives = possible_in(
                other.search, other.model.judged[id_], *other.valid, permitting=id_ != OVERALL
            ).texts
            if gives and gives != analysis.possible[id_].texts:
                outcomes.setdefault(gives, []).append(words)
        yield from (Flip(subject=each, to=values, gives=list(gives)) for gives, values in outcomes.items())


def _alternatives(situation: Situation, id_: str) -> list[tuple[str, Value]]:
    """Gives the other values of an input, or its ranges between thresholds. One that is calculated with has none."""
    given = situation.model.given[id_]
    cells = situation.engine.cells.get(given.value)
    if given.subject.many:
        return []
    if cells and not given.subject.values:
        return list(_ranges(cells))
    return [(shown(each), each) for each in few_values(given.value) or ()]


def _ranges(cells: Cells) -> Iterator[tuple[str, Value]]:
    runs = [list(run) for _, run in groupby(cells.edges, cells.sample_of)]
    for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
        low = before and (
            f"at least {shown(run[0])}" if run[0] in cells.points else f"above {shown(before[-1])}"
        )
        high = after and (
            f"at most {shown(run[-1])}" if run[-1] in cells.points else f"below {shown(after[0])}"
        )
        yield (
            shown(run[0])
            if len(run) == 1 and run[0] in cells.points
            else " and ".join(str(each) for each in (low, high) if each),
            run[0],
        )
