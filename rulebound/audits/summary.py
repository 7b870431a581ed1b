"""When its records are checked, an audit is summed up as the report less its records."""

from collections import Counter
from typing import Any

from rulebound.audits.audit import Audit
from rulebound.audits.metrics.rates import summarise
from rulebound.audits.protocols import protocol_notices
from rulebound.checks.counts import BY_MODEL, NO_GROUP, Count
from rulebound.extras import MissingExtra
from rulebound.records import SCHEMA_VERSION, Notice


def summary_of(audit: Audit, most_groups: int | None = None) -> dict[str, Any]:
    """A page shows only so many groups, and the others' figures are then not worked out."""
    groups, total = _groups(audit, most_groups), audit.tally.total()
    summary = _figures(audit, total)
    if audit.gold:
        summary["gold"] |= {"without_gold": audit.gold.unpaired, "unused_gold": audit.gold.partners.unused()}
    report = {
        "schema_version": SCHEMA_VERSION,
        "profile": audit.profile,
        "packs": dict(sorted(audit.tally.packs.items())),
        "summary": summary,
        "notices": audit.notices.for_report() + protocol_notices(total, list(audit.tally.packs)),
    }
    if audit.support:
        report["support"] = audit.support.model
    if groups:
        report |= {"by": audit.by, "groups": groups}
        if len(groups) < len(audit.tally.groups):
            report["groups_in_all"] = len(audit.tally.groups)
    return report


def _groups(audit: Audit, most: int | None) -> dict[str, Any]:
    if not audit.by:
        return {}
    if list(audit.tally.groups) != [NO_GROUP]:
        return {name: _figures(audit, counts) for name, counts in sorted(audit.tally.groups.items())[:most]}
    # Pages and plots are grouped by model unasked, so having no model is not worth a notice.
    if audit.by != BY_MODEL:
        audit.notices.add(Notice("", f'No record has "{audit.by}" in its meta, so there are no groups.'))
    return {}


def _figures(audit: Audit, counts: Counter[Count]) -> dict[str, Any]:
    summary = summarise(counts, has_sources=audit.sources is not None or audit.tally.has_sources)
    if audit.gold:
        from rulebound.audits.metrics.gold_rates import add_gold
        from rulebound.audits.metrics.significance import significance

        add_gold(summary, counts, audit.gold.tau)
        try:
            summary["gold"]["tests"] = significance(counts, audit.gold.tau, audit.gold.chance)
        except MissingExtra as error:
            summary["gold"]["tests"] = None
            audit.notices.add(Notice("", str(error)))
    return summary
