"""Checks decoded text for stretches that were written in another encoding, or are not text."""

import re

from evaluations.core.errors import Refusal

_ADVICE = "Save all of it as UTF-8, and send it again."
PARTLY_UTF16 = f"It mixes encodings: part is UTF-16, and part is not, so that part is unreadable. {_ADVICE}"
_NUL = re.compile("\0")
_CONTROL_BYTE = re.compile("[\x80-\x9f]")

# How UTF-8 looks in Windows-1252: "Ã©" for "é", "â€”" for a dash, or two characters of another script in a row.
# One such sequence of any kind would not do, since "groß“" is one too.
_TAIL = f"[{bytes(range(0x80, 0xC0)).decode('cp1252', 'ignore')}\x80-\x9f]"
_UTF8_AS_WESTERN = re.compile(f"[ÂÃ]{_TAIL}|[âïð]{_TAIL}{{2}}|(?:[Ä-ß]{_TAIL}|[à-î]{_TAIL}{{2}}){{2}}")

# UTF-16 reads ASCII two bytes at a time, and the other byte order with each NUL on the wrong side. Either gives
# ideographs mixed with characters that real Chinese and Japanese hardly use. Kana (U+30xx) are left out.
_HIGH_BYTES = [high for high in b"\n\r" + bytes(range(0x20, 0x7F)) if high != 0x30]
_BYTE_PAIRS = "".join(
    rf"\u{high:02x}00\u{high:02x}0a\u{high:02x}0d\u{high:02x}20-\u{high:02x}7e" for high in _HIGH_BYTES
)
_ASCII_AS_UTF16 = f"[{_BYTE_PAIRS}]{{3,}}"
_IDEOGRAPH = re.compile("[\u3400-\u7e7e]")
_RARE = re.compile("[\u0a00-\u0a7e\u0d00\u2000\u2061-\u206f\u2c00-\u2e7e\u3400-\u4dff]")


def why_garbled(text: str, encoding: str) -> Refusal | None:
    """Return the cause and line of a stretch that cannot be read, or None if all of the text is sound."""
    if match := _NUL.search(text):
        cause = (
            "It has NUL bytes, so it is damaged or it mixes encodings, "
            f"as when PowerShell appends UTF-16 to a UTF-8 log. {_ADVICE}"
        )
    elif encoding.startswith("utf-16") and (match := _other_encoding_in_utf16(text)):
        cause = PARTLY_UTF16
    elif not encoding.startswith("utf") and (match := _UTF8_AS_WESTERN.search(text)):
        cause = f"It mixes encodings: this part is UTF-8, and another part is not, or is damaged or cut off. {_ADVICE}"
    elif not encoding.startswith("utf") and (match := _CONTROL_BYTE.search(text)):
        cause = f"It is unreadable: its encoding is not UTF-8, UTF-16, UTF-32 or Windows-1252. {_ADVICE}"
    else:
        return None
    return Refusal(cause, text.count("\n", 0, match.start()) + 1)


def _other_encoding_in_utf16(text: str) -> re.Match[str] | None:
    for match in re.finditer(_ASCII_AS_UTF16, text):
        if _IDEOGRAPH.search(match[0]) and _RARE.search(match[0]):
            return match
    return re.search("\ufffe", text)  # A byte-order mark, the wrong way round.
