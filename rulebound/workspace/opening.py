"""The files that a user names are taken into a review, once. Naming them again opens that review."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rulebound.errors import InputError, PackError, RuleboundError
from rulebound.evidence.folders import files_by_study
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.files import Inputs, shown
from rulebound.readers.names.maps import Map
from rulebound.readers.reviews.reader import ReviewReader
from rulebound.review import format
from rulebound.review.file import ReviewFile
from rulebound.review.format import INPUT, REPORT, SUFFIX, Thing
from rulebound.review.log import Author, Said, Step
from rulebound.review.packs import keep, outdated_packs
from rulebound.wording import named, plural
from rulebound.workspace import files, reading
from rulebound.workspace.linking import link, link_by_name
from rulebound.workspace.rereading import is_worked_on, read_again
from rulebound.workspace.space import Workspace

UNTITLED = f"untitled{SUFFIX}"


def review_and_inputs(paths: Sequence[str], review: str | None) -> tuple[str, Sequence[str]]:
    """A review stands beside the first file, unless it is named."""
    if review or not paths:
        return review or UNTITLED, paths
    first = paths[0]
    if not os.path.exists(first):
        raise InputError(
            f"{shown(first)}: there is no such file. To start a review of that name, give --review."
        )
    if first.lower().endswith(SUFFIX) or (os.path.isfile(first) and format.is_review(_head(first))):
        return first, paths[1:]
    return os.path.abspath(first) + SUFFIX if os.path.isdir(first) else first + SUFFIX, paths


@contextlib.contextmanager
def opened(path: str) -> Iterator[ReviewFile]:
    """A new review is not left behind if it was never changed."""
    is_new = not os.path.lexists(path)
    try:
        if is_new:
            ReviewFile.create(path)
        file = ReviewFile.open(path)
        file.require_whole()
        ReviewReader(file).all()
    except (InputError, PackError) as error:
        raise InputError(f"{shown(path)}: {error}") from None
    except OSError as error:
        raise InputError(f"{shown(path)}: {error.strerror}. Name another place with --review.") from None
    try:
        yield file
    finally:
        with contextlib.suppress(InputError, OSError):
            if is_new and not file.last_step:
                os.unlink(path)
        file.close()


def take_in(space: Workspace, author: Author, paths: Sequence[str], rules: str | None, map_: Map) -> str:
    """Gives the key of the pack that was named, if one was."""
    catalogue, inputs = Catalogue(rules, map=map_), Inputs(paths, remote=False)
    if any(not os.path.isfile(each.path) for each in inputs.files):
        raise InputError("A review is made from files, not from a pipe or a device.")
    space.warnings += [f"{each.where}: {each.message}" for each in inputs.notices]
    names = _names([each.path for each in inputs.files])
    given = map_.stored() if not map_.is_empty or map_.dates else None
    with space.step(author) as step:
        key, added = keep(step, catalogue.default.rules) if catalogue.is_forced else "", []
        for input_ in space.file.things(INPUT):
            if not paths or input_.name in names:
                _read_as_told(step, input_, key, given)
        for each, name in zip(inputs.files, names, strict=True):
            known = next((one for one in space.file.things(INPUT) if one.name == name), None)
            try:
                with step.attempt():
                    added += _add(space, step, name, _content(each.path), known, key, given)
            except InputError as error:
                if each.named:
                    raise
                space.warnings.append(f"Not added: {error}")
        step.what = (
            f"Added {named(added, len(added), 3)}" if added else "Took the pack or the map that was given"
        )
    space.warnings += [
        f"{each} has changed since the review kept it. To follow its new rules, give it with --rules."
        for each in outdated_packs(space.file)
    ]
    if not os.access(path := space.file.path, os.W_OK) or not os.access(os.path.dirname(path), os.W_OK):
        space.warnings.append(
            "The review or its folder is read-only, so you can look and download, but not save."
        )
    return key


def take_in_reports(space: Workspace, author: Author, source: str) -> None:
    """As in an audit, one file is the report of every record, and a folder has one for each study."""
    is_folder = os.path.isdir(source)
    paths = (
        sorted(each for found in files_by_study(source).values() for each in found) if is_folder else [source]
    )
    if not paths:
        raise InputError(f"{shown(source)}: the folder holds no PDF, XML, HTML or text file.")
    with space.step(author) as step:
        known, added = {files.digest_of(each): each for each in space.file.things(REPORT)}, 0
        for path in paths:
            try:
                data = _content(path)
                if (digest := files.digest(data)) not in known:
                    known[digest] = files.keep_report(space, step, shown(os.path.basename(path)), data)
                    added += 1
            except InputError as error:
                if not is_folder:
                    raise
                space.warnings.append(f"Not added: {error}")
        records = space.reader.all()
        for each in () if is_folder else records:
            if each.thing.marks.report is None:
                link(step, each, known[digest])
        link_by_name(step, records if is_folder else ())
        step.what = f"Added {plural(added, 'report')}" if added else "Linked reports"


def _add(
    space: Workspace,
    step: Step,
    name: str,
    data: bytes,
    known: Thing | None,
    key: str,
    map_: dict[str, Any] | None,
) -> list[str]:
    if known and files.digest_of(known) == files.digest(data):
        return []
    if known and any(map(is_worked_on, space.file.records_of(known.number))):
        space.warnings.append(
            f"{name} has changed since the review read it. The review keeps what it read, with your work on that."
            " To start anew from the file, give --review and a new name."
        )
        return []
    if known:
        step.mark(known.number, "gone", format.UNMADE, Said(name, "the input", "", "replaced"))
        read_again(step, space.file.thing(known.number))
        key, map_ = key or known.marks.rules, map_ or known.marks.map
    number = files.add_input(space, step, name, data, key, map_, reads_packs=True)
    if known:
        step.mark(number, "assessor", known.marks.assessor or None, Said(name))
        step.mark(number, "by_model", known.marks.by_model, Said(name))
    return [name]


def _read_as_told(step: Step, input_: Thing, key: str, map_: dict[str, Any] | None) -> None:
    if key:
        reading.set_rules(step, input_.number, key)
    if map_:
        step.mark(input_.number, "map", map_, Said(input_.name, "map", "", "as given"))


def _names(paths: list[str]) -> list[str]:
    """A file goes by its own name, and by its folders too where another has the same."""
    names = [os.path.basename(each) for each in paths]
    if len(set(names)) < len(names):
        whole = [os.path.abspath(each) for each in paths]
        if len(set(whole)) < len(whole):
            raise RuleboundError("A file is named twice.")
        root = os.path.commonpath(whole)
        names = [os.path.relpath(each, root).replace(os.sep, "/") for each in whole]
    return list(map(shown, names))


def _head(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(format.HEADER)


def _content(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(files.MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{shown(path)}: {error.strerror}.") from None
