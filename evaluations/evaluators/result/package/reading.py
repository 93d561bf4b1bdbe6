"""Reads a folder into a `Package`. A file's part is told by how it is used, then by its name, then by its shape."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from evaluations.core.errors import Refusal
from evaluations.core.files import VENDORED_FOLDERS, File, Folder
from evaluations.evaluators.result.code import embedded
from evaluations.evaluators.result.code.script import DATA_SUFFIXES
from evaluations.evaluators.result.package.contents import Package, base, suffix
from evaluations.evaluators.result.package.tables import Table, profile, read_tables, split_rows
from evaluations.evaluators.result.writeup import claims
from evaluations.evaluators.result.writeup.prose import Fence, Page, Sentence, read_page
from evaluations.evaluators.result.writeup.statistics import N, plain
from evaluations.evaluators.shared.secrets.scanner import scan
from evaluations.text.decoding import decode

OUTPUT_WORDS = re.compile(r"\b(?:saved|written|writes?|outputs?|exported|produces|generates|creates|results?)\b", re.I)
_PAGES = ("md", "markdown", "rst", "rmd", "qmd", "txt", "log", "out")
_SKIPPED = (*VENDORED_FOLDERS, "venv", "renv", "vendor", "third_party")
_UNRELATED = re.compile(
    r"(?:licen[cs]e|copying|changelog|contributing|code_of_conduct|requirements|constraints|package|setup|conftest"
    r"|tsconfig|renv|runtime)\b.*|test_.*\.py"
)
_RESULT_NAME = re.compile(r"\b(?:results?|outputs?|out|metrics|findings|summary|stats|statistics|estimates|coef\w*)\b")
_DATA_NAME = re.compile(r"\b(?:data|datasets?|raw|inputs?|clean\w*|processed)\b")
_SETTINGS_NAME = re.compile(r"\b(?:config\w*|settings|param\w*|schema|environment)\b")
_PROSE_NAME = re.compile(r"\b(?:read ?me|method\w*|notes?|task|question|criteria|report|traceability|provenance)\b")
_MOST_TEXT, _MOST_CLAIMS, _MOST_FILES = 2_000_000, 5000, 300


def read_package(folder: Folder) -> Package:
    files = {p: f for p, f in folder.walk(_is_foreign) if not base(p).startswith("result-evaluation.")}
    package = Package(folder.name, files)
    paths = [path for path in files if not _UNRELATED.fullmatch(base(path)) and not base(path).startswith(".")]
    paths.sort(key=lambda path: (path.count("/"), not _PROSE_NAME.search(plain(base(path))), path))
    for path in paths[_MOST_FILES:]:
        if suffix(path) in (*DATA_SUFFIXES, *_PAGES, *embedded.LANGUAGES):
            package.unread[path] = f"Only the first {_MOST_FILES} files are read."
    paths = paths[:_MOST_FILES]
    for path in paths:
        if suffix(path) in (*embedded.LANGUAGES, "ipynb"):
            with _noting(package, path):
                _code(package, path)
    package.unread_code = [path for path in package.unread if suffix(path) in (*embedded.LANGUAGES, "ipynb")]
    for path in paths:
        if suffix(path) in _PAGES:
            with _noting(package, path):
                _text(package, path)
    alone = not any(script.is_parsed for script in package.scripts)
    for page in package.pages:
        if alone or suffix(page.path) in ("rmd", "qmd"):
            package.scripts += embedded.fenced_scripts(page)
        _page(package, page)
    for path in paths:
        if suffix(path) in DATA_SUFFIXES and path not in package.texts:
            with _noting(package, path):
                _structured(package, path)
    prose = (s for s in package.sentences if not s.in_table)
    package.claims += [
        claim for s in prose for claim in claims.from_sentence(s, s.file in package.results and s.line > 0)
    ]
    del package.claims[_MOST_CLAIMS:]
    return package


def _is_foreign(folder: Folder) -> bool:
    is_environment = "pyvenv.cfg" in folder.files or "conda-meta" in folder.folders
    return is_environment or folder.name in _SKIPPED or folder.name.startswith(".")


@contextmanager
def _noting(package: Package, path: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        package.unread[path] = refusal.cause


def _read(file: File) -> str:
    text = decode(file.read())
    if len(text) > _MOST_TEXT and suffix(file.name) != "ipynb":
        raise Refusal(f"It is longer than {_MOST_TEXT:,} characters.")
    return text


def _code(package: Package, path: str) -> None:
    text = _read(package.files[path])
    if suffix(path) != "ipynb":
        package.scripts.append(embedded.read_script(path, text, embedded.LANGUAGES[suffix(path)]))
    else:
        book = embedded.read_notebook(text)
        if book.code.strip():
            package.scripts.append(embedded.read_script(path, book.code, book.language, embedded=True))
        package.pages.append(page := _masked_page(path, book.prose))
        page.fences.append(Fence("output", book.output[:100_000], 0, "Output"))
        text = "\n\n".join((book.prose, book.code, book.output))
    package.texts[path] = text


def _text(package: Package, path: str) -> None:
    is_plain = suffix(path) in ("txt", "log", "out")
    is_result = bool(_RESULT_NAME.search(plain(path))) or package.is_written(path)
    may_be_data = suffix(path) == "txt" and not is_result and not _PROSE_NAME.search(plain(base(path)))
    if may_be_data and (_is_read(package, path) or plain(path).startswith("data")):
        return
    package.texts[path] = text = _read(package.files[path])
    if is_result and (is_plain or package.is_written(path)):
        package.results.append(path)
    if is_plain and is_result:
        package.pages.append(Page(path, fences=[Fence("output", scan(text, base(path)).text, 1, "Output")]))
    else:
        package.pages.append(_masked_page(path, text))


def _masked_page(path: str, text: str) -> Page:
    """Masked first, since findings quote sentences in part. Its code stays as it is, to be run."""
    scanned = scan(text, base(path))
    page = read_page(path, scanned.text)
    return replace(page, fences=read_page(path, text).fences) if scanned.secrets else page


def _page(package: Package, page: Page) -> None:
    package.sentences += page.sentences
    for grid in page.grids:
        header = grid.rows[0][1]
        describes = re.search(
            r"\b(?:data|source|column|parameter|setting|reference|librar|environ)", grid.section, re.I
        )
        cites = re.search(r"\b(?:doi|pmid|study|source|citation|reference|d?type|non null)\b", plain(" ".join(header)))
        if (
            not cites
            and plain(header[0]) not in ("column", "file", "library", "package")
            and (claims.RESULT_SECTION.search(grid.section) or not describes)
        ):
            table_claims = list(claims.from_rows(page.path, header, grid.rows[1:]))
            is_result = claims.RESULT_SECTION.search(f"{grid.section} {page.path}")
            package.claims += (
                table_claims if is_result or any(c.statistic not in (None, N) for c in table_claims) else []
            )
    for fence in page.fences:
        if fence.language == "json" and not _SETTINGS_NAME.search(plain(fence.section)):
            with suppress(Refusal):
                _json(package, page.path, fence.text)
        elif fence.language in ("csv", "tsv") and not _DATA_NAME.search(plain(fence.section)):
            _rows(package, profile(page.path, "", split_rows(fence.text.split("\n"))))
        elif fence.language in ("", "text", "txt", "output", "console") and not embedded.language_of(fence):
            for offset, line in enumerate(fence.text.split("\n")[:2000]):
                number = fence.line and fence.line + offset
                text = " ".join(line[:500].split())
                package.sentences.append(Sentence(text, page.path, number, fence.section, printed=True))


def _is_read(package: Package, path: str) -> bool:
    return any(path in package.read_by(script) for script in package.scripts)


def _role(package: Package, path: str) -> str:
    file_name, whole = plain(base(path)), plain(path)
    if _SETTINGS_NAME.search(file_name) and not package.is_written(path):
        return "settings"
    if _is_read(package, path):
        # "exam_results.csv" is an input. A bare "results.json" is the answer, even where the code reads it.
        is_answer = _RESULT_NAME.search(file_name) and (package.is_written(path) or _is_summary(package, path))
        return "result" if is_answer else "data"
    if _PROSE_NAME.search(file_name) and suffix(path) == "json":
        return "result"
    if package.is_written(path):
        return "data" if _DATA_NAME.search(file_name) and not _RESULT_NAME.search(file_name) else "result"
    openings = [s.text[: match.start()] for name, s, match in package.named_files if path in package.find(name)]
    if any(re.search(r"\b(?:source|input|data ?set|data)\b[^.]{0,25}$", text, re.I) for text in openings):
        return "result" if _RESULT_NAME.search(file_name) and _is_summary(package, path) else "data"
    if _RESULT_NAME.search(whole) and not _DATA_NAME.search(whole):
        return "result"
    return "result" if _is_summary(package, path) or any(map(OUTPUT_WORDS.search, openings)) else "data"


def _is_summary(package: Package, path: str) -> bool:
    """Return whether it is small, and names statistics."""
    file = package.files[path]
    if file.size > 20_000 or file.opener is None:
        return False
    trial = Package("", {path: file})
    with suppress(Refusal):
        read_result(trial, path)
    kinds = {claim.statistic for claim in trial.claims if claim.statistic}
    return any(kind.calls and not kind.common for kind in kinds) or (bool(kinds) and len(trial.claims) < 20)


def _structured(package: Package, path: str) -> None:
    role = _role(package, path)
    if role == "result":
        package.results.append(path)
        read_result(package, path)
    elif role == "data":
        package.data.append(path)
        package.tables += read_tables(path, package.files[path])


def read_result(package: Package, path: str) -> None:
    if suffix(path) in ("json", "jsonl"):
        package.texts[path] = _read(package.files[path])
        _json(package, path, package.texts[path])
    else:
        for table in read_tables(path, package.files[path]):
            _rows(package, table)


def _json(package: Package, path: str, text: str) -> None:
    json_claims, statements = claims.from_json(path, text)
    package.claims += json_claims
    package.sentences += statements[:500]


def _rows(package: Package, table: Table) -> None:
    package.result_tables.append(table)
    package.claims += claims.from_rows(table.path, table.columns, enumerate(table.head, 2))
