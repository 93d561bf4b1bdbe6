"""Removes what surrounds a report's words and is none of them. Every line keeps its number."""

import re
from collections.abc import Iterator

from evaluations.readers.markdown.escapes import CODE_SPAN
from evaluations.readers.markdown.lines import wraps_report
from evaluations.text.decoding import without_colour

# A coding agent's terminal puts a dot before each of its turns, and indents the rest of the turn.
_TURN = re.compile(
    r"^(?P<mark>(?P<indent> {0,8})[●⏺•])[\ufe0e\ufe0f]? ?(?P<first>.*)(?P<rest>(?:\n(?:(?P=indent)  .*|[ \t]*$))*+)",
    re.M,
)
_TITLE = r"[^\w\n]{0,12}(?:output.critic|re.?evaluation|(?:deep.)?(?:research )?session.reflection|skill.evaluation)"
_OPENS_REPORT = re.compile(rf"{_TITLE}[^\w\n]*(?:$|[:—–-]|report)|#{{1,4}} |```|[{{\[]\s*(?:$|[\"{{])|EVALUATOR_", re.I)
_HOLDS_REPORT = re.compile(
    rf"^(?:{_TITLE}|[ *]*(?:verdict|source reliability)[* ]*:| *EVALUATOR_| *[|│┃].{{0,200}}\bscore\b)", re.I | re.M
)

_COMMENT_OR_LITERAL = re.compile(
    r"(?P<fence>^[ \t]*+(?P<mark>`{3,}+|~{3,}+)(?P<language>[^`\n]*+)\n(?P<code>(?s:.*?))(?:^[ \t]*+(?P=mark)|\Z))"
    rf"|\\.|{CODE_SPAN}"
    # A mark after a word or a number, as in 5", opens no string.
    r"""|(?<!\w)"(?:[^"\\\n]++|\\.)*+"|[:\[,] ?'(?:[^'\\\n]++|\\.)*+'(?=\s*+[,\]}])"""
    r"|(?P<comment><!--(?:(?!<!--).)*?-->|<!--(?:(?!<!--|-->)(?s:.))*+-->(?=[ \t]*+$)"
    # One that ends mid-line could be two stray marks. It spans no verdict, and as in Markdown it spans
    # other blocks only if it opens its line.
    r"|(?<![^\n])<!--(?:(?!<!--|-->|EVALUATOR)(?s:.))*+-->"
    r"|<!--(?:(?!<!--|-->|EVALUATOR|\n[ \t]*+(?:[\n|#]|[-*+] |\d+\. ))(?s:.))*+-->)",
    re.M,
)


def without_terminal_marks(text: str) -> str:
    """Return text that was copied from an agent's terminal without the dot and indent of each turn."""
    if not any(dot in text for dot in "●⏺•"):
        return text
    plain = without_colour(text)
    # The same dots are also bullets, so only a turn that holds a report shows that they are the terminal's.
    mark = next((turn["mark"] for turn in _TURN.finditer(plain) if _holds_report(turn)), None)

    def tidy(turn: re.Match[str]) -> str:
        return _unmarked(turn) if turn["mark"] == mark or _OPENS_REPORT.match(turn["first"]) else turn[0]

    tidied = _TURN.sub(tidy, plain)
    return text if tidied == plain else tidied


def _holds_report(turn: re.Match[str]) -> bool:
    return bool(turn["rest"].strip() and (_OPENS_REPORT.match(turn["first"]) or _HOLDS_REPORT.search(_unmarked(turn))))


def _unmarked(turn: re.Match[str]) -> str:
    return turn["first"] + turn["rest"].replace(f"\n{turn['indent']}  ", "\n")


def without_comments(text: str, nesting: int = 0) -> str:
    """Return text without its HTML comments."""
    kept, position = [], 0
    for start, end in comment_spans(text, nesting):
        before = text[position:start]
        is_spaced = text[end : end + 1].isspace()
        kept += [before.rstrip(" ") if is_spaced else before, "\n" * text.count("\n", start, end)]
        position = end
    return "".join([*kept, text[position:]]) if kept else text


def comment_spans(text: str, nesting: int = 0) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each HTML comment. One inside code or a quoted string is being quoted, and is none."""
    if "<!--" not in text:
        return
    for match in _COMMENT_OR_LITERAL.finditer(text):
        if match["comment"]:
            yield match.span()
        elif match["fence"] and nesting < 2 and wraps_report(match["language"], match["code"]):
            for start, end in comment_spans(match["code"], nesting + 1):
                yield match.start("code") + start, match.start("code") + end
