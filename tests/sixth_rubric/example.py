"""The worked example in docs/adding-a-rubric.md."""

import re

from tests.processes import ROOT

_PAGE = (ROOT / "docs/adding-a-rubric.md").read_text()
# Each block belongs to the first file that the prose above it names.
BLOCKS = {
    re.search(r"`([\w/-]+\.(?:py|json))`", prose)[1]: (language, code)
    for prose, language, code in re.findall(r"(.*?)^```(\w+)\n(.*?)^```\n", _PAGE, re.S | re.M)
}
REPORT = BLOCKS["T-17.json"][1]


def apply_to(tree):
    for path, (language, code) in BLOCKS.items():
        if language == "python":
            (tree / path).write_text(code)
        elif language == "diff":
            (tree / path).write_text(_patched((tree / path).read_text(), code))


def _patched(text, diff):
    for hunk in diff.split("@@\n"):
        old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != other) for other in "+-")
        assert text.count(old) == 1, f"The page's lines are not in the code exactly once:\n{old}"
        text = text.replace(old, new)
    return text
