"""Reads one clause as a step. Quotations come as numbered placeholders, which `grammar.parse` fills in again."""

import re
from dataclasses import replace

from evaluations.evaluators.sprint.contract.steps import Step

_Q = "\ue001\\d+\ue002"  # A quotation's placeholder.
_URL = rf"(?P<target>{_Q}|(?:https?://|/|\$|localhost:|127\.0\.0\.1:)\S*)"
_BROWSER = r"(?: in (?:a|the|your) browser)?"
_THE = r"(?:(?:the|an?) )?"
_KEY = (
    r"(?:(?:ctrl|control|shift|alt|meta|cmd)\+)+\w+|enter|return|tab|esc|escape|space|backspace|home|end"
    r"|(?:arrow|page) ?(?:up|down|left|right)|f\d\d?"
)
_DIALOG = r"(?:the )?(?:(?:confirm|confirmation|browser) )?(?:dialog|confirmation|prompt|alert|confirm)"
_CHECK = r"(?:(?:expect|verify|check|confirm|assert|ensure|see) (?:that )?)?"
_SEE = (
    r"(?:see|sees|expect(?: to see)?|(?:verify|assert|ensure|confirm)(?: that)?|check that|shows?|displays?|wait for)"
)
_NOT = r"(?:not|don['’]t|do not|does not|doesn['’]t|cannot|can['’]t|no longer|never|shouldn['’]t)"
_BE = r"(?:is|are|to be|should be|becomes|stays|remains)(?: still| now)?"
_SHOWN = r"(?:visible|shown|displayed|present|listed|there)"
_APPEARS = r"(?:still |to )?(?:appears?|persists?|remains)"
_WHERE = r"(?P<where> (?:in|on|from|at|under) .+)?"
_HAS = r"(?:has|to have|should have)(?: the)? value|contains|to contain|shows|equals"
_ROLES = {
    **{name: name for name in ("button", "link", "heading", "checkbox", "tab", "dialog", "table", "list", "form")},
    **dict.fromkeys(("field", "input", "box", "textbox", "textarea", "dropdown", "select"), "field"),
    **{"modal": "dialog", "image": "img", "radio": "radio", "toggle": "checkbox", "switch": "checkbox"},
}
_FILLER = str.split(
    "a an the new updated text message toast banner notice notification alert success error validation confirmation "
    "label title header page badge item entry row card option menu icon status saying reading with named called "
    "labelled labeled titled containing still again now note empty state first section column value inline"
)
_PROSE = re.compile(
    r"^(?:an?|the|some|all|any|each|its?|my|that)(?: |$)|\b(?:should|works?|looks|correctly|properly|sorted)\b|\ue001"
)
_SCOPE = re.compile(
    rf" (?:in|on|for|of|within|next to|beside) {_THE}(?:\w+ (?:(?:for|of|with|containing|named) )?)?({_Q})(?: \w+)?$",
    re.I,
)
_BARE_SCOPE = re.compile(r" (?:next to|beside|in the row (?:for|of)) (.+)$", re.I)
_PLACE = re.compile(r" (?:in|on|at|from|under) the (?:\w+ ){0,3}?(?:list|page|table|top|header|sidebar|screen|board|"
                    r"dialog|modal|form|nav|navigation|menu|results|feed|footer|toolbar)$", re.I)  # fmt: skip
_WORDINGS = (
    ("reload", r"(?:hard )?(?:reload|refresh)(?: the)?(?: page| browser)?|after (?:a )?(?:reload|refresh)"),
    ("back", r"(?:go|navigate) back|back"),
    ("forward", r"(?:go|navigate) forward|forward"),
    ("goto", rf"(?:navigate|go|browse|return|open|visit|load)(?: back)?(?: to)? (?:the )?{_URL}(?: page)?{_BROWSER}"),
    ("goto", rf"(?:navigate to|go to|open|visit) the (?:app|home ?page){_BROWSER}"),
    ("accept", rf"(?:accept|confirm|ok) {_DIALOG}|confirm"),
    ("dismiss", rf"(?:dismiss|cancel|decline) {_DIALOG}"),
    ("press", rf"(?:press|hit) (?:the )?(?P<value>{_KEY})(?: key)?(?: (?:in|on) (?P<target>.+))?"),
    ("press", rf"(?:press|hit) (?:the )?(?P<value>{_Q})(?: key)?"),
    ("autofill", r"(?:fill|complete)(?: in| out)?(?: the)? form(?: with valid \w+)?"),
    ("submit", r"submit(?: (?:the |an )?(?:empty )?form| it)?"),
    ("fill", r"(?:clear|empty) (?P<target>" + _Q + r"(?: \w+)?|the .+)|clear (?P<other>.+)"),
    ("fill", r"leave (?P<target>.+) (?:empty|blank)"),
    ("fill", r"(?:fill(?: in| out)?|set|change) (?P<target>.+?)(?: with | to | as | ?= ?|: )(?P<value>.+)"),
    ("fill", rf"fill(?: in)? (?P<target>[^\ue001]+|{_Q}) (?P<value>{_Q})"),
    ("fill", r"(?:type|enter|input|write|fill) (?P<value>.+?) (?:in|into|as) (?P<target>.+)"),
    ("select", r"(?:select|choose|pick) (?P<value>.+?) (?:from|in|for|as) (?P<target>.+)"),
    ("select", rf"(?:select|choose|pick) (?P<value>{_Q}|[\w-]+)"),
    ("url", rf"{_CHECK}(?:the )?(?:url|path|address)(?: {_BE}| equals| matches| changes to| ?=+|:)? {_URL}"),
    ("url", rf"{_CHECK}(?:(?:is|are|be|to be|get) )?(?:redirect(?:ed|s)? to|(?:lands?|stays?|still|be) on) {_URL}"),
    ("url", rf"{_CHECK}(?:navigates|goes|(?:(?:is|are|be) )?taken|takes (?:you|me|the user)) to {_URL}"),
    ("url_without", rf"{_CHECK}(?:the )?url {_NOT} (?:to )?(?:contains?|includes?) (?P<target>\S+)"),
    ("url_part", rf"{_CHECK}(?:the )?url (?:to |should )?(?:contains?|includes?|ends? with|has) (?P<target>\S+)"),
    ("title", rf"{_CHECK}(?:the )?(?:page|document|tab) title (?:{_BE} |contains |to contain )?(?P<target>{_Q})"),
    ("title", rf"{_CHECK}the title (?:contains|to contain) (?P<target>{_Q})"),
    ("quiet", rf"{_CHECK}no (?:new )?(?:console errors|errors in the console)"),
    ("complaint", rf"{_SEE} (?:an? )?(?:inline )?(?:validation (?:error|message)|error(?: message)?)s?"),
    ("state", rf"{_CHECK}(?P<target>.+?) (?:{_BE} )(?P<value>checked|unchecked|not checked|enabled|disabled)"),
    ("see", rf"{_CHECK}(?:the )?page (?:shows|contains|displays|says) (?P<target>.+)"),
    ("value", rf"{_CHECK}(?P<target>.+? (?:field|input)|{_Q}) (?:{_HAS}|{_BE}) (?:(?P<value>{_Q})|empty)"),
    ("value", rf"{_CHECK}(?P<target>.+?) (?:has|to have|with)(?: the)? value (?P<value>.+)"),
    ("value", rf"{_SEE} (?P<value>{_Q}) in (?P<target>.+ (?:field|input|box|dropdown))"),
    ("unseen", rf"{_CHECK}(?:to )?{_NOT} (?:to )?(?:see|expect|show) (?P<target>.+)"),
    ("unseen", rf"(?:see|expect) (?:no|not) (?P<target>{_Q}.*)|no (?P<other>{_Q}.*)"),
    ("unseen", rf"{_CHECK}(?P<target>.+?) (?:disappears?|(?:{_BE} )(?:gone|removed|hidden|absent)){_WHERE}"),
    ("unseen", rf"{_CHECK}(?P<target>.+?) (?:{_BE} )?{_NOT} (?:to )?(?:be )?(?:appears?|{_SHOWN}){_WHERE}"),
    ("unseen", rf"{_CHECK}(?P<target>.*{_Q}) {_BE} {_NOT}(?P<where> (?:in|on) the .+)"),
    ("see", rf"{_CHECK}(?P<target>.*{_Q}.*?) (?:{_APPEARS}|(?:{_BE} |still )?{_SHOWN}){_WHERE}"),
    ("see", rf"{_SEE}:? (?P<target>.+)"),
    ("uncheck", r"(?:uncheck|untick|turn off) (?P<target>.+)"),
    ("check", r"(?:check|tick|turn on) (?P<target>.+)"),
    ("hover", r"hover(?: over| on)? (?P<target>.+)"),
    ("click", r"(?:click|tap|press|hit|toggle)(?: on)? (?P<target>.+)"),
)
_PATTERNS = [(kind, re.compile(pattern, re.I)) for kind, pattern in _WORDINGS]
_SUBJECT = re.compile(r"^(?:(?:given|when|then|and|now|first|finally|i|you|we|(?:the )?user|should|can|still) )+", re.I)


def read(clause: str) -> Step | None:
    clause = _SUBJECT.sub("", clause.strip())
    for kind, pattern in _PATTERNS:
        if match := pattern.fullmatch(clause):
            groups = match.groupdict("")
            target = (groups.get("target") or groups.get("other", "")) + groups.get("where", "")
            step = Step("see" if kind == "unseen" else kind, clause, negated=kind == "unseen")
            return _tidy(replace(step, target=target, value=groups.get("value", "")))
    return None


def _tidy(step: Step) -> Step | None:
    """Return the step with its value, scope and target tidied, or None if one of them is prose."""
    if step.kind in ("goto", "url", "url_part", "url_without", "title"):
        return step
    value, scope = _split_scope(step.value) if "\ue001" in step.value else (step.value, "")
    if quoted := re.fullmatch(rf"(?:the )?(?:text |value |option )?({_Q})(?: option)?", value):
        value = quoted[1]
    elif _PROSE.search(value) or re.match(r"(?:in)?valid\b", value):
        return None
    step = replace(step, value=value, scope=scope)
    return _split_target(step) if step.target else step


def _split_scope(phrase: str) -> tuple[str, str]:
    match = _SCOPE.search(phrase) or _BARE_SCOPE.search(phrase)
    return (phrase[: match.start()], match[1]) if match else (phrase, "")


def _split_target(step: Step) -> Step | None:
    """Split a target such as `the "Delete" button in the "Milk" row` into a name, a role and a scope."""
    phrase, scope = _split_scope(_PLACE.sub("", step.target))
    step = replace(step, scope=scope or step.scope)
    words = phrase.split()
    if not words:
        return None
    if quoted := [word for word in words if re.fullmatch(_Q, word)]:
        other_words = [word.lower().rstrip(":") for word in words if word not in quoted]
        # One word before a quotation says what it is, as in `the task "Milk"`.
        unknown = [word for word in other_words if word not in _FILLER and word not in _ROLES]
        second_last = [word.lower() for word in words[-2:-1]]
        if len(quoted) > 1 or (unknown and unknown != second_last) or "no" in unknown or "not" in unknown:
            return None
        roles = [_ROLES[word] for word in other_words if word in _ROLES]
        return replace(step, target=quoted[0], role=roles[0] if roles else "")
    name_words = words[1:] if words[0].lower() in ("the", "a", "an") and len(words) > 1 else words
    role = _ROLES.get(name_words[-1], "")
    if role:
        words = name_words[:-1]
    elif name_words[0] in _ROLES and name_words[1:2] == ["of"]:  # "A list of notes" describes, and names nothing.
        return None
    elif name_words[0] in _ROLES and len(name_words) > 1:
        role, words = _ROLES[name_words[0]], name_words[1:]
    elif step.kind != "see" or name_words[0][0].isupper():
        words = name_words
    name = " ".join(words)
    if _PROSE.search(name) or len(words) > 8:
        return None
    return replace(step, target=name, role=role, bare=True)
