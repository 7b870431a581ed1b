"""The evaluators of typed formulas agree with each other, with the joins, with the tables and with brute force."""

from datetime import date, timedelta
from fractions import Fraction
from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given, note
from hypothesis import strategies as st
from msgspec.structs import replace

from rulebound import Pack, verify
from rulebound.api.pack import rules_of
from rulebound.checks.checkers import tabular_checker
from rulebound.checks.typed.checker import TypedChecker
from rulebound.ontology.opening import graph_source
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.given import read_one
from rulebound.rules.arithmetic import Day, months
from rulebound.rules.tree import DATE, INPUTS, Relation, Type
from rulebound.rules.typed.terms import Input, calculated, compared, equal, every, negated
from rulebound.solver import joins
from rulebound.solver.typed import search
from rulebound.solver.typed.smtlib import solution
from rulebound.solver.typed.world import no_kinds
from tests.checks.typed.generated import RANGES, Generated
from tests.checks.typed.packs import check, pack
from tests.fuzz.effort import effort
from tests.reference import GOOD_ANSWERS, GOOD_JUDGEMENTS

PATTERNS = [gaps for size in range(4) for gaps in combinations(RANGES, size)]


def plainly(name, record, by_z3=False):
    rules = rules_of(name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_MOST_WORK", 0 if by_z3 else 200_000)
        read = read_one(record, Catalogue(rules))
        return TypedChecker(rules, "official", graph_source(None)).check(read).result(read, "official")


def summary(result):
    return (
        result.verdict,
        {id_: list(each) for id_, each in result.possible.items()},
        [(each.code, each.subject, each.message) for each in result.findings],
    )


def expected_errors(generated, answers, stated):
    """A judgement is wrong if no way to fill the gaps gives it together with the right ones before it."""
    worlds = [generated.judge(each, stated)[1] for each in generated.completions(answers)]
    for id_ in ("x", "y", "overall"):
        if fitting := [each for each in worlds if each[id_] == stated[id_]]:
            worlds = fitting
        else:
            yield id_


@effort(25)
@given(st.integers(0, 2**32))
def test_generated_packs_are_judged_as_brute_force_judges_them_for_every_pattern_of_gaps(seed):
    random = Random(seed)
    generated = Generated(random)
    note(generated.text)
    rules = Pack.from_text(generated.text)
    for gaps in PATTERNS * 2:
        whole = random.choice(list(generated.completions({})))
        stated = generated.judge(whole, {})[1]
        if random.random() < 0.6:
            id_ = random.choice(list(stated))
            stated[id_] = generated.judge(random.choice(list(generated.completions({}))), {})[1][id_]
        answers = {id_: value for id_, value in whole.items() if id_ not in gaps}
        record = {"answers": answers, "judgements": stated | {"x": float(stated["x"])}}
        note(record)
        found = summary(plainly(rules, record))
        assert found == summary(plainly(rules, record, by_z3=True)) == summary(verify(record, rules))

        outcomes = [generated.judge(each, stated) for each in generated.completions(answers)]
        numbers = sorted({each["x"] for _, each in outcomes})
        assert list(map(Fraction, found[1]["x"])) == numbers
        assert set(found[1]["y"]) == {each["y"] for _, each in outcomes}
        if answers:
            wrong = [
                id_
                for code, id_, _ in found[2]
                if code in ("judgement-mismatch", "overall-too-low", "overall-too-high")
            ]
            assert wrong == list(expected_errors(generated, answers, stated))
            is_skipped = "c" in answers and not any(is_asked for is_asked, _ in outcomes)
            assert is_skipped == any(code == "answered-when-skipped" for code, _, _ in found[2])


@effort(25)
@given(st.integers(0, 2**32))
def test_the_joins_derive_the_same_from_complete_records_and_the_prover_finds_each_pack_total(seed):
    generated = Generated(Random(seed))
    rules = Pack.from_text(generated.text)
    tree = rules_of(rules).pack
    # The joins run open packs, which declare what they are given.
    given = {name: Relation(name, columns, None, given=True) for name, columns in INPUTS.items()}
    program = joins.Program(replace(tree, relations=tree.relations | given))
    for answers in list(generated.completions({}))[::5]:
        is_asked, judged = generated.judge(answers, {})
        facts = [("answer", id_, value) for id_, value in answers.items() if is_asked or id_ != "c"]
        model = joins.Model(program, [*facts, ("stated", "x", judged["x"]), ("stated", "y", judged["y"])], {})
        assert (
            dict(model.rows("judgement").keys()) | {"overall": next(iter(model.rows("overall")))[0]} == judged
        )
        assert bool(model.rows("asked")) == is_asked
    statuses = {(each.property, each.subject): each.status for each in rules.prove().obligations}
    assert {statuses[name, id_] for name in ("total", "deterministic") for id_ in ("x", "y", "overall")} == {
        "proved"
    }
    can_be_asked = any(generated.judge(each, {})[0] for each in generated.completions({}))
    assert (statuses["askable", "c"] == "proved") == can_be_asked


@pytest.mark.parametrize("seed", range(40))
def test_the_formulas_of_rob2_find_what_its_tables_do(seed):
    random, values = Random(seed), GOOD_ANSWERS | GOOD_JUDGEMENTS
    for id_ in random.sample(list(values), random.randint(0, 5)):
        values[id_] = random.choice(
            ["Y", "N", "NI", "NA", "", "?!"] if "." in id_ else ["low", "high", "some concerns"]
        )
    record = {
        "answers": {k: values[k] for k in GOOD_ANSWERS},
        "judgements": {k: values[k] for k in GOOD_JUDGEMENTS},
    }
    read = read_one(record, Catalogue("rob2"))
    ours, theirs = (
        plainly("rob2", record, by_z3=seed % 2),
        tabular_checker(read.rules).check(read).result(read, "official"),
    )
    assert (ours.verdict, ours.possible) == (theirs.verdict, theirs.possible)
    assert [(each.code, each.subject) for each in ours.findings] == [
        (each.code, each.subject) for each in theirs.findings
    ]


@pytest.mark.parametrize("rules", ["curb-65", "child-pugh"])
def test_the_shortcut_for_floats_agrees_with_reading_them(rules):
    random, tree = Random(1), rules_of(rules).pack
    numbers = [
        0,
        0.0,
        1.7,
        2,
        2.0,
        2.3,
        2.8,
        3.0,
        3.5,
        6.999999999999999,
        7,
        7.0,
        7.000000000000001,
        30,
        60.0,
        65,
        90,
        -1.0,
        1e300,
        None,
        True,
        "7",
    ]
    for _ in range(300):
        answers = {
            id_: random.choice(each.values or numbers[: random.choice([9, 13, 30])])
            for id_, each in tree.questions.items()
        }
        for score in (1, 2.0, 8, 9):
            record = {"answers": answers, "judgements": {"score": score}}
            assert summary(verify(record, rules)) == summary(plainly(rules, record))


@pytest.mark.parametrize("start", [date(2023, 1, 31), date(2024, 2, 29), date(1900, 2, 28), date(2000, 3, 1)])
def test_z3_counts_months_and_years_as_the_calendar_does(start):
    last = Input("last", Type("Date", DATE))
    for days in (-366, -1, 0, 28, 29, 30, 365, 366, 1461):
        a, b = Day(start.toordinal()), Day((start + timedelta(days)).toordinal())
        early, late = sorted((start, start + timedelta(days)))
        count = sum(
            (early.year + (early.month - 1 + n) // 12, (early.month - 1 + n) % 12 + 1, early.day)
            <= late.timetuple()[:3]
            for n in range(1, 60)
        )
        sign = -1 if days < 0 else 1
        assert months(a, b) == sign * count
        # Z3 is given one date, and must find the count for the other, which a bound on each side pins.
        pinned = [compared(">=", last, b), compared("<=", last, b)]
        right = every(
            equal(calculated(name, (a, last)), sign * n)
            for name, n in (("months", count), ("years", count // 12))
        )
        assert solution(every([*pinned, right]), no_kinds, 30)
        assert not solution(every([*pinned, negated(right)]), no_kinds, 30)


@pytest.mark.parametrize("year", [1000, 1900, 2000, 2023, 2024, 2100, 2999])
def test_z3_finds_the_one_day_on_which_each_month_is_complete(year):
    born, last = Day(date(1000, 1, 1).toordinal()), Input("last", Type("Date", DATE))
    for month in range(2 if year == 1000 else 1, 13):
        count = (year - 1000) * 12 + month - 1
        turns = every(
            [
                equal(calculated("months", (born, last)), count),
                equal(calculated("months", (born, calculated("-", (last, 1)))), count - 1),
            ]
        )
        first = Day(date(year, month, 1).toordinal())
        assert solution(turns, no_kinds, 30) == {last: first}
        assert solution(every([turns, compared("!=", last, first)]), no_kinds, 30) is None


LISTS = {
    'sum { V, N : member("l", N, V) }': sum,
    'count { N : member("l", N, V), V > 0 }': lambda members: sum(each > 0 for each in members),
    'count { V : answer("l", V) }': lambda members: len(set(members)),
    'sum { N * V, N : member("l", N, V) }': lambda members: sum(n * v for n, v in enumerate(members, 1)),
}


@pytest.mark.parametrize("total", LISTS)
def test_every_short_list_is_aggregated_as_python_does_it(total):
    rules = pack(f'domain "d" : Number. question "l" in "d" : Number many. judgement("d", {total}).')
    for members in (list(each) for size in range(4) for each in product(range(3), repeat=size)):
        assert check(rules, {"l": members}, d=0).possible["d"] == [str(LISTS[total](members))]
