"""Checks a pack's declarations against each other."""

from rulebound.rules.diagnostics import Fault, suggest
from rulebound.rules.spelling import fold, written
from rulebound.rules.tree import ASSESSMENT, INPUTS, NA, OUTPUTS, VIOLATION, Pack, Place

MAX_SUBJECTS = 200
TYPES = ("Question", "Domain", "Number")
_SEVERITIES, _LEVELS = ("error", "warning", "note"), ("atomic", "aggregation", "evidential")


def check_declarations(pack: Pack, header: Place) -> None:
    _check_kind(pack)
    if not pack.domains and pack.kind == ASSESSMENT:
        raise Fault(header, "the pack has no domain", 'Declare one: domain "D1" : MyEnum.')
    if len(pack.subjects) > MAX_SUBJECTS:
        raise Fault(header, f"more than {MAX_SUBJECTS} questions and domains", "Split the pack.")
    for enum in pack.enums.values():
        if enum.name in TYPES:
            raise Fault(enum.place, f"{enum.name} is a built-in type", "Choose another name.")
        if len({fold(value) for value in (*enum.values, NA, "")}) != len(enum.values) + 2:
            hint = "Values must differ in more than case and punctuation. For NA, mark a question `optional`."
            raise Fault(enum.place, f"{enum.name} repeats a value, or holds NA", hint)
    for spelling in pack.spellings:
        if spelling.enum not in pack.enums:
            raise Fault(spelling.place, f'unknown enum "{spelling.enum}"', suggest(spelling.enum, pack.enums))
        if spelling.value not in (*(values := pack.enums[spelling.enum].values), NA, None):
            raise Fault(
                spelling.place,
                f'"{spelling.value}" is not in {spelling.enum}',
                suggest(spelling.value, values),
            )
    for name in pack.enums:
        written(pack, name)
    for relation in pack.relations.values():
        if relation.name in (*INPUTS, *OUTPUTS, VIOLATION, "questions"):
            raise Fault(relation.place, f'"{relation.name}" is built in', "Choose another name.")
        for column in relation.columns:
            if column not in (types := (*TYPES, *pack.enums)):
                raise Fault(relation.place, f'unknown type "{column}"', suggest(column, types))
    for subject in pack.judged.values():
        if subject.optional and pack.inputs(subject.id):
            raise Fault(subject.place, "a derived judgement cannot be optional", "Remove `optional`.")
    if pack.overall and pack.enums[pack.overall.enum].sign == "|":
        hint = "List its values from best to worst, with < or > between them."
        raise Fault(pack.overall.place, f"the conclusion's enum {pack.overall.enum} has no order", hint)
    answers = {value for question in pack.questions.values() for value in question.values}
    for interchange in pack.interchanges:
        for value in interchange.values:
            if value not in answers:
                raise Fault(
                    interchange.place, f'no question allows "{value}"', suggest(value, sorted(answers))
                )


def _check_kind(pack: Pack) -> None:
    if pack.kind != ASSESSMENT:
        for subject in pack.subjects.values():
            raise Fault(
                subject.place, f"a pack for {pack.kind}s has no questions or domains", "Declare a relation."
            )
    else:
        places = [each.place for each in pack.enums.values() if not each.values]
        for place in places + [each.place for each in pack.relations.values() if each.given or each.reports]:
            raise Fault(
                place,
                "a pack for assessments has no open types, given relations or reports",
                'Extend "claim" or "qa".',
            )
    given = [each.name for each in pack.relations.values() if each.given and each.columns]
    for relation, reports in ((each, each.reports) for each in pack.relations.values() if each.reports):
        for what, value, known in (
            ("severity", reports.severity, _SEVERITIES),
            ("level", reports.level, _LEVELS),
        ):
            if value not in known:
                raise Fault(relation.place, f'"{value}" is not a {what}', suggest(value, known))
        if reports.among and reports.among not in given:
            raise Fault(
                relation.place, f'"{reports.among}" is not a given relation', suggest(reports.among, given)
            )
