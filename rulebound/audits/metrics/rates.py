"""Counts are turned into rates, and into the figures that every summary has."""

from collections import Counter
from collections.abc import Callable, Iterable
from math import sqrt
from typing import Any

from rulebound.checks.counts import HIT, MISS, Count
from rulebound.checks.findings import SEVERITIES, VERDICTS

Z = 1.959963984540054
"""This is the 97.5th centile of the normal distribution."""


def rate(k: float, n: int) -> dict[str, Any]:
    """Gives a proportion with its 95% Wilson interval. With nothing to count, it is null."""
    if not n:
        return {"k": 0, "n": 0, "rate": None, "ci": None}
    centre, spread = k + Z**2 / 2, Z * sqrt(k * (n - k) / n + Z**2 / 4)
    bounds = [round(min(1.0, max(0.0, (centre + sign * spread) / (n + Z**2))), 6) for sign in (-1, 1)]
    return {"k": k, "n": n, "rate": k / n, "ci": bounds}


def share(
    counts: Counter[Count], name: str, keep: Callable[[Count], bool] = lambda _: True
) -> dict[str, Any]:
    """Gives the share of hits among the counts with this name."""
    found = [(key[-1], n) for key, n in counts.items() if key[0] == name and keep(key)]
    return rate(sum(n for kind, n in found if kind == HIT), sum(n for _, n in found))


def split(counts: Counter[Count], name: str, position: int, groups: Iterable[str] = ()) -> dict[str, Any]:
    """Gives the share of hits for each word that the counts with this name have at this position."""

    def of(group: str) -> dict[str, Any]:
        return share(counts, name, lambda key: key[position] == group)

    return {
        group: of(group) for group in groups or sorted({key[position] for key in counts if key[0] == name})
    }


def summarise(counts: Counter[Count], has_sources: bool = False) -> dict[str, Any]:
    counts = +counts
    verdicts = {name: counts["verdict", name] for name in VERDICTS if counts["verdict", name]}
    car, complete, end_to_end = (share(counts, name) for name in ("car", "complete_atomic", "end_to_end"))
    independent = car["rate"] ** (car["n"] / complete["n"]) if car["n"] else None
    undetermined = sum(n for key, n in counts.items() if key[0] == "lf" and key[-1] == "undetermined")
    codes = dict.fromkeys([*SEVERITIES, *sorted(key[1] for key in counts if key[0] == "finding")])
    sound = sorted({key[0] for key in counts if key[0].startswith("sound_")})
    summary: dict[str, Any] = {
        "records": sum(verdicts.values()),
        "verdicts": verdicts,
        "by_override": counts["by_override",],
        "findings": {code: counts["finding", code] for code in codes if counts["finding", code]},
        "left_out": {key[1]: n for key, n in sorted(counts.items()) if key[0] == "left_out"},
        "metrics": {
            "car": car
            | split(counts, "car", 3, ("pruning", "activation"))
            | {"domains": split(counts, "car", 1), "questions": split(counts, "car", 2)},
            "lf": share(counts, "lf") | {"undetermined": undetermined, "domains": split(counts, "lf", 1)},
            "vr": share(counts, "vr") | {kind: counts["vr", kind] for kind in ("escalated", "undetermined")},
            "vr_derived": share(counts, "vr_derived"),
            "complete_atomic": complete | {"if_independent": independent},
            "complete_domain": share(counts, "complete_domain"),
            "end_to_end": end_to_end,
            "end_to_end_with_unreadable": rate(
                end_to_end["k"], end_to_end["n"] + verdicts.get("unreadable", 0) if end_to_end["n"] else 0
            ),
            **{name: share(counts, name) for name in sound},
        },
    }
    if models := {key[1]: n for key, n in sorted(counts.items()) if key[0] == "model"}:
        summary["models"] = models
    summary |= {name: counts[name,] for name in ("model_checked", "signed_departures") if counts[name,]}
    if has_sources:
        missed = {
            "altered": counts["quotes", "altered", MISS],
            "not_found": counts["quotes", "not-found", MISS],
        }
        summary["metrics"]["quotes_found"] = share(counts, "quotes") | missed
    return summary
