"""Stated judgements are drawn as bars and as traffic lights. Each has its own sign, so that colour is never needed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rulebound.audits.overview import Light
from rulebound.records import BLANK, INVALID
from rulebound.reports.judgements import Columns, label, long_heading, tiers
from rulebound.reports.svg import INK, LINE, MUTED, WIDTH, Drawing, box, lines_of, safe, text, width_of
from rulebound.rules.tree import NA, OVERALL, Subject
from rulebound.wording import excerpt

COLOURS = {
    "colourblind": ("#56b4e9", "#f0e442", "#e69f00", "#b84500"),
    "cochrane": ("#02c100", "#e2df07", "#bf0000", "#820000"),
}
"""These run from best to worst. The first are from the Okabe-Ito set."""
_DOT = "M0 0v.1"
_SIGNS = ("M-5 0h10M0-5v10", "M-5 0h10", "M0-5v6M0 5v.1", "M-4-4l8 8M4-4l-8 8")
_ROW, _NAMES, _PAGE = 26, 200, 680
"""The last is the height of the rows that fit on a page."""
Shares = Mapping[tuple[str, str], float]
"""It has an amount for each pair of a domain and a judgement."""


class Look(NamedTuple):
    colours: str = "colourblind"
    has_marks: bool = True


class Style(NamedTuple):
    fill: str
    ink: str
    sign: str
    """This is an SVG path."""


_BLANK = Style("#c9ced6", INK, _DOT)
_UNKNOWN = Style("#6b7480", "#fff", "M-3-3a3 3 0 1 1 3 3v1M0 5v.1")
_ABSENT = Style("#f3f4f6", MUTED, "M3-4l-6 8")
_UNRANKED = (
    Style("#cbb8e6", INK, "M0-5l5 9h-10z"),
    Style("#9fd6cf", INK, "M-4-4h8v8h-8z"),
    Style("#e3c9a8", INK, "M0-5l5 5-5 5-5-5z"),
    Style("#e8b7d4", INK, "M0 5l5-9h-10z"),
    Style("#b5c4e8", INK, "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"),
    Style("#cfd9a5", INK, "M-3-5v10M3-5v10"),
)
"""The values of an enum with no order are neither good nor bad."""


def _light(x: float, y: float, style: Style, title: str = "") -> str:
    fill, ink, sign = style
    tip = f"<title>{safe(title)}</title>" if title else ""
    stroke = f'stroke="{ink}" stroke-width="{4 if sign == _DOT else 2}" stroke-linecap="round" fill="none"'
    return f'<g transform="translate({x:.0f} {y:.0f})">{tip}<circle r="10" fill="{fill}"/><path d="{sign}" {stroke}/></g>'


def _heading(subject: Subject) -> str:
    return "Overall" if subject.id == OVERALL else subject.id


class Painter:
    def __init__(self, found: Columns, look: Look) -> None:
        self.pack, self.subjects, self.look = found.pack, found.subjects, look
        # One legend serves all the domains, so values of different enums must look different.
        unranked = (value for each in self.subjects.values() if not each.ranks for value in each.values)
        self._unranked = list(dict.fromkeys(unranked))

    def bars(self, drawing: Drawing, counts: Shares, weights: Shares | None) -> None:
        span = drawing.width - 16
        for id_, each in self.subjects.items():
            values = [value for value in (*each.values, BLANK, INVALID, NA) if counts.get((id_, value))]
            amounts = {value: (weights or counts).get((id_, value), 0) for value in values}
            drawing.write(
                long_heading(each),
                bold=id_ == OVERALL,
                beside=f"n = {sum(counts[id_, one] for one in values):,.0f}",
            )
            x, y = 8.0, drawing.y + 2
            for value in filter(amounts.get, values):
                share, style = amounts[value] / sum(amounts.values()), self.style(each, value)
                drawing.parts.append(
                    box(x, y, span * share, 22, style.fill, f"{self.label(each, value)}: {share:.1%}")
                )
                if span * share > 22:
                    drawing.parts.append(_light(x + 11, y + 11, style))
                if span * share > 60:
                    drawing.parts.append(text(x + 23, y + 11, f"{share:.0%}", fill=style.ink))
                x += span * share
            drawing.y += 30
        drawing.axis()

    def new_drawing(self, lights: Sequence[Light]) -> Drawing:
        return Drawing(max(WIDTH, max(self._centres(lights).values()) + 32))

    def rows(self, drawing: Drawing, lights: Sequence[Light], names_as_in: Sequence[Light]) -> None:
        centres, left = self._centres(names_as_in), self._margin(names_as_in)
        for id_, x in centres.items():
            drawing.parts.append(text(x, drawing.y + 8, _heading(self.subjects[id_]), "middle", bold=True))
        drawing.y += 22
        for light in lights:
            lines = _name(light)
            height = _height(lines)
            y = drawing.y + height / 2
            for n, line in enumerate(lines):
                drawing.parts.append(text(left - 4, y + (n - (len(lines) - 1) / 2) * LINE, line, "end"))
            for id_, x in centres.items():
                each, value = self.subjects[id_], light.values.get(id_, NA)
                drawing.parts.append(
                    _light(x, y, self.style(each, value), f"{id_}: {self.label(each, value)}")
                )
                if self.look.has_marks and id_ in light.faulty:
                    place = f'x="{x - 12:.0f}" y="{y - 12:.0f}" width="24" height="24" rx="3"'
                    drawing.parts.append(f'<rect {place} fill="none" stroke="{INK}" stroke-width="1.5"/>')
            drawing.y += height
        drawing.y += 8

    def legend(self, drawing: Drawing, used: Iterable[tuple[str, str]]) -> None:
        pairs = set(used)
        entries = dict.fromkeys(
            (self.label(each, value), self.style(each, value))
            for id_, each in self.subjects.items()
            for value in (*each.values, BLANK, INVALID, NA)
            if (id_, value) in pairs or value in each.values
        )
        x = 18.0
        for name, style in entries:
            if x + width_of(name) + 16 > drawing.width:
                x, drawing.y = 18, drawing.y + _ROW
            drawing.parts += [_light(x, drawing.y + 12, style), text(x + 15, drawing.y + 12, name)]
            x += width_of(name) + 36
        drawing.y += _ROW + 4

    def key(self, drawing: Drawing) -> None:
        for id_, each in self.subjects.items():
            if id_ != OVERALL and each.description:
                drawing.write(f"{id_}: {each.description}", MUTED)

    def marks(self, drawing: Drawing, lights: Sequence[Light]) -> None:
        if self.look.has_marks and any(each.faulty & self.subjects.keys() for each in lights):
            drawing.write("A frame marks a judgement that breaks the rules.", MUTED)

    def used(self, lights: Sequence[Light]) -> set[tuple[str, str]]:
        return {(id_, light.values.get(id_, NA)) for light in lights for id_ in self.subjects}

    def pages(self, lights: Sequence[Light]) -> list[list[Light]]:
        room, pages = 0.0, list[list[Light]]()
        for light in lights:
            if (height := _height(_name(light))) > room:
                # Each page repeats the key, which takes a line for each domain.
                room = _PAGE - LINE * max(0, len(self.subjects) - 6)
                pages.append([])
            pages[-1].append(light)
            room -= height
        return pages

    def _margin(self, lights: Sequence[Light]) -> float:
        return min(_NAMES, max((width_of(each.id[:40]) for each in lights), default=0) + 12)

    def _centres(self, lights: Sequence[Light]) -> dict[str, float]:
        x, centres = self._margin(lights), {}
        for id_, each in self.subjects.items():
            step = max(28, width_of(_heading(each)) + 6)
            centres[id_], x = x + step / 2, x + step
        return centres

    def label(self, subject: Subject, value: str) -> str:
        return "Not judged" if value in (BLANK, INVALID) else label(self.pack, subject, value)

    def style(self, subject: Subject, value: str) -> Style:
        if not subject.ranks and value in subject.values:
            turn, place = divmod(self._unranked.index(value), len(_UNRANKED))
            return _UNRANKED[place]._replace(fill=_UNRANKED[(place + turn) % len(_UNRANKED)].fill)
        ranked = tiers(subject)
        rank = next((rank for rank, tier in enumerate(ranked) if value in tier), None)
        if rank is None:
            return _BLANK if value in (BLANK, INVALID) else _UNKNOWN if value in subject.values else _ABSENT
        level = 0 if rank == 0 else 3 if rank == len(ranked) - 1 else min(rank, 2)
        # Cochrane's darkest red is only for a fourth level.
        shade = min(level, 2) if self.look.colours == "cochrane" and len(ranked) < 4 else level
        is_dark = shade == 3 or (shade == 2 and self.look.colours == "cochrane")
        return Style(COLOURS[self.look.colours][shade], "#fff" if is_dark else INK, _SIGNS[level])


def _name(light: Light) -> list[str]:
    return lines_of(excerpt(light.id, 300), _NAMES - 12)


def _height(lines: Sequence[str]) -> float:
    return max(_ROW, len(lines) * LINE + 6)
