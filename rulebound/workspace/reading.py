"""A person says how a file is to be read. Her answers on its columns and codes are its map."""

from typing import Any

from rulebound.errors import RuleboundError
from rulebound.review.format import INPUT, Thing
from rulebound.review.log import Said, Step
from rulebound.review.packs import OWN, pack_of
from rulebound.wording import excerpt
from rulebound.workspace.questions import BLANK_CODE, map_of, meaning_of, pack_in_use, scales_of


def set_column(step: Step, number: int, column: str, meaning: str) -> None:
    input_ = _input(step, number)
    map_ = map_of(input_)
    before = map_["fields"].pop(column, None) or ""
    map_["fields"] |= {column: meaning} if meaning else {}
    _save(step, input_, map_, Said(input_.name, f'column "{excerpt(column)}"', before, meaning))


def set_code(step: Step, number: int, scale_and_text: str, meaning: str) -> None:
    input_, (key, _, text) = _input(step, number), scale_and_text.partition(":")
    map_, scale = map_of(input_), scales_of(pack_in_use(step.file, input_)).get(key)
    if scale is None:
        raise RuleboundError("The pack has no such scale.")
    before, values = meaning_of(map_, text, scale), map_["values"]
    for codes in [values.setdefault(id_, {}) for id_ in scale.subjects] or [values]:
        if not isinstance(codes, dict) or isinstance(codes.get(text), dict):
            raise RuleboundError(
                f'The code "{excerpt(text)}" is also a question\'s id, so a map cannot tell them apart.'
            )
        codes.pop(text, None)
        codes |= {text: "" if meaning == BLANK_CODE else meaning} if meaning else {}
    map_["values"] = {key: each for key, each in values.items() if each != {}}
    _save(step, input_, map_, Said(input_.name, f'code "{excerpt(text)}" in {scale.name}', before, meaning))


def set_dates(step: Step, number: int, order: str) -> None:
    input_ = _input(step, number)
    map_ = map_of(input_)
    _save(
        step,
        input_,
        map_ | {"dates": order or None},
        Said(input_.name, "dates", map_.get("dates") or "", order),
    )


def set_rules(step: Step, number: int, key: str) -> None:
    input_ = _input(step, number)
    if key:
        pack_of(step.file, key)
    before, after = (each.removeprefix(OWN) or "as the file shows" for each in (input_.marks.rules, key))
    step.mark(number, "rules", key or None, Said(input_.name, "rules", before, after))
    step.what = f"Read {input_.name} with the rules {after}"


def set_assessor(step: Step, number: int, name: str) -> None:
    input_ = _input(step, number)
    step.mark(number, "assessor", name or None, Said(input_.name, "assessor", input_.marks.assessor, name))
    step.what = f"Named the assessor of {input_.name}"


def set_maker(step: Step, number: int, maker: str) -> None:
    input_, words = _input(step, number), {None: "as the file shows", True: "a model", False: "people"}
    by_model = {"model": True, "people": False}.get(maker)
    said = Said(input_.name, "made by", words[input_.marks.by_model], words[by_model])
    step.mark(number, "by_model", by_model, said)
    step.what = f"Said who made {input_.name}: {said.now}"


def saved_map(input_: Thing) -> dict[str, Any]:
    """Gives what `--map` takes. A pack of the user's own must be given beside it."""
    key = input_.marks.rules
    return map_of(input_) | {"rules": None if key.startswith(OWN) else key or None}


def _input(step: Step, number: int) -> Thing:
    step.require_seen(number)
    return step.file.thing(number, INPUT)


def _save(step: Step, input_: Thing, map_: dict[str, Any], said: Said) -> None:
    step.mark(input_.number, "map", map_, said)
    step.what = f"Read the {said.part} of {input_.name} as {said.now or 'the file shows'}"
