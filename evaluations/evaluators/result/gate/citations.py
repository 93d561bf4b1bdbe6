"""Whether each source has an author, a year and a well-formed identifier. Nothing is looked up."""

import re
from collections.abc import Iterator

from evaluations.evaluators.result.findings import FAIL, NOT_APPLICABLE, PASS, UNVERIFIED, Finding
from evaluations.evaluators.result.package.contents import Package
from evaluations.evaluators.result.writeup.prose import Sentence
from evaluations.text.phrasing import counted

_YEAR = r"(?:1[789]|20)\d\d[a-z]?\b"
_NAME = (
    r"(?!(?:Jan|Febr)uary|March|April|May\b|June|July|August|(?:Septem|Octo|Novem"
    r"|Decem)ber)[A-ZÀ-Ý][a-zà-ž][\w'-]{0,30}"
)
AUTHOR_YEAR = re.compile(
    rf"\b{_NAME}(?: et al\.?,? (?:\({_YEAR}\)|{_YEAR})|(?: (?:and|&) {_NAME})? \({_YEAR}\))"
    rf"|(?:(?<=\()|(?<=; )){_NAME}(?: (?:and|&) {_NAME},?|,) {_YEAR}"
)
_IDENTIFIERS = (
    ("DOI", r"(?:doi\.org/|\bdoi(?:: ?| (?=\d))(?!https?:))(\S{1,200})", r"10\.\d{4,9}(?:\.\d+)*/\S+"),
    ("PMID", r"\b(?:PMID|PubMed ID)(?:: ?| ?(?=\S{0,20}\d))(\S{1,40})", r"[1-9]\d{0,7}"),
    (
        "arXiv identifier",
        r"\barxiv(?::(?!arxiv) ?|\.org/(?:abs|pdf)/| (?=\d{4}\.))(\S{1,40})",
        r"(?:\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?(?:\.pdf)?",
    ),
)
_PLACEHOLDER = re.compile(r"x{4}|\?\?|\.\.\.|^10\.0{4}|/(?:todo|tbd|fake)\b", re.I)
_LOCATOR = re.compile(r"https?://\S|\bISBN\b|\bPMC\d|\b10\.\d{4,9}/\S|\b(?:ISO|ASTM|NCT) ?[A-Z]?\d")
_VAGUE = re.compile(
    r"(?<!\bthis )(?<!\bour )(?<!\bthese )(?<!\bincluded )(?<!\bboth )"
    r"\b(?:studies|research|literature|experts|researchers|scientists|papers|(?:prior|previous|earlier) work)"
    r"(?: (?:has|have|consistently|generally|also|widely|long|all)){0,3} (?:shows?|shown|showed|suggests?|indicates?"
    r"|proves?|proven|agrees?|confirms?|confirmed|demonstrat\w+|found|finds?|reports?|reported|says?|established)\b"
    r"|\b(?:according to|consistent with|in line with) (?:the |some |many |recent |previous |prior |published ){0,3}"
    r"(?:studies|research|literature|experts)\b|\bit is (?:well|widely)[- ](?:known|established|documented)\b",
    re.I,
)
# A source that is cited for its findings, as opposed to credited for a method.
_EVIDENCE = re.compile(r"\b(?:reported|found|showed|shown|observed|demonstrated|consistent with|in line with)\b", re.I)
_BOOK = re.compile(r"\b(?:Press|Publish\w+|edition|\d\w\w edn?|Wiley|Springer|Routledge|Erlbaum|Sage|CRC|O'Reilly)\b")
_LITERATURE = re.compile(r"\b(?:literature|review\w*|studies|papers|publications|pubmed|trials|evidence)\b", re.I)


def references(package: Package) -> list[Sentence]:
    return [s for s in package.sentences if s.is_reference and len(s.text) > 12 and not s.text.endswith(":")]


def is_research(package: Package) -> bool:
    """Return whether it rests on other people's work, and not on data of its own."""
    if package.has_code or package.data or any(not package.find(name) for name, _, _ in package.named_files):
        return False
    cites = references(package) or any(_is_cited(s.text) or _VAGUE.search(s.text) for s in package.sentences)
    return bool(cites) and (len(references(package)) > 1 or any(_LITERATURE.search(s.text) for s in package.sentences))


def _identifiers(text: str) -> Iterator[tuple[str, str, bool]]:
    for title, finder, form in _IDENTIFIERS:
        for match in re.finditer(finder, text, re.I):
            value = match[1].strip("`\"'<>[](),;.")
            yield title, value, bool(re.fullmatch(form, value)) and not _PLACEHOLDER.search(value)


def _is_located(text: str) -> bool:
    return bool(_LOCATOR.search(text)) or any(_identifiers(text))


def _is_cited(text: str) -> bool:
    return bool(AUTHOR_YEAR.search(text) or re.search(r"\[\^?\d{1,3}[],–-]", text)) or any(_identifiers(text))


def check(package: Package, research: bool) -> Iterator[Finding]:
    entries = references(package)
    cited = dict.fromkeys(m[0] for s in package.sentences if not s.is_reference for m in AUTHOR_YEAR.finditer(s.text))
    paragraphs = {(s.file, s.line) for s in package.sentences if _is_cited(s.text)}
    for sentence in package.sentences:
        for outcome, text in _faults(sentence, entries, research, (sentence.file, sentence.line) in paragraphs):
            yield Finding(outcome, text, "bad_citation", sentence.file, sentence.line)
    if entries or cited or paragraphs:
        bare = sum(not _is_located(entry.text) for entry in entries)
        note = f" {counted(bare, 'reference')} without an identifier." if bare else ""
        yield Finding(PASS, f"{counted(len(entries) or len(paragraphs), 'citation')} well formed, not looked up.{note}")
    else:
        yield Finding(NOT_APPLICABLE, "It cites nothing.")


def _faults(sentence: Sentence, entries: list[Sentence], research: bool, cites: bool) -> Iterator[tuple[str, str]]:
    text = sentence.text
    for title, value, is_sound in _identifiers(text):
        if not is_sound:
            yield FAIL, f"“{value[:60]}” is not a well-formed {title}."
    if sentence.is_reference:
        if sentence in entries and (lacks := _lacks(text, research)):
            yield UNVERIFIED, f"The reference “{text[:60]}” has no {' and no '.join(lacks)}."
        return
    if (vague := _VAGUE.search(text)) and not cites and not re.search(r"\d \w* ?$", text[: vague.start()]):
        yield UNVERIFIED, f"“{vague[0]}” cites no source."
    if re.search(r"\bet al\b", text) and not re.search(_YEAR, text) and not entries:
        yield UNVERIFIED, "A citation has an author but no year."
    for match in AUTHOR_YEAR.finditer(text) if (research or _EVIDENCE.search(text)) and not _is_located(text) else ():
        author = re.split(r"[ ,]", match[0])[0]
        if not any(author in entry.text for entry in entries):
            yield UNVERIFIED, f"{match[0]} has no identifier and no entry in the references."


def _lacks(text: str, research: bool) -> list[str]:
    bare = re.sub(r"(?i)\S*(?:://|10\.\d{4,9}/)\S+|\b(?:pmid|arxiv|doi):? ?\S+", "", text)
    if not research and "://" in text and not any(_identifiers(text)):
        return []  # A link to a manual or a data set.
    author = re.search(
        rf"\bet al\b|{_NAME},? [A-Z]{{1,3}}\b|\b[A-Z]\. ?{_NAME}|^\W*(?:\d+\W+)?(?:[A-Z&][\w.,'-]* "
        rf"|and |of ){{1,8}}\(?{_YEAR}"
        r"|(?i:\bauthors?: \w)|\b(?:Organi[sz]ation|Consortium|Group|Team|Institute|Agency|ISO|ASTM)\b",
        bare,
    )
    located = _is_located(text) or (not research and _BOOK.search(text))
    needs = {"author": author, "year": re.search(rf"\b{_YEAR}", bare), "identifier": located}
    return [part for part, is_present in needs.items() if not is_present]
