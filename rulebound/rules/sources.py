"""Finds and reads the files of a pack."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from rulebound.errors import InputError, PackError
from rulebound.files.text import Decoded, decode, log_notice
from rulebound.rules.diagnostics import suggest

DEFAULT = "rob2"
SEARCH_PATH, ENTRY_POINTS = "RULEBOUND_PACKS", "rulebound.packs"
MAX_BYTES = 1 << 20
_SHIPPED = os.path.join(os.path.dirname(__file__), "packs")


class Source(NamedTuple):
    """A source is the text of one pack, with the name by which messages call it."""

    name: str
    text: str
    is_file: bool = True
    """The name is then the file's path."""
    kept: "tuple[Source, ...] | None" = None
    """With these, it may extend only them and the shipped packs, so no user's file is read."""


@cache
def shipped() -> tuple[str, ...]:
    """Returns the names of the packs in the package, the default first."""
    names = (name.removesuffix(".dl") for name in os.listdir(_SHIPPED) if name.endswith(".dl"))
    return tuple(sorted(names, key=lambda name: (not name.startswith(DEFAULT), name)))


def on_the_path() -> dict[str, str]:
    """Maps the name of each pack in the folders of the search path to its file. The first folder wins."""
    folders = [each for each in os.environ.get(SEARCH_PATH, "").split(os.pathsep) if os.path.isdir(each)]
    return {
        name.removesuffix(".dl"): os.path.abspath(os.path.join(folder, name))
        for folder in reversed(folders)
        for name in sorted(os.listdir(folder))
        if name.endswith(".dl")
    }


@cache
def installed() -> dict[str, str]:
    """Maps the name of each pack that another package ships to the module in whose folder it lies."""
    from importlib.metadata import entry_points

    return {each.name: each.module for each in entry_points(group=ENTRY_POINTS)}


def names() -> list[str]:
    """Lists every pack that can be asked for by name."""
    return list(dict.fromkeys((*shipped(), *sorted(on_the_path()), *sorted(installed()))))


def is_name(pack: str) -> bool:
    return pack in shipped() or (not pack.endswith(".dl") and (pack in on_the_path() or pack in installed()))


def locate(pack: str, beside: str = "") -> str:
    """Returns the path of a pack: a shipped one, a file relative to `beside`, or one from elsewhere by its name."""
    if pack in shipped():
        return os.path.join(_SHIPPED, f"{pack}.dl")
    path = os.path.normpath(os.path.join(os.path.dirname(beside), pack))
    if os.path.isfile(path):
        return path
    if found := on_the_path().get(pack):
        return found
    if pack in installed():
        return _in_package(pack, installed()[pack])
    hint = suggest(pack, names(), f"The packs are {', '.join(names())}.")
    raise PackError(f'"{pack}" is neither a shipped pack nor a file. {hint}')


def _in_package(pack: str, module: str) -> str:
    from importlib.util import find_spec

    try:
        spec = find_spec(module)
    except (ImportError, ValueError):
        spec = None
    paths = [
        os.path.join(folder, f"{pack}.dl") for folder in (spec and spec.submodule_search_locations) or ()
    ]
    if found := next(filter(os.path.isfile, paths), None):
        return found
    raise PackError(f'The entry point "{pack}" names {module}, which is no package with a file {pack}.dl.')


def is_shipped(path: str) -> bool:
    return os.path.dirname(path) == _SHIPPED


def own_files(files: Mapping[str, str]) -> list[tuple[str, str]]:
    """Of a pack's texts by path, gives those that are not shipped, each with its file's name."""
    return [(os.path.basename(path), text) for path, text in files.items() if not is_shipped(path)]


def read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise PackError(f"{path}: a pack may be at most {MAX_BYTES >> 20} MiB.")
        # The shipped packs are known to be UTF-8, which spares most runs the import of the decoder.
        text, notice = Decoded(data.decode()) if is_shipped(path) else decode(data)
    except InputError as error:
        raise PackError(f"{path}: {error}") from None
    except OSError as error:
        raise PackError(f"{path}: {error.strerror}.") from None
    if notice:
        log_notice(path, notice)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def from_text(text: str, name: str) -> str:
    """Returns a pack's text as `read` would return it from a file."""
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise PackError(f"{name}: a pack must be valid Unicode text.") from None
    if size > MAX_BYTES:
        raise PackError(f"{name}: a pack may be at most {MAX_BYTES >> 20} MiB.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def digest(texts: Iterable[str]) -> str:
    """Names the rules by their text, so that it is the same on every machine."""
    return "sha256:" + hashlib.sha256("\0".join(texts).encode()).hexdigest()
