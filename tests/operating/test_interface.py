"""A release's commands, routes, functions and classes are still there, and take what they took."""

from importlib import import_module

import pytest

from tests.operating.stored import RELEASES, interface

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def breaks_between(then, now):
    breaks = [f"{subject} is gone" for subject in then if subject not in now]
    for subject in then.keys() & now.keys():
        breaks += [f"{subject}: {cause}" for cause in interface.word_breaks(then[subject], now[subject])]
    return breaks


def test_the_released_commit_is_recorded():
    assert "54a9286" in [release.name for release in RELEASES]


@each_release
def test_commands_keep_their_flags(release):
    assert breaks_between(interface.recorded(release, "command"), interface.commands()) == []


@each_release
def test_routes_keep_their_patterns_and_names(release):
    assert interface.recorded(release, "route").keys() - set(interface.routes()) == set()


@each_release
def test_api_operations_keep_their_methods_and_parameters(release):
    assert breaks_between(interface.recorded(release, "api"), interface.operations()) == []


@each_release
def test_functions_and_classes_keep_their_import_paths_and_arguments(release):
    """If one has to move or go, give it a row in evalsite/compat/moved.py."""
    breaks = []
    for module_name, words in interface.recorded(release, "module").items():
        module = import_module(module_name)
        for word in words:
            name = word.partition("(")[0]
            if not callable(value := getattr(module, name, None)):
                breaks.append(f"{module_name}.{name} is gone")
                continue
            for cause in interface.signature_breaks(word.removeprefix(name), interface.signature(value)):
                breaks.append(f"{module_name}.{word}: {cause}")
    assert not breaks, "\n".join(breaks)


@pytest.mark.parametrize(
    ("function", "is_kept"),
    [
        (lambda a, b=1, *, c=2: None, True),
        (lambda a=0, b=1, new=3, *, c=2, newer=4: None, True),
        (lambda a, b=1, c=2: None, True),
        (lambda renamed, b=1, *, c=2: None, False),
        (lambda a, b, *, c=2: None, False),
        (lambda a, new=3, b=1, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, b=1: None, False),
        (lambda a, b=1, *, c=2, new: None, False),
    ],
)
def test_only_optional_arguments_may_be_added_and_only_at_the_end(function, is_kept):
    assert (interface.signature_breaks("(a,b=,*,c=)", interface.signature(function)) == []) == is_kept
