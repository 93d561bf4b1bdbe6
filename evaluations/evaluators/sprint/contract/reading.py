"""Reads a sprint contract, however loosely it was typed."""

import re
from dataclasses import dataclass

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.evaluators.sprint.contract.conditions import Condition, conditions_in
from evaluations.evaluators.sprint.contract.outline import Fields, is_label, split_list
from evaluations.readers.markdown.clutter import without_comments
from evaluations.text.decoding import Decoded, normal, without_colour

_MAX_LENGTH = 200_000
_HEADING = re.compile(r"^[^\w\n]{0,12}sprint[ _-]contract\b([^\n]*)", re.I | re.M)
_SPRINT_HEADING = re.compile(r"(?:^ *(?:#+ |\*\*)|\A\s*)[* ]*(sprint[ #-]*\d[^\n]*)", re.I | re.M)
_TITLE = re.compile(r"\A\s*#+ +([^\n]+)")
_STORY = re.compile(r"\b(?:US[-_ ]?\d+|[A-Z]{1,10}-?\d+)(?:[.-]\d+)*[a-z]?\b")
_ADDRESS = re.compile(r"(?:https?://|\b(?=(?:localhost|127\.0\.0\.1):\d))[^\s`<>()\"'“”*,;→]+", re.I)
_PORT = re.compile(r"\bon port (\d{2,5})\b", re.I)
_COMMAND_SEPARATOR = re.compile(
    r"→|->|=>|[—–(),;]|\s[-+|]\s|\s(?:(?:and |then )?open|then|at|on|via|with|serves?|runs? (?:at|on))(?=\s|$)"
)
_COMMAND_PREFIX = re.compile(r"^(?:(?:url|start(?: command|ed| it)?|command|run|with|via|using)\b:?\s*)+", re.I)


@dataclass(frozen=True)
class Contract:
    story: str
    title: str
    criteria: tuple[str, ...]
    server: str = ""
    start_command: str = ""
    edge_cases: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    known_errors: tuple[str, ...] = ()
    store_queries: tuple[str, ...] = ()
    text: str = ""
    left_out: tuple[str, ...] = ()  # Listed as needed for the story, but not among its criteria.
    encoding_note: str = ""


def read_contract(file: File) -> Contract:
    decoded = Decoded(file.read())
    if decoded.unreadable:
        raise decoded.unreadable
    text = normal(without_colour(decoded.text))
    if len(text) > _MAX_LENGTH:
        raise Refusal(f"This is too long for a sprint contract, at over {_MAX_LENGTH:,} characters. Split the story.")
    content = _content(text)
    headings = list(_HEADING.finditer(content))
    fields = Fields(content[headings[0].end() :] if headings else content)
    criteria = fields.criteria()
    story, title = _story_and_title(content, [heading[1] for heading in headings], fields)
    if not headings and not (criteria and (fields.items("story") or fields.items("criteria") or fields.named("done"))):
        raise Refusal("This is not a sprint contract. One begins with a line such as “SPRINT CONTRACT for US014:”.")
    if not criteria:
        raise Refusal("The contract has no criteria. List them under “Acceptance criteria:” or “Definition of done:”.")
    if not story:
        raise Refusal("The contract names no story. Add a line such as “Story: Add a note”.")
    edge_cases = split_list(fields, "edge_cases")
    return Contract(
        story=story[:200],
        title=title,
        criteria=criteria,
        server=_address(" ".join(fields.items("server") + fields.items("start"))),
        start_command=_command(fields.items("start"), whole=True) or _command(fields.items("server"), whole=False),
        edge_cases=edge_cases,
        roles=tuple(dict.fromkeys(_roles(split_list(fields, "roles")))),
        conditions=conditions_in(fields.labelled("conditions"), [title, *edge_cases]),
        known_errors=tuple(item.strip("\"'“”`") for item in split_list(fields, "known_errors")),
        store_queries=tuple(item.replace("`", "") for item in fields.items("store")),
        text=text,
        left_out=fields.left_out(),
        encoding_note=decoded.note,
    )


def _content(text: str) -> str:
    """Return the text without HTML comments, or the dot that a terminal puts before an agent's first line."""
    return re.sub(r"(?m)^[●⏺][\ufe0e\ufe0f]?(?= .*\n+  )", " ", without_comments(text))


def _story_and_title(content: str, headings: list[str], fields: Fields) -> tuple[str, str]:
    """Return the story's name (its id, or else its title) and its title. `headings` follow each "Sprint contract"."""
    title = " ".join(fields.items("story")[:1]).strip("*_ ")
    if not (headings or title):
        headings = _SPRINT_HEADING.findall(content) or [text for text in _TITLE.findall(content) if not is_label(text)]
        sprints = {re.findall(r"\d+|$", heading)[0]: heading.strip("* ") for heading in headings}
        _refuse_several(list(sprints.values()))
    id_matches = filter(None, map(_STORY.search, headings))
    story_ids = list(dict.fromkeys(match[0] for match in id_matches))
    _refuse_several(story_ids)
    _refuse_several(fields.first_items("story"))
    if leading := _STORY.match(title):
        story_ids = story_ids or [leading[0]]
        title = title[leading.end() :].lstrip(" :—–-") or title
    heading = re.sub(r"^for\b", "", headings[0].strip(" :*#_—–-")).strip(" :*`") if headings else ""
    if story_ids:
        story = story_ids[0]
    elif re.fullmatch(r"\S*\d\S*", heading):
        story = heading
    else:
        story = title or heading
    return story, title or heading.replace(story, "").strip(" :—–-") or story


def _refuse_several(stories: list[str]) -> None:
    if len(stories) > 1:
        raise Refusal(f"This holds several stories ({', '.join(stories)}). Put each contract in a file of its own.")


def _roles(items: tuple[str, ...]) -> list[str]:
    names = []
    for item in items:
        names += re.split(r" and |/", item.partition("(")[0].partition(":")[0])
    return [name.strip(" \"'“”`*") for name in names if name.strip()]


def _address(text: str) -> str:
    if addresses := _ADDRESS.findall(text):
        url = next((address for address in addresses if "://" in address), addresses[0]).rstrip(".]").partition("](")[0]
        return url if "://" in url else f"http://{url}"
    return f"http://localhost:{port[1]}" if (port := _PORT.search(text)) else ""


def _command(items: list[str], whole: bool) -> str:
    """Return the start command among a field's items. `whole` is for a field that holds nothing but the command."""
    for item in items:
        if code_spans := [code for code in re.findall(r"`([^`]+)`", item) if not _ADDRESS.fullmatch(code)]:
            return " && ".join(code_spans)
        if whole and not _ADDRESS.search(item):
            return item
        for part in _COMMAND_SEPARATOR.split(item[:2000]):
            words = _COMMAND_PREFIX.sub("", _PORT.sub("", part).strip(" `*")).split()
            # An address that follows a flag or `runserver` is the command's own.
            while words and _ADDRESS.match(words[0].strip("`<[")):
                del words[0]
            if len(words) > 1 and words[-1].startswith("http") and not words[-2].startswith("-"):
                del words[-1]
            command = _COMMAND_PREFIX.sub("", " ".join(words))
            if re.search(r"\s|^\./|^make$", command) and not re.match(r"port |already|running|the ", command, re.I):
                return command
    return ""
