"""The first half of a methods paragraph describes the assessment itself, as far as the records and their packs show it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rulebound.audits.metrics.kappa import Pairs, agreement
from rulebound.records import BLANK, INVALID, loaded_pack
from rulebound.records.assessment import BEFORE
from rulebound.records.naming import assessor_of, is_consensus
from rulebound.reports.results import Final
from rulebound.rules.sources import shipped
from rulebound.rules.tree import NA, Pack, Rule, constants
from rulebound.wording import listed, plural

_REPEAT = re.compile(r" \(\d{1,2}\)$")
"""A result that is listed again gets such a number, and is no further study."""


def published(pack: Pack) -> Pack | None:
    """Gives the nearest pack in the lineage that is an instrument as its authors published it."""
    ancestors = (loaded_pack(name).pack for name in reversed(pack.lineage) if name in shipped())
    return next(
        (each for each in ancestors if not each.is_protocol and each.files.keys() <= pack.files.keys()), None
    )


def assessment_sentences(results: Sequence[Final]) -> Iterator[str]:
    packs = Counter(each.record.rules for each in results)
    uses: Counter[str] = Counter()
    for rules, times in packs.items():
        uses[_cited(published(rules.pack) or rules.pack)] += times
    tools = [f"{text}, for {times:,}" if len(uses) > 1 else text for text, times in uses.items()]
    studies = len({_REPEAT.sub("", each.study).casefold() for each in results})
    yield (
        f"We assessed {plural(len(results), 'result')} of {studies:,} {'study' if studies == 1 else 'studies'}"
        f" with {'; and with '.join(tools)}."
    )
    yield from _assessors(results)
    yield from dict.fromkeys(sentence for each in packs for sentence in _rules(each.pack))


def _cited(pack: Pack) -> str:
    version = (
        f"version of {pack.version}" if " " in pack.version else pack.version and f"version {pack.version}"
    )
    cited = "; ".join(filter(None, (pack.source, version)))
    return (pack.description.split(". ")[0].rstrip(".") or f"the rules {pack.name}") + f" ({cited})" * bool(
        cited
    )


def _rules(pack: Pack) -> Iterator[str]:
    """What a review changed is the review's, and is never put under the name of the instrument's authors."""
    base = published(pack)
    own = [rule for rule in pack.rules if base and rule.place.file not in base.files]
    overall = [rule for rule in pack.rules if rule.head.relation in ("overall", "permitted")]
    is_changed = bool(base) and [each.text for each in overall] != [
        each.text for each in (base or pack).rules if each.head.relation in ("overall", "permitted")
    ]
    if is_changed:
        overall.sort(key=lambda each: each not in own)
        yield f"The overall judgement followed the review's own rule, and not the instrument's. {_said(overall, pack)}"
    elif any(each.description and not constants(each.head.terms) for each in overall) and len(overall) <= 2:
        yield _said(overall, pack)
    elif overall:
        # Rules for single cases, put side by side, would read as findings.
        yield "The overall judgement followed the instrument's own rule."
    if others := [rule for rule in own if rule.head.relation in ("judgement", "asked", "impossible")]:
        yield f"The review also had rules of its own. {_said(others, pack)}"


def _said(rules: Iterable[Rule], pack: Pack) -> str:
    return " ".join(dict.fromkeys(each.description or f"See the rule pack {pack.name}." for each in rules))


def _assessors(results: Sequence[Final]) -> Iterator[str]:
    before = [found for each in results if isinstance(found := each.record.meta.get(BEFORE), dict)]
    names = {name for each in before for name in each}
    names |= {assessor_of(each.record) for each in results if not is_consensus(each.record)}
    if names := set({each.casefold(): each for each in sorted(names, reverse=True) if each}.values()):
        unnamed = ", and have another with no name" if any("" in each for each in before) else ""
        who = f" ({listed(sorted(names))})" if len(names) <= 6 else ""
        yield f"The records name {plural(len(names), 'assessor')}{who}{unnamed}."
    pairs: Pairs = Counter()
    twice = [list(each.values())[:2] for each in before if len(each) > 1]
    rated = {id_ for each in results for id_, one in each.record.rules.pack.domains.items() if one.is_choice}
    for first, second in twice:
        both = ((first[id_], second[id_]) for id_ in first.keys() & second.keys() & rated)
        pairs.update(pair for pair in both if {BLANK, INVALID}.isdisjoint(pair) and pair != (NA, NA))
    if pairs:
        found, has_more = agreement(pairs), any(len(each) > 2 for each in before)
        kappa = "" if found["kappa"] is None else f"; Cohen's kappa {found['kappa']:.2f}"
        if interval := found["kappa_ci"]:
            kappa += f", 95% CI {interval[0]:.2f} to {interval[1]:.2f}"
        yield (
            f"{'Two or more' if has_more else 'Two'} assessors rated {plural(len(twice), 'result')}, and before any"
            f" consensus {'the first two' if has_more else 'they'} agreed on"
            f" {found['k']:,} of {found['n']:,} domain judgements ({found['rate']:.0%}{kappa})."
        )
    if broken := sum(each.breaks_rules for each in results if BEFORE in each.record.meta):
        yield f"The consensus still breaks the rules in {plural(broken, 'result')}."
