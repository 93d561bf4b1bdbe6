"""Sets up the Markdown parser, and runs it a piece at a time so that a long file takes little memory."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from evaluations.core import bounds

_PIECE_CHARACTERS = 200_000
_PIECE_LINES = 1000
_COMMENT = re.compile(r"^[ \t]*<!--(?:(?!<!--).)*?-->|<!--(?:(?!<!--)[^`]){0,5000}?-->", re.S | re.M)
_DRAWN_BULLET = re.compile(r"^([ \t]*+)(?:[•◦▪‣●·][ \t]*|[–—] |(?=[☐☑☒]|\[[ xX]\] ))", re.M)


def new_parser(*, also: Sequence[str] = (), without: Sequence[str] = (), html: bool = False) -> MarkdownIt:
    """Return a parser of CommonMark's blocks and of tables. `also` and `without` name markdown-it's rules.

    Inline markup stays as written, so that `__init__.py` and `[1][2]` survive. The inline rules can also take minutes
    over a long run of brackets.
    """
    parser = MarkdownIt("commonmark", {"html": html}).enable("table").disable(["inline", "reference"])
    return parser.enable(also).disable(without)


BLOCKS = new_parser()


def with_plain_bullets(text: str) -> str:
    """Turn the bullets that terminals and word processors draw into Markdown's own."""
    return _DRAWN_BULLET.sub(r"\1- ", text)


def body_of(text: str) -> str:
    """Return a document with plain bullets, and with its frontmatter and comments blanked. Lines keep their numbers."""
    body = split_frontmatter(text)[1]
    source = "\n" * (text.count("\n") - body.count("\n")) + body
    return with_plain_bullets(_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), source))


def split_frontmatter(text: str) -> tuple[str | None, str]:
    """Return the frontmatter, or None if there is no closed block, and the rest."""
    match = re.match(r"(\s*+)---[ \t]*+\n(.*?)^(?:---|\.\.\.)[ \t]*+$\n?", text, re.S | re.M)
    return ("\n" * (match[1].count("\n") + 1) + match[2], text[match.end() :]) if match else (None, text)


def tokens(parser: MarkdownIt, text: str, first_line: int = 1) -> Iterator[tuple[Token, int]]:
    """Yield each token with the number of its first line."""
    bounds.check(bounds.MARKDOWN_LINES, text.count("\n"))
    position, fence = 0, ""
    while position < len(text):
        piece = _piece(text, position)
        source, offset = (f"{fence}\n{piece}", 1) if fence else (piece, 0)
        parsed, fence = parser.parse(source), ""
        if position + len(piece) < len(text):
            index, row = _last_block(parsed)
            if row - offset > piece.count("\n") // 2:  # That block may go on, so the next piece begins with it.
                parsed, piece = parsed[:index], "\n".join(piece.split("\n")[: row - offset]) + "\n"
            elif parsed and _is_open_fence(parsed[index]):
                fence = parsed[index].markup + parsed[index].info[:40]
        yield from ((token, first_line - offset + (token.map[0] if token.map else 0)) for token in parsed)
        position += len(piece)
        first_line += piece.count("\n")


def _piece(text: str, start: int) -> str:
    piece = text[start : start + _PIECE_CHARACTERS]
    *lines, rest = piece.split("\n", _PIECE_LINES)
    if len(lines) < _PIECE_LINES and start + len(piece) == len(text):
        return piece
    return piece[: len(piece) - len(rest) if lines else piece.rfind(" ") + 1 or None]


def _last_block(parsed: list[Token]) -> tuple[int, int]:
    """Return the index and row of the last top-level block."""
    starts = [(index, token.map[0]) for index, token in enumerate(parsed) if token.level == 0 and token.map]
    return starts[-1] if starts else (0, 0)


def _is_open_fence(token: Token) -> bool:
    rows = token.map[1] - token.map[0] if token.map else 0
    return token.type == "fence" and rows <= len(token.content.removesuffix("\n").split("\n")) + 1 - (not token.content)
