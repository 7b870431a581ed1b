"""`audit --plots` writes each figure as SVG, PNG and PDF."""

import os
from argparse import Namespace
from typing import Any

from rulebound.audits.overview import Overview
from rulebound.cli import output
from rulebound.reports.judgement_plots import Look
from rulebound.reports.plots import ENCODERS, all_plots

_EARLIER_NAMES = {"levels": "funnel"}
"""Scripts that were written for an earlier release look for the SVG and the PNG under these names."""


def write_figures(report: dict[str, Any], overview: Overview, args: Namespace, protected: list[str]) -> None:
    look = Look(args.colours or Look().colours, not args.no_marks)
    found, notice = all_plots(report, overview, look)
    if notice:
        output.aside(output.lines([notice]))
    os.makedirs(args.plots, exist_ok=True)
    for suffix, encode in ENCODERS.items():
        for plot in found:
            data = encode(plot)
            for name in filter(None, (plot.name, suffix != ".pdf" and _EARLIER_NAMES.get(plot.name))):
                output.write([data], os.path.join(args.plots, f"{name}{suffix}"), protected, suffix)
