"""The import hook that answers for moved names. It imports a new place only when an old name is asked for."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def install(moved: Mapping[str, str]) -> None:
    """Put the hook ahead of Python's own finders, and extend the modules that are already being imported."""
    finder = MovedNames(moved)
    sys.meta_path.insert(0, finder)
    for name in finder.old_modules & sys.modules.keys():
        finder.extend(sys.modules[name])


class MovedNames:
    """Gives each module in the table a `__getattr__`. An empty module stands in for one that no longer exists."""

    def __init__(self, moved: Mapping[str, str]) -> None:
        self.moved = moved
        self.old_modules = {old.partition(":")[0] for old in moved}
        self.old_packages: set[str] = set()
        for module in self.old_modules:
            while module := module.rpartition(".")[0]:
                self.old_packages.add(module)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        in_table = name in self.old_modules
        if not in_table and name not in self.old_packages and not self._new_module(name):
            return None
        if spec := _spec_on_disk(name, path):
            if in_table:
                spec.loader = _Loader(self, spec.loader)  # type: ignore[assignment]
            return spec
        if in_table or name in self.old_packages or _exists(self._new_module(name)):
            return ModuleSpec(name, _Loader(self, None), is_package=True)  # type: ignore[arg-type]
        return None

    def extend(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(self._look_up, module)

    def _new_module(self, name: str) -> str:
        """Return a module's new name, by its own row or the nearest package's. It is empty if there is no row."""
        package = name
        while package and package not in self.moved:
            package = package.rpartition(".")[0]
        if not package or f"{name}.".startswith(f"{self.moved[package]}."):  # It may have moved inside itself.
            return ""
        return self.moved[package] + name.removeprefix(package)

    def _look_up(self, module: ModuleType, name: str) -> Any:
        if new_place := self.moved.get(f"{module.__name__}:{name}"):
            new_module, _, new_name = new_place.partition(":")
            return getattr(import_module(new_module), new_name)
        if name == "__all__":
            return self._public_names(module)
        new_module = self._new_module(module.__name__)
        # Tools probe every module for dunders, which must not set off an import.
        if new_module and not name.startswith("__"):
            if _exists(child := f"{module.__name__}.{name}"):
                return import_module(child)
            if hasattr(import_module(new_module), name):
                return getattr(import_module(new_module), name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}", name=name, obj=module)

    def _public_names(self, module: ModuleType) -> list[str]:
        """Return what `from module import *` gives."""
        names = set(vars(module))
        if new_module := self._new_module(module.__name__):
            names.update(vars(import_module(new_module)))
        for old in self.moved:
            if old.startswith(f"{module.__name__}:"):
                names.add(old.partition(":")[2])
        return sorted(name for name in names if not name.startswith("_"))


class _Loader:
    """Runs the module's own loader, if it has one, and then extends the module."""

    def __init__(self, finder: MovedNames, real: Any) -> None:
        self.finder, self.real = finder, real

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real, name)  # Such as `get_source`, for tracebacks, or `get_resource_reader`.

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self.real:
            self.real.exec_module(module)
        self.finder.extend(module)


def _spec_on_disk(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    spec = PathFinder.find_spec(name, path)
    return spec if spec and spec.origin else None  # A folder that holds only a stale __pycache__ has no origin.


def _exists(name: str) -> bool:
    try:
        return find_spec(name) is not None
    except ModuleNotFoundError:
        return False
