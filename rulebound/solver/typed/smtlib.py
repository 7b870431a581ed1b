"""Writes typed formulas as SMT-LIB, and reads Z3's values back. Every number, date and symbol is a Real there."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise, permutations
from typing import Any

from rulebound.rules.arithmetic import DAYS_IN_400_YEARS, Amount, apply, exact
from rulebound.rules.tree import KIND_OF, Value
from rulebound.rules.typed.terms import AMOUNT, SYMBOL, TRUTH, Input, Node, Term, worked_out
from rulebound.solver.smt import comment, some
from rulebound.solver.typed.cells import is_whole, range_of, typed
from rulebound.solver.typed.world import Kinds, SomeConcept

LOGIC = "(set-logic ALL)"
_THOROUGH = """(check-sat-using (or-else
    (try-for (then simplify propagate-values solve-eqs simplify (using-params smt :relevancy 0)) 200)
    (then simplify propagate-values default)))"""
_MAX_MILLISECONDS = 2**32 - 1
_MARCH_TO_JANUARY = (31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31)
_DAYS_IN_4_YEARS = 1461
_DAYS_BEFORE_THE_FIRST_MARCH = 305
_FAR = 10**40
"""A member that is not there gets a value of its own below minus this."""
_VALUE = re.compile(r"\(v\d+ (true|false|[-/()\d. ]+?)\)(?=\s*\(v|\s*\)$)")
_local = threading.local()


class Undecided(Exception):
    """Z3 gave no answer in time, or none that is a fraction."""


def real(number: Amount) -> str:
    size = f"{abs(number.numerator):d}.0"
    text = size if number.denominator == 1 else f"(/ {size} {number.denominator}.0)"
    return f"(- {text})" if number < 0 else text


class Script:
    """It gathers the definitions of some terms. Names are numbered, so that nothing in a pack can become syntax."""

    def __init__(self, kinds: Kinds) -> None:
        self.lines: list[str] = []
        self.inputs: list[Input] = []
        self.is_linear = True
        self._kinds = kinds
        self._names: dict[Node, str] = {}
        self._symbols: dict[str, int] = {}
        self._anchors: dict[str, str] = {}
        self._concepts: dict[str, None] = {}
        self._calendars: dict[str, tuple[str, str]] = {}

    def of(self, term: Term) -> str:
        if isinstance(term, Node):
            return worked_out(term, self._names, self._define)
        if isinstance(term, bool):
            return str(term).lower()
        return real(self._symbols.setdefault(term, len(self._symbols)) if isinstance(term, str) else term)

    def text(self) -> str:
        """Gives the definitions, and what the ontology says of the concepts in them."""
        lines = list(self.lines)
        for anchor, name in self._anchors.items():
            for concept in self._concepts:
                holds = (
                    anchor in concept.kinds
                    if isinstance(concept, SomeConcept)
                    else self._kinds(concept, anchor)
                )
                lines.append(f"(assert (= ({name} {self.of(concept)}) {self.of(holds)}))")
        for narrow, broad in permutations(self._anchors, 2):
            if self._kinds(narrow, broad):
                lines += [
                    f"(assert (=> ({self._anchors[narrow]} {name}) ({self._anchors[broad]} {name})))"
                    for name in map(self.of, filter(_is_open, self.inputs))
                ]
        return "\n".join(lines)

    def _define(self, node: Node) -> str:
        name, sort = f"v{len(self._names)}", "Bool" if node.sort == TRUTH else "Real"
        if isinstance(node, Input):
            self._declare(node, name)
        else:
            body = self._body(node, [self.of(each) for each in node.args])
            self.lines.append(f"(define-fun {name} () {sort} {body})")
        return name

    def _declare(self, node: Input, name: str) -> None:
        self.inputs.append(node)
        type_, label = node.type, comment(node.subject)
        if type_ is None:
            self.lines.append(f"(declare-const {name} Bool) {label}")
        elif node.sort == AMOUNT and is_whole(type_):
            self.lines.append(
                f"(declare-const i{name} Int) (define-fun {name} () Real (to_real i{name})) {label}"
            )
        else:
            self.lines.append(f"(declare-const {name} Real) {label}")
        if type_ and type_.values:
            self.lines.append(f"(assert {some(f'(= {name} {self.of(each)})' for each in type_.values)})")
        elif type_ and node.sort == AMOUNT:
            ends = zip((">=", "<="), range_of(type_), strict=True)
            self.lines += [f"(assert ({op} {name} {real(end)}))" for op, end in ends if end is not None]

    def _body(self, node: Node, args: list[str]) -> str:
        op, first, last = node.op, args[0], args[-1]
        if any(map(_is_open, node.args)) or op == KIND_OF:
            self._concepts |= {each: None for each in node.args if isinstance(each, str)}
        is_open = [isinstance(each, Node) for each in node.args]
        self.is_linear &= not ((op == "*" and all(is_open)) or (op == "/" and is_open[1]))
        match op:
            case "same" | "day":
                return first
            case "!=":
                return f"(not (= {first} {last}))"
            case "+":
                return f"(+ 0.0 {' '.join(args)})"
            case "/":
                return f"(ite (= {last} 0.0) 0.0 (/ {first} {last}))"
            case "abs":
                return f"(ite (< {first} 0.0) (- {first}) {first})"
            case "min" | "max":
                sign = "<" if op == "min" else ">"
                for each in args[1:]:
                    first = f"(let ((a {first})) (ite ({sign} {each} a) {each} a))"
                return first
            case "whole":
                return f"(is_int {first})"
            case "round":
                return _rounded(first, node.args[1] if len(args) > 1 else 0)
            case "months" | "years":
                return self._elapsed(first, last, 12 if op == "years" else 1)
            case "floor":
                return f"(to_real (to_int {first}))"
            case "ceil":
                return f"(- (to_real (to_int (- {first}))))"
            case "distinct" if all(is_open):
                # Any member of a missing list could stand in any place, and Z3 is far quicker with them in order.
                members = pairwise(zip(args[::2], args[1::2], strict=True))
                return (
                    f"(and true {' '.join(f'(=> {c} (and {a} (< {b} {d})))' for (a, b), (c, d) in members)})"
                )
            case "distinct":
                pairs = enumerate(zip(args[::2], args[1::2], strict=True))
                return f"(distinct {' '.join(f'(ite {a} {b} {real(-_FAR - n)})' for n, (a, b) in pairs)})"
            case "kind_of":
                return f"({self._anchor(str(node.args[1]))} {first})"
        return f"({op} {' '.join(args)})"

    def _anchor(self, concept: str) -> str:
        if concept not in self._anchors:
            self._anchors[concept] = name = f"kind{len(self._anchors)}"
            self.lines.append(f"(declare-fun {name} (Real) Bool) {comment(concept)}")
        return self._anchors[concept]

    def _elapsed(self, start: str, end: str, months: int) -> str:
        def forward(first: str, last: str) -> str:
            (month, day), (last_month, last_day) = self._calendar(first), self._calendar(last)
            return f"(div (- {last_month} {month} (ite (< {last_day} {day}) 1 0)) {months})"

        return f"(to_real (ite (<= {start} {end}) {forward(start, end)} (- {forward(end, start)})))"

    def _calendar(self, date: str) -> tuple[str, str]:
        """Gives a date's month, counted from year 0, and its day. Years start in March, so that a leap day comes last.

        Each step is worked out from the one before. Given only their sum, Z3 searches for seconds, even for one date.
        """
        if date not in self._calendars:
            days, century, julian, year, rest, month, day = (
                f"c{len(self._calendars)}{each}" for each in "abcdefg"
            )
            months_over, days_over = "0", "0"
            for count, end in enumerate(accumulate(_MARCH_TO_JANUARY), 1):
                months_over = f"(ite (>= {rest} {end}) {count} {months_over})"
                days_over = f"(ite (>= {rest} {end}) {end} {days_over})"
            steps = {
                days: f"(+ (to_int {date}) {_DAYS_BEFORE_THE_FIRST_MARCH})",
                century: f"(div (+ (* 4 {days}) 3) {DAYS_IN_400_YEARS})",
                # With the leap days that centuries skip put back, any four years are equally long.
                julian: f"(- (+ {days} {century}) (div {century} 4))",
                year: f"(div (+ (* 4 {julian}) 3) {_DAYS_IN_4_YEARS})",
                rest: f"(- {julian} (div (* {_DAYS_IN_4_YEARS} {year}) 4))",
                month: f"(+ (* 12 {year}) {months_over})",
                day: f"(- {rest} {days_over})",
            }
            self.lines += [f"(define-fun {name} () Int {body})" for name, body in steps.items()]
            self._calendars[date] = month, day
        return self._calendars[date]

    def values(self) -> dict[Node, Term]:
        """Reads the inputs from the model that Z3 has just found."""
        if not self.inputs:
            return {}
        texts = _VALUE.findall(_run(f"(get-value ({' '.join(map(self.of, self.inputs))}))"))
        if len(texts) != len(self.inputs):
            raise Undecided
        return {each: self._value(each, text) for each, text in zip(self.inputs, texts, strict=True)}

    def _value(self, input_: Input, text: str) -> Value | bool:
        if input_.type is None:
            return text == "true"
        number = _number(text)
        if input_.sort == AMOUNT:
            return typed(number, input_.type)
        named = next((symbol for symbol, code in self._symbols.items() if code == number), None)
        if named is not None and (input_.type.values or named in self._concepts):
            return named
        concept = SomeConcept(f"?{number}")
        tests = ((anchor, f"(get-value (({name} {real(number)})))") for anchor, name in self._anchors.items())
        concept.kinds = frozenset(anchor for anchor, test in tests if _run(test).endswith("true))"))
        return concept


def _is_open(term: Term) -> bool:
    return isinstance(term, Input) and term.sort == SYMBOL and not (term.type and term.type.values)


def _rounded(number: str, places: Any) -> str:
    scale = real(Fraction(10) ** places)

    def size(positive: str) -> str:
        return f"(/ (to_real (to_int (+ (* {scale} {positive}) 0.5))) {scale})"

    return f"(ite (< {number} 0.0) (- {size(f'(- {number})')}) {size(number)})"


def _number(text: str) -> Amount:
    above, *below = map(Fraction, re.findall(r"[\d.]+", text))
    return exact((above / below[0] if below else above) * (-1) ** text.count("-"))


def _run(text: str) -> str:
    """Each thread has its own Z3, which is not thread-safe."""
    import z3

    if not hasattr(_local, "context"):
        _local.context = z3.Context()
        _run(LOGIC)
    try:
        return str(z3.Z3_eval_smtlib2_string(_local.context.ref(), text)).strip()
    except z3.Z3Exception:
        # Time can run out while the text is still being read, and that leaves Z3 in no known state.
        del _local.context
        raise Undecided from None


def _asked(script: Script, formula: str, commands: Iterable[str], seconds: float) -> str:
    milliseconds = round(min(max(1, seconds * 1000), _MAX_MILLISECONDS))
    opening = f"(set-option :timeout {milliseconds}) (push 1)\n{script.text()}\n(assert {formula})"
    return _run(" ".join([opening, *commands]))


def _close() -> None:
    if hasattr(_local, "context"):
        _run("(pop 1)")


def solution(condition: Term, kinds: Kinds, seconds: float) -> dict[Node, Term] | None:
    """Gives values of the inputs that meet the condition, or None if there are none. It raises Undecided."""
    script = Script(kinds)
    formula = script.of(condition)
    try:
        # Z3's incremental solver is the quick one, but it is weak on products.
        check = "(check-sat)" if script.is_linear else _THOROUGH
        answer = _asked(script, formula, [check], seconds)
        if answer not in ("sat", "unsat"):
            raise Undecided
        return script.values() if answer == "sat" else None
    finally:
        _close()


def extremes(term: Term, condition: Term, kinds: Kinds, seconds: float) -> Sequence[Amount | None]:
    """Gives the greatest lower bound of a term, and its least upper one. None is no bound, or none that Z3 found."""
    found: list[Amount | None] = []
    for goal in ("minimize", "maximize"):
        script = Script(kinds)
        name, formula = script.of(term), script.of(condition)
        if not script.is_linear:
            return None, None
        try:
            reply = _asked(
                script,
                formula,
                [
                    f"(declare-const goal Real) (assert (= goal {name})) ({goal} goal) (check-sat) (get-objectives)"
                ],
                seconds,
            )
        except Undecided:
            reply = ""
        finally:
            _close()
        found.append(_bound(reply))
    return found


def _bound(reply: str) -> Amount | None:
    if not reply.startswith("sat") or "oo" in reply or "interval" in reply:
        return None
    # A bound that is not reached has a multiple of epsilon added to it.
    return exact(_evaluated(iter(re.findall(r"[()]|[^\s()]+", reply.partition("(goal")[2]))) or 0)


def _evaluated(tokens: Iterator[str]) -> Fraction | None:
    """Works out the next expression, with 0 for epsilon. At a closing bracket it gives None."""
    token = next(tokens)
    if token != "(":
        return None if token == ")" else Fraction(0 if token == "epsilon" else token)
    op, args = next(tokens), list(iter(lambda: _evaluated(tokens), None))
    if op == "-" and len(args) == 1:
        args.insert(0, Fraction(0))
    return Fraction(apply("same" if op == "to_real" else op, args))


def forget() -> None:
    """Starts Z3 afresh, so that the values it finds do not depend on what it was asked before."""
    vars(_local).pop("context", None)
