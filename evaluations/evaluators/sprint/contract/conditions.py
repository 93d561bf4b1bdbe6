"""Reads the themes, locales, media and screen sizes under which a contract wants its pages checked."""

import re
from dataclasses import dataclass

_LANGUAGES = {
    "english": "en", "german": "de", "french": "fr", "spanish": "es", "italian": "it", "portuguese": "pt",
    "dutch": "nl", "russian": "ru", "japanese": "ja", "chinese": "zh", "korean": "ko", "arabic": "ar",
    "hebrew": "he", "rtl": "ar",
}  # fmt: skip
_LOCALE_LIST = re.compile(r"(?i:locale|language)s?\W{1,3}((?:[a-z]{2}(?:[-_][A-Z]{2})?\b[,/ ]*(?:and )?)+)")


@dataclass(frozen=True)
class Condition:
    name: str
    width: int = 1280
    height: int = 800
    dark: bool = False
    printed: bool = False
    locale: str = ""


WIDE = Condition("wide")
PHONE = Condition("phone", 375, 667)
_DARK = Condition("dark", dark=True)
_PRINT = Condition("print", 794, 1123, printed=True)


def conditions_in(fields: list[str], prose: list[str]) -> tuple[Condition, ...]:
    """Return the conditions that a contract names, other than wide and phone."""
    field_text, prose_text = " ".join(fields), " ".join(prose)
    conditions = []
    # Prose must be explicit, since "dark" or "print" there may mean anything.
    if re.search(r"\bdark\b", field_text, re.I) or re.search(r"\bdark[ -](?:mode|theme)", prose_text, re.I):
        conditions.append(_DARK)
    if re.search(r"\bprint\b(?!: no)", field_text, re.I) or re.search(
        r"\bprint(?:able| view| layout| style)", prose_text, re.I
    ):
        conditions.append(_PRINT)
    if re.search(r"\btablet\b", f"{field_text} {prose_text}", re.I):
        conditions.append(Condition("tablet", 768, 1024))
    for width, height in re.findall(r"\b(\d{3,4}) ?(?:px|[x×] ?(\d{3,4}))", field_text):
        conditions.append(Condition(f"{width}px", _screen_size(width), _screen_size(height or "800")))
    locales = re.findall(r"\b[a-z]{2}[-_][A-Z]{2}\b", field_text)
    locales += [_LANGUAGES[word] for word in re.findall(r"\w+", field_text.lower()) if word in _LANGUAGES]
    for listed in _LOCALE_LIST.findall("\n".join(fields)):
        locales += re.findall(r"\b[a-z]{2}(?![-\w])", listed)
    for locale in locales:
        name = locale.replace("_", "-")
        conditions.append(Condition(name, locale=name))
    return tuple(dict.fromkeys(conditions))


def _screen_size(pixels: str) -> int:
    return min(max(int(pixels), 200), 4000)
