"""Where a literal in a Python program ends up."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

READERS = re.compile(r"read\w*|load\w*|scan_\w+|genfromtxt|excelfile|dictreader|connect|i?r?glob|fetch_\w+")
_WRITERS = re.compile(r"to_(?!datetime|numeric)\w+|write\w*|save\w*|dump|excelwriter|export\w*")
_SHOWS = re.compile(r"p?print|write\w*|dumps?|to_(?:csv|json|excel|markdown|string)|info|display|save\w*")
_CARRIES = re.compile(r"dataframe|series|dict|round|float|str|format|join|items|dedent|append|update|tabulate")


class Flow:
    def __init__(self, tree: ast.AST) -> None:
        self.nodes = list(ast.walk(tree))
        self.parent = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.aliases: dict[str, str] = {}
        self.uses: dict[str, list[ast.Name]] = defaultdict(list)
        self.values: dict[str, list[ast.expr]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, ast.alias):
                name = node.name.rpartition(".")[2]
                self.aliases[node.asname or name] = name
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self.uses[node.id].append(node)
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                for name in bound(node):
                    self.values[name].append(node.value)

    def called(self, call: ast.Call) -> str:
        if isinstance(call.func, ast.Name):
            return self.aliases.get(call.func.id, call.func.id).lower()
        return call.func.attr.lower() if isinstance(call.func, ast.Attribute) else ""

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def text(self, node: ast.AST, depth: int = 0) -> str:
        """Return a string or a path as far as it is written out, with `*` for the rest."""
        if depth > 8:
            return "*"
        match node:
            case ast.Constant(value=str(value)):
                return value
            case ast.Name(id=name) if len(self.values.get(name, ())) == 1:
                return self.text(self.values[name][0], depth + 1)
            case ast.JoinedStr(values=parts):
                return "".join(self.text(part, depth + 1) for part in parts)[:1000]
            case ast.FormattedValue(value=inner):
                return self.text(inner, depth + 1)
            case ast.BinOp(left=left, op=ast.Div() | ast.Add() as op, right=right):
                joint = "/" if isinstance(op, ast.Div) else ""
                return self.text(left, depth + 1) + joint + self.text(right, depth + 1)
            case ast.Call(args=args) if args and self.called(node) in ("path", "join", "joinpath", "str"):
                return "/".join(self.text(arg, depth + 1) for arg in args[:6])
        return "*"

    def access(self, node: ast.AST, depth: int = 0) -> set[str]:
        """Return whether a path is read, written, both, or used in a way that is not clear."""
        for up in self.above(node):
            if isinstance(up, ast.Call) and (kind := self._access_by(up)):
                return {kind}
            if isinstance(up, ast.stmt):
                uses = [use for name in bound(up) for use in self.uses[name][:20]] if depth < 2 else []
                return {kind for use in uses for kind in self.access(use, depth + 1)}
        return set()

    def _access_by(self, call: ast.Call) -> str:
        name = self.called(call)
        if name == "open":
            modes = [self.text(arg) for arg in [*call.args, *(k.value for k in call.keywords if k.arg == "mode")]]
            return "write" if any(re.fullmatch(r"[wax][bt+]*", mode) for mode in modes) else "read"
        if name in ("print", "info"):
            return "shown"
        return "write" if _WRITERS.fullmatch(name) else "read" if READERS.fullmatch(name) else ""

    def is_only_shown(self, node: ast.AST, seen: frozenset[str] = frozenset()) -> bool:
        """Return whether it reaches the output without taking part in any calculation."""
        for up in self.above(node):
            if isinstance(up, ast.Call):
                name = self.called(up)
                if _SHOWS.fullmatch(name) or name in ("append", "update"):
                    return True
                if not _CARRIES.fullmatch(name):
                    return False
            elif isinstance(up, ast.Return | ast.For):
                return bool(seen) or (isinstance(node, ast.Constant) and isinstance(self.parent[node], ast.Dict))
            elif isinstance(up, ast.stmt):
                names = set(bound(up, inner=True)) - seen
                uses = [use for name in names for use in self.uses[name][:20] if not self._is_neutral(use)]
                return len(seen) < 3 and bool(uses) and all(self.is_only_shown(use, seen | names) for use in uses)
            elif isinstance(up, ast.Compare | ast.IfExp | ast.Slice | ast.arguments) or is_arithmetic(up):
                return False
        return False

    def _is_neutral(self, use: ast.Name) -> bool:
        up = self.parent[use]
        return isinstance(up, ast.Subscript) and isinstance(up.ctx, ast.Store)


def is_arithmetic(node: ast.AST) -> bool:
    if not isinstance(node, ast.BinOp):
        return False
    sides = (node.left, node.right)
    return not any(isinstance(s, ast.JoinedStr) or isinstance(getattr(s, "value", None), str) for s in sides)


def bound(statement: ast.AST, inner: bool = False) -> list[str]:
    """Return the names that it assigns to. With `inner`, also those that it assigns into."""
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    nodes: list[ast.expr] = [statement.target] if isinstance(statement, ast.AnnAssign) else targets
    if inner:
        return [name.id for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)]
    return [node.id for node in nodes if isinstance(node, ast.Name)]
