"""Stock phrases that stand among a report's content and are none of it."""

import re

from evaluations.text.slugs import slug

_SEEN = r"(?:observed|found|noted|identified|detected|encountered|seen|needed|required|remaining|left|open|arose)"
_TAIL = (
    rf"(?:_(?:were|was|are|have_been))?(?:_{_SEEN})?"
    r"(?:_(?:to_(?:report|note|add)|of_note|at_this_\w+|(?:in|during|for|from)_(?:this|the)_[a-z]+|this_[a-z]+))?"
)
_FAULTS = (
    r"(?:bugs?|issues?|problems?|weaknesses|risks?|risk_items?|recommendations|suggestions|limitations|failures"
    r"|constraints|revisions?|changes|screenshots?(?:_taken)?)"
)
_KINDS = (
    r"(?:(?:significant|major|notable|obvious|known|new|open|further|other|critical|material|blocking|real|remaining"
    r"|infrastructure|pipeline|tool|tooling|access|bugs|or|and)_){0,4}"
)
_NONE = re.compile(
    rf"(?:none|n_a|not_applicable|nothing|nil|0)(?:_(?:significant|major|notable|taken|revise))?{_TAIL}"
    rf"|(?:there_(?:were|are)_|[iw]e?_found_)?(?:no|0)_{_KINDS}{_FAULTS}{_TAIL}|(?:a_)?clean_(?:infrastructure_)?run"
)
_CONTRAST = re.compile(r"\b(?:but|however|except|apart from|other than|although|besides)\b", re.I)
_SIGN_OFFS = (
    r"let me know|would you like|do you want|want me to|shall i\b|should i\b|anything else|thanks(?! to)\b",
    r"(?:i )?hope (?:this|that)|feel free|happy to|if you(?:['’]d| would)? (?:like|want|need)",
    r"here(?:['’]s| is) (?:the|my) (?:next|second|re-?eval)",
    r"i(?:['’]ve| have)? (?:also )?(?:written|wrote|saved)|i can (?:also|re-?\w+)",
    r"(?:the )?(?:full )?`?(?:report|reflection|evaluation)(?:\.json)?`? (?:has been |was |is )?(?:written|saved) to",
)
_SIGN_OFF = re.compile(rf"[\W_]{{0,6}}(?:{'|'.join(_SIGN_OFFS)})", re.I)


def says_none(text: str) -> bool:
    """Return whether an entry only says that there are no entries."""
    text = text[:500]
    opening = re.split(r"\s[-–—]\s|[–—]|[.;,:!]\W*\s|\s\(", text)[0]
    return not text.strip(" -–—") or (bool(_NONE.fullmatch(slug(opening))) and not _CONTRAST.search(text))


def says_no_weakness(text: str) -> bool:
    # As `says_none`, where "No risks identified" is a fault of the plan under review.
    return says_none(text) and not re.match(
        r"\W*no (?:risk|recommend|suggest|limitation|constraint|screenshot)", text, re.I
    )


def changes_subject(text: str) -> bool:
    """Return whether a line that follows a list introduces something other than more of it."""
    if re.fullmatch(r"summary|notes?|conclusions?|next_steps?|bottom_line|tl_dr|final_thoughts", slug(text)):
        return True
    introduces = text.endswith(":") and len(text[:200].split()) > 4
    return introduces and not re.search(r"\b(?:also|more|other|further|additional|minor|lower)\b", text[:500], re.I)


def is_sign_off(text: str) -> bool:
    """Return whether a line is the model talking to its user, after the report."""
    return bool(_SIGN_OFF.match(text))
