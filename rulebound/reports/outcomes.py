"""For each outcome, the studies and their weight at each level of risk. A GRADE rating starts from these."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rulebound.audits.audit import Audited
from rulebound.errors import InputError
from rulebound.reports.encoding import lines
from rulebound.reports.json import Summary
from rulebound.reports.judgements import label, tiers
from rulebound.reports.results import Final, final_results
from rulebound.reports.text import wrapped
from rulebound.rules.tree import OVERALL, Pack
from rulebound.wording import listed

NOT_JUDGED = "Not judged"
MARK = "* The assessment breaks the rules, so its judgement may change."


class Level(NamedTuple):
    name: str
    studies: list[str]
    weight: float | None
    """This is their share of the outcome's weight, if every result has one."""
    distinct: int
    """A study may give several results."""

    @property
    def size(self) -> str:
        count = f"{self.distinct:,} {'study' if self.distinct == 1 else 'studies'}"
        count += f" with {len(self.studies):,} results" * (len(self.studies) > self.distinct)
        return count if self.weight is None else f"{count}, {self.weight:.1%} of the weight"


class Outcome(NamedTuple):
    name: str
    results: list[Final]
    levels: list[Level]
    remaining: Level
    """These are the judged studies that a sensitivity analysis keeps."""


def outcomes_of(results: Sequence[Final]) -> list[Outcome]:
    groups: dict[tuple[str, str], list[Final]] = defaultdict(list)
    for each in results:
        pack = each.record.rules.pack
        if pack.overall and pack.overall.is_choice:
            groups[each.outcome.casefold(), pack.lineage[0]].append(each)
    has_several = len({instrument for _, instrument in groups}) > 1
    return [
        _outcome((each[0].outcome or "No outcome named") + f" ({instrument})" * has_several, each)
        for (_, instrument), each in groups.items()
    ]


def _outcome(name: str, results: list[Final]) -> Outcome:
    pack: Pack = results[0].record.rules.pack
    overall, weights = pack.judged[OVERALL], [each.record.weight for each in results]
    total = 0 if None in weights else sum(filter(None, weights))

    def level(title: str, values: Iterable[str]) -> Level:
        wanted = set(values)
        found = [each for each in results if each.record.value(OVERALL).read in wanted]
        share = sum(each.record.weight or 0 for each in found) / total if total else None
        return Level(
            title,
            [each.name + "*" * each.breaks_rules for each in found],
            share,
            len({each.study.casefold() for each in found}),
        )

    levels = [level(label(pack, overall, value), [value]) for value in overall.values]
    if others := {each.record.value(OVERALL).read for each in results} - set(overall.values):
        levels.append(level(NOT_JUDGED, others))
    # High risk is whatever lies past the second level, as serious and critical do in ROBINS-I.
    ranked = tiers(overall)
    first_high = min(2, len(ranked) - 1)
    high = [label(pack, overall, value).lower() for tier in ranked[first_high:] for value in tier]
    kept = set(overall.values).difference(*ranked[first_high:])
    return Outcome(name, results, levels, level(f"Without {listed(high, 'or')}", kept))


def outcome_lines(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        yield wrapped(outcome.name)
        for each in (*outcome.levels, outcome.remaining):
            names = f": {'; '.join(each.studies)}" if each.studies else ""
            yield wrapped(f"{each.name} ({each.size}){names}", "      ", "  ")
        yield ""
    if any(each.breaks_rules for outcome in outcomes for each in outcome.results):
        yield MARK
    yield "The levels are the overall judgements as stated."


def outcomes_report(entries: Iterable[Audited], summary: Summary) -> Iterator[bytes]:
    outcomes = outcomes_of(final_results(entries))
    if not outcomes:
        raise InputError(
            "these rules have no overall judgement with levels, so there is nothing to list by outcome."
        )
    return lines(outcome_lines(outcomes))


def named_outcomes(results: Sequence[Final]) -> list[Outcome]:
    """Gives none for a review that names no outcome."""
    return outcomes_of(results) if any(each.outcome for each in results) else []
