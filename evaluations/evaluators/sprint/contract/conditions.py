"""The themes, locales, media and screen sizes under which pages are looked at."""

import re
from dataclasses import dataclass

_LANGUAGES = {
    **{"english": "en", "german": "de", "french": "fr", "spanish": "es", "italian": "it", "portuguese": "pt"},
    **{"dutch": "nl", "russian": "ru", "japanese": "ja", "chinese": "zh", "korean": "ko", "arabic": "ar"},
    **{"hebrew": "he", "rtl": "ar"},
}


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
    """Those beyond wide and phone. Prose must be explicit, since "dark" or "print" there may mean anything."""
    stated, said = " ".join(fields), " ".join(prose)
    found = []
    if re.search(r"\bdark\b", stated, re.I) or re.search(r"\bdark[ -](?:mode|theme)", said, re.I):
        found.append(_DARK)
    if re.search(r"\bprint\b(?!: no)", stated, re.I) or re.search(r"\bprint(?:able| view| layout| style)", said, re.I):
        found.append(_PRINT)
    if re.search(r"\btablet\b", f"{stated} {said}", re.I):
        found.append(Condition("tablet", 768, 1024))
    for width, height in re.findall(r"\b(\d{3,4}) ?(?:px|[x×] ?(\d{3,4}))", stated):
        found.append(Condition(f"{width}px", min(max(int(width), 200), 4000), min(max(int(height or 800), 200), 4000)))
    locales = re.findall(r"\b[a-z]{2}[-_][A-Z]{2}\b", stated)
    locales += [_LANGUAGES[word] for word in re.findall(r"\w+", stated.lower()) if word in _LANGUAGES]
    for listed in re.findall(
        r"(?i:locale|language)s?\W{1,3}((?:[a-z]{2}(?:[-_][A-Z]{2})?\b[,/ ]*(?:and )?)+)", "\n".join(fields)
    ):
        locales += re.findall(r"\b[a-z]{2}(?![-\w])", listed)
    found += [Condition(name, locale=name) for name in (locale.replace("_", "-") for locale in locales)]
    return tuple(dict.fromkeys(found))
