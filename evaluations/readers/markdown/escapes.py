"""Markdown's backslash escapes, both ways. Code spans are literal already, so they are left as they are."""

import re

CODE_SPAN = r"(?<!`)(?P<ticks>`{1,9}+)(?!`)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"

_MARKUP = re.compile(
    r"[`*]|~(?!/|\d)|<(?!$)|(?<=\])[(:]|&(?=#?\w+;)|\\(?![^\W_])|^#(?=#*$)"
    r"|(?<![^\W_])_|_(?![^\W_])"  # Inside a word, as in sources_orphaned, an underscore is only itself.
)
_MARKUP_OR_BACKSLASH = re.compile(rf"{_MARKUP.pattern}|\\")
_SPAN_OR_WORD = re.compile(rf"(?P<code>{CODE_SPAN})|[^\s`]+|`+")

_ESCAPE = re.compile(r"\\([\\`*_~<>()\[\]&#:!]|(?<=\d\\)\.)")
_SPAN_OR_ESCAPED_WORD = re.compile(rf"(?P<code>{CODE_SPAN})|\\`|(?:\\\\|(?!\\`)[^\s`])+|`+")


def escape(line: str) -> str:
    """Return Markdown that shows these very characters. Only what could be markup gets a backslash."""
    return _SPAN_OR_WORD.sub(_escaped, line)


def _escaped(word: re.Match[str]) -> str:
    if word["code"] or not _MARKUP.search(word[0]):
        return word[0]
    return _MARKUP_OR_BACKSLASH.sub(r"\\\g<0>", word[0])


def unescape(line: str) -> str:
    """Return a line of Markdown with each escaped character as itself."""
    return _SPAN_OR_ESCAPED_WORD.sub(_unescaped, line) if "\\" in line else line


def _unescaped(word: re.Match[str]) -> str:
    # A backslash before a letter shows a Windows path or a regular expression, whose backslashes are all meant.
    if word["code"] or re.search(r"\\[^\W_]", word[0].replace("\\\\", "")):
        return word[0]
    return _ESCAPE.sub(r"\1", word[0])


def code_span(line: str) -> str:
    """Return Markdown that shows a line as code, whatever backticks it holds."""
    ticks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"`{line}`" if ticks == "`" else f"{ticks} {line} {ticks}"
