"""An audit's plots are put together here, and are turned from SVG into PNG and PDF."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rulebound.audits.overview import MAX_LIGHTS, Light, Overview, light_of
from rulebound.extras import require
from rulebound.records import LoadedPack
from rulebound.reports.judgement_plots import Look, Painter, Shares
from rulebound.reports.judgements import Columns, columns
from rulebound.reports.outcomes import Outcome, named_outcomes
from rulebound.reports.rate_plots import heat_map, levels
from rulebound.reports.results import review_results
from rulebound.reports.svg import MUTED, Drawing, Plot
from rulebound.wording import excerpt

MAX_OUTCOMES = 200
_BESIDE_BARS = 14
"""This many traffic lights fit on a page together with the bars."""


def plots(report: dict[str, Any], overview: Overview, look: Look) -> list[Plot]:
    found = [*levels(report["summary"]), *heat_map(report)]
    instruments = _coloured(list(overview.records))
    for number, each in enumerate(instruments, 1):
        packs = [rules for rules in overview.records if rules.pack.lineage[0] == each.pack.lineage[0]]
        painter, suffix = Painter(each, look), f"-{number}" if len(instruments) > 1 else ""
        for plot in (_bars(painter, packs, overview), *_traffic_light(painter, packs, overview)):
            found.append(plot._replace(name=plot.name + suffix))
    return found


def all_plots(report: dict[str, Any], overview: Overview, look: Look) -> tuple[list[Plot], str]:
    """Adds a figure for each outcome, and a notice if some have none."""
    outcomes = named_outcomes(review_results(overview))
    notice = f"The first {MAX_OUTCOMES} of {len(outcomes):,} outcomes have a figure."
    found = [*plots(report, overview, look), *outcome_plots(outcomes, look)]
    return found, notice if len(outcomes) > MAX_OUTCOMES else ""


def outcome_plots(outcomes: Sequence[Outcome], look: Look) -> Iterator[Plot]:
    """Each has the traffic lights of one outcome's studies, and the bars below them."""
    for number, outcome in enumerate(outcomes[:MAX_OUTCOMES], 1):
        (found,) = _coloured([each.record.rules for each in outcome.results])
        painter, weights = Painter(found, look), defaultdict[tuple[str, str], float](float)
        lights = [light_of(each.record, each.findings)._replace(id=each.name) for each in outcome.results]
        for each in outcome.results:
            for pair in each.record.stated.items():
                weights[pair] += each.record.weight or 0
        is_weighted = outcome.remaining.weight is not None
        counts = Counter(pair for each in lights for pair in each.values.items())
        yield _of_outcome(number, outcome.name, painter, lights, counts, weights if is_weighted else None)


def png(svg: str) -> bytes:
    require("plots", "Drawing PNG", "resvg_py")
    from resvg_py import svg_to_bytes

    return bytes(svg_to_bytes(svg_string=svg, zoom=3, background="#ffffff"))


def pdf(plot: Plot) -> bytes:
    require("plots", "Drawing PDF", "vl_convert")
    import pypdfium2
    from vl_convert import svg_to_pdf

    whole, buffer = pypdfium2.PdfDocument.new(), io.BytesIO()
    for page in plot.pages or (plot.svg,):
        whole.import_pages(pypdfium2.PdfDocument(svg_to_pdf(page)))
    whole.save(buffer)
    return buffer.getvalue()


ENCODERS: dict[str, Callable[[Plot], bytes]] = {
    ".svg": lambda plot: plot.svg.encode(),
    ".png": lambda plot: png(plot.svg),
    ".pdf": pdf,
}


def _coloured(packs: Sequence[LoadedPack]) -> list[Columns]:
    """A traffic light has no colour for a number."""
    found = (
        Columns(pack, {id_: each for id_, each in judged.items() if each.values})
        for pack, judged in columns(packs)
    )
    return [each for each in found if each.subjects]


def _bars(painter: Painter, packs: list[LoadedPack], overview: Overview) -> Plot:
    counts, weights = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for rules in packs:
        counts.update(overview.counts[rules])
        weights.update(overview.weights[rules])
    is_weighted = overview.unweighted.isdisjoint(packs) and bool(weights)
    drawing = Drawing()
    painter.bars(drawing, counts, weights if is_weighted else None)
    painter.legend(drawing, counts)
    drawing.write(_basis(is_weighted), MUTED)
    title = f"Stated judgements by domain ({painter.pack.lineage[0]})"
    return Plot("bars", title, "", drawing.svg(title))


def _basis(is_weighted: bool) -> str:
    return "Bars show the share of the weight." if is_weighted else "Bars show the share of the results."


def _traffic_light(painter: Painter, packs: list[LoadedPack], overview: Overview) -> Iterator[Plot]:
    lights = [each for each in overview.lights if each.rules in packs]
    total = sum(overview.records[rules] for rules in packs)
    title = f"Stated judgements by result ({painter.pack.lineage[0]})"

    def drawn(rows: Sequence[Light]) -> str:
        drawing = painter.new_drawing(lights)
        painter.rows(drawing, rows, lights)
        painter.legend(drawing, painter.used(rows))
        painter.key(drawing)
        painter.marks(drawing, rows)
        if total > len(lights):
            drawing.write(f"The figure has the first {len(lights):,} of {total:,} results.", MUTED)
        return drawing.svg(title)

    if lights:
        yield Plot("traffic-light", title, "", drawn(lights), tuple(map(drawn, painter.pages(lights))))


def _of_outcome(
    number: int, name: str, painter: Painter, lights: list[Light], counts: Shares, weights: Shares | None
) -> Plot:
    lights = lights[:MAX_LIGHTS]

    def drawn(rows: Sequence[Light], has_bars: bool) -> str:
        drawing = painter.new_drawing(lights)
        drawing.write(excerpt(name, 300), bold=True)
        if rows:
            painter.rows(drawing, rows, lights)
        if has_bars:
            painter.bars(drawing, counts, weights)
        painter.legend(drawing, painter.used(lights))
        if has_bars:
            drawing.write(_basis(bool(weights)), MUTED)
        else:
            painter.key(drawing)
        painter.marks(drawing, rows)
        return drawing.svg(name)

    pages = (
        []
        if len(lights) <= _BESIDE_BARS
        else [*(drawn(each, False) for each in painter.pages(lights)), drawn([], True)]
    )
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    return Plot(f"outcome-{number}-{slug}".rstrip("-"), name, "", drawn(lights, True), tuple(pages))
