"""import-linter holds the order of the layers. This holds what it cannot see."""

import ast
from pathlib import Path

import rulebound

ROOT = Path(rulebound.__file__).parent
ABOVE_CHECKS = ("audits", "reports", "api", "agents", "testing", "workspace", "servers", "plugins", "cli")
KINDS = {"ASSESSMENT", "CLAIM", "ANSWER"}
RECORD_TYPES = {"Assessment", "Argument", "Claim", "Answer"}


def asks_for_a_kind(node, record_types):
    if isinstance(node, ast.Compare):
        return any(isinstance(each, ast.Name) and each.id in KINDS for each in ast.walk(node))
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "isinstance":
        return any(isinstance(each, ast.Name) and each.id in record_types for each in ast.walk(node.args[1]))
    return isinstance(node, ast.Attribute) and ast.unparse(node).endswith(("pack.kind", "result.kind"))


def askers(folders):
    found = set()
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        imports = [
            each for each in nodes if isinstance(each, ast.ImportFrom) and "records" in each.module.split(".")
        ]
        record_types = RECORD_TYPES & {name.name for each in imports for name in each.names}
        if any(asks_for_a_kind(node, record_types) for node in nodes):
            found.add(path.relative_to(ROOT).as_posix())
    return found


def test_nothing_above_the_checks_asks_what_kind_a_record_is():
    assert "checks/checkers.py" in askers(["checks"])
    # One names a class after the pack's kind. The other picks a data set for it, before any record exists.
    assert askers(ABOVE_CHECKS) == {"plugins/pydantic.py", "plugins/inspect_samples.py"}
