"""Secrets that are known by where they stand: given to a telling name, in a URL or in a header."""

import keyword
import re
from collections.abc import Iterator

from detect_secrets.filters import heuristic

from evaluations.evaluators.shared.secrets.providers import Span

_NAME = (
    r"(?P<word>pass(?:word|wd|phrase)?|pwd|secret|token"
    r"|(?:api|access|auth|account|client|encryption|master|private|secret|service|signing)[ _.-]?key)"
    r"(?:[_-]?(?:\d{1,2}|prod|production|live|dev|staging|base|value))?"
)
_QUOTED = (
    r"[bru@]?(?:\"{3}|'{3}|\\?[\"'`“‘])"
    r"(?P<quoted>(?<=\")(?:[^\n\"\\]|\\[^\n\"]){4,2000}+|(?<=')[^\n']{4,2000}+|(?<=[`“‘])[^\n`”’]{4,2000}+)\\?[\"'`”’]"
)
_ASSIGNED = re.compile(
    rf"{_NAME}(?:\\?[\"'`\]*]){{0,3}}+[ \t]{{0,40}}+"
    r"(?:(?:: ?&?(?:str|string|bytes|final(?:\[str\])?) ?|string )?(?P<sign>:=|=>|[=!]==?|=|:|<-|\|\||\?\?|is )"
    rf"\*{{0,2}}[ \t]{{0,40}}+(?:(?:\(\s{{0,40}})?{_QUOTED}|(?P<bare>[^\s\"'`]{{6,2000}}+)))",
    re.I,
)
_OTHER_FORMS = (
    re.compile(rf"(?:getenv|environ\.get|define|setdefault|env)\( ?[\"']\w{{0,60}}?{_NAME}[\"'], ?{_QUOTED}", re.I),
    re.compile(rf"(?:#define \w{{0,60}}?|(?:with|encrypted) |set_?){_NAME}[ (]{_QUOTED}", re.I),
    re.compile(rf"<{_NAME}>(?P<quoted>[^\s<]{{4,200}}+)</", re.I),
)
_URL = re.compile(r"://(?P<user>[^\s:/@\"'`]{0,100}+):(?P<value>[^\s/\"'`]{1,200})@(?P<host>[\w.\[${-]{1,100})")
_HEADER = re.compile(r"(?:Bearer|Authorization\W{1,5}(?:Basic|Token)) ([\w.+/=~-]{16,2000}+)")
_PREFIX = re.compile(r"[\w.-]*\Z")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_STAND_IN = re.compile(
    r"your|example|placeholder|change[_-]?(?:me|this|it)|dummy|redacted|replace|x{4}|\*{3}|\.{3}|…"
    r"|(?<![a-z0-9])(?:fake|sample|todo|tbd|here|insert|mock)(?![a-z0-9])",
    re.I,
)
_NOT_A_VALUE = re.compile(
    r"\{\w[\w.\[\]]*\}|\{\{|\$[{(]|\{\}|%[(s]|<[\w -]+>|://|\\[dswx]|\[\^"  # Templates, addresses and patterns.
    r"|^(?:[$%@:](?:[A-Z_\d]+|[A-Za-z_]+)%?|![A-Za-z]+|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|--?[a-z-]+"
    r"|[A-Za-z_]+(?:\.[A-Za-z_]+)+|\w+[:=])$"  # Names.
    r"|^(?:[~.]{0,2}/[\w.-]+/|\$\w+\$|pbkdf2|argon2|bcrypt|scrypt|sha\d+[-:$]|md5[:$]|arn:|vault:|env:|ENC\[)"
    r"|\.(?:pem|key|txt|json|ya?ml|html|env)$"
)
_STOCK = re.compile(
    r"(?:pass(?:word|wd|phrase)?|pwd|pw|secret|token|key|api|my|the|db|user|name|new|old|current|confirm|test|foo|bar"
    r"|baz|none|null|true|false|string|str|text|required|optional|hidden|empty|unset|default|value|some|wrong|invalid"
    r"|env|auth|access|client|undefined|unknown|masked|[\W_])++",
    re.I,
)
_DIGEST = re.compile(r"[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128}", re.I)
_PHRASE = re.compile(r"[A-Za-z\d]+(?: [a-z\d]+){2,9}")
_PROMPT = re.compile(r"(?i)pass|\b(?:enter|not?|must|is|the|of|to|for)\b")
_COLUMN = re.compile(rf"(?:^|(?<=[,;|\t]))[ \"]{{0,9}}(?:\w{{1,20}}_)?{_NAME}[ \"]{{0,40}}(?=[,;|\t]|$)", re.I)
_LOCAL = re.compile(r"localhost|127\.0\.0\.1|(?:[\w-]+\.)*example\.(?:com|org|net)")


def named_values(text: str, bare: bool) -> Iterator[Span]:
    """Yield values that are named as secrets. `bare` says that a value may lack quotes, as in a settings file, where in
    a program it would be a variable.
    """
    for pattern in (_ASSIGNED, *_OTHER_FORMS):
        for match in pattern.finditer(text):
            if span := _assigned(text, match, bare):
                yield span
    for match in _URL.finditer(text):
        value = match["value"]
        stock = value == match["user"] and ("." not in match["host"] or _LOCAL.fullmatch(match["host"]))
        port = re.match(r"\d{2,5}[?#,;|]", value)  # With an e-mail address further on.
        if len(value) > 3 and not (stock or port) and not is_stand_in(value):
            yield Span(*match.span("value"), "password in a URL")
    for match in _HEADER.finditer(text):
        if _is_opaque(match[1]) and not is_stand_in(match[1]):
            yield Span(*match.span(1), "authorization header")


def named_columns(text: str) -> Iterator[Span]:
    """Yield the cells under a heading such as "password", in a Markdown table or in a file that is one table."""
    start, mark, place, width, word = 0, "", 0, 0, ""
    for line in text.split("\n"):
        if mark and line.count(mark) == width:
            cells = line.split(mark)
            value = cells[place].strip(' "`*')
            at = start + sum(len(cell) + 1 for cell in cells[:place]) + cells[place].find(value)
            telling = len(value) > 5 and " " not in value and not value.isalpha() and not is_stand_in(value)
            if telling and (kind := _kind(word, "", value)):
                yield Span(at, at + len(value), kind)
        elif (not start or line.startswith("|")) and len(line) < 2000 and (heading := _COLUMN.search(line)):
            mark, word = max("|\t;,", key=line.count), heading["word"].lower()
            place, width = line.count(mark, 0, heading.start()), line.count(mark)
            mark = mark if width and word != "pass" else ""
        elif mark not in line:
            mark = ""
        start += len(line) + 1


def is_stand_in(value: str) -> bool:
    return bool(
        _STAND_IN.search(value)
        or _NOT_A_VALUE.search(value)
        or _STOCK.fullmatch(value)
        or heuristic.is_templated_secret(value)
        or keyword.iskeyword(value)
        or len(set(value)) < 3
    )


def _assigned(text: str, match: re.Match[str], bare: bool) -> Span | None:
    before = text[max(match.start() - 60, 0) : match.start()]
    prefix = prefix_match[0] if (prefix_match := _PREFIX.search(before)) else ""
    word = match["word"].lower()
    start, end = match.span("quoted" if match["quoted"] else "bare")
    value = text[start:end]
    if word == "pass" and not re.search(r"(?i)(?:db|smtp|mail|user|admin|ftp|sql|redis|root)[_.-]?$", prefix):
        return None
    if not match["quoted"]:
        value = _bare_value(value, before.removesuffix(prefix), bare)
        if not _is_literal(match, value, before.removesuffix(prefix), bare):
            return None
    if " " in value and not (match.groupdict().get("sign") == "=" and _is_phrase(word, value)):
        return None
    if is_stand_in(value) or _repeats_name(value, prefix + match["word"]):
        return None
    kind = _kind(word, prefix.lower(), value)
    return Span(start, start + len(value), kind) if kind else None


def _is_phrase(word: str, value: str) -> bool:
    """Return whether words with spaces are a passphrase, and not a prompt or a message."""
    return word.startswith("pass") and bool(_PHRASE.fullmatch(value)) and not _PROMPT.search(value)


def _starts_line(before: str) -> bool:
    return before.rpartition("\n")[2].strip(" \t-") in ("", "export", "ENV")


def _bare_value(run: str, before: str, bare: bool) -> str:
    # A setting on a line of its own runs to the next space. Elsewhere punctuation ends it.
    if re.match(r"[A-Za-z_][\w.:>-]*[(\[{](?:$|.*[)\]}][,;]?$)", run):  # A call or a look-up.
        return ""
    if bare and _starts_line(before):
        return run.rstrip(",;")
    return re.split("[&;,<>]" if before.endswith(("?", "&")) else "[;,<>]", run)[0].rstrip(".)]}\\|")


def _is_literal(match: re.Match[str], value: str, before: str, bare: bool) -> bool:
    """Return whether a value without quotes is neither a variable nor a word of a sentence."""
    tight = (
        match["sign"] == "=" and match.end("sign") == match.start("bare") and not match[0].split("=")[0][-1].isspace()
    )
    if (
        match["sign"] not in ("=", ":", "is ")
        or len(value) < 6
        or re.fullmatch(r"[A-Za-z_]\w*(?:(?:\.|->|::)[A-Za-z_]\w*)+", value)
    ):
        return False
    if not bare:  # Only inside a connection string or a query.
        return tight and before.endswith((";", "?", "&"))
    if _starts_line(before) and tight and match["word"].isupper():
        return True
    return bool(re.search(r"[A-Za-z]", value) and re.search(r"\d", value)) and not re.fullmatch(
        r"[\d.]+-?[a-z]+|\w+-[a-z]+ed|(?i:sha-?\d+|base64)", value
    )


def _repeats_name(value: str, name: str) -> bool:
    # As in `RESET_PASSWORD = "reset-password"`.
    name_words = {word.lower() for word in _WORDS.findall(name)}
    return all(word.lower() in name_words or _STOCK.fullmatch(word) for word in _WORDS.findall(value))


def _kind(word: str, prefix: str, value: str) -> str:
    if word.startswith("p") and not word.startswith("private"):
        return (
            ""
            if _DIGEST.fullmatch(value) or "hash" in prefix or (not value.isascii() and value.isalpha())
            else "password"
        )
    if word.startswith("secret"):
        return "secret key" if len(value) >= 8 else ""
    if word == "token":
        public = re.search(r"page|next|continuation|sync|csrf|public|cancel|idempotency|client|request", prefix)
        return "token" if len(value) >= 12 and _is_opaque(value) and not (public or _is_id(value, prefix)) else ""
    return "API key" if len(value) >= 8 and _is_opaque(value) else ""


def _is_id(value: str, prefix: str) -> bool:
    return heuristic.is_potential_uuid(value) and not re.search("api|auth|access", prefix)


def _is_opaque(value: str) -> bool:
    # Not words, as a setting's name or a parser's token is.
    words = _WORDS.findall(value)
    digits = sum(len(word) for word in words if word.isdigit())
    return digits >= 3 or (len(words) >= 5 and len(value) < 3 * len(words))
