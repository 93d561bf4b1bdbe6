"""Removes what surrounds a report's words and is none of them. Every line keeps its number."""

import re

from evaluations.readers.escapes import CODE_SPAN
from evaluations.readers.markdown import wraps_report
from evaluations.readers.text import without_colour

# A coding agent's terminal puts a dot before each of its turns, and indents the rest of the turn.
_TURN = re.compile(r"^(?P<dot>[●⏺•])[\ufe0e\ufe0f]? ?(?P<first>.*)(?P<rest>(?:\n(?:  .*|[ \t]*$))*+)", re.M)
_TITLE = r"[^\w\n]{0,12}(?:output.critic|re.?evaluation|(?:deep.)?(?:research )?session.reflection|skill.evaluation)"
_OPENS_REPORT = re.compile(rf"{_TITLE}[^\w\n]*(?:$|[:—–-]|report)|#{{1,4}} |```|[{{\[]\s*(?:$|[\"{{])|EVALUATOR_", re.I)
_HOLDS_REPORT = re.compile(
    rf"^(?:{_TITLE}|[ *]*(?:verdict|source reliability)[* ]*:| *EVALUATOR_| *[|│┃].{{0,200}}\bscore\b)", re.I | re.M
)

_COMMENT_OR_LITERAL = re.compile(
    r"(?P<fence>^[ \t]*+(?P<mark>`{3,}+|~{3,}+)(?P<language>[^`\n]*+)\n(?P<code>(?s:.*?))(?:^[ \t]*+(?P=mark)|\Z))"
    rf"|\\.|{CODE_SPAN}"
    r"""|"(?:[^"\\\n]++|\\.)*+"|[:\[,] ?'(?:[^'\\\n]++|\\.)*+'(?=\s*+[,\]}])"""
    r"|(?P<comment><!--(?:(?!<!--).)*?-->"
    # Over several lines it must end its last line, or a stray "<!--" in a log could hide a verdict.
    r"|<!--(?:(?!<!--|-->)(?s:.))*+-->(?=[ \t]*+$))",
    re.M,
)


def without_terminal_marks(text: str) -> str:
    """Return text that was copied from an agent's terminal without the dot and indent of each turn."""
    if not any(dot in text for dot in "●⏺•"):
        return text
    plain = without_colour(text)
    # The same dots are also bullets, so only a turn that holds a report shows that they are the terminal's.
    dot = next((turn["dot"] for turn in _TURN.finditer(plain) if _holds_report(turn)), None)

    def tidy(turn: re.Match[str]) -> str:
        return _unmarked(turn) if turn["dot"] == dot or _OPENS_REPORT.match(turn["first"]) else turn[0]

    tidied = _TURN.sub(tidy, plain)
    return text if tidied == plain else tidied


def _holds_report(turn: re.Match[str]) -> bool:
    return bool(turn["rest"].strip() and (_OPENS_REPORT.match(turn["first"]) or _HOLDS_REPORT.search(_unmarked(turn))))


def _unmarked(turn: re.Match[str]) -> str:
    return turn["first"] + turn["rest"].replace("\n  ", "\n")


def without_comments(text: str, nesting: int = 0) -> str:
    """Return text without its HTML comments. One inside code or a quoted string is being quoted, and stays."""
    if "<!--" not in text:
        return text
    kept, position = [], 0
    for match in _COMMENT_OR_LITERAL.finditer(text):
        if match["comment"]:
            before = text[position : match.start()]
            is_spaced = text[match.end() : match.end() + 1].isspace()
            kept += [before.rstrip(" ") if is_spaced else before, "\n" * match[0].count("\n")]
            position = match.end()
        elif match["fence"] and nesting < 2 and wraps_report(match["language"], match["code"]):
            kept += [text[position : match.start("code")], without_comments(match["code"], nesting + 1)]
            position = match.end("code")
    return "".join([*kept, text[position:]])
