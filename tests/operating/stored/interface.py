"""Describes what scripts can depend on, one thing to a line, and says how today's differs from a release's.

In a signature, `=` follows what is optional, and what follows `*` is given only by name.
"""

import ast
import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

from django.core.management import get_commands, load_command_class
from django.db.models import Model
from django.urls import URLResolver, get_resolver
from pydantic import BaseModel

from evaluations.rubrics import BUILT_IN
from tests.processes import ROOT

PACKAGES = ("evalsite", "evaluations", "dashboards")


def source_files(root=ROOT):
    """Return each module's file, by the module's name."""
    files = {}
    for package in PACKAGES:
        for path in sorted((root / package).rglob("*.py")):
            files[".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")] = path
    return files


def describe():
    """Return the text of `interface.txt`."""
    lines = [f"command {name} {' '.join(words)}" for name, words in commands().items()]
    lines += [f"route {route}" for route in routes()]
    lines += [f"api {operation} {' '.join(words)}".strip() for operation, words in operations().items()]
    for name, path in source_files().items():
        if not name.startswith("evalsite.compat") and (names := _public_names(name, path)):
            module = import_module(name)
            lines.append(f"module {name} " + " ".join(each + signature(getattr(module, each)) for each in names))
    return "\n".join(lines) + "\n"


def recorded(folder, kind):
    """Return the words of a release's lines of one kind, by each line's subject."""
    lines = [line.split() for line in (folder / "interface.txt").read_text().splitlines()]
    return {subject: words for first, subject, *words in lines if first == kind}


def _public_names(name, path: Path):
    """Return the functions and classes that a module defines, and those that a package hands on from its modules."""
    names = []
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith(f"{name}."):
            for alias in node.names:
                value = getattr(import_module(name), alias.asname or alias.name)
                if inspect.isfunction(value) or inspect.isclass(value):
                    names.append(alias.asname or alias.name)
    return [each for each in dict.fromkeys(names) if not each.startswith("_")]


def signature(value):
    """Return the arguments as `(a,b=,*,c=)`, or nothing for a class whose constructor is a library's."""
    if inspect.isclass(value) and issubclass(value, Model):
        names = [*(field.name for field in value._meta.fields), *(value.__init__.__kwdefaults__ or ())]
        names += [name for name, member in vars(value).items() if isinstance(member, property) and member.fset]
        return "(" + ",".join(["*", *(f"{name}=" for name in names)]) + ")"
    if inspect.isclass(value) and not _has_our_constructor(value):
        return ""
    words = []
    for parameter in inspect.signature(value).parameters.values():
        if parameter.kind == parameter.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        words.append(stars + parameter.name + ("" if parameter.default is parameter.empty else "="))
    return f"({','.join(words)})"


def _has_our_constructor(cls):
    if dataclasses.is_dataclass(cls) or issubclass(cls, BaseModel) or hasattr(cls, "_fields"):
        return True
    return getattr(cls.__init__, "__module__", "").startswith(PACKAGES)


def signature_breaks(then, now):
    """Return why a call that fitted the signature `then` might not fit `now`."""
    if not then:
        return []
    old_positional, old_words = _parse(then)
    new_positional, new_words = _parse(now)
    breaks = word_breaks(old_words, new_words)
    if new_positional[: len(old_positional)] != old_positional:
        breaks.append("the order has changed")
    elif new_positional != old_positional and any(re.match(r"\*\w", word) for word in old_words):
        breaks.append("a new argument takes the place of the starred ones")
    return breaks


def _parse(text):
    """Return the names that can be given by position, and all of the words."""
    positional = re.findall(r"\w+", text.partition("*")[0])
    return positional, re.findall(r"\**\w+=?", text)


def word_breaks(then, now):
    """Return what has gone or become required. A word is optional if it ends with `=` or starts with a star."""
    breaks = [f"{word} is gone" for word in then if word not in now and f"{word}=" not in now]
    for word in now:
        if not word.endswith("=") and not word.startswith("*") and word not in then:
            breaks.append(f"{word} is newly required")
    return breaks


def commands():
    """Return each command's flags and arguments, with their choices. An argument is known by its position."""
    described = {}
    for name, app in sorted(get_commands().items()):
        if app in PACKAGES:
            parser = load_command_class(app, name).create_parser("evalsite", name)
            described[name] = list(_parser_words(parser))
    return described


def _parser_words(parser):
    positional = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        for name in action.option_strings or [f"#{positional.index(action) + 1}"]:
            takes_value = ":value" if action.option_strings and action.nargs != 0 else ""
            is_required = action.required and action.nargs not in ("?", "*")
            yield name + takes_value + ("" if is_required else "=")
            if action.nargs in ("+", "*"):
                yield f"{name}:many="
            # The project decides which rubrics there are, so the parser takes any.
            choices = BUILT_IN if action.dest == "rubric" else action.choices
            yield from (f"{name}:{choice}=" for choice in choices or ())


def routes(patterns=None, prefix="/", namespace=""):
    """Return each route as its pattern and its name."""
    described = []
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else ""
            described += routes(entry.url_patterns, prefix + str(entry.pattern), namespace + inner)
        else:
            described.append(f"{prefix}{entry.pattern}|{namespace}{entry.name or ''}")
    return list(dict.fromkeys(described))


def operations():
    """Return the parameters and body fields of each API operation, by its method, path and id."""
    from dashboards.api.root import api

    document, described = api.get_openapi_schema(path_prefix="/api/v1/"), {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            words = []
            for parameter in operation["parameters"]:
                words.append(f"{parameter['in']}.{parameter['name']}" + ("" if parameter["required"] else "="))
            for content in operation.get("requestBody", {}).get("content", {}).values():
                words += _body_words(content["schema"], document["components"]["schemas"])
            described[f"{method.upper()}|{path}|{operation['operationId']}"] = list(dict.fromkeys(words))
    return described


def _body_words(schema, schemas):
    if "$ref" in schema:
        schema = schemas[schema["$ref"].rpartition("/")[2]]
    for part in schema.get("allOf", []) + schema.get("anyOf", []):
        yield from _body_words(part, schemas)
    for name in schema.get("properties", {}):
        yield f"body.{name}" + ("" if name in schema.get("required", ()) else "=")
