"""A source holds the text of a report, knows where each part of it stands, and numbers its sentences."""

import re
import threading
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from rulebound.evidence.tokens import Tokens

_CHUNK = 1500
_PLAIN_END = re.compile(r"(?<=[a-z]{4}[.?!])\s+(?=[A-Z])")
_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])|[\ufffe\u00ad\x02]\s*")


class Block(NamedTuple):
    text: str
    place: str
    """This is a page or a section, such as "page 3" or "Methods"."""
    continues: bool = False
    """It may go on with the last block's sentence, as a new page does."""
    resumes: int = 0
    """It goes on with the paragraph that stands this many blocks before it."""


class Sentence(NamedTuple):
    number: int
    text: str
    place: str
    start: int


class Stretch(NamedTuple):
    """This is a part of a source's text, between two offsets."""

    start: int
    end: int


def flowed(text: str) -> str:
    """Returns text as people read it, without the line breaks of the page."""
    return " ".join(_BROKEN_WORD.sub("", text).split())


class Source:
    def __init__(self, name: str, blocks: Iterable[Block], notice: str = "") -> None:
        self.name = name
        self.notice = notice
        """This is empty, unless the user should be told how the file was decoded."""
        self.starts: list[int] = []
        self.places: list[str] = []
        self.seams: list[Stretch] = []
        """Each is a figure or a table that interrupts a paragraph."""
        self.as_released: Callable[[], Source] = lambda: self
        """This gives the source as the release read it, which its run logs need."""
        parts, size = [], 0
        for block in blocks:
            if text := block.text.strip():
                parts.append(("\n" if block.continues else "\n\n") + text)
                if 1 < block.resumes <= len(self.starts):
                    self.seams.append(Stretch(self.starts[1 - block.resumes], size))
                self.starts.append(size)
                self.places.append(block.place)
                size += len(parts[-1])
        self.text = "".join(parts)
        self._numbered: list[Stretch] = []
        self._unnumbered, self._lock = self._sentence_stretches(), threading.Lock()

    def place(self, offset: int) -> str:
        return self.places[max(0, bisect_right(self.starts, offset) - 1)]

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.text)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [
            Sentence(n, flowed(self.text[start:end]), self.place(start), start)
            for n, (start, end) in enumerate(self._numbered_up_to(len(self.text)))
        ]

    def paragraphs(self, most: int) -> list[list[Sentence]]:
        """Returns the first sentences, grouped by the paragraph or page in which each starts."""
        by_block = groupby(self.sentences[:most], lambda each: bisect_right(self.starts, each.start))
        return [list(sentences) for _, sentences in by_block]

    def sentences_in(self, start: int, end: int) -> list[int]:
        """Returns the numbers of the sentences that the text between two offsets touches."""
        numbered = self._numbered_up_to(end)
        first, last = (bisect_right(numbered, at, key=lambda each: each.start) - 1 for at in (start, end - 1))
        return list(range(max(first, 0), last + 1))

    def _numbered_up_to(self, offset: int) -> list[Stretch]:
        """Splitting is slow, so it goes no further than is asked."""
        with self._lock:
            while not self._numbered or self._numbered[-1].end < offset:
                if (sentence := next(self._unnumbered, None)) is None:
                    break
                self._numbered.append(sentence)
        return self._numbered

    def _sentence_stretches(self) -> Iterator[Stretch]:
        with warnings.catch_warnings():
            # Its patterns have escapes that Python warns of as it compiles them.
            warnings.simplefilter("ignore")
            import pysbd

        segmenter = pysbd.Segmenter(language="en", clean=False)
        cuts_of = lru_cache(maxsize=256)(partial(_cuts, segmenter))
        for start, end in self._chunks():
            cuts = cuts_of(re.sub(r"\s", " ", self.text[start:end]))
            for first, last in pairwise(cuts):
                yield Stretch(start + first, start + last)

    def _chunks(self) -> Iterator[Stretch]:
        """Yields the paragraphs. Long ones are cut at a plain full stop, because pysbd takes quadratic time."""
        for paragraph in re.finditer(r"\S(?:[^\n]++|\n(?!\n))*+", self.text):
            start, end = paragraph.span()
            while end - start > 2 * _CHUNK:
                cut = _PLAIN_END.search(self.text, start + _CHUNK // 2, start + 2 * _CHUNK)
                after_space = self.text.rfind(" ", start, start + _CHUNK) + 1
                stop = cut.end() if cut else max(after_space, start + _CHUNK // 2)
                yield Stretch(start, stop)
                start = stop
            yield Stretch(start, end)


def _cuts(segmenter: Any, chunk: str) -> list[int]:
    """Returns the offsets at which the sentences start, and then the length of the chunk."""
    if not re.search(r"[.?!]\S* +\S", chunk):
        return [0, len(chunk)]
    cuts, at = [0], 0
    # Only its cuts are taken: pysbd may alter or drop text, and none may be lost.
    for piece in segmenter.segment(chunk):
        found = chunk.find(piece.strip(), at)
        if found < 0:
            continue
        if chunk[cuts[-1] : found].strip():
            cuts.append(found)
        at = found + len(piece.strip())
    return [*cuts, len(chunk)]
