"""A catalogue holds the packs that a run may read its records with, and the user's map."""

from collections.abc import Callable
from copy import copy
from functools import cache, cached_property, lru_cache, partial
from os.path import basename
from typing import TYPE_CHECKING

from rulebound.errors import InputError, PackError
from rulebound.readers.names.maps import NO_MAP, GivenMap, Map, load_map
from rulebound.readers.names.vocabulary import Vocabulary
from rulebound.records import INVALID, LoadedPack, loaded_pack
from rulebound.records.spellings import Spellings
from rulebound.rules.sources import DEFAULT, Source, names, own_files, shipped
from rulebound.rules.tree import ASSESSMENT, GRAPH, Pack
from rulebound.solver.cache import compiled_text, outline
from rulebound.solver.soundness import require_sound
from rulebound.wording import excerpt

if TYPE_CHECKING:
    from rulebound.readers.documents.grid import Grid
    from rulebound.readers.ledger import Ledger


@lru_cache(maxsize=64)
def _loaded(rules: LoadedPack, map_: Map) -> Vocabulary:
    if rules.pack.kind == GRAPH:
        raise PackError(
            f'The pack "{rules.pack.name}" checks no records. Make a pack that extends both it and "claim" or "qa".'
        )
    require_sound(rules.compiled)
    return Vocabulary(rules.reference, rules.pack, lambda: rules, map_)


@lru_cache(maxsize=256)
def _outlined(name: str, map_: Map) -> Vocabulary:
    return Vocabulary(name, outline(name), partial(loaded_pack, name), map_)


def instruments() -> list[str]:
    """Lists the shipped packs that a file's layout can point to. A score or a review's own rule must be named."""
    packs = {name: outline(name) for name in shipped() if outline(name).kind == ASSESSMENT}
    is_known = {name: "title" in each.headers or not each.numbers for name, each in packs.items()}
    return [name for name, each in packs.items() if is_known[name] and not each.is_protocol]


@cache
def with_designs() -> list[Vocabulary]:
    return [_outlined(name, NO_MAP) for name in instruments() if "design" in outline(name).headers]


@lru_cache(maxsize=64)
def _under_protocol(protocol: Vocabulary, variant: str) -> Vocabulary | None:
    """Gives the variant with a review's own overall rule, or None if that rule cannot be said of it."""
    name, files = f"{protocol.pack.name}+{variant}", protocol.pack.files
    kept = tuple(Source(*each, is_file=False) for each in own_files(files))
    text = f'format {protocol.pack.format}. pack "{name}" extends "{variant}", "{basename(list(files)[-1])}".'
    try:
        # A record keeps the review's pack as its own, which leads back here when it is read again.
        return _loaded(LoadedPack(protocol.name, compiled_text(text, kept=kept)), protocol.map)
    except PackError:
        return None


def record_packs() -> list[str]:
    """Lists the packs that check records of any kind, and that can be asked for by name."""
    return [name for name in names() if name not in shipped() or outline(name).kind != GRAPH]


class Catalogue:
    def __init__(
        self, rules: str | LoadedPack | None = None, reads_packs: bool = True, map: GivenMap = None
    ) -> None:
        """Unless it `reads_packs`, a record may name a shipped pack, but no file."""
        self.reads_packs, self.map = reads_packs, load_map(map)
        rules = rules or self.map.rules
        self.is_forced = bool(rules)
        self.default = _loaded(loaded_pack(rules or DEFAULT), self.map)
        self._named = {self.default.name: self.default}
        self.keeps_tables = False
        """A report that copies the tables needs each one whole, so they are not streamed."""
        self.observer: Callable[[Ledger | Grid], None] | None = None
        """It is shown each ledger before that is closed, and also each ledger or grid that no pack explains."""
        if not self.map.is_empty:
            _require_fitting(self.map, [each.pack for each in self.candidates])

    @property
    def takes_shortcuts(self) -> bool:
        """A shortcut knows only rulebound's own layout and enums, and shows nobody a ledger."""
        return self.default.pack.is_tabular and self.map.is_empty and self.observer is None

    @property
    def files(self) -> list[str]:
        """Lists the files of the pack and of the map."""
        return [*self.default.pack.files, *filter(None, [self.map.file])]

    def show(self, seen: "Ledger | Grid") -> None:
        if self.observer:
            self.observer(seen)

    def fixed(self, vocabulary: Vocabulary) -> "Catalogue":
        """Gives a catalogue that reads everything with this one pack."""
        if self.is_forced and vocabulary is self.default:
            return self
        fixed = copy(self)
        fixed.default, fixed.is_forced = vocabulary, True
        fixed.candidates = fixed.roots = [vocabulary]
        return fixed

    def named(self, name: str) -> Vocabulary:
        if name not in self._named:
            self._named[name] = _loaded(loaded_pack(name), self.map)
        return self._named[name]

    @cached_property
    def candidates(self) -> list[Vocabulary]:
        """Lists the packs that an assessment may be meant for, the default first. None of them is compiled for that."""
        others = [] if self.is_forced else [name for name in instruments() if name != DEFAULT]
        return [self.default, *(_outlined(name, self.map) for name in others)]

    @cached_property
    def roots(self) -> list[Vocabulary]:
        """Lists one pack for each instrument. Those with no questions come early, since they are quick to try."""
        others = (each for each in self.candidates[1:] if len(each.pack.lineage) == 1)
        return [self.default, *sorted(others, key=lambda each: bool(each.pack.questions))]

    def variants(self, chosen: Vocabulary) -> list[Vocabulary]:
        """Lists the packs of one instrument, the root first."""
        root = chosen.pack.lineage[0]
        if chosen.pack.is_protocol:
            names = [name for name in instruments() if name != root == outline(name).lineage[0]]
            return [chosen, *filter(None, (_under_protocol(chosen, name) for name in names))]
        return [each for each in self.candidates if each.pack.lineage[0] == root] or [chosen]


def _require_fitting(map_: Map, packs: list[Pack]) -> None:
    map_.require_known(packs)
    readers = [(Spellings(pack), pack.subjects) for pack in packs] if map_.values else []
    for _, text, target in map_.values:
        if all(each.meaning(id_, target) == INVALID for each, subjects in readers for id_ in subjects):
            values = dict.fromkeys(value for each in packs[0].subjects.values() for value in each.values)
            raise InputError(
                f'{map_.name}: "{excerpt(text)}" cannot stand for "{excerpt(target)}".'
                f' {packs[0].name} has {", ".join(values)}; "" is a blank.'
            )
