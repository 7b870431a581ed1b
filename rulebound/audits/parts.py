"""An audit in parts. Each part gives counts that add up, so the report equals that of one process."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import msgspec

from rulebound import __version__
from rulebound.audits.findings import Result
from rulebound.audits.readers import locations
from rulebound.audits.readers.catalogue import Catalogue, graph_source
from rulebound.audits.readers.files import Input, Inputs
from rulebound.audits.readers.pieces import Piece, count_lines, pieces_of, read_piece
from rulebound.audits.records import Notice
from rulebound.audits.run import Audit, Counts
from rulebound.errors import RuleboundError
from rulebound.solver.cache import compiled

PART_BYTES, SUMMARY_PART_BYTES = 16 << 20, 512 << 20
"""A part's results are held in memory, unless only counts are wanted."""
_SMALLEST = 1 << 16


class Pool(NamedTuple):
    size: int
    map: Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


class Job(NamedTuple):
    """All that a worker needs to make the same audit."""

    rules: str | None = None
    profile: str = "official"
    ontologies: Any = None
    source: str | None = None
    by: str | None = None
    summary: bool = False

    def audit(self, graph: Callable[[], Any] | None = None) -> Audit:
        catalogue = Catalogue(self.rules, graph or graph_source(self.ontologies))
        if not (self.source or self.by):
            return Audit(catalogue, self.profile)
        from rulebound.audits.full import FullAudit
        from rulebound.audits.sources.files import Sources

        return FullAudit(catalogue, self.profile, Sources(self.source) if self.source else None, self.by)

    def stamp(self) -> tuple[str, str]:
        return __version__, compiled(self.rules).digest if self.rules else ""


class Done(NamedTuple):
    results: bytes
    """As JSON Lines."""
    counts: Counts
    notices: Counter[Notice]
    failures: list[str]
    size: int


def run_part(job: Job, stamp: tuple[str, str], is_alone: bool, part: list[Piece]) -> Done:
    if job.stamp() != stamp:
        raise RuleboundError("A worker has another version of rulebound, or of the pack.")
    audit, inputs, notices = job.audit(), Inputs([]), Counter[Notice]()
    audit.passed_on = notices
    items = (
        item
        for piece in part
        for item in inputs.guarded(piece.input, is_alone, read_piece(piece, audit.catalogue))
    )
    results, encode = audit.results(items, wanted=not job.summary), msgspec.json.Encoder().encode
    # The first result of a summary says why, if nothing could be audited.
    kept = [encode(each) + b"\n" for number, each in enumerate(results) if not (job.summary and number)]
    return Done(b"".join(kept), audit.exported(), notices, inputs.failures, sum(piece.size for piece in part))


def in_parts(job: Job, audit: Audit, inputs: Inputs, pool: Pool) -> Iterator[bytes]:
    """The results as JSON Lines, in input order. The counts go to `audit`."""
    for notice in inputs.notices:
        audit.notice(notice)
    most = SUMMARY_PART_BYTES if job.summary else PART_BYTES
    total = sum(locations.size(each.path) or 0 for each in inputs.files)
    size = max(_SMALLEST, min(most, -(-total // pool.size)))
    pieces = [piece for each in inputs.files for piece in pieces_of(_located(each), size)]
    if not job.summary:
        pieces = _numbered(pieces, pool)
    for done in pool.map(
        partial(run_part, job, job.stamp(), len(inputs.files) == 1), _gathered(pieces, size)
    ):
        audit.absorb(done.counts)
        for notice, times in done.notices.items():
            audit.notice(notice, times)
        inputs.failures += done.failures
        inputs.advance(done.size)
        yield done.results


def decoded_results(blocks: Iterable[bytes]) -> Iterator[Result]:
    decoder = msgspec.json.Decoder(Result)
    return (result for block in blocks for result in decoder.decode_lines(block))


def _located(given: Input) -> Input:
    """A worker may run in another folder."""
    return given._replace(path=given.path if locations.is_url(given.path) else os.path.abspath(given.path))


def _numbered(pieces: list[Piece], pool: Pool) -> list[Piece]:
    """A result names its line, so the lines before each piece are counted first."""
    later = [n for n, piece in enumerate(pieces) if piece.kind == "lines" and piece.start]
    for n, lines in zip(later, pool.map(count_lines, [pieces[n - 1] for n in later]), strict=True):
        pieces[n] = pieces[n]._replace(first=pieces[n - 1].first + lines)
    return pieces


def _gathered(pieces: list[Piece], size: int) -> Iterator[list[Piece]]:
    """Small files share a part."""
    part: list[Piece] = []
    room = size
    for piece in pieces:
        if part and piece.size > room:
            yield part
            part, room = [], size
        part.append(piece)
        room -= piece.size
    yield part
