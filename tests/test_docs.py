import re
import subprocess
import sys
from argparse import SUPPRESS
from pkgutil import resolve_name

import pytest

from evalsite.cli import COMMANDS
from tests import samples
from tests.commands.lines import calls_in, parse, parser_of
from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text())
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse(page):
    parts = page.read_text().split("```")
    calls = calls_in("\n".join(parts[1::2]))
    synopses = [call for call in calls if "[" in call]
    for call in set(calls).difference(synopses):
        parse(call)
    # A synopsis or a mention in prose is no whole command, but its name and flags must be real.
    for call in synopses + re.findall(r"`(?:\w+=\S* )*evalsite ([a-z][^`]*)`", "".join(parts[::2])):
        assert set(re.findall(r"--[\w-]+", call)) <= set(parser_of(call.split()[0])._option_string_actions), call


def test_no_command_in_a_code_block_escapes_that_test():
    blocks = "\n".join(block for page in PAGES for block in page.read_text().split("```")[1::2])
    assert [line for line in blocks.splitlines() if re.search(r"\bevalsite [a-z]", line) and not calls_in(line)] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    manual = "".join(page.read_text() for page in PAGES if f"evalsite {name}" in page.read_text())
    flags = {a.option_strings[0] for a in parser_of(name)._actions if a.option_strings and a.help != SUPPRESS}
    assert manual
    assert flags - {"-h"} - set(re.findall(r"--[\w-]+", manual)) == set()


def test_the_offered_python_names_exist():
    names = re.findall(r"^\| `([\w.]+)` \|", (ROOT / "docs/python.md").read_text(), re.M)
    assert names and all(resolve_name(name) is not None for name in names)


def test_the_python_example_runs_without_django(tmp_path):
    example = (ROOT / "docs/python.md").read_text().split("```")[1].removeprefix("python")
    samples.write(tmp_path, {"reflection.json": samples.reflection()})
    code = f"{example}\nimport sys; assert 'django' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("7.2 Good\n", "")


def test_the_architecture_page_names_real_places():
    page = (ROOT / "docs/architecture.md").read_text()
    places = re.findall(r"`((?:evalsite|evaluations|dashboards|tests)/[a-z_/.\d]*)`", page)
    assert places and [place for place in places if not (ROOT / place).exists()] == []
