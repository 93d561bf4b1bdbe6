"""What Python's syntax tree shows about testability and work done in loops."""

import ast
import re
from collections.abc import Iterator

from evaluations.evaluators.output.findings import Fault, Probe, each, share

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_EFFECT = re.compile(
    r"print|input|open|main|exit|sys\.exit|os\.(?:system|remove)|time\.sleep|(?:requests|httpx)\.(?:get|post|put|delete)"
    r"|subprocess\.\w+|.*\.(?:connect|execute|urlopen|parse_args|read_csv|to_csv|run|mainloop)"
)
_QUERY = re.compile(r".*\.objects\.(?:get|filter)|.*session\.query")

Function = ast.FunctionDef | ast.AsyncFunctionDef


def probes(tree: ast.Module) -> Iterator[Probe]:
    functions = [node for node in ast.walk(tree) if isinstance(node, _FUNCTIONS)]
    on_import = list(_work_on_import(tree))
    strength = "Importing it opens, prints and fetches nothing, so a test can load it."
    ceiling = 7 if functions else 3
    yield Probe("testability", "on_import", "Work on import", on_import, each(on_import, 0.25), strength, 1, ceiling)
    if functions:
        tied = [fault for function in functions if (fault := _hidden_input(function))]
        strength = "No function rebinds a global or waits for the keyboard."
        yield Probe("testability", "hidden_inputs", "Hidden inputs", tied, share(len(tied), len(functions)), strength)
    queries = list(dict.fromkeys(_queries_in_loops(tree)))
    yield Probe("performance", "queries_in_loops", "Queries in loops", queries, each(queries, 0.3), ceiling=5)


def _callee(call: ast.Call) -> str:
    names, node = [], call.func
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    return ".".join([node.id if isinstance(node, ast.Name) else "", *reversed(names)])


def _reached(node: ast.AST) -> Iterator[ast.AST]:
    """Yield what runs when the node does: not the functions that it defines, nor what a main guard holds."""
    pending = [node]
    while pending:
        node = pending.pop()
        guard = isinstance(node, ast.If) and any(getattr(part, "id", "") == "__name__" for part in ast.walk(node.test))
        if not guard and not isinstance(node, (*_FUNCTIONS, ast.Lambda)):
            yield node
            pending += ast.iter_child_nodes(node)


def _work_on_import(tree: ast.Module) -> Iterator[Fault]:
    fix = 'move this into a function, and call it under `if __name__ == "__main__":`'
    for statement in tree.body:
        calls = (node for node in _reached(statement) if isinstance(node, ast.Call))
        if call := next((call for call in calls if _EFFECT.fullmatch(_callee(call))), None):
            yield Fault(
                call.lineno, "Work on import", f"`{_callee(call)}` runs when a test loads it", fix, _callee(call)
            )


def _hidden_input(function: Function) -> Fault | None:
    name = function.name
    for node in (node for statement in function.body for node in _reached(statement)):
        if isinstance(node, ast.Global):
            fix = f"pass `{node.names[0]}` to `{name}` and return its new value"
            return Fault(node.lineno, "Shared state", f"`{name}` uses the global `{node.names[0]}`", fix, name)
        if isinstance(node, ast.Call) and _callee(node) == "input" and name != "main":
            fix = f"pass the answer to `{name}` as an argument"
            return Fault(node.lineno, "Keyboard input", f"`{name}` cannot run unattended", fix, name)
    return None


def _queries_in_loops(tree: ast.Module) -> Iterator[Fault]:
    fix = "fetch all the rows in one query before the loop"
    loops = (node for node in ast.walk(tree) if isinstance(node, ast.For | ast.AsyncFor))
    for node in (node for loop in loops for statement in loop.body for node in _reached(statement)):
        if isinstance(node, ast.Call) and (_QUERY.fullmatch(_callee(node)) or _selects(node)):
            yield Fault(node.lineno, "A query for each item", f"`{_callee(node)}` is in a loop", fix, _callee(node))


def _selects(call: ast.Call) -> bool:
    if not _callee(call).endswith(".execute") or not call.args:
        return False
    texts = (node.value for node in ast.walk(call.args[0]) if isinstance(node, ast.Constant))
    return any(isinstance(text, str) and text.lstrip().lower().startswith("select ") for text in texts)
