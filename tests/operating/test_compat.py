"""The hook for moved names, tried in new processes on a copy of the code in which things have really moved."""

import ast
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.util import resolve_name
from pkgutil import resolve_name as resolve_place

import pytest

from evalsite.compat.moved import MOVED
from tests import processes
from tests.operating.stored.interface import PACKAGES, source_files

FILES = {
    "evaluations/kept.py": "def stays(): ...",
    "evaluations/fresh/__init__.py": "def at_top(): ...",
    "evaluations/fresh/child.py": "class Thing: ...\ndef clash(): ...",
    "evaluations/fresh/renamed.py": "def inside(): ...",
    "evaluations/grown/__init__.py": "",
    "evaluations/grown/queue/__init__.py": "def queue(): ...\ndef claim(): ...",
    "evaluations/stale/__pycache__/child.cpython-311.pyc": "",
    "dashboards/kept.py": "def stays(): ...",
    "dashboards/heavy.py": "import django\ndef page(request, size=1): return size",
    "evalsite/compat/trial.py": "from dashboards import heavy\ndef page(rows): return heavy.page(None, rows)",
}
ROWS = {
    "dashboards.kept:left": "evaluations.fresh.child:Thing",
    "dashboards.kept:page": "evalsite.compat.trial:page",
    "dashboards:at_root": "evaluations.fresh:at_top",
    "evalsite.lone": "evaluations.fresh.child",
    "evaluations.dissolved.deep:one": "evaluations.kept:stays",
    "evaluations.grown": "evaluations.grown.queue",
    "evaluations.kept:left": "evaluations.fresh.child:Thing",
    "evaluations.stale": "evaluations.fresh",
    "evaluations.stale.child:clash": "evaluations.kept:stays",
    "evaluations.stale.former": "evaluations.fresh.renamed",
}


@pytest.fixture(scope="module")
def moved_code(tmp_path_factory):
    root = tmp_path_factory.mktemp("moved")
    for package in PACKAGES:
        shutil.copytree(processes.ROOT / package, root / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    with (root / "evalsite/compat/moved.py").open("a") as table:
        table.write(f"MOVED |= {ROWS!r}\n")
    return root


def run(root, code):
    return subprocess.run([sys.executable, "-W", "error", "-c", code], cwd=root, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("from evaluations.kept import left as old", "evaluations.fresh.child:Thing"),
        ("from dashboards.kept import left as old", "evaluations.fresh.child:Thing"),
        ("from dashboards import at_root as old", "evaluations.fresh:at_top"),
        ("from evalsite.lone import Thing as old", "evaluations.fresh.child:Thing"),
        ("from evalsite import lone; old = lone.Thing", "evaluations.fresh.child:Thing"),
        ("from evaluations.stale import at_top as old", "evaluations.fresh:at_top"),
        ("import evaluations.stale.child; old = evaluations.stale.child.Thing", "evaluations.fresh.child:Thing"),
        ("from evaluations.stale import child; old = child.clash", "evaluations.kept:stays"),
        (
            "import evaluations.fresh.child; from evaluations.stale import child; old = child.clash",
            "evaluations.kept:stays",
        ),
        ("from evaluations.stale.former import inside as old", "evaluations.fresh.renamed:inside"),
        ("from evaluations.dissolved.deep import one as old", "evaluations.kept:stays"),
        ("from evaluations.grown import claim as old", "evaluations.grown.queue:claim"),
        ("from evaluations.grown import queue as old", "evaluations.grown.queue"),
        ("from evaluations.stale.child import *; old = Thing", "evaluations.fresh.child:Thing"),
        ("from evaluations.kept import *; left; old = stays", "evaluations.kept:stays"),
        ("import pickle; old = pickle.loads(b'cevalsite.lone\\nThing\\n.')", "evaluations.fresh.child:Thing"),
    ],
)
def test_an_old_name_is_the_same_object_as_the_new_whatever_is_imported_first(moved_code, old, new):
    done = run(moved_code, f"{old}\nimport pkgutil\nassert old is pkgutil.resolve_name({new!r})")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_adapter_and_django_are_imported_only_when_asked_for(moved_code):
    code = """
import inspect, sys, dashboards.kept, evaluations.stale
assert "def stays" in inspect.getsource(dashboards.kept)
assert not {"django", "evalsite.compat.trial", "evalsite.compat.adapters", "evaluations.fresh"} & set(sys.modules)
assert dashboards.kept.page(rows=3) == 3
"""
    assert run(moved_code, code).stderr == ""


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import evaluations.never", "ModuleNotFoundError: No module named 'evaluations.never'"),
        ("import evaluations.stale.never", "ModuleNotFoundError: No module named 'evaluations.stale.never'"),
        ("import evaluations.grown.never", "ModuleNotFoundError: No module named 'evaluations.grown.never'"),
        ("import evalsite.lone.never", "ModuleNotFoundError: No module named 'evalsite.lone.never'"),
        ("from evaluations.kept import never", "ImportError: cannot import name 'never' from 'evaluations.kept'"),
        ("import evalsite.lone; evalsite.lone.never", "AttributeError: module 'evalsite.lone' has no attribute"),
    ],
)
def test_what_never_existed_fails_as_usual(moved_code, code, error):
    assert run(moved_code, code).stderr.splitlines()[-1].startswith(error)


def test_every_row_leads_somewhere_and_leaves_no_stub():
    files = source_files()
    for old, new in MOVED.items():
        module, _, name = old.partition(":")
        assert (":" in new) == bool(name), f"{old} and {new} must both be modules, or both be names."
        target = resolve_place(new)
        if name:
            assert name not in vars(import_module(module)), f"{old} is still at its old place."
            assert resolve_place(old) is target
        else:
            assert module not in files or new.startswith(f"{old}."), f"{old} is still at its old place."


def dotted_names(module, path):
    """Yield what a file imports, the attributes that it takes from those, and its strings, as settings name code."""
    nodes, imported = list(ast.walk(ast.parse(path.read_text()))), {}
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in nodes:
        if isinstance(node, ast.Import):
            imported |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            imported |= {alias.asname or alias.name: f"{source}.{alias.name}" for alias in node.names}
    yield from imported.values()
    for node in nodes:
        if isinstance(node, ast.Attribute) and (owner := imported.get(ast.unparse(node.value))):
            yield f"{owner}.{node.attr}"
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def uses_of_old_names(root, moved):
    files, uses = source_files(root), set()
    old_names = [old.replace(":", ".") for old in moved if old not in files]
    prefixes = tuple(f"{name}." for name in ["evalsite.compat", *old_names])
    for module, path in files.items():
        if module.startswith("evalsite.compat"):
            continue
        for name in dotted_names(module, path):
            installs_the_hook = module in PACKAGES and name == "evalsite.compat"
            if f"{name}.".startswith(prefixes) and not installs_the_hook:
                uses.add((module, name))
            owner, _, attribute = name.rpartition(".")
            # A module that became a package keeps its name, but what it held is now in one of the package's modules.
            if owner in moved and owner in files and name not in files and attribute not in files[owner].read_text():
                uses.add((module, name))
    return uses


def test_evalsite_itself_uses_no_old_name():
    assert uses_of_old_names(processes.ROOT, MOVED) == set()


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("def late():\n    from evaluations.kept import left", "evaluations.kept.left"),
        ("from evaluations import kept\nkept.stays(kept.left)", "evaluations.kept.left"),
        ("import evaluations.stale.child", "evaluations.stale.child"),
        ("from evaluations.grown import claim, queue", "evaluations.grown.claim"),
        ("BACKEND = 'evalsite.lone.Thing'", "evalsite.lone.Thing"),
        ("from evalsite.compat import adapters", "evalsite.compat.adapters"),
    ],
)
def test_a_use_of_an_old_name_is_noticed(tmp_path, code, name):
    for file, text in {**FILES, "dashboards/user.py": code}.items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(text)
    assert uses_of_old_names(tmp_path, ROWS) == {("dashboards.user", name)}
