"""Reads Python by its syntax tree. Comments and docstrings count for nothing."""

import ast
import re
from functools import cache

from evaluations.evaluators.result.code.flow import READERS, Flow, bound, is_arithmetic
from evaluations.evaluators.result.code.script import FILE_NAME, Script
from evaluations.evaluators.shared.programs import UNPARSABLE, python_tree

_LOOPS = (ast.For, ast.While, ast.ListComp, ast.DictComp, ast.GeneratorExp, ast.Lambda)
_FILTERS = re.compile(
    r"query|filter|where|groupby|sample|head|tail|\w*split|\w*fold|isin|between|drop\w*s|drop|diff"
    r"|pct_change|shift|rolling|resample|merge|join|execute|read_sql\w*|crosstab|q?cut"
)
_RENAMES = re.compile(
    r"pivot\w*|unstack|melt|get_dummies|add_(?:pre|suf)fix|json_normalize|transpose|read_sql\w*"
    r"|value_counts|describe|agg|aggregate"
)
_KEEPS_COLUMNS = ("dropna", "copy", "query", "drop_duplicates", "sort_values", "fillna", "groupby", "list")
_NAMING = ("names", "columns", "name", "var_name", "value_name", "fieldnames", "new_columns")
_LABELLING = ("print", "dataframe", "series", "dump", "dumps", "writerow", "append", "dict", "write", "update")
_DECIMAL = re.compile(r"(?<![\w.:])\d*\.\d+(?:e-?\d+)?(?![\w.]\w)")


def read_python(path: str, text: str, embedded: bool = False) -> Script:
    script = Script(path, text, "python", embedded)
    try:
        flow = Flow(python_tree(text))
    except UNPARSABLE as error:
        script.error = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else "it nests too deeply"
        return script
    for node in flow.nodes:
        _note(script, flow, node)
    return script


def _note(script: Script, flow: Flow, node: ast.AST) -> None:
    match node:
        case ast.Import(names=names):
            script.imports |= {part for alias in names for part in alias.name.split(".")}
            script.libraries |= {alias.name.partition(".")[0] for alias in names}
        case ast.ImportFrom(module=module, names=names):
            script.imports |= {*(module or "").split("."), *(alias.name for alias in names)}
            script.libraries |= {module.partition(".")[0]} if module else set()
        case ast.FunctionDef(name=name):
            script.functions.add(name.lower())
        case ast.Call():
            _call(script, flow, node)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            script.names.add(name)
            script.renames |= name == "columns" and isinstance(node.ctx, ast.Store)
            if isinstance(node, ast.Attribute):
                _dotted_column(script, flow, node)
            if _is_handed_over(flow, node):
                script.calls.append(flow.aliases.get(name, name).lower())
                script.repeated.add(script.calls[-1])
        case ast.Constant() if not isinstance(flow.parent[node], ast.Expr):
            _constant(script, flow, node)
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            if any(map(is_arithmetic, ast.walk(value))):
                script.worked.update(bound(node, inner=True))
        case ast.BinOp(op=ast.Div(), right=right):
            parts = [right, *flow.values.get(getattr(right, "id", ""), ())]
            script.divisors |= {flow.called(n) for part in parts for n in ast.walk(part) if isinstance(n, ast.Call)}
        case ast.AugAssign(target=ast.Name(id=name)):
            script.worked.add(name)
        case ast.Subscript():
            _subscript(script, flow, node)
        case ast.comprehension(ifs=[_, *_]) | ast.Continue():
            script.filters = True
        case ast.If() if any(isinstance(up, ast.For) for up in flow.above(node)):
            script.filters = True
    script.calculates |= is_arithmetic(node)


def _is_handed_over(flow: Flow, node: ast.Name | ast.Attribute) -> bool:
    # A library's function that is passed on or given another name, to be called later.
    up = flow.parent[node]
    if isinstance(up, ast.Attribute) or getattr(up, "func", None) is node or not isinstance(node.ctx, ast.Load):
        return False
    owner = node.value if isinstance(node, ast.Attribute) else node
    return isinstance(owner, ast.Name) and owner.id in flow.aliases


def _call(script: Script, flow: Flow, call: ast.Call) -> None:
    name = flow.called(call)
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    given += [inner for arg in given if isinstance(arg, ast.List | ast.Tuple | ast.Dict) for inner in _leaves(arg)]
    options = [flow.text(arg).lower() for arg in given] if name not in _LABELLING else []
    made = [name, *(f"{name}:{option}" for option in options if re.fullmatch(r"[a-z][\w-]{0,30}", option))]
    made += [f"{name}:{k.arg}={k.value.value!r}".lower() for k in call.keywords if isinstance(k.value, ast.Constant)]
    if name in ("corr", "corrwith", "correlation") and not {"spearman", "kendall", "ranked"} & set(options):
        chosen = [k for k in call.keywords if k.arg == "method" and flow.text(k.value) == "*"]
        made += [f"corr:{way}" for way in ("pearson", "spearman", "kendall")[: 3 if chosen else 1]]
    is_seeded = name in ("default_rng", "randomstate", "random") and call.args
    if is_seeded or any(keyword.arg in ("random_state", "seed", "rng") for keyword in call.keywords):
        made.append("seeded")
    script.calls += made
    for up in flow.above(call):
        if isinstance(up, _LOOPS) or (isinstance(up, ast.FunctionDef) and len(flow.uses[up.name]) > 1):
            script.repeated.update(made)
    script.loads |= bool(READERS.fullmatch(name)) or (name == "open" and flow.access(call.func) == {"read"})
    script.filters |= bool(_FILTERS.fullmatch(name)) and not (name == "join" and len(call.args) != 1)
    script.renames |= bool(_RENAMES.fullmatch(name)) and isinstance(flow.parent[call], ast.Assign | ast.Attribute)
    for keyword in call.keywords:
        if name == "dict" and keyword.arg:
            script.strings.add(keyword.arg)
        elif name in ("assign", "agg", "with_columns") and keyword.arg:
            script.derived.add(keyword.arg)
        elif keyword.arg in _NAMING:
            script.derived.update(_strings(flow, keyword.value))
            script.renames |= name == "rename" and not isinstance(keyword.value, ast.Dict)
        elif keyword.arg == "sheet_name" and name.startswith("read"):
            script.sheets |= dict.fromkeys(_strings(flow, keyword.value), call.lineno)
    if name in ("alias", "insert", "rename", "to_frame", "dataframe"):
        script.derived.update(text for arg in call.args for text in _strings(flow, arg))


def _leaves(node: ast.expr) -> list[ast.Constant]:
    return [inner for inner in ast.walk(node) if isinstance(inner, ast.Constant)][:50]


def _strings(flow: Flow, node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name) and len(flow.values.get(node.id, ())) == 1:
        node = flow.values[node.id][0]
    parts = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    parts = [*filter(None, node.keys), *node.values] if isinstance(node, ast.Dict) else parts
    return [text for part in parts if "*" not in (text := flow.text(part))]


def _constant(script: Script, flow: Flow, node: ast.Constant) -> None:
    up = flow.parent[node]
    if isinstance(node.value, str):
        script.strings.add(node.value[:500])
        if FILE_NAME.fullmatch(node.value) or (isinstance(up, ast.JoinedStr) and FILE_NAME.fullmatch(f"*{node.value}")):
            _file(script, flow, node)
        elif (numbers := _DECIMAL.findall(node.value[:5000])) and flow.is_only_shown(node):
            bounds = re.findall(r"[<>≤≥]=? ?([\d.]+)", node.value[:5000])
            script.typed += [(number, node.lineno) for number in numbers if number not in bounds]
    elif isinstance(node.value, int | float) and abs(node.value) < 1e300:
        script.numbers.add(float(node.value))
        is_series = isinstance(up, ast.List | ast.Tuple) and len(up.elts) > 5
        if isinstance(node.value, float) and not is_series and flow.is_only_shown(node):
            script.typed.append((repr(node.value), node.lineno))


def _file(script: Script, flow: Flow, node: ast.Constant) -> None:
    up = flow.parent[node]
    name = flow.text(up)
    name = name if name.endswith(str(node.value)) else str(node.value)
    name = re.sub(r"\{[^{}]*\}|%[sd]", "*", name).replace("\\", "/")
    access = flow.access(node)
    if "read" in access:
        script.reads.setdefault(name, node.lineno)
    if "write" in access:
        script.writes.setdefault(name, node.lineno)
    if not access:
        script.mentions.add(name)


def _subscript(script: Script, flow: Flow, node: ast.Subscript) -> None:
    key = node.slice.elts[-1] if isinstance(node.slice, ast.Tuple) and node.slice.elts else node.slice
    names = _strings(flow, key)
    script.filters |= (not names and not isinstance(key, ast.Constant)) or isinstance(node.slice, ast.Tuple)
    if isinstance(node.ctx, ast.Store):
        script.derived.update(names)
        script.renames |= not names and _is_data(flow, node.value)
    elif _is_data(flow, node.value) or _is_row(flow, node.value):
        script.columns = dict.fromkeys(names, node.lineno) | script.columns


def _dotted_column(script: Script, flow: Flow, node: ast.Attribute) -> None:
    # As in `df.weight`.
    is_called = getattr(flow.parent[node], "func", None) is node
    if is_called or "pandas" not in script.libraries or "polars" in script.libraries or not _is_data(flow, node.value):
        return
    if isinstance(node.ctx, ast.Store):
        script.derived.add(node.attr)
    elif node.attr not in _frame_attributes():
        script.columns.setdefault(node.attr, node.lineno)


@cache
def _frame_attributes() -> set[str]:
    import pandas as pd

    return {*dir(pd.DataFrame), *dir(pd.api.typing.DataFrameGroupBy), "ix"}


def _is_data(flow: Flow, node: ast.AST, seen: frozenset[str] = frozenset()) -> bool:
    """Return whether it is a table as read from a file, perhaps with fewer rows."""
    match node:
        case ast.Name(id=name) if name in seen:
            return True
        case ast.Name(id=name) if len(seen) < 4 and 0 < len(flow.values.get(name, ())) < 6:
            return all(_is_data(flow, value, seen | {name}) for value in flow.values[name])
        case ast.Call(func=func, keywords=keywords):
            if flow.called(node) in ("read_csv", "read_table", "read_excel", "read_json"):
                return not any(k.arg == "sheet_name" and flow.text(k.value) == "*" for k in keywords)
            keeps = flow.called(node) in _KEEPS_COLUMNS and isinstance(func, ast.Attribute)
            return keeps and _is_data(flow, getattr(func, "value", func), seen)
        case ast.Subscript(value=value, slice=ast.Compare() | ast.List() | ast.BinOp()):
            return _is_data(flow, value, seen)
    return False


def _is_row(flow: Flow, node: ast.AST, depth: int = 0) -> bool:
    """Return whether it is the variable of a loop over the records of a `csv.DictReader`."""
    for up in flow.above(node) if isinstance(node, ast.Name) else ():
        for loop in [up] if isinstance(up, ast.For) else getattr(up, "generators", ()):
            if getattr(loop.target, "id", None) == getattr(node, "id", ""):
                return _are_rows(flow, loop.iter, depth + 1)
    return False


def _are_rows(flow: Flow, node: ast.AST, depth: int) -> bool:
    match node if depth < 6 else None:
        case ast.Name(id=name) if len(flow.values.get(name, ())) == 1:
            return _are_rows(flow, flow.values[name][0], depth + 1)
        case ast.ListComp(elt=element):
            return _is_row(flow, element, depth)
        case ast.Call(args=[first]) as call:
            name = flow.called(call)
            return name == "dictreader" or (name == "list" and _are_rows(flow, first, depth + 1))
    return False
