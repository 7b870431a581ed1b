"""A review names a shipped pack, and keeps the text of any other, so that it opens on another machine."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from rulebound.errors import PackError
from rulebound.records import LoadedPack, loaded_pack
from rulebound.review.file import ReviewFile
from rulebound.review.format import PACK, StoredPack
from rulebound.review.log import Said, Step, insert
from rulebound.rules.sources import Source, own_files, shipped
from rulebound.solver.cache import compiled_text
from rulebound.wording import excerpt

OWN = "own:"
"""The key of a kept pack starts with this, since a user's pack may have a shipped one's name."""


def pack_of(file: ReviewFile, key: str) -> LoadedPack:
    if key in shipped():
        return loaded_pack(key)
    for each in file.named(0, key):
        if each.kind == PACK and each.marks.pack and each.marks.pack.files:
            return _compiled(each.marks.pack.reference, tuple(each.marks.pack.files))
    raise PackError(f'This review has no pack "{excerpt(key)}". Give yours to rulebound open with --rules.')


def kept_packs(file: ReviewFile) -> list[str]:
    return [each.name for each in file.things(PACK) if each.marks.pack]


def outdated_packs(file: ReviewFile) -> Iterator[str]:
    """Names each kept pack whose files are still where they were given, and now say something else."""
    kept: dict[str, list[list[tuple[str, str]]]] = {}
    for pack in filter(None, (each.marks.pack for each in file.things(PACK))):
        kept.setdefault(pack.reference, []).append(pack.files)
    for reference, texts in kept.items():
        with suppress(PackError):
            if (
                reference.endswith(".dl")
                and os.path.isfile(reference)
                and own_files(loaded_pack(reference).pack.files) not in texts
            ):
                yield reference


def signed_rules(key: str, rules: LoadedPack) -> str:
    """A signature lapses when a user's pack is edited, but not when a release rewords a shipped one."""
    return "\0".join([key, *(text for _, text in own_files(rules.pack.files))])


def keep(step: Step, rules: LoadedPack) -> str:
    """Gives the pack's key. A newer text of a kept pack takes the place of the older."""
    files = own_files(rules.pack.files)
    if not files:
        return rules.pack.name
    key = OWN + rules.pack.name
    known = [each for each in step.file.named(0, key) if each.kind == PACK]
    before = known[0].marks.pack if known else None
    if not before or before.files != files:
        number = known[0].number if known else insert(step.file, PACK, key, {})
        said = Said(
            rules.pack.name, "the pack", "an earlier text" if before else "", rules.compiled.digest[:19]
        )
        step.mark(number, "pack", StoredPack(rules.reference, files), said)
    return key


@lru_cache(maxsize=32)
def _compiled(reference: str, files: tuple[tuple[str, str], ...]) -> LoadedPack:
    *parents, (name, text) = files
    kept = tuple(Source(*each, is_file=False) for each in parents)
    return LoadedPack(reference, compiled_text(text, name, kept))
