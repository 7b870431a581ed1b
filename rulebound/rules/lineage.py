"""Follows `extends` from a pack to every file that it builds on."""

import os

from rulebound.errors import PackError
from rulebound.rules import sources
from rulebound.rules.diagnostics import Fault, Faults
from rulebound.rules.parse import parse
from rulebound.rules.sources import Source
from rulebound.rules.statements import Header, Parsed

MAX_DEPTH = 64


def read_lineage(source: Source, faults: Faults) -> list[Parsed]:
    """Returns each pack after those that it extends. One that is reached twice is read once."""
    reader = _Reader(faults)
    reader.read(source, ())
    if not reader.is_whole:
        # Whatever the missing pack declares would be reported as unknown.
        faults.stop()
    return reader.lineage


class _Reader:
    def __init__(self, faults: Faults) -> None:
        self.faults = faults
        self.lineage: list[Parsed] = []
        self.paths: list[str] = []
        self.is_whole = True

    def read(self, source: Source, below: tuple[str, ...]) -> None:
        """`below` has the paths of the packs that extend this one."""
        self.faults.files[source.name] = source.text
        beside = ""
        if source.is_file:
            beside, below = source.name, (*below, source.name)
            self.paths.append(source.name)
        parsed = parse(source.text, source.name, self.faults)
        if parsed is None:
            self.is_whole = False
            return
        for name in parsed.header.extends:
            try:
                if source.kept is None:
                    self.follow(parsed.header, name, beside, below)
                else:
                    self.follow_kept(parsed.header, name, source.kept, below)
            except Fault as fault:
                self.faults.add(fault)
                self.is_whole = False
        self.lineage.append(parsed)

    def follow_kept(
        self, header: Header, name: str, kept: tuple[Source, ...], below: tuple[str, ...]
    ) -> None:
        """Each kept text stands after those that it extends, and goes by its file's name without the folder."""
        stem = os.path.basename(name).removesuffix(".dl")
        alike = [n for n, each in enumerate(kept[:MAX_DEPTH]) if each.name.removesuffix(".dl") == stem]
        if alike and name not in sources.shipped():
            # Two of them may have had one name, in different folders.
            n = alike[-1]
            if (path := f"{n + 1}/{kept[n].name}") not in self.faults.files:
                self.read(Source(path, kept[n].text, is_file=False, kept=kept[:n]), below)
        elif stem in sources.shipped():
            self.follow(header, stem, "", below)
        else:
            raise Fault(
                header.place, f'cannot find "{name}"', "It is neither shipped nor kept with this pack."
            )

    def follow(self, header: Header, name: str, beside: str, below: tuple[str, ...]) -> None:
        try:
            path = sources.locate(name, beside)
        except PackError as error:
            raise Fault(header.place, f'cannot find "{name}"', str(error)) from None
        if any(os.path.samefile(path, each) for each in below):
            raise Fault(header.place, "packs extend each other in a circle", "Remove one `extends`.")
        if any(os.path.samefile(path, each) for each in self.paths):
            return
        if len(below) >= MAX_DEPTH:
            raise Fault(
                header.place, f"packs extend each other more than {MAX_DEPTH} deep", "Merge some of them."
            )
        if path in self.faults.files:
            # A pack from text goes by this file's name, so the file needs another spelling.
            path = os.path.join(os.path.dirname(path), os.curdir, os.path.basename(path))
        try:
            text = sources.read(path)
        except PackError as error:
            raise Fault(header.place, f'cannot read "{name}"', str(error)) from None
        self.read(Source(path, text), below)
