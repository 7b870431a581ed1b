"""Keeps compiled packs on disk. A damaged or stale entry is rebuilt, and one that cannot be written is skipped."""

import contextlib
import hashlib
import os
from functools import cache
from typing import TypeVar

import msgspec

from rulebound import rules, storage
from rulebound.errors import PackError
from rulebound.rules import sources
from rulebound.rules.tree import ANSWER, CLAIM, Pack, Relation
from rulebound.solver.tables import Compiled

_Kept = TypeVar("_Kept", Compiled, Pack)
_CHECKSUM = hashlib.sha256().digest_size
_loaded: dict[str, Compiled] = {}


def compiled(pack: str | os.PathLike[str]) -> Compiled:
    """Returns a pack by name or path. A user's file is read again on each call, so that an edit always counts."""
    pack = os.fspath(pack)
    if pack in _loaded and pack in sources.shipped():
        return _loaded[pack]
    path = sources.locate(pack)
    found = _loaded.get(pack)
    if found is None or path not in found.pack.files or not _is_current(found.pack):
        source = sources.Source(path, sources.read(path))
        entry = _entry("pack", source)
        found = _read(entry, Compiled)
        if found is None or not _is_current(found.pack):
            found = _compile(source)
            _write(entry, found)
        _loaded[pack] = found
    return found


@cache
def outline(name: str) -> Pack:
    """Returns what a shipped pack declares, without compiling it. That is enough to tell whether a file is meant for it."""
    if name in _loaded:
        return _loaded[name].pack
    path = sources.locate(name)
    source = sources.Source(path, sources.read(path))
    entry = _entry("outline", source)
    found = _read(entry, Pack)
    if found is None or not _is_current(found):
        from rulebound.rules.load import declared

        found = declared(source)
        _write(entry, found)
    return found


def shape_of(kind: str) -> Pack | None:
    """Gives the shipped pack that declares the fields of every claim, or of every answer."""
    name = {CLAIM: "claim", ANSWER: "qa"}.get(kind)
    return outline(name) if name else None


def own_fields(pack: Pack) -> list[Relation]:
    """Gives the relations that fields fill, beyond those which every claim or answer has."""
    usual = shape_of(pack.kind)
    known = {(name, each.paths) for name, each in usual.relations.items()} if usual else set()
    return [each for name, each in pack.relations.items() if each.paths and (name, each.paths) not in known]


def _entry(kind: str, source: sources.Source) -> str:
    key = hashlib.sha256(_compiler() + os.fsencode(source.name) + source.text.encode()).hexdigest()
    return os.path.join(storage.directory(), f"{kind}-{key[:32]}.bin")


def compiled_text(
    text: str, name: str = "<text>", kept: tuple[sources.Source, ...] | None = None
) -> Compiled:
    """Compiles a pack from text, and keeps nothing. It extends the `kept` texts, or else paths from the working folder."""
    return _compile(sources.Source(name, sources.from_text(text, name), is_file=False, kept=kept))


def _compile(source: sources.Source) -> Compiled:
    # With a warm cache, the parser is never imported.
    from rulebound.solver.compile import compile_pack

    return compile_pack(source)


@cache
def _compiler() -> bytes:
    """Returns a stamp that changes whenever the code that compiles a pack does."""
    language = os.path.dirname(rules.__file__)
    stamps = [
        (entry.name, entry.stat().st_size, entry.stat().st_mtime_ns)
        for folder in (language, os.path.join(language, "typed"), os.path.dirname(__file__))
        for entry in os.scandir(folder)
        if entry.is_file()
    ]
    return repr(sorted(stamps)).encode()


def _is_current(pack: Pack) -> bool:
    try:
        return all(sources.read(path) == text for path, text in pack.files.items())
    except PackError:
        return False


def _read(entry: str, kind: type[_Kept]) -> _Kept | None:
    try:
        with open(entry, "rb") as file:
            checksum, data = file.read(_CHECKSUM), file.read()
        if hashlib.sha256(data).digest() != checksum:
            return None
        return msgspec.msgpack.decode(data, type=kind)
    except (OSError, msgspec.DecodeError):
        return None


def _write(entry: str, found: Compiled | Pack) -> None:
    with contextlib.suppress(OSError, UnicodeError):
        data = msgspec.msgpack.encode(found)
        os.makedirs(os.path.dirname(entry), exist_ok=True)
        with storage.whole(entry) as partial, open(partial, "wb") as file:
            file.write(hashlib.sha256(data).digest() + data)
